//! What each step still needs, given the object as it is now. Each can be taken any number of times.

use http::Method;
use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use serde_json::{Value, json};

use super::bodies::user_name;
use super::plan::{Act, RescueStep};
use crate::inspect::storage::stores::{self, RETAIN, StoreKind};
use crate::model::{Action, Json, Object, ObjectRef, Write};
use crate::release::plan::{Pin, remove, request, test};

pub enum Next {
    Nothing,
    /// With whether more may be needed afterwards.
    Write(Write, bool),
    Wait(String),
    /// Its object is past help, which need not stop the rest.
    Skip(String),
    Stop(String),
}

pub fn set_policy(store: &ObjectRef, policy: &str) -> Value {
    set(&format!("/spec/{}", StoreKind::of_store(&store.ty).map_or("", |kind| kind.policy)), policy)
}

/// `user` names the claim.
pub fn reserve(old_claim: &str, user: Value) -> Vec<Value> {
    vec![test("/spec/claimRef/uid", old_claim), set("/spec/claimRef", user)]
}

pub fn creation(id: &ObjectRef, body: Value) -> Write {
    Write { object: id.clone(), method: Method::POST, path: id.ty.path(&id.namespace), body }
}

pub fn set(path: &str, value: impl Into<Value>) -> Value {
    json!({"op": "add", "path": path, "value": value.into()})
}

/// The JSON Patch of a step that is one, but for the test of the UID.
pub fn operations(act: &Act, object: &Object) -> Vec<Value> {
    match act {
        Act::Retain { .. } => vec![set_policy(&object.id(), RETAIN)],
        Act::Detach { owner } => {
            let found = object.meta.owner_references.iter().position(|it| it.uid == *owner);
            let path = found.map(|position| format!("/metadata/ownerReferences/{position}"));
            path.iter().flat_map(|path| [test(format!("{path}/uid"), owner), remove(path.clone())]).collect()
        }
        Act::Reserve { claim } => reserve(claim, user_name(object)),
        _ => Vec::new(),
    }
}

/// The releases that the object still needs, in order.
pub fn releases(object: &Object) -> Vec<Action> {
    let in_spec: Vec<String> = object.texts("spec.finalizers").into_iter().map(Into::into).collect();
    let all = [Action::RemoveFinalizers(object.meta.finalizers.clone()), Action::Finalize(in_spec)];
    all.into_iter().filter(|action| !action.finalizers().is_empty()).collect()
}

fn patch(object: &Object, operations: Vec<Value>) -> Next {
    let body = [test("/metadata/uid", object.uid())].into_iter().chain(operations).collect();
    Next::Write(Write { object: object.id(), method: Method::PATCH, path: object.id().path(), body }, false)
}

/// For the steps that write. `now` is whatever has the object's name.
pub fn next(RescueStep { act, object: id, .. }: &RescueStep, now: Option<&Object>) -> Next {
    let same = now.filter(|it| it.uid() == id.uid);
    match (act, same, now) {
        (Act::Retain { .. }, Some(store), _) if stores::policy(store) == RETAIN => Next::Nothing,
        (Act::Detach { .. }, Some(object), _) if object.is_deleting() => {
            Next::Skip(format!("{id} is being deleted already"))
        }
        (Act::Detach { .. }, Some(object), _) if operations(act, object).is_empty() => Next::Nothing,
        (Act::Reserve { claim }, Some(volume), _) if volume.text("spec.claimRef.uid") != claim => Next::Nothing,
        (Act::Retain { .. } | Act::Detach { .. } | Act::Reserve { .. }, Some(object), _) => {
            patch(object, operations(act, object))
        }
        (Act::Orphan, Some(owner), _) if !owner.has_finalizer("orphan") => {
            let body = json!({"apiVersion": "v1", "kind": "DeleteOptions", "propagationPolicy": "Orphan", "preconditions": {"uid": id.uid}});
            Next::Write(Write { object: id.clone(), method: Method::DELETE, path: id.path(), body }, false)
        }
        (Act::Release, Some(old), _) => {
            let action = releases(old).into_iter().next().unwrap_or(Action::Delete);
            Next::Write(request(&action, old, Pin::Identity), true)
        }
        (Act::Orphan, Some(_), _) | (Act::Release, None, _) => Next::Nothing,
        (Act::Recreate { .. }, Some(_), _) => Next::Wait(format!("the old {id} has not gone")),
        (Act::Recreate { body }, None, None) => Next::Write(creation(id, body.clone()), false),
        (Act::Recreate { body }, None, Some(other)) => adopt(other, body),
        (Act::Retain { .. } | Act::Detach { .. } | Act::Orphan, None, _) => Next::Skip(format!("{id} has gone")),
        _ => Next::Stop(format!("{id} has gone")),
    }
}

/// Someone else has made it again, as a StatefulSet does, or an earlier run whose answer was lost.
fn adopt(other: &Object, body: &Value) -> Next {
    let (wanted, has) = (body.text("spec.volumeName"), other.text("spec.volumeName"));
    if other.is_deleting() {
        return Next::Stop(format!("a new {other} is being deleted too"));
    } else if !has.is_empty() && !wanted.is_empty() && has != wanted {
        return Next::Stop(format!("something has made {other} again, on the volume {has} in place of {wanted}"));
    } else if other.text("spec.claimRef.name") != body.text("spec.claimRef.name") {
        return Next::Stop(format!("something has made another {other}"));
    }
    let mut operations = Vec::new();
    for field in ["labels", "annotations"] {
        let mut merged = body["metadata"][field].clone();
        json_patch::merge(&mut merged, other.at("metadata").get(field).unwrap_or(&json!({})));
        if merged != other.at("metadata")[field] && merged != json!({}) {
            operations.push(set(&format!("/metadata/{field}"), merged));
        }
    }
    if other.meta.owner_references.is_empty() && !body.items("metadata.ownerReferences").is_empty() {
        operations.push(set("/metadata/ownerReferences", body.items("metadata.ownerReferences")));
    }
    if other.ty.is::<PersistentVolumeClaim>() && has.is_empty() && !wanted.is_empty() {
        operations.push(set("/spec/volumeName", wanted));
    }
    if operations.is_empty() {
        return Next::Nothing;
    }
    operations.push(set("/metadata/resourceVersion", other.meta.resource_version.as_str()));
    patch(other, operations)
}
