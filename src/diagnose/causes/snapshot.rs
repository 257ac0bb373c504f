//! Claims and snapshots that are held while something is being copied from them.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::finalizer::{self, Ahead};
use super::users;
use crate::cluster::Query;
use crate::diagnose::case::Case;
use crate::diagnose::evidence::quote;
use crate::model::{Blocker, Cause, Command, Evidence, Hold, Json, Object, ObjectRef, Source};
use crate::words::list;

pub fn examine<'a>(case: &'a Case<'a>, name: &'a str) -> Option<LocalBoxFuture<'a, Blocker>> {
    Some(match name {
        "snapshot.storage.kubernetes.io/pvc-as-source-protection" => snapshot_source(case, name).boxed_local(),
        "provisioner.storage.kubernetes.io/cloning-protection"
        | "provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection"
        | "snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection" => {
            claim_source(case, name).boxed_local()
        }
        "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection" => bound_content(case, name).boxed_local(),
        _ => return None,
    })
}

/// The source of a clone or a restore, which is needed until the new claim is bound.
async fn claim_source(case: &Case<'_>, name: &str) -> Blocker {
    let claims = users::naming(case, "persistentvolumeclaims", "spec.dataSource.name").await;
    let is_copying = |claim: &Object| {
        claim.text("spec.dataSource.kind") == case.object.ty.kind && claim.text("status.phase") != "Bound"
    };
    users::built_in(case, name, claims.map(|claims| claims.into_iter().filter(is_copying).collect())).await
}

async fn snapshot_source(case: &Case<'_>, name: &str) -> Blocker {
    let snapshots =
        users::naming(case, "volumesnapshots.snapshot.storage.k8s.io", "spec.source.persistentVolumeClaimName").await;
    let unready =
        snapshots.map(|all| all.into_iter().filter(|it| !it.is_true("status.readyToUse")).collect::<Vec<Object>>());
    let mut broken: Vec<(&Object, Evidence)> = Vec::new();
    for snapshot in unready.iter().flatten().filter(|snapshot| !snapshot.is_deleting()) {
        broken.extend(why_never_ready(case, snapshot).await.map(|evidence| (snapshot, evidence)));
    }
    if broken.is_empty() || unready.as_ref().is_ok_and(|unready| unready.len() > broken.len()) {
        return users::built_in(case, name, unready.clone()).await;
    }
    let mut blocker = finalizer::priced(case, name);
    blocker.cause = Cause::InUse;
    blocker.judge(
        Hold::Stuck,
        format!("it waits for {}, which may never be ready", list(broken.iter().map(|(snapshot, _)| snapshot))),
    );
    blocker.advise(
        "Repair the snapshots, or delete them:",
        broken.iter().map(|(snapshot, _)| Command::kubectl("delete", &snapshot.id())),
    );
    for (snapshot, evidence) in broken {
        blocker
            .blockers
            .push(Blocker { evidence: vec![evidence], ..Blocker::new(Cause::InUse, snapshot.id(), "is not ready") });
    }
    blocker
}

async fn why_never_ready(case: &Case<'_>, snapshot: &Object) -> Option<Evidence> {
    let error = snapshot.text("status.error.message");
    if !error.is_empty() {
        return Some(quote(Source::Status, "Its status.error says:", error));
    }
    let class = snapshot.at("spec.volumeSnapshotClassName").as_str()?;
    let classes =
        case.list_named("volumesnapshotclasses.snapshot.storage.k8s.io", &Query::default().metadata()).await.ok()?;
    let is_missing = !classes.iter().any(|known| known.name() == class);
    is_missing
        .then(|| Evidence::new(Source::Related, format!("It names VolumeSnapshotClass {class}, which does not exist.")))
}

async fn bound_content(case: &Case<'_>, name: &str) -> Blocker {
    let content = match case.reader.discovery.named("volumesnapshotcontents.snapshot.storage.k8s.io") {
        Some(ty) => case
            .get(&ObjectRef::new(ty, "", case.object.text("status.boundVolumeSnapshotContentName")))
            .await
            .ok()
            .flatten(),
        None => None,
    };
    let mut blocker = finalizer::priced(case, name);
    if blocker.waits_for(case.follow(&content).await, "it waits for its VolumeSnapshotContent") {
        return blocker;
    }
    // The snapshot controller does not start on this while another of the snapshot's finalizers says it is in use.
    let others = case.object.meta.finalizers.iter().filter(|other| other.ends_with("as-source-protection"));
    let sources = futures::future::join_all(others.map(|other| claim_source(case, other))).await;
    let ahead = if sources.is_empty() { Ahead::default() } else { Ahead::behind(&sources) };
    let mut blocker = finalizer::examine(case, name, ahead).await;
    if let (Some(remedy), Some(content)) = (&mut blocker.remedy, content) {
        remedy.leftovers.extend(crate::diagnose::evidence::leaks::identify(&content, None));
    }
    blocker
}
