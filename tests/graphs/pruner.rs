//! Stands in for a controller that deletes an inventory, as Flux does for a Kustomization.

use serde_json::{Value, json};

use crate::support::{Lab, Target};

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";
pub const PRUNES: &str = "finalizers.fluxcd.io";

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn entry(object: &Value) -> Value {
    let text = |pointer: &str| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let group = text("/apiVersion").rsplit_once('/').unwrap_or_default().0;
    json!({"id": format!("{}_{}_{group}_{}", text("/metadata/namespace"), text("/metadata/name"), text("/kind"))})
}

pub fn lists(manager: &Value, object: &Value) -> bool {
    each(&manager["metadata"]["finalizers"]).any(|it| it == PRUNES)
        && each(&manager["status"]["inventory"]["entries"]).any(|it| *it == entry(object))
}

/// Carries out the deletions of the managers among `all`. Returns whether there were any.
pub fn prune(lab: &Lab, all: &[Value]) -> bool {
    let is_due = |it: &&Value| {
        it["metadata"]["deletionTimestamp"].is_string() && each(&it["metadata"]["finalizers"]).any(|it| it == PRUNES)
    };
    let due = Vec::from_iter(all.iter().filter(is_due));
    for manager in &due {
        for object in all.iter().filter(|it| lists(manager, it) && it["metadata"]["deletionTimestamp"].is_null()) {
            let _ = lab.request("DELETE", &object.path(lab), &[], None);
        }
        let rest = Vec::from_iter(each(&manager["metadata"]["finalizers"]).filter(|it| *it != PRUNES));
        let metadata = json!({"finalizers": rest, "resourceVersion": manager["metadata"]["resourceVersion"]});
        let _ = lab.try_merge_patch(*manager, json!({"metadata": metadata}));
    }
    !due.is_empty()
}
