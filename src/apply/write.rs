//! One write, and what can be concluded from its answer.

use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use crate::cluster::{Failure, Reader, Writer};
use crate::diagnose::Refusal;
use crate::model::{Action, Json, Object};
use crate::plan::{Pin, is_achieved, request};

/// Sends of one write that gets no usable answer.
const MAX_SENDS: usize = 3;
/// Tries of one step that meets conflicts.
pub const MAX_TRIES: usize = 6;
/// Tries with the write pinned to the exact state, before it is pinned to the UID and the finalizers alone.
const STRICT_TRIES: usize = 2;

pub fn pin(tries: usize) -> Pin {
    if tries < STRICT_TRIES { Pin::Version } else { Pin::Identity }
}

pub enum Effect {
    /// With the object as it is now, if it is known to be there still.
    Done(Option<Object>),
    /// It was gone, or already so, before the write.
    Needless,
    /// The object is no longer in the state that the write was pinned to.
    Conflict(Object),
    Refused(Refusal),
    /// Someone else's writes are in the way.
    Contested(&'static str),
    Failed {
        failure: Failure,
        may_have_landed: bool,
    },
}

impl Effect {
    pub fn failed(failure: Failure) -> Self {
        Self::Failed { failure, may_have_landed: false }
    }
}

pub async fn send(reader: &Reader, writer: &Writer, action: &Action, object: &Object, pin: Pin) -> Effect {
    let mut may_have_landed = false;
    let mut sends = 0;
    loop {
        sends += 1;
        let failure = match writer.send(request(action, object, pin)).await {
            Ok(reply) if is_undone(action, &reply) => return Effect::Refused(Refusal::Undone),
            Ok(reply) if reply.text("kind") == "Status" => return Effect::Done(None),
            Ok(reply) => match Object::parse(&object.ty, reply) {
                Ok(now) => return Effect::Done(Some(now)),
                Err(error) => error.into(),
            },
            Err(failure) => failure,
        };
        let refusal = refusal_in(&failure);
        let is_uncertain = refusal.is_none() && !matches!(failure.code(), Some(..500));
        may_have_landed |= is_uncertain;
        let settled = if may_have_landed { Effect::Done(None) } else { Effect::Needless };
        // Whatever the answer was, only a fresh read tells what is true now.
        let now = match (reader.afresh().get(&object.id()).await, refusal.clone()) {
            (Ok(now), _) => now,
            (Err(_), Some(refusal)) => return Effect::Refused(refusal),
            (Err(_), None) => return Effect::Failed { failure, may_have_landed },
        };
        match now {
            Some(now) if *action == Action::CreateNamespace => {
                return if is_achieved(action, &now) {
                    Effect::Done(Some(now))
                } else {
                    Effect::Contested("someone else has just created it")
                };
            }
            None if *action == Action::CreateNamespace => {}
            Some(now) if now.uid() != object.uid() => return settled,
            None => return settled,
            Some(now) if is_achieved(action, &now) => {
                return if may_have_landed { Effect::Done(Some(now)) } else { settled };
            }
            Some(now) if refusal.is_none() && now.meta.resource_version != object.meta.resource_version => {
                return Effect::Conflict(now);
            }
            Some(_) => {}
        }
        match refusal {
            Some(refusal) => return Effect::Refused(refusal),
            None if is_uncertain && sends < MAX_SENDS => sleep(Duration::from_millis(200)).await,
            // A request that timed out may still be on its way.
            None => return Effect::Failed { may_have_landed: matches!(failure, Failure::Timeout(_)), failure },
        }
    }
}

/// Tries the write as a server-side dry run. An error means that the try was inconclusive.
pub async fn rehearse(writer: &Writer, action: &Action, object: &Object) -> Result<Option<Refusal>, Failure> {
    match writer.rehearse(request(action, object, Pin::Identity)).await {
        Ok(Some(reply)) if is_undone(action, &reply) => Ok(Some(Refusal::Undone)),
        Ok(reply) => Ok(reply.and_then(|reply| mangling(action, object, &reply))),
        Err(failure) => refusal_in(&failure).map(Some).ok_or(failure),
    }
}

/// The failure as a verdict on the write itself, rather than on its timing or the connection.
fn refusal_in(failure: &Failure) -> Option<Refusal> {
    let message = failure.message();
    let refusal = Refusal::Failed(failure.clone());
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

fn is_undone(action: &Action, reply: &Value) -> bool {
    let has =
        |path: &str, names: &[String]| reply.texts(path).iter().any(|present| names.iter().any(|name| name == present));
    match action {
        Action::RemoveFinalizers(names) => has("metadata.finalizers", names),
        Action::Finalize(names) => has("spec.finalizers", names),
        // A server too old for match conditions drops them without an error.
        Action::Exempt { condition, .. } => !reply["webhooks"].to_string().contains(condition),
        _ => false,
    }
}

/// Changes that the patch did not ask for.
fn mangling(action: &Action, object: &Object, reply: &Value) -> Option<Refusal> {
    // Against a newer state, any difference may be someone else's write.
    if !matches!(action, Action::RemoveFinalizers(_))
        || reply.text("metadata.resourceVersion") != object.meta.resource_version
    {
        return None;
    }
    let fields = ["spec", "data", "metadata.labels", "metadata.annotations", "metadata.ownerReferences"];
    let changed: Vec<String> =
        fields.into_iter().filter(|path| reply.at(path) != object.at(path)).map(str::to_owned).collect();
    (!changed.is_empty()).then_some(Refusal::Mangled(changed))
}

/// Mangling does no harm to an object that the same write removes, nor where it only adds a label or a note.
pub fn is_harmless(refusal: &Refusal, action: &Action, object: &Object) -> bool {
    let has_other_lock = !object.grace_period().is_zero() || !object.items("spec.finalizers").is_empty();
    let is_last = !has_other_lock && object.meta.finalizers.iter().all(|name| action.finalizers().contains(name));
    let is_cosmetic = |field: &String| ["metadata.labels", "metadata.annotations"].contains(&field.as_str());
    matches!(refusal, Refusal::Mangled(fields) if is_last || fields.iter().all(is_cosmetic))
}
