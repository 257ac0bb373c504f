//! What a cleanup relies on, as far as that goes with a deletion.

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{ConfigMap, Secret, ServiceAccount};
use serde_json::Value;

use super::rights::{Grant, RBAC_GROUP, WRITE};
use super::state::Controller;
use crate::catalog::NamedIn;
use crate::inspect::related::references::{self, Reference};
use crate::inspect::signals::mentions;
use crate::inspect::{Case, View};
use crate::model::{Json, Lineage, Object, ObjectRef, ResourceType};

/// Gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Workload,
    Account,
    Rights,
    Credentials,
    /// The catalogue says that the cleanup fails without it.
    Prerequisite,
    /// The cleanup may use it, but nothing shows that it fails without.
    Accessory,
}

#[derive(Clone)]
pub struct Support {
    pub role: Role,
    pub object: Object,
}

/// Whether an object of this type can be one of a controller's own.
pub fn may_be_one(ty: &ResourceType) -> bool {
    let is_workload = ty.group == "apps" && ["Deployment", "StatefulSet", "DaemonSet"].contains(&ty.kind.as_str());
    is_workload || ty.group == RBAC_GROUP || ty.is::<ServiceAccount>() || ty.is::<Secret>()
}

/// What the controller needs for objects like the one in `case`.
pub async fn of_controller(case: Case<'_>, controller: &Controller, lineage: &Lineage) -> Vec<Support> {
    // Where another workload fits as well and stays, nothing shows that this one is needed.
    let Some(workload) = controller.workload().filter(|_| controller.peers().all(|it| lineage.has(it))) else {
        return Vec::new();
    };
    let (home, spec) = (workload.namespace(), workload.at("spec.template.spec"));
    let account = ObjectRef::new(&ResourceType::of::<ServiceAccount>(), home, spec.text("serviceAccountName"));
    let mut wanted: Vec<(Role, ObjectRef)> =
        controller.peers().chain([workload]).map(|it| (Role::Workload, it.id())).collect();
    wanted.extend(mounted(spec, home));
    wanted.extend(rights(case, &account, lineage).await);
    wanted.push((Role::Account, account));
    going(wanted, lineage)
}

/// What the object's own spec names: its credentials, directly or through a provider's configuration.
pub async fn of_object(case: Case<'_>, lineage: &Lineage) -> Vec<Support> {
    let (object, mut wanted) = (case.object, Vec::new());
    for entry in object.meta.finalizers.iter().filter_map(|name| case.entry(name)) {
        let id = |it: &NamedIn| {
            Some(ObjectRef::new(case.reader.discovery.named(&it.resource)?, object.namespace(), object.text(&it.field)))
        };
        wanted.extend(entry.needs.iter().filter_map(id).map(|id| (Role::Prerequisite, id)));
    }
    for (Reference { path, .. }, id) in references::prerequisites(case) {
        if id.ty.is_built_in() {
            wanted.push((role_of(&path, &id), id));
        } else if mentions(&path, &["providerconfig", "credential", "account", "identity", "connection", "auth"]) {
            let Ok(Some(object)) = case.get(&id).await else { continue };
            let further = references::prerequisites(Case { view: case.view, object: &object });
            wanted.extend(
                further.into_iter().filter(|(_, id)| id.ty.is_built_in()).map(|(at, id)| (role_of(&at.path, &id), id)),
            );
            wanted.push((Role::Credentials, id));
        }
    }
    going(wanted, lineage)
}

/// A bare `secretName` is as often where the controller writes to.
fn role_of(path: &str, id: &ObjectRef) -> Role {
    let is_key =
        mentions(path, &["credential", "auth", "token", "password", "access", "secretref", "keyref", "kubeconfig"]);
    if id.ty.is::<ServiceAccount>() || (id.ty.is::<Secret>() && is_key) { Role::Credentials } else { Role::Accessory }
}

fn going(wanted: Vec<(Role, ObjectRef)>, lineage: &Lineage) -> Vec<Support> {
    let support = |(role, id): (Role, ObjectRef)| {
        let object = lineage.named(&id)?.clone();
        // A finalizer on credentials is there to keep them for their users.
        let is_guarded = role >= Role::Credentials && !object.meta.finalizers.is_empty();
        Some(Support { role: if is_guarded { Role::Accessory } else { role }, object })
    };
    wanted.into_iter().filter_map(support).collect()
}

fn mounted(spec: &Value, home: &str) -> Vec<(Role, ObjectRef)> {
    let containers = spec.items("containers").iter();
    let variables = containers.clone().flat_map(|it| it.items("env")).map(|variable| &variable["valueFrom"]);
    let volumes = spec.items("volumes").iter();
    let projected = volumes.clone().flat_map(|volume| volume.items("projected.sources"));
    let mut found = Vec::new();
    for source in variables.chain(containers.flat_map(|it| it.items("envFrom"))).chain(volumes).chain(projected) {
        for (key, reference) in source.as_object().into_iter().flatten() {
            let name = [reference.text("name"), reference.text("secretName")].concat();
            if key.starts_with("secret") {
                let role = if reference.is_true("optional") { Role::Accessory } else { Role::Credentials };
                found.push((role, ObjectRef::new(&ResourceType::of::<Secret>(), home, &name)));
            } else if key.starts_with("configMap") {
                found.push((Role::Accessory, ObjectRef::new(&ResourceType::of::<ConfigMap>(), home, &name)));
            }
        }
    }
    found
}

async fn rights(case: Case<'_>, account: &ObjectRef, lineage: &Lineage) -> Vec<(Role, ObjectRef)> {
    if account.name.is_empty() || lineage.objects().all(|it| it.ty.group != RBAC_GROUP) {
        return Vec::new();
    }
    let grants = case.once(&account.path(), async |view: &View<'_>| Grant::all(view, account).await).await;
    let (object, lease) = (case.object, ResourceType::of::<Lease>());
    // It must see the object, remove the finalizer, and stay the leader.
    let vital: [(&[&str], &ResourceType, &str); 4] = [
        (&["list"], &object.ty, object.namespace()),
        (&["watch"], &object.ty, object.namespace()),
        (WRITE, &object.ty, object.namespace()),
        (WRITE, &lease, &account.namespace),
    ];
    let is_last = |grant: &Grant| {
        vital.iter().any(|(verbs, ty, place)| {
            grant.allows(verbs, ty, place) && !grants.iter().any(|it| !it.goes(lineage) && it.allows(verbs, ty, place))
        })
    };
    let role = |grant: &Grant| if is_last(grant) { Role::Rights } else { Role::Accessory };
    grants.iter().flat_map(|grant| grant.parts().map(|part| (role(grant), part.id()))).collect()
}
