//! A PersistentVolumeClaim is held by every scheduled pod that names it, finished or not.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};

use super::pod;
use crate::cluster::{Query, Read};
use crate::diagnose::case::{Case, YOUNG};
use crate::diagnose::evidence::leaks::DISK_FIELDS;
use crate::model::{
    Action, Blocker, Cause, Command, Hold, Json, Object, ObjectRef, Remedy, ResourceType, Risk, Source,
};
use crate::words::list;

pub const PROTECTION: &str = "kubernetes.io/pvc-protection";

pub async fn users(case: &Case<'_>) -> Read<Vec<Object>> {
    let claim = &case.object;
    let pods =
        case.list(&ResourceType::of::<Pod>(), &Query::within(claim.namespace()).field_not("spec.nodeName", "")).await?;
    let pins = |pod: &&Object| {
        let is_shut_down = pod.is_deleting() && pod.grace_period().is_zero();
        let mut named = pod
            .items("spec.volumes")
            .iter()
            .filter(|volume| pod::claim_name(pod, volume).as_deref() == Some(claim.name()));
        named.any(|volume| volume["ephemeral"].is_null() || (claim.is_owned_by(pod) && !is_shut_down))
    };
    Ok(pods.iter().filter(pins).cloned().collect())
}

pub async fn examine(case: &Case<'_>, name: &str) -> Blocker {
    let mut blocker = Blocker::for_finalizer(Cause::InUse, &case.object, name);
    let (pods, volume) = tokio::join!(users(case), volume_of(case, &case.object));
    let Ok(pods) = pods else {
        case.undecided(&mut blocker, "the pods that may be using it could not be listed");
        blocker.costs(Risk::DataLoss, "Its volume could be deleted under a running pod.");
        return blocker;
    };
    if pods.is_empty() {
        case.stuck_unless_young(&mut blocker, "no pod uses it, but Kubernetes has not removed its finalizer");
        blocker.advise("Check that kube-controller-manager is running.", []);
        return blocker;
    }
    if !pods.iter().all(pod::is_finished) {
        blocker.costs(Risk::DataLoss, format!("Its volume can be deleted while still in use by {}.", list(&pods)));
    }
    let volume = volume.ok().flatten();
    // A namespace that is being deleted will get to its pods, so those are not this claim's to judge.
    let is_emptying = super::debris::is_known_terminating(case, case.object.namespace());
    let standing = pods.iter().filter(|pod| !pod.is_deleting() && (!is_emptying || case.is_root()));
    let mut below: Vec<Blocker> = standing.map(|pod| pinning(pod, volume.as_ref())).collect();
    let is_in_use = below.iter().any(|pin| pin.hold == Hold::Protected);
    // The log of a finished pod is not thrown away for as long as that would not free the claim.
    for pin in below.iter_mut().filter(|pin| is_in_use && pin.hold == Hold::Stuck) {
        pin.hold = Hold::Blameless;
    }
    below.extend(case.follow(&pods).await);
    if !blocker.waits_for(below, "pods still name it") {
        if pods.iter().all(|pod| case.comes_from(pod) && pod.grace_period().is_zero()) {
            blocker.cause = Cause::OwnershipCycle;
            blocker.judge(Hold::Stuck, format!("it waits for {}, which waits for it in turn", list(&pods)));
        } else {
            // Further up, the pods have a branch of their own.
            let hold = if case.is_root() { Hold::Progressing { left: YOUNG } } else { Hold::Chain };
            blocker.judge(hold, "the pods that name it are about to go");
            blocker.note(Source::Related, format!("It waits for {}.", list(&pods)));
        }
    }
    blocker
}

pub fn retain(volume: &Object) -> Command {
    let operation =
        serde_json::json!({"op": "replace", "path": "/spec/persistentVolumeReclaimPolicy", "value": "Retain"});
    Command::kubectl("patch", &volume.id()).json_patch(vec![operation])
}

fn pinning(pod: &Object, volume: Option<&Object>) -> Blocker {
    let is_kept = volume.is_some_and(|volume| volume.text("spec.persistentVolumeReclaimPolicy") == "Retain");
    let mut blocker = Blocker::new(Cause::InUse, pod.id(), "is running, and uses the claim");
    let mut remedy = Remedy::new(Action::Delete, pod);
    if pod::is_finished(pod) {
        blocker.label = format!("has finished ({}), but still names the claim", pod.text("status.phase"));
        blocker.judge(Hold::Stuck, "a finished pod pins a claim for as long as it exists");
        remedy.mention("Nothing is running. The pod's log goes with it.");
    } else {
        blocker.judge(Hold::Protected, "a running pod is still using the claim");
        if pod.text("status.phase") == "Pending" {
            blocker.label = "is starting, and uses the claim".into();
            blocker.summary = "a pod that is starting uses the claim".into();
        }
        if let Some(volume) = volume.filter(|_| !is_kept) {
            let why =
                "A deletion cannot be undone. To keep the data, set the claim's volume to Retain before the pod stops:";
            blocker.advise(why, [retain(volume)]);
        }
        let owner = pod.controlling_owner().map(|owner| format!(", through its {} {}", owner.kind, owner.name));
        blocker.note(Source::Related, "Kubernetes keeps a claim while a pod uses it, to protect the data.");
        blocker.advise(
            format!(
                "If the claim should go, stop the pod properly{}. The claim then goes by itself.",
                owner.unwrap_or_default()
            ),
            [],
        );
        remedy.costs(
            Risk::Interrupt,
            "This stops a running pod that nobody asked to delete, and no replacement can use the claim.",
        );
        if !is_kept {
            remedy.costs(Risk::DataLoss, "The volume that it is using can then be destroyed.");
        }
    }
    blocker.remedy = Some(remedy);
    blocker
}

async fn volume_of(case: &Case<'_>, claim: &Object) -> Read<Option<Object>> {
    let whole = if claim.is_whole() { Some(claim.clone()) } else { case.get(&claim.id()).await? };
    let name = whole.as_ref().map_or("", |claim| claim.text("spec.volumeName"));
    case.get(&ObjectRef::new(&ResourceType::of::<PersistentVolume>(), "", name)).await
}

/// Says which disks go with those of `objects` that are claims.
pub async fn announce_disks(case: &Case<'_>, objects: Vec<&Object>) {
    let claims = objects.into_iter().filter(|object| object.ty.is::<PersistentVolumeClaim>());
    futures::future::join_all(claims.map(|claim| announce_disk(case, claim))).await;
}

pub async fn announce_disk(case: &Case<'_>, claim: &Object) {
    if !case.for_release {
        return;
    }
    match volume_of(case, claim).await {
        Ok(Some(volume)) if volume.text("spec.persistentVolumeReclaimPolicy") == "Delete" => {
            let disk =
                DISK_FIELDS.iter().map(|path| volume.text(path)).find(|id| !id.is_empty()).map(|id| format!(" {id}"));
            case.deleted_next(format!(
                "{volume} of {claim}, with its disk{} and all data (reclaim policy Delete)",
                disk.unwrap_or_default()
            ));
        }
        Ok(_) => {}
        Err(_) => case.deleted_next(format!("possibly the disk of {claim}: its reclaim policy could not be read")),
    }
}
