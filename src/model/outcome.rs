//! How a step, and an object, came out of a run.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Planned,
    Done,
    Skipped,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Gone,
    /// `--finalizer` did its work, and something else still holds the object.
    FinalizerRemoved,
    /// A node that nobody deleted was fenced, and no pod waits for its kubelet any more.
    Repaired,
    Rescued,
    /// The rescue stopped before its end, in a safe state if it could.
    PartlyRescued,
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

impl Outcome {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Gone | Self::FinalizerRemoved | Self::Repaired | Self::Rescued | Self::Explained)
    }
}
