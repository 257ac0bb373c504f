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
    /// The ID of the only plan that may be written.
    pub plan: Option<String>,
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

impl Options {
    /// The plan gets an ID, and so has to come out alike in the dry run and in the run that applies it.
    pub fn is_reviewed(&self) -> bool {
        self.dry_run != DryRun::None || self.plan.is_some()
    }

    /// Why the plan with this ID is not to be written, if another was asked for.
    pub fn mismatch(&self, id: &str) -> Option<String> {
        self.plan.as_ref().filter(|wanted| *wanted != id).map(|wanted| format!("this is not the plan {wanted}"))
    }
}
