//! Keeps a plan in the cluster while its object does not exist, so that another machine can finish it. It is a Secret in
//! kube-system, since it has the object's body, and since whoever can write it decides what is created.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use super::plan::Rescue;
use super::receipt;
use super::writes::creation;
use crate::cluster::{Query, Read, Reader, Writer};
use crate::model::{Action, Json, Meta, Object, ObjectRef, ResourceType, short_hash};
use crate::plan::{Pin, request};

pub const NAMESPACE: &str = "kube-system";
const LABEL: [&str; 2] = ["app.kubernetes.io/managed-by", "kubectl-unstick"];
const TYPE: &str = "kubectl-unstick/rescue";

/// One that is there already is of an earlier try at the same deletion.
pub async fn create(writer: &Writer, rescue: &Rescue) -> Read<ObjectRef> {
    let old = rescue.released().next().unwrap_or(&rescue.target);
    let id = ObjectRef::new(
        &ResourceType::of::<Secret>(),
        NAMESPACE,
        &format!("kubectl-unstick-rescue-{}", short_hash(&old.uid)),
    );
    let plan = json!({"apiVersion": "unstick/v1", "rescue": rescue, "bodies": receipt::bodies([rescue])});
    let metadata =
        json!({"name": id.name, "labels": {LABEL[0]: LABEL[1]}, "annotations": {TYPE: rescue.target.seen_from("")}});
    let body = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": TYPE, "stringData": {"plan": plan.to_string()}});
    match writer.send(creation(&id, body)).await {
        Err(failure) if failure.code() != Some(409) => Err(failure),
        _ => Ok(id),
    }
}

pub async fn delete(writer: &Writer, id: &ObjectRef) -> Read<()> {
    let meta = Meta { name: id.name.clone(), namespace: id.namespace.clone(), ..Meta::default() };
    let mut write = request(&Action::Delete, &Object::from_meta(&id.ty, meta), Pin::Identity);
    write.body["preconditions"] = Value::Null;
    match writer.send(write).await {
        Err(failure) if !failure.is_not_found() => Err(failure),
        _ => Ok(()),
    }
}

/// Someone who may not read them has their receipts, and what the cluster itself shows.
pub async fn all(reader: &Reader) -> Vec<Rescue> {
    let query = Query::within(NAMESPACE).labels(LABEL.join("="));
    let secrets = reader.list(&ResourceType::of::<Secret>(), &query).await.unwrap_or_default();
    let read = |secret: &Object| {
        let plan: Value = serde_json::from_slice(&STANDARD.decode(secret.text("data.plan")).ok()?).ok()?;
        Some(Rescue { checkpoints: vec![secret.id()], ..receipt::load(&plan["rescue"], plan.items("bodies"))? })
    };
    secrets.iter().filter(|it| it.text("type") == TYPE).filter_map(read).collect()
}
