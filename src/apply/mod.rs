//! Asks, backs up, writes and verifies. Nothing else holds the writing handle.

mod backup;
mod consent;
mod detour;
mod execute;
mod executed;
mod look;
mod offer;
mod reconsider;
mod rehearse;
mod run;
mod session;
mod target;
mod write;

use std::path::PathBuf;
use std::time::Duration;

pub use session::{Conclusion, Session};

use crate::model::Risks;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DryRun {
    /// Not a dry run
    None,
    /// Try the steps as server-side dry runs
    Server,
    /// Send reads only
    Client,
}

#[derive(Debug, Clone)]
pub struct Options {
    pub dry_run: DryRun,
    pub yes: bool,
    pub allow: Risks,
    pub finalizers: Vec<String>,
    pub timeout: Duration,
    /// None where the user has no state folder and named no other.
    pub backup_dir: Option<PathBuf>,
    /// Added to the server's clock.
    pub clock_offset: Duration,
}
