//! Finds a controller's error wherever it was put, and what would leak.

mod cloud;
pub mod events;
pub mod explain;
pub mod leaks;
pub mod logs;
pub mod managers;
pub mod references;
pub mod status;

use jiff::{SignedDuration, Timestamp};

use super::case::Case;
use super::controller::{finalizer_manager, is_tool};
use crate::mask::mask;
use crate::model::{Advice, Evidence, Source};

const MAX_QUOTE_CHARS: usize = 2000;
/// Timestamps are rounded to the second, and come from several clocks.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

/// A sign that a cleanup fails.
#[derive(Debug, Clone)]
pub struct Fault {
    pub evidence: Evidence,
    /// It is about the deletion, or came after it. An older one does not make a young deletion stuck.
    pub is_recent: bool,
    /// Who reported it, where that is known.
    pub reporter: String,
    /// Completes "… is stuck: ", where the fault speaks for itself.
    pub summary: Option<String>,
    pub advice: Option<Advice>,
}

impl Fault {
    pub fn new(evidence: Evidence, is_recent: bool) -> Self {
        Self { evidence, is_recent, reporter: String::new(), summary: None, advice: None }
    }

    /// Whether it is about another of the object's finalizers, whose trouble must not be pinned on this one.
    pub fn belongs_to_another(&self, case: &Case<'_>, finalizer: &str) -> bool {
        let is_about = |name: &str| {
            let reported_by_owner = finalizer_manager(&case.object, name)
                .is_some_and(|manager| !is_tool(manager) && manager == self.reporter);
            let entry = case.catalog.find(name, &case.object.ty.kind);
            let has_its_reason =
                entry.is_some_and(|entry| entry.events.iter().any(|reason| self.evidence.message.starts_with(reason)));
            reported_by_owner || has_its_reason || self.evidence.message.contains(name)
        };
        let mut others =
            case.object.meta.finalizers.iter().filter(|name| *name != finalizer && name.contains(['.', '/']));
        others.any(|name| is_about(name)) && !is_about(finalizer)
    }
}

/// Text from the cluster as evidence: on one line, of bounded length, with credentials masked.
pub fn quote(source: Source, heading: impl Into<String>, text: &str) -> Evidence {
    // Cutting first bounds the work, and the margin keeps a cut credential from showing.
    let bounded: String = text.chars().take(4 * MAX_QUOTE_CHARS).collect();
    let mut message = mask(&bounded).split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = message.char_indices().nth(MAX_QUOTE_CHARS) {
        message.replace_range(end.., " [cut]");
    }
    Evidence { heading: Some(heading.into()), ..Evidence::new(source, message) }
}

/// `Reason: message`, or whichever of the two there is.
pub fn with_reason(reason: &str, message: &str) -> String {
    if reason.is_empty() || message.is_empty() { format!("{reason}{message}") } else { format!("{reason}: {message}") }
}

pub fn mentions(text: &str, stems: &[&str]) -> bool {
    let text = text.to_lowercase();
    stems.iter().any(|stem| text.contains(stem))
}

/// The first five leave no doubt; a running controller also removes and detaches things.
const DELETION_STEMS: [&str; 13] = [
    "delet",
    "cleanup",
    "clean up",
    "finaliz",
    "uninstall",
    "cleaning",
    "remov",
    "teardown",
    "tear down",
    "destroy",
    "detach",
    "deprovision",
    "terminat",
];

pub fn is_about_deletion(text: &str) -> bool {
    mentions(text, &DELETION_STEMS)
}

pub fn is_error_like(text: &str) -> bool {
    const STEMS: [&str; 20] = [
        "error",
        "fail",
        "denied",
        "forbidden",
        "unauthori",
        "not authori",
        "cannot",
        "can't",
        "could not",
        "couldn't",
        "unable",
        "not found",
        "notfound",
        "timed out",
        "timeout",
        "refused",
        "invalid",
        "exception",
        "notempty",
        "not empty",
    ];
    mentions(text, &STEMS)
}

/// Two writers colliding, which controllers report and then simply retry.
pub fn is_conflict(text: &str) -> bool {
    text.contains("the object has been modified")
}

/// Whether an error is about this deletion: it came after it or, as clocks differ, says so and came shortly before.
pub fn is_recent(case: &Case<'_>, text: &str, time: Option<Timestamp>) -> bool {
    is_since_deletion(case, time)
        || (mentions(text, &DELETION_STEMS[..5]) && (time.is_none() || is_near_deletion(case, time)))
}

pub fn is_near_deletion(case: &Case<'_>, time: Option<Timestamp>) -> bool {
    is_since_deletion(case, time.and_then(|time| time.checked_add(SignedDuration::from_mins(10)).ok()))
}

pub fn is_since_deletion(case: &Case<'_>, time: Option<Timestamp>) -> bool {
    time.zip(case.object.deletion_began()).is_some_and(|(time, began)| time.duration_since(began) >= -CLOCK_SLACK)
}
