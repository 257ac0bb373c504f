//! Steps in the order in which they run, between those that open and close their temporary changes.

use super::moves::Move;
use super::step::{Step, exempting};
use super::temporary_changes::{Bracket, brackets};
use crate::model::Action;

pub fn priced_brackets(steps: &[&Step]) -> Vec<Bracket<Step>> {
    let priced = |planned: Move| {
        let is_in_it =
            |step: &&&Step| step.object().namespace() == planned.object().name() && !step.harms_of_change.is_empty();
        let harms = match planned.action() {
            Action::Exempt { .. } => vec![exempting()],
            Action::Delete => steps.iter().find(is_in_it).map(|step| step.harms_of_change.to_vec()).unwrap_or_default(),
            _ => Vec::new(),
        };
        Step::with(planned, harms)
    };
    let all = brackets(steps.iter().map(|step| -> &Move { step })).into_iter();
    all.map(|it| Bracket { opening: priced(it.opening), closing: priced(it.closing), uids: it.uids }).collect()
}

pub fn with_temporary_changes(steps: Vec<Step>) -> Vec<Step> {
    let brackets = priced_brackets(&Vec::from_iter(&steps));
    let (opening, closing): (Vec<Step>, Vec<Step>) = brackets.into_iter().map(|it| (it.opening, it.closing)).unzip();
    opening.into_iter().chain(steps).chain(closing).collect()
}
