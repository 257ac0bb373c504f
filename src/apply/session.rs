//! The loop of a run: look, offer what is due, wait, and look again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::backup::Backup;
use super::run::Run;
use super::target::Target;
use super::{DryRun, Options};
use crate::catalog::Catalog;
use crate::cluster::{Reader, Writer};
use crate::diagnose::{Absence, Survey};
use crate::error::{Error, Result};
use crate::model::{Item, ObjectRef, Outcome, Step};
use crate::ui::render::Style;
use crate::ui::terminal::Terminal;

/// Looks come soon after a step, and then less and less often.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

pub struct Session<'a> {
    pub reader: &'a Reader,
    pub writer: &'a Writer,
    pub catalog: &'a Catalog,
    pub terminal: &'a Terminal,
    pub style: &'a Style,
    pub options: &'a Options,
    /// The context's name, or failing that the server's.
    pub context: &'a str,
    pub server: &'a str,
    /// The namespace that the command line implies.
    pub namespace: &'a str,
}

pub struct Conclusion {
    pub items: Vec<Item>,
    pub errors: Vec<Error>,
    pub backup: Option<PathBuf>,
}

impl Session<'_> {
    pub fn survey<'r>(&'r self, reader: &'r Reader) -> Survey<'r> {
        let now = reader.server_time();
        Survey::new(reader, self.catalog, now.checked_add(self.options.clock_offset).unwrap_or(now))
    }

    pub async fn release(&self, ids: &[ObjectRef], absence: Absence) -> Result<Conclusion> {
        let mut run = Run::new(Backup::new(self.options.backup_dir.clone(), self.context, self.server));
        if let Some(looked) = self.terminal.unless_interrupted(self.first_look(&mut run, ids, absence)).await {
            looked?;
            self.carry_on(&mut run).await;
        }
        let backup = run.backup.folder().filter(|_| !run.history.is_empty()).map(Into::into);
        Ok(Conclusion { items: run.targets.into_iter().map(Target::into_item).collect(), errors: run.errors, backup })
    }

    async fn carry_on(&self, run: &mut Run) {
        let mut ready: Vec<Vec<Step>> = run.targets.iter_mut().map(|target| self.first_steps(target)).collect();
        let mut is_first = true;
        let mut pause = FIRST_PAUSE;
        loop {
            if self.offer(run, ready, is_first).await || is_first {
                run.restart_clock(self.options.timeout);
                pause = FIRST_PAUSE;
            }
            run.close_idle();
            is_first = false;
            let Some(Some(next)) = self.terminal.unless_interrupted(self.wait_and_look(run, pause)).await else {
                return;
            };
            ready = next;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// The steps to show at once. Ends the target if it is only to be explained.
    fn first_steps(&self, target: &mut Target) -> Vec<Step> {
        let has_nothing_named = !self.options.finalizers.is_empty()
            && target.diagnosis.is_deleting()
            && target.plan.iter().all(Step::is_housekeeping);
        if self.options.dry_run != DryRun::None || target.is_off_limits || has_nothing_named {
            target.outcome.get_or_insert(Outcome::Explained);
            return target.plan.clone();
        }
        target.ready(self.options, Instant::now(), self.options.timeout)
    }
}
