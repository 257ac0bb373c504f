//! One object that the user asked about, as a run goes on.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::apply::Executed;
use super::item::Item;
use super::options::Options;
use super::plan::{Move, Step, StepKey, intents, moves, repairs, with_temporary_changes};
use super::repairs::Repairs;
use crate::model::{Action, Blocker, Cause, Diagnosis, Harm, Harms, Outcome, Risk, Status, Verdict};

/// The time that controllers get to retry once a dead webhook is out of their way.
const AFTER_A_WEBHOOK: Duration = Duration::from_secs(15);

pub struct Target {
    /// The latest diagnosis that was acted on, or shown.
    pub diagnosis: Rc<Diagnosis>,
    /// By the latest look, as are the moves.
    pub latest: Rc<Diagnosis>,
    pub moves: Vec<Move>,
    /// Those of the moves that have been priced.
    pub plan: Vec<Step>,
    pub repairs: Repairs,
    /// The steps that were run or refused.
    pub settled: Vec<Step>,
    /// What earlier runs left behind, which is offered along with this target.
    pub leftovers: Vec<Blocker>,
    pub sequel: Vec<Harm>,
    pub outcome: Option<Outcome>,
    /// When each move may be offered.
    due: HashMap<StepKey, Instant>,
    looks: usize,
    /// Beside an object that nobody deleted, not even a leftover of an earlier run is touched.
    pub is_off_limits: bool,
}

impl Target {
    pub fn new(diagnosis: Diagnosis) -> Self {
        let diagnosis = Rc::new(diagnosis);
        Self {
            is_off_limits: diagnosis.verdict == Verdict::NotDeleting,
            latest: diagnosis.clone(),
            diagnosis,
            moves: Vec::new(),
            plan: Vec::new(),
            repairs: Repairs::default(),
            settled: Vec::new(),
            leftovers: Vec::new(),
            sequel: Vec::new(),
            outcome: None,
            due: HashMap::new(),
            looks: 0,
        }
    }

    pub fn uid(&self) -> &str {
        &self.diagnosis.object.uid
    }

    pub fn has_acted(&self) -> bool {
        self.settled.iter().any(|step| step.status == Status::Done && step.is_main() && !step.is_housekeeping())
    }

    /// It has a repair that went through, or that someone else made meanwhile.
    pub fn has_repaired(&self) -> bool {
        self.settled.iter().any(|step| step.is_repair())
    }

    /// A node that was fenced has no pod left that waits for its kubelet.
    pub fn is_cleared(&self) -> bool {
        let is_pending = |it: &Blocker| matches!(it.cause(), Cause::NodeNotReady | Cause::Unreadable);
        !self.latest.is_deleting() && self.has_repaired() && !self.latest.all_blockers().any(is_pending)
    }

    /// `result` is none for a repair that was passed over.
    pub fn note_repair(&mut self, repair: &Step, result: Option<&Executed>) {
        if result.is_none_or(|it| !it.is_asked_anew) {
            self.repairs.mark_shown(repair);
        }
        if result.is_none_or(|it| it.setback.is_some()) {
            return;
        }
        if *repair.action() != Action::DropWebhooks {
            return self.repairs.entrust(repair);
        }
        // That clears the way for a controller, but there may be none left to take it.
        let cured: HashSet<&str> = repair.cures.iter().map(String::as_str).collect();
        let waiting = self.due.iter_mut().filter(|((uid, _), _)| cured.contains(uid.as_str()));
        waiting.for_each(|(_, due)| *due = Instant::now() + AFTER_A_WEBHOOK);
    }

    pub fn awaits_a_repair(&self) -> bool {
        self.moves.iter().any(|it| self.repairs.covers(it.object().uid()))
    }

    pub fn has_no_fix(&self) -> bool {
        self.moves.iter().all(Move::is_housekeeping)
    }

    pub fn carry(&mut self, leftovers: Vec<Blocker>) {
        self.amend(|diagnosis| diagnosis.blockers.extend(leftovers.iter().cloned()));
        self.leftovers = leftovers;
    }

    /// Adds to the latest diagnosis, which is then the one that is shown.
    fn amend(&mut self, add: impl FnOnce(&mut Diagnosis)) {
        add(Rc::make_mut(&mut self.latest));
        self.diagnosis = self.latest.clone();
    }

    /// Takes the latest diagnosis's moves. One that was not among the first waits for its patience to run out: once a leaf is gone,
    /// its parent looks stuck until the controllers have caught up.
    pub fn replan(&mut self, only: &[String], now: Instant) {
        let moves = moves(&self.latest, only);
        self.repairs.moves = repairs(&self.latest);
        let done: HashSet<StepKey> =
            self.settled.iter().filter(|step| step.status == Status::Done).map(|step| step.key()).collect();
        self.moves = moves.into_iter().filter(|it| !done.contains(&it.key())).collect();
        self.moves.shrink_to_fit();
        // Finalizers are regrouped into steps as they turn from progressing to stuck.
        let known: HashSet<(&str, &String)> = self
            .due
            .keys()
            .flat_map(|(uid, action)| action.finalizers().iter().map(move |name| (uid.as_str(), name)))
            .collect();
        let was_seen = |it: &Move| {
            let names = it.action().finalizers();
            !names.is_empty() && names.iter().all(|name| known.contains(&(it.object().uid(), name)))
        };
        let due = self.moves.iter().map(|it| {
            let patience = if self.looks == 0 || was_seen(it) { Duration::ZERO } else { it.remedy.patience };
            (it.key(), self.due.get(&it.key()).copied().unwrap_or(now + patience))
        });
        self.due = due.collect();
        self.plan.retain(|step| self.due.contains_key(&step.key()));
        self.looks += 1;
    }

    /// Takes the same moves again, with what the dry runs found.
    pub fn revise(&mut self, only: &[String], diagnosis: Diagnosis) {
        self.repairs.moves = repairs(&diagnosis);
        self.moves = moves(&diagnosis, only).into_iter().filter(|it| self.due.contains_key(&it.key())).collect();
        self.latest = Rc::new(diagnosis);
        self.diagnosis = self.latest.clone();
    }

    pub fn price(&mut self, harms: &Harms, may_repair: bool) {
        self.repairs.price(harms);
        self.plan = self.moves.iter().map(|it| Step::new(it.clone(), harms)).collect();
        let intents = intents(self.moves.iter().chain(self.repairs.moves.iter().filter(|_| may_repair)));
        let unchecked: HashSet<_> = intents.iter().flat_map(|it| harms.unchecked(&it.action, &it.object)).collect();
        if !unchecked.is_empty() && Rc::ptr_eq(&self.diagnosis, &self.latest) {
            self.amend(|diagnosis| diagnosis.add_unchecked(unchecked.into_iter().cloned()));
        }
    }

    /// It could not be read, so nothing that was planned for it can be relied on.
    pub fn lose_sight(&mut self) {
        self.moves.clear();
        self.plan.clear();
        self.repairs.moves.clear();
    }

    /// The repairs and the steps to offer now. `time_left` is what remains of `--timeout`.
    pub fn ready(&self, options: &Options, now: Instant, time_left: Duration) -> Vec<Step> {
        let keys: HashSet<StepKey> = self.ready_moves(options, now, time_left).into_iter().map(Move::key).collect();
        self.to_show(options).filter(|step| step.is_repair() || keys.contains(&step.key())).collect()
    }

    /// The repairs and all the steps, due or not.
    pub fn to_show(&self, options: &Options) -> impl Iterator<Item = Step> {
        self.repairs.unshown().chain(self.plan.iter().filter(|step| !options.repair || step.is_housekeeping()).cloned())
    }

    pub fn ready_moves(&self, options: &Options, now: Instant, time_left: Duration) -> Vec<&Move> {
        let may_interrupt = options.allow.contains(&Risk::Interrupt);
        let without = |is_deferred: &dyn Fn(&Move) -> bool| -> Vec<&Move> {
            let is_early = |it: &Move| {
                self.repairs.covers(it.object().uid()) || self.due.get(&it.key()).is_some_and(|due| *due > now)
            };
            let mut deferred: HashSet<StepKey> =
                self.moves.iter().filter(|it| is_early(it) || is_deferred(it)).map(Move::key).collect();
            for it in self.moves.iter().chain(&self.moves) {
                if it.needs.iter().any(|needed| deferred.contains(needed)) {
                    deferred.insert(it.key());
                }
            }
            self.moves.iter().filter(|it| !deferred.contains(&it.key())).collect()
        };
        if may_interrupt && self.looks == 1 {
            return without(&|_| false);
        }
        let firm = without(&|it| it.decided_in().is_some());
        // Work that a step of this run has set going is waited for, unless the user has said otherwise.
        if may_interrupt || (firm.iter().all(|it| it.is_housekeeping()) && !self.has_acted()) {
            return without(&|it| it.decided_in().is_some_and(|left| left <= time_left));
        }
        firm
    }

    /// How soon something in the plan will be decided or due.
    pub fn next_change(&self, now: Instant) -> Option<Duration> {
        let dues = self.due.values().filter_map(|due| due.checked_duration_since(now));
        dues.chain(self.moves.iter().filter_map(Move::decided_in)).chain(self.diagnosis.time_left()).min()
    }

    pub fn into_item(self, options: &Options) -> Item {
        let outcome = self.outcome.unwrap_or(Outcome::Interrupted);
        let mut steps = self.settled;
        let settled: HashSet<StepKey> = steps.iter().map(|step| step.key()).collect();
        let repairs = self.repairs.into_steps(&steps);
        if outcome != Outcome::Gone {
            let planned = self.plan.into_iter().filter(|step| !options.repair || step.is_housekeeping());
            let planned = repairs.iter().filter(|_| options.repair).cloned().chain(planned);
            steps.extend(with_temporary_changes(planned.filter(|step| !settled.contains(&step.key())).collect()));
        }
        drop(self.latest);
        Item { diagnosis: Rc::unwrap_or_clone(self.diagnosis), steps, repairs, sequel: self.sequel, outcome }
    }
}
