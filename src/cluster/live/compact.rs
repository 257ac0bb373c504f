//! Makes the objects of a list take less memory, since there can be tens of thousands of them.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(from = "Value")]
pub struct Compact(pub Value);

impl From<Value> for Compact {
    fn from(mut object: Value) -> Self {
        // An object with these is sent back whole to /finalize, and must not lose anything.
        if object["spec"]["finalizers"].is_null() {
            let entries = object.pointer_mut("/metadata/managedFields").and_then(Value::as_array_mut);
            entries.into_iter().flatten().filter_map(Value::as_object_mut).for_each(prune);
        }
        Self(tightened(object))
    }
}

/// A diagnosis asks who wrote which part and when, and who added a finalizer.
fn prune(entry: &mut Map<String, Value>) {
    entry.retain(|key, _| ["manager", "time", "subresource", "fieldsV1"].contains(&key.as_str()));
    let parts = entry.get_mut("fieldsV1").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for (key, below) in parts.filter_map(Value::as_object_mut).flatten() {
        if key != "f:finalizers" {
            *below = Value::Null;
        }
    }
}

/// Without the room to grow that a parser leaves.
fn tightened(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let mut exact = Map::with_capacity(fields.len());
            fields.into_iter().for_each(|(key, inner)| _ = exact.insert(key, tightened(inner)));
            exact.into()
        }
        Value::Array(items) => {
            let mut exact = Vec::with_capacity(items.len());
            exact.extend(items.into_iter().map(tightened));
            exact.into()
        }
        other => other,
    }
}
