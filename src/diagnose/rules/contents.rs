//! The objects inside a namespace, or of a CRD, that is being deleted.

use std::collections::HashSet;
use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;

use super::conversion::Conversion;
use crate::diagnose::rule::{RuleContext, YOUNG};
use crate::inspect::View;
use crate::inspect::storage::CLAIM_PROTECTION;
use crate::model::{Action, Blocker, Cause, Hold, Lock, Object, Remedy, group_by};
use crate::text::words::list;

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

/// An object that has not been deleted yet.
pub struct Idle {
    object: Object,
    is_behind_pods: bool,
    conversion: Option<Conversion>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Finding {
    BehindPods,
    Denied,
    Due(Duration),
    Unconvertible,
    Skipped,
}

impl Idle {
    /// `hides_pods`: pods could not be listed, so there may be some that everything else must wait for.
    pub async fn among(view: &View<'_>, objects: &[Object], hides_pods: bool) -> Vec<Self> {
        let has_pods = hides_pods || objects.iter().any(|object| object.ty.is::<Pod>());
        let idle = objects.iter().filter(|object| !object.is_deleting()).map(async |object| {
            let is_behind_pods = has_pods && !object.ty.is::<Pod>();
            let conversion = if is_behind_pods { None } else { Box::pin(Conversion::gather(view, object)).await };
            Self { object: object.clone(), is_behind_pods, conversion }
        });
        join_all(idle).await
    }

    fn judge(&self, sweeper: Sweeper, context: &RuleContext<'_>) -> Finding {
        match context.until_age(YOUNG) {
            _ if self.is_behind_pods => Finding::BehindPods,
            _ if sweeper == Sweeper::Denied => Finding::Denied,
            Some(left) => Finding::Due(left),
            None if self.conversion.is_some() => Finding::Unconvertible,
            None => Finding::Skipped,
        }
    }

    fn describe(&self, finding: Finding, sweeper: Sweeper) -> Vec<Blocker> {
        let lock = Lock::new(self.object.id(), Cause::NotYetDeleted, finding, "not deleted yet");
        let delete = Remedy::new(Action::Delete, &self.object);
        let blocker = match finding {
            Finding::BehindPods => {
                // A claim's own finalizer waits only for the pods, which go first.
                let next = list(self.object.meta.finalizers.iter().filter(|name| *name != CLAIM_PROTECTION));
                let then = if next.is_empty() { "" } else { ", and will then be held by finalizer " };
                lock.label(format!("waits its turn{then}{next}")).culprit(&next).stands(Hold::Blameless)
            }
            Finding::Denied => lock
                .remedy(delete.after(sweeper.patience()))
                .is(Hold::Protected, "a policy refuses the namespace controller's deletes")
                .advise("Change that policy, so that the namespace controller may delete what is inside.", []),
            Finding::Due(left) => lock.is(Hold::Progressing { left }, "Kubernetes is about to delete it"),
            Finding::Unconvertible => {
                lock.remedy(delete).is(Hold::Stuck, "a broken conversion webhook keeps Kubernetes from deleting it")
            }
            Finding::Skipped => {
                lock.remedy(delete.after(sweeper.patience())).is(Hold::Stuck, "Kubernetes has not managed to delete it")
            }
        };
        match &self.conversion {
            Some(conversion) => conversion.obstacle().before(vec![blocker]),
            None => vec![blocker],
        }
    }
}

/// The blockers of all the contents, with each broken conversion webhook and each object once.
pub fn blockers(followed: Vec<Blocker>, idle: &[Idle], sweeper: Sweeper, context: &RuleContext<'_>) -> Vec<Blocker> {
    let judged = idle.iter().flat_map(|idle| idle.describe(idle.judge(sweeper, context), sweeper));
    let (mut webhooks, blockers): (Vec<Blocker>, Vec<Blocker>) =
        followed.into_iter().chain(judged).partition(|it| it.cause() == Cause::ConversionWebhook);
    let mut reported = HashSet::new();
    webhooks.retain(|webhook| reported.insert(webhook.key.clone()));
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
        let examined = locks.iter().flat_map(|lock| lock.walk()).filter(|it| it.is_at_fault());
        shown.extend(examined.filter(|it| it.remedy.is_some()).map(|it| &it.object.uid));
    }
    blockers.into_iter().filter(|blocker| !repeats.contains(&blocker.object.uid)).collect()
}
