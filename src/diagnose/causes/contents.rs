//! The objects inside a namespace, or of a CRD, that is being deleted.

use std::collections::HashSet;
use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod};

use super::{claim, conversion};
use crate::diagnose::case::{Case, YOUNG};
use crate::model::{Action, Blocker, Cause, Hold, Object, Remedy, Risk, group_by};
use crate::words::list;

/// The namespace and CRD controllers retry about once a minute.
pub const RETRY: Duration = Duration::from_secs(70);

/// What is known of the controller that should delete the objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sweeper {
    /// It may come round again.
    Retrying,
    /// A policy denies it.
    Denied,
    /// It has had its time, and has left no trace.
    Absent,
}

impl Sweeper {
    pub fn patience(self) -> Duration {
        if self == Self::Absent { Duration::ZERO } else { RETRY }
    }
}

/// `hides_pods`: pods could not be listed, so there may be some that everything else must wait for.
pub async fn examine(case: &Case<'_>, objects: &[Object], sweeper: Sweeper, hides_pods: bool) -> Vec<Blocker> {
    let has_pods = hides_pods || objects.iter().any(|object| object.ty.is::<Pod>());
    let idle: Vec<&Object> = objects.iter().filter(|object| !object.is_deleting()).collect();
    let judgements = idle.iter().map(|object| async move {
        if has_pods && !object.ty.is::<Pod>() {
            return vec![waiting_its_turn(object)];
        }
        not_yet_deleted(case, object, sweeper).await
    });
    let (followed, judged, ()) =
        tokio::join!(case.follow(objects), join_all(judgements), claim::announce_disks(case, idle.clone()));
    let (mut webhooks, blockers): (Vec<Blocker>, Vec<Blocker>) =
        followed.into_iter().chain(judged.into_iter().flatten()).partition(|it| it.cause == Cause::ConversionWebhook);
    let mut reported = HashSet::new();
    webhooks.retain(|webhook| reported.insert((webhook.object.name.clone(), webhook.summary.clone())));
    webhooks.into_iter().chain(without_repeats(blockers)).collect()
}

/// Leaves out the objects that another one's chain leads to anyway.
fn without_repeats(blockers: Vec<Blocker>) -> Vec<Blocker> {
    let mut branches = group_by(&blockers, |blocker| blocker.object.uid.as_str());
    branches.sort_by_cached_key(|locks| std::cmp::Reverse(locks.iter().map(|lock| lock.walk().len()).sum::<usize>()));
    let (mut shown, mut repeats) = (HashSet::new(), HashSet::new());
    for locks in branches {
        let uid = &locks[0].object.uid;
        if shown.contains(uid) {
            repeats.insert(uid.clone());
            continue;
        }
        let examined = locks.iter().flat_map(|lock| lock.walk()).filter(|it| it.hold != Hold::Blameless);
        shown.extend(examined.filter(|it| it.remedy.is_some()).map(|it| &it.object.uid));
    }
    blockers.into_iter().filter(|blocker| !repeats.contains(&blocker.object.uid)).collect()
}

fn waiting_its_turn(object: &Object) -> Blocker {
    // A claim's own finalizer waits only for the pods, which go first.
    let finalizers: Vec<&String> = object.meta.finalizers.iter().filter(|name| *name != claim::PROTECTION).collect();
    let label = match finalizers.as_slice() {
        [] => "waits its turn".into(),
        names => format!("waits its turn, and will then be held by finalizer {}", list(names)),
    };
    Blocker::new(Cause::NotYetDeleted, object.id(), label)
}

async fn not_yet_deleted(case: &Case<'_>, object: &Object, sweeper: Sweeper) -> Vec<Blocker> {
    let mut remedy = Remedy { patience: sweeper.patience(), ..Remedy::new(Action::Delete, object) };
    if object.ty.is::<PersistentVolumeClaim>() {
        remedy.costs(Risk::DataLoss, "Deleting a claim can destroy its volume.");
    }
    let mut lock =
        [Blocker { remedy: Some(remedy), ..Blocker::new(Cause::NotYetDeleted, object.id(), "not deleted yet") }];
    let webhook = conversion::examine(case, object, &mut lock).await;
    let [mut blocker] = lock;
    match (case.until_age(YOUNG), sweeper) {
        (_, Sweeper::Denied) => {
            blocker.judge(Hold::Protected, "a policy refuses the namespace controller's deletes");
            blocker.advise("Change that policy, so that the namespace controller may delete what is inside.", []);
        }
        (Some(left), _) => {
            blocker.judge(Hold::Progressing { left }, "Kubernetes is about to delete it");
            blocker.remedy = None;
        }
        (None, _) if webhook.is_some() => {
            blocker.judge(Hold::Stuck, "a broken conversion webhook keeps Kubernetes from deleting it");
            blocker.remedy.iter_mut().for_each(|remedy| remedy.patience = Duration::ZERO);
        }
        (None, _) => blocker.judge(Hold::Stuck, "Kubernetes has not managed to delete it"),
    }
    webhook.into_iter().chain([blocker]).collect()
}
