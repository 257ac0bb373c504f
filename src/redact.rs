//! Takes out of an object what must not be stored or passed on.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::mask::{HIDDEN, mask};
use crate::model::Json;

/// Shorter values would be found in text that has nothing to do with them.
const SHORTEST_TELLING_VALUE: usize = 4;

const CONTENT: [&str; 3] = ["data", "binaryData", "stringData"];

/// Both as they are stored and decoded.
fn values_of(secret: &Value) -> Vec<String> {
    let encoded = secret["data"].as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
    let decoded = encoded.clone().filter_map(|value| String::from_utf8(STANDARD.decode(value).ok()?).ok());
    encoded.map(str::to_owned).chain(decoded).filter(|value| value.len() >= SHORTEST_TELLING_VALUE).collect()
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

fn is_a_manifest(annotation: &str) -> bool {
    ["applied", "original", "last-handled"].iter().any(|word| annotation.contains(word))
        && !annotation.contains("replicas")
}

/// So that `API_KEY`, `api-key` and `apiKey` are alike.
fn squashed(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

/// Whether a variable or a flag limits a controller to some namespaces, which a diagnosis has to know.
pub fn is_watch_setting(name: &str) -> bool {
    let name = squashed(name);
    ["watchnamespace", "watchnamespaces", "watchednamespaces"].iter().any(|known| name.ends_with(known))
}

fn names_a_credential(key: &str) -> bool {
    const ENDS: &str = "pass password passwords passwd pwd passphrase token tokens secret credential credentials \
        connectionstring apikey accesskey secretkey privatekey accountkey licensekey dsn kubeconfig userdata";
    let key = squashed(key);
    ENDS.split(' ').any(|word| key.ends_with(word))
}

fn names_an_environment(key: &str) -> bool {
    let key = squashed(key);
    ["env", "envs", "envvars", "environment", "environmentvariables"].iter().any(|word| key.ends_with(word))
}

/// Redacts objects for someone outside, and remembers the credentials in them, which a log may repeat.
#[derive(Default)]
pub struct Redactor {
    credentials: Vec<String>,
}

impl Redactor {
    /// It needs its `apiVersion` and `kind`.
    pub fn object(&mut self, object: &mut Value) {
        if object.text("apiVersion") == "v1" && object.text("kind") == "Secret" {
            self.credentials.extend(values_of(object));
            blank_secret(object);
        }
        if let Some(annotations) = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
            annotations
                .retain(|key, value| !is_a_manifest(key) && !value.as_str().is_some_and(|it| it.contains("\"env\"")));
        }
        for (key, inner) in object.as_object_mut().into_iter().flatten() {
            // A ConfigMap's content, or the template in a ControllerRevision.
            if CONTENT.contains(&key.as_str()) { hide(inner) } else { self.field(key, inner, false) }
        }
    }

    pub fn text(&self, text: &str) -> String {
        let known = self.credentials.iter().filter(|value| value.len() >= 2 * SHORTEST_TELLING_VALUE);
        let text = known.fold(text.to_owned(), |text, value| text.replace(value, HIDDEN));
        // A key spans lines, and any other pattern must not.
        let mut is_in_key = false;
        let line = |line: &str| {
            let was_in_key = is_in_key;
            is_in_key = (is_in_key || line.contains("PRIVATE KEY-----")) && !line.contains("-----END");
            if was_in_key {
                format!("{HIDDEN}\n")
            } else {
                mask(line.trim_end_matches('\n')) + &line[line.trim_end_matches('\n').len()..]
            }
        };
        text.split_inclusive('\n').map(line).collect()
    }

    /// Wherever a credential that was taken out of one object turns up in what another says.
    pub fn messages(&self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (key, inner) in fields {
                    match inner {
                        Value::String(text) if ["message", "note", "error"].contains(&key.as_str()) => {
                            *text = self.text(text)
                        }
                        _ => self.messages(inner),
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.messages(item)),
            _ => {}
        }
    }

    /// `is_secret`: it lies below a key that names a credential.
    fn field(&mut self, key: &str, value: &mut Value, is_secret: bool) {
        let is_an_identity =
            ["name", "namespace", "uid", "kind", "apiVersion", "finalizers", "fieldsV1", "secretName"].contains(&key);
        // Below such a key, a reference only says where the credential is.
        let is_secret = (is_secret || names_a_credential(key)) && !key.ends_with("Ref");
        match value {
            _ if is_an_identity => {}
            Value::Object(_) if names_an_environment(key) => hide(value),
            Value::Object(fields) => {
                // A whole object, as in a template.
                let has_content = fields.get("kind").is_some_and(|kind| kind == "Secret" || kind == "ConfigMap");
                fields
                    .iter_mut()
                    .filter(|(key, _)| has_content && CONTENT.contains(&key.as_str()))
                    .for_each(|(_, it)| hide(it));
                // An environment variable, a header or a parameter.
                let name = fields.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
                let is_literal = !name.is_empty() && !is_watch_setting(&name);
                if let Some(literal) = fields.get_mut("value").filter(|_| is_literal) {
                    self.credentials.extend(literal.as_str().filter(|_| names_a_credential(&name)).map(str::to_owned));
                    hide(literal);
                }
                fields.iter_mut().for_each(|(key, inner)| self.field(key, inner, is_secret));
            }
            Value::Array(items) => {
                let (is_environment, mut follows_a_flag) = (names_an_environment(key), false);
                for item in items {
                    let word = item.as_str().unwrap_or_default().to_owned();
                    let (flag, has_value) = word.split_once('=').map_or((&word[..], false), |(flag, _)| (flag, true));
                    let is_flag = flag.starts_with('-') && names_a_credential(flag);
                    if std::mem::replace(&mut follows_a_flag, is_flag && !has_value)
                        || (is_environment && item.is_string())
                    {
                        hide(item);
                    } else if is_flag && has_value {
                        *item = format!("{flag}={HIDDEN}").into();
                    } else {
                        let is_nameless = is_environment && item["name"].is_null();
                        item.get_mut("value").filter(|_| is_nameless).into_iter().for_each(hide);
                        self.field("", item, is_secret);
                    }
                }
            }
            Value::String(text) if is_secret => self.credentials.push(std::mem::replace(text, HIDDEN.into())),
            Value::Number(_) if names_a_credential(key) => hide(value),
            // A chart's values, or a manifest.
            Value::String(text)
                if text.contains('\n') && ["env:", "kind: Secret"].iter().any(|it| text.contains(it)) =>
            {
                hide(value)
            }
            Value::String(text) => *text = mask(text),
            _ => {}
        }
    }
}

fn hide(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(hide),
        Value::Array(items) => items.iter_mut().for_each(hide),
        Value::Null => {}
        _ => *value = HIDDEN.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Redactor;

    #[test]
    fn nothing_secret_is_left_and_names_are() {
        let variables = json!([
            {"name": "DB_PASSWORD", "value": "hunter2-long"}, {"name": "MODE", "value": "hunter2"},
            {"name": "WATCH_NAMESPACE", "value": "shop"}, {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "db-token"}}},
        ]);
        let mut object = json!({
            "apiVersion": "acme.test/v1", "kind": "App", "data": {"settings": "hunter2"},
            "metadata": {"name": "system:token:x", "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}},
            "spec": {
                "containers": [{"env": variables, "args": ["--token", "hunter2", "--api-key=hunter2", "--leader-elect"]}],
                "template": {"kind": "Secret", "data": {"tls.key": "hunter2"}}, "environment": ["A=hunter2"], "dbPass": "hunter2",
                "envs": [{"key": "A", "value": "hunter2"}], "credentials": {"user": "hunter2"}, "command": ["--db-pass=hunter2"],
                "valuesContent": "env:\n- name: A\n  value: hunter2", "status": {"message": "wrong login hunter2-long"},
                "extraEnv": {"A": "hunter2"}, "values": {"admin": {"password": "hunter2"}}, "url": "postgres://app:hunter2@db/x",
            },
        });
        let mut redactor = Redactor::default();
        redactor.object(&mut object);
        redactor.messages(&mut object);
        let log =
            redactor.text("login as hunter2-long failed\n-----BEGIN PRIVATE KEY-----\nhunter2\n-----END\nnext line\n");
        let all = format!("{object} {log}");
        assert!(!all.contains("hunter2"), "{all}");
        for kept in ["system:token:x", "db-token", "shop", "--leader-elect", "failed\n", "next line"] {
            assert!(all.contains(kept), "{kept} in {all}");
        }
    }
}
