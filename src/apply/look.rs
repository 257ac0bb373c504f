//! Diagnoses the targets and plans for them: at the start, and again after each wait.

use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::DryRun;
use super::rehearse::{Refusals, rehearse};
use super::run::Run;
use super::session::Session;
use super::target::Target;
use crate::cluster::Reader;
use crate::diagnose::{Absence, Survey, examine_all, leftovers, unreadable};
use crate::error::{Error, Result};
use crate::model::{Blocker, Diagnosis, ObjectRef, Outcome, Step, Verdict, lead};
use crate::plan::plan;
use crate::words::{count, list};

impl Session<'_> {
    pub(super) async fn first_look(&self, run: &mut Run, ids: &[ObjectRef], absence: Absence) -> Result<()> {
        let _spinner = self.terminal.spinner("Looking at the cluster");
        let survey = self.survey(self.reader);
        let (diagnoses, left) = tokio::join!(examine_all(&survey, ids, absence), self.leftovers(&survey, ids));
        let mut targets = Vec::new();
        for (id, diagnosis) in ids.iter().zip(diagnoses) {
            match diagnosis {
                Ok(diagnosis) => targets.push(Target::new(diagnosis)),
                Err(failure) => {
                    targets.push(Target { outcome: Some(Outcome::Failed), ..Target::new(unreadable(id, &failure)) });
                    run.errors.push(failure.into_error(&format!("get {}", id.seen_from("")), self.server));
                }
            }
        }
        self.check_finalizer_names(&targets)?;
        attach(left, &mut targets);
        for target in &mut targets {
            target.replan(self.plan(&target.diagnosis), Instant::now());
        }
        self.rehearse(&survey, targets.iter_mut().collect(), &mut run.refusals).await;
        run.targets = targets;
        Ok(())
    }

    /// Returns the steps to offer for each target, or nothing once the run is over.
    pub(super) async fn wait_and_look(&self, run: &mut Run, pause: Duration) -> Option<Vec<Vec<Step>>> {
        self.verify_closed(run).await;
        let awaited = awaited(run)?;
        let _spinner = if run.has_news {
            self.terminal.spinner("Looking at the cluster")
        } else {
            self.terminal.waiting(&awaited)
        };
        self.wait(run, if run.has_news { Duration::ZERO } else { pause }).await;
        let ids = run.open_ids();
        ids.first()?;
        let is_over = run.is_over();
        let reader = self.reader.renewed().await;
        let survey = self.survey(&reader);
        let diagnoses = examine_all(&survey, &ids, Absence::Expected).await;
        let (now, time_left) = (Instant::now(), run.time_left());
        let mut errors = Vec::new();
        let mut due: Vec<&mut Target> = Vec::new();
        for (target, diagnosis) in run.targets.iter_mut().filter(|target| target.outcome.is_none()).zip(diagnoses) {
            match diagnosis {
                Ok(diagnosis) if diagnosis.verdict == Verdict::NotFound => target.outcome = Some(Outcome::Gone),
                Ok(diagnosis) => {
                    target.replan(self.plan(&diagnosis), now);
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
        run.refusals.forget_dry_runs();
        self.rehearse(&survey, due, &mut run.refusals).await;
        run.errors.extend(errors);
        let ready = |target: &Target| {
            if target.outcome.is_none() { target.ready(self.options, now, time_left) } else { Vec::new() }
        };
        Some(run.targets.iter().map(ready).collect())
    }

    /// Waits at most `pause`, and ends the targets that have gone by then.
    async fn wait(&self, run: &mut Run, pause: Duration) {
        let (ids, now) = (run.open_ids(), Instant::now());
        let next_change = run.open().filter_map(|target| target.next_change(now)).min().unwrap_or(pause);
        let gone = self
            .reader
            .wait_until_gone(&ids, pause.min(next_change + Duration::from_millis(50)).min(run.time_left()))
            .await;
        run.open()
            .filter(|target| gone.contains(&target.diagnosis.object.uid))
            .for_each(|target| target.outcome = Some(Outcome::Gone));
    }

    /// The steps that a fresh diagnosis of these targets gives.
    pub(super) async fn fresh_steps(&self, reader: &Reader, ids: &[ObjectRef]) -> Vec<Step> {
        let survey = self.survey(reader);
        let (diagnoses, left) =
            tokio::join!(examine_all(&survey, ids, Absence::Expected), self.leftovers(&survey, ids));
        diagnoses.into_iter().flatten().chain(of_leftovers(left)).flat_map(|diagnosis| self.plan(&diagnosis)).collect()
    }

    fn plan(&self, diagnosis: &Diagnosis) -> Vec<Step> {
        let mut steps = plan(diagnosis, &self.options.finalizers);
        if !self.options.finalizers.is_empty() {
            steps.extend(plan(diagnosis, &[]).into_iter().filter(Step::is_housekeeping));
        }
        steps
    }

    async fn leftovers(&self, survey: &Survey<'_>, ids: &[ObjectRef]) -> Vec<Blocker> {
        // With nothing selected, the object that an earlier run worked on may be gone from the namespace.
        let implied = ids.is_empty().then_some(self.namespace);
        let namespaces: IndexSet<&str> = ids.iter().map(|id| id.namespace.as_str()).chain(implied).collect();
        leftovers(survey, namespaces).await
    }

    /// A mistyped `--finalizer` must not look like success.
    fn check_finalizer_names(&self, targets: &[Target]) -> Result<()> {
        let deleting = targets.iter().filter(|target| target.diagnosis.is_deleting());
        let present: IndexSet<&String> =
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
            target.revise(self.plan(&target.diagnosis));
        }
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

/// What an earlier run left is offered with the first target that can carry it, or else on its own.
fn attach(left: Vec<Blocker>, targets: &mut Vec<Target>) {
    let readable = targets.iter_mut().filter(|target| target.outcome.is_none());
    if let Some(target) = readable.min_by_key(|target| target.is_off_limits) {
        target.diagnosis.blockers.extend(left);
    } else if targets.is_empty() {
        targets.extend(of_leftovers(left).map(|diagnosis| Target { is_off_limits: false, ..Target::new(diagnosis) }));
    }
}

fn of_leftovers(blockers: Vec<Blocker>) -> Option<Diagnosis> {
    let object = blockers.first()?.object.clone();
    Some(Diagnosis { blockers, ..Diagnosis::new(object, Verdict::NotDeleting, "an earlier run left a change behind") })
}

/// Says what the run waits for, if anything.
fn awaited(run: &mut Run) -> Option<String> {
    let number = run.open().count();
    let first = run.open().next()?;
    let subject = if number == 1 { first.diagnosis.object.to_string() } else { count(number, "object") };
    let leader = lead(&first.diagnosis.blockers).filter(|_| first.settled.is_empty());
    Some(format!("Waiting for {subject} to go{}", leader.map(|it| format!(" ({})", it.summary)).unwrap_or_default()))
}
