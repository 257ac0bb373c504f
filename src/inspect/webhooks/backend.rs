//! The Service behind a webhook or an aggregated API.

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::core::v1::{Pod, Service};
use k8s_openapi::api::discovery::v1::EndpointSlice;
use serde_json::Value;

use crate::client::Query;
use crate::inspect::View;
use crate::model::{Json, Object, ObjectRef, ResourceType};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Missing,
    /// No endpoint, and no pod that could become one.
    Deserted,
    /// It has pods, or a workload that wants one, but none is ready.
    Unready,
    /// Ready, outside the cluster, or unreadable.
    PossiblyUp,
}

impl Backend {
    /// `service` is a reference with a namespace and a name.
    pub async fn of(view: &View<'_>, service: &Value) -> Self {
        let (namespace, name) = (service.text("namespace"), service.text("name"));
        if name.is_empty() {
            return Self::PossiblyUp;
        }
        let id = ObjectRef::new(&ResourceType::of::<Service>(), namespace, name);
        let (ty, query) = (
            ResourceType::of::<EndpointSlice>(),
            Query::within(namespace).labels(format!("kubernetes.io/service-name={name}")),
        );
        let (service, slices) = match tokio::join!(view.get(&id), view.list(&ty, &query)) {
            (Ok(None), _) => return Self::Missing,
            (Ok(Some(service)), Ok(slices)) if service.text("spec.type") != "ExternalName" => (service, slices),
            _ => return Self::PossiblyUp,
        };
        let endpoints: Vec<&Value> = slices.iter().flat_map(|slice| slice.items("endpoints")).collect();
        if endpoints.iter().any(|endpoint| endpoint.at("conditions.ready") != false) {
            return Self::PossiblyUp;
        }
        let labels = service.at("spec.selector").as_object().into_iter().flatten();
        let selector: Vec<String> =
            labels.map(|(key, value)| format!("{key}={}", value.as_str().unwrap_or_default())).collect();
        let pods = Query::within(namespace).labels(selector.join(",")).metadata();
        let has_pods = !selector.is_empty()
            && view
                .list(&ResourceType::of::<Pod>(), &pods)
                .await
                .map_or(true, |pods| pods.iter().any(|pod| !pod.is_deleting()));
        if has_pods || !endpoints.is_empty() || is_wanted(view, &service).await {
            Self::Unready
        } else {
            Self::Deserted
        }
    }

    pub fn describe(self, service: &Value) -> Option<String> {
        let state = match self {
            Self::Missing => "does not exist",
            Self::Deserted => "has no pods behind it",
            Self::Unready => "has no ready pod",
            Self::PossiblyUp => return None,
        };
        Some(format!("Its backend, Service {}/{}, {state}.", service.text("namespace"), service.text("name")))
    }
}

/// Between two pods, only the workload shows that another is on its way.
async fn is_wanted(view: &View<'_>, service: &Object) -> bool {
    let Some(selector) = service.at("spec.selector").as_object() else { return false };
    let types = [ResourceType::of::<Deployment>(), ResourceType::of::<StatefulSet>(), ResourceType::of::<DaemonSet>()];
    let query = Query::within(service.namespace());
    let wants_one = |it: &Object| {
        let labels = it.at("spec.template.metadata.labels");
        !it.is_deleting()
            && it.number("spec.replicas") != Some(0)
            && selector.iter().all(|(key, value)| labels[key] == *value)
    };
    let lists = join_all(types.iter().map(|ty| view.list(ty, &query))).await;
    lists.iter().any(|all| all.as_ref().map_or(true, |all| all.iter().any(wants_one)))
        && !view.is_terminating(service.namespace()).await
}
