//! Finds every lock on an object that is being deleted, and hands each to the cause that understands it.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use k8s_openapi::api::core::v1::{Namespace, Node, PersistentVolume, PersistentVolumeClaim, Pod};

use super::case::{Case, YOUNG};
use super::causes::finalizer::Ahead;
use super::causes::{
    claim, conversion, crd, debris, finalizer, job, namespace, node, owners, pod, service_cidr, snapshot, users, volume,
};
use crate::model::{Action, Blocker, Cause, Hold, Remedy, Source, lead};

/// The finalizers whose rules are known well enough to follow.
fn built_in<'a>(case: &'a Case<'a>, name: &'a str) -> Option<LocalBoxFuture<'a, Blocker>> {
    Some(match (case.object.ty.kind.as_str(), name) {
        (_, "foregroundDeletion") => owners::foreground(case, name).boxed_local(),
        (_, "orphan") => owners::orphan(case, name).boxed_local(),
        ("CustomResourceDefinition", "customresourcecleanup.apiextensions.k8s.io") => {
            crd::examine(case, name).boxed_local()
        }
        ("PersistentVolumeClaim", claim::PROTECTION) => claim::examine(case, name).boxed_local(),
        ("PersistentVolume", "kubernetes.io/pv-protection") => volume::bound(case, name).boxed_local(),
        ("PersistentVolume", _) if name.starts_with("external-attacher/") => volume::attached(case, name).boxed_local(),
        ("Pod", "batch.kubernetes.io/job-tracking") => job::examine(case, name).boxed_local(),
        ("ResourceClaim", "resource.kubernetes.io/delete-protection") => {
            users::resource_claim(case, name).boxed_local()
        }
        ("ServiceCIDR", "networking.k8s.io/service-cidr-finalizer") => service_cidr::examine(case, name).boxed_local(),
        _ => return snapshot::examine(case, name),
    })
}

/// Never empty: an object with a deletion timestamp and no lock is a deletion left half finished.
pub fn of<'a>(case: &'a Case<'a>) -> LocalBoxFuture<'a, Vec<Blocker>> {
    async move {
        let (mut blockers, detour, ()) =
            tokio::join!(locks(case), debris::examine(case), owners::announce_dependents(case));
        if let Some(stranded) = detour {
            stranded.apply_to(&mut blockers, &case.object);
        }
        if let Some(webhook) = conversion::examine(case, &case.object, &mut blockers).boxed_local().await {
            blockers.insert(0, webhook);
        }
        // Reads are not one snapshot, so what a chain waits for can be gone by the time that it is followed.
        if case.is_root() && lead(&blockers).is_none() {
            let moving = Blocker::new(Cause::Dependents, case.object.id(), "what it waits for is going");
            blockers.push(Blocker { hold: Hold::Progressing { left: YOUNG }, ..moving });
        }
        blockers
    }
    .boxed_local()
}

async fn locks<'a>(case: &'a Case<'a>) -> Vec<Blocker> {
    let object = &case.object;
    let mut followed = Vec::new();
    let mut foreign: Vec<&str> = Vec::new();
    for name in indexmap::IndexSet::<&String>::from_iter(&object.meta.finalizers) {
        match built_in(case, name) {
            Some(examination) => followed.push(examination),
            None => foreign.push(name),
        }
    }
    let ty = &object.ty;
    let inherent = async {
        if ty.is::<Pod>() {
            pod::examine(case).boxed_local().await
        } else if ty.is::<Namespace>() {
            namespace::examine(case).boxed_local().await
        } else {
            Vec::new()
        }
    };
    let (followed, inherent) = tokio::join!(join_all(followed), inherent);
    let mut blockers: Vec<Blocker> = inherent.into_iter().chain(followed).collect();

    // Other controllers often wait for the locks above, so they are judged in the light of those.
    let ahead = Ahead::of(&blockers, ty.is::<Pod>() && pod::is_on_dead_node(case).await);
    blockers.extend(join_all(foreign.iter().map(|name| finalizer::examine(case, name, ahead).boxed_local())).await);
    if blockers.is_empty() {
        blockers.push(half_finished(case));
    }

    // Some dangers lie in releasing the object at all, whichever lock is the last to go.
    if ty.is::<Pod>() {
        pod::guard(case, &mut blockers).boxed_local().await;
    } else if ty.is::<Namespace>() {
        namespace::guard(case, &mut blockers).boxed_local().await;
    } else if ty.is::<Node>() {
        node::guard(case, &mut blockers).boxed_local().await;
    } else if ty.is::<PersistentVolume>() {
        volume::guard(case, &mut blockers).boxed_local().await;
    } else if ty.is::<PersistentVolumeClaim>() {
        claim::announce_disk(case, object).boxed_local().await;
    } else if ty.kind == "VolumeAttachment" {
        volume::guard_attachment(case, &mut blockers).boxed_local().await;
    }
    blockers
}

fn half_finished(case: &Case<'_>) -> Blocker {
    let mut blocker = Blocker::new(Cause::HalfFinished, case.object.id(), "no finalizer and no grace period");
    blocker.judge(Hold::Stuck, "its deletion was left half finished");
    blocker.note(
        Source::Metadata,
        "Nothing holds it, but the API server never took the last step. Deleting it again does.",
    );
    blocker.remedy = Some(Remedy::new(Action::Delete, &case.object));
    blocker
}
