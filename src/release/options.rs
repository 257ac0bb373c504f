//! What the command line has decided about a run.

use std::path::PathBuf;
use std::time::Duration;

use crate::model::Risks;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DryRun {
    /// Not a dry run
    #[default]
    None,
    /// Try the steps as server-side dry runs
    Server,
    /// Send reads only
    Client,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub dry_run: DryRun,
    pub yes: bool,
    pub allow: Risks,
    pub deny: Risks,
    /// Only repair, and never bypass.
    pub repair: bool,
    pub finalizers: Vec<String>,
    /// The objects were given one by one, so each must have those finalizers.
    pub are_named: bool,
    pub timeout: Duration,
    /// None where the user has no state folder and named no other.
    pub backup_dir: Option<PathBuf>,
    /// Added to the server's clock.
    pub clock_offset: Duration,
}
