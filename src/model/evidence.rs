//! What shows that a judgement is right, and what a person can do about it.

use serde::Serialize;

use super::action::{Action, Remedy};
use super::command::Command;
use super::object::Object;
use crate::text::words::excerpt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Event,
    Condition,
    Status,
    Spec,
    Metadata,
    Log,
    Controller,
    Lease,
    Related,
    Catalog,
    DryRun,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Evidence {
    pub source: Source,
    pub message: String,
    /// Introduces a message that is quoted from the cluster.
    pub heading: Option<String>,
    /// Stands in for a long message on the screen.
    pub brief: Option<String>,
    /// It says how things work in general, so once in a run is enough.
    pub is_primer: bool,
    /// Stands in for the heading, after the source's name: "41 times, last 30s ago".
    pub cite: Option<String>,
}

impl Evidence {
    pub fn new(source: Source, message: impl Into<String>) -> Self {
        Self { source, message: message.into(), heading: None, brief: None, is_primer: false, cite: None }
    }

    pub fn in_brief(&self) -> &str {
        self.brief.as_ref().unwrap_or(&self.message)
    }

    /// With its heading.
    pub fn in_full(&self) -> String {
        self.heading.iter().chain([&self.message]).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// `what` completes "This finalizer …".
    pub fn purpose(what: &str) -> Self {
        Self { brief: Some(format!("It {what}.")), ..Self::primer(Source::Catalog, format!("This finalizer {what}.")) }
    }

    pub fn primer(source: Source, message: impl Into<String>) -> Self {
        Self { is_primer: true, ..Self::new(source, message) }
    }
}

/// What a lock comes to, which may end in someone's own words.
#[derive(Debug, Clone, Default)]
pub struct Summary {
    pub gist: String,
    pub words: String,
}

impl<T: Into<String>> From<T> for Summary {
    fn from(gist: T) -> Self {
        Self { gist: gist.into(), words: String::new() }
    }
}

impl Summary {
    pub fn in_full(&self) -> String {
        if self.words.is_empty() { self.gist.clone() } else { format!("{}: \"{}\"", self.gist, excerpt(&self.words)) }
    }
}

/// A proper fix.
#[derive(Debug, Clone)]
pub struct Advice {
    pub summary: String,
    pub commands: Vec<Command>,
    /// The write that carries it out, where that need not be left to a person.
    pub repair: Option<Box<Remedy>>,
}

impl Advice {
    pub fn new(summary: impl Into<String>, commands: impl IntoIterator<Item = Command>) -> Self {
        Self { summary: summary.into(), commands: commands.into_iter().collect(), repair: None }
    }

    #[must_use]
    pub fn done_by(self, action: Action, object: &Object) -> Self {
        Self { repair: Some(Box::new(Remedy::new(action, object))), ..self }
    }
}
