//! All that goes, and all that is destroyed, if some objects are deleted.

use std::collections::HashSet;

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Service};

use super::cascade::Cascade;
use super::scope::Scope;
use super::tally::Going;
use crate::client::Query;
use crate::inspect::controller::holdings;
use crate::inspect::names::{domain_of, family};
use crate::inspect::related::contents;
use crate::inspect::storage::stores::{self, StoreKind};
use crate::inspect::{Case, View, leftovers};
use crate::mask::mask_id;
use crate::model::{Json, Leftover, Lineage, Object, ObjectRef, ResourceType, is_container};

#[derive(Debug, Clone)]
pub struct Destroyed {
    /// "disk", "load balancer".
    pub what: String,
    /// Empty where it is not known.
    pub id: String,
    pub object: ObjectRef,
    /// For a disk, whose `object` is its volume.
    pub claim: Option<ObjectRef>,
    pub is_data: bool,
    /// What would tell could not be read.
    pub is_doubtful: bool,
}

pub struct DeletionImpact {
    pub lineage: Lineage,
    pub destroys: Vec<Destroyed>,
}

/// The objects that go with some roots. The forecast and the rescue both start from it.
pub struct Walk {
    pub lineage: Lineage,
    /// Something that could hold data, or lead to it, could not be read.
    pub is_blind: bool,
    disks: Vec<Destroyed>,
}

impl Walk {
    /// `disowning` are the UIDs of those whose finalizer `orphan` does not get to do its work.
    pub async fn from(view: &View<'_>, roots: &[Object], disowning: &HashSet<&str>) -> Self {
        let ids: Vec<ObjectRef> = roots.iter().map(Object::id).collect();
        let scope = Scope::of(&ids, []);
        let mut lineage = Lineage::default();
        roots.iter().for_each(|root| lineage.add(root, None));
        // A cascade leaves out what is being deleted already, which a namespace or a CRD waits for all the same.
        let mut starts = roots.to_vec();
        for container in roots.iter().filter(|root| is_container(root)) {
            for inner in inside(view, container).await.iter().filter(|it| it.is_deleting() || container.is_deleting()) {
                lineage.add(inner, Some(container.uid()));
                starts.push(inner.clone());
            }
        }
        let cascade = Cascade::from(view, starts, disowning, &scope).await;
        view.extend_unchecked(cascade.unchecked().cloned());
        cascade.trace(&mut lineage);

        let mut disks: Vec<Destroyed> = cascade.going().filter_map(disk).collect();
        let mut seen = HashSet::new();
        disks.retain(|it| seen.insert(it.object.uid.clone()));
        for object in lineage.objects().filter(|it| is_container(it) || lineage.is_root(it.uid())) {
            disks.extend(may_hide_claims(view, object).await.then(|| doubtful_disk(object)));
        }
        Self { is_blind: cascade.has_unread_link() || disks.iter().any(|it| it.is_doubtful), lineage, disks }
    }
}

impl DeletionImpact {
    pub async fn of(view: &View<'_>, roots: &[Object]) -> Self {
        // kubectl's default policy drops the finalizer `orphan`.
        let Walk { lineage, disks: mut destroys, .. } =
            Walk::from(view, roots, &roots.iter().map(Object::uid).collect()).await;
        let may_reach_out = |it: &&Object| it.ty.is::<Service>() || holdings::cleanups(it).next().is_some();
        let ids: Vec<ObjectRef> = lineage.objects().filter(may_reach_out).map(Object::id).collect();
        for object in view.reader.get_all(&ids).await.iter().flatten().flatten() {
            destroys.extend(outside(Case { view, object }).await);
        }
        let mut seen = HashSet::new();
        destroys.retain(|it| !it.what.ends_with("snapshot") || seen.insert(it.object.uid.clone()));
        Self { lineage, destroys }
    }
}

async fn may_hide_claims(view: &View<'_>, object: &Object) -> bool {
    let home = match object.ty.is::<Namespace>() {
        true => object.name(),
        false if is_container(object) => return contents::instances(view, object).await.is_none(),
        false if object.ty.namespaced && (object.ty.is::<StatefulSet>() || !object.ty.is_built_in()) => {
            object.namespace()
        }
        false => return false,
    };
    view.reader
        .list(&ResourceType::of::<PersistentVolumeClaim>(), &Query::within(home).metadata().at_most(1))
        .await
        .is_err()
}

async fn inside(view: &View<'_>, container: &Object) -> Vec<Object> {
    match container.ty.is::<Namespace>() {
        true => view.reader.contents(container.name()).await.objects.clone(),
        false => contents::instances(view, container).await.unwrap_or_default().to_vec(),
    }
}

fn disk(going: &Going) -> Option<Destroyed> {
    if going.unread.is_some() {
        return Some(doubtful_disk(&going.object));
    }
    // A volume that was never claimed is not reclaimed.
    let disk = going.disk.as_ref().filter(|it| it.claim.is_some() || it.volume.at("spec.claimRef").is_object())?;
    let (id, claim) = (mask_id(stores::handle(&disk.volume)), disk.claim.as_ref().map(Object::id));
    Some(Destroyed { id, claim, is_doubtful: false, ..doubtful_disk(&disk.volume) })
}

fn doubtful_disk(object: &Object) -> Destroyed {
    let (what, id) = ("disk".into(), String::new());
    Destroyed { what, id, object: object.id(), claim: None, is_data: true, is_doubtful: true }
}

/// What its controllers remove outside the cluster.
async fn outside(case: Case<'_>) -> Vec<Destroyed> {
    let mut object = case.object.clone();
    if !object.ty.is_built_in() && StoreKind::of_user(&object.ty).is_some() {
        let Ok(Some(content)) = stores::store_of(&case, &object).await else { return Vec::new() };
        object = content;
    }
    // A volume's disk goes by its reclaim policy, and other built-in types stand for nothing outside.
    let is_balanced = object.text("spec.type") == "LoadBalancer" || object.ty.is_kind("networking.k8s.io", "Ingress");
    if (object.ty.is_built_in() && !is_balanced) || is_kept(&object) {
        return Vec::new();
    }
    let entries: Vec<_> = holdings::cleanups(&object).filter_map(|name| case.catalog.find(name, &object.ty)).collect();
    let entry = entries.iter().find(|entry| entry.leaks.is_some()).or(entries.first());
    let mut found = leftovers::identify(&object, entry.map(|entry| &**entry));
    if found.is_empty() && object.ty.is::<Service>() {
        found.push(Leftover { what: "load balancer".into(), id: String::new() });
    }
    let destroyed = |Leftover { what, id }: Leftover| Destroyed {
        is_data: what.ends_with("snapshot"),
        id: if id.ends_with("if it has one") { String::new() } else { id },
        what,
        object: object.id(),
        claim: None,
        is_doubtful: false,
    };
    found.into_iter().map(destroyed).collect()
}

/// It tells its controller to leave the real thing alone. A controller reads only annotations under its own domain.
fn is_kept(object: &Object) -> bool {
    let keys = ["deletion-policy", "reconcile-policy"];
    let makers = object.meta.finalizers.iter().map(|name| domain_of(name)).chain([object.ty.group.as_str()]);
    let is_read = |key: &str| makers.clone().any(|maker| family(maker) == family(domain_of(key)));
    let annotations = object.annotations().filter(|(key, _)| keys.iter().any(|it| key.ends_with(it)) && is_read(key));
    let fields = ["spec.deletionPolicy", "spec.reclaimPolicy"].map(|path| object.text(path));
    let keeps = |policy: &str| ["orphan", "retain", "abandon", "detach-on-delete"].contains(&&*policy.to_lowercase());
    annotations.map(|(_, value)| value).chain(fields).any(keeps)
}
