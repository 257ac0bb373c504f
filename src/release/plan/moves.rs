//! Chooses and orders the writes: leaves first, and none where a controller can finish the job.

use std::time::Duration;

use indexmap::IndexMap;

use crate::model::{Action, Blocker, Cause, Diagnosis, Hold, Object, Remedy, group_by, lead};

/// Identifies a write across diagnoses: the object's UID and the action.
pub type StepKey = (String, Action);

/// A write that has yet to be priced. It can be tried as a dry run, but only a `Step` can be offered or run.
#[derive(Debug, Clone)]
pub struct Move {
    pub remedy: Remedy,
    pub cause: Cause,
    /// The summary of the blocker that it acts on. Empty for a temporary change.
    pub why: String,
    /// The holds of the locks that it goes past.
    pub(super) overruled: Vec<Hold>,
    /// The writes without which this one is pointless or harmful. Those on other objects run first.
    pub needs: Vec<StepKey>,
    /// For a repair, the UIDs of the objects that it should free.
    pub cures: Vec<String>,
    /// Equal for the locks that one controller has left, on objects of any type.
    pub(super) controller: Option<String>,
}

impl Move {
    pub fn new(remedy: Remedy, cause: Cause) -> Self {
        Self {
            remedy,
            cause,
            why: String::new(),
            overruled: Vec::new(),
            needs: Vec::new(),
            cures: Vec::new(),
            controller: None,
        }
    }

    fn past(lock: &Blocker, hold: Hold) -> Option<Self> {
        let controller = lock.key.controller().map(str::to_owned);
        Some(Self {
            overruled: Vec::from_iter([hold].into_iter().chain(lock.also)),
            controller,
            why: lock.summary.clone(),
            ..Self::new(lock.remedy.clone()?, lock.cause())
        })
    }

    pub fn object(&self) -> &Object {
        &self.remedy.object
    }

    pub fn action(&self) -> &Action {
        &self.remedy.action
    }

    pub fn key(&self) -> StepKey {
        (self.object().uid().to_owned(), self.action().clone())
    }

    /// Set where it cuts short something that is progressing: the time until that is decided.
    pub fn decided_in(&self) -> Option<Duration> {
        let left = |hold: &Hold| if let Hold::Progressing { left } = hold { Some(*left) } else { None };
        self.overruled.iter().filter_map(left).max()
    }

    /// Not one of the writes that open and close a temporary change.
    pub fn is_main(&self) -> bool {
        self.is_repair() || !matches!(self.cause, Cause::AdmissionWebhook | Cause::MissingNamespace)
    }

    pub fn is_repair(&self) -> bool {
        self.action().is_repair()
    }

    /// Tidies up after an earlier run, and has no bearing on the target.
    pub fn is_housekeeping(&self) -> bool {
        self.cause == Cause::Leftover
    }
}

/// With `only` not empty, the plan is to remove those finalizers from the target, and otherwise just to tidy up.
pub fn moves(diagnosis: &Diagnosis, only: &[String]) -> Vec<Move> {
    let mut moves = IndexMap::new();
    if only.is_empty() {
        // What hangs on a node that nobody deleted is only shown.
        add_level(diagnosis.blockers.iter().filter(|it| it.cause() != Cause::NodeContents), &mut moves);
    } else {
        let named = diagnosis.blockers.iter().filter(|lock| lock.finalizer().is_some_and(|name| only.contains(name)));
        let chosen = named.filter_map(|lock| Move::past(lock, bypassed_by(lock)));
        add_unit(merge(chosen.collect(), true), &[], &mut moves);
        add_level(diagnosis.blockers.iter().filter(|blocker| blocker.cause() == Cause::Leftover), &mut moves);
    }
    moves.into_values().collect()
}

/// The writes that take causes away. They stand in for the moves, and need nothing.
pub fn repairs(diagnosis: &Diagnosis) -> Vec<Move> {
    let mut repairs: IndexMap<(&str, &Action), Move> = IndexMap::new();
    for blocker in diagnosis.all_blockers() {
        for remedy in blocker.repairs() {
            let new = || Move { why: blocker.summary.clone(), ..Move::new(remedy.clone(), blocker.cause()) };
            repairs
                .entry((remedy.object.uid(), &remedy.action))
                .or_insert_with(new)
                .cures
                .push(blocker.object.uid.clone());
        }
    }
    repairs.into_values().collect()
}

/// Adds the moves for these blockers and all below them, and returns their keys.
fn add_level<'a>(blockers: impl IntoIterator<Item = &'a Blocker>, moves: &mut IndexMap<StepKey, Move>) -> Vec<StepKey> {
    let mut keys = Vec::new();
    for locks in group_by(blockers, |blocker| blocker.object.uid.as_str()) {
        let below: Vec<StepKey> = locks.iter().flat_map(|lock| add_level(&lock.below, moves)).collect();
        let is_due =
            |lock: &Blocker| !matches!(lock.hold, Hold::Chain | Hold::Blameless) || lock.cause() == Cause::Leftover;
        let remedies = locks.iter().filter(|lock| is_due(lock)).filter_map(|lock| lock.remedy.as_ref());
        let partners: Vec<&String> = remedies.flat_map(|remedy| &remedy.together).collect();
        let is_partner = |lock: &Blocker| lock.finalizer().is_some_and(|name| partners.contains(&name));
        let own = locks.iter().filter(|lock| is_due(lock) || is_partner(lock));
        let own: Vec<Move> = own.filter_map(|lock| Move::past(lock, lock.standing())).collect();
        keys.extend(add_unit(merge(own, locks.iter().any(|lock| is_partner(lock))), &below, moves));
        keys.extend(below);
    }
    keys
}

/// An object's moves stand or fall together: half of them would do their harm and release nothing.
/// Only a move that interrupts is optional to the others, since what it interrupts may be waiting for them.
fn add_unit(unit: Vec<Move>, below: &[StepKey], moves: &mut IndexMap<StepKey, Move>) -> Vec<StepKey> {
    let peers: Vec<(StepKey, bool)> = unit.iter().map(|it| (it.key(), it.decided_in().is_some())).collect();
    for it in unit {
        let key = it.key();
        let needed =
            peers.iter().filter(|(peer, interrupts)| *peer != key && (!interrupts || it.decided_in().is_some()));
        let needs = needed.map(|(peer, _)| peer).chain(below).cloned().collect();
        match moves.get_mut(&key) {
            // An object that two branches lead to answers to both.
            Some(known) => known.overruled.extend(it.overruled),
            None => drop(moves.insert(key, Move { needs, ..it })),
        }
    }
    peers.into_iter().map(|(key, _)| key).collect()
}

/// The hold that is overruled when the user picks this one finalizer.
fn bypassed_by(lock: &Blocker) -> Hold {
    let below: Vec<Hold> = lock.walk().iter().map(|it| it.standing()).collect();
    let among = |wanted: fn(&Hold) -> bool| below.iter().copied().find(wanted);
    match lock.hold {
        // It bypasses everything below it, not just the gravest.
        Hold::Chain => among(|it| *it == Hold::Protected)
            .or(among(|it| matches!(it, Hold::Undecided | Hold::Unknown)).and(Some(Hold::Undecided)))
            .or(among(|it| matches!(it, Hold::Progressing { .. })))
            .or(lead(&lock.below).map(|leader| leader.hold))
            .unwrap_or(Hold::Stuck),
        // Its controller has not had its turn yet.
        Hold::Blameless => Hold::Protected,
        hold => hold,
    }
}

/// One patch for all the finalizers that are alike in urgency, or with `as_one`, for all of them. Deletes come last.
fn merge(moves: Vec<Move>, as_one: bool) -> Vec<Move> {
    let alike = group_by(moves, |it| match it.action().finalizers() {
        [] => format!("{:?}", it.action()),
        _ => format!("{}|{}", it.action().name(), !as_one && it.decided_in().is_some()),
    });
    let mut merged: Vec<Move> = alike.into_iter().filter_map(|moves| moves.into_iter().reduce(absorb)).collect();
    merged.sort_by_key(|it| (it.action().finalizers().is_empty(), it.decided_in().is_some()));
    merged
}

fn absorb(mut first: Move, other: Move) -> Move {
    let Remedy { action, temporary_changes, refusal, patience, .. } = other.remedy;
    let remedy = &mut first.remedy;
    if let Action::RemoveFinalizers(names) | Action::Finalize(names) = &mut remedy.action {
        names.extend_from_slice(action.finalizers());
    }
    remedy.temporary_changes.extend(temporary_changes);
    remedy.refusal = remedy.refusal.take().or(refusal);
    remedy.patience = remedy.patience.max(patience);
    first.overruled.extend(other.overruled);
    first.controller = first.controller.filter(|own| Some(own) == other.controller.as_ref());
    first
}
