//! The loop of a run: diagnose, plan, ask, apply, wait, and look again.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::backup::Backup;
use super::consent::{Consent, Offer, Veto, Vetoes, propagate};
use super::execute::{Executed, Execution};
use super::rehearse::{Refusals, rehearse, subject};
use super::target::Target;
use super::{DryRun, Options};
use crate::catalog::Catalog;
use crate::cluster::{Reader, Writer};
use crate::diagnose::{Absence, Survey, examine_all, leftover_exemptions, unreadable};
use crate::error::{Error, Result};
use crate::model::{Action, Diagnosis, Item, ObjectRef, Outcome, Status, Step, StepKey, Verdict, group_by, lead};
use crate::plan::plan;
use crate::render::{self, Style};
use crate::terminal::Terminal;
use crate::words::{count, list};

/// Looks come soon after a step, and then less and less often.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// Each round of writes restarts the timeout, so something that keeps coming back must not go on for ever.
const MAX_ROUNDS: usize = 25;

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
}

pub struct Conclusion {
    pub items: Vec<Item>,
    pub errors: Vec<Error>,
    pub backup: Option<PathBuf>,
}

struct Run {
    targets: Vec<Target>,
    errors: Vec<Error>,
    refusals: Refusals,
    backup: Backup,
    /// Every step that went to the executor, for the receipt.
    history: Vec<Step>,
    rounds: usize,
    deadline: Instant,
}

impl Run {
    fn open(&mut self) -> impl Iterator<Item = &mut Target> {
        self.targets.iter_mut().filter(|target| target.outcome.is_none())
    }

    fn open_ids(&mut self) -> Vec<ObjectRef> {
        self.open().map(|target| target.diagnosis.object.clone()).collect()
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

impl Session<'_> {
    pub fn survey<'r>(&'r self, reader: &'r Reader) -> Survey<'r> {
        let now = reader.server_time();
        Survey::new(reader, self.catalog, now.checked_add(self.options.clock_offset).unwrap_or(now))
    }

    /// The steps that a fresh diagnosis of these targets gives.
    pub(super) async fn plans(&self, reader: &Reader, targets: &[ObjectRef]) -> Vec<Step> {
        let diagnoses = examine_all(&self.survey(reader), targets, Absence::Expected).await;
        diagnoses.iter().flatten().flat_map(|diagnosis| plan(diagnosis, &self.options.finalizers)).collect()
    }

    /// `cause` keeps only the targets with that root cause.
    pub async fn release(&self, ids: &[ObjectRef], absence: Absence, cause: Option<&str>) -> Result<Conclusion> {
        let mut run = Run {
            targets: Vec::new(),
            errors: Vec::new(),
            refusals: Refusals::new(),
            backup: Backup::new(self.options.backup_dir.clone(), self.context, self.server),
            history: Vec::new(),
            rounds: 0,
            deadline: self.deadline(),
        };
        if let Some(looked) = self.terminal.unless_interrupted(self.first_look(&mut run, ids, absence, cause)).await {
            looked?;
            self.carry_on(&mut run).await;
        }
        let backup = run.backup.folder().filter(|_| !run.history.is_empty()).map(Into::into);
        Ok(Conclusion { items: run.targets.into_iter().map(Target::into_item).collect(), errors: run.errors, backup })
    }

    fn deadline(&self) -> Instant {
        const LONGEST: Duration = Duration::from_secs(365 * 86_400);
        Instant::now() + self.options.timeout.min(LONGEST)
    }

    async fn first_look(&self, run: &mut Run, ids: &[ObjectRef], absence: Absence, cause: Option<&str>) -> Result<()> {
        let _spinner = self.terminal.spinner("Looking at the cluster");
        let survey = self.survey(self.reader);
        let (diagnoses, mut leftovers) = tokio::join!(examine_all(&survey, ids, absence), leftover_exemptions(&survey));
        let mut targets = Vec::new();
        for (id, diagnosis) in ids.iter().zip(diagnoses) {
            let mut target = match diagnosis {
                Ok(diagnosis) if cause.is_some_and(|cause| diagnosis.cause_id() != cause) => continue,
                Ok(diagnosis) => Target::new(diagnosis),
                Err(failure) => {
                    let diagnosis = unreadable(id, &failure);
                    run.errors.push(failure.into_error(&format!("get {}", id.seen_from("")), self.server));
                    targets.push(Target { outcome: Some(Outcome::Failed), ..Target::new(diagnosis) });
                    continue;
                }
            };
            target.diagnosis.blockers.append(&mut leftovers);
            target.replan(plan(&target.diagnosis, &self.options.finalizers), Instant::now());
            targets.push(target);
        }
        self.check_finalizer_names(&targets)?;
        self.rehearse(&survey, targets.iter_mut().collect(), &mut run.refusals).await;
        run.targets = targets;
        run.deadline = self.deadline();
        Ok(())
    }

    /// A mistyped `--finalizer` must not look like success.
    fn check_finalizer_names(&self, targets: &[Target]) -> Result<()> {
        let deleting = targets.iter().filter(|target| target.diagnosis.is_deleting());
        let present: indexmap::IndexSet<&String> =
            deleting.clone().flat_map(|target| &target.diagnosis.blockers).flat_map(|it| &it.finalizer).collect();
        match (self.options.finalizers.iter().find(|name| !present.contains(name)), deleting.count()) {
            (Some(name), found @ 1..) => {
                let holder = if found == 1 { "the object has no" } else { "none of the objects has the" };
                let hint = if present.is_empty() {
                    "Run again without --finalizer.".into()
                } else {
                    format!("Choose from: {}", list(present))
                };
                Err(Error::new(format!("{holder} finalizer \"{name}\"")).hint(hint))
            }
            _ => Ok(()),
        }
    }

    async fn rehearse(&self, survey: &Survey<'_>, targets: Vec<&mut Target>, known: &mut Refusals) {
        if self.options.dry_run == DryRun::Client {
            return;
        }
        let findings =
            rehearse(survey, self.writer, targets.iter().flat_map(|target| &target.plan).collect(), known).await;
        for target in targets.into_iter().filter(|_| !findings.is_empty()) {
            findings.mark(&mut target.diagnosis);
            target.revise(plan(&target.diagnosis, &self.options.finalizers));
        }
    }

    async fn carry_on(&self, run: &mut Run) {
        let is_dry_run = self.options.dry_run != DryRun::None;
        let time_left = self.options.timeout;
        let mut ready: Vec<Vec<Step>> = Vec::new();
        for target in &mut run.targets {
            // Beside an object that nobody deleted, not even a leftover of an earlier run is touched.
            let may_act = !is_dry_run && target.diagnosis.verdict != Verdict::NotDeleting;
            ready.push(if may_act {
                target.ready(self.options, Instant::now(), time_left)
            } else {
                target.plan.clone()
            });
            let has_nothing_named = !self.options.finalizers.is_empty() && target.plan.is_empty();
            if !may_act || has_nothing_named {
                target.outcome.get_or_insert(Outcome::Explained);
            }
        }
        let mut is_first = true;
        let mut pause = FIRST_PAUSE;
        loop {
            let has_written = self.offer(run, ready, is_first).await;
            self.close_idle(run);
            if has_written {
                (run.deadline, pause) = (self.deadline(), FIRST_PAUSE);
            }
            is_first = false;
            let Some(Some(next)) = self.terminal.unless_interrupted(self.wait_and_look(run, pause)).await else {
                return;
            };
            ready = next;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Ends the targets for which there is nothing to do and nothing to wait for.
    fn close_idle(&self, run: &mut Run) {
        let time_left = run.time_left();
        for target in run.open() {
            let will_settle = target.diagnosis.time_left().is_some_and(|left| left <= time_left);
            let is_still =
                target.settled.iter().all(Step::is_housekeeping) && target.plan.iter().all(Step::is_housekeeping);
            if !target.diagnosis.is_deleting() {
                target.outcome = Some(Outcome::Explained);
            } else if is_still && !will_settle && target.is_first_look() {
                target.outcome = Some(Outcome::NoFix);
            }
        }
    }

    /// Shows the steps, group by group, and applies those that are accepted. Returns whether anything was written.
    async fn offer(&self, run: &mut Run, ready: Vec<Vec<Step>>, is_first: bool) -> bool {
        let consent = Consent { options: self.options, terminal: self.terminal, context: self.context };
        let shown = run
            .targets
            .iter()
            .zip(&ready)
            .filter(|(target, steps)| !steps.is_empty() || (is_first && target.outcome != Some(Outcome::Failed)));
        let mut groups = group_by(shown, |(target, steps)| render::likeness(&target.diagnosis, steps));
        groups.sort_by_key(|group| std::cmp::Reverse(group[0].0.diagnosis.verdict));
        let mut vetoes = Vetoes::new();
        let mut offered: indexmap::IndexMap<StepKey, Step> = indexmap::IndexMap::new();
        for group in groups {
            let diagnoses: Vec<&Diagnosis> = group.iter().map(|(target, _)| &target.diagnosis).collect();
            let steps: indexmap::IndexMap<StepKey, Step> =
                group.iter().flat_map(|(_, steps)| *steps).map(|step| (step.key(), step.clone())).collect();
            let steps: Vec<Step> = steps.into_values().collect();
            let is_offered = group[0].0.outcome.is_none();
            self.terminal
                .explain(&render::explanation(self.style, &diagnoses, &steps), is_offered && consent.will_ask());
            if is_offered {
                let name = if let [only] = diagnoses[..] { &only.object.name } else { self.context };
                let offer = Offer { steps, name: name.to_owned() };
                consent.obtain(&offer, &mut vetoes).await;
                offered.extend(offer.steps.into_iter().map(|step| (step.key(), step)));
            }
        }
        let offered: Vec<Step> = offered.into_values().collect();
        if self.terminal.is_interrupted() {
            vetoes.extend(offered.iter().map(|step| (step.key(), Veto::new(Outcome::Interrupted, "interrupted"))));
        }
        propagate(&offered, &mut vetoes);
        let (refused, accepted): (Vec<Step>, Vec<Step>) =
            offered.into_iter().partition(|step| vetoes.contains_key(&step.key()));
        let mut results = self.execute(run, accepted, consent.will_ask()).await;
        let has_written = results.iter().any(|it| it.step.status == Status::Done);
        let bracketed = crate::plan::with_detours(refused).into_vec();
        let first_veto = bracketed
            .iter()
            .find_map(|step| vetoes.get(&step.key()).filter(|_| !step.remedy.detours.is_empty()))
            .cloned();
        results.extend(bracketed.into_iter().filter_map(|step| {
            let veto = vetoes.get(&step.key()).or(first_veto.as_ref())?;
            Some(Executed {
                step: step.ended(Status::Skipped, &veto.reason),
                setback: Some(veto.outcome),
                refusal: None,
            })
        }));
        self.book(run, &ready, results);
        has_written
    }

    async fn execute(&self, run: &mut Run, steps: Vec<Step>, is_stale: bool) -> Vec<Executed> {
        if steps.is_empty() {
            return Vec::new();
        }
        run.rounds += 1;
        let targets = run.open_ids();
        let execution = Execution { session: self, backup: &mut run.backup, targets, history: &run.history };
        match execution.run(steps.clone(), is_stale).await {
            Ok(results) => {
                run.history
                    .extend(results.iter().filter(|it| it.step.status != Status::Skipped).map(|it| it.step.clone()));
                self.terminal.tell(&render::progress(self.style, results.iter().map(|it| &it.step)));
                results
            }
            Err(error) => {
                run.errors.push(error);
                let skipped = |step: Step| step.ended(Status::Skipped, "there is no backup");
                steps
                    .into_iter()
                    .map(|step| Executed { step: skipped(step), setback: Some(Outcome::Failed), refusal: None })
                    .collect()
            }
        }
    }

    /// Hands each result to the targets whose step it was.
    fn book(&self, run: &mut Run, ready: &[Vec<Step>], mut results: Vec<Executed>) {
        let mut retried: HashSet<StepKey> = HashSet::new();
        for result in results.iter_mut().filter(|it| it.step.is_main()) {
            let Some(refusal) = result.refusal.take() else { continue };
            let known = run.refusals.entry(subject(&result.step)).or_default();
            // A refusal that the dry run did not foresee gets its own explanation, in the next round.
            if known.contains(&refusal) {
                result.setback = Some(Outcome::Failed);
            } else {
                known.push(refusal);
                retried.insert(result.step.key());
            }
        }
        let position: HashMap<StepKey, usize> =
            results.iter().enumerate().map(|(position, it)| (it.step.key(), position)).collect();
        let brackets: Vec<usize> = (0..results.len()).filter(|position| !results[*position].step.is_main()).collect();
        for (target, steps) in run.targets.iter_mut().zip(ready).filter(|(target, _)| target.outcome.is_none()) {
            let mut own: Vec<usize> = steps.iter().filter_map(|step| position.get(&step.key())).copied().collect();
            if steps.iter().any(|step| !step.remedy.detours.is_empty()) {
                own.extend(&brackets);
            }
            own.sort_unstable();
            let is_retried = steps.iter().any(|step| retried.contains(&step.key()));
            let setbacks =
                own.iter().map(|position| &results[*position]).filter_map(|it| match (it.setback?, it.step.action()) {
                    // Whatever else happened, a webhook that stays changed is an error.
                    (_, Action::Restore { .. }) if it.step.status == Status::Failed => Some(Outcome::Failed),
                    _ if it.step.is_housekeeping() => None,
                    (setback, _) => Some(setback).filter(|setback| !(is_retried && *setback == Outcome::NotPermitted)),
                });
            target.outcome = setbacks.max();
            target.settled.extend(own.iter().map(|position| results[*position].step.clone()));
            if target.outcome.is_none() && !self.options.finalizers.is_empty() && target.has_acted() {
                target.outcome = Some(Outcome::FinalizerRemoved);
            }
        }
    }

    /// Returns the steps to offer for each target, or nothing once the run is over.
    async fn wait_and_look(&self, run: &mut Run, pause: Duration) -> Option<Vec<Vec<Step>>> {
        self.verify_closed(run).await;
        let ids = run.open_ids();
        let first = run.open().next()?;
        let awaited = lead(&first.diagnosis.blockers)
            .filter(|_| !first.has_acted())
            .map(|leader| format!(" ({})", leader.summary));
        let subject = if let [only] = &ids[..] { only.to_string() } else { count(ids.len(), "object") };
        let _spinner = self.terminal.waiting(&format!("Waiting for {subject} to go{}", awaited.unwrap_or_default()));
        let now = Instant::now();
        let next_change = run.open().filter_map(|target| target.next_change(now)).min().unwrap_or(pause);
        let gone = self
            .reader
            .wait_until_gone(&ids, pause.min(next_change + Duration::from_millis(50)).min(run.time_left()))
            .await;
        run.open()
            .filter(|target| gone.contains(&target.diagnosis.object.uid))
            .for_each(|target| target.outcome = Some(Outcome::Gone));

        let ids = run.open_ids();
        ids.first()?;
        let is_over = run.time_left().is_zero() || run.rounds >= MAX_ROUNDS;
        let rediscovered =
            if self.reader.discovery.failed.is_empty() { None } else { self.reader.rediscovered().await.ok() };
        let reader = rediscovered.unwrap_or_else(|| self.reader.afresh());
        let survey = self.survey(&reader);
        let diagnoses = examine_all(&survey, &ids, Absence::Expected).await;
        let (now, time_left) = (Instant::now(), run.time_left());
        let mut errors = Vec::new();
        let mut due: Vec<&mut Target> = Vec::new();
        for (target, diagnosis) in run.targets.iter_mut().filter(|target| target.outcome.is_none()).zip(diagnoses) {
            match diagnosis {
                Ok(diagnosis) if diagnosis.verdict == Verdict::NotFound => target.outcome = Some(Outcome::Gone),
                Ok(diagnosis) => {
                    target.replan(plan(&diagnosis, &self.options.finalizers), now);
                    let has_news = !target.ready(self.options, now, time_left).is_empty();
                    if has_news || is_over || !target.has_acted() {
                        target.diagnosis = diagnosis;
                    }
                    if is_over {
                        target.outcome = Some(Outcome::TimedOut);
                    } else if has_news {
                        due.push(target);
                    }
                }
                Err(failure) if is_over => {
                    errors.push(
                        failure.into_error(&format!("check whether {} is gone", target.diagnosis.object), self.server),
                    );
                    target.outcome = Some(Outcome::Failed);
                }
                Err(_) => target.plan.clear(),
            }
        }
        self.rehearse(&survey, due, &mut run.refusals).await;
        run.errors.extend(errors);
        let ready = |target: &Target| {
            if target.outcome.is_none() { target.ready(self.options, now, time_left) } else { Vec::new() }
        };
        Some(run.targets.iter().map(ready).collect())
    }

    /// Whatever ended a target early, it may be gone all the same.
    async fn verify_closed(&self, run: &mut Run) {
        let may_be_gone = |target: &Target| match target.outcome {
            Some(Outcome::FinalizerRemoved | Outcome::Changed) => true,
            Some(Outcome::Declined | Outcome::NotAllowed | Outcome::NotPermitted) => target.has_acted(),
            _ => false,
        };
        let closed: Vec<&mut Target> = run.targets.iter_mut().filter(|target| may_be_gone(target)).collect();
        let ids: Vec<ObjectRef> = closed.iter().map(|target| target.diagnosis.object.clone()).collect();
        let gone = self.reader.wait_until_gone(&ids, Duration::ZERO).await;
        for target in closed.into_iter().filter(|target| gone.contains(&target.diagnosis.object.uid)) {
            target.outcome = Some(Outcome::Gone);
        }
    }
}
