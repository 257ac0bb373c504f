//! Claims, their volumes, and what uses them.

pub mod stores;

use std::collections::HashMap;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};
use k8s_openapi::api::storage::v1::VolumeAttachment;

use super::pods;
use super::view::View;
use crate::client::{Failure, Query, Read};
use crate::model::{Json, Object, ObjectRef, ResourceType};

pub const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";
pub const VOLUME_PROTECTION: &str = "kubernetes.io/pv-protection";
pub const ATTACHER_PREFIX: &str = "external-attacher/";
pub const SNAPSHOT_GROUP: &str = "snapshot.storage.k8s.io";
pub const DISK_FIELDS: [&str; 7] = [
    "spec.csi.volumeHandle",
    "spec.awsElasticBlockStore.volumeID",
    "spec.gcePersistentDisk.pdName",
    "spec.azureDisk.diskURI",
    "spec.cinder.volumeID",
    "spec.local.path",
    "spec.hostPath.path",
];

/// The pods of one namespace, by the claims that they name.
struct Mounts {
    by_claim: HashMap<String, Vec<Object>>,
    failure: Option<Failure>,
}

/// The scheduled pods that hold a claim, finished or not.
pub async fn pods_using(view: &View<'_>, claim: &Object) -> Read<Vec<Object>> {
    let (pods, failure) = pods_known_to_use(view, claim).await;
    failure.map_or(Ok(pods), Err)
}

/// With why there may be more.
pub async fn pods_known_to_use(view: &View<'_>, claim: &Object) -> (Vec<Object>, Option<Failure>) {
    let mounts = view.once(claim.namespace(), async |view| {
        let (ty, query) = (ResourceType::of::<Pod>(), Query::within(claim.namespace()).field_not("spec.nodeName", ""));
        let mut mounts = Mounts { by_claim: HashMap::new(), failure: view.list(&ty, &query).await.err() };
        for pod in view.some(&ty, &query).await.iter() {
            for name in indexmap::IndexSet::<String>::from_iter(pods::claim_names(pod)) {
                mounts.by_claim.entry(name).or_default().push(pod.clone());
            }
        }
        mounts
    });
    let pins = |pod: &&Object| {
        let volumes = pod.items("spec.volumes").iter();
        let mut named = volumes.filter(|volume| pods::claim_name(pod, volume).as_deref() == Some(claim.name()));
        named.any(|volume| volume["ephemeral"].is_null() || (claim.is_owned_by(pod) && !pods::is_past_the_kubelet(pod)))
    };
    let mounts = mounts.await;
    (mounts.by_claim.get(claim.name()).into_iter().flatten().filter(pins).cloned().collect(), mounts.failure.clone())
}

/// The snapshots that are still being taken of a claim. One with an error is retried.
pub async fn unfinished_snapshots(view: &View<'_>, claim: &Object) -> Read<Vec<Object>> {
    let all = view.list_named(&format!("volumesnapshots.{SNAPSHOT_GROUP}"), &Query::within(claim.namespace())).await?;
    let of_claim = all.iter().filter(|it| it.text("spec.source.persistentVolumeClaimName") == claim.name());
    Ok(of_claim.filter(|it| !it.is_true("status.readyToUse")).cloned().collect())
}

pub fn volume_id(name: &str) -> ObjectRef {
    ObjectRef::new(&ResourceType::of::<PersistentVolume>(), "", name)
}

pub fn claim_id(volume: &Object) -> ObjectRef {
    let reference = volume.at("spec.claimRef");
    ObjectRef::new(&ResourceType::of::<PersistentVolumeClaim>(), reference.text("namespace"), reference.text("name"))
}

/// Whether its data goes when its claim does.
pub fn is_wiped(volume: &Object) -> bool {
    ["Delete", "Recycle"].contains(&volume.text("spec.persistentVolumeReclaimPolicy"))
}

pub async fn attachments_of(view: &View<'_>, volume: &Object) -> Read<Vec<Object>> {
    attachments_where(view, "spec.source.persistentVolumeName", volume.name()).await
}

pub async fn attachments_on(view: &View<'_>, node: &Object) -> Read<Vec<Object>> {
    attachments_where(view, "spec.nodeName", node.name()).await
}

async fn attachments_where(view: &View<'_>, path: &str, name: &str) -> Read<Vec<Object>> {
    let all = view.list(&ResourceType::of::<VolumeAttachment>(), &Query::default()).await?;
    Ok(all.iter().filter(|it| it.text(path) == name).cloned().collect())
}
