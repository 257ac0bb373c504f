//! Carries out accepted steps: copies first, leaves before roots, and every detour undone whatever happens.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream;
use tokio::time::sleep;

use super::backup::Backup;
use super::session::Session;
use super::write::{self, Effect};
use crate::cluster::FAN_OUT;
use crate::diagnose::Refusal;
use crate::error::Result;
use crate::model::{Action, Detour, Object, ObjectRef, Outcome, Risks, Status, Step, StepKey, group_by};
use crate::plan::{Pin, is_achieved, with_detours};

/// Tries with the write pinned to the exact state, before it is pinned to the UID and the finalizers alone.
const STRICT_TRIES: usize = 2;
const MAX_TRIES: usize = 6;
/// How long the API server gets to notice a changed webhook configuration or a new namespace.
const DETOUR_DELAY: Duration = Duration::from_secs(6);

pub struct Executed {
    pub step: Step,
    /// What its target comes to because of this step, if that did not go through.
    pub setback: Option<Outcome>,
    pub refusal: Option<Refusal>,
}

impl Executed {
    fn is_pending(&self) -> bool {
        self.step.status == Status::Planned
    }

    fn end(&mut self, status: Status, setback: Option<Outcome>, reason: impl Into<String>) {
        self.step.status = status;
        self.step.reason = Some(reason.into()).filter(|reason| !reason.is_empty());
        self.setback = setback;
    }

    /// Records the effect. Returns the object's new state, where that is known.
    fn settle(&mut self, effect: Effect) -> Option<Object> {
        match effect {
            Effect::Done(now) => {
                self.end(Status::Done, None, "");
                return now;
            }
            Effect::Needless => self.end(Status::Skipped, None, "it was no longer needed"),
            Effect::Conflict(_) => {}
            Effect::Failed(why) => self.end(Status::Failed, Some(Outcome::Failed), why),
            Effect::Refused(refusal) => {
                self.end(Status::Failed, Some(Outcome::NotPermitted), refusal.to_string());
                self.refusal = Some(refusal);
            }
        }
        None
    }
}

pub struct Execution<'a> {
    pub session: &'a Session<'a>,
    pub backup: &'a mut Backup,
    /// The targets that the steps belong to.
    pub targets: Vec<ObjectRef>,
    /// Steps of earlier rounds, for the receipt.
    pub history: &'a [Step],
}

impl Execution<'_> {
    /// `is_stale`: time has passed since the steps were planned. An error means that no write was made.
    pub async fn run(mut self, steps: Vec<Step>, is_stale: bool) -> Result<Vec<Executed>> {
        let pending = |step: Step| Executed { step, setback: None, refusal: None };
        let mut main: Vec<Executed> = steps.into_iter().map(pending).collect();
        if is_stale {
            self.reconsider(&mut main).await;
            skip_dependents(&mut main);
        }
        let bracketed = with_detours(main.iter().filter(|it| it.is_pending()).map(|it| it.step.clone()).collect());
        if bracketed.steps.is_empty() {
            return Ok(main);
        }
        let mut before: Vec<Executed> = bracketed.before.into_iter().map(pending).collect();
        let mut after: Vec<Executed> = bracketed.after.into_iter().map(pending).collect();
        self.backup
            .save(before.iter().chain(&main).chain(&after).filter(|it| it.is_pending()).map(|it| it.step.object()))?;
        self.backup.record(self.history.iter().chain(before.iter().chain(&main).chain(&after).map(|it| &it.step)))?;

        for (opening, closing) in before.iter_mut().zip(&mut after) {
            if self.session.terminal.is_interrupted() {
                opening.end(Status::Skipped, Some(Outcome::Interrupted), "interrupted");
            } else if let (Some(created), Action::CreateNamespace) = (self.detour(opening).await, opening.step.action())
            {
                closing.step.remedy.object = created;
            }
        }
        if let Some(closed) = before.iter().find(|opening| opening.setback.is_some()) {
            for executed in main.iter_mut().filter(|it| it.is_pending() && !it.step.remedy.detours.is_empty()) {
                executed.end(Status::Skipped, closed.setback, "the step that prepares for it did not go through");
            }
        }
        self.main_steps(&mut main).await;
        for closing in &mut after {
            if closing.step.object().uid().is_empty() {
                closing.end(Status::Skipped, None, "the namespace was not created");
            } else {
                self.detour(closing).await;
            }
        }

        let all: Vec<Executed> = before.into_iter().chain(main).chain(after).collect();
        if let Err(error) = self.backup.record(self.history.iter().chain(all.iter().map(|it| &it.step))) {
            self.session.terminal.warn(&error.message);
        }
        Ok(all)
    }

    /// A detour is derived anew from the object's current state, since others write to webhook configurations too.
    /// It is never cut short by Ctrl-C, which would leave its outcome unknown.
    async fn detour(&mut self, executed: &mut Executed) -> Option<Object> {
        let Session { reader, writer, .. } = self.session;
        let (action, mut object) = (executed.step.action().clone(), executed.step.object().clone());
        self.backup.freeze(&object);
        if action != Action::CreateNamespace {
            match reader.afresh().get_same(&object.id()).await {
                Ok(Some(now)) if !is_achieved(&action, &now) => object = now,
                Ok(_) => return executed.settle(Effect::Needless),
                Err(failure) => return executed.settle(Effect::Failed(failure.to_string())),
            }
        }
        for tries in 0..MAX_TRIES {
            match write::send(reader, writer, &action, &object, pin(tries)).await {
                Effect::Conflict(now) => object = now,
                effect => return executed.settle(effect),
            }
        }
        executed.settle(Effect::Failed("it keeps changing".into()))
    }

    async fn main_steps(&mut self, all: &mut [Executed]) {
        let progress = self.session.terminal.progress("Releasing", all.len());
        let levels = levels(all);
        for level in indexmap::IndexSet::<usize>::from_iter(levels.iter().copied()).sorted_by(Ord::cmp) {
            for tries in 0..MAX_TRIES {
                skip_dependents(all);
                let due =
                    all.iter_mut().zip(&levels).filter(|(it, at)| **at == level && it.is_pending()).map(|(it, _)| it);
                let mut due: Vec<&mut Executed> = due.collect();
                if due.is_empty() {
                    break;
                }
                if tries > 0 {
                    self.reconsider(due.iter_mut().map(|it| &mut **it)).await;
                    if let Err(error) =
                        self.backup.save(due.iter().filter(|it| it.is_pending()).map(|it| it.step.object()))
                    {
                        due.iter_mut().for_each(|it| it.end(Status::Failed, Some(Outcome::Failed), &error.message));
                    }
                }
                let units = group_by(due, |it| it.step.object().uid().to_owned());
                let session = self.session;
                let runs =
                    stream::iter(units).map(|unit| run_unit(session, unit, pin(tries))).buffer_unordered(FAN_OUT);
                runs.for_each(async |settled| progress.inc(settled)).await;
                all.iter()
                    .filter(|it| it.step.status == Status::Done)
                    .for_each(|it| self.backup.freeze(it.step.object()));
            }
            for (executed, _) in all.iter_mut().zip(&levels).filter(|(it, at)| **at == level && it.is_pending()) {
                executed.end(Status::Failed, Some(Outcome::Changed), "the object keeps changing");
            }
        }
    }

    /// Looks again, and keeps each step only if it still means what was accepted.
    async fn reconsider<'e>(&self, steps: impl IntoIterator<Item = &'e mut Executed>) {
        let session = self.session;
        let mut steps: Vec<&mut Executed> = steps.into_iter().filter(|it| it.is_pending()).collect();
        let reader = session.reader.afresh();
        let look = async {
            let plans = session.plans(&reader, &self.targets).await;
            (plans, reader.get_all(&steps.iter().map(|it| it.step.object().id()).collect::<Vec<_>>()).await)
        };
        let Some((plans, objects)) = session.terminal.unless_interrupted(look).await else {
            return steps.iter_mut().for_each(|it| it.end(Status::Skipped, Some(Outcome::Interrupted), "interrupted"));
        };
        let fresh: HashMap<&str, Vec<&Step>> = by_object(&plans);
        let accepted: Vec<Step> = steps.iter().map(|it| it.step.clone()).collect();
        let accepted: HashMap<&str, Vec<&Step>> = by_object(&accepted);
        for (executed, now) in steps.into_iter().zip(objects) {
            let uid = executed.step.object().uid().to_owned();
            match now {
                Err(failure) => executed.end(
                    Status::Failed,
                    Some(Outcome::Failed),
                    format!("it could not be read again: {failure}"),
                ),
                Ok(None) => executed.end(Status::Skipped, None, "it is already gone"),
                Ok(Some(now)) if now.uid() != uid => {
                    executed.end(Status::Skipped, None, "it is gone; a new object has its name, and was not touched")
                }
                Ok(Some(now)) if is_achieved(executed.step.action(), &now) => drop(executed.settle(Effect::Needless)),
                Ok(Some(now)) => {
                    let fresh = fresh.get(uid.as_str()).map_or(&[][..], Vec::as_slice);
                    match difference(&executed.step, &accepted[uid.as_str()], fresh, &now) {
                        None => executed.step.remedy.object = now,
                        Some(why) => executed.end(
                            Status::Skipped,
                            Some(Outcome::Changed),
                            format!("things have changed since it was shown: {why}. Run again to see how they stand"),
                        ),
                    }
                }
            }
        }
    }
}

fn pin(tries: usize) -> Pin {
    if tries < STRICT_TRIES { Pin::Version } else { Pin::Identity }
}

fn by_object(steps: &[Step]) -> HashMap<&str, Vec<&Step>> {
    group_by(steps, |step| step.object().uid()).into_iter().map(|unit| (unit[0].object().uid(), unit)).collect()
}

/// How a fresh plan differs from an accepted step in a way that matters. Both slices are for the step's object.
fn difference(step: &Step, accepted: &[&Step], fresh: &[&Step], now: &Object) -> Option<String> {
    if matches!(step.action(), Action::Restore { .. }) {
        return None;
    }
    let names = step.action().finalizers();
    let overlaps = |other: &&&Step| {
        other.action().name() == step.action().name()
            && (names.is_empty() || other.action().finalizers().iter().any(|name| names.contains(name)))
    };
    let twins: Vec<&&Step> = fresh.iter().filter(overlaps).collect();
    let is_covered =
        |name: &String| !now.has_finalizer(name) || twins.iter().any(|twin| twin.action().finalizers().contains(name));
    if twins.is_empty() || !names.iter().all(is_covered) {
        return Some("this is no longer the right fix".into());
    }
    let accepted_risks: Risks = accepted.iter().flat_map(|step| step.risks()).collect();
    if let Some(risk) = twins.iter().flat_map(|twin| twin.risks()).find(|risk| !accepted_risks.contains(risk)) {
        return Some(format!("it now carries the risk {risk}"));
    }
    let mut leftovers = twins.iter().flat_map(|twin| &twin.remedy.leftovers);
    let unseen = leftovers.find(|leftover| !accepted.iter().any(|step| step.remedy.leftovers.contains(leftover)))?;
    Some(format!("it may now leave {} {} behind", unseen.what, unseen.id))
}

/// For each step, how many rounds of writes to other objects must come first.
fn levels(all: &[Executed]) -> Vec<usize> {
    let mut by_uid: HashMap<&str, usize> = HashMap::new();
    for Executed { step, .. } in all {
        let uid = step.object().uid();
        let below =
            step.needs.iter().filter(|(other, _)| other != uid).filter_map(|(other, _)| by_uid.get(other.as_str()));
        // An exemption left by an earlier run may be what lets the other steps through.
        let level =
            if step.is_housekeeping() { usize::MAX } else { below.max().map_or(0, |level| level.saturating_add(1)) };
        by_uid.entry(uid).and_modify(|known| *known = level.max(*known)).or_insert(level);
    }
    all.iter().map(|it| by_uid[it.step.object().uid()]).collect()
}

fn skip_dependents(all: &mut [Executed]) {
    let mut setbacks: HashMap<StepKey, Outcome> =
        all.iter().filter_map(|it| Some((it.step.key(), it.setback?))).collect();
    for executed in all.iter_mut().filter(|it| it.is_pending()) {
        if let Some(setback) = executed.step.needs.iter().find_map(|needed| setbacks.get(needed)).copied() {
            executed.end(Status::Skipped, Some(setback), "a step that it depends on did not go through");
            setbacks.insert(executed.step.key(), setback);
        }
    }
}

/// Runs one object's steps in order, up to the first that does not go through. Returns how many it settled.
async fn run_unit(session: &Session<'_>, unit: Vec<&mut Executed>, pin: Pin) -> u64 {
    let Session { reader, writer, terminal, .. } = session;
    let mut latest: Option<Object> = None;
    let mut settled = 0;
    for executed in unit.into_iter().filter(|it| it.is_pending()) {
        let object = latest.take().unwrap_or_else(|| executed.step.object().clone());
        let action = executed.step.action().clone();
        let effect = match terminal.unless_interrupted(await_detours(session, &executed.step, &object)).await {
            None => {
                executed.end(Status::Skipped, Some(Outcome::Interrupted), "interrupted");
                continue;
            }
            Some(Some(refusal)) => Some(Effect::Refused(refusal)),
            Some(None) => terminal.with_grace(write::send(reader, writer, &action, &object, pin)).await,
        };
        match effect {
            Some(effect) => latest = executed.settle(effect),
            None => executed.end(
                Status::Failed,
                Some(Outcome::Interrupted),
                "interrupted before the server answered, so it may have been applied",
            ),
        }
        if executed.is_pending() || executed.setback.is_some() {
            break;
        }
        settled += 1;
    }
    settled
}

/// Dry-runs the write until its detours have taken effect, so that the real one is not mangled meanwhile.
async fn await_detours(session: &Session<'_>, step: &Step, object: &Object) -> Option<Refusal> {
    let detours = &step.remedy.detours;
    let started = Instant::now();
    while !detours.is_empty() {
        let refusal = write::rehearse(session.writer, step.action(), object).await.ok()??;
        let is_exempted = |name: &str| {
            detours.iter().any(|detour| matches!(detour, Detour::Exemption { webhook, .. } if webhook == name))
        };
        if write::is_harmless(&refusal, step.action(), object) {
            break;
        }
        if refusal.denier().is_some()
            || refusal.dead_webhook().is_some_and(|name| !is_exempted(name))
            || started.elapsed() > DETOUR_DELAY
        {
            return Some(refusal);
        }
        sleep(Duration::from_millis(150)).await;
    }
    None
}
