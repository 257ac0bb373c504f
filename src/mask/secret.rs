//! A copy of a Secret without its values.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::fields::is_a_manifest;
use super::values::SHORTEST;
use crate::model::Json;

/// Both as they are stored and decoded.
fn values_of(secret: &Value) -> Vec<String> {
    let encoded = secret["data"].as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
    let decoded = encoded.clone().filter_map(|value| String::from_utf8(STANDARD.decode(value).ok()?).ok());
    encoded.map(str::to_owned).chain(decoded).filter(|value| value.len() >= SHORTEST).collect()
}

/// Leaves a Secret that `kubectl create` still takes.
pub fn blank_secret(secret: &mut Value) {
    let values = values_of(secret);
    // Deployment tools keep the whole manifest, old values included, in an annotation, sometimes packed.
    let may_repeat = |key: &str, text: &str| {
        is_a_manifest(key) || text.contains('{') || values.iter().any(|value| text.contains(value))
    };
    if let Some(annotations) = secret.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
        annotations.retain(|key, value| !may_repeat(key, value.as_str().unwrap_or_default()));
    }
    // The server insists on some content for these types; "e30=" is `{}`.
    let blank = if ["docker", "ssh-auth"].iter().any(|word| secret.text("type").contains(word)) { "e30=" } else { "" };
    if let Some(fields) = secret.as_object_mut() {
        fields.remove("stringData");
        let data = fields.get_mut("data").and_then(Value::as_object_mut);
        data.into_iter().flat_map(|data| data.values_mut()).for_each(|value| *value = blank.into());
    }
}
