//! The objects for whose sake a finalizer is there.

use std::net::IpAddr;

use futures::future::join_all;
use ipnet::IpNet;
use k8s_openapi::api::core::v1::{Pod, Service};

use crate::catalog::Entry;
use crate::client::{Query, Read};
use crate::inspect::storage::{self, SNAPSHOT_GROUP};
use crate::inspect::{Case, pods};
use crate::model::{Json, Object, ObjectRef, ResourceType};

const CONTENT_PROTECTION: &str = "snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection";

/// A finalizer that does no cleanup, and is removed once the last user has gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    SnapshotSource,
    /// The source of a clone or a restore, which is needed until the new claim is bound.
    ClaimSource,
    Devices,
    Addresses,
}

impl Guard {
    pub fn named(finalizer: &str) -> Option<Self> {
        Some(match finalizer {
            "snapshot.storage.kubernetes.io/pvc-as-source-protection" => Self::SnapshotSource,
            "provisioner.storage.kubernetes.io/cloning-protection"
            | "provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection"
            | "snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection" => Self::ClaimSource,
            "resource.kubernetes.io/delete-protection" => Self::Devices,
            "networking.k8s.io/service-cidr-finalizer" => Self::Addresses,
            _ => return None,
        })
    }

    pub async fn users(self, case: Case<'_>) -> Read<Vec<Object>> {
        match self {
            Self::SnapshotSource => storage::unfinished_snapshots(&case, case.object).await,
            Self::ClaimSource => {
                let claims = naming(case, "persistentvolumeclaims", "spec.dataSource.name").await?;
                let is_copying = |claim: &Object| {
                    claim.text("spec.dataSource.kind") == case.object.ty.kind && claim.text("status.phase") != "Bound"
                };
                Ok(claims.into_iter().filter(is_copying).collect())
            }
            Self::Devices => consumers(case).await,
            Self::Addresses => uncovered_services(case).await,
        }
    }
}

/// The users that a controller waits for before it starts on its cleanup.
pub async fn before_cleanup(case: Case<'_>, finalizer: &str, entry: Option<&Entry>) -> Read<Vec<Object>> {
    let mut users = Vec::new();
    for used_by in entry.iter().flat_map(|entry| &entry.used_by) {
        users.extend(naming(case, &used_by.resource, &used_by.field).await?);
    }
    if finalizer == CONTENT_PROTECTION {
        users.extend(live_snapshot(case).await?);
    }
    users.retain(|user| !is_finished_pod(user));
    Ok(users)
}

fn is_finished_pod(object: &Object) -> bool {
    object.ty.is::<Pod>() && pods::is_finished(object)
}

/// The objects of a type whose `field` holds this object's name.
async fn naming(case: Case<'_>, resource: &str, field: &str) -> Read<Vec<Object>> {
    let all = case.list_named(resource, &Query::within(case.object.namespace())).await?;
    Ok(all.iter().filter(|user| user.text(field) == case.object.name()).cloned().collect())
}

async fn live_snapshot(case: Case<'_>) -> Read<Option<Object>> {
    let reference = case.object.at("spec.volumeSnapshotRef");
    let Some(ty) = case.reader.discovery.of_kind(SNAPSHOT_GROUP, "VolumeSnapshot") else { return Ok(None) };
    let found = case.get(&ObjectRef::new(ty, reference.text("namespace"), reference.text("name"))).await?;
    Ok(found.filter(|snapshot| !snapshot.is_deleting() && ["", snapshot.uid()].contains(&reference.text("uid"))))
}

async fn consumers(case: Case<'_>) -> Read<Vec<Object>> {
    let reads = case.object.items("status.reservedFor").iter().map(|consumer| async {
        let qualified = format!("{}.{}", consumer.text("resource"), consumer.text("apiGroup"));
        let ty = case.reader.discovery.named(&qualified).cloned().unwrap_or_else(ResourceType::of::<Pod>);
        let found = case.get(&ObjectRef::new(&ty, case.object.namespace(), consumer.text("name"))).await?;
        Ok(found.filter(|user| user.uid() == consumer.text("uid") && !is_finished_pod(user)))
    });
    join_all(reads).await.into_iter().filter_map(Result::transpose).collect()
}

/// The Services with an address that no other range covers.
async fn uncovered_services(case: Case<'_>) -> Read<Vec<Object>> {
    let (ty, everywhere) = (ResourceType::of::<Service>(), Query::default());
    let (ranges, services) = tokio::try_join!(case.list(&case.object.ty, &everywhere), case.list(&ty, &everywhere))?;
    let covers = |range: &Object, address: &IpAddr| {
        range
            .texts("spec.cidrs")
            .iter()
            .any(|cidr| cidr.parse::<IpNet>().is_ok_and(|network| network.contains(address)))
    };
    let needs_it = |address: IpAddr| {
        covers(case.object, &address) && !ranges.iter().any(|range| !range.is_deleting() && covers(range, &address))
    };
    let holds = |service: &&Object| {
        service.texts("spec.clusterIPs").iter().filter_map(|address| address.parse().ok()).any(needs_it)
    };
    Ok(services.iter().filter(holds).cloned().collect())
}
