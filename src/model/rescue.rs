//! Keeping what a deletion under way would destroy. A `Rescue` is stored in the receipt, from which a later run resumes.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Advice, Object, ObjectRef, Outcome, Status, Unchecked, stored};

/// All that hangs on an object which is being deleted.
#[derive(Default)]
pub struct Estate {
    /// For a claim or a volume, the two as far as they exist.
    pub claim: Option<Object>,
    pub volume: Option<Object>,
    /// Volumes and snapshot contents, whatever their policy.
    pub stores: Vec<Object>,
    pub are_stores_known: bool,
    /// What is in it, or below it. Whole where it could be read.
    pub contents: Vec<Object>,
    /// Live objects, each with the UID of an owner that is being deleted.
    pub dependents: Vec<(Object, String)>,
    /// The UIDs of those of its own owners that are gone or going.
    pub doomed_owners: HashSet<String>,
    pub cleaners: Vec<Cleaner>,
    /// The server deletes nothing else in a namespace before its pods have gone.
    pub deletes_pods_first: bool,
    pub is_in_dying_namespace: bool,
    pub unchecked: Vec<Unchecked>,
}

/// A controller with a finalizer on something that is being deleted.
pub struct Cleaner {
    pub name: String,
    pub workload: Option<ObjectRef>,
    pub is_down: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "action", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Act {
    /// Sets a volume or a snapshot content to Retain.
    Retain {
        was: String,
    },
    /// Takes an owner out of its references.
    Detach {
        owner: String,
    },
    /// Has the garbage collector detach all its dependents.
    Orphan,
    Save,
    /// Takes every finalizer off the old object, which then goes.
    Release,
    /// Has a volume wait for the next claim of its claim's name.
    Reserve {
        claim: String,
    },
    Recreate {
        body: Value,
    },
    /// Reads back that a claim and this volume are bound to each other.
    AwaitBinding,
    /// Reads back that the namespace controller has let go of these UIDs.
    AwaitCalm {
        pods: Vec<String>,
        others: Vec<String>,
    },
    /// Makes the pods that a ReplicaSet lacks. It takes those that a dying namespace refused to be on their way, and
    /// would wait for them for five minutes and then until its next event.
    Refill,
    RestorePolicy {
        policy: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Measure {
    #[serde(flatten)]
    pub act: Act,
    #[serde(with = "stored")]
    pub object: ObjectRef,
    pub status: Status,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rescue {
    #[serde(with = "stored")]
    pub target: ObjectRef,
    pub measures: Vec<Measure>,
    /// What is true once all the measures are taken.
    pub kept: Vec<String>,
    pub lost: Vec<String>,
    /// Why not all can be kept.
    pub obstacle: Option<String>,
    /// What keeps its data could not be read, so the measures do not cover that.
    pub is_blind: bool,
    /// The folder with the copies, once they are saved.
    pub saved_in: Option<String>,
    /// The objects as they were read, for their copies and their commands.
    #[serde(skip)]
    pub objects: Vec<Object>,
    #[serde(skip)]
    pub warnings: Vec<Advice>,
    #[serde(skip)]
    pub unchecked: Vec<Unchecked>,
    #[serde(skip)]
    pub is_resumed: bool,
}

impl Act {
    /// It only makes data safer, and so is done whatever else fails.
    pub fn is_protective(&self) -> bool {
        matches!(self, Self::Retain { .. } | Self::Detach { .. } | Self::Orphan | Self::Save)
    }
}

impl Measure {
    pub fn is_over(&self) -> bool {
        self.status == Status::Done
    }
}

impl Rescue {
    pub fn is_finished(&self) -> bool {
        self.measures.iter().all(Measure::is_over)
    }

    pub fn is_complete(&self) -> bool {
        self.is_finished() && self.obstacle.is_none()
    }

    pub fn outcome(&self) -> Outcome {
        if self.is_complete() { Outcome::Rescued } else { Outcome::PartlyRescued }
    }

    pub fn read(&self, id: &ObjectRef) -> Option<&Object> {
        self.objects.iter().find(|object| object.uid() == id.uid)
    }

    /// Whether the deleted object itself comes back.
    pub fn revives(&self) -> bool {
        self.measures.iter().any(|it| it.act == Act::Release)
    }

    /// The measures that would be taken now. Nothing is released while something stands in the way of its return.
    pub fn due(&self) -> impl Iterator<Item = &Measure> {
        self.measures.iter().filter(|it| !it.is_over() && (self.obstacle.is_none() || it.act.is_protective()))
    }

    /// Why it is not complete.
    pub fn setback(&self) -> Option<&str> {
        self.measures.iter().filter(|it| !it.is_over()).find_map(|it| it.reason.as_deref()).or(self.obstacle.as_deref())
    }
}
