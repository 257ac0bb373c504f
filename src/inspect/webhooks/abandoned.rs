//! Whether a webhook configuration has outlived the product that it belongs to.

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::core::v1::Pod;
use serde_json::Value;

use super::backend::Backend;
use crate::client::Query;
use crate::inspect::View;
use crate::inspect::names::words_of;
use crate::model::{Json, Object, ResourceType};

const PRODUCT_LABELS: [&str; 4] =
    ["app.kubernetes.io/instance", "app.kubernetes.io/name", "app.kubernetes.io/part-of", "app"];

/// Every webhook's Service is gone, and so is whatever could have been behind it. Any doubt means no.
pub async fn is_abandoned(view: &View<'_>, configuration: &Object) -> bool {
    let webhooks = configuration.items("webhooks");
    let checks = webhooks.iter().map(async |webhook| {
        let service = webhook.at("clientConfig.service");
        Backend::of(view, service).await == Backend::Missing && !may_have_workload(view, configuration, service).await
    });
    !webhooks.is_empty() && join_all(checks).await.into_iter().all(|is_gone| is_gone)
}

/// The selector went with the Service, so only names and labels are left to go by.
async fn may_have_workload(view: &View<'_>, configuration: &Object, service: &Value) -> bool {
    let (namespace, name) = (service.text("namespace"), service.text("name"));
    let words = words_of(&format!("{name} {}", configuration.name()));
    let roles: &[&str] = match namespace {
        // These are full of controllers that have nothing to do with each other.
        "kube-system" | "default" => &["webhook", "admission"],
        _ => &["webhook", "admission", "operator", "controller", "manager"],
    };
    let is_related = |workload: &Object| {
        let labels = PRODUCT_LABELS.iter().filter_map(|key| workload.label(key));
        let names = labels.chain([workload.name()]).collect::<Vec<_>>().join(" ");
        PRODUCT_LABELS.iter().any(|key| workload.label(key).is_some_and(|it| configuration.label(key) == Some(it)))
            || names.contains(name)
            || name.starts_with(workload.name())
            || roles.iter().any(|role| names.contains(role))
            || !words_of(&names).is_disjoint(&words)
    };
    let types = [
        ResourceType::of::<Deployment>(),
        ResourceType::of::<StatefulSet>(),
        ResourceType::of::<DaemonSet>(),
        ResourceType::of::<Pod>(),
    ];
    let query = Query::within(namespace).metadata();
    let lists = join_all(types.iter().map(|ty| view.list(ty, &query))).await;
    lists.iter().any(|all| all.as_ref().map_or(true, |all| all.iter().any(|it| !it.is_deleting() && is_related(it))))
}
