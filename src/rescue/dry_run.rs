//! Tries, as dry runs, the writes that a rescue cannot stop between.

use futures::future::join_all;

use super::plan::{Act, Rescue, RescueStep};
use super::writes::{Next, creation, next, releases};
use crate::client::{Failure, Refusal};
use crate::model::Object;
use crate::release::apply::Channel;
use crate::release::plan::{Pin, request};

/// A try that meets a change to its object says nothing about the write.
const MAX_TRIES: usize = 4;

/// Why one of them would not go through. Whatever is not a clear yes counts as a no.
pub async fn obstacle(channel: Channel<'_>, rescue: &Rescue) -> Option<String> {
    let steps = rescue.steps.iter().filter(|it| !it.is_over());
    let tries = steps.map(async |step| match &step.act {
        Act::Recreate { body } => {
            let failure = channel.writer.dry_run(creation(&step.object, body.clone())).await.err()?;
            (!is_name_taken(&failure)).then(|| format!("the server would refuse the new {}: {failure}", step.object))
        }
        Act::Release | Act::Reserve { .. } => {
            let refusal = change(channel, step, rescue.read(&step.object)?.clone()).await?;
            Some(format!("the server would refuse a change to {}: {refusal}", step.object))
        }
        _ => None,
    });
    join_all(tries).await.into_iter().flatten().next()
}

/// The name is looked at last, after authorization, validation, admission and quotas.
fn is_name_taken(failure: &Failure) -> bool {
    failure.code() == Some(409)
        && failure.message().contains("already exists")
        && Refusal::denier_in(failure.message()).is_none()
}

async fn change(channel: Channel<'_>, step: &RescueStep, mut object: Object) -> Option<Refusal> {
    for _ in 1..MAX_TRIES {
        let refusal = try_once(channel, step, &object).await?;
        match channel.reader.afresh().get_same(&step.object).await {
            Ok(None) => return None,
            Ok(Some(now)) if now.meta.resource_version != object.meta.resource_version => object = now,
            _ => return Some(refusal),
        }
    }
    try_once(channel, step, &object).await
}

async fn try_once(channel: Channel<'_>, step: &RescueStep, object: &Object) -> Option<Refusal> {
    if let (Act::Reserve { .. }, Next::Write(write, _)) = (&step.act, next(step, Some(object))) {
        return channel.writer.dry_run(write).await.err().map(Refusal::Failed);
    }
    for action in releases(object).iter().filter(|_| step.act == Act::Release) {
        match channel.writer.dry_run(request(action, object, Pin::Identity)).await {
            Ok(Some(reply)) if Refusal::is_undone(action, &reply) => return Some(Refusal::Undone),
            Ok(_) => {}
            Err(failure) => return Some(Refusal::Failed(failure)),
        }
    }
    None
}
