//! What a user has to accept before a step runs.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    /// Cleanup is skipped, so something may stay behind
    Leak,
    /// Cuts short work that is going on, or deletes something running
    Interrupt,
    /// Changes what other workloads rely on
    ClusterWide,
    /// Exempts the object from a broken webhook for a moment
    Admission,
    /// Can destroy data or start a second writer
    DataLoss,
}

impl fmt::Display for Risk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Leak => "leak",
            Self::Interrupt => "interrupt",
            Self::ClusterWide => "cluster-wide",
            Self::Admission => "admission",
            Self::DataLoss => "data-loss",
        })
    }
}

pub type Risks = BTreeSet<Risk>;
