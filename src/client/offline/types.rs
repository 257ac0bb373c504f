//! The types of a cluster that cannot be asked for them.

use std::sync::LazyLock;

use serde_json::Value;

use crate::model::{Json, ResourceType};

/// An API version, and its kinds. `/` marks one that is cluster-scoped, and `=` gives a short name.
type Table = [(&'static str, &'static str)];

const ALWAYS_SERVED: &Table = &[
    (
        "v1",
        "ConfigMap=cm Endpoints=ep Event=ev LimitRange=limits /Namespace=ns /Node=no PersistentVolumeClaim=pvc \
         /PersistentVolume=pv Pod=po PodTemplate ReplicationController=rc ResourceQuota=quota Secret ServiceAccount=sa Service=svc",
    ),
    ("apps/v1", "ControllerRevision DaemonSet=ds Deployment=deploy ReplicaSet=rs StatefulSet=sts"),
    ("autoscaling/v2", "HorizontalPodAutoscaler=hpa"),
    ("batch/v1", "CronJob=cj Job"),
    ("policy/v1", "PodDisruptionBudget=pdb"),
    ("coordination.k8s.io/v1", "Lease"),
    ("discovery.k8s.io/v1", "EndpointSlice"),
    ("networking.k8s.io/v1", "Ingress=ing /IngressClass NetworkPolicy=netpol"),
    ("rbac.authorization.k8s.io/v1", "/ClusterRole /ClusterRoleBinding Role RoleBinding"),
    ("scheduling.k8s.io/v1", "/PriorityClass=pc"),
    ("storage.k8s.io/v1", "/CSINode CSIStorageCapacity /StorageClass=sc /VolumeAttachment"),
    ("admissionregistration.k8s.io/v1", "/MutatingWebhookConfiguration /ValidatingWebhookConfiguration"),
    ("apiextensions.k8s.io/v1", "/CustomResourceDefinition=crd"),
    ("apiregistration.k8s.io/v1", "/APIService"),
];

/// An older server lacks these.
const NEWER: &Table = &[
    ("resource.k8s.io/v1", "ResourceClaim ResourceClaimTemplate"),
    ("admissionregistration.k8s.io/v1", "/ValidatingAdmissionPolicy /ValidatingAdmissionPolicyBinding"),
];

/// A cluster that has one of a group has the other, and the rules read both.
const PAIRED: &Table = &[
    ("snapshot.storage.k8s.io/v1", "VolumeSnapshot /VolumeSnapshotContent"),
    ("groupsnapshot.storage.k8s.io/v1beta1", "VolumeGroupSnapshot /VolumeGroupSnapshotContent"),
];

pub static BUILT_IN: LazyLock<Vec<ResourceType>> =
    LazyLock::new(|| of_table(ALWAYS_SERVED).chain(of_table(NEWER)).collect());

fn of_table(table: &'static Table) -> impl Iterator<Item = ResourceType> {
    table.iter().flat_map(|(api_version, kinds)| {
        kinds.split_whitespace().map(move |word| {
            let mut names = word.trim_start_matches('/').split('=');
            let ty = guessed(api_version, names.next().unwrap_or_default(), !word.starts_with('/'));
            ResourceType { short_names: names.map(str::to_owned).collect(), is_guessed: false, ..ty }
        })
    })
}

pub fn paired(group: &str) -> impl Iterator<Item = ResourceType> {
    of_table(PAIRED).filter(move |ty| ty.group == group)
}

/// Otherwise a `kubectl get` that names it may fail as a whole.
pub fn is_surely_served(ty: &ResourceType) -> bool {
    !ty.is_guessed && !of_table(NEWER).any(|it| it.is_kind(&ty.group, &ty.kind))
}

/// A type with the names that it has, or is likely to have.
pub fn guess_type(api_version: &str, kind: &str) -> ResourceType {
    let guess = guessed(api_version, kind, true);
    BUILT_IN.iter().find(|ty| ty.is_kind(&guess.group, kind)).cloned().unwrap_or(guess)
}

/// The built-in type that a file or a folder is named after: `pvcs`, `network-policy`, `replication-controllers`.
pub fn named_after(name: &str) -> Option<&'static ResourceType> {
    let word = name.replace('-', "");
    BUILT_IN.iter().find(|ty| ty.is_called(&word) || word.strip_suffix('s').is_some_and(|it| ty.is_called(it)))
}

pub fn guessed(api_version: &str, kind: &str, namespaced: bool) -> ResourceType {
    let singular = kind.to_lowercase();
    let plural = match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if kind == "Endpoints" => singular.clone(),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => format!("{singular}es"),
        _ => format!("{singular}s"),
    };
    let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
    let (group, version, kind) = (group.into(), version.into(), kind.into());
    ResourceType {
        group,
        version,
        kind,
        plural,
        singular,
        namespaced,
        stored: true,
        is_guessed: true,
        ..ResourceType::default()
    }
}

/// None for anything but the spec of a CRD that serves a version.
pub fn defined(spec: &Value) -> Option<ResourceType> {
    let served = spec.items("versions").iter().find(|it| it["served"] != false).map(|it| it.text("name"));
    let api_version = format!("{}/{}", spec["group"].as_str()?, served.or(spec["version"].as_str())?);
    Some(ResourceType {
        plural: spec.at("names.plural").as_str()?.into(),
        short_names: spec.texts("names.shortNames").into_iter().map(Into::into).collect(),
        is_guessed: false,
        ..guessed(&api_version, spec.at("names.kind").as_str()?, spec.text("scope") == "Namespaced")
    })
}
