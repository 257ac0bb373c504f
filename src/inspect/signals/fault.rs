//! Signs that a cleanup fails, and that it goes on.

use jiff::Timestamp;

use crate::inspect::Case;
use crate::inspect::managers::{finalizer_manager, is_tool};
use crate::model::{Advice, Evidence};

#[derive(Debug, Clone)]
pub struct Fault {
    pub evidence: Evidence,
    /// The cluster's own words, which tell this fault from another.
    pub gist: String,
    pub time: Option<Timestamp>,
    /// It is about the deletion, or came after it. An older one does not make a young deletion stuck.
    pub is_recent: bool,
    /// It may be from a controller that has nothing to do with the finalizer, so it is shown and decides nothing.
    pub is_doubtful: bool,
    /// It is about the whole controller, and does not name the object.
    pub is_general: bool,
    /// Who reported it, where that is known.
    pub reporter: String,
    /// Completes "… is stuck: ", where the fault speaks for itself.
    pub summary: Option<String>,
    pub advice: Option<Advice>,
}

impl Fault {
    pub fn new(evidence: Evidence, is_recent: bool) -> Self {
        Self {
            gist: evidence.message.clone(),
            evidence,
            time: None,
            is_recent,
            is_doubtful: false,
            is_general: false,
            reporter: String::new(),
            summary: None,
            advice: None,
        }
    }

    /// Whether it is about another of the object's finalizers, whose trouble must not be pinned on this one.
    pub fn belongs_to_another(&self, case: Case<'_>, finalizer: &str) -> bool {
        let is_about = |name: &str| {
            let reported_by_owner = finalizer_manager(case.object, name)
                .is_some_and(|manager| !is_tool(manager) && manager == self.reporter);
            let has_its_reason = case
                .entry(name)
                .is_some_and(|entry| entry.events.iter().any(|reason| self.evidence.message.starts_with(reason)));
            reported_by_owner || has_its_reason || self.evidence.message.contains(name)
        };
        let mut others =
            case.object.meta.finalizers.iter().filter(|name| *name != finalizer && name.contains(['.', '/']));
        others.any(|name| is_about(name)) && !is_about(finalizer)
    }
}

#[derive(Debug, Clone)]
pub struct Activity {
    pub evidence: Evidence,
    pub time: Timestamp,
    /// It was reported for the first time. A controller that fails announces each retry in the same words.
    pub is_news: bool,
    pub is_waiting: bool,
}

/// Something that a controller has said since the deletion.
#[derive(Debug, Clone)]
pub struct Remark {
    pub evidence: Evidence,
    pub time: Option<Timestamp>,
    /// It says that the controller waits for something, or holds back.
    pub is_waiting: bool,
    /// It is about something that is not done yet.
    pub is_open: bool,
}
