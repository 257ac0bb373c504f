//! A volume waits to be detached, and detaching needs the volume.

use super::finalizer;
use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::signals::quote;
use crate::inspect::storage::{self, ATTACHER_PREFIX};
use crate::model::{Blocker, Cause, Command, Hold, Json, Lock, Object, Source};
use crate::text::words::list;

/// Those of a volume. None if they could not be listed.
pub struct Attachments(Option<Vec<Object>>);

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Unreadable,
    Detaching,
    Attached,
    NeverAttached,
    VolumeGone,
}

fn has_failed(attachment: &Object) -> bool {
    !attachment.is_deleting()
        && !attachment.is_true("status.attached")
        && attachment.at("status.attachError").is_object()
}

impl Rule for Attachments {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        Self(storage::attachments_of(&case, case.object).await.ok())
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.0.iter().flatten().collect()
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        let is_attachers = context.name.starts_with(ATTACHER_PREFIX);
        match self.0.as_deref() {
            None => is_attachers.then_some(Finding::Unreadable),
            Some([]) => None,
            Some(all) if context.is_held_below() && all.iter().all(Object::is_deleting) => Some(Finding::Detaching),
            Some(all) if all.iter().all(has_failed) => is_attachers.then_some(Finding::NeverAttached),
            Some(_) => is_attachers.then_some(Finding::Attached),
        }
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::VolumeAttachment, finding);
        let all = self.0.iter().flatten();
        let attaching = |attachment: &Object| {
            let label = format!("attaches it to node {}", attachment.text("spec.nodeName"));
            Lock::new(attachment.id(), Cause::VolumeAttachment, finding, label).stands(Hold::Blameless)
        };
        match finding {
            Finding::Unreadable => lock.is(Hold::Undecided, "its VolumeAttachments could not be listed"),
            Finding::Detaching => lock.is(Hold::Chain, "it waits to be detached"),
            Finding::NeverAttached => {
                let failed = |attachment: &Object| {
                    let error = quote(Source::Status, "Its attachError says:", attachment.text("status.attachError.message"));
                    let label = format!("failed to attach it to node {}", attachment.text("spec.nodeName"));
                    Lock::new(attachment.id(), Cause::VolumeAttachment, finding, label).stands(Hold::Blameless).evidence([error])
                };
                lock.is(Hold::Stuck, "an attachment that failed is left over").above(all.clone().map(failed)).advise(
                    "Delete that attachment, and any pod that still waits for the volume. The attacher then lets go.",
                    all.map(|attachment| Command::kubectl("delete", &attachment.id())),
                )
            }
            _ => lock
                .in_general("it is still attached to a node")
                .is(
                    Hold::Protected,
                    format!("it is still attached to node {}", list(all.clone().map(|it| it.text("spec.nodeName")))),
                )
                .above(all.filter(|attachment| !attachment.is_deleting()).map(attaching))
                .advise("Stop the pods that use it on that node. Kubernetes then detaches it. If none does, delete the attachment.", []),
        }
    }
}

/// For a finalizer on a VolumeAttachment. It has the cleanup's facts only if the volume is gone.
pub struct Detachment(Option<Cleanup>);

impl Rule for Detachment {
    type Finding = Finding;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        let volume = case.object.text("spec.source.persistentVolumeName");
        let is_gone = !volume.is_empty() && matches!(case.get(&storage::volume_id(volume)).await, Ok(None));
        Self(if is_gone { Some(Cleanup::of(case, name).await) } else { None })
    }

    fn judge(&self, _: &RuleContext<'_>) -> Option<Finding> {
        self.0.as_ref().map(|_| Finding::VolumeGone)
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let volume = storage::volume_id(context.object.text("spec.source.persistentVolumeName"));
        context
            .lock(Cause::Finalizer, finding)
            .in_general("detaching needs its volume, which is already gone")
            .is(Hold::Stuck, format!("detaching needs {volume}, which is already gone"))
            .evidence(self.0.iter().flat_map(|cleanup| finalizer::evidence(cleanup, context)))
            .advise("Detach the disk in the storage system by hand, then release this object.", [])
    }
}
