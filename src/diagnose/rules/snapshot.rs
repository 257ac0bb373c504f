//! A VolumeSnapshot waits for its content.

use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::storage::SNAPSHOT_GROUP;
use crate::model::{Blocker, Cause, Hold, Json, Object, ObjectRef};

pub const BOUND_PROTECTION: &str = "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection";

pub struct Content(Option<Object>);

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    WaitsForContent,
}

impl Rule for Content {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let Some(ty) = case.reader.discovery.of_kind(SNAPSHOT_GROUP, "VolumeSnapshotContent") else {
            return Self(None);
        };
        let id = ObjectRef::new(ty, "", case.object.text("status.boundVolumeSnapshotContentName"));
        Self(case.get(&id).await.ok().flatten())
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.0.iter().collect()
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        context.is_held_below().then_some(Finding::WaitsForContent)
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        context.lock(Cause::Finalizer, finding).is(Hold::Chain, "it waits for its VolumeSnapshotContent")
    }
}
