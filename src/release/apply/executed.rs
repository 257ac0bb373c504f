//! Accepted steps on their way through the executor, and how the end of one bears on the others.

use std::collections::HashMap;

use super::write::Effect;
use crate::client::Refusal;
use crate::error::Error;
use crate::model::{Action, Object, Outcome, Status};
use crate::release::plan::{Step, StepKey, priced_brackets};

pub struct Executed {
    pub step: Step,
    /// What its target comes to because of this step, if that did not go through.
    pub setback: Option<Outcome>,
    /// It was dropped because its price changed, and is to be offered again.
    pub is_asked_anew: bool,
    pub refusal: Option<Refusal>,
    pub error: Option<Error>,
    /// For a step that opens or closes a temporary change, the UIDs of the objects that take it.
    pub serves: Vec<String>,
}

impl Executed {
    pub fn pending(step: Step) -> Self {
        Self { step, setback: None, is_asked_anew: false, refusal: None, error: None, serves: Vec::new() }
    }

    pub fn is_pending(&self) -> bool {
        self.step.status == Status::Planned
    }

    /// It undoes a change of this run or an earlier one, and so has no bearing on whether a target goes.
    pub fn is_tidying(&self) -> bool {
        let is_opening = matches!(self.step.action(), Action::Exempt { .. } | Action::CreateNamespace);
        self.step.is_housekeeping() || !(self.step.is_main() || is_opening)
    }

    pub fn end(&mut self, status: Status, setback: Option<Outcome>, reason: impl Into<String>) {
        self.step.status = status;
        self.step.reason = Some(reason.into()).filter(|reason| !reason.is_empty());
        self.setback = setback;
    }

    pub fn interrupt(&mut self) {
        self.end(Status::Skipped, Some(Outcome::Interrupted), "interrupted");
    }

    /// Records the effect. Returns the object's new state, where that is known.
    pub fn settle(&mut self, effect: Effect, server: &str) -> Option<Object> {
        match effect {
            Effect::Done(now) => {
                self.end(Status::Done, None, "");
                return now;
            }
            Effect::Needless => self.end(Status::Skipped, None, "it was no longer needed"),
            Effect::Conflict(_) => {}
            Effect::Contested(why) => self.end(Status::Failed, Some(Outcome::Changed), why),
            Effect::Failed { failure, may_have_landed } => {
                let doubt = if may_have_landed { "it may or may not have been applied: " } else { "" };
                self.end(Status::Failed, Some(Outcome::Failed), format!("{doubt}{failure}"));
                self.error = Some(failure.into_error(&format!("write to {}", self.step.object()), server));
            }
            Effect::Refused(refusal) => {
                self.end(Status::Failed, Some(Outcome::NotPermitted), refusal.to_string());
                self.refusal = Some(refusal);
            }
        }
        None
    }
}

/// The steps of one round, between those that open and close their temporary changes. `closing[i]` undoes `opening[i]`.
pub struct Batch {
    pub opening: Vec<Executed>,
    pub main: Vec<Executed>,
    pub closing: Vec<Executed>,
}

impl Batch {
    pub fn of(main: Vec<Executed>) -> Self {
        let pending: Vec<&Step> = main.iter().filter(|it| it.is_pending()).map(|it| &it.step).collect();
        let brackets = priced_brackets(&pending);
        let pairs = brackets.into_iter().map(|bracket| {
            let serving = |step| Executed { serves: bracket.uids.clone(), ..Executed::pending(step) };
            (serving(bracket.opening), serving(bracket.closing))
        });
        let (opening, closing) = pairs.unzip();
        Self { opening, main, closing }
    }

    pub fn all(&self) -> impl Iterator<Item = &Executed> {
        self.opening.iter().chain(&self.main).chain(&self.closing)
    }

    pub fn into_vec(self) -> Vec<Executed> {
        self.opening.into_iter().chain(self.main).chain(self.closing).collect()
    }
}

/// For each step, how many rounds of writes to other objects must come first.
pub fn levels(all: &[Executed]) -> Vec<usize> {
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

pub fn skip_dependents(all: &mut [Executed]) {
    let mut setbacks: HashMap<StepKey, Outcome> =
        all.iter().filter_map(|it| Some((it.step.key(), it.setback?))).collect();
    for executed in all.iter_mut().filter(|it| it.is_pending()) {
        if let Some(setback) = executed.step.needs.iter().find_map(|needed| setbacks.get(needed)).copied() {
            executed.end(Status::Skipped, Some(setback), "a step that it depends on did not go through");
            setbacks.insert(executed.step.key(), setback);
        }
    }
}
