//! Whether a dying namespace is still whole, and what it needs once it has been made again: to be let alone by its
//! controller, and to get its pods back.

use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1::Pod;

use super::bodies::pod_of;
use super::writes::{Next, creation};
use crate::client::{Query, Read, Reader};
use crate::model::{Json, Object, ObjectRef, ResourceType};
use crate::release::apply::Channel;
use crate::text::words::{count, list};

/// The first release that deletes a namespace's pods first by default.
const ORDERED_SINCE: u32 = 33;
/// The namespace controller lets five seconds pass before it acts, and then reports within a few more.
const UNTOUCHED_FOR: Duration = Duration::from_secs(4);
const REPORTS_WITHIN: Duration = Duration::from_secs(15);
/// A pass that finds a pod ends there. So while an old pod lasts, only a pass that is just beginning can do harm.
const WITH_A_WITNESS: Duration = Duration::from_secs(5);
/// Otherwise one may be going through the types, and a webhook can hold it up for 30 s.
const WITHOUT: Duration = Duration::from_secs(35);
/// What has gone from a namespace that is older than this was not taken by such a pass.
const LONG_OVER: Duration = Duration::from_secs(600);

pub enum Progress {
    /// Nothing but pods has been deleted, and those keep the controller from the rest.
    Whole,
    /// Its first pass has yet to tell.
    Starting,
    /// With why it cannot be called whole.
    Swept(String),
}

fn since(reader: &Reader, time: Option<jiff::Timestamp>) -> Duration {
    time.and_then(|time| reader.server_time().duration_since(time).try_into().ok()).unwrap_or_default()
}

/// `contents` has at least all its pods.
pub async fn progress(reader: &Reader, namespace: &Object, contents: &[Object]) -> Progress {
    let (pods, others): (Vec<&Object>, Vec<&Object>) = contents.iter().partition(|it| it.ty.is::<Pod>());
    let was_swept =
        |it: &&&Object| it.meta.owner_references.is_empty() && it.deletion_began() > namespace.deletion_began();
    // A pass that fails to delete a pod goes on with the rest. One that only fails to discover an API does not.
    let (conditions, failure) =
        (namespace.items("status.conditions"), namespace.condition("NamespaceDeletionContentFailure"));
    // A failure is stamped when it happens, and the rest of a report at the end of the pass.
    let first_report = conditions
        .iter()
        .filter(|it| it.text("status") == "False")
        .filter_map(|it| it.time("lastTransitionTime"))
        .min();
    let has_changed = failure
        .time("lastTransitionTime")
        .zip(first_report)
        .is_some_and(|(last, first)| last.as_second() - first.as_second() > 1);
    let has_failed = failure.text("status") == "True" || has_changed;
    let age = since(reader, namespace.deletion_began());
    let why = match (others.iter().find(was_swept), pods.iter().find(|pod| !pod.is_deleting())) {
        _ if !reader.minor_version().await.is_ok_and(|minor| minor >= ORDERED_SINCE) => {
            format!("only from Kubernetes 1.{ORDERED_SINCE} do its pods hold up the rest")
        }
        _ if pods.is_empty() => "it has no pod left to keep Kubernetes from the rest".into(),
        _ if has_failed => "Kubernetes failed to delete one of its objects, and went on with the rest".into(),
        (Some(swept), _) => format!("Kubernetes has gone on to delete {swept}"),
        (None, None) => return Progress::Whole,
        (None, Some(_)) if conditions.is_empty() && age < UNTOUCHED_FOR => return Progress::Whole,
        (None, Some(_)) if conditions.is_empty() && age < REPORTS_WITHIN => return Progress::Starting,
        (None, Some(pod)) => format!("{pod} is not being deleted, so Kubernetes may have gone on with the rest"),
    };
    Progress::Swept(why)
}

/// None if the old namespace can be let go now.
pub async fn objection(reader: &Reader, namespace: &Object) -> Read<Option<Next>> {
    let pods = reader.list(&ResourceType::of::<Pod>(), &Query::within(namespace.name()).metadata()).await?;
    Ok(match progress(reader, namespace, &pods).await {
        Progress::Whole => None,
        Progress::Starting => Some(Next::Wait("the namespace controller has not reported yet".into())),
        Progress::Swept(why) => Some(Next::Stop(why)),
    })
}

/// Whether there is anything to make it again for. Its controller leaves nothing.
pub async fn has_stranded(reader: &Reader, namespace: &str) -> bool {
    let scan = reader.contents(namespace).await;
    !scan.objects.is_empty() || scan.failures.iter().any(|(_, failure)| failure.is_silence())
}

/// A pass that began before the namespace was replaced goes on deleting in the new one. `pods` and `others` are UIDs.
pub async fn await_calm(channel: Channel<'_>, namespace: &ObjectRef, pods: &[String], others: &[String]) -> Read<Next> {
    let started = Instant::now();
    loop {
        let (elapsed, reader) = (started.elapsed(), channel.reader.afresh());
        let Some(new) = reader.get(namespace).await?.filter(|it| !it.is_deleting()) else {
            return Ok(Next::Stop(format!("{namespace} is being deleted again")));
        };
        if since(&reader, new.meta.creation_timestamp) > LONG_OVER {
            return Ok(Next::Nothing);
        }
        let scan = reader.contents(&namespace.name).await;
        let (going, gone): (Vec<Option<&Object>>, Vec<_>) = others
            .iter()
            .map(|uid| scan.with_uid(uid))
            .filter(|it| it.is_none_or(Object::is_deleting))
            .partition(Option::is_some);
        if let Some((_, failure)) =
            scan.failures.iter().find(|(_, failure)| failure.is_silence()).filter(|_| !gone.is_empty())
        {
            return Err(failure.clone());
        }
        if !(going.is_empty() && gone.is_empty()) {
            let losses = going
                .iter()
                .flatten()
                .map(ToString::to_string)
                .chain((!gone.is_empty()).then(|| count(gone.len(), "object")));
            return Ok(Next::Stop(format!(
                "the namespace controller was in the middle of a pass, and has so far deleted {}",
                list(losses)
            )));
        }
        let has_witness = pods.iter().any(|uid| scan.with_uid(uid).is_some_and(Object::is_deleting));
        if elapsed >= if has_witness { WITH_A_WITNESS } else { WITHOUT } {
            return Ok(Next::Nothing);
        }
        if channel.interrupt.unless_raised(tokio::time::sleep(Duration::from_millis(2500))).await.is_none() {
            return Ok(Next::Stop("interrupted".into()));
        }
    }
}

/// Should the set's controller make some as well, it then removes the surplus.
pub async fn refill(channel: Channel<'_>, set: &Object) -> Read<Next> {
    let ty = ResourceType::of::<Pod>();
    let all = channel.reader.afresh().list(&ty, &Query::within(set.namespace()).metadata()).await?;
    let live = all.iter().filter(|pod| pod.is_owned_by(set) && !pod.is_deleting()).count();
    let wanted = set.number("spec.replicas").and_then(|it| usize::try_from(it).ok()).unwrap_or_default();
    for _ in live..wanted {
        channel.writer.send(creation(&ObjectRef::new(&ty, set.namespace(), ""), pod_of(set))).await?;
    }
    Ok(Next::Nothing)
}
