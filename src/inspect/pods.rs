//! What a pod's own record says about it.

use serde_json::Value;

use super::signals::with_reason;
use crate::model::{Json, Object};
use crate::text::words::list;

/// Volumes that live outside the node, and are mounted without a claim.
const NETWORK_VOLUMES: &str = "awsElasticBlockStore azureDisk azureFile cephfs cinder csi fc flexVolume flocker \
    gcePersistentDisk glusterfs iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume";

pub fn is_finished(pod: &Object) -> bool {
    matches!(pod.text("status.phase"), "Succeeded" | "Failed")
}

pub fn has_stopped(pod: &Object) -> bool {
    let statuses = pod.items("status.containerStatuses");
    !statuses.is_empty() && statuses.iter().all(|status| status.at("state.terminated").is_object())
}

/// Why it cannot start, or how it failed.
pub fn trouble(pod: &Object) -> Option<String> {
    let containers = pod.items("status.initContainerStatuses").iter().chain(pod.items("status.containerStatuses"));
    let words = |state: &Value| with_reason(state.text("reason"), state.text("message"));
    let ended = |state: &Value| {
        Some(format!("{} (exit code {})", words(state), state.number("exitCode").filter(|code| *code != 0)?))
    };
    let of_container = containers.into_iter().find_map(|container| match container.text("state.waiting.reason") {
        "" | "ContainerCreating" | "PodInitializing" => ended(container.at("state.terminated")),
        _ => {
            let before = ended(container.at("lastState.terminated")).map(|end| format!("; it last ended with {end}"));
            Some(words(container.at("state.waiting")) + &before.unwrap_or_default())
        }
    });
    let scheduled = pod.condition("PodScheduled");
    of_container.or_else(|| (scheduled.text("status") == "False").then(|| words(scheduled)))
}

/// Only finalizers keep it now.
pub fn is_past_the_kubelet(pod: &Object) -> bool {
    pod.is_deleting() && pod.grace_period().is_zero()
}

/// Why a second copy of this pod could destroy data, if it could.
pub fn state_at_stake(pod: &Object) -> Option<String> {
    // Add-ons have StatefulSets of their own, which make the same promise.
    if let Some(owner) = pod.meta.owner_references.iter().find(|owner| owner.kind == "StatefulSet") {
        return Some(format!("belongs to StatefulSet {}", owner.name));
    }
    let volumes = pod.items("spec.volumes").iter();
    let writable = volumes.clone().filter(|volume| !volume.is_true("persistentVolumeClaim.readOnly"));
    let claims: Vec<String> = writable.filter_map(|volume| claim_name(pod, volume)).collect();
    let is_shared_disk = |volume: &&Value| {
        NETWORK_VOLUMES.split(' ').any(|kind| volume[kind].is_object() && !volume[kind].is_true("readOnly"))
    };
    let inline: Vec<&str> = volumes.filter(is_shared_disk).map(|volume| volume.text("name")).collect();
    let is_launcher = pod.label("kubevirt.io") == Some("virt-launcher")
        || pod.owner_of_kind("kubevirt.io", "VirtualMachineInstance").is_some();
    if !claims.is_empty() {
        Some(format!("can write to claim {}", list(claims)))
    } else if !inline.is_empty() {
        Some(format!("can write to network volume {}", list(inline)))
    } else {
        is_launcher.then(|| "runs a virtual machine".into())
    }
}

/// The claim behind one of a pod's volumes.
pub fn claim_name(pod: &Object, volume: &Value) -> Option<String> {
    let generated = volume["ephemeral"].is_object().then(|| format!("{}-{}", pod.name(), volume.text("name")));
    volume.at("persistentVolumeClaim.claimName").as_str().map(str::to_owned).or(generated)
}

pub fn claim_names(pod: &Object) -> impl Iterator<Item = String> {
    pod.items("spec.volumes").iter().filter_map(|volume| claim_name(pod, volume))
}
