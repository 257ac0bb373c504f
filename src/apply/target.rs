//! One object that the user asked about, as a run goes on.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::Options;
use crate::model::{Diagnosis, Item, Outcome, Risk, Status, Step, StepKey, Verdict};

pub struct Target {
    /// The latest diagnosis that was acted on, or shown.
    pub diagnosis: Diagnosis,
    /// The plan by the latest look.
    pub plan: Vec<Step>,
    /// The steps that were run or refused.
    pub settled: Vec<Step>,
    pub outcome: Option<Outcome>,
    /// When each step of the current plan may be offered.
    pub due: HashMap<StepKey, Instant>,
    pub looks: usize,
    /// Beside an object that nobody deleted, not even a leftover of an earlier run is touched.
    pub is_off_limits: bool,
}

impl Target {
    pub fn new(diagnosis: Diagnosis) -> Self {
        let is_off_limits = diagnosis.verdict == Verdict::NotDeleting;
        Self {
            is_off_limits,
            diagnosis,
            plan: Vec::new(),
            settled: Vec::new(),
            outcome: None,
            due: HashMap::new(),
            looks: 0,
        }
    }

    pub fn has_acted(&self) -> bool {
        self.settled.iter().any(|step| step.status == Status::Done && step.is_main() && !step.is_housekeeping())
    }

    /// Takes a new plan. A step that was not in the first one waits for its patience to run out: once a leaf is gone,
    /// its parent looks stuck until the controllers have caught up.
    pub fn replan(&mut self, plan: Vec<Step>, now: Instant) {
        let done: HashSet<StepKey> =
            self.settled.iter().filter(|step| step.status == Status::Done).map(Step::key).collect();
        self.plan = plan.into_iter().filter(|step| !done.contains(&step.key())).collect();
        // Finalizers are regrouped into steps as they turn from progressing to stuck.
        let known: HashSet<(&str, &String)> = self
            .due
            .keys()
            .flat_map(|(uid, action)| action.finalizers().iter().map(move |name| (uid.as_str(), name)))
            .collect();
        let was_seen = |step: &Step| {
            let names = step.action().finalizers();
            !names.is_empty() && names.iter().all(|name| known.contains(&(step.object().uid(), name)))
        };
        let due = self.plan.iter().map(|step| {
            let patience = if self.looks == 0 || was_seen(step) { Duration::ZERO } else { step.remedy.patience };
            (step.key(), self.due.get(&step.key()).copied().unwrap_or(now + patience))
        });
        self.due = due.collect();
        self.looks += 1;
    }

    /// Takes the same plan again, with what the dry runs found.
    pub fn revise(&mut self, plan: Vec<Step>) {
        self.plan = plan.into_iter().filter(|step| self.due.contains_key(&step.key())).collect();
    }

    pub fn is_first_look(&self) -> bool {
        self.looks == 1
    }

    /// The steps to offer now. `time_left` is what remains of `--timeout`.
    pub fn ready(&self, options: &Options, now: Instant, time_left: Duration) -> Vec<Step> {
        let may_interrupt = options.allow.contains(&Risk::Interrupt);
        let without = |is_deferred: &dyn Fn(&Step) -> bool| -> Vec<Step> {
            let is_early = |step: &Step| self.due.get(&step.key()).is_some_and(|due| *due > now);
            let mut deferred: HashSet<StepKey> =
                self.plan.iter().filter(|step| is_early(step) || is_deferred(step)).map(Step::key).collect();
            for step in self.plan.iter().chain(&self.plan) {
                if step.needs.iter().any(|needed| deferred.contains(needed)) {
                    deferred.insert(step.key());
                }
            }
            self.plan.iter().filter(|step| !deferred.contains(&step.key())).cloned().collect()
        };
        if may_interrupt && self.is_first_look() {
            return without(&|_| false);
        }
        let firm = without(&|step| step.decided_in.is_some());
        // Work that a step of this run has set going is waited for, unless the user has said otherwise.
        if may_interrupt || (firm.iter().all(Step::is_housekeeping) && !self.has_acted()) {
            return without(&|step| step.decided_in.is_some_and(|left| left <= time_left));
        }
        firm
    }

    /// How soon something in the plan will be decided or due.
    pub fn next_change(&self, now: Instant) -> Option<Duration> {
        let dues = self.due.values().filter_map(|due| due.checked_duration_since(now));
        dues.chain(self.plan.iter().filter_map(|step| step.decided_in)).chain(self.diagnosis.time_left()).min()
    }

    pub fn into_item(self) -> Item {
        let outcome = self.outcome.unwrap_or(Outcome::Interrupted);
        let mut steps = self.settled;
        let settled: HashSet<StepKey> = steps.iter().map(Step::key).collect();
        if outcome != Outcome::Gone {
            let unsettled: Vec<Step> = self.plan.into_iter().filter(|step| !settled.contains(&step.key())).collect();
            steps.extend(crate::plan::with_detours(unsettled));
        }
        Item { diagnosis: self.diagnosis, steps, outcome }
    }
}
