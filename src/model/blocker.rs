//! One thing that holds an object, and what holds that in turn.

use std::time::Duration;

use serde::Serialize;

use super::{Command, Object, ObjectRef, Remedy, Risk};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Finalizer,
    HalfFinished,
    GracePeriod,
    NodeNotReady,
    NodeGone,
    Kubelet,
    NamespaceContent,
    ApiService,
    ConversionWebhook,
    CrdInstances,
    NotYetDeleted,
    Dependents,
    RecreatedDependents,
    OwnershipCycle,
    Orphan,
    InUse,
    BoundVolume,
    VolumeAttachment,
    NodeDrain,
    AdmissionWebhook,
    AdmissionDenial,
    InvalidObject,
    Forbidden,
    MissingNamespace,
    Leftover,
    JujuModel,
    Unreadable,
    Limit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Stuck,
    Protected,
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
            Self::Unknown => (2, Duration::ZERO),
            Self::Progressing { left } => (1, left),
            Self::Chain | Self::Blameless => (0, Duration::ZERO),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Event,
    Condition,
    Status,
    Spec,
    Metadata,
    Log,
    Controller,
    Lease,
    Related,
    Catalog,
    DryRun,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Evidence {
    pub source: Source,
    pub message: String,
    /// Introduces a message that is quoted from the cluster.
    pub heading: Option<String>,
    /// Stands in for a long message on the screen.
    pub brief: Option<String>,
}

impl Evidence {
    pub fn new(source: Source, message: impl Into<String>) -> Self {
        Self { source, message: message.into(), heading: None, brief: None }
    }
}

/// A proper fix, which is for a person to carry out.
#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    pub summary: String,
    pub commands: Vec<Command>,
}

impl Advice {
    pub fn new(summary: impl Into<String>, commands: impl IntoIterator<Item = Command>) -> Self {
        Self { summary: summary.into(), commands: commands.into_iter().collect() }
    }
}

#[derive(Debug, Clone)]
pub struct Blocker {
    pub cause: Cause,
    pub object: ObjectRef,
    pub hold: Hold,
    /// Its line in the tree.
    pub label: String,
    /// Completes "… is stuck: ". It holds no age and does not name the object, so that like cases group.
    pub summary: String,
    pub finalizer: Option<String>,
    pub evidence: Vec<Evidence>,
    pub advice: Vec<Advice>,
    pub blockers: Vec<Blocker>,
    /// The way past it. A chain uses it only for `--finalizer`.
    pub remedy: Option<Remedy>,
}

impl Blocker {
    pub fn new(cause: Cause, object: ObjectRef, label: impl Into<String>) -> Self {
        let label: String = label.into();
        Self {
            cause,
            object,
            hold: Hold::Blameless,
            summary: label.clone(),
            label,
            finalizer: None,
            evidence: Vec::new(),
            advice: Vec::new(),
            blockers: Vec::new(),
            remedy: None,
        }
    }

    /// A finalizer, with its removal as the remedy.
    pub fn for_finalizer(cause: Cause, object: &Object, name: &str) -> Self {
        Self {
            finalizer: Some(name.to_owned()),
            remedy: Some(Remedy::remove_finalizer(object, name)),
            ..Self::new(cause, object.id(), format!("finalizer {name}"))
        }
    }

    pub fn judge(&mut self, hold: Hold, summary: impl Into<String>) {
        self.hold = hold;
        self.summary = summary.into();
    }

    pub fn note(&mut self, source: Source, message: impl Into<String>) {
        self.evidence.push(Evidence::new(source, message));
    }

    pub fn advise(&mut self, summary: impl Into<String>, commands: impl IntoIterator<Item = Command>) {
        self.advice.push(Advice::new(summary, commands));
    }

    /// Adds a risk, and the sentence that explains it, to the remedy.
    pub fn costs(&mut self, risk: Risk, price: impl Into<String>) {
        if let Some(remedy) = &mut self.remedy {
            remedy.costs(risk, price);
        }
    }

    /// Adopts `below`, and becomes a chain if any of them is at fault. Returns whether it did.
    pub fn waits_for(&mut self, below: Vec<Self>, summary: impl Into<String>) -> bool {
        let is_chain = below.iter().any(|blocker| blocker.hold != Hold::Blameless);
        self.blockers.extend(below);
        if is_chain {
            self.judge(Hold::Chain, summary);
        }
        is_chain
    }

    /// This blocker and all below it, parents first.
    pub fn walk(&self) -> Vec<&Self> {
        let mut all = vec![self];
        all.extend(self.blockers.iter().flat_map(Self::walk));
        all
    }

    /// Equal for blockers with one cause, whichever object they are on.
    pub fn fingerprint(&self) -> String {
        let quoted = self.evidence.iter().find(|evidence| evidence.heading.is_some());
        let error = quoted.map(|evidence| evidence.brief.as_ref().unwrap_or(&evidence.message).as_str());
        // Names, and words with digits in them, are what differs between two reports of one error.
        let words = error.unwrap_or_default().split_whitespace();
        let error: String = words
            .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
            .filter(|word| !word.split(['/', '"', '\'', ':', ',', '=']).any(|part| part == self.object.name))
            .collect();
        format!("{:?}|{}|{}|{}|{error}", self.cause, self.hold.weight().0, self.label, self.summary)
    }
}

/// The blocker that decides the verdict: the gravest, and among equals the deepest of the first branch.
pub fn lead(blockers: &[Blocker]) -> Option<&Blocker> {
    let candidates = blockers.iter().filter(|blocker| blocker.hold != Hold::Blameless).filter_map(|blocker| {
        let own = Some(blocker).filter(|blocker| blocker.hold != Hold::Chain);
        own.into_iter().chain(lead(&blocker.blockers)).max_by_key(|blocker| blocker.hold.weight())
    });
    candidates.rev().max_by_key(|blocker| blocker.hold.weight())
}
