//! Other objects that bear on a cleanup without being owned by its object, or naming it.

use std::rc::Rc;
use std::sync::LazyLock;

use futures::future::join_all;
use indexmap::IndexMap;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Namespace, Node, Pod};
use regex_lite::Regex;
use serde_json::Value;

use super::group_objects::GroupObjects;
use super::{dependents, mentioned};
use crate::client::Query;
use crate::inspect::names::carries_name;
use crate::inspect::signals::{quote, status};
use crate::inspect::{Case, View, pods};
use crate::mask::pattern;
use crate::model::{Evidence, Json, Object, ObjectRef, ResourceType, Source, group_of};

const MAX_READS: usize = 8;
const MAX_PODS: usize = 200;
const AILING_SHOWN: usize = 3;

/// An object that nobody has deleted, and how it stands.
pub struct Standing {
    pub object: Object,
    pub trouble: Option<Evidence>,
    /// It is a pod or a Job that has done its work.
    pub has_finished: bool,
}

impl Standing {
    pub async fn of(view: &View<'_>, object: Object) -> Self {
        let is_worth_reading = object.ty.is::<Pod>() || object.ty.is::<Job>() || !object.ty.is_built_in();
        let whole = if is_worth_reading { view.whole(&object).await.ok().flatten() } else { None };
        let object = whole.unwrap_or(object);
        let text = pods::trouble(&object).filter(|_| object.ty.is::<Pod>());
        let text = text.or_else(|| status::findings(&object).into_iter().next().map(|finding| finding.text));
        let is_done =
            object.text("status.phase") == "Succeeded" || object.condition("Complete").text("status") == "True";
        Self {
            trouble: text.map(|text| quote(Source::Related, "It reports:", &text)),
            has_finished: is_done && object.ty.is_built_in(),
            object,
        }
    }
}

/// The objects that a controller's `words` name.
pub async fn named_in(case: Case<'_>, words: &str, group_objects: Option<&GroupObjects>) -> Vec<Object> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\b([A-Za-z]{3,})[ /:\\"']{1,4}([a-z0-9][a-z0-9-]*)/([a-z0-9][a-z0-9.-]*[a-z0-9])"#)
    });
    let is_scanned = case.object.ty.namespaced && dependents::is_worth_searching(&case, case.object);
    let scan = if is_scanned { Some(case.reader.contents(case.object.namespace()).await) } else { None };
    let mut found = mentioned::among(
        words,
        case.object,
        group_objects.map(|group_objects| &group_objects.found).into_iter().chain(scan.as_deref()),
    );
    // `Deployment kube-system/proxy` can be anywhere.
    let addressed = ADDRESS.captures_iter(words).filter_map(|it| {
        let ty = case.reader.discovery.stored().find(|ty| ty.namespaced && ty.is_called(&it[1]))?;
        Some(ObjectRef::new(ty, &it[2], &it[3]))
    });
    found.extend(read(case, addressed).await);
    unique(found, case.object)
}

/// What began to go with it or after it, and is in its status's inventory or carries its name.
pub async fn going_along(case: Case<'_>, group_objects: Option<&GroupObjects>) -> Vec<Object> {
    let object = case.object;
    let Some(group_objects) = group_objects.filter(|_| !object.ty.is_built_in()) else { return Vec::new() };
    let entries =
        object.at("status").as_object().into_iter().flatten().flat_map(|(_, value)| value.as_array()).flatten();
    let listed = entries.filter_map(|entry: &Value| {
        let group = entry["group"].as_str().unwrap_or(group_of(entry.text("apiVersion")));
        let ty = case.reader.discovery.of_kind(group, entry.text("kind"))?;
        Some(ObjectRef::new(ty, entry["namespace"].as_str().unwrap_or(object.namespace()), entry["name"].as_str()?))
    });
    let (listed, namespaces) = tokio::join!(read(case, listed), dying_namespaces(case));
    // Its own namespace waits for it, and its peers went for the same reason that it did.
    let is_apart = |it: &&Object| {
        !it.ty.is_kind(&object.ty.group, &object.ty.kind) && !object.is_owned_by(it) && it.name() != object.namespace()
    };
    let is_near = |it: &&Object| it.namespace().is_empty() || ["", it.namespace()].contains(&object.namespace());
    let namesakes = namespaces
        .iter()
        .chain(&group_objects.found.objects)
        .filter(is_apart)
        .filter(is_near)
        .filter(|it| carries_name(it, object.name()));
    let is_later = |it: &Object| it.deletion_began() >= object.deletion_began();
    unique(listed.into_iter().chain(namesakes.cloned()).filter(is_later).collect(), object)
}

/// Those that may have gone along with it. Only an operator's object brings a namespace of its own.
pub async fn dying_namespaces(case: Case<'_>) -> Rc<[Object]> {
    if case.object.ty.is_built_in() {
        return Rc::default();
    }
    case.reader
        .list(&ResourceType::of::<Namespace>(), &Query::default().metadata().deleting())
        .await
        .unwrap_or_default()
}

async fn read(case: Case<'_>, ids: impl Iterator<Item = ObjectRef>) -> Vec<Object> {
    let mut ids: Vec<ObjectRef> =
        IndexMap::<String, ObjectRef>::from_iter(ids.map(|id| (id.path(), id))).into_values().collect();
    if ids.len() > MAX_READS {
        ids.truncate(MAX_READS);
        let what = format!("all that the status of {} names", case.object);
        case.not_checked(what, format!("the search stops at {MAX_READS} objects"));
    }
    join_all(ids.iter().map(|id| case.reader.get_metadata(id))).await.into_iter().flatten().flatten().collect()
}

fn unique(objects: Vec<Object>, but: &Object) -> Vec<Object> {
    let others = objects.into_iter().filter(|object| object.uid() != but.uid());
    IndexMap::<String, Object>::from_iter(others.map(|it| (it.uid().to_owned(), it))).into_values().collect()
}

/// The pods of a namespace that cannot start or keep failing, of those that `is_wanted`.
pub async fn ailing_pods(view: &View<'_>, namespace: &str, is_wanted: impl Fn(&Object) -> bool) -> Vec<Standing> {
    let query = Query::within(namespace).field_not("status.phase", "Succeeded").at_most(MAX_PODS);
    let all = view.list(&ResourceType::of::<Pod>(), &query).await.unwrap_or_default();
    if all.len() >= MAX_PODS {
        view.not_checked(format!("all pods in namespace {namespace}"), format!("the search stops at {MAX_PODS}"));
    }
    let ailing = all.iter().filter(|pod| !pod.is_deleting() && !pods::is_finished(pod) && pods::trouble(pod).is_some());
    join_all(ailing.filter(|pod| is_wanted(pod)).take(AILING_SHOWN).map(|pod| Standing::of(view, pod.clone()))).await
}

/// The workloads that should have a pod, and have none at all.
pub async fn podless(view: &View<'_>, workloads: &[Object]) -> Vec<Standing> {
    let checks = workloads.iter().take(AILING_SHOWN).map(async |found| {
        let object = view.whole(found).await.ok()??;
        let refused = object.condition("ReplicaFailure");
        let text = if refused.text("status") == "True" {
            refused.text("message").to_owned()
        } else {
            barring_taint(view, &object).await?
        };
        Some(Standing { trouble: Some(quote(Source::Related, "It has no pod:", &text)), has_finished: false, object })
    });
    join_all(checks).await.into_iter().flatten().collect()
}

/// A DaemonSet for one node makes no pod, and says nothing, when that node has a taint which it does not tolerate.
async fn barring_taint(view: &View<'_>, set: &Object) -> Option<String> {
    let spec = set.at("spec.template.spec");
    let name = spec["nodeSelector"]["kubernetes.io/hostname"].as_str()?;
    let id = Some(ObjectRef::new(&ResourceType::of::<Node>(), "", name));
    let node = view.get(&id.filter(|_| set.number("status.desiredNumberScheduled") == Some(0))?).await.ok()??;
    let mut keys = node.items("spec.taints").iter().map(|taint| taint.text("key"));
    let key = keys.find(|key| spec.items("tolerations").iter().all(|it| !["", key].contains(&it.text("key"))))?;
    Some(format!("node {name} has the taint {key}, which it does not tolerate"))
}
