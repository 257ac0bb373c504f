//! What would happen if some objects were deleted.

use crate::impact::Destroyed;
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
    pub objects: Vec<ObjectRef>,
    /// A later wave takes away something that these need.
    pub is_needy: bool,
    /// Those of the objects that nobody named, but that would outlive their backend.
    pub additions: Vec<ObjectRef>,
    pub commands: Vec<Command>,
}

#[derive(Debug, Clone, Default)]
pub struct Forecast {
    pub targets: Vec<ObjectRef>,
    pub hangs: Vec<Hang>,
    /// All that goes, the targets first.
    pub deletes: Vec<ObjectRef>,
    pub destroys: Vec<Destroyed>,
    /// How many of the objects a controller cleans up after, in ways that need not show.
    pub cleanups: usize,
    /// Empty where no order works.
    pub waves: Vec<Wave>,
    pub notes: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

impl Forecast {
    pub fn destroys_data(&self) -> bool {
        self.destroys.iter().any(|it| it.is_data)
    }

    pub fn is_harmless(&self) -> bool {
        self.hangs.is_empty() && self.destroys.is_empty()
    }
}
