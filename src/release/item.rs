//! What was found, and done, for one object that the user asked about.

use indexmap::IndexSet;

use super::plan::Step;
use crate::model::{Diagnosis, Harm, Leftover, Outcome, Status};

#[derive(Debug, Clone)]
pub struct Item {
    pub diagnosis: Diagnosis,
    pub steps: Vec<Step>,
    /// Those that were only shown too.
    pub repairs: Vec<Step>,
    /// What follows when it goes. Only for an object without steps, which would say so themselves.
    pub sequel: Vec<Harm>,
    pub outcome: Outcome,
}

impl Item {
    pub fn explained(diagnosis: Diagnosis) -> Self {
        Self { diagnosis, steps: Vec::new(), repairs: Vec::new(), sequel: Vec::new(), outcome: Outcome::Explained }
    }

    pub fn is_gone(&self) -> bool {
        self.outcome == Outcome::Gone
    }

    /// What the steps left behind, or would.
    pub fn leftovers(&self) -> Vec<&Leftover> {
        let counted = self.steps.iter().filter(|step| matches!(step.status, Status::Done | Status::Planned));
        Vec::from_iter(IndexSet::<&Leftover>::from_iter(counted.flat_map(Step::leftovers)))
    }

    /// What Kubernetes deletes once the blockers are gone.
    pub fn deleted_next(&self) -> Vec<Harm> {
        let all = self.steps.iter().flat_map(Step::harms).chain(&self.sequel);
        Harm::merged(all.filter(|harm| harm.kind.is_deletion()))
    }
}
