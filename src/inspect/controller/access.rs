//! Whether a controller that runs can act on an object: by its account and its rights, and by what it watches.

use futures::future::join_all;
use k8s_openapi::api::core::v1::ServiceAccount;
use serde_json::Value;

use super::state::Controller;
use crate::client::Access;
use crate::inspect::signals::denial;
use crate::inspect::{Case, why};
use crate::mask::is_watch_setting;
use crate::model::{Advice, Command, Evidence, Json, Object, ObjectRef, ResourceType, Source};
use crate::text::words::list;

/// Either of the last two removes a finalizer.
const VERBS: [&str; 4] = ["list", "watch", "update", "patch"];

pub struct MissingAccess {
    /// Completes "… is stuck: ".
    pub summary: String,
    pub evidence: Evidence,
    pub advice: Advice,
}

pub async fn missing_access(case: Case<'_>, controller: &Controller) -> Option<MissingAccess> {
    let workload = controller.workload.as_ref().filter(|_| controller.is_running() || controller.is_crash_looping())?;
    let spec = controller.pods.first().map_or(workload.at("spec.template.spec"), |pod| pod.at("spec"));
    let (account, rights) = tokio::join!(missing_account(case, workload, spec), missing_rights(case, workload, spec));
    account.or(rights).or_else(|| out_of_sight(case.object, workload))
}

/// Bindings outlive their account, so a SubjectAccessReview does not show this.
async fn missing_account(case: Case<'_>, workload: &Object, spec: &Value) -> Option<MissingAccess> {
    let mut sources = spec.items("volumes").iter().flat_map(|volume| volume.items("projected.sources"));
    sources.find(|source| source["serviceAccountToken"].is_object())?;
    let name = spec["serviceAccountName"].as_str()?;
    let id = ObjectRef::new(&ResourceType::of::<ServiceAccount>(), workload.namespace(), name);
    let found = case.get_metadata(&id).await.ok()?;
    let account = id.seen_from("");
    let message = format!("Its pod runs as {account}, which does not exist, so the server rejects its token.");
    let fix = format!("Create {account} again. Then restart the controller, since the old token stays invalid.");
    found.is_none().then(|| MissingAccess {
        summary: format!("its controller has lost its service account {name}"),
        evidence: Evidence::new(Source::Controller, message),
        advice: Advice::new(fix, [Command::new(["kubectl", "create", "serviceaccount", name]).within(&id.namespace)]),
    })
}

async fn missing_rights(case: Case<'_>, workload: &Object, spec: &Value) -> Option<MissingAccess> {
    let accounts = [spec.text("serviceAccountName"), workload.text("spec.template.spec.serviceAccountName")];
    // A controller under the default account has its credentials from somewhere else.
    let account = accounts.into_iter().find(|name| !["", "default"].contains(name))?;
    let user = format!("system:serviceaccount:{}:{account}", workload.namespace());
    let (ty, namespace) = (&case.object.ty, case.object.namespace());
    let asked = VERBS.map(|verb| Access {
        user: user.clone(),
        verb: verb.into(),
        group: ty.group.clone(),
        resource: ty.plural.clone(),
        namespace: namespace.into(),
    });
    let answers = join_all(asked.iter().map(|access| case.reader.is_allowed(access))).await;
    let answers: Vec<bool> = answers
        .into_iter()
        .collect::<Result<_, _>>()
        .inspect_err(|failure| {
            case.not_checked(format!("create subjectaccessreviews, for {}", denial::who(&asked[0])), why(failure));
        })
        .ok()?;
    let [lists, watches, updates, patches] = answers[..] else { return None };
    let lacking = asked.iter().zip([lists, watches, updates || patches, updates || patches]).filter(|(_, has)| !has);
    let lacking: Vec<&Access> = lacking.map(|(access, _)| access).collect();
    let first = *lacking.first()?;
    let verbs = list(lacking.iter().map(|access| &access.verb)).replace(" and ", " or ");
    let place = if namespace.is_empty() { String::new() } else { format!(" in namespace {namespace}") };
    let message =
        format!("By a SubjectAccessReview, {} may not {verbs} {}{place}.", denial::who(first), ty.qualified());
    let evidence = Evidence::new(Source::Controller, message);
    Some(MissingAccess { summary: denial::summary(&verbs, first), evidence, advice: denial::advice(first) })
}

fn out_of_sight(object: &Object, workload: &Object) -> Option<MissingAccess> {
    let (setting, watched) = watched(workload).filter(|_| !watches(workload, object.namespace()))?;
    let message = format!("By its {setting}, {workload} watches only namespace {}.", list(&watched));
    let fix = format!("Have it watch namespace {} again, or start a controller that does.", object.namespace());
    Some(MissingAccess {
        summary: format!("its controller does not watch namespace {}", object.namespace()),
        evidence: Evidence::new(Source::Controller, message),
        advice: Advice::new(fix, [Command::kubectl("edit", &workload.id())]),
    })
}

pub fn watches(workload: &Object, namespace: &str) -> bool {
    namespace.is_empty()
        || watched(workload).is_none_or(|(_, all)| all.iter().any(|it| crate::catalog::fits(it, namespace)))
}

/// Its variables and flags, each with its value.
pub fn settings(workload: &Object) -> impl Iterator<Item = (&str, &str)> {
    workload.items("spec.template.spec.containers").iter().flat_map(|container| {
        let variables = container.items("env").iter().map(|variable| {
            let is_own = variable.text("valueFrom.fieldRef.fieldPath") == "metadata.namespace";
            (variable.text("name"), if is_own { workload.namespace() } else { variable.text("value") })
        });
        variables.chain(container.texts("args").into_iter().filter_map(|argument| argument.split_once('=')))
    })
}

/// The setting that limits it to some namespaces, and those.
fn watched(workload: &Object) -> Option<(&str, Vec<&str>)> {
    let (name, value) =
        settings(workload).find(|(name, value)| is_watch_setting(name) && !value.contains(['$', '"']))?;
    let all: Vec<&str> = value.split([',', ' ']).filter(|name| !name.is_empty()).collect();
    (!all.is_empty()).then_some((name, all))
}
