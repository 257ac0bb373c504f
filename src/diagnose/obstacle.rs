//! Something that is in the way of a release, rather than of the deletion itself.

use crate::model::{Action, Blocker, Detour};

pub struct Obstacle {
    pub blocker: Blocker,
    pub detours: Vec<Detour>,
    /// Set where there is no way round.
    pub refusal: Option<String>,
}

impl Obstacle {
    pub fn passable(blocker: Blocker, detours: Vec<Detour>) -> Self {
        Self { blocker, detours, refusal: None }
    }

    pub fn impassable(blocker: Blocker) -> Self {
        Self { refusal: Some(blocker.summary.clone()), blocker, detours: Vec::new() }
    }

    pub fn obstruct(&self, lock: Blocker) -> Blocker {
        // A delete is admitted without the namespace.
        let is_patch = lock.remedy.as_ref().is_some_and(|it| matches!(it.action, Action::RemoveFinalizers(_)));
        let needed = self.detours.iter().filter(|detour| is_patch || !matches!(detour, Detour::Namespace(_)));
        lock.obstructed(&needed.cloned().collect::<Vec<Detour>>(), self.refusal.as_ref())
    }

    /// Itself, and then the locks of the object that it is in the way of.
    pub fn before(self, locks: Vec<Blocker>) -> Vec<Blocker> {
        let locks: Vec<Blocker> = locks.into_iter().map(|lock| self.obstruct(lock)).collect();
        [self.blocker].into_iter().chain(locks).collect()
    }
}
