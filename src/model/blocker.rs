//! One thing that holds an object, and what holds that in turn.

use std::ops::Deref;
use std::time::Duration;

use indexmap::IndexSet;

use super::action::{Remedy, TemporaryChange};
use super::command::Command;
use super::evidence::{Advice, Evidence, Source, Summary};
use super::grouping::short_hash;
use super::key::{Cause, Key, error_digest};
use super::object::{Object, ObjectRef};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Stuck,
    Protected,
    /// Whether it is held on purpose, or being worked on, could not be read.
    Undecided,
    /// Something else that would decide it could not be read.
    Unknown,
    /// Nothing looks wrong. After `left` it has let go, or counts as stuck.
    Progressing {
        left: Duration,
    },
    /// It lets go when the blockers below it do.
    Chain,
    /// Shown, but not at fault.
    Blameless,
}

impl Hold {
    fn weight(self) -> (u8, Duration) {
        match self {
            Self::Stuck => (4, Duration::ZERO),
            Self::Protected => (3, Duration::ZERO),
            Self::Undecided | Self::Unknown => (2, Duration::ZERO),
            Self::Progressing { left } => (1, left),
            Self::Chain | Self::Blameless => (0, Duration::ZERO),
        }
    }
}

/// A blocker that has yet to be judged.
#[must_use]
pub struct Lock {
    object: ObjectRef,
    key: Key,
    label: String,
    in_general: Option<String>,
    remedy: Option<Remedy>,
    is_troubled: bool,
    is_vague: bool,
}

impl Lock {
    /// `finding` is the rule's typed finding, which gives the name of its variant.
    pub fn new(object: ObjectRef, cause: Cause, finding: impl Into<&'static str>, label: impl Into<String>) -> Self {
        let (culprit, error) = (String::new(), String::new());
        let key = Key { cause, finding: finding.into(), finalizer: None, culprit, error, spans_finalizers: false };
        Self { object, key, label: label.into(), in_general: None, remedy: None, is_troubled: false, is_vague: false }
    }

    /// A finalizer, with its removal as the remedy.
    pub fn finalizer(object: &Object, name: &str, cause: Cause, finding: impl Into<&'static str>) -> Self {
        let mut lock = Self::new(object.id(), cause, finding, format!("finalizer {name}"));
        lock.key.finalizer = Some(name.to_owned());
        lock.remedy(Remedy::remove_finalizer(object, name))
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    pub fn patience(self, patience: Duration) -> Self {
        Self { remedy: self.remedy.map(|remedy| remedy.after(patience)), ..self }
    }

    /// It is progressing, but with signs of trouble, so waiting may not be enough.
    pub fn troubled(self) -> Self {
        Self { is_troubled: true, ..self }
    }

    /// No cause was found, so a blocker that has one leads instead.
    pub fn vague(self) -> Self {
        Self { is_vague: true, ..self }
    }

    /// Names what has to be repaired, where that is not the object itself. Another culprit is another cause.
    pub fn culprit(mut self, culprit: &str) -> Self {
        self.key.culprit = short_hash(culprit);
        self
    }

    /// Like `culprit`, for a controller that is at fault for all its finalizers alike. Empty if it is not known.
    pub fn controller(mut self, identity: &str) -> Self {
        self.key.spans_finalizers = !identity.is_empty();
        self.culprit(identity)
    }

    pub fn error(mut self, message: &str) -> Self {
        self.key.error = error_digest(message, &self.object.name);
        self
    }

    /// Stands in for a summary that has names in it, where a group's members differ in those.
    pub fn in_general(self, summary: &str) -> Self {
        Self { in_general: Some(summary.into()), ..self }
    }

    pub fn is(self, hold: Hold, summary: impl Into<Summary>) -> Blocker {
        let Self { object, key, label, in_general, remedy, is_troubled, is_vague } = self;
        let (summary, evidence, advice, below) = (summary.into(), Vec::new(), Vec::new(), Vec::new());
        Blocker(Judgement {
            object,
            key,
            hold,
            also: None,
            label,
            summary: summary.in_full(),
            quoted: Some(summary).filter(|it| !it.words.is_empty()).map(Box::new),
            in_general,
            evidence,
            advice,
            remedy,
            is_troubled,
            is_vague,
            below,
        })
    }

    /// For a lock whose label says it all.
    pub fn stands(self, hold: Hold) -> Blocker {
        let summary = self.label.clone();
        self.is(hold, summary)
    }
}

#[derive(Debug, Clone)]
pub struct Judgement {
    pub object: ObjectRef,
    pub key: Key,
    pub hold: Hold,
    /// What its remedy overrules besides. Another finding gave the headline, but takes nothing off the price.
    pub also: Option<Hold>,
    /// Its line in the tree.
    pub label: String,
    /// Completes "… is stuck: ".
    pub summary: String,
    /// The same in its parts, if it has someone's words.
    quoted: Option<Box<Summary>>,
    pub in_general: Option<String>,
    pub evidence: Vec<Evidence>,
    pub advice: Vec<Advice>,
    /// The way past it. A chain uses it only for `--finalizer`.
    pub remedy: Option<Remedy>,
    pub is_troubled: bool,
    /// No cause was found.
    pub is_vague: bool,
    pub below: Vec<Blocker>,
}

/// A judged lock. It can be added to, but its hold, key and words are final, unless they are put in doubt.
#[derive(Debug, Clone)]
#[must_use]
pub struct Blocker(Judgement);

impl Deref for Blocker {
    type Target = Judgement;

    fn deref(&self) -> &Judgement {
        &self.0
    }
}

impl Blocker {
    pub fn evidence(mut self, more: impl IntoIterator<Item = Evidence>) -> Self {
        append(&mut self.0.evidence, more);
        self
    }

    pub fn note(self, source: Source, message: impl Into<String>) -> Self {
        self.evidence([Evidence::new(source, message)])
    }

    pub fn advice(mut self, more: impl IntoIterator<Item = Advice>) -> Self {
        append(&mut self.0.advice, more);
        self
    }

    pub fn advise(self, summary: impl Into<String>, commands: impl IntoIterator<Item = Command>) -> Self {
        self.advice([Advice::new(summary, commands)])
    }

    pub fn above(mut self, below: impl IntoIterator<Item = Self>) -> Self {
        append(&mut self.0.below, below);
        self
    }

    pub fn besides(mut self, holds: impl IntoIterator<Item = Hold>) -> Self {
        let is_priced = |hold: &Hold| matches!(hold, Hold::Protected | Hold::Undecided | Hold::Progressing { .. });
        let all = holds.into_iter().chain(self.also).filter(is_priced);
        self.0.also = all.max_by_key(|hold| hold.weight()).filter(|_| !is_priced(&self.hold));
        self
    }

    /// Adds what its remedy has to get round, or cannot.
    pub fn obstructed(mut self, temporary_changes: &[TemporaryChange], refusal: Option<&String>) -> Self {
        if let Some(remedy) = &mut self.0.remedy {
            remedy.temporary_changes.extend_from_slice(temporary_changes);
            remedy.refusal = remedy.refusal.take().or(refusal.cloned());
        }
        self
    }

    /// It rests on what is not known. Only what was said stays, and what is true in general.
    pub fn in_doubt(self, hold: Hold, summary: String) -> Self {
        let Judgement { object, key, label, mut evidence, remedy, below, is_vague, .. } = self.0;
        evidence.retain(|it| is_vague || it.is_primer || it.heading.is_some());
        let cause = if key.cause == Cause::Finalizer { key.cause } else { Cause::Unreadable };
        let mut lock =
            Lock::new(object, cause, "InDoubt", if key.finalizer.is_some() { label } else { summary.clone() });
        lock.key.finalizer = key.finalizer;
        lock.remedy(remedy).vague().is(hold, summary).evidence(evidence).above(below)
    }

    pub fn without_remedy(mut self) -> Self {
        self.0.remedy = None;
        self
    }

    pub fn map_below(mut self, change: impl FnOnce(Vec<Self>) -> Vec<Self>) -> Self {
        self.0.below = change(self.0.below);
        self
    }

    /// Its summary, without the words that it quotes.
    pub fn gist(&self) -> &str {
        self.quoted.as_ref().map_or(&self.summary, |it| &it.gist)
    }

    pub fn words(&self) -> Option<&str> {
        self.quoted.as_ref().map(|it| it.words.as_str())
    }

    pub fn cause(&self) -> Cause {
        self.key.cause
    }

    pub fn finalizer(&self) -> Option<&String> {
        self.key.finalizer.as_ref()
    }

    pub fn is_at_fault(&self) -> bool {
        self.hold != Hold::Blameless
    }

    /// Its hold, unless a policy denies its release: then that policy is what keeps the object there.
    pub fn standing(&self) -> Hold {
        let is_denial = |it: &Self| it.cause() == Cause::AdmissionDenial && it.object.uid == self.object.uid;
        if self.hold == Hold::Stuck && self.below.iter().any(is_denial) { Hold::Protected } else { self.hold }
    }

    /// What would take the cause away. A hold that is there on purpose has nothing to repair.
    pub fn repairs(&self) -> impl Iterator<Item = &Remedy> {
        let is_broken =
            matches!(self.hold, Hold::Stuck | Hold::Progressing { .. }) || self.cause() == Cause::NodeContents;
        self.advice.iter().filter(move |_| is_broken).filter_map(|advice| advice.repair.as_deref())
    }

    /// This blocker and all below it, parents first.
    pub fn walk(&self) -> Vec<&Self> {
        let mut all = vec![self];
        all.extend(self.below.iter().flat_map(Self::walk));
        all
    }
}

/// Leaves no room to grow, since a tree can have tens of thousands of blockers.
fn append<T>(all: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    all.extend(more);
    all.shrink_to_fit();
}

/// The blocker that decides the verdict: the gravest, then one with a cause, then the deepest of the first branch.
pub fn lead(blockers: &[Blocker]) -> Option<&Blocker> {
    let rank = |blocker: &&Blocker| (blocker.standing().weight(), !blocker.is_vague);
    let candidates = blockers.iter().filter(|blocker| blocker.is_at_fault()).filter_map(|blocker| {
        let own = Some(blocker).filter(|blocker| blocker.hold != Hold::Chain);
        own.into_iter().chain(lead(&blocker.below)).max_by_key(rank)
    });
    candidates.rev().max_by_key(rank)
}

/// Equal for sets of blockers that have the same causes in the same places.
pub fn shape<'a>(blockers: impl IntoIterator<Item = &'a Blocker>) -> String {
    let shape_of = |it: &Blocker| {
        format!(
            "{}|{}|{:?}|{}",
            it.object.ty.qualified(),
            it.key.id(),
            [Some(it.hold), it.also].map(|it| it.map(|it| it.weight().0)),
            shape(&it.below)
        )
    };
    short_hash(&Vec::from_iter(IndexSet::<String>::from_iter(blockers.into_iter().map(shape_of))).concat())
}
