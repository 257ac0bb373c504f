//! Namespaces and custom resource types for tests.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::admin::ApiError;
use super::lab::Lab;
use super::wait::eventually;

/// A name that no other test in this process has. All have the same width, so none is a prefix of another.
pub fn unique(prefix: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    format!("{prefix}-{:04}", NEXT.fetch_add(1, Ordering::Relaxed))
}

#[derive(Clone, Debug)]
pub struct Crd {
    /// `widgets.acme.test`, which also names the type on a command line.
    pub name: String,
    pub api_version: String,
    pub kind: String,
    /// The CustomResourceDefinition itself.
    pub definition: Value,
}

impl Crd {
    /// An object to create, with these `metadata`.
    pub fn object(&self, metadata: Value) -> Value {
        json!({"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata})
    }
}

impl Lab {
    /// Creates a namespace with a unique name, and returns that.
    pub fn namespace(&self, prefix: &str) -> String {
        let name = unique(prefix);
        self.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
        name
    }

    /// A namespaced, schemaless `v1` type whose status is an ordinary field. Tests may ask for the same one.
    ///
    /// The garbage collector takes up to 30 s to notice a new type.
    pub fn crd(&self, group: &str, kind: &str) -> Crd {
        self.crd_with(group, kind, json!({}))
    }

    /// As `crd`, with fields of the spec replaced: `json!({"scope": "Cluster"})`.
    pub fn crd_with(&self, group: &str, kind: &str, overrides: Value) -> Crd {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let mut spec = json!({
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": format!("{}s", kind.to_lowercase())},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        });
        spec.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        let plural = spec["names"]["plural"].as_str().unwrap();
        let stored = spec["versions"].as_array().unwrap().iter().find(|version| version["storage"] == true).unwrap();
        let api_version = format!("{group}/{}", stored["name"].as_str().unwrap());
        let name = format!("{plural}.{group}");
        let definition = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            // Groups under k8s.io are refused without this annotation.
            "metadata": {"name": name, "annotations": {"api-approved.kubernetes.io": "unapproved, for a test"}},
            "spec": spec,
        });
        match self.try_create(definition.clone()) {
            Ok(_) | Err(ApiError { code: 409, .. }) => {}
            Err(error) => panic!("{error:?}"),
        }
        eventually(&format!("{name} is served"), || {
            self.discover(&format!("/apis/{api_version}"), kind).is_some() && self.root_discovery_lists(group, kind)
        });
        Crd { name, api_version, kind: kind.into(), definition: self.get(&definition) }
    }

    /// The root document lags behind the group's own. It lists kinds only where discovery is aggregated.
    fn root_discovery_lists(&self, group: &str, kind: &str) -> bool {
        let accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
        let root = self.request("GET", "/apis", &[("accept", accept)], None).unwrap();
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        list(&root["groups"]).iter().any(|entry| entry["name"] == group)
            || list(&root["items"])
                .iter()
                .filter(|entry| entry["metadata"]["name"] == group)
                .flat_map(|entry| list(&entry["versions"]))
                .flat_map(|version| list(&version["resources"]))
                .any(|resource| resource["responseKind"]["kind"] == kind)
    }
}
