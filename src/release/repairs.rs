//! The repairs of one target, as a run goes on.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::plan::{Move, Step, StepKey};
use crate::model::Harms;

/// The part that repairs have in a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RepairMode {
    Shown,
    /// Asked about before the release.
    Offered,
    Only,
}

#[derive(Default)]
pub struct Repairs {
    /// By the latest look.
    pub moves: Vec<Move>,
    /// From every look, since one that was passed over is still worth naming at the end.
    priced: IndexMap<StepKey, Step>,
    shown: HashSet<StepKey>,
    /// The UIDs of the objects that were left to a repair. Nothing bypasses their locks in this run.
    entrusted: HashSet<String>,
}

impl Repairs {
    pub fn price(&mut self, harms: &Harms) {
        self.priced.extend(self.moves.iter().map(|it| (it.key(), Step::new(it.clone(), harms))));
    }

    pub fn has_news(&self) -> bool {
        self.moves.iter().any(|it| !self.shown.contains(&it.key()))
    }

    pub fn unshown(&self) -> impl Iterator<Item = Step> {
        let keys = self.moves.iter().map(Move::key).filter(|key| !self.shown.contains(key));
        keys.filter_map(|key| self.priced.get(&key).cloned())
    }

    pub fn mark_shown(&mut self, repair: &Step) {
        self.shown.insert(repair.key());
    }

    pub fn entrust(&mut self, repair: &Step) {
        self.entrusted.extend(repair.cures.iter().cloned());
    }

    pub fn covers(&self, uid: &str) -> bool {
        self.entrusted.contains(uid)
    }

    /// All of them, each as it came out in `settled` if it is there.
    pub fn into_steps(mut self, settled: &[Step]) -> Vec<Step> {
        self.priced.extend(settled.iter().filter(|step| step.is_repair()).map(|step| (step.key(), step.clone())));
        self.priced.into_values().collect()
    }
}
