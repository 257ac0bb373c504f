//! Checks that accepted steps still mean what was shown, after time has passed or a write has met a conflict.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::apply::{Effect, Executed, Progress, Supervisor};
use super::consent::ALL_OR_NONE;
use super::plan::{Step, is_achieved};
use super::setting::Session;
use super::ui::{Busy, Task};
use crate::model::{Affected, Harm, HarmKind, Json, Object, ObjectRef, Outcome, Risks, Stake, Status, group_by};

/// Stands by while the steps of one round are carried out.
pub struct Supervision<'a> {
    pub session: &'a Session<'a>,
    /// The targets that the steps belong to.
    pub targets: Vec<ObjectRef>,
    /// All that the user has named, including what has gone since.
    pub named: &'a [ObjectRef],
    pub accepted: Vec<Step>,
    pub busy: RefCell<Option<Box<dyn Busy>>>,
}

impl Supervisor for Supervision<'_> {
    async fn reconsider(&self, steps: Vec<&mut Executed>) {
        let session = self.session;
        let mut steps: Vec<&mut Executed> = steps.into_iter().filter(|it| it.is_pending()).collect();
        let look = async {
            let reader = session.reader.renewed().await;
            let plans = session.fresh_steps(&reader, &self.targets, self.named, &self.accepted).await;
            (plans, reader.get_all(&steps.iter().map(|it| it.step.object().id()).collect::<Vec<_>>()).await)
        };
        let Some((plans, objects)) = session.interrupt.unless_raised(look).await else {
            return steps.iter_mut().for_each(|it| it.interrupt());
        };
        let (fresh, mut shown) = (by_object(&plans), Shown::in_all(&self.accepted));
        for (executed, now) in steps.iter_mut().zip(objects) {
            let uid = executed.step.object().uid().to_owned();
            match now {
                Err(failure) => drop(executed.settle(Effect::failed(failure), session.server)),
                Ok(None) => executed.end(Status::Skipped, None, "it is already gone"),
                Ok(Some(now)) if now.uid() != uid => {
                    executed.end(Status::Skipped, None, "it is gone; a new object has its name, and was not touched")
                }
                Ok(Some(now)) if is_achieved(executed.step.action(), &now) => {
                    drop(executed.settle(Effect::Needless, session.server))
                }
                Ok(Some(now)) => {
                    let fresh = fresh.get(uid.as_str()).map_or(&[][..], Vec::as_slice);
                    let Some(why) = shown.difference(&executed.step, fresh, &now) else {
                        executed.step.pin_to(now);
                        continue;
                    };
                    executed.is_asked_anew = session.will_ask()
                        && session.options.plan.is_none()
                        && fresh.iter().any(|it| it.decided_in().is_none());
                    let next = if executed.is_asked_anew { "" } else { ". Run again to see how they stand" };
                    let reason = format!("things have changed since it was shown: {why}{next}");
                    executed.end(Status::Skipped, Some(Outcome::Changed), reason);
                }
            }
        }
        if let Some(setback) = steps.iter().find_map(|it| it.setback).filter(|_| session.options.plan.is_some()) {
            steps
                .iter_mut()
                .filter(|it| it.is_pending())
                .for_each(|it| it.end(Status::Skipped, Some(setback), ALL_OR_NONE));
        }
    }

    fn note(&self, progress: Progress<'_>) {
        let ui = self.session.ui;
        match progress {
            Progress::Saved(folder) => ui.saved(folder),
            Progress::Began(steps) => drop(self.busy.replace(Some(ui.busy(Task::Releasing(steps))))),
            Progress::Settled(steps) => self.busy.borrow().iter().for_each(|busy| busy.advance(steps)),
            Progress::NoReceipt(error) => ui.warn(&error.message),
        }
    }
}

fn by_object(steps: &[Step]) -> HashMap<&str, Vec<&Step>> {
    group_by(steps, |step| step.object().uid()).into_iter().map(|unit| (unit[0].object().uid(), unit)).collect()
}

/// What the user has accepted. Harms move between the steps of a round as those are done, so they count for all.
struct Shown<'a> {
    steps: HashMap<&'a str, Vec<&'a Step>>,
    affected: HashSet<(&'static str, String)>,
    /// Lists that were found to hold no news.
    compared: HashSet<*const [Affected]>,
}

impl<'a> Shown<'a> {
    fn in_all(accepted: &'a [Step]) -> Self {
        let mut seen: HashSet<*const [Affected]> = HashSet::new();
        let harms = accepted.iter().flat_map(Step::harms).filter(|harm| seen.insert(Rc::as_ptr(&harm.affected)));
        let affected = harms.flat_map(|harm| harm.affected.iter().map(|it| mark(harm, it))).collect();
        Self { steps: by_object(accepted), affected, compared: HashSet::new() }
    }

    /// How a fresh plan for the step's object differs from it in a way that matters.
    fn difference(&mut self, step: &Step, fresh: &[&Step], now: &Object) -> Option<String> {
        let names = step.action().finalizers();
        let overlaps = |other: &&&Step| {
            other.action().name() == step.action().name()
                && (names.is_empty() || other.action().finalizers().iter().any(|name| names.contains(name)))
        };
        let twins: Vec<&&Step> = fresh.iter().filter(overlaps).collect();
        let is_there = |name: &String| now.has_finalizer(name) || now.texts("spec.finalizers").contains(&name.as_str());
        let is_due = |name: &String| twins.iter().any(|twin| twin.action().finalizers().contains(name));
        if twins.is_empty() || names.iter().any(|name| is_there(name) && !is_due(name)) {
            return Some("this is no longer the right fix".into());
        }
        let accepted = &self.steps[step.object().uid()];
        let accepted_risks: Risks = accepted.iter().flat_map(|step| step.risks()).collect();
        if let Some(risk) = twins.iter().flat_map(|twin| twin.risks()).find(|risk| !accepted_risks.contains(risk)) {
            return Some(format!("it now carries the risk {risk}"));
        }
        let mut leftovers = twins.iter().flat_map(|twin| twin.leftovers());
        if let Some(unseen) = leftovers.find(|it| !accepted.iter().any(|step| step.leftovers().contains(it))) {
            return Some(format!("it may now leave {} {} behind", unseen.what, unseen.id));
        }
        twins.iter().flat_map(|twin| twin.harms()).find_map(|harm| self.news_in(harm, step.object().namespace()))
    }

    fn news_in(&mut self, harm: &Harm, home: &str) -> Option<String> {
        if harm.kind == HarmKind::Finishes || self.compared.contains(&Rc::as_ptr(&harm.affected)) {
            return None;
        }
        let Some(unseen) = harm.affected.iter().find(|it| !self.affected.contains(&mark(harm, it))) else {
            self.compared.insert(Rc::as_ptr(&harm.affected));
            return None;
        };
        let verb = match harm.kind {
            HarmKind::DestroysDisk { .. } => "destroy",
            kind if kind.is_deletion() => "delete",
            _ => "affect",
        };
        Some(format!("it would now also {verb} {}", unseen.seen_from(home)))
    }
}

/// Plain dependents count by their type, since a controller may replace them every few seconds.
fn mark(harm: &Harm, affected: &Affected) -> (&'static str, String) {
    let is_plain = matches!(harm.kind, HarmKind::Deletes { stake: Stake::Nothing, .. });
    let identity = |object: &ObjectRef| if is_plain { object.ty.qualified() } else { object.uid.clone() };
    (harm.kind.into(), affected.objects().take(1).map(identity).collect())
}
