//! Pods that cannot start or keep failing, and workloads that get no pod at all.

use k8s_openapi::api::core::v1::{Node, Pod};

use super::edge::{Edge, Via};
use crate::client::Query;
use crate::inspect::signals::quote;
use crate::inspect::{View, pods};
use crate::model::{Json, Object, ObjectRef, ResourceType, Source};

const MAX_PODS: usize = 200;
pub(super) const MAX_SHOWN: usize = 3;

pub async fn within(view: &View<'_>, namespace: &str, via: Via, is_wanted: impl Fn(&Object) -> bool) -> Vec<Edge> {
    let query = Query::within(namespace).field_not("status.phase", "Succeeded").at_most(MAX_PODS);
    let all = view.list(&ResourceType::of::<Pod>(), &query).await.unwrap_or_default();
    if all.len() >= MAX_PODS {
        view.not_checked(format!("all pods in namespace {namespace}"), format!("the search stops at {MAX_PODS}"));
    }
    let wanted = all.iter().filter(|pod| !pod.is_deleting() && !pods::is_finished(pod) && is_wanted(pod));
    let edge = |pod| Some(Edge::broken(pod, via.clone(), quote(Source::Related, "It reports:", &pods::trouble(pod)?)));
    wanted.filter_map(edge).take(MAX_SHOWN).collect()
}

pub(super) async fn podless(view: &View<'_>, workload: &Object) -> Option<Edge> {
    let workload = view.whole(workload).await.ok()??;
    let refused = workload.condition("ReplicaFailure");
    let is_refused = refused.text("status") == "True";
    let text = if is_refused { refused.text("message").to_owned() } else { barring_taint(view, &workload).await? };
    Some(Edge::broken(&workload, Via::Owns, quote(Source::Related, "It has no pod:", &text)))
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
