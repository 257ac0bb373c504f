//! What an object owns.

use std::collections::HashSet;
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, Node, PersistentVolume, PersistentVolumeClaim, Pod, Service};
use k8s_openapi::api::storage::v1::VolumeAttachment;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;

use crate::client::{Failure, Query, Read, Scan};
use crate::inspect::names::{domain_of, family};
use crate::inspect::view::failed_lists;
use crate::inspect::{Purpose, View};
use crate::model::{Object, ObjectRef, ResourceType, group_of};

pub const FOREGROUND: &str = "foregroundDeletion";
pub const ORPHAN: &str = "orphan";
/// Beyond this many scans, one of the whole cluster is cheaper than one for each further namespace.
const SEPARATE_SCANS: usize = 16;

#[derive(Default)]
pub struct Dependents {
    pub objects: Vec<Object>,
    pub is_complete: bool,
    /// Types that could not be listed, and whose objects could take data with them.
    pub blind_spots: Vec<Rc<ResourceType>>,
}

/// Searching every type for what these own would take most of the time of the commonest diagnoses.
fn seldom_owns(ty: &ResourceType) -> bool {
    ty.is::<Service>()
        || ty.is::<Namespace>()
        || ty.is::<CustomResourceDefinition>()
        || ty.is::<Node>()
        || ty.is::<PersistentVolume>()
        || ty.is::<VolumeAttachment>()
        || ty.is::<APIService>()
}

impl Dependents {
    /// Of every type.
    pub async fn of(view: &View<'_>, owner: &Object) -> Self {
        let mut found = Self::among(view, owner, &scans(view, owner).await).await;
        // A cluster-scoped dependent of a namespaced owner is invalid, but blocks it all the same.
        if found.objects.is_empty() && owner.ty.namespaced && owner.has_finalizer(FOREGROUND) {
            let scan = view.reader.owned_across_cluster(false).await;
            found.is_complete &= view.is_complete(&scan, "");
            found.objects.extend(scan.dependents_of(owner.uid()).cloned());
        }
        found
    }

    /// Those that a price has to reckon with. Where nothing will be written, a type that seldom owns anything is
    /// searched only for what can carry a risk, and what lies between it and that.
    pub async fn to_price(view: &View<'_>, owner: &Object) -> Self {
        let is_known_to_own = [FOREGROUND, ORPHAN].iter().any(|name| owner.has_finalizer(name));
        if !seldom_owns(&owner.ty) || is_known_to_own {
            return Self::among(view, owner, &scans(view, owner).await).await;
        }
        let scans = match view.purpose {
            Purpose::Release => scans(view, owner).await,
            _ if owner.ty.namespaced => vec![lineage(view, owner.namespace()).await],
            _ => <[_; 2]>::from(tokio::join!(lineage(view, ""), view.reader.owned_across_cluster(false))).into(),
        };
        // Whoever may not read the whole cluster could otherwise release no Service and no namespace.
        let objects = scans.iter().flat_map(|scan| scan.dependents_of(owner.uid())).cloned().collect();
        scans.iter().for_each(|scan| view.extend_unchecked(failed_lists(scan, owner.namespace())));
        let blind_spots =
            if owner.ty.namespaced { blind_spots(view, &scans[0], |_, _| false).await } else { Vec::new() };
        Self { objects, blind_spots, is_complete: false }
    }

    async fn among(view: &View<'_>, owner: &Object, scans: &[Rc<Scan>]) -> Self {
        let mut found = Self { is_complete: true, ..Self::default() };
        for scan in scans {
            found.is_complete &= view.is_complete(scan, owner.namespace());
            let owned = scan.dependents_of(owner.uid());
            let is_valid = |it: &&Object| !owner.ty.namespaced || it.namespace() == owner.namespace();
            found.objects.extend(owned.filter(is_valid).cloned());
            found.blind_spots.extend(blind_spots(view, scan, |ty, failure| is_grave(ty, failure, owner)).await);
        }
        found
    }
}

/// The unlisted types that something precious descends from, and those that are grave anyway.
async fn blind_spots(
    view: &View<'_>,
    scan: &Rc<Scan>,
    is_grave: impl Fn(&ResourceType, &Failure) -> bool,
) -> Vec<Rc<ResourceType>> {
    if scan.failures.is_empty() {
        return Vec::new();
    }
    let hiding = view.once(&format!("{:p}", Rc::as_ptr(scan)), async |_| HiddenOwners::of(scan)).await;
    let blind =
        scan.failures.iter().filter(|(ty, failure)| hiding.0.contains(&ty.qualified()) || is_grave(ty, failure));
    blind.map(|(ty, _)| ty.clone()).collect()
}

/// Whether `owner` could plausibly own an object of this type that is more than itself.
fn is_grave(ty: &ResourceType, failure: &Failure, owner: &Object) -> bool {
    let is_leaf = owner.ty.is::<Pod>() || owner.ty.is::<PersistentVolumeClaim>();
    if ty.is::<PersistentVolumeClaim>() {
        return !is_leaf;
    }
    // Every cluster has custom types that a tenant may not list, so only those of the same makers count.
    let mut domains = owner.meta.finalizers.iter().map(|name| domain_of(name)).chain([owner.ty.group.as_str()]);
    let is_plausible = !failure.is_forbidden() || domains.any(|domain| family(domain) == family(&ty.group));
    ty.is::<Namespace>()
        || ty.is::<CustomResourceDefinition>()
        || ty.is::<PersistentVolume>()
        || (is_plausible && !(ty.is_built_in() || is_leaf))
}

/// The unlisted types that claims, or live custom resources with a cleanup, are known to descend from.
struct HiddenOwners(HashSet<String>);

impl HiddenOwners {
    fn of(scan: &Scan) -> Self {
        let has_cleanup = |it: &Object| !it.ty.is_built_in() && !it.is_deleting() && !it.meta.finalizers.is_empty();
        let mut line =
            Vec::from_iter(scan.objects.iter().filter(|it| it.ty.is::<PersistentVolumeClaim>() || has_cleanup(it)));
        let (mut seen, mut hidden) = (HashSet::new(), HashSet::new());
        while let Some(object) = line.pop() {
            for owner in object.meta.owner_references.iter().filter(|owner| seen.insert(&owner.uid)) {
                line.extend(scan.with_uid(&owner.uid));
                let mut failed = scan.failures.iter().map(|(ty, _)| ty);
                let ty = failed.find(|ty| ty.is_kind(group_of(&owner.api_version), &owner.kind));
                hidden.extend(ty.map(|ty| ty.qualified()));
            }
        }
        Self(hidden)
    }
}

async fn scans(view: &View<'_>, owner: &Object) -> Vec<Rc<Scan>> {
    let reader = view.reader;
    if !owner.ty.namespaced {
        return join_all([true, false].map(|namespaced| reader.owned_across_cluster(namespaced))).await;
    }
    if !reader.has_contents(owner.namespace()) && reader.scans_started() >= SEPARATE_SCANS {
        let everywhere = reader.owned_across_cluster(true).await;
        if everywhere.failures.is_empty() {
            return vec![everywhere];
        }
    }
    // After this read the walk lists its controller's types, so that the scan need not list those again.
    view.is_terminating(owner.namespace()).await;
    tokio::task::yield_now().await;
    vec![reader.contents(owner.namespace()).await]
}

struct Lineage(Rc<Scan>);

/// The objects whose deletion can carry a risk, and every object of a type that they descend from.
/// Without a price to give, only claims matter.
async fn lineage(view: &View<'_>, namespace: &str) -> Rc<Scan> {
    let found = view.once(namespace, async |view| {
        let (mut objects, mut failures, mut listed) = (Vec::new(), Vec::new(), HashSet::new());
        let may_carry_a_risk = |ty: &&Rc<ResourceType>| ty.is::<Pod>() || (ty.namespaced && !ty.is_built_in());
        let priced =
            view.reader.discovery.stored().filter(may_carry_a_risk).filter(|_| view.purpose == Purpose::DryRun);
        let mut types = Vec::from_iter(priced.cloned().chain([ResourceType::of::<PersistentVolumeClaim>()]));
        while !types.is_empty() {
            listed.extend(types.iter().map(|ty| ty.qualified()));
            let scan = view
                .reader
                .scan(&types, &Query::within(namespace).sieved("owned"), &|it| !it.owner_references.is_empty())
                .await;
            let owners = scan.objects.iter().flat_map(|object| &object.meta.owner_references);
            let above = owners.filter_map(|owner| type_of(view, owner));
            types = above.filter(|ty| ty.namespaced && listed.insert(ty.qualified())).collect();
            objects.extend(scan.objects);
            failures.extend(scan.failures);
        }
        Lineage(Rc::new(Scan::new(objects, failures)))
    });
    found.await.0.clone()
}

fn type_of(view: &View<'_>, owner: &OwnerReference) -> Option<Rc<ResourceType>> {
    view.reader.discovery.of_kind(group_of(&owner.api_version), &owner.kind).cloned()
}

/// The owner that a reference means, if it exists. Often only its metadata.
pub async fn owner_of(view: &View<'_>, dependent: &Object, reference: &OwnerReference) -> Read<Option<Object>> {
    let Some(ty) = type_of(view, reference) else { return Ok(None) };
    let namespace = dependent.namespace();
    if ty.namespaced && namespace.is_empty() {
        return Ok(None);
    }
    if ty.namespaced && view.reader.has_contents(namespace) {
        let scan = view.reader.contents(namespace).await;
        if scan.failures.iter().all(|(failed, _)| failed.qualified() != ty.qualified()) {
            return Ok(scan.with_uid(&reference.uid).cloned());
        }
    }
    let found = view.reader.get_metadata(&ObjectRef::new(&ty, namespace, &reference.name)).await?;
    Ok(found.filter(|owner| owner.uid() == reference.uid))
}

/// Whether a diagnosis looks at what it owns. A listing has too many objects for that.
pub fn is_worth_searching(view: &View<'_>, owner: &Object) -> bool {
    view.purpose != Purpose::Listing && !seldom_owns(&owner.ty)
}
