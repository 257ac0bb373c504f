//! What a run has come to so far, and how the results of steps change that.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::apply::Executed;
use super::consent::Veto;
use super::dry_run::Refusals;
use super::plan::{Step, StepKey};
use super::target::Target;
use crate::error::Error;
use crate::history::Backup;
use crate::model::{Cause, ObjectRef, Outcome, lead};

/// Each round of writes restarts the timeout, so something that keeps coming back must not go on for ever.
const MAX_ROUNDS: usize = 25;

pub struct Run {
    pub targets: Vec<Target>,
    /// The targets that were being deleted at the first look.
    pub named: Vec<ObjectRef>,
    pub errors: Vec<Error>,
    pub refusals: Refusals,
    pub backup: Backup,
    /// Every step that was tried, for the receipt.
    pub history: Vec<Step>,
    pub rounds: usize,
    pub plan_id: Option<String>,
    /// Why no further step may run, whatever is accepted.
    pub bar: Option<Veto>,
    /// The last round met a refusal or a change that is yet to be explained, so there is nothing to wait for.
    pub has_news: bool,
    pub is_server_silent: bool,
    deadline: Instant,
}

impl Run {
    pub fn new(backup: Backup) -> Self {
        Self {
            targets: Vec::new(),
            named: Vec::new(),
            errors: Vec::new(),
            refusals: Refusals::default(),
            backup,
            history: Vec::new(),
            rounds: 0,
            plan_id: None,
            bar: None,
            has_news: false,
            is_server_silent: false,
            deadline: Instant::now(),
        }
    }

    pub fn open(&mut self) -> impl Iterator<Item = &mut Target> {
        self.targets.iter_mut().filter(|target| target.outcome.is_none())
    }

    pub fn open_ids(&mut self) -> Vec<ObjectRef> {
        self.open().map(|target| target.diagnosis.object.clone()).collect()
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn restart_clock(&mut self, timeout: Duration) {
        const LONGEST: Duration = Duration::from_secs(365 * 86_400);
        self.deadline = Instant::now() + timeout.min(LONGEST);
    }

    pub fn is_over(&self) -> bool {
        self.time_left().is_zero() || self.rounds >= MAX_ROUNDS
    }

    /// Ends the targets for which there is nothing to do and nothing to wait for.
    pub fn close_idle(&mut self, only_repairs: bool) {
        let time_left = self.time_left();
        for target in self.open() {
            let will_settle = target.diagnosis.time_left().is_some_and(|left| left <= time_left);
            let is_still =
                target.settled.iter().all(|step| step.is_housekeeping()) && (only_repairs || target.has_no_fix());
            if !target.diagnosis.is_deleting() && !target.has_repaired() {
                // A repair was asked for, and what hangs on the node is still there.
                let mut occupants = target.diagnosis.blockers.iter().filter(|it| it.cause() == Cause::NodeContents);
                let hangs = only_repairs && occupants.any(|it| lead(&it.below).is_some());
                target.outcome = Some(if hangs { Outcome::NoFix } else { Outcome::Explained });
            } else if is_still && !will_settle {
                target.outcome = Some(Outcome::NoFix);
            }
        }
    }

    /// Hands each result to the targets whose step it was. `ready` has the steps of each target.
    pub fn book(&mut self, ready: &[Vec<Step>], mut results: Vec<Executed>, only_finalizers: bool) {
        self.note_errors(&mut results);
        let retried = self.note_refusals(&mut results);
        self.has_news = !retried.is_empty() || results.iter().any(|it| it.is_asked_anew);
        let mut by_key: HashMap<StepKey, usize> = HashMap::new();
        let mut changes_by_uid: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, result) in results.iter_mut().enumerate() {
            by_key.insert(result.step.key(), position);
            for uid in std::mem::take(&mut result.serves) {
                changes_by_uid.entry(uid).or_default().push(position);
            }
            // Each target gets back its own share, or the report would grow with the square of their number.
            result.step.narrow_to(Vec::new());
            result.step.cure(Vec::new());
        }
        for (target, steps) in self.targets.iter_mut().zip(ready).filter(|(target, _)| target.outcome.is_none()) {
            let mut own: IndexMap<usize, Vec<String>> = IndexMap::new();
            for step in steps {
                let uid = step.object().uid();
                for position in by_key.get(&step.key()).into_iter().chain(changes_by_uid.get(uid).into_iter().flatten())
                {
                    own.entry(*position).or_default().push(uid.to_owned());
                }
            }
            own.sort_unstable_keys();
            for repair in steps.iter().filter(|step| step.is_repair()) {
                target.note_repair(repair, by_key.get(&repair.key()).map(|position| &results[*position]));
            }
            let is_retried = steps.iter().any(|step| retried.contains(&step.key()));
            let counted = own.keys().map(|position| &results[*position]).filter(|it| !it.is_tidying());
            let is_asked_anew = counted.clone().any(|it| it.is_asked_anew);
            target.outcome = counted
                .clone()
                .filter_map(|it| it.setback)
                .filter(|setback| !(is_retried && *setback == Outcome::NotPermitted))
                .filter(|setback| !(is_asked_anew && *setback == Outcome::Changed))
                .max();
            if only_finalizers && counted.count() > 0 && !is_retried && !is_asked_anew {
                target.outcome.get_or_insert(Outcome::FinalizerRemoved);
            }
            target.settled.extend(own.into_iter().map(|(position, uids)| narrowed(&results[position].step, uids)));
        }
    }

    /// A thousand writes that fail alike are one error, but each change that stays in place is one of its own.
    fn note_errors(&mut self, results: &mut [Executed]) {
        let mut seen: HashSet<Vec<String>> = HashSet::new();
        let errors = results.iter_mut().filter_map(|it| it.error.take());
        self.errors.extend(errors.filter(|error| seen.insert(error.hints.clone())));
    }

    /// Returns the steps whose refusal is news. They get their own explanation, and a new offer, in the next round.
    fn note_refusals(&mut self, results: &mut [Executed]) -> HashSet<StepKey> {
        let mut retried = HashSet::new();
        for result in results.iter_mut().filter(|it| it.step.is_main() && !it.step.is_repair() && !it.is_tidying()) {
            if result
                .refusal
                .take()
                .is_some_and(|refusal| self.refusals.add_real(result.step.remedy.subject(), refusal))
            {
                retried.insert(result.step.key());
            }
        }
        retried
    }
}

fn narrowed(step: &Step, mut own: Vec<String>) -> Step {
    let mut step = step.clone();
    own.dedup();
    step.narrow_to(own);
    step
}
