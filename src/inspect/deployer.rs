//! Notes who deployed an object, since that tool may put it back, or may be long gone.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};

use super::case::Case;
use super::view::Purpose;
use crate::client::Query;
use crate::model::{Action, Evidence, Json, Object, ResourceType, Source};
use crate::text::words::capitalize;

pub async fn notes(case: Case<'_>) -> Vec<Evidence> {
    if case.purpose == Purpose::Listing {
        return Vec::new();
    }
    let note = match gitops_owner(case.object) {
        Some(owner) => {
            Some(format!("It is managed by {owner}, which may put it back unless it is also removed from Git."))
        }
        None => lost_helm_release(case).await,
    };
    note.map(|note| Evidence::new(Source::Metadata, note)).into_iter().collect()
}

/// Whatever manages the object, and so may take back a change to it.
pub async fn undoers(case: Case<'_>, action: &Action) -> Vec<String> {
    let object = case.object;
    let mut found =
        Vec::from_iter(gitops_owner(object).map(|owner| format!("{}, which manages it,", capitalize(&owner))));
    found.extend(object.controlling_owner().map(|owner| format!("Its owner, {} {},", owner.kind, owner.name)));
    if *action != Action::Start {
        return found;
    }
    for scalers in ["scaledobjects.keda.sh", "horizontalpodautoscalers.autoscaling"] {
        let all = case.list_named(scalers, &Query::within(object.namespace())).await.unwrap_or_default();
        let scales_it = |scaler: &&Object| {
            let target = scaler.at("spec.scaleTargetRef");
            target.text("name") == object.name() && ["", &object.ty.kind].contains(&target.text("kind"))
        };
        found.extend(all.iter().filter(scales_it).map(|scaler| format!("The autoscaler {scaler}")));
    }
    let is_downscaled = object.annotation("downscaler/original-replicas").is_some();
    found.extend(is_downscaled.then(|| "The downscaler, which stopped it,".into()));
    found
}

fn gitops_owner(object: &Object) -> Option<String> {
    let tracked = object.annotation("argocd.argoproj.io/tracking-id").and_then(|id| id.split(':').next());
    let was_applied_by_argo =
        object.items("metadata.managedFields").iter().any(|entry| entry.text("manager").starts_with("argocd-"));
    let instance = object.label("app.kubernetes.io/instance").filter(|_| was_applied_by_argo);
    let argo = tracked.or(object.label("argocd.argoproj.io/instance")).or(instance);
    let flux = |tool: &str, kind: &str| {
        Some(format!("the Flux {kind} {}", object.label(&format!("{tool}.toolkit.fluxcd.io/name"))?))
    };
    argo.map(|name| format!("the Argo CD application {name}"))
        .or_else(|| flux("kustomize", "Kustomization"))
        .or_else(|| flux("helm", "HelmRelease"))
}

async fn lost_helm_release(case: Case<'_>) -> Option<String> {
    let object = case.object;
    let is_helm = ["app.kubernetes.io/managed-by", "heritage"].iter().any(|key| object.label(key) == Some("Helm"));
    let labelled = object.label("app.kubernetes.io/instance").or(object.label("release")).filter(|_| is_helm);
    let release = object.annotation("meta.helm.sh/release-name").or(labelled)?;
    let namespace = object.annotation("meta.helm.sh/release-namespace").unwrap_or(object.namespace());
    let query = Query::within(namespace).labels(format!("owner=helm,name={release}")).metadata().at_most(1);
    let (secrets, config_maps) = (ResourceType::of::<Secret>(), ResourceType::of::<ConfigMap>());
    let (secrets, config_maps) = tokio::join!(case.list(&secrets, &query), case.list(&config_maps, &query));
    let is_lost = secrets.ok()?.is_empty() && config_maps.ok()?.is_empty();
    is_lost.then(|| {
        format!("It belongs to the Helm release {release}, which no longer exists, so Helm will not clean it up.")
    })
}
