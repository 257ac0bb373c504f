//! Tells by what a server always fills in that a person has cut an object short.

use serde_json::Value;

use crate::model::{Json, Meta, ResourceType};

/// What a support bundle puts in the place of a value.
pub const REDACTED: &str = "***";

/// By kind, the parts that rules read and that every such object has.
const PARTS: [(&str, &str); 9] = [
    ("Pod", "spec spec.containers status status.phase"),
    ("Node", "spec status status.conditions"),
    ("PersistentVolume", "spec spec.persistentVolumeReclaimPolicy status status.phase"),
    ("Deployment StatefulSet DaemonSet", "spec spec.selector status"),
    ("CustomResourceDefinition", "spec spec.names spec.versions"),
    ("VolumeAttachment", "spec spec.source status"),
    ("Service Job APIService", "spec status"),
    ("PersistentVolumeClaim Namespace Lease", "spec"),
    ("Event", "involvedObject"),
];

/// Completes "the file lacks …". `is_alone`: it is no item of a list, which people seldom edit.
pub fn lack(ty: &ResourceType, meta: &Meta, object: &Value, is_alone: bool) -> Option<String> {
    let (kind, grace) = (if ty.is_built_in() { ty.kind.as_str() } else { "" }, meta.deletion_grace_period_seconds);
    let usual = PARTS.iter().find(|(kinds, _)| kinds.split(' ').any(|it| it == kind)).map_or("", |(_, parts)| parts);
    let is_deleting = meta.deletion_timestamp.is_some();
    let implied = [
        // A custom resource need not have these, but nothing tells.
        ("spec", kind.is_empty() && is_alone),
        ("status", is_alone && (kind.is_empty() || kind == "Namespace")),
        ("metadata.namespace", ty.namespaced && !ty.is_guessed),
        ("spec.nodeName", kind == "Pod" && (grace > Some(0) || object.text("status.phase") == "Running")),
        ("spec.volumeName", kind == "PersistentVolumeClaim" && object.text("status.phase") == "Bound"),
        ("spec.claimRef", kind == "PersistentVolume" && object.text("status.phase") == "Bound"),
        ("metadata.deletionGracePeriodSeconds", kind == "Pod" && is_deleting),
        ("metadata.finalizers", is_deleting && kind != "Namespace" && grace <= Some(0)),
    ];
    let mut parts = usual.split_whitespace().chain(implied.into_iter().filter(|it| it.1).map(|it| it.0));
    parts.find(|part| object.at(part).is_null()).map(|part| format!("its {part}"))
}
