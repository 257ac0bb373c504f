//! A PersistentVolumeClaim is held by every scheduled pod that names it, finished or not.

use serde_json::json;

use crate::diagnose::rule::{Rule, RuleContext, YOUNG};
use crate::inspect::storage::{self, stores};
use crate::inspect::{Case, pods};
use crate::model::{Action, Advice, Blocker, Cause, Command, Evidence, Hold, Json, Lock, Object, Remedy, Source};
use crate::text::words::list;

pub struct Mounts {
    /// None if they could not be listed.
    pods: Option<Vec<Object>>,
    volume: Option<Object>,
    is_in_dying_namespace: bool,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Unreadable,
    Unused,
    Pinned,
    Cycle,
    AboutToGo,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Pin {
    Finished,
    Starting,
    Running,
}

impl Rule for Mounts {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let ((pods, failure), volume, is_in_dying_namespace) = tokio::join!(
            storage::pods_known_to_use(&case, case.object),
            stores::store_of(&case, case.object),
            case.is_terminating(case.object.namespace()),
        );
        let pods = Some(pods).filter(|some| failure.is_none() || !some.is_empty());
        Self { pods, volume: volume.ok().flatten(), is_in_dying_namespace }
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.pods.iter().flatten().collect()
    }

    fn below(&self, followed: Vec<Blocker>, context: &RuleContext<'_>) -> Vec<Blocker> {
        // A namespace that is being deleted will get to its pods, so those are not this claim's to judge.
        let is_own = !self.is_in_dying_namespace || context.is_root();
        let standing = self.pods.iter().flatten().filter(|pod| !pod.is_deleting() && is_own);
        let is_in_use = !standing.clone().all(pods::is_finished);
        standing.map(|pod| self.pin(pod, is_in_use)).chain(followed).collect()
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        Some(match self.pods.as_deref() {
            None => Finding::Unreadable,
            Some([]) => Finding::Unused,
            Some(_) if context.is_held_below() => Finding::Pinned,
            Some(pods) if pods.iter().all(|pod| context.comes_from(pod) && pod.grace_period().is_zero()) => {
                Finding::Cycle
            }
            Some(_) => Finding::AboutToGo,
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::InUse, finding);
        let pods = list(self.pods.iter().flatten());
        match finding {
            Finding::Unreadable => lock.is(Hold::Undecided, "the pods that may be using it could not be listed"),
            Finding::Unused => context
                .stuck_unless_young(lock, "no pod uses it, but Kubernetes has not removed its finalizer")
                .advise("Check that kube-controller-manager is running.", []),
            Finding::Pinned => lock.is(Hold::Chain, "pods still name it"),
            Finding::Cycle => context
                .lock(Cause::OwnershipCycle, finding)
                .in_general("it waits for a pod, which waits for it in turn")
                .is(Hold::Stuck, format!("it waits for {pods}, which waits for it in turn")),
            Finding::AboutToGo => {
                // Further up, the pods have a branch of their own.
                let hold = if context.is_root() { Hold::Progressing { left: YOUNG } } else { Hold::Chain };
                lock.is(hold, "the pods that name it are about to go")
                    .note(Source::Related, format!("It waits for {pods}."))
            }
        }
    }
}

impl Mounts {
    fn pin(&self, pod: &Object, is_in_use: bool) -> Blocker {
        let lock = |pin: Pin, label: &str| {
            Lock::new(pod.id(), Cause::InUse, pin, label).remedy(Remedy::new(Action::Delete, pod))
        };
        let blocker = match pod.text("status.phase") {
            phase if pods::is_finished(pod) => {
                // The log of a finished pod is not thrown away for as long as that would not free the claim.
                let hold = if is_in_use { Hold::Blameless } else { Hold::Stuck };
                let lock = lock(Pin::Finished, &format!("has finished ({phase}), but still names the claim"));
                return lock.is(hold, "a finished pod pins a claim for as long as it exists");
            }
            "Pending" => lock(Pin::Starting, "is starting, and uses the claim")
                .is(Hold::Protected, "a pod that is starting uses the claim"),
            _ => lock(Pin::Running, "is running, and uses the claim")
                .is(Hold::Protected, "a running pod is still using the claim"),
        };
        let keep = "To keep just the data, set its volume to Retain before the pod stops:";
        let owner = pod.controlling_owner().map(|owner| format!(", through its {} {}", owner.kind, owner.name));
        let stop = format!(
            "If the claim should go, stop the pod properly{}. The claim then goes by itself.",
            owner.unwrap_or_default()
        );
        blocker
            .evidence([Evidence::primer(
                Source::Related,
                "Kubernetes keeps a claim while a pod uses it, to protect the data.",
            )])
            .advise(stop, [])
            .advice(self.volume.as_ref().and_then(|volume| retain(volume, keep)))
    }
}

/// How to keep a disk that would go with its claim.
pub fn retain(volume: &Object, why: &str) -> Option<Advice> {
    let operation = json!({"op": "replace", "path": "/spec/persistentVolumeReclaimPolicy", "value": "Retain"});
    let patch = Command::kubectl("patch", &volume.id()).json_patch(vec![operation]);
    (volume.text("spec.persistentVolumeReclaimPolicy") != "Retain").then(|| Advice::new(why, [patch]))
}
