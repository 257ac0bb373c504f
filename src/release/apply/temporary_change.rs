//! Opens the temporary changes that writes need, and closes them again whatever has happened.
//!
//! No write in here is cut short by Ctrl-C, which would leave its outcome unknown.

use std::fs::File;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::executed::{Batch, Executed};
use super::write::{self, Channel, Effect, MAX_TRIES, pin};
use crate::change_lock;
use crate::client::Refusal;
use crate::error::Error;
use crate::model::{Action, Object, Status, TemporaryChange};
use crate::release::plan::{Pin, Step, is_achieved};

/// How long the API server gets to notice a changed webhook configuration or a new namespace.
const DELAY: Duration = Duration::from_secs(6);
/// A temporary change that stays open is worse than a slow exit, so closing outlasts a short outage.
const CLOSING_PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2)];

/// Stops at the first that does not open, and then skips the steps that needed any of them.
/// Returns the marks that tell other runs to leave them alone.
pub async fn open(channel: Channel<'_>, batch: &mut Batch) -> Vec<File> {
    const UNPREPARED: &str = "the step that prepares for it did not go through";
    let (mut setback, mut marks) = (None, Vec::new());
    for (opening, closing) in batch.opening.iter_mut().zip(&mut batch.closing) {
        if channel.interrupt.is_raised() {
            opening.interrupt();
        } else if setback.is_some() {
            opening.end(Status::Skipped, setback, "an earlier step did not go through");
        } else {
            marks.extend(mark(&closing.step));
            let effect = change(channel, opening.step.action(), opening.step.object()).await;
            if let (Some(created), Action::Delete) = (opening.settle(effect, channel.server), closing.step.action()) {
                closing.step.pin_to(created);
                marks.extend(mark(&closing.step));
            }
        }
        if opening.step.status == Status::Skipped && opening.setback.is_some() {
            closing.end(Status::Skipped, None, "there was nothing to undo");
        }
        setback = setback.or(opening.setback);
    }
    let unprepared =
        |it: &&mut Executed| setback.is_some() && it.is_pending() && !it.step.remedy.temporary_changes.is_empty();
    batch.main.iter_mut().filter(unprepared).for_each(|it| it.end(Status::Skipped, setback, UNPREPARED));
    marks
}

/// A namespace has no UID to go by until it has been created.
fn mark(closing: &Step) -> Option<File> {
    let uid = Some(closing.object().uid()).filter(|uid| !uid.is_empty())?;
    change_lock::mark(uid, closing.action().undoes())
}

pub async fn close(channel: Channel<'_>, batch: &mut Batch) {
    for closing in batch.closing.iter_mut().filter(|it| it.is_pending()) {
        let mut effect = change(channel, closing.step.action(), closing.step.object()).await;
        for pause in CLOSING_PAUSES {
            if matches!(effect, Effect::Failed { .. } | Effect::Contested(_)) {
                sleep(pause).await;
                effect = change(channel, closing.step.action(), closing.step.object()).await;
            }
        }
        closing.settle(effect, channel.server);
    }
    let tidying = batch.main.iter_mut().chain(&mut batch.closing).filter(|it| it.is_tidying());
    for it in tidying {
        if it.step.status == Status::Failed {
            it.error = Some(left_open(&it.step, channel.server));
        } else if it.setback.is_none() {
            change_lock::unmark(it.step.object().uid(), it.step.action().undoes());
        }
    }
}

fn left_open(step: &Step, server: &str) -> Error {
    let what = match step.action() {
        Action::Restore { condition } => format!("the match condition {condition} from {}", step.object()),
        _ => format!("the recreated {}", step.object()),
    };
    Error::new(format!("cannot remove {what} at {server}: {}", step.reason.as_deref().unwrap_or_default()))
        .hint(format!("{} may still be as this tool left it. Run the same command again to tidy up.", step.object()))
}

/// The write is derived anew from the object's current state, since others write to webhook configurations too.
async fn change(channel: Channel<'_>, action: &Action, planned: &Object) -> Effect {
    let Channel { reader, writer, .. } = channel;
    let mut object = planned.clone();
    if *action != Action::CreateNamespace {
        // A namespace whose creation got no answer has no known UID, but bears the mark.
        let is_ours = |now: &Object| match planned.uid() {
            "" => is_achieved(&Action::CreateNamespace, now),
            uid => now.uid() == uid,
        };
        match reader.afresh().get(&planned.id()).await {
            Ok(Some(now)) if is_ours(&now) && !is_achieved(action, &now) => object = now,
            Ok(_) => return Effect::Needless,
            // A delete needs only the UID, and someone may be allowed to delete a namespace but not to read it.
            Err(_) if *action == Action::Delete && !planned.uid().is_empty() => {
                return write::send(reader, writer, action, planned, Pin::Identity).await;
            }
            Err(failure) => return Effect::failed(failure),
        }
    }
    for tries in 0..MAX_TRIES {
        match write::send(reader, writer, action, &object, pin(tries)).await {
            Effect::Conflict(now) => object = now,
            effect => return effect,
        }
    }
    Effect::Contested("it keeps changing")
}

/// Dry-runs the write until its temporary changes have taken effect, so that the real one is not mangled meanwhile.
pub async fn await_effect(channel: Channel<'_>, step: &Step, object: &Object, opened: Instant) -> Option<Refusal> {
    let temporary_changes = &step.remedy.temporary_changes;
    let is_exempted = |name: &str| {
        temporary_changes
            .iter()
            .any(|change| matches!(change, TemporaryChange::Exemption { webhook, .. } if webhook == name))
    };
    while !temporary_changes.is_empty() {
        // Judged before the try, since a mute webhook takes longer than the delay to fail.
        let is_last = opened.elapsed() > DELAY;
        let refusal = write::dry_run(channel.writer, step.action(), object).await.ok()??;
        if refusal.is_harmless(step.action(), object) {
            break;
        }
        if is_last || refusal.denier().is_some() || refusal.dead_webhook().is_some_and(|name| !is_exempted(name)) {
            return Some(refusal);
        }
        sleep(Duration::from_millis(150)).await;
    }
    None
}
