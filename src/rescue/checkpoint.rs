//! Keeps a plan in the cluster while its object does not exist, so that another machine can finish it. It is a Secret in
//! kube-system, since it has the object's body, and since whoever can write it decides what is created.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use super::plan::Rescue;
use super::receipt;
use super::stored::StoredRef;
use super::writes::{creation, set};
use crate::client::{Query, Read, Reader, Writer};
use crate::model::{Json, Object, ObjectRef, ResourceType, Write, short_hash};

pub const NAMESPACE: &str = "kube-system";
const LABEL: [&str; 2] = ["app.kubernetes.io/managed-by", "kubectl-unstick"];
const TYPE: &str = "kubectl-unstick/rescue";

fn encoded(rescue: &Rescue) -> String {
    let plan = json!({"apiVersion": "unstick/v1", "rescue": rescue, "bodies": receipt::bodies([rescue])});
    STANDARD.encode(plan.to_string())
}

/// One that is there already is of an earlier try at the same deletion.
pub async fn create(writer: &Writer, rescue: &Rescue) -> Read<ObjectRef> {
    let name =
        format!("kubectl-unstick-rescue-{}", short_hash(&rescue.released().next().unwrap_or(&rescue.target).uid));
    let id = ObjectRef::new(&ResourceType::of::<Secret>(), NAMESPACE, &name);
    let metadata =
        json!({"name": name, "labels": {LABEL[0]: LABEL[1]}, "annotations": {TYPE: rescue.target.seen_from("")}});
    let body = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": TYPE, "data": {"plan": encoded(rescue)}});
    match writer.send(creation(&id, body)).await {
        Err(failure) if failure.code() != Some(409) => Err(failure),
        _ => Ok(id),
    }
}

/// So that a checkpoint which is left behind never has an object made a second time.
pub async fn update(writer: &Writer, id: &ObjectRef, rescue: &Rescue) -> Read<()> {
    let body = json!([set("/data/plan", encoded(rescue))]);
    writer.send(Write { object: id.clone(), method: Method::PATCH, path: id.path(), body }).await.map(drop)
}

pub async fn delete(writer: &Writer, id: &ObjectRef) -> Read<()> {
    let body = json!({"apiVersion": "v1", "kind": "DeleteOptions"});
    match writer.send(Write { object: id.clone(), method: Method::DELETE, path: id.path(), body }).await {
        Err(failure) if !failure.is_not_found() => Err(failure),
        _ => Ok(()),
    }
}

pub async fn all(reader: &Reader) -> Read<Vec<Rescue>> {
    let query = Query::within(NAMESPACE).labels(LABEL.join("="));
    let secrets = reader.list(&ResourceType::of::<Secret>(), &query).await?;
    let read = |secret: &Object| {
        let plan: Value = serde_json::from_slice(&STANDARD.decode(secret.text("data.plan")).ok()?).ok()?;
        Some(Rescue {
            checkpoints: vec![StoredRef(secret.id())],
            ..receipt::load(&plan["rescue"], plan.items("bodies"))?
        })
    };
    Ok(secrets.iter().filter(|it| it.text("type") == TYPE).filter_map(read).collect())
}
