//! Turns a tree of blockers into ordered steps: leaves first, and no step where a controller can finish the job.

mod detours;
mod request;

use indexmap::IndexMap;

pub use detours::{brackets, with_detours};
pub use request::{Pin, commands, is_achieved, request};

use crate::model::{Action, Blocker, Cause, Diagnosis, Hold, Remedy, Risk, Step, StepKey, group_by, lead};

/// With `only` not empty, the plan is to remove those finalizers from the target and nothing else.
pub fn plan(diagnosis: &Diagnosis, only: &[String]) -> Vec<Step> {
    let mut steps = IndexMap::new();
    if only.is_empty() {
        add_level(&diagnosis.blockers, &mut steps);
    } else {
        let named = diagnosis
            .blockers
            .iter()
            .filter(|blocker| blocker.finalizer.as_ref().is_some_and(|name| only.contains(name)));
        let chosen: Vec<Step> = named.filter_map(|blocker| chosen_step(blocker, only)).collect();
        add_unit(merge(chosen, true), &[], &mut steps);
    }
    steps.into_values().collect()
}

/// Adds the steps for these blockers and all below them, and returns their keys.
fn add_level(blockers: &[Blocker], steps: &mut IndexMap<StepKey, Step>) -> Vec<StepKey> {
    let mut keys = Vec::new();
    for locks in group_by(blockers, |blocker| blocker.object.uid.as_str()) {
        let below: Vec<StepKey> = locks.iter().flat_map(|lock| add_level(&lock.blockers, steps)).collect();
        let is_due =
            |lock: &Blocker| !matches!(lock.hold, Hold::Chain | Hold::Blameless) || lock.cause == Cause::Leftover;
        let remedies = locks.iter().filter(|lock| is_due(lock)).filter_map(|lock| lock.remedy.as_ref());
        let partners: Vec<&String> = remedies.flat_map(|remedy| &remedy.together).collect();
        let is_partner = |lock: &Blocker| lock.finalizer.as_ref().is_some_and(|name| partners.contains(&name));
        let own: Vec<Step> = locks
            .iter()
            .filter(|lock| is_due(lock) || is_partner(lock))
            .filter_map(|lock| step(lock, lock.hold))
            .collect();
        keys.extend(add_unit(merge(own, locks.iter().any(|lock| is_partner(lock))), &below, steps));
        keys.extend(below);
    }
    keys
}

/// An object's steps stand or fall together: half of them would do their harm and release nothing.
/// Only a step that interrupts is optional to the others, since what it interrupts may be waiting for them.
fn add_unit(unit: Vec<Step>, below: &[StepKey], steps: &mut IndexMap<StepKey, Step>) -> Vec<StepKey> {
    let peers: Vec<(StepKey, bool)> = unit.iter().map(|step| (step.key(), step.decided_in.is_some())).collect();
    for mut step in unit {
        let key = step.key();
        let needed =
            peers.iter().filter(|(peer, interrupts)| *peer != key && (!interrupts || step.decided_in.is_some()));
        step.needs = needed.map(|(peer, _)| peer).chain(below).cloned().collect();
        if step.object().ty.kind == "Secret" {
            step.remedy.mention("The backup leaves out the Secret's values, so it cannot bring them back.");
        }
        // An object that two branches lead to carries the dangers of both.
        let Remedy { risks, price, .. } = step.remedy.clone();
        let remedy = &mut steps.entry(key).or_insert(step).remedy;
        remedy.risks.extend(risks);
        price.into_iter().for_each(|line| remedy.mention(line));
    }
    peers.into_iter().map(|(key, _)| key).collect()
}

fn step(blocker: &Blocker, hold: Hold) -> Option<Step> {
    let mut step = Step::new(blocker.remedy.clone()?, blocker.cause);
    match hold {
        Hold::Progressing { left } => {
            step.decided_in = Some(left);
            step.remedy.costs(Risk::Interrupt, "");
        }
        Hold::Protected => step.remedy.costs(Risk::Interrupt, ""),
        _ => {}
    }
    Some(step)
}

fn chosen_step(blocker: &Blocker, only: &[String]) -> Option<Step> {
    let below = blocker.walk();
    let hold = match blocker.hold {
        // It bypasses everything below it, not just the gravest.
        Hold::Chain if below.iter().any(|it| matches!(it.hold, Hold::Protected | Hold::Unknown)) => Hold::Protected,
        Hold::Chain => {
            let progressing = below.iter().map(|it| it.hold).find(|hold| matches!(hold, Hold::Progressing { .. }));
            progressing.or(lead(&blocker.blockers).map(|leader| leader.hold)).unwrap_or(Hold::Stuck)
        }
        // Its controller has not had its turn yet.
        Hold::Blameless => Hold::Protected,
        hold => hold,
    };
    let mut step = step(blocker, hold)?;
    let object = step.object().clone();
    for partner in step.remedy.together.clone().iter().filter(|name| object.has_finalizer(name) && !only.contains(name))
    {
        step.remedy.costs(Risk::DataLoss, format!("It should go together with {partner}: add --finalizer {partner}"));
    }
    Some(step)
}

/// One patch for all the finalizers that are alike in urgency, or with `as_one`, for all of them. Deletes come last.
fn merge(steps: Vec<Step>, as_one: bool) -> Vec<Step> {
    let alike = group_by(steps, |step| match step.action().finalizers() {
        [] => format!("{:?}", step.action()),
        _ => format!("{}|{}", step.action().name(), !as_one && step.decided_in.is_some()),
    });
    let mut merged: Vec<Step> = alike.into_iter().filter_map(|steps| steps.into_iter().reduce(absorb)).collect();
    merged.sort_by_key(|step| (step.action().finalizers().is_empty(), step.decided_in.is_some()));
    merged
}

fn absorb(mut step: Step, other: Step) -> Step {
    let Remedy { action, risks, price, leftovers, detours, refusal, patience, .. } = other.remedy;
    let remedy = &mut step.remedy;
    if let Action::RemoveFinalizers(names) | Action::Finalize(names) = &mut remedy.action {
        names.extend_from_slice(action.finalizers());
    }
    remedy.risks.extend(risks);
    price.into_iter().for_each(|line| remedy.mention(line));
    for leftover in leftovers {
        if !remedy.leftovers.contains(&leftover) {
            remedy.leftovers.push(leftover);
        }
    }
    remedy.detours.extend(detours);
    remedy.refusal = remedy.refusal.take().or(refusal);
    remedy.patience = remedy.patience.max(patience);
    step.decided_in = step.decided_in.max(other.decided_in);
    step
}

#[cfg(test)]
mod tests;
