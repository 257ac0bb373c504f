//! What was found, and done, for one object that the user asked about.

use std::time::Duration;

use serde::Serialize;

use super::{Blocker, Evidence, Hold, Leftover, ObjectRef, Status, Step, lead, short_hash};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Stuck,
    Unknown,
    Protected,
    Progressing,
    NotDeleting,
    NotFound,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Unchecked {
    pub what: String,
    pub why: String,
}

#[derive(Debug, Clone)]
pub struct Diagnosis {
    pub object: ObjectRef,
    pub verdict: Verdict,
    /// Completes "… is stuck: ".
    pub reason: String,
    /// Time since the deletion was requested.
    pub age: Option<Duration>,
    pub blockers: Vec<Blocker>,
    /// Who manages the object, and whether that may put it back.
    pub notes: Vec<Evidence>,
    /// What Kubernetes deletes once the blockers are gone.
    pub deleted_next: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

impl Diagnosis {
    pub fn new(object: ObjectRef, verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            object,
            verdict,
            reason: reason.into(),
            age: None,
            blockers: Vec::new(),
            notes: Vec::new(),
            deleted_next: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    /// Derives the verdict on a deletion from its blockers.
    pub fn conclude(&mut self) {
        let Some(leader) = lead(&self.blockers) else { return };
        self.verdict = match leader.hold {
            Hold::Stuck => Verdict::Stuck,
            Hold::Protected => Verdict::Protected,
            Hold::Progressing { .. } => Verdict::Progressing,
            Hold::Unknown | Hold::Chain | Hold::Blameless => Verdict::Unknown,
        };
        self.reason = if leader.object.uid == self.object.uid {
            leader.summary.clone()
        } else {
            let home = if self.object.ty.kind == "Namespace" { &self.object.name } else { &self.object.namespace };
            format!("it waits for {}; {}", leader.object.seen_from(home), leader.summary)
        };
    }

    pub fn is_deleting(&self) -> bool {
        self.age.is_some()
    }

    pub fn all_blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.blockers.iter().flat_map(Blocker::walk)
    }

    /// How long until a deletion that is progressing is over, or counts as stuck.
    pub fn time_left(&self) -> Option<Duration> {
        match lead(&self.blockers)?.hold {
            Hold::Progressing { left } => Some(left),
            _ => None,
        }
    }

    /// Equal for objects with one root cause.
    pub fn cause_id(&self) -> String {
        short_hash(
            &lead(&self.blockers).map_or_else(|| format!("{:?}|{}", self.verdict, self.reason), Blocker::fingerprint),
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Gone,
    /// `--finalizer` did its work, and something else still holds the object.
    FinalizerRemoved,
    /// Nothing was asked of the tool but an explanation.
    Explained,
    Declined,
    NotAllowed,
    NotPermitted,
    NoTerminal,
    Changed,
    NoFix,
    TimedOut,
    Interrupted,
    Failed,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub diagnosis: Diagnosis,
    pub steps: Vec<Step>,
    pub outcome: Outcome,
}

impl Item {
    pub fn is_gone(&self) -> bool {
        self.outcome == Outcome::Gone
    }

    /// What the steps left behind, or would.
    pub fn leftovers(&self) -> Vec<&Leftover> {
        let counted = self.steps.iter().filter(|step| matches!(step.status, Status::Done | Status::Planned));
        let unique: indexmap::IndexSet<&Leftover> = counted.flat_map(|step| &step.remedy.leftovers).collect();
        unique.into_iter().collect()
    }
}
