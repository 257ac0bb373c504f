//! What hangs on a node that nobody has deleted: terminating pods, attachments, and what would block a drain.

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;

use super::rules::{pod, unexplained};
use super::walker;
use crate::client::Query;
use crate::inspect::nodes::drain;
use crate::inspect::nodes::host::Host;
use crate::inspect::nodes::machine::Machine;
use crate::inspect::{Case, storage, why};
use crate::model::{Advice, Blocker, Cause, Command, Hold, Json, Lock, Object, ResourceType};
use crate::text::words::{count, list};

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Finding {
    Down,
    Busy,
    Pinned,
    Attached,
}

/// One blocker with all of that below it, or none for a live node that has none of it.
pub async fn of(case: Case<'_>) -> Option<Blocker> {
    let (node, query) = (case.object, Query::default().field("spec.nodeName", case.object.name()));
    let ty = ResourceType::of::<Pod>();
    let (host, pods, pinned, attachments) = tokio::join!(
        Host::named(&case, node.name()),
        case.list(&ty, &query),
        pinned(case),
        storage::attachments_on(&case, node)
    );
    let hanging: Vec<Object> = pods.iter().flat_map(|all| all.iter()).filter(|it| it.is_deleting()).cloned().collect();
    let attachments = attachments.unwrap_or_default();
    let say = |number: usize, noun: &str, one: &str, many: &str| {
        (number > 0).then(|| format!("{} {}", count(number, noun), if number == 1 { one } else { many }))
    };
    let news = [
        host.is_dead().then(|| format!("it is {}", if host.is_fenced() { "fenced" } else { "down" })),
        pods.is_err().then(|| "its pods could not be listed".into()),
        say(hanging.len(), "pod", "is Terminating on it", "are Terminating on it"),
        say(attachments.len(), "volume", "is attached to it", "are attached to it"),
        say(pinned.len(), "pod", "would block a drain", "would block a drain"),
    ];
    let summary = Some(list(news.into_iter().flatten())).filter(|summary| !summary.is_empty())?;
    let release = ["kubectl", "unstick", "pods", "-A", "--field-selector", &format!("spec.nodeName={}", node.name())];
    let release = (!hanging.is_empty())
        .then(|| Advice::new("To release just the pods that hang:", [Command::new(release).within("")]));
    let finding = if host.is_dead() { Finding::Down } else { Finding::Busy };
    let lock = Lock::new(node.id(), Cause::NodeContents, finding, "what is on it").culprit(node.name());
    let blocker = lock
        .is(Hold::Blameless, summary)
        .above(pods.err().map(|failure| unexplained::unreadable(&node.id(), &why(&failure))))
        .above(walker::beside(&case, hanging).await)
        .above(attachments.iter().map(attached))
        .above(pinned);
    Some(pod::down(blocker, &host).advice(release))
}

fn attached(attachment: &Object) -> Blocker {
    let state = match attachment.is_true("status.attached") {
        _ if attachment.is_deleting() => "is being detached",
        true => "is attached",
        false => "is being attached",
    };
    let volume = attachment.text("spec.source.persistentVolumeName");
    let lock =
        Lock::new(attachment.id(), Cause::VolumeAttachment, Finding::Attached, format!("volume {volume} {state}"));
    lock.culprit(state).stands(Hold::Blameless)
}

async fn pinned(case: Case<'_>) -> Vec<Blocker> {
    let Ok(Some(machine)) = Machine::of(&case, case.object).await else { return Vec::new() };
    let checks = machine.undrained().map(async |pod| {
        let mut pins = drain::pins(&case, pod).await;
        pins.extend(pod.controlling_owner().is_none().then(|| "no controller would replace it".into()));
        let label = format!("would block a drain: {}", list(&pins));
        let lock = Lock::new(pod.id(), Cause::NodeDrain, Finding::Pinned, &label).culprit(&label);
        (!pins.is_empty()).then(|| lock.stands(Hold::Blameless))
    });
    join_all(checks).await.into_iter().flatten().collect()
}
