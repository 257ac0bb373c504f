//! What an object's controllers destroy outside the cluster.

use k8s_openapi::api::core::v1::Service;

use super::destroyed::{Certainty, Destroyed};
use crate::inspect::controller::holdings::cleanups;
use crate::inspect::names::{domain_of, family};
use crate::inspect::storage::stores::{self, StoreKind};
use crate::inspect::{Case, leftovers};
use crate::model::{Json, Leftover, Object};

pub async fn of(case: Case<'_>) -> Vec<Destroyed> {
    let mut object = case.object.clone();
    if let Some(kind) = StoreKind::of_user(&object.ty).filter(|_| !object.ty.is_built_in()) {
        match stores::store_of(&case, &object).await {
            Ok(Some(content)) => object = content,
            Ok(None) => return Vec::new(),
            Err(_) => return vec![Destroyed::unread(kind.noun, &object)],
        }
    }
    // A volume's disk goes by its reclaim policy, and other built-in types stand for nothing outside.
    let is_balanced = object.text("spec.type") == "LoadBalancer" || object.ty.is_kind("networking.k8s.io", "Ingress");
    if (object.ty.is_built_in() && !is_balanced) || is_kept(&object) {
        return Vec::new();
    }
    let entries = Vec::from_iter(cleanups(&object).map(|name| case.catalog.find(name, &object.ty)));
    let leaking = entries.iter().flatten().find(|entry| entry.leaks.is_some());
    let is_stated = leaking.is_some() || object.ty.is_built_in() || StoreKind::of_store(&object.ty).is_some();
    if !is_stated && entries.iter().all(|it| it.as_ref().is_some_and(|entry| entry.has_known_effect())) {
        return Vec::new();
    }
    let mut found = leftovers::identify(&object, leaking.or(entries.iter().flatten().next()).map(|entry| &**entry));
    if found.is_empty() && object.ty.is::<Service>() {
        found.push(Leftover::new("load balancer", ""));
    }
    let destroyed = |Leftover { what, id, .. }: Leftover| Destroyed {
        is_data: !object.ty.is_built_in() && !leaking.is_some_and(|entry| entry.spares_data),
        id: if id.ends_with("if it has one") { String::new() } else { id },
        what,
        object: object.id(),
        claim: None,
        certainty: if is_stated { Certainty::Will } else { Certainty::May },
    };
    found.into_iter().map(destroyed).collect()
}

/// It tells its controller to leave the real thing alone. A controller reads only annotations under its own domain.
fn is_kept(object: &Object) -> bool {
    // Crossplane goes by these unless they are its default, `*`.
    let policies = object.texts("spec.managementPolicies");
    if !policies.is_empty() && !policies.contains(&"*") {
        return !policies.contains(&"Delete");
    }
    let keys = ["deletion-policy", "reconcile-policy"];
    let makers = object.meta.finalizers.iter().map(|name| domain_of(name)).chain([object.ty.group.as_str()]);
    let is_read = |key: &str| makers.clone().any(|maker| family(maker) == family(domain_of(key)));
    let annotations = object.annotations().filter(|(key, _)| keys.iter().any(|it| key.ends_with(it)) && is_read(key));
    let fields = ["spec.deletionPolicy", "spec.reclaimPolicy"].map(|path| object.text(path));
    let keeps = |policy: &str| ["orphan", "retain", "abandon", "detach-on-delete"].contains(&&*policy.to_lowercase());
    annotations.map(|(_, value)| value).chain(fields).any(keeps)
}
