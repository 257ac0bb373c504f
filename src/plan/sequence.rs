//! Steps in the order in which they run, between those that open and close their detours.

use std::collections::HashSet;

use super::detours::{Bracket, brackets};
use super::moves::{Move, StepKey};
use super::step::{Step, exempting};
use crate::model::{Action, group_by};

pub fn priced_brackets(steps: &[&Step]) -> Vec<Bracket<Step>> {
    let priced = |planned: Move| {
        let is_in_it =
            |step: &&&Step| step.object().namespace() == planned.object().name() && !step.harms_of_detour.is_empty();
        let harms = match planned.action() {
            Action::Exempt { .. } => vec![exempting()],
            Action::Delete => steps.iter().find(is_in_it).map(|step| step.harms_of_detour.to_vec()).unwrap_or_default(),
            _ => Vec::new(),
        };
        Step::with(planned, harms)
    };
    let all = brackets(steps.iter().map(|step| -> &Move { step })).into_iter();
    all.map(|it| Bracket { opening: priced(it.opening), closing: priced(it.closing), uids: it.uids }).collect()
}

pub fn with_detours(steps: Vec<Step>) -> Vec<Step> {
    let brackets = priced_brackets(&Vec::from_iter(&steps));
    let (opening, closing): (Vec<Step>, Vec<Step>) = brackets.into_iter().map(|it| (it.opening, it.closing)).unzip();
    opening.into_iter().chain(steps).chain(closing).collect()
}

/// Like steps share a number. Gives how many numbers `shown` has, and those that `asked` comes to.
pub fn step_numbers(shown: &[Step], asked: &[&Step]) -> (usize, Vec<usize>) {
    let keys: HashSet<StepKey> = asked.iter().map(|step| step.key()).collect();
    let has_detour = asked.iter().any(|step| !step.remedy.detours.is_empty());
    let all = with_detours(shown.to_vec());
    let entries = group_by(&all, |step| step.likeness());
    let is_asked = |step: &&Step| keys.contains(&step.key()) || (has_detour && !step.is_main());
    let numbers = entries.iter().zip(1..).filter(|(entry, _)| entry.iter().any(is_asked)).map(|(_, number)| number);
    (entries.len(), numbers.collect())
}
