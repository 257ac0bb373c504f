//! A finalizer that does no cleanup, and is removed once the last object that uses this one has gone.

use super::finalizer::purpose;
use super::in_use::Use;
use crate::catalog::Whereabouts;
use crate::client::Query;
use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::related::users::Guard;
use crate::inspect::signals::quote;
use crate::inspect::storage::SNAPSHOT_GROUP;
use crate::model::{Blocker, Cause, Command, Evidence, Hold, Json, Lock, Object, Source};
use crate::text::words::list;

pub struct Users {
    /// None if they could not be listed.
    all: Option<Vec<Object>>,
    /// The snapshots among them that may never be ready, and why.
    failing: Vec<(Object, Evidence)>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    InUse(Use),
    SnapshotsFail,
    Unused,
}

impl Rule for Users {
    type Finding = Finding;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        let Some(guard) = Guard::named(name) else { return Self { all: None, failing: Vec::new() } };
        let all = guard.users(case).await.ok();
        let mut failing = Vec::new();
        for snapshot in all.iter().flatten().filter(|it| guard == Guard::SnapshotSource && !it.is_deleting()) {
            failing.extend(why_not_ready(case, snapshot).await.map(|evidence| (snapshot.clone(), evidence)));
        }
        Self { all, failing }
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.all.iter().flatten().collect()
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        if !self.failing.is_empty() && self.all.as_ref().is_some_and(|all| all.len() == self.failing.len()) {
            return Some(Finding::SnapshotsFail);
        }
        // Why a controller that can be looked for has not let go is the same question as for any finalizer.
        let is_unseen = |it: &Whereabouts| it.workloads.is_empty() && it.sidecar.is_empty();
        let is_kubernetes = context.entry.as_ref().is_some_and(|it| it.controller.as_ref().is_none_or(is_unseen));
        Use::judge(self.all.as_deref(), context).map(Finding::InUse).or(is_kubernetes.then_some(Finding::Unused))
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::InUse, finding);
        let snapshots = || self.failing.iter().map(|(snapshot, _)| snapshot);
        let unready = |(snapshot, evidence): &(Object, Evidence)| {
            let lock = Lock::new(snapshot.id(), Cause::InUse, finding, "is not ready").error(&evidence.message);
            lock.stands(Hold::Blameless).evidence([evidence.clone()])
        };
        let blocker = match finding {
            Finding::InUse(usage) => usage.describe(self.all.as_deref(), context),
            Finding::Unused => {
                context.stuck_unless_young(lock, "nothing uses it any more, but its finalizer has not been removed")
            }
            Finding::SnapshotsFail => lock
                .in_general("it waits for a snapshot that may never be ready")
                .is(Hold::Stuck, format!("it waits for {}, which may never be ready", list(snapshots())))
                .above(self.failing.iter().map(unready))
                .advise(
                    "Repair the snapshots, or delete them:",
                    snapshots().map(|it| Command::kubectl("delete", &it.id())),
                ),
        };
        blocker.evidence([purpose(context.entry.as_deref())])
    }
}

async fn why_not_ready(case: Case<'_>, snapshot: &Object) -> Option<Evidence> {
    let error = snapshot.text("status.error.message");
    if !error.is_empty() {
        return Some(quote(Source::Status, "Its status.error says:", error));
    }
    let class = snapshot.at("spec.volumeSnapshotClassName").as_str()?;
    let classes =
        case.list_named(&format!("volumesnapshotclasses.{SNAPSHOT_GROUP}"), &Query::default().metadata()).await.ok()?;
    let is_missing = !classes.iter().any(|known| known.name() == class);
    is_missing
        .then(|| Evidence::new(Source::Related, format!("It names VolumeSnapshotClass {class}, which does not exist.")))
}
