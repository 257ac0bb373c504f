//! What would happen if some objects were deleted.

use crate::impact::{Certainty, Destroyed, Unknown};
use crate::model::{Advice, Command, ObjectRef, Unchecked};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cure {
    /// Deleting in the right order is enough.
    Order,
    /// No order works until someone has put it right.
    Repair,
    /// It follows from another hang, and goes away with that.
    Indirect,
    /// The deletion itself finishes, and leaves this behind to hang later.
    Later,
}

#[derive(Debug, Clone)]
pub struct Hang {
    pub object: ObjectRef,
    /// Completes "… would hang: ", and is the same for all objects with this cause.
    pub reason: String,
    pub cure: Cure,
    pub advice: Vec<Advice>,
}

/// One thing that must come before another.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Precedence {
    /// By UID: the first must have gone before the deletion of the second begins.
    Needs(String, String),
    /// The second waits for the first by itself, so this matters only to a command that waits for the second.
    Holds(String, String),
}

#[derive(Debug, Clone)]
pub struct Wave {
    pub summary: String,
    pub commands: Vec<Command>,
}

#[derive(Debug, Clone, Default)]
pub struct Forecast {
    pub targets: Vec<ObjectRef>,
    /// What it is a forecast of, unless that is `kubectl delete`.
    pub command: Option<String>,
    pub hangs: Vec<Hang>,
    /// All that will go, the targets first.
    pub deletes: Vec<ObjectRef>,
    pub may_delete: Vec<ObjectRef>,
    pub destroys: Vec<Destroyed>,
    pub unknown: Vec<Unknown>,
    /// Empty where no order works.
    pub waves: Vec<Wave>,
    /// How to delete the managers and keep what they deployed.
    pub keep: Vec<Advice>,
    pub notes: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

/// Every read succeeded, and every effect is known. Whatever reassures takes one, and only a forecast can make it.
pub struct Proof(());

/// How a forecast stands as a gate in front of the deletion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gate {
    Open,
    /// Data will or may be destroyed.
    Loss,
    /// Something would hang, or a gap could hide that.
    Shut,
}

impl Forecast {
    pub fn proof(&self) -> Option<Proof> {
        let is_unread = self.destroys.iter().any(|it| it.certainty == Certainty::Unread);
        (self.unchecked.is_empty() && self.unknown.is_empty() && !is_unread).then_some(Proof(()))
    }

    pub fn destroys_data(&self) -> bool {
        self.destroys.iter().any(|it| it.is_data)
    }

    /// No hang and nothing destroyed was found, which by itself proves nothing.
    pub fn is_quiet(&self) -> bool {
        self.hangs.is_empty() && self.destroys.is_empty()
    }

    pub fn gate(&self) -> Gate {
        match self.proof() {
            _ if !self.hangs.is_empty() || !self.unchecked.is_empty() => Gate::Shut,
            Some(Proof(())) if !self.destroys_data() => Gate::Open,
            _ => Gate::Loss,
        }
    }
}
