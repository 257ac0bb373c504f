//! What a deletion under way is about to take with it, for those who did not mean it.

use std::collections::HashSet;

use futures::future::join_all;
use indexmap::IndexMap;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::dependents::{self, Dependents};
use super::holdings::{Holding, Holdings};
use super::storage::{self, SNAPSHOT_GROUP};
use super::{Case, Survey, View, contents, pods};
use crate::cluster::Query;
use crate::model::{Cleaner, Estate, Json, Object, ObjectRef, Peril, ResourceType, group_by};
use crate::words::{count, list_up_to};

/// The first release that deletes a namespace's pods first by default.
const ORDERED_SINCE: u32 = 33;
const MAX_OWNERS: usize = 32;

pub async fn estate(survey: &Survey<'_>, object: &Object) -> Estate {
    let view = View::new(survey);
    let case = Case { view: &view, object };
    let mut estate = if object.ty.is::<PersistentVolumeClaim>() || object.ty.is::<PersistentVolume>() {
        of_storage(case).await
    } else if object.ty.is::<Namespace>() {
        of_namespace(case).await
    } else {
        of_owner(case).await
    };
    let pair: Vec<&Object> = estate.claim.iter().chain(&estate.volume).chain([object]).collect();
    estate.doomed_owners =
        join_all(pair.iter().map(|it| doomed_owners(&view, it))).await.into_iter().flatten().collect();
    let home = estate.claim.as_ref().unwrap_or(object).namespace();
    estate.is_in_dying_namespace = view.is_terminating(home).await;
    if estate.claim.is_none() && estate.volume.is_none() {
        estate.cleaners = cleaners(&view, estate.contents.iter().chain([object]).filter(|it| it.is_deleting())).await;
    }
    Estate { unchecked: view.into_unchecked(), ..estate }
}

async fn of_storage(case: Case<'_>) -> Estate {
    let object = case.object;
    let is_claim = object.ty.is::<PersistentVolumeClaim>();
    let other = if is_claim { storage::volume_of(&case, object).await } else { storage::claim_of(&case, object).await };
    let (own, are_stores_known, other) = (Some(object.clone()), other.is_ok(), other.ok().flatten());
    let (claim, volume) = if is_claim { (own, other) } else { (other, own) };
    let mut dependents = Vec::new();
    for owner in claim.iter().chain(&volume).filter(|it| it.is_deleting()) {
        dependents.extend(nearby_dependents(&case, owner, owner.namespace()).await);
    }
    Estate { stores: Vec::from_iter(volume.clone()), claim, volume, are_stores_known, dependents, ..Estate::default() }
}

/// There is no time to search the whole cluster.
async fn nearby_dependents(view: &View<'_>, owner: &Object, namespace: &str) -> Vec<(Object, String)> {
    let inside = async { if namespace.is_empty() { None } else { Some(view.reader.contents(namespace).await) } };
    let outside =
        async { if owner.ty.namespaced { None } else { Some(view.reader.owned_across_cluster(false).await) } };
    let (inside, outside) = tokio::join!(inside, outside);
    let scans = inside.iter().chain(&outside);
    scans.clone().for_each(|scan| _ = view.is_complete(scan, namespace));
    let live = scans.flat_map(|scan| scan.dependents_of(owner.uid())).filter(|it| !it.is_deleting());
    live.map(|dependent| (dependent.clone(), owner.uid().to_owned())).collect()
}

async fn of_namespace(case: Case<'_>) -> Estate {
    let name = case.object.name();
    let (volumes, snapshots) =
        (ResourceType::of::<PersistentVolume>(), format!("volumesnapshotcontents.{SNAPSHOT_GROUP}"));
    let everything = Query::default();
    let (volumes, snapshots, dependents, contents, version) = tokio::join!(
        case.list(&volumes, &everything),
        case.list_named(&snapshots, &everything),
        nearby_dependents(&case, case.object, name),
        async { whole(&case, &case.reader.contents(name).await.objects).await },
        case.reader.minor_version(),
    );
    let is_its = |it: &&Object| {
        [it.text("spec.claimRef.namespace"), it.text("spec.volumeSnapshotRef.namespace")].contains(&name)
    };
    let stores =
        [&volumes, &snapshots].into_iter().flatten().flat_map(|all| all.iter()).filter(is_its).cloned().collect();
    let scan = case.reader.contents(name).await;
    let has_none = |kind: &str| {
        contents.iter().all(|it| it.ty.kind != kind) && scan.failures.iter().all(|(ty, _)| ty.kind != kind)
    };
    let are_stores_known =
        (volumes.is_ok() || has_none("PersistentVolumeClaim")) && (snapshots.is_ok() || has_none("VolumeSnapshot"));
    let deletes_pods_first = version.is_ok_and(|minor| minor >= ORDERED_SINCE);
    Estate { stores, are_stores_known, contents, dependents, deletes_pods_first, ..Estate::default() }
}

async fn of_owner(case: Case<'_>) -> Estate {
    let below = below(case).await;
    let contents = whole(&case, &below).await;
    let going: HashSet<&str> =
        contents.iter().chain([case.object]).filter(|it| it.is_deleting()).map(Object::uid).collect();
    let is_an_instance = |it: &Object| it.ty.qualified() == case.object.name() && !case.object.ty.namespaced;
    let going: HashSet<&str> =
        going.into_iter().chain(contents.iter().filter(|it| is_an_instance(it)).map(Object::uid)).collect();
    let mut dependents = Vec::new();
    for object in contents.iter().filter(|it| !going.contains(it.uid())) {
        let owners = object.meta.owner_references.iter().filter(|owner| going.contains(owner.uid.as_str()));
        dependents.extend(owners.map(|owner| (object.clone(), owner.uid.clone())));
    }
    let (mut stores, mut are_stores_known) = volumes_of(&case, &contents).await;
    for object in contents.iter().chain([case.object]).filter(|it| it.ty.group == SNAPSHOT_GROUP) {
        let content = match object.ty.kind.as_str() {
            "VolumeSnapshotContent" => Ok(Some(object.clone())),
            _ => storage::snapshot_content(&case, object).await,
        };
        are_stores_known &= content.is_ok();
        stores.extend(content.ok().flatten());
    }
    Estate { stores, are_stores_known, contents, dependents, ..Estate::default() }
}

/// The instances of a CRD, and all that those or the object own, at any level.
async fn below(case: Case<'_>) -> Vec<Object> {
    let mut level = vec![case.object.clone()];
    if case.object.ty.is::<CustomResourceDefinition>() {
        level.extend(contents::instances(&case, case.object).await.iter().flat_map(|all| all.iter().cloned()));
    }
    let mut found: IndexMap<String, Object> = IndexMap::new();
    while !level.is_empty() {
        level.retain(|object| found.insert(object.uid().into(), object.clone()).is_none());
        let owned = join_all(level.iter().map(|owner| Box::pin(Dependents::to_price(&case, owner)))).await;
        level = owned.into_iter().flat_map(|it| it.objects).collect();
    }
    found.into_values().skip(1).collect()
}

async fn whole(view: &View<'_>, objects: &[Object]) -> Vec<Object> {
    let ids: Vec<ObjectRef> = objects.iter().map(Object::id).collect();
    let read = objects.iter().zip(view.reader.get_all(&ids).await).filter_map(|(object, read)| {
        read.inspect_err(|failure| view.failed("get", &object.ty, object.namespace(), failure))
            .unwrap_or_else(|_| Some(object.clone()))
    });
    read.collect()
}

/// The volumes among these objects and of the claims among them, and whether all could be read.
async fn volumes_of(view: &View<'_>, objects: &[Object]) -> (Vec<Object>, bool) {
    let is_storage = |it: &&Object| it.ty.is::<PersistentVolumeClaim>() || it.ty.is::<PersistentVolume>();
    let (partial, mut storage): (Vec<Object>, Vec<Object>) =
        objects.iter().filter(is_storage).cloned().partition(|it| !it.is_whole());
    storage.extend(whole(view, &partial).await);
    let (mut volumes, claims): (Vec<Object>, Vec<Object>) =
        storage.into_iter().partition(|it| it.ty.is::<PersistentVolume>());
    let read = join_all(claims.iter().map(|claim| storage::volume_of(view, claim))).await;
    let is_known = read.iter().all(Result::is_ok) && claims.iter().chain(&volumes).all(Object::is_whole);
    volumes.extend(read.into_iter().flatten().flatten());
    (group_by(volumes, |it| it.uid().to_owned()).into_iter().map(|mut same| same.swap_remove(0)).collect(), is_known)
}

/// The UIDs of its owners that are gone or going, themselves or through theirs. One that cannot be read counts.
pub async fn doomed_owners(view: &View<'_>, object: &Object) -> Vec<String> {
    let mut doomed = Vec::new();
    for reference in &object.meta.owner_references {
        let mut line = vec![(object.clone(), reference.clone())];
        let mut seen: HashSet<String> = HashSet::new();
        while let Some((dependent, above)) = line.pop().filter(|_| seen.len() < MAX_OWNERS) {
            match dependents::owner_of(view, &dependent, &above).await {
                Ok(Some(owner)) if !owner.is_deleting() => {
                    let further = owner.meta.owner_references.iter().filter(|it| seen.insert(it.uid.clone()));
                    line.extend(further.map(|it| (owner.clone(), it.clone())));
                }
                _ => {
                    doomed.push(reference.uid.clone());
                    break;
                }
            }
        }
    }
    doomed
}

async fn cleaners<'a>(survey: &Survey<'_>, held: impl Iterator<Item = &'a Object>) -> Vec<Cleaner> {
    let holdings = Holdings::of(survey, held).await.all;
    let controllers = group_by(holdings, |it| (it.controller.name.clone(), it.controller.identity()));
    let cleaner = |same: &Vec<Holding>| {
        let controller = &same[0].controller;
        let workload = controller.workload().map(Object::id);
        Cleaner { name: controller.name.clone(), workload, is_down: controller.outage().is_some() }
    };
    controllers.iter().map(cleaner).collect()
}

/// What could not be read for this is left to the price, which says so.
pub async fn peril(survey: &Survey<'_>, object: &Object) -> Option<Peril> {
    let view = View::new(survey);
    let home = view.namespace(object.namespace()).await.ok().flatten();
    if let Some(namespace) =
        home.as_ref().filter(|it| it.is_deleting()).or(object.ty.is::<Namespace>().then_some(object))
    {
        let found = view.once(namespace.name(), async |view| peril_within(view, namespace).await).await;
        return Option::clone(&found);
    }
    let (mut subject, mut objects) = (object.clone(), below(Case { view: &view, object }).await);
    if object.ty.is::<Pod>() {
        let ty = ResourceType::of::<PersistentVolumeClaim>();
        for name in pods::claim_names(object) {
            let claim = view.get(&ObjectRef::new(&ty, object.namespace(), &name)).await.ok().flatten();
            subject = claim.filter(Object::is_deleting).unwrap_or(subject);
        }
    }
    objects.push(subject.clone());
    let loss = disks(&volumes_of(&view, &objects).await.0)?;
    Some(Peril { loss, object: subject.id() })
}

async fn peril_within(view: &View<'_>, namespace: &Object) -> Option<Peril> {
    let scan = view.reader.contents(namespace.name()).await;
    let is_own = |it: &&Object| {
        let is_given = ["default", "kube-root-ca.crt"].contains(&it.name());
        !it.is_deleting() && !it.ty.is::<Pod>() && it.meta.owner_references.is_empty() && !is_given
    };
    let standing = scan.objects.iter().filter(is_own).count();
    let standing = (standing > 0).then(|| format!("the {} still in it", count(standing, "object")));
    let losses = Vec::from_iter(disks(&volumes_of(view, &scan.objects).await.0).into_iter().chain(standing));
    (!losses.is_empty()).then(|| Peril { loss: losses.join(", and "), object: namespace.id() })
}

fn disks(volumes: &[Object]) -> Option<String> {
    let wiped = volumes.iter().filter(|it| storage::is_wiped(it) && it.at("spec.claimRef").is_object());
    let claims: Vec<&str> = wiped.map(|volume| volume.text("spec.claimRef.name")).collect();
    let plural = if claims.len() == 1 { "" } else { "s" };
    (!claims.is_empty()).then(|| format!("the disk{plural} of the claim{plural} {}", list_up_to(3, &claims)))
}
