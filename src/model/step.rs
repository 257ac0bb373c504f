//! A write that could release an object, with its price.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::{Cause, Object};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    /// Cleanup is skipped, so something may stay behind
    Leak,
    /// Cuts short work that is going on, or deletes something running
    Interrupt,
    /// Changes what other workloads rely on
    ClusterWide,
    /// Exempts the object from a broken webhook for a moment
    Admission,
    /// Can destroy data or start a second writer
    DataLoss,
}

impl fmt::Display for Risk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Leak => "leak",
            Self::Interrupt => "interrupt",
            Self::ClusterWide => "cluster-wide",
            Self::Admission => "admission",
            Self::DataLoss => "data-loss",
        })
    }
}

pub type Risks = BTreeSet<Risk>;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Action {
    RemoveFinalizers(Vec<String>),
    /// Removes entries of a namespace's `spec.finalizers`.
    Finalize(Vec<String>),
    Delete,
    ForceDelete,
    Exempt {
        condition: String,
        webhooks: Vec<String>,
        uids: Vec<String>,
    },
    /// Removes the match condition that `Exempt` added.
    Restore {
        condition: String,
    },
    CreateNamespace,
}

impl Action {
    pub fn name(&self) -> &'static str {
        match self {
            Self::RemoveFinalizers(_) => "remove-finalizer",
            Self::Finalize(_) => "finalize-namespace",
            Self::Delete => "delete",
            Self::ForceDelete => "force-delete",
            Self::Exempt { .. } => "exempt-from-webhook",
            Self::Restore { .. } => "restore-webhook",
            Self::CreateNamespace => "create-namespace",
        }
    }

    pub fn finalizers(&self) -> &[String] {
        match self {
            Self::RemoveFinalizers(names) | Self::Finalize(names) => names,
            _ => &[],
        }
    }
}

/// The request that carries out a step.
#[derive(Debug, Clone, PartialEq)]
pub struct Write {
    pub object: super::ObjectRef,
    pub method: http::Method,
    pub path: String,
    /// A JSON Patch, an object, or the options of a delete.
    pub body: serde_json::Value,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Leftover {
    pub what: String,
    pub id: String,
}

/// A change that must be in place while a write is made, and is undone afterwards.
#[derive(Debug, Clone)]
pub enum Detour {
    Exemption {
        configuration: Object,
        webhook: String,
    },
    /// `namespace` has no UID where it has yet to be recreated.
    Namespace {
        namespace: Object,
        risks: Risks,
        price: Vec<String>,
    },
}

#[derive(Debug, Clone)]
pub struct Remedy {
    pub action: Action,
    /// The object as it was shown.
    pub object: Object,
    pub risks: Risks,
    pub price: Vec<String>,
    pub leftovers: Vec<Leftover>,
    pub detours: Vec<Detour>,
    /// Finalizers that must go in the same patch.
    pub together: Vec<String>,
    /// Why the server will not take this write from this user.
    pub refusal: Option<String>,
    /// How long a controller gets to make this unnecessary, when it first comes up in the middle of a run.
    pub patience: Duration,
}

impl Remedy {
    pub fn new(action: Action, object: &Object) -> Self {
        Self {
            action,
            object: object.clone(),
            risks: Risks::new(),
            price: Vec::new(),
            leftovers: Vec::new(),
            detours: Vec::new(),
            together: Vec::new(),
            refusal: None,
            patience: Duration::ZERO,
        }
    }

    pub fn remove_finalizer(object: &Object, name: &str) -> Self {
        Self { patience: Duration::from_secs(15), ..Self::new(Action::RemoveFinalizers(vec![name.to_owned()]), object) }
    }

    pub fn costs(&mut self, risk: Risk, price: impl Into<String>) {
        self.risks.insert(risk);
        self.mention(price);
    }

    pub fn mention(&mut self, price: impl Into<String>) {
        let price: String = price.into();
        if !price.is_empty() && !self.price.contains(&price) {
            self.price.push(price);
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Planned,
    Done,
    Skipped,
    Failed,
}

/// Identifies a step across diagnoses: the object's UID and the action.
pub type StepKey = (String, Action);

#[derive(Debug, Clone)]
pub struct Step {
    pub remedy: Remedy,
    pub cause: Cause,
    /// Set where it cuts short something that is progressing: the time until that is decided.
    pub decided_in: Option<Duration>,
    /// The steps without which this one is pointless or harmful. Those on other objects run first.
    pub needs: Vec<StepKey>,
    pub status: Status,
    /// Why it was skipped or failed.
    pub reason: Option<String>,
}

impl Step {
    pub fn new(remedy: Remedy, cause: Cause) -> Self {
        Self { remedy, cause, decided_in: None, needs: Vec::new(), status: Status::Planned, reason: None }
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

    /// Not one of the steps that open and close a detour.
    pub fn is_main(&self) -> bool {
        !matches!(self.cause, Cause::AdmissionWebhook | Cause::MissingNamespace)
    }

    /// Tidies up after an earlier run, and has no bearing on the target.
    pub fn is_housekeeping(&self) -> bool {
        self.cause == Cause::Leftover
    }

    /// Its own risks, and those of its detours.
    pub fn risks(&self) -> Risks {
        let mut risks = self.remedy.risks.clone();
        for detour in &self.remedy.detours {
            match detour {
                Detour::Exemption { .. } => risks.extend([Risk::Admission]),
                Detour::Namespace { risks: more, .. } => risks.extend(more),
            }
        }
        risks
    }

    /// Equal for steps that one question can cover.
    pub fn likeness(&self) -> String {
        let kind = self.object().ty.qualified();
        format!("{kind}|{:?}|{:?}|{:?}|{:?}", self.cause, self.action(), self.risks(), self.remedy.refusal.is_some())
    }

    #[cfg(test)]
    pub fn ended(mut self, status: Status, reason: impl Into<String>) -> Self {
        self.status = status;
        self.reason = Some(reason.into());
        self
    }
}
