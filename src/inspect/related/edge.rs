//! How another object stands to the one that is being deleted. Every edge comes from a field, never from a message.

use super::cleanup_job::Progress;
use crate::model::{Evidence, Object};

#[derive(Clone)]
pub struct Edge {
    /// Only its type and name, where it is missing.
    pub other: Object,
    pub via: Via,
    pub state: State,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Via {
    Owns,
    /// By an inventory in its status, or a label under its own domain.
    Manages,
    /// With the field that has the name.
    References(String),
    ReferencedBy(String),
    /// Both have a finalizer for one thing outside the cluster.
    SharesWith,
    BesideController,
    /// The other went at the same time and has its name, which may be chance. It is shown, and never written to.
    Namesake,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Live,
    Deleting,
    Missing,
    Broken,
    /// `is_cleanup`: it was made after the deletion.
    Job {
        progress: Progress,
        is_cleanup: bool,
    },
}

impl Edge {
    pub(super) fn to(other: &Object, via: Via) -> Self {
        let state = if other.is_deleting() { State::Deleting } else { State::Live };
        Self { other: other.clone(), via, state, evidence: Vec::new() }
    }

    pub(super) fn broken(other: &Object, via: Via, evidence: Evidence) -> Self {
        Self { state: State::Broken, evidence: vec![evidence], ..Self::to(other, via) }
    }

    /// It is part of this deletion.
    pub fn goes_along(&self) -> bool {
        self.state == State::Deleting && matches!(self.via, Via::Owns | Via::Manages)
    }

    pub fn is_referrer(&self) -> bool {
        matches!(self.via, Via::ReferencedBy(_))
    }
}
