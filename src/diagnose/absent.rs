//! An object that is not there: where else it might be, and what it left behind.

use futures::future::join_all;
use k8s_openapi::api::core::v1::Namespace;

use super::rules::juju;
use crate::client::Query;
use crate::inspect::View;
use crate::model::{Blocker, Cause, Command, Diagnosis, Hold, Lock, Object, ObjectRef, Verdict};
use crate::text::words::{list, similar};

/// Juju waits for these as well as for a model's namespace.
const JUJU_CLUSTER_TYPES: [&str; 5] = [
    "clusterroles.rbac.authorization.k8s.io",
    "clusterrolebindings.rbac.authorization.k8s.io",
    "customresourcedefinitions.apiextensions.k8s.io",
    "mutatingwebhookconfigurations.admissionregistration.k8s.io",
    "validatingwebhookconfigurations.admissionregistration.k8s.io",
];
const NAMES_SEARCHED: usize = 500;

/// How much to say about an object that is not there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Expected,
    /// Probably a typo or the wrong namespace, so look for what was meant.
    Surprising,
}

#[derive(strum::IntoStaticStr)]
enum Finding {
    Outlived,
}

pub async fn examine(view: &View<'_>, target: &ObjectRef, absence: Absence) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(target.clone(), Verdict::NotFound, "");
    if absence == Absence::Surprising {
        diagnosis.reason = suggest(view, target).await;
        if target.ty.is::<Namespace>() {
            diagnosis.blockers.extend(remains(view, &target.name).await);
        }
    }
    diagnosis
}

/// These reads are only a courtesy, so their failures are not reported.
async fn suggest(view: &View<'_>, target: &ObjectRef) -> String {
    let namesakes = Query::default().field("metadata.name", &target.name).metadata().at_most(NAMES_SEARCHED);
    let neighbours = Query::within(&target.namespace).metadata().at_most(NAMES_SEARCHED);
    let (namesakes, neighbours) =
        tokio::join!(view.reader.list(&target.ty, &namesakes), view.reader.list(&target.ty, &neighbours));
    let (namesakes, neighbours) = (namesakes.unwrap_or_default(), neighbours.unwrap_or_default());
    let near = similar(&target.name, neighbours.iter().map(Object::name));
    let deleting: Vec<&str> = neighbours.iter().filter(|object| object.is_deleting()).map(Object::name).collect();
    if let Some(first) = namesakes.first().filter(|_| target.ty.namespaced) {
        format!(
            "There is one of that name in namespace {}. Try -n {}",
            list(namesakes.iter().map(Object::namespace)),
            first.namespace()
        )
    } else if target.ty.namespaced && matches!(view.namespace(&target.namespace).await, Ok(None)) {
        format!("There is no namespace {} either.", target.namespace)
    } else if !near.is_empty() {
        format!("Did you mean {}?", near.join(" or "))
    } else if !deleting.is_empty() {
        format!("These are being deleted: {}", list(deleting))
    } else {
        String::new()
    }
}

/// What outlived a namespace.
async fn remains(view: &View<'_>, name: &str) -> Vec<Blocker> {
    let searches =
        JUJU_CLUSTER_TYPES.iter().flat_map(|ty| juju::MODEL_LABELS.map(|key| (ty, key))).map(|(ty, key)| async move {
            let ty = view.reader.discovery.named(ty)?;
            view.list(ty, &Query::default().labels(format!("{key}={name}")).metadata()).await.ok()
        });
    let (scan, labelled) = tokio::join!(view.reader.contents(name), join_all(searches));
    view.is_complete(&scan, name);
    let stranded = scan.objects.iter().map(|object| {
        Lock::new(
            object.id(),
            Cause::MissingNamespace,
            Finding::Outlived,
            "is stranded: its namespace no longer exists",
        )
        .stands(Hold::Blameless)
        .advise("List what is stranded there:", [Command::new(["kubectl", "unstick"]).within(name)])
    });
    let of_model = labelled.iter().flatten().flat_map(|found| found.iter()).map(|object| {
        let look = Command::unstick(&object.id());
        Lock::new(object.id(), Cause::JujuModel, Finding::Outlived, format!("is left from the Juju model {name}"))
            .stands(Hold::Blameless)
            .advise("juju destroy-model waits for this too. See what holds it:", [look])
    });
    stranded.chain(of_model).collect()
}
