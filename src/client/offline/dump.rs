//! Makes a snapshot of what `kubectl get -o yaml` has printed.

use std::sync::LazyLock;

use jiff::Timestamp;
use serde_json::Value;

use super::file::{File, Type};
use super::snapshot::Snapshot;
use crate::model::{Json, ResourceType, group_of};

/// An API version, and its kinds. `/` marks one that is cluster-scoped, and `=` gives a short name.
const BUILT_IN: [(&str, &str); 13] = [
    (
        "v1",
        "ConfigMap=cm Endpoints=ep Event=ev /Namespace=ns /Node=no PersistentVolumeClaim=pvc /PersistentVolume=pv Pod=po \
         ReplicationController=rc ResourceQuota=quota Secret ServiceAccount=sa Service=svc",
    ),
    ("apps/v1", "ControllerRevision DaemonSet=ds Deployment=deploy ReplicaSet=rs StatefulSet=sts"),
    ("autoscaling/v2", "HorizontalPodAutoscaler=hpa"),
    ("batch/v1", "CronJob=cj Job"),
    ("policy/v1", "PodDisruptionBudget=pdb"),
    ("coordination.k8s.io/v1", "Lease"),
    ("discovery.k8s.io/v1", "EndpointSlice"),
    ("networking.k8s.io/v1", "Ingress=ing NetworkPolicy=netpol"),
    ("rbac.authorization.k8s.io/v1", "/ClusterRole /ClusterRoleBinding Role RoleBinding"),
    ("storage.k8s.io/v1", "/CSINode /StorageClass=sc /VolumeAttachment"),
    ("admissionregistration.k8s.io/v1", "/MutatingWebhookConfiguration /ValidatingWebhookConfiguration"),
    ("apiextensions.k8s.io/v1", "/CustomResourceDefinition=crd"),
    ("apiregistration.k8s.io/v1", "/APIService"),
];

pub fn read(documents: Vec<Value>, now: Timestamp) -> Result<Snapshot, String> {
    let mut objects = Vec::new();
    documents.into_iter().for_each(|document| flatten(document, &mut objects));
    if let Some(field) =
        ["apiVersion", "kind", "metadata.name"].iter().find(|field| objects.iter().any(|it| it.text(field).is_empty()))
    {
        return Err(format!("it has an object without {field}"));
    } else if objects.is_empty() {
        return Err("it has no objects".into());
    }
    let mut types = built_in();
    for object in &objects {
        let (api_version, kind) = (object.text("apiVersion"), object.text("kind"));
        if types.iter().all(|ty| ty.api_version != api_version || ty.kind != kind) {
            types.push(type_of(object, &objects));
        }
    }
    let is_a_crd = |it: &&Value| it.text("kind") == "CustomResourceDefinition";
    for crd in objects.iter().filter(is_a_crd) {
        let (group, kind) = (crd.text("spec.group"), crd.text("spec.names.kind"));
        if types.iter().all(|ty| group_of(&ty.api_version) != group || ty.kind != kind) {
            let version = crd.items("spec.versions").first().map_or("v1", |version| version.text("name"));
            types.push(defined(format!("{group}/{version}"), crd));
        }
    }
    for object in &mut objects {
        // Objects are told apart by their UIDs, which a file that was trimmed by hand may lack.
        if object.text("metadata.uid").is_empty() {
            let name = ["kind", "metadata.namespace", "metadata.name"].map(|field| object.text(field)).join("/");
            object["metadata"]["uid"] = name.into();
        }
    }
    // By today's clock, every Lease in it would have run out.
    let renewed =
        objects.iter().filter(|it| it.text("kind") == "Lease").filter_map(|it| it.time("spec.renewTime")).max();
    let deleted = objects.iter().filter_map(|it| it.time("metadata.deletionTimestamp")).max();
    let time = renewed.filter(|renewed| Some(*renewed) >= deleted).unwrap_or(now);
    Snapshot::of(File { time, types, objects, ..File::default() }, true)
}

/// A type with the names that it has, or is likely to have, where there is no cluster to ask.
pub fn guess_type(api_version: &str, kind: &str) -> ResourceType {
    static KNOWN: LazyLock<Vec<Type>> = LazyLock::new(built_in);
    let known = KNOWN.iter().find(|ty| ty.kind == kind && group_of(&ty.api_version) == group_of(api_version));
    ResourceType {
        group: group_of(api_version).into(),
        kind: kind.into(),
        plural: guessed(api_version, kind, true).plural,
        short_names: known.map(|ty| ty.short_names.clone()).unwrap_or_default(),
        ..ResourceType::default()
    }
}

fn flatten(mut document: Value, objects: &mut Vec<Value>) {
    let (api_version, kind) =
        (document["apiVersion"].clone(), document.text("kind").strip_suffix("List").map(str::to_owned));
    let Some(kind) = kind.filter(|_| document.text("metadata.name").is_empty()) else { return objects.push(document) };
    let Value::Array(items) = document["items"].take() else { return };
    for mut item in items {
        // A typed list, such as a PodList, does not repeat these.
        if item.is_object() && item["kind"].is_null() {
            (item["apiVersion"], item["kind"]) = (api_version.clone(), kind.as_str().into());
        }
        flatten(item, objects);
    }
}

fn guessed(api_version: &str, kind: &str, namespaced: bool) -> Type {
    let lower = kind.to_lowercase();
    let plural = match lower.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if kind == "Endpoints" => lower,
        _ if lower.ends_with(['s', 'x']) || lower.ends_with("ch") || lower.ends_with("sh") => format!("{lower}es"),
        _ => format!("{lower}s"),
    };
    let (short_names, categories) = (Vec::new(), Vec::new());
    Type {
        api_version: api_version.into(),
        kind: kind.into(),
        plural,
        namespaced,
        short_names,
        categories,
        transient: false,
    }
}

fn defined(api_version: String, crd: &Value) -> Type {
    Type {
        plural: crd.text("spec.names.plural").into(),
        short_names: crd.texts("spec.names.shortNames").into_iter().map(Into::into).collect(),
        ..guessed(&api_version, crd.text("spec.names.kind"), crd.text("spec.scope") == "Namespaced")
    }
}

fn type_of(object: &Value, all: &[Value]) -> Type {
    let (api_version, kind) = (object.text("apiVersion"), object.text("kind"));
    let defines_it = |it: &&Value| it.text("spec.group") == group_of(api_version) && it.text("spec.names.kind") == kind;
    match all.iter().find(defines_it) {
        Some(crd) => defined(api_version.into(), crd),
        None => guessed(api_version, kind, !object.text("metadata.namespace").is_empty()),
    }
}

fn built_in() -> Vec<Type> {
    let of_version = |(api_version, kinds): (&'static str, &'static str)| {
        kinds.split_whitespace().map(move |word| {
            let (kind, short_name) = word.trim_start_matches('/').split_once('=').unzip();
            let ty = guessed(api_version, kind.unwrap_or(word.trim_start_matches('/')), !word.starts_with('/'));
            Type { short_names: Vec::from_iter(short_name.map(str::to_owned)), ..ty }
        })
    };
    BUILT_IN.into_iter().flat_map(of_version).collect()
}
