//! What is inside a namespace or of a CRD's type, and whether an empty answer can be believed.

use std::rc::Rc;

use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;

use crate::client::{Query, Scan, defined_type};
use crate::inspect::View;
use crate::model::{Json, Object, ResourceType};
use crate::text::words::list;

pub const NAMESPACE_FINALIZER: &str = "kubernetes";
pub const CRD_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

pub struct Contents {
    pub scan: Rc<Scan>,
    pub is_complete: bool,
    /// The APIServices that do not answer.
    pub silent_apis: Vec<Object>,
    /// Why there may be something inside, although every known type was listed and found empty.
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone)]
pub enum Doubt {
    ServerUnready,
    /// These CRDs are missing from discovery, and may have objects here.
    Undiscovered(Vec<String>),
    /// The namespace controller's own words.
    Contradicted(String),
}

impl Contents {
    pub async fn of(view: &View<'_>, namespace: &Object) -> Rc<Self> {
        view.once(namespace.name(), async |view| {
            let scan = view.reader.contents(namespace.name()).await;
            let is_complete = view.is_complete(&scan, namespace.name());
            let seems_empty = is_complete && scan.objects.is_empty();
            let doubt = if seems_empty { doubt(view, namespace).await } else { None };
            Self { silent_apis: silent_apis(view, namespace, &scan).await, scan, is_complete, doubt }
        })
        .await
    }

    pub fn is_proven_empty(&self) -> bool {
        self.scan.objects.is_empty() && self.is_complete && self.silent_apis.is_empty() && self.doubt.is_none()
    }
}

/// The message of a namespace's condition that is true, or nothing.
pub fn complaint<'a>(namespace: &'a Object, condition: &str) -> &'a str {
    let condition = namespace.condition(condition);
    if condition.text("status") == "True" { condition.text("message") } else { "" }
}

/// An API server that has just started serves a discovery without the custom types, and gives no sign of it there.
async fn doubt(view: &View<'_>, namespace: &Object) -> Option<Doubt> {
    let (is_unready, undiscovered) = tokio::join!(view.reader.is_unready(), view.reader.undiscovered_definitions());
    let mut hidden = Vec::new();
    for crd in undiscovered.unwrap_or_default().iter().filter(|crd| crd.text("spec.scope") == "Namespaced") {
        // One whose names were never accepted has never had an object.
        if crd.condition("Established").text("status") == "False" {
            continue;
        }
        let query = Query::within(namespace.name()).metadata().at_most(1);
        match defined_type(crd) {
            Some(ty) if view.reader.list(&ty, &query).await.is_ok_and(|found| found.is_empty()) => {}
            _ => hidden.push(crd.name().to_owned()),
        }
    }
    let remaining = ["NamespaceContentRemaining", "NamespaceFinalizersRemaining"];
    let remaining = remaining.iter().find(|name| namespace.condition(name).text("status") == "True");
    if is_unready {
        view.not_checked("whether discovery is complete", "the API server is not ready");
        Some(Doubt::ServerUnready)
    } else if !hidden.is_empty() {
        view.not_checked(format!("list {}", list(&hidden)), "the server does not serve them");
        Some(Doubt::Undiscovered(hidden))
    } else {
        remaining.map(|name| Doubt::Contradicted(complaint(namespace, name).into()))
    }
}

async fn silent_apis(view: &View<'_>, namespace: &Object, scan: &Scan) -> Vec<Object> {
    let discovery = &view.reader.discovery;
    let complaint = complaint(namespace, "NamespaceDeletionDiscoveryFailure");
    if discovery.failed.is_empty() && scan.failures.is_empty() && complaint.is_empty() && !view.reader.is_partial() {
        return Vec::new();
    }
    let all = view.some(&ResourceType::of::<APIService>(), &Query::default()).await;
    let is_failing = |api: &&Object| {
        let (group, version) = (api.text("spec.group"), api.text("spec.version"));
        api.condition("Available").text("status") == "False"
            || discovery.failed.iter().any(|failed| failed.group == group && failed.version == version)
            || scan
                .failures
                .iter()
                .any(|(ty, failure)| ty.group == group && !failure.is_forbidden() && !view.reader.is_partial())
            || complaint.contains(&format!("{group}/{version}"))
    };
    all.iter().filter(|api| api.at("spec.service").is_object()).filter(is_failing).cloned().collect()
}

pub fn instance_type(view: &View<'_>, crd: &Object) -> Option<Rc<ResourceType>> {
    view.reader.discovery.named(crd.name()).cloned().or_else(|| defined_type(crd))
}

/// In every namespace. None if they could not be listed.
pub async fn instances(view: &View<'_>, crd: &Object) -> Option<Rc<[Object]>> {
    view.list(&instance_type(view, crd)?, &Query::default().metadata()).await.ok()
}
