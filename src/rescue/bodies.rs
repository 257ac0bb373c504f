//! Objects as they must be given to the server to exist again.

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim};
use serde_json::{Value, json};

use crate::inspect::storage::stores::{self, GROUP_SNAPSHOT, RETAIN, StoreKind};
use crate::model::{Json, Object};

/// With these, a new claim would count as bound before it is.
const BINDING_MARKS: [&str; 2] = ["pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller"];

/// `is_doomed` says which owners to leave out, by UID.
pub fn successor(old: &Object, is_doomed: &dyn Fn(&str) -> bool) -> Value {
    let is_claim = old.ty.is::<PersistentVolumeClaim>();
    let annotations = old.annotations().filter(|(key, _)| !(is_claim && BINDING_MARKS.contains(key)));
    // These belong to the deletion, or to a copy that was under way.
    let is_passing = |name: &str| {
        ["foregroundDeletion", "orphan", "customresourcecleanup.apiextensions.k8s.io"].contains(&name)
            || name.ends_with("as-source-protection")
            || name.ends_with("cloning-protection")
    };
    let owners = old.meta.owner_references.iter().filter(|owner| !is_doomed(&owner.uid));
    let mut metadata = json!({
        "name": old.name(),
        "namespace": old.namespace(),
        "labels": old.meta.labels,
        "annotations": serde_json::Map::from_iter(annotations.map(|(key, value)| (key.to_owned(), value.into()))),
        "ownerReferences": Vec::from_iter(owners),
        "finalizers": Vec::from_iter(old.meta.finalizers.iter().filter(|name| !is_passing(name))),
    });
    if let Some(fields) = metadata.as_object_mut() {
        fields.retain(|_, value| ![json!(""), json!({}), json!([])].contains(value));
    }
    let mut body = json!({"apiVersion": old.ty.api_version(), "kind": old.ty.kind, "metadata": metadata});
    let rest =
        old.body.as_object().into_iter().flatten().filter(|(key, _)| !["metadata", "status"].contains(&key.as_str()));
    rest.for_each(|(key, value)| body[key] = value.clone());
    if old.ty.is::<Namespace>() || (old.ty.is::<PersistentVolume>() && !body["spec"].is_object()) {
        body["spec"] = json!({});
    }
    body
}

/// The fields of a volume's spec that its claim has too.
pub const SHARED_WITH_CLAIM: [&str; 4] = ["accessModes", "storageClassName", "volumeMode", "volumeAttributesClassName"];

/// A claim for a volume whose own has gone.
pub fn claim_for(volume: &Object) -> Value {
    // Without a class of its own, it would be given the default one.
    let mut spec = json!({"volumeName": volume.name(), "storageClassName": "", "resources": {"requests": volume.at("spec.capacity")}});
    for field in SHARED_WITH_CLAIM.into_iter().filter(|field| !volume.at("spec")[field].is_null()) {
        spec[field] = volume.at("spec")[field].clone();
    }
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": user_name(volume), "spec": spec})
}

/// A reference to its claim or snapshot that the next one of that name fits.
pub fn user_name(store: &Object) -> Value {
    json!({"namespace": stores::user_field(store, "namespace"), "name": stores::user_field(store, "name")})
}

/// A new content for the stored snapshot, and a snapshot that is bound to it. The old snapshot's source would have a
/// new snapshot taken, and the old content cannot be bound again. None where nothing was stored yet.
pub fn snapshot_pair(content: &Object, old: Option<&Object>) -> Option<[Value; 2]> {
    let (kind, handle) =
        (StoreKind::of_store(&content.ty)?, Some(stores::handle(content)).filter(|it| !it.is_empty())?);
    let source = if kind.group == GROUP_SNAPSHOT.group {
        let lists = ["status.volumeSnapshotInfoList", "status.volumeSnapshotHandlePairList"];
        let taken = lists.iter().flat_map(|list| content.items(list)).map(|it| it.text("snapshotHandle"));
        let members = IndexSet::<&str>::from_iter(
            taken.chain(content.texts("spec.source.groupSnapshotHandles.volumeSnapshotHandles")),
        );
        json!({"groupSnapshotHandles": {"volumeGroupSnapshotHandle": handle, "volumeSnapshotHandles": members}})
    } else {
        json!({"snapshotHandle": handle})
    };
    let name = format!("rescued-{}", content.uid());
    let user = old.map_or_else(|| user_name(content), |it| json!({"namespace": it.namespace(), "name": it.name()}));
    let mut new = successor(content, &|_| true);
    // The other annotations tell its controller that it is being made, or deleted.
    let secrets = content.annotations().filter(|(key, _)| key.contains("deletion-secret"));
    let secrets = serde_json::Map::from_iter(secrets.map(|(key, value)| (key.to_owned(), value.into())));
    new["metadata"] = json!({"name": name, "labels": content.meta.labels, "annotations": secrets});
    json_patch::merge(&mut new, &json!({"spec": {"source": null, kind.reference: null}}));
    json_patch::merge(&mut new, &json!({"spec": {"source": source, kind.reference: user, kind.policy: RETAIN}}));

    let blank = || json!({"apiVersion": content.ty.api_version(), "kind": kind.user, "metadata": user});
    let mut snapshot = old.map_or_else(blank, |old| successor(old, &|_| true));
    json_patch::merge(&mut snapshot, &json!({"metadata": {"finalizers": null}, "spec": {"source": null}}));
    json_patch::merge(&mut snapshot, &json!({"spec": {"source": {format!("v{}Name", &kind.store[1..]): name}}}));
    Some([new, snapshot])
}

/// A pod as its ReplicaSet would make it.
pub fn pod_of(set: &Object) -> Value {
    let (template, ty) = (set.at("spec.template"), &set.ty);
    let owner = json!({
        "apiVersion": ty.api_version(), "kind": ty.kind, "name": set.name(), "uid": set.uid(),
        "controller": true, "blockOwnerDeletion": true,
    });
    let mut metadata =
        json!({"generateName": format!("{}-", set.name()), "namespace": set.namespace(), "ownerReferences": [owner]});
    for field in
        ["labels", "annotations", "finalizers"].into_iter().filter(|field| !template["metadata"][field].is_null())
    {
        metadata[field] = template["metadata"][field].clone();
    }
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]})
}
