//! The loop of a run: look, offer what is due, wait, and look again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;

use super::consent::{Veto, foresee_refusals};
use super::item::Item;
use super::options::DryRun;
use super::plan::{Step, plan_id};
use super::run::Run;
use super::setting::Session;
use super::target::Target;
use crate::diagnose::Absence;
use crate::error::{Error, Result};
use crate::model::{ObjectRef, Outcome};

/// Looks come soon after a step, and then less and less often.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

pub struct Conclusion {
    pub items: Vec<Item>,
    pub errors: Vec<Error>,
    pub backup: Option<PathBuf>,
    /// For a dry run, and with `--plan`.
    pub plan_id: Option<String>,
}

impl Session<'_> {
    pub async fn release(&self, ids: &[ObjectRef], absence: Absence) -> Result<Conclusion> {
        let mut run = Run::new(self.backup());
        if let Some(looked) = self.interrupt.unless_raised(self.first_look(&mut run, ids, absence)).await {
            looked?;
            self.carry_on(&mut run).await;
        }
        let mut items: Vec<Item> = run.targets.into_iter().map(|target| target.into_item(self.options)).collect();
        for item in items.iter_mut().filter(|item| item.outcome == Outcome::Interrupted && self.interrupt.is_overdue())
        {
            item.outcome = Outcome::TimedOut;
        }
        if self.options.dry_run != DryRun::None {
            items.iter_mut().for_each(|item| foresee_refusals(&mut item.steps, self.options));
        }
        let targets = run.backup.receipt.targets.iter_mut().flatten();
        targets.zip(&items).for_each(|(target, item)| target["outcome"] = json!(item.outcome));
        run.backup.conclude().unwrap_or_else(|error| self.ui.warn(&error.message));
        let backup = run.backup.folder().filter(|_| !run.history.is_empty()).map(Into::into);
        Ok(Conclusion { items, errors: run.errors, backup, plan_id: run.plan_id })
    }

    async fn carry_on(&self, run: &mut Run) {
        let ready: Vec<Vec<Step>> = run.targets.iter_mut().map(|target| self.first_steps(target)).collect();
        if self.options.is_reviewed() {
            let id =
                plan_id(&Vec::from_iter(ready.iter().flatten().filter(|it| self.options.repair || !it.is_repair())));
            run.bar = self.options.mismatch(&id).map(|why| Veto::new(Outcome::Changed, why));
            run.plan_id = Some(id);
        }
        self.offer(run, ready, true).await;
        let is_pinned = self.options.plan.is_some();
        run.bar = is_pinned.then(|| Veto::new(Outcome::NotAllowed, "this step came up later, and is not in the plan"));
        run.restart_clock(self.options.timeout);
        run.close_idle(self.options.repair);
        let mut pause = FIRST_PAUSE;
        while let Some(Some(ready)) = self.interrupt.unless_raised(self.wait_and_look(run, pause)).await {
            pause = (pause * 2).min(LONGEST_PAUSE);
            if self.offer(run, ready, false).await || run.has_news {
                run.restart_clock(self.options.timeout);
                pause = FIRST_PAUSE;
            }
        }
    }

    /// The steps to show at once. Ends the target if it is only to be explained.
    fn first_steps(&self, target: &mut Target) -> Vec<Step> {
        let has_nothing_named =
            !self.options.finalizers.is_empty() && target.diagnosis.is_deleting() && target.has_no_fix();
        let is_off_limits = target.is_off_limits && !(self.options.repair && target.repairs.has_news());
        if self.options.dry_run != DryRun::None || is_off_limits || has_nothing_named {
            target.outcome.get_or_insert(Outcome::Explained);
        } else if self.options.plan.is_none() {
            return target.ready(self.options, Instant::now(), self.options.timeout);
        }
        target.to_show(self.options).collect()
    }
}
