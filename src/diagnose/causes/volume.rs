//! A PersistentVolume is held while it is bound, and while it is attached.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::VolumeAttachment;

use super::claim;
use super::finalizer::{self, Ahead};
use crate::cluster::{Query, Read};
use crate::diagnose::case::Case;
use crate::model::{Blocker, Cause, Hold, Json, Leftover, Object, ObjectRef, ResourceType, Risk, Source};
use crate::words::list;

pub async fn bound(case: &Case<'_>, name: &str) -> Blocker {
    let volume = &case.object;
    let mut blocker = Blocker::for_finalizer(Cause::BoundVolume, volume, name);
    if volume.text("status.phase") != "Bound" {
        case.stuck_unless_young(&mut blocker, "it is no longer bound, but Kubernetes has not removed its finalizer");
        blocker.advise("Check that kube-controller-manager is running.", []);
        return blocker;
    }
    let reference = volume.at("spec.claimRef");
    let id = ObjectRef::new(
        &ResourceType::of::<PersistentVolumeClaim>(),
        reference.text("namespace"),
        reference.text("name"),
    );
    let shown = id.seen_from("");
    let is_that_claim = |claim: &Object| ["", claim.uid()].contains(&reference.text("uid"));
    let claim = case.get(&id).await.map(|claim| claim.filter(is_that_claim));
    if !matches!(claim, Ok(None)) {
        blocker.costs(
            Risk::DataLoss,
            format!("The claim loses its volume, perhaps while a pod is writing to it: {shown}."),
        );
    }
    match claim {
        Ok(None) => {
            case.stuck_unless_young(&mut blocker, format!("it still counts as bound to {shown}, which is gone"))
        }
        Ok(Some(claim)) if blocker.waits_for(case.follow([&claim]).await, "it waits for its claim") => {}
        _ => {
            blocker.judge(Hold::Protected, format!("it is still bound to {shown}"));
            blocker.note(Source::Related, "The volume keeps working for as long as that claim exists.");
            let is_kept = volume.text("spec.persistentVolumeReclaimPolicy") == "Retain";
            blocker.advise(
                "If it was deleted by accident, leave it as it is. The deletion cannot be undone, but does no harm while the claim exists.",
                [],
            );
            if !is_kept {
                let why = "Set it to Retain, so that the disk outlives the claim and a new volume can point to it:";
                blocker.advise(why, [claim::retain(volume)]);
            }
            blocker.advise(format!("If it should go, stop the pods that use {shown} and delete that claim."), []);
        }
    }
    blocker
}

async fn attachments(case: &Case<'_>) -> Read<Vec<Object>> {
    let all = case.list(&ResourceType::of::<VolumeAttachment>(), &Query::default()).await?;
    Ok(all.iter().filter(|it| it.text("spec.source.persistentVolumeName") == case.object.name()).cloned().collect())
}

/// The attacher's finalizer on a volume, which waits for the volume's attachments.
pub async fn attached(case: &Case<'_>, name: &str) -> Blocker {
    let mut blocker = Blocker::for_finalizer(Cause::VolumeAttachment, &case.object, name);
    let Ok(attachments) = attachments(case).await else {
        case.undecided(&mut blocker, "its VolumeAttachments could not be listed");
        return blocker;
    };
    if attachments.is_empty() {
        let mut blocker = finalizer::examine(case, name, Ahead::default()).await;
        blocker.note(Source::Related, "No VolumeAttachment names this volume any more.");
        if let Some(remedy) = &mut blocker.remedy {
            remedy.risks.remove(&Risk::DataLoss);
            remedy.price.clear();
            remedy.leftovers.clear();
            remedy
                .costs(Risk::Leak, "Kubernetes knows of no attachment, so the attacher has nothing left to wait for.");
        }
        return blocker;
    }
    let standing: Vec<&Object> = attachments.iter().filter(|attachment| !attachment.is_deleting()).collect();
    if standing.is_empty() && blocker.waits_for(case.follow(&attachments).await, "it waits to be detached") {
        return blocker;
    }
    blocker.judge(Hold::Protected, format!("it is still attached to node {}", nodes(&attachments)));
    let label = |attachment: &Object| format!("attaches it to node {}", attachment.text("spec.nodeName"));
    blocker.blockers.extend(standing.iter().map(|it| Blocker::new(Cause::VolumeAttachment, it.id(), label(it))));
    blocker.advise("Stop the pods that use it on that node. Kubernetes then detaches it.", []);
    blocker
}

fn nodes(attachments: &[Object]) -> String {
    list(attachments.iter().map(|attachment| attachment.text("spec.nodeName")))
}

/// Without its volume an attachment can never be detached, whichever finalizer was the last.
pub async fn guard(case: &Case<'_>, blockers: &mut [Blocker]) {
    let attachments = attachments(case).await;
    let price = match &attachments {
        Ok(attachments) if attachments.is_empty() => return,
        Ok(attachments) => format!(
            "The disk may still be attached to node {}, and cannot be detached once the volume is gone.",
            nodes(attachments)
        ),
        Err(_) => "The disk may still be attached to a node.".into(),
    };
    for blocker in blockers.iter_mut() {
        blocker.costs(Risk::DataLoss, &price);
    }
    let is_followed = blockers.iter().any(|blocker| blocker.cause == Cause::VolumeAttachment);
    if let (false, Ok(attachments), Some(last)) = (is_followed, attachments, blockers.last_mut()) {
        let below = case.follow(&attachments).await;
        if last.hold == Hold::Protected {
            last.blockers.extend(below);
        } else {
            last.waits_for(below, "it waits to be detached");
        }
    }
}

/// For a VolumeAttachment: only a detach that is known to have happened makes releasing it safe.
pub async fn guard_attachment(case: &Case<'_>, blockers: &mut [Blocker]) {
    let attachment = &case.object;
    let (name, node) = (attachment.text("spec.source.persistentVolumeName"), attachment.text("spec.nodeName"));
    let volume = case.get(&ObjectRef::new(&ResourceType::of::<PersistentVolume>(), "", name)).await;
    let handle = volume.as_ref().ok().and_then(Option::as_ref).map(|volume| volume.text("spec.csi.volumeHandle"));
    let disk = handle.filter(|handle| !handle.is_empty()).unwrap_or(name);
    for blocker in blockers.iter_mut().filter(|blocker| blocker.finalizer.is_some()) {
        blocker.costs(Risk::DataLoss, format!("Check in the storage system that {disk} is detached from node {node}."));
        if let Some(remedy) = &mut blocker.remedy {
            remedy.leftovers.push(Leftover { what: format!("attachment to node {node} of disk"), id: disk.into() });
        }
        if matches!(volume, Ok(None)) && !name.is_empty() {
            blocker.judge(Hold::Stuck, format!("detaching needs persistentvolume/{name}, which is already gone"));
            blocker.advice.clear();
            blocker.advise("Detach the disk in the storage system by hand, then release this object.", []);
        }
    }
}
