//! What was found for one object that the user asked about.

use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;
use serde::Serialize;

use super::blocker::{Blocker, Hold, lead, shape};
use super::evidence::Evidence;
use super::grouping::short_hash;
use super::key::Cause;
use super::object::ObjectRef;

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

impl Unchecked {
    pub const FORBIDDEN: &str = "forbidden";

    pub const NOT_IN_FILE: &str = "it is not in the file";
    pub const NEEDS_A_CLUSTER: &str = "only a cluster can say";
    /// What a dump without its CRDs cannot do.
    pub const CUSTOM_TYPES: &str = "list the custom types";

    pub fn is_forbidden(&self) -> bool {
        self.why == Self::FORBIDDEN
    }

    /// Someone could add it to the dump.
    pub fn is_missing(&self) -> bool {
        self.why == Self::NOT_IN_FILE
    }

    /// Otherwise it is a question about rights, whose answer never raises a price.
    pub fn may_hide_a_risk(&self) -> bool {
        self.why != Self::NEEDS_A_CLUSTER
    }
}

/// Data that a deletion under way would destroy, and that can still be saved.
#[derive(Debug, Clone)]
pub struct DataAtRisk {
    /// Those whose disks would be wiped.
    pub claims: Vec<ObjectRef>,
    /// How many other objects a namespace still has.
    pub standing: usize,
    /// The object to rescue.
    pub object: ObjectRef,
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
    pub unchecked: Vec<Unchecked>,
    pub at_risk: Option<DataAtRisk>,
}

impl Diagnosis {
    pub fn new(object: ObjectRef, verdict: Verdict, reason: impl Into<String>) -> Self {
        let (blockers, notes, unchecked) = (Vec::new(), Vec::new(), Vec::new());
        Self { object, verdict, reason: reason.into(), age: None, blockers, notes, unchecked, at_risk: None }
    }

    /// The verdict on a deletion follows from its blockers.
    pub fn of_deletion(object: ObjectRef, age: Duration, blockers: Vec<Blocker>) -> Self {
        let leader = lead(&blockers);
        let verdict = match leader.map(Blocker::standing) {
            Some(Hold::Stuck) => Verdict::Stuck,
            Some(Hold::Protected) => Verdict::Protected,
            Some(Hold::Progressing { .. }) => Verdict::Progressing,
            _ => Verdict::Unknown,
        };
        let reason = leader.map(|leader| match &leader.object {
            end if end.uid == object.uid => leader.summary.clone(),
            end => format!("it waits for {}; {}", end.seen_from(home_of(&object)), leader.summary),
        });
        Self { age: Some(age), blockers, ..Self::new(object, verdict, reason.unwrap_or_default()) }
    }

    /// The namespace that goes without saying.
    pub fn home(&self) -> &str {
        home_of(&self.object)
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

    /// The blocker that decides the verdict or, for an object that nobody deleted, the one that is news.
    pub fn root_cause(&self) -> Option<&Blocker> {
        let is_news = |it: &&Blocker| {
            matches!(
                it.cause(),
                Cause::JujuModel | Cause::HelmUninstall | Cause::MissingNamespace | Cause::NodeContents
            )
        };
        lead(&self.blockers).or_else(|| self.blockers.iter().find(is_news))
    }

    /// Equal for objects that can share one explanation.
    pub fn likeness(&self) -> String {
        format!("{}|{}|{}", self.object.ty.qualified(), self.cause_id(), shape(&self.blockers))
    }

    /// Equal for objects with one root cause.
    pub fn cause_id(&self) -> String {
        let key = self.root_cause().map(|blocker| blocker.key.id());
        short_hash(&format!("{:?}|{}", self.verdict, key.unwrap_or_default()))
    }

    pub fn without_leftovers(&self) -> Self {
        let blockers = self.blockers.iter().filter(|blocker| blocker.cause() != Cause::Leftover).cloned().collect();
        Self { blockers, ..self.clone() }
    }

    pub fn add_unchecked(&mut self, more: impl IntoIterator<Item = Unchecked>) {
        self.unchecked.extend(more);
        // Reads finish in any order.
        self.unchecked.sort();
        self.unchecked.dedup();
    }
}

fn home_of(object: &ObjectRef) -> &str {
    if object.ty.is::<Namespace>() { &object.name } else { &object.namespace }
}
