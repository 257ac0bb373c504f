//! Something that is in the way of a release, rather than of the deletion itself.

use crate::model::{Action, Blocker, TemporaryChange};

pub struct Obstacle {
    pub blocker: Blocker,
    pub temporary_changes: Vec<TemporaryChange>,
    /// Set where there is no way round.
    pub refusal: Option<String>,
}

impl Obstacle {
    pub fn passable(blocker: Blocker, temporary_changes: Vec<TemporaryChange>) -> Self {
        Self { blocker, temporary_changes, refusal: None }
    }

    pub fn impassable(blocker: Blocker) -> Self {
        Self { refusal: Some(blocker.summary.clone()), blocker, temporary_changes: Vec::new() }
    }

    pub fn obstruct(&self, lock: Blocker) -> Blocker {
        // A delete is admitted without the namespace.
        let is_patch = lock.remedy.as_ref().is_some_and(|it| matches!(it.action, Action::RemoveFinalizers(_)));
        let needed =
            self.temporary_changes.iter().filter(|change| is_patch || !matches!(change, TemporaryChange::Namespace(_)));
        lock.obstructed(&needed.cloned().collect::<Vec<TemporaryChange>>(), self.refusal.as_ref())
    }

    /// Itself, and then the locks of the object that it is in the way of.
    pub fn before(self, locks: Vec<Blocker>) -> Vec<Blocker> {
        let locks: Vec<Blocker> = locks.into_iter().map(|lock| self.obstruct(lock)).collect();
        [self.blocker].into_iter().chain(locks).collect()
    }
}
