//! One thing that was said about an object.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::wording::{Tone, quote};
use crate::inspect::Case;
use crate::model::{Evidence, Source};

/// For so long, a signal shows that its author is there, and a new one that it makes progress.
pub const FRESH: Duration = Duration::from_mins(5);
/// Timestamps are rounded to the second, and come from several clocks.
pub(super) const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    Controller,
    /// It can be the cause. It cannot outweigh another signal, or make a command.
    Unverified,
    /// It is at most shown.
    Stranger,
}

/// From an event's type, a log entry's level or error field, or a condition's type and reason. Never from a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Failure,
    Statement,
    /// Shows no more than that the controller has looked.
    Routine,
}

#[derive(Debug, Clone)]
pub struct Signal {
    pub evidence: Evidence,
    pub author: Author,
    pub severity: Severity,
    pub tone: Tone,
    pub time: Option<Timestamp>,
    /// It was said during this deletion.
    pub is_current: bool,
    pub repeats: u32,
    /// It is a message in the status, which holds until the controller takes it back.
    pub stands: bool,
}

impl Signal {
    /// `text` is all that was written, and `words` the part of it that is for people.
    pub(super) fn new(case: Case<'_>, source: Source, heading: String, text: &str, words: &str) -> Self {
        let mut evidence = quote(source, heading, text);
        evidence.brief = (words != text).then(|| quote(source, "", words).message);
        Self {
            tone: Tone::of(evidence.brief.as_ref().unwrap_or(&evidence.message), case.object),
            evidence,
            author: Author::Controller,
            severity: Severity::Statement,
            time: None,
            is_current: true,
            repeats: 1,
            stands: false,
        }
    }

    pub(super) fn at(self, case: Case<'_>, time: Option<Timestamp>) -> Self {
        Self { time, is_current: time.is_none() || is_since_deletion(case, time), ..self }
    }

    pub fn words(&self) -> &str {
        self.evidence.brief.as_ref().unwrap_or(&self.evidence.message)
    }

    /// The same words by two routes, each of which may put a reason or a name before them.
    pub fn is_echo_of(&self, other: &Self) -> bool {
        let has_end_of = |all: &Self, part: &Self| {
            let end = part.words().split_once(": ").map_or(part.words(), |(_, rest)| rest);
            end.contains(' ') && all.words().contains(end)
        };
        has_end_of(self, other) || has_end_of(other, self)
    }

    pub fn may_be_an_error(&self) -> bool {
        self.severity == Severity::Failure || self.reads_as_failure()
    }

    /// How a person would take it. That decides a headline, and never a price.
    pub fn reads_as_failure(&self) -> bool {
        match self.severity {
            Severity::Failure => self.tone != Tone::Waiting,
            Severity::Statement => self.tone == Tone::Error,
            Severity::Routine => false,
        }
    }
}

pub(super) fn is_since_deletion(case: Case<'_>, time: Option<Timestamp>) -> bool {
    time.zip(case.object.deletion_began()).is_some_and(|(time, began)| time.duration_since(began) >= -CLOCK_SLACK)
}
