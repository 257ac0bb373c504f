//! What a namespace needs once it has been made again: to be let alone by its controller, and to get its pods back.

use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1::Pod;

use super::write::Channel;
use crate::cluster::{Query, Read, Reader};
use crate::model::{Json, Object, ObjectRef, ResourceType};
use crate::plan::rescue::{Next, creation, pod_of};
use crate::words::{count, list};

/// A pass that finds a pod ends there. So while an old pod lasts, only a pass that is just beginning can do harm.
const WITH_A_WITNESS: Duration = Duration::from_secs(5);
/// Otherwise one may be going through the types, and a webhook can hold it up for 30 s.
const WITHOUT: Duration = Duration::from_secs(35);

pub async fn has_pods(reader: &Reader, namespace: &str) -> Read<bool> {
    Ok(!reader.list(&ResourceType::of::<Pod>(), &Query::within(namespace).metadata().at_most(1)).await?.is_empty())
}

/// A pass that began before the namespace was replaced goes on deleting in the new one. `pods` and `others` are UIDs.
pub async fn await_calm(channel: Channel<'_>, namespace: &ObjectRef, pods: &[String], others: &[String]) -> Read<Next> {
    let started = Instant::now();
    loop {
        let (elapsed, reader) = (started.elapsed(), channel.reader.afresh());
        if reader.get(namespace).await?.is_none_or(|it| it.is_deleting()) {
            return Ok(Next::Stop(format!("{namespace} is being deleted again")));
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
