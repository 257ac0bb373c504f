//! Reads and writes as `admin`. A refusal fails the test, except in `request` and the `try_` calls.

use http_body_util::BodyExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::lab::Lab;
use super::net::{BoxError, RUNTIME};
use super::wait::{PATIENCE, eventually};

#[derive(Debug)]
pub struct ApiError {
    pub code: u16,
    pub message: String,
}

/// An object (its `apiVersion`, `kind` and `metadata` are enough) or a URL path.
pub trait Target {
    fn path(&self, lab: &Lab) -> String;
}

impl Target for str {
    fn path(&self, _: &Lab) -> String {
        self.into()
    }
}

impl Target for String {
    fn path(&self, _: &Lab) -> String {
        self.clone()
    }
}

/// The names of RBAC objects may hold nearly anything.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b':');

impl Target for Value {
    fn path(&self, lab: &Lab) -> String {
        let name = self["metadata"]["name"].as_str().unwrap_or_else(|| panic!("no name in {self}"));
        format!("{}/{}", lab.collection_path(self), utf8_percent_encode(name, ESCAPED))
    }
}

impl<T: Target + ?Sized> Target for &T {
    fn path(&self, lab: &Lab) -> String {
        (**self).path(lab)
    }
}

const MERGE_PATCH: &str = "application/merge-patch+json";

impl Lab {
    /// Any request. `headers` come on top of the token; a reply that is not JSON becomes a string.
    #[track_caller]
    pub fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Value, ApiError> {
        let mut request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.endpoint().url))
            .header("user-agent", "lab")
            .header("authorization", format!("Bearer {}", self.state.tokens["admin"]));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.body(body.map(Value::to_string).unwrap_or_default().into()).unwrap();
        let exchange = async {
            let (head, body) = self.state.client.request(request).await?.into_parts();
            Ok::<_, BoxError>((head.status, body.collect().await?.to_bytes()))
        };
        let (status, bytes) = match RUNTIME.block_on(async { tokio::time::timeout(PATIENCE, exchange).await? }) {
            Ok(reply) => reply,
            Err(error) => panic!("{method} {path}: {error:?}"),
        };
        let text = String::from_utf8_lossy(&bytes);
        let reply = serde_json::from_str(&text).unwrap_or_else(|_| json!(text));
        if status.is_success() {
            return Ok(reply);
        }
        let message = format!("{method} {path}: {}", reply["message"].as_str().unwrap_or(&text));
        Err(ApiError { code: status.as_u16(), message })
    }

    /// Returns the object as stored. One without a namespace goes to `default`.
    #[track_caller]
    pub fn create(&self, object: Value) -> Value {
        self.try_create(object).unwrap()
    }

    #[track_caller]
    pub fn try_create(&self, object: Value) -> Result<Value, ApiError> {
        self.request("POST", &self.collection_path(&object), &[("content-type", "application/json")], Some(&object))
    }

    #[track_caller]
    pub fn get(&self, target: impl Target) -> Value {
        self.try_get(target).unwrap()
    }

    #[track_caller]
    pub fn try_get(&self, target: impl Target) -> Result<Value, ApiError> {
        self.request("GET", &target.path(self), &[], None)
    }

    #[track_caller]
    pub fn exists(&self, target: impl Target) -> bool {
        match self.try_get(target) {
            Ok(_) => true,
            Err(ApiError { code: 404, .. }) => false,
            Err(error) => panic!("{error:?}"),
        }
    }

    #[track_caller]
    pub fn wait_until_gone(&self, target: impl Target) {
        let path = target.path(self);
        eventually(&format!("{path} is gone"), || !self.exists(&path));
    }

    #[track_caller]
    pub fn finalizers(&self, target: impl Target) -> Vec<String> {
        serde_json::from_value::<Option<_>>(self.get(target)["metadata"]["finalizers"].take())
            .unwrap()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn merge_patch(&self, target: impl Target, patch: Value) -> Value {
        self.try_merge_patch(target, patch).unwrap()
    }

    #[track_caller]
    pub fn try_merge_patch(&self, target: impl Target, patch: Value) -> Result<Value, ApiError> {
        self.request("PATCH", &target.path(self), &[("content-type", MERGE_PATCH)], Some(&patch))
    }

    /// Merges `status`, the field's value, through the status subresource.
    #[track_caller]
    pub fn patch_status(&self, target: impl Target, status: Value) -> Value {
        self.merge_patch(format!("{}/status", target.path(self)), json!({ "status": status }))
    }

    /// Asks for the deletion and does not wait for it.
    #[track_caller]
    pub fn delete(&self, target: impl Target) -> Value {
        self.delete_with(target, json!({}))
    }

    /// `policy` is `Foreground`, `Background` or `Orphan`.
    #[track_caller]
    pub fn delete_with_propagation(&self, target: impl Target, policy: &str) -> Value {
        self.delete_with(target, json!({ "propagationPolicy": policy }))
    }

    #[track_caller]
    pub fn delete_with_grace(&self, target: impl Target, seconds: u64) -> Value {
        self.delete_with(target, json!({ "gracePeriodSeconds": seconds }))
    }

    /// `options` are `DeleteOptions`.
    #[track_caller]
    pub fn delete_with(&self, target: impl Target, options: Value) -> Value {
        self.request("DELETE", &target.path(self), &[("content-type", "application/json")], Some(&options)).unwrap()
    }

    fn collection_path(&self, object: &Value) -> String {
        let field = |name: &str| object[name].as_str().unwrap_or_else(|| panic!("no {name} in {object}")).to_owned();
        let key = (field("apiVersion"), field("kind"));
        let root = if key.0 == "v1" { "/api/v1".into() } else { format!("/apis/{}", key.0) };
        let known = self.state.resources.lock().unwrap().get(&key).cloned();
        let (plural, namespaced) = known.unwrap_or_else(|| {
            let found = self.discover(&root, &key.1).unwrap_or_else(|| panic!("{root} does not serve {}", key.1));
            self.state.resources.lock().unwrap().insert(key, found.clone());
            found
        });
        if namespaced {
            format!("{root}/namespaces/{}/{plural}", object["metadata"]["namespace"].as_str().unwrap_or("default"))
        } else {
            format!("{root}/{plural}")
        }
    }

    pub(super) fn discover(&self, root: &str, kind: &str) -> Option<(String, bool)> {
        self.try_get(root).ok()?["resources"].as_array()?.iter().find_map(|resource| {
            let name = resource["name"].as_str()?;
            (resource["kind"] == kind && !name.contains('/')).then(|| (name.into(), resource["namespaced"] == true))
        })
    }
}
