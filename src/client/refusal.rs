//! How the server turned a write down, or changed it on the way.

use serde_json::Value;

use super::failure::Failure;
use crate::model::{Action, Json, OUT_OF_SERVICE, Object, restarted_at};
use crate::text::words::list;

/// How a write, tried or real, went wrong.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    Failed(Failure),
    /// It was accepted, but the finalizer is still there.
    Undone,
    /// It was accepted with changes to these fields.
    Mangled(Vec<String>),
}

impl Refusal {
    /// The failure as a verdict on the write itself, rather than on its timing or the connection.
    pub fn in_failure(failure: &Failure) -> Option<Self> {
        let message = failure.message();
        let refusal = Self::Failed(failure.clone());
        let is_verdict = match failure.code()? {
            _ if refusal.dead_webhook().is_some() || refusal.denier().is_some() || failure.is_conversion() => true,
            403 => true,
            404 => failure.is_missing_namespace(),
            // A failed test of the patch has this code too, but names nothing.
            422 => message.contains(" is invalid"),
            400 => message.contains("cannot be handled"),
            500 => message.contains("operation does not apply") || message.contains("admission webhook \""),
            _ => false,
        };
        is_verdict.then_some(refusal)
    }

    /// Whether the reply to a write shows that it came to nothing.
    pub fn is_undone(action: &Action, reply: &Value) -> bool {
        let has = |path: &str, names: &[String]| {
            reply.texts(path).iter().any(|present| names.iter().any(|name| name == present))
        };
        match action {
            Action::RemoveFinalizers(names) => has("metadata.finalizers", names),
            Action::Finalize(names) => has("spec.finalizers", names),
            // A server too old for match conditions drops them without an error.
            Action::Exempt { condition, .. } => !reply["webhooks"].to_string().contains(condition),
            Action::Start => reply.number("spec.replicas") == Some(0),
            Action::Restart { was } => restarted_at(reply) == was,
            Action::Fence => !reply.at("spec.taints").to_string().contains(OUT_OF_SERVICE),
            _ => false,
        }
    }

    /// Changes that the patch did not ask for.
    pub fn mangling(action: &Action, object: &Object, reply: &Value) -> Option<Self> {
        // Against a newer state, any difference may be someone else's write.
        if !matches!(action, Action::RemoveFinalizers(_))
            || !object.is_whole()
            || reply.text("metadata.resourceVersion") != object.meta.resource_version
        {
            return None;
        }
        let fields = ["spec", "data", "metadata.labels", "metadata.annotations", "metadata.ownerReferences"];
        let changed: Vec<String> =
            fields.into_iter().filter(|path| reply.at(path) != object.at(path)).map(str::to_owned).collect();
        (!changed.is_empty()).then_some(Self::Mangled(changed))
    }

    /// Mangling does no harm to an object that the same write removes, nor where it only adds a label or a note.
    pub fn is_harmless(&self, action: &Action, object: &Object) -> bool {
        let has_other_lock = !object.grace_period().is_zero() || !object.items("spec.finalizers").is_empty();
        let is_last = !has_other_lock && object.meta.finalizers.iter().all(|name| action.finalizers().contains(name));
        let is_cosmetic = |field: &String| ["metadata.labels", "metadata.annotations"].contains(&field.as_str());
        matches!(self, Self::Mangled(fields) if is_last || fields.iter().all(is_cosmetic))
    }

    /// The webhook that could not be called.
    pub fn dead_webhook(&self) -> Option<&str> {
        between(self.message(), "failed calling webhook \"", "\"")
    }

    /// The webhook or policy that said no on purpose.
    pub fn denier(&self) -> Option<String> {
        Self::denier_in(self.message())
    }

    pub fn denier_in(message: &str) -> Option<String> {
        let message = Some(message).filter(|message| message.contains("denied"))?;
        let webhook = between(message, "admission webhook \"", "\"").map(|name| format!("the webhook {name}"));
        // A mutating policy does not give its kind.
        let policy = || between(message, "AdmissionPolicy '", "'").or(between(message, "policy '", "' with binding '"));
        webhook.or_else(|| policy().map(|name| format!("the policy {name}")))
    }

    /// Denied by RBAC, which words it so. Admission plugins use the same status.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.is_forbidden() && failure.message().contains(" resource \""))
    }

    pub fn is_missing_namespace(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.is_missing_namespace())
    }

    /// Numbers in a message vary from one try to the next, but a port can be all that tells two webhooks apart.
    pub fn is_like(&self, other: &Self) -> bool {
        let without_digits = |refusal: &Self| refusal.to_string().replace(|c: char| c.is_ascii_digit(), "");
        self == other || (self.dead_webhook().is_none() && without_digits(self) == without_digits(other))
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failed(failure) = self { Some(failure) } else { None }
    }

    pub fn message(&self) -> &str {
        self.failure().map_or("", Failure::message)
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Failed(failure) => failure.fmt(formatter),
            Self::Undone => formatter.write_str("the server accepted it, but the change was undone"),
            Self::Mangled(fields) => write!(formatter, "a webhook would also change its {}", list(fields)),
        }
    }
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
