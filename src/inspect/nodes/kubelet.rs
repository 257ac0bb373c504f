//! What a kubelet has to say about a pod.

use std::collections::BTreeSet;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{ConfigMap, PersistentVolumeClaim, Secret};
use k8s_openapi::api::storage::v1::CSINode;
use serde_json::Value;

use crate::inspect::signals::events;
use crate::inspect::storage::stores;
use crate::inspect::{Case, pods};
use crate::model::{Evidence, Json, Object, ObjectRef, ResourceType, Source};

const WARNINGS_SHOWN: usize = 3;
/// Any pod that is being stopped gets these.
const ROUTINE: [&str; 4] = ["Unhealthy", "ProbeWarning", "BackOff", "DNSConfigForming"];
const TEARDOWN: [&str; 5] = ["kill", "stop", "unmount", "unprepare", "grace"];

pub struct Warnings {
    /// Those about stopping it come first.
    pub quotes: Vec<Evidence>,
    pub fails_to_stop_it: bool,
}

pub async fn warnings(case: Case<'_>) -> Warnings {
    let seen = case.events().await.unwrap_or_default();
    let is_kubelets = |event: &Object| {
        let (source, reason) = (events::source(event), event.text("reason"));
        let may_be =
            source == "kubelet" || source.is_empty() || reason.starts_with("FailedMount") || reason.contains("Kill");
        events::is_warning(event) && may_be && !ROUTINE.contains(&reason)
    };
    let mut warnings = events::newest(&seen, is_kubelets);
    warnings.sort_by_key(|event| !crate::inspect::signals::mentions(event.text("reason"), &TEARDOWN));
    Warnings {
        fails_to_stop_it: warnings.iter().any(|event| event.text("reason") == "FailedKillPod"),
        quotes: warnings
            .iter()
            .take(WARNINGS_SHOWN)
            .map(|event| events::evidence(case, event, "The kubelet warned"))
            .collect(),
    }
}

/// The Secrets and ConfigMaps that it mounts, and that do not exist.
pub async fn missing_mounts(case: Case<'_>) -> Vec<Evidence> {
    let volumes = case.object.items("spec.volumes").iter();
    let sources = volumes.flat_map(|volume| [volume].into_iter().chain(volume.items("projected.sources")));
    let mounted = sources.flat_map(|source: &Value| {
        [(ResourceType::of::<Secret>(), &source["secret"]), (ResourceType::of::<ConfigMap>(), &source["configMap"])]
    });
    let checks = mounted.filter(|(_, mount)| !mount.is_true("optional")).map(async |(ty, mount)| {
        // The namespace controller removes this one itself.
        let name =
            mount["secretName"].as_str().or(mount["name"].as_str()).filter(|name| *name != "kube-root-ca.crt")?;
        let id = ObjectRef::new(&ty, case.object.namespace(), name);
        let found = case.get_metadata(&id).await;
        let message =
            format!("It mounts {} {name}, which does not exist. Some kubelets never finish with such a pod.", ty.kind);
        matches!(found, Ok(None)).then(|| Evidence::new(Source::Related, message))
    });
    join_all(checks).await.into_iter().flatten().collect()
}

/// The CSI drivers of its volumes that are not registered on its node, without which nothing can unmount them.
pub async fn missing_drivers(case: Case<'_>) -> Vec<String> {
    let pod = case.object;
    let of_claims = join_all(pods::claim_names(pod).map(async |name| {
        let id = ObjectRef::new(&ResourceType::of::<PersistentVolumeClaim>(), pod.namespace(), &name);
        let claim = case.get(&id).await.ok()??;
        Some(stores::store_of(&case, &claim).await.ok()??.text("spec.csi.driver").to_owned())
    }));
    let inline = pod.items("spec.volumes").iter().map(|volume| volume.text("csi.driver").to_owned());
    let needed: BTreeSet<String> =
        of_claims.await.into_iter().flatten().chain(inline).filter(|it| !it.is_empty()).collect();
    if needed.is_empty() {
        return Vec::new();
    }
    let id = ObjectRef::new(&ResourceType::of::<CSINode>(), "", pod.text("spec.nodeName"));
    let Ok(Some(registry)) = case.get(&id).await else { return Vec::new() };
    needed.into_iter().filter(|name| registry.items("spec.drivers").iter().all(|it| it.text("name") != name)).collect()
}

/// It is only the API server's copy of a pod that a kubelet runs from a file.
pub fn is_mirror(pod: &Object) -> bool {
    pod.annotation("kubernetes.io/config.mirror").is_some()
}
