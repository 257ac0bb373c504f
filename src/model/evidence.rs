//! What shows that a judgement is right, and what a person can do about it.

use serde::Serialize;

use super::Command;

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
}

impl Evidence {
    pub fn new(source: Source, message: impl Into<String>) -> Self {
        Self { source, message: message.into(), heading: None, brief: None }
    }
}

/// A proper fix, which is for a person to carry out.
#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    pub summary: String,
    pub commands: Vec<Command>,
}

impl Advice {
    pub fn new(summary: impl Into<String>, commands: impl IntoIterator<Item = Command>) -> Self {
        Self { summary: summary.into(), commands: commands.into_iter().collect() }
    }
}
