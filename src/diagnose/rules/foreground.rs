//! An owner that waits until the objects that it owns are gone.

use crate::diagnose::rule::{Rule, RuleContext, YOUNG};
use crate::inspect::Case;
use crate::inspect::related::dependents::Dependents;
use crate::model::{Advice, Blocker, Cause, Evidence, Hold, Lock, Object, Source};
use crate::text::words::list;

const COLLECTOR_ADVICE: &str = "Check kube-controller-manager: its garbage collector is down, stalled by a broken API or webhook, or refused by a policy.";

pub struct Owned {
    blocking: Vec<Object>,
    is_complete: bool,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Recreated,
    Waits,
    Uncollected,
    Cycle,
    NoneLeft,
    Unreadable,
}

impl Owned {
    /// Those that do not wait for the owner in turn, and were created after its deletion or before.
    fn made(&self, afterwards: bool, context: &RuleContext<'_>) -> Vec<&Object> {
        let is_new = |it: &Object| it.meta.creation_timestamp > context.object.meta.deletion_timestamp;
        self.blocking.iter().filter(|it| !context.comes_from(it) && is_new(it) == afterwards).collect()
    }

    fn idle(&self) -> impl Iterator<Item = &Object> {
        self.blocking.iter().filter(|dependent| !dependent.is_deleting())
    }
}

impl Rule for Owned {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let Dependents { objects, is_complete, .. } = Dependents::of(&case, case.object).await;
        Self { blocking: objects.into_iter().filter(|it| it.blocks(case.object)).collect(), is_complete }
    }

    fn leads_to(&self, context: &RuleContext<'_>) -> Vec<&Object> {
        self.made(false, context)
    }

    fn below(&self, mut followed: Vec<Blocker>, context: &RuleContext<'_>) -> Vec<Blocker> {
        if !self.made(true, context).is_empty() {
            // Fixing children never ends here, so only those that a release would override are brought into it.
            let is_deliberate = |it: &&Blocker| matches!(it.hold, Hold::Protected | Hold::Undecided | Hold::Unknown);
            followed.retain(|branch| branch.walk().iter().any(is_deliberate));
        }
        followed
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        Some(if !self.made(true, context).is_empty() {
            Finding::Recreated
        } else if context.is_held_below() {
            Finding::Waits
        } else if self.idle().next().is_some() {
            Finding::Uncollected
        } else if self.blocking.iter().any(|dependent| context.comes_from(dependent)) {
            Finding::Cycle
        } else if self.is_complete {
            Finding::NoneLeft
        } else {
            Finding::Unreadable
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = |cause: Cause| context.lock(cause, finding);
        let (blocker, note) = match finding {
            Finding::Recreated => {
                let summary =
                    "a controller keeps recreating the objects that it owns, so there is always one more to wait for";
                let fix = "Stop the operator that recreates them for a moment, or release the owner: the operator stops once that is gone.";
                (
                    context.stuck_unless_young(lock(Cause::RecreatedDependents), summary).advise(fix, []),
                    Some(format!("Created after its deletion began: {}.", list(self.made(true, context)))),
                )
            }
            Finding::Waits => (lock(Cause::Dependents).is(Hold::Chain, "it waits for the objects that it owns"), None),
            Finding::Uncollected => {
                let idle = |it: &Object| {
                    Lock::new(it.id(), Cause::NotYetDeleted, finding, "not deleted yet").stands(Hold::Blameless)
                };
                let summary = "the garbage collector has not deleted the objects that it owns";
                let blocker = context.stuck_unless_young(lock(Cause::Dependents), summary);
                (blocker.above(self.idle().map(idle)).advise(COLLECTOR_ADVICE, []), None)
            }
            Finding::Cycle => {
                let cycle = list(self.blocking.iter().filter(|dependent| context.comes_from(dependent)));
                let summary = "it is part of an ownership cycle, in which each object waits for the next";
                (
                    lock(Cause::OwnershipCycle).is(Hold::Stuck, summary),
                    Some(format!("It waits for {cycle}, which waits for it. Kubernetes never breaks such a cycle.")),
                )
            }
            Finding::NoneLeft => (
                context.stuck_unless_young(
                    lock(Cause::Dependents),
                    "it waits for the objects that it owns, but none is left, so the garbage collector is not acting",
                ).advice((context.age >= YOUNG).then(|| Advice::new(COLLECTOR_ADVICE, []))),
                Some("No object of any type blocks it, so the garbage collector should have let go.".into()),
            ),
            Finding::Unreadable => {
                let summary = "it waits for the objects that it owns, and some types could not be searched for those";
                (lock(Cause::Dependents).is(Hold::Undecided, summary), None)
            }
        };
        let blocker = blocker.evidence([Evidence::purpose("keeps an owner until the objects that it owns are gone")]);
        note.into_iter().fold(blocker, |blocker, note| blocker.note(Source::Related, note))
    }
}
