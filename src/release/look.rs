//! Diagnoses the targets and plans for them: at the start, and again after each wait.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::plan::{Move, Step, StepKey, intents, moves, repairs};
use super::pricing::add_sequels;
use super::repairs::RepairMode;
use super::run::Run;
use super::setting::Session;
use super::target::Target;
use super::ui::Task;
use crate::client::{Failure, Reader};
use crate::diagnose::{Absence, DryRunResults, examine_all, leftovers, unreadable};
use crate::error::{Error, Result};
use crate::impact::{self, Scope};
use crate::inspect::webhooks::abandoned::is_abandoned;
use crate::inspect::{ClusterContext, Purpose, View};
use crate::model::{Action, Blocker, Diagnosis, ObjectRef, Outcome, Remedy, Verdict, lead};
use crate::text::words::{count, list};

impl Session<'_> {
    pub(super) async fn first_look(&self, run: &mut Run, ids: &[ObjectRef], absence: Absence) -> Result<()> {
        let early = self.early_verdict(ids).await;
        let _busy = self.ui.busy(early.as_ref().map_or(Task::Looking, Task::Pricing));
        let (cluster, untried) = (self.cluster(self.reader, self.purpose()), DryRunResults::default());
        let (diagnoses, left) =
            tokio::join!(examine_all(&cluster, ids, absence, &untried), self.leftovers(&cluster, ids));
        let mut targets = Vec::new();
        for (id, diagnosis) in ids.iter().zip(diagnoses) {
            let outcome = diagnosis.is_err().then_some(Outcome::Failed);
            let mut target = Target::new(diagnosis.unwrap_or_else(|failure| {
                let diagnosis = unreadable(id, &failure);
                run.errors.push(failure.into_error(&format!("get {}", id.seen_from("")), self.server));
                diagnosis
            }));
            target.outcome = outcome;
            targets.push(target);
        }
        self.check_finalizer_names(&targets)?;
        run.named = targets.iter().filter(|it| it.latest.is_deleting()).map(|it| it.latest.object.clone()).collect();
        attach(left, &mut targets);
        for target in &mut targets {
            target.replan(&self.options.finalizers, Instant::now());
        }
        let all: HashSet<String> = targets.iter().map(|target| target.uid().to_owned()).collect();
        self.price(&cluster, &mut Vec::from_iter(&mut targets), &all, &run.named, &mut run.refusals).await;
        add_sequels(&cluster, &mut targets, &run.named).await;
        run.targets = targets;
        Ok(())
    }

    /// A price needs a search of every type, and whoever watches should not wait for that to learn the verdict.
    /// The full diagnosis reuses these reads, and takes its place. A namespace or a CRD has no verdict without a search.
    async fn early_verdict(&self, ids: &[ObjectRef]) -> Option<Diagnosis> {
        let [only] = ids else { return None };
        if !self.ui.is_watched() || only.ty.is::<Namespace>() || only.ty.is::<CustomResourceDefinition>() {
            return None;
        }
        let _busy = self.ui.busy(Task::Looking);
        let (cluster, untried) = (self.cluster(self.reader, Purpose::Listing), DryRunResults::default());
        examine_all(&cluster, ids, Absence::Expected, &untried).await.pop()?.ok().filter(Diagnosis::is_deleting)
    }

    /// Returns the steps to offer for each target, or nothing once the run is over.
    pub(super) async fn wait_and_look(&self, run: &mut Run, pause: Duration) -> Option<Vec<Vec<Step>>> {
        self.verify_closed(run).await;
        let awaited = awaited(run)?;
        let _busy = self.ui.busy(if run.has_news { Task::Looking } else { Task::Waiting(&awaited) });
        self.wait(run, if run.has_news { Duration::ZERO } else { pause }).await;
        let ids = run.open_ids();
        ids.first()?;
        let is_over = run.is_over();
        let reader = self.reader.renewed().await;
        // The wider search that a write needs is made only once one is due.
        let glance = self.cluster(&reader, Purpose::Recheck);
        let diagnoses = examine_all(&glance, &ids, Absence::Expected, &DryRunResults::default()).await;
        let (now, time_left) = (Instant::now(), run.time_left());
        let mut failures: Vec<(ObjectRef, Failure)> = Vec::new();
        let mut seen: Vec<&mut Target> = Vec::new();
        let mut due: HashSet<String> = HashSet::new();
        for (target, diagnosis) in run.targets.iter_mut().filter(|target| target.outcome.is_none()).zip(diagnoses) {
            match diagnosis {
                Ok(diagnosis) if diagnosis.verdict == Verdict::NotFound => target.outcome = Some(Outcome::Gone),
                Ok(diagnosis) => {
                    (target.latest, target.leftovers) = (Rc::new(diagnosis), Vec::new());
                    target.replan(&self.options.finalizers, now);
                    let has_news = !target.ready_moves(self.options, now, time_left).is_empty()
                        || (self.repair_mode() != RepairMode::Shown && target.repairs.has_news());
                    if has_news || is_over || !target.has_acted() {
                        target.diagnosis = target.latest.clone();
                    }
                    if target.is_cleared() {
                        target.outcome = Some(Outcome::Repaired);
                    } else if is_over {
                        target.outcome = Some(Outcome::TimedOut);
                    } else if has_news {
                        due.insert(target.uid().to_owned());
                    }
                    seen.push(target);
                }
                Err(failure) => {
                    target.lose_sight();
                    target.outcome = is_over.then_some(Outcome::Failed);
                    failures.push((target.diagnosis.object.clone(), failure));
                }
            }
        }
        run.refusals.forget_dry_runs();
        if is_over || !due.is_empty() {
            self.price(&self.cluster(&reader, self.purpose()), &mut seen, &due, &run.named, &mut run.refusals).await;
        }
        self.note_failures(run, failures, is_over);
        let ready = |target: &mut Target| {
            let steps = if target.outcome.is_none() { target.ready(self.options, now, time_left) } else { Vec::new() };
            // Only a bypass is left, which `--repair` never takes.
            if self.options.repair && due.contains(target.uid()) && steps.is_empty() && !target.awaits_a_repair() {
                target.outcome.get_or_insert(Outcome::NoFix);
            }
            steps
        };
        Some(run.targets.iter_mut().map(ready).collect())
    }

    /// A server that restarts comes back, so a read that fails ends nothing before the time is up.
    fn note_failures(&self, run: &mut Run, failures: Vec<(ObjectRef, Failure)>, is_over: bool) {
        let silence = failures.iter().map(|(_, failure)| failure).find(|failure| failure.is_silence());
        let was_silent = std::mem::replace(&mut run.is_server_silent, silence.is_some());
        if let Some(failure) = silence.filter(|_| !was_silent && !is_over) {
            self.ui.warn(&format!("the API server has stopped answering: {failure}. Trying again until the timeout."));
        }
        for (object, failure) in failures.into_iter().filter(|_| is_over) {
            let opening = if failure.is_silence() { "the API server stopped answering: " } else { "" };
            let error = failure.into_error(&format!("check whether {object} is gone"), self.server);
            run.errors.push(Error { message: format!("{opening}{}", error.message), ..error });
        }
    }

    /// Waits at most `pause`, and ends the targets that have gone by then.
    async fn wait(&self, run: &mut Run, pause: Duration) {
        let (ids, now) = (run.open_ids(), Instant::now());
        let next_change = run.open().filter_map(|target| target.next_change(now)).min().unwrap_or(pause);
        let patience = pause.min(next_change + Duration::from_millis(50)).min(run.time_left());
        let gone = self.reader.wait_until_gone(&ids, patience).await;
        run.open().filter(|target| gone.contains(target.uid())).for_each(|target| target.outcome = Some(Outcome::Gone));
    }

    /// The steps that a fresh diagnosis of these targets gives, to compare with the `accepted` ones.
    pub(super) async fn fresh_steps(
        &self,
        reader: &Reader,
        ids: &[ObjectRef],
        named: &[ObjectRef],
        accepted: &[Step],
    ) -> Vec<Step> {
        let (cluster, untried) = (self.cluster(reader, self.purpose()), DryRunResults::default());
        let (diagnoses, left) =
            tokio::join!(examine_all(&cluster, ids, Absence::Expected, &untried), self.leftovers(&cluster, ids));
        let of_leftovers = for_leftovers(&left).map(|diagnosis| Diagnosis { blockers: left, ..diagnosis });
        let diagnoses: Vec<Diagnosis> = diagnoses.into_iter().flatten().chain(of_leftovers).collect();
        let wanted: HashSet<StepKey> = accepted.iter().map(|step| step.key()).collect();
        let mut moves: Vec<Move> = diagnoses.iter().flat_map(|it| moves(it, &self.options.finalizers)).collect();
        moves.extend(diagnoses.iter().flat_map(repairs).filter(|it| wanted.contains(&it.key())));
        // Only a refused write leads to one of these, so it is checked for itself.
        for step in accepted.iter().filter(|step| *step.action() == Action::DropWebhooks) {
            if let Ok(Some(now)) = reader.get(&step.object().id()).await
                && is_abandoned(&View::new(&cluster), &now).await
            {
                moves.push(Move::new(Remedy::new(Action::DropWebhooks, &now), step.cause));
            }
        }
        let harms = impact::of(&cluster, intents(&moves), &Scope::of(named, &diagnoses).may_repair(true)).await;
        moves.into_iter().map(|it| Step::new(it, &harms)).collect()
    }

    async fn leftovers(&self, cluster: &ClusterContext<'_>, ids: &[ObjectRef]) -> Vec<Blocker> {
        // With nothing selected, the object that an earlier run worked on may be gone from the namespace.
        let implied = ids.is_empty().then_some(self.namespace);
        let namespaces: IndexSet<&str> = ids.iter().map(|id| id.namespace.as_str()).chain(implied).collect();
        leftovers(cluster, namespaces).await
    }

    /// A mistyped `--finalizer`, or an object that was named in vain, must not look like success.
    fn check_finalizer_names(&self, targets: &[Target]) -> Result<()> {
        let wanted = &self.options.finalizers;
        let deleting: Vec<&Diagnosis> = targets.iter().map(|it| &*it.diagnosis).filter(|it| it.is_deleting()).collect();
        let finalizers = |diagnoses: &[&Diagnosis]| -> IndexSet<String> {
            diagnoses.iter().flat_map(|it| &it.blockers).filter_map(Blocker::finalizer).cloned().collect()
        };
        let choice = |present: IndexSet<String>| match list(present) {
            none if none.is_empty() => "Run again without --finalizer.".into(),
            names => format!("Choose from: {names}"),
        };
        let present = finalizers(&deleting);
        if let Some(name) = wanted.iter().find(|name| !deleting.is_empty() && !present.contains(*name)) {
            let holder = if deleting.len() == 1 { "the object has no" } else { "none of the objects has the" };
            return Err(Error::new(format!("{holder} finalizer \"{name}\"")).hint(choice(present)));
        }
        for name in wanted.iter().filter(|_| self.options.are_named) {
            let lacking = list(deleting.iter().filter(|it| !finalizers(&[it]).contains(name)).map(|it| &it.object));
            if !lacking.is_empty() {
                let error = Error::new(format!("there is no finalizer \"{name}\" on {lacking}"));
                return Err(
                    error.hint("Nothing was changed. Name only objects that have it, or select with --all or -l.")
                );
            }
        }
        Ok(())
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
        for target in closed.into_iter().filter(|target| gone.contains(target.uid())) {
            target.outcome = Some(Outcome::Gone);
        }
    }
}

/// What an earlier run left is offered with the first target that can carry it, or else on its own.
fn attach(left: Vec<Blocker>, targets: &mut Vec<Target>) {
    let Some(on_its_own) = for_leftovers(&left) else { return };
    if targets.is_empty() {
        targets.push(Target::new(on_its_own));
        targets[0].is_off_limits = false;
    }
    let readable = targets.iter_mut().filter(|target| target.outcome.is_none());
    if let Some(target) = readable.min_by_key(|target| target.is_off_limits) {
        target.carry(left);
    }
}

fn for_leftovers(blockers: &[Blocker]) -> Option<Diagnosis> {
    let object = blockers.first()?.object.clone();
    Some(Diagnosis::new(object, Verdict::NotDeleting, "an earlier run left a change behind"))
}

/// Says what the run waits for, if anything.
fn awaited(run: &mut Run) -> Option<String> {
    let number = run.open().count();
    let first = run.open().next()?;
    let subject = if number == 1 { first.diagnosis.object.to_string() } else { count(number, "object") };
    if !first.diagnosis.is_deleting() {
        return Some(format!("Waiting for Kubernetes to clear the pods of {subject}"));
    }
    let leader = lead(&first.diagnosis.blockers).filter(|_| first.settled.is_empty());
    Some(format!("Waiting for {subject} to go{}", leader.map(|it| format!(" ({})", it.summary)).unwrap_or_default()))
}
