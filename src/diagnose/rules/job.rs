//! A pod that its Job has not counted yet.

use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::job::Count;
use crate::model::{Blocker, Cause, Evidence, Hold, Source};

pub struct Tracking(Count);

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    /// A Job may count a pod only once it has stopped.
    StillStopping(Hold),
    Uncounted,
}

impl Rule for Tracking {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        Self(Count::of(case).await)
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        let undecided = context.other_blockers.hold.filter(|hold| *hold == Hold::Undecided);
        Some(context.other_blockers.in_good_order().or(undecided).map_or(Finding::Uncounted, Finding::StillStopping))
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::Finalizer, finding);
        let blocker = match finding {
            Finding::StillStopping(hold) => lock.is(hold, "its Job may be waiting for it to stop"),
            Finding::Uncounted => context.stuck_unless_young(lock, "the Job controller has not removed its finalizer"),
        };
        let blocker = blocker.evidence([Evidence::purpose("keeps the pod until its Job has counted it")]);
        let state = match &self.0 {
            Count::Ownerless => "No Job owns it any more, so there is nothing left to count.".into(),
            Count::JobGone(job) => format!("Job {job} is gone, so there is nothing left to count."),
            Count::Final(job) => format!("Job {job} has finished, so its count is final."),
            Count::Open { manager, .. } if manager.is_empty() => return blocker,
            Count::Open { job, manager } => format!("Job {job} is managed by {manager}, which must do the counting."),
        };
        blocker.note(Source::Related, state)
    }
}
