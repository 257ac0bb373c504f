//! Objects as they must be given to the server to exist again.

use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Service};
use serde_json::{Value, json};

use crate::model::{Json, Object, Rescue, is_container};

pub const REBUILD_FILE: &str = "rebuild.json";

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

/// What `kubectl create -f` needs once the deletion is over. What a controller makes is left to it.
pub fn rebuild_list(rescue: &Rescue) -> Value {
    let target = &rescue.target;
    let goes = |it: &Object| {
        it.is_deleting()
            || it.ty.qualified() == target.name
            || (target.ty.is::<Namespace>() && it.namespace() == target.name)
    };
    let is_made_anyway = |it: &Object| {
        let is_given =
            (it.ty.is_kind("", "ServiceAccount") && it.name() == "default") || it.name() == "kube-root-ca.crt";
        let is_derived = it.ty.is_kind("", "Endpoints") || it.text("type") == "kubernetes.io/service-account-token";
        let is_owned = it.controlling_owner().is_some() && !it.ty.is::<PersistentVolumeClaim>();
        it.uid() != target.uid && (is_given || is_derived || is_owned || it.ty.is::<PersistentVolume>())
    };
    let mut objects: Vec<&Object> =
        rescue.objects.iter().filter(|it| it.is_whole() && goes(it) && !is_made_anyway(it)).collect();
    objects.sort_by_key(|it| (!is_container(it), it.ty.group == "apps" || it.ty.kind == "Pod"));
    let item = |object: &&Object| {
        let mut body = successor(object, &|_| true);
        if let Some(spec) = body.get_mut("spec").and_then(Value::as_object_mut) {
            let is_assigned = object.ty.is::<Service>() && object.text("spec.clusterIP") != "None";
            spec.retain(|key, _| !(is_assigned && key.starts_with("clusterIP")));
        }
        body
    };
    // A Job would run a second time.
    let items = objects.iter().filter(|it| it.uid() == target.uid || !it.ty.is_kind("batch", "Job"));
    json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(items.map(item))})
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
