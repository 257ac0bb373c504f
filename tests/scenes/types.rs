//! The types that a scene's cluster has.

use serde_json::{Value, json};

/// An API version, and its kinds. `/` marks one that is cluster-scoped, and `=` gives a short name.
const BUILT_IN: [(&str, &str); 12] = [
    (
        "v1",
        "ConfigMap=cm Event /Namespace=ns /Node PersistentVolumeClaim=pvc /PersistentVolume=pv Pod Secret \
         ServiceAccount Service=svc",
    ),
    ("apps/v1", "DaemonSet Deployment=deploy ReplicaSet StatefulSet"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("batch/v1", "Job"),
    ("policy/v1", "PodDisruptionBudget"),
    ("coordination.k8s.io/v1", "Lease"),
    ("discovery.k8s.io/v1", "EndpointSlice"),
    ("networking.k8s.io/v1", "Ingress /ServiceCIDR"),
    ("storage.k8s.io/v1", "/VolumeAttachment"),
    ("admissionregistration.k8s.io/v1", "/MutatingWebhookConfiguration /ValidatingWebhookConfiguration"),
    ("apiextensions.k8s.io/v1", "/CustomResourceDefinition=crd"),
    ("apiregistration.k8s.io/v1", "/APIService"),
];

pub fn of(api_version: &str, kind: &str, is_namespaced: bool, short_name: Option<&str>) -> Value {
    let plural = kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" };
    json!({
        "apiVersion": api_version, "kind": kind, "plural": plural, "namespaced": is_namespaced,
        "shortNames": Vec::from_iter(short_name),
    })
}

pub fn built_in() -> Vec<Value> {
    let of_version = |(api_version, kinds): (&'static str, &'static str)| {
        kinds.split_whitespace().map(move |word| {
            let mut names = word.trim_start_matches('/').split('=');
            of(api_version, names.next().unwrap(), !word.starts_with('/'), names.next())
        })
    };
    BUILT_IN.into_iter().flat_map(of_version).collect()
}
