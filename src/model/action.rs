//! A write that could release an object, or repair what holds it.

use std::time::Duration;

use super::object::{Object, ObjectRef};
use crate::text::words::{count, list_up_to};

/// Starts the name of every match condition that this tool adds to a webhook.
pub const EXEMPTION_PREFIX: &str = "kubectl-unstick/";
/// Marks a namespace that exists only so that its stranded objects can be released.
pub const RECREATED_ANNOTATION: &str = "kubectl-unstick/recreated";
/// Reports the Events about this tool's writes.
pub const EVENT_SOURCE: &str = "kubectl-unstick";
pub const RESTARTED_AT: &str = "kubectl.kubernetes.io/restartedAt";
pub const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";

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
    /// Scales a controller's workload from 0 to 1.
    Start,
    /// Gives a controller new pods, as `kubectl rollout restart` does. `was` is the time of the last such restart.
    Restart {
        was: String,
    },
    /// Gives a node the out-of-service taint.
    Fence,
    /// Deletes a webhook configuration.
    DropWebhooks,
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
            Self::Start => "start-controller",
            Self::Restart { .. } => "restart-controller",
            Self::Fence => "fence-node",
            Self::DropWebhooks => "remove-webhook-configuration",
        }
    }

    /// It takes the cause away, and leaves the deletion to Kubernetes and the controllers.
    pub fn is_repair(&self) -> bool {
        matches!(self, Self::Start | Self::Restart { .. } | Self::Fence | Self::DropWebhooks)
    }

    pub fn is_delete(&self) -> bool {
        matches!(self, Self::Delete | Self::ForceDelete | Self::DropWebhooks)
    }

    /// `subject` names the objects, or is empty where that goes without saying.
    pub fn describe(&self, subject: &str) -> String {
        let finalizers = |names: &[String]| {
            format!("finalizer{} {}", if names.len() == 1 { "" } else { "s" }, list_up_to(usize::MAX, names))
        };
        let from = if subject.is_empty() { String::new() } else { format!(" from {subject}") };
        let within = if subject.is_empty() { String::new() } else { format!(", in {subject}") };
        let subject = if subject.is_empty() { "it" } else { subject };
        match self {
            Self::RemoveFinalizers(names) => format!("Remove {}{from}", finalizers(names)),
            Self::Finalize(names) => format!("Remove {}{from} through /finalize", finalizers(names)),
            Self::Delete => format!("Delete {subject}"),
            Self::ForceDelete => format!("Force-delete {subject}"),
            Self::Exempt { webhooks, uids, .. } => {
                format!(
                    "Exempt {} from webhook{} {}{within}",
                    count(uids.len(), "object"),
                    if webhooks.len() == 1 { "" } else { "s" },
                    list_up_to(usize::MAX, webhooks)
                )
            }
            Self::Restore { .. } => format!("Remove the exemption{from}"),
            Self::CreateNamespace => format!("Recreate {subject}"),
            Self::Start => format!("Scale {subject} to 1"),
            Self::Restart { .. } => format!("Restart {subject}"),
            Self::Fence => format!("Fence {subject} with the out-of-service taint"),
            Self::DropWebhooks => format!("Remove {subject}"),
        }
    }

    /// Tells the temporary changes to one object apart, for an action that ends one.
    pub fn undoes(&self) -> &str {
        if let Self::Restore { condition } = self { condition } else { "" }
    }

    pub fn finalizers(&self) -> &[String] {
        match self {
            Self::RemoveFinalizers(names) | Self::Finalize(names) => names,
            _ => &[],
        }
    }
}

/// When a workload was last restarted, or nothing.
pub fn restarted_at(workload: &serde_json::Value) -> &str {
    workload["spec"]["template"]["metadata"]["annotations"][RESTARTED_AT].as_str().unwrap_or_default()
}

/// The request that carries out a step.
#[derive(Debug, Clone, PartialEq)]
pub struct Write {
    pub object: ObjectRef,
    pub method: http::Method,
    pub path: String,
    /// A JSON Patch, an object, or the options of a delete.
    pub body: serde_json::Value,
}

/// A change that must be in place while a write is made, and is undone afterwards.
#[derive(Debug, Clone)]
pub enum TemporaryChange {
    Exemption {
        configuration: Object,
        webhook: String,
    },
    /// It has no UID, as it has yet to be recreated.
    Namespace(Object),
}

/// An object's UID and an action's name, which is all that the server's refusals depend on.
pub type Subject = (String, &'static str);

/// The way past a blocker. It has no price: that depends on what the write does, not on why it is made.
#[derive(Debug, Clone)]
pub struct Remedy {
    pub action: Action,
    /// The object as it was shown.
    pub object: Object,
    pub temporary_changes: Vec<TemporaryChange>,
    /// Finalizers that must go in the same patch.
    pub together: Vec<String>,
    /// Why the server will not take this write from this user.
    pub refusal: Option<String>,
    /// How long a controller gets to make this unnecessary, when it first comes up in the middle of a run.
    pub patience: Duration,
}

impl Remedy {
    pub fn new(action: Action, object: &Object) -> Self {
        let (temporary_changes, together) = (Vec::new(), Vec::new());
        Self { action, object: object.clone(), temporary_changes, together, refusal: None, patience: Duration::ZERO }
    }

    pub fn remove_finalizer(object: &Object, name: &str) -> Self {
        Self::new(Action::RemoveFinalizers(vec![name.to_owned()]), object).after(Duration::from_secs(15))
    }

    #[must_use]
    pub fn after(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub fn subject(&self) -> Subject {
        (self.object.uid().to_owned(), self.action.name())
    }
}
