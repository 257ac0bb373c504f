//! Who wrote what, by an object's managedFields.

use crate::model::{Json, Object};

pub fn finalizer_manager<'a>(object: &'a Object, finalizer: &str) -> Option<&'a str> {
    let key = format!("v:{}", serde_json::Value::from(finalizer));
    let mut entries = object.items("metadata.managedFields").iter();
    entries
        .find(|entry| !entry["fieldsV1"]["f:metadata"]["f:finalizers"][&key].is_null())
        .map(|entry| entry.text("manager"))
}

pub fn writes_status(entry: &serde_json::Value) -> bool {
    entry.text("subresource") == "status" || entry["fieldsV1"]["f:status"].is_object()
}

/// It applies charts and manifests, and adds no finalizer of its own to what they hold.
pub fn is_deployer(manager: &str) -> bool {
    ["helm", "helm-controller", "kustomize-controller", "argocd-controller"].contains(&manager)
}

/// A client that applies manifests, or a name too common to identify anything.
pub fn is_tool(manager: &str) -> bool {
    is_generic(manager) || is_deployer(manager) || manager == "argocd-application-controller"
}

pub fn is_generic(manager: &str) -> bool {
    const NAMES: &str = "manager controller operator main unknown before-first-apply go-http-client openapi-generator kube-apiserver curl kopf app";
    let manager = manager.to_lowercase();
    manager.is_empty()
        || NAMES.split(' ').any(|name| name == manager)
        || ["kubectl", "python", "terraform", "pulumi"].iter().any(|prefix| manager.starts_with(prefix))
}
