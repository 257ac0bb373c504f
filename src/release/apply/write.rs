//! One write, and what can be concluded from its answer.

use std::time::Duration;

use tokio::time::sleep;

use crate::client::{Failure, Reader, Refusal, Writer};
use crate::interrupt::Interrupt;
use crate::model::{Action, Json, Object};
use crate::release::plan::{Pin, is_achieved, request};

/// Sends of one write that gets no usable answer.
const MAX_SENDS: usize = 3;
/// Tries of one step that meets conflicts.
pub const MAX_TRIES: usize = 6;
/// Tries with the write pinned to the exact state, before it is pinned to the UID and the finalizers alone.
const STRICT_TRIES: usize = 2;

/// The way to the server.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub reader: &'a Reader,
    pub writer: &'a Writer,
    pub interrupt: &'a Interrupt,
    pub server: &'a str,
}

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
            Ok(reply) if Refusal::is_undone(action, &reply) => return Effect::Refused(Refusal::Undone),
            Ok(reply) if reply.text("kind") == "Status" && reply.text("apiVersion") == "v1" => {
                return Effect::Done(None);
            }
            Ok(reply) => match Object::parse(&object.ty, reply) {
                Ok(now) => return Effect::Done(Some(now)),
                Err(error) => error.into(),
            },
            Err(failure) => failure,
        };
        let refusal = Refusal::in_failure(&failure);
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
pub async fn dry_run(writer: &Writer, action: &Action, object: &Object) -> Result<Option<Refusal>, Failure> {
    match writer.dry_run(request(action, object, Pin::Identity)).await {
        Ok(Some(reply)) if Refusal::is_undone(action, &reply) => Ok(Some(Refusal::Undone)),
        Ok(reply) => Ok(reply.and_then(|reply| Refusal::mangling(action, object, &reply))),
        Err(failure) => Refusal::in_failure(&failure).map(Some).ok_or(failure),
    }
}
