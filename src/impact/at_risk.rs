//! The data that a deletion under way is about to destroy, for the warning above a diagnosis.

use futures::future::join_all;
use indexmap::IndexMap;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::inspect::related::contents;
use crate::inspect::related::dependents::Dependents;
use crate::inspect::related::inventory::Inventory;
use crate::inspect::storage::{self, stores};
use crate::inspect::{Case, ClusterContext, View, pods};
use crate::model::{DataAtRisk, Json, Object, ObjectRef, ResourceType, unique};

/// What could not be read for this is left to the price, which says so.
pub async fn of(cluster: &ClusterContext<'_>, object: &Object) -> Option<DataAtRisk> {
    let view = View::new(cluster);
    let home = view.namespace(object.namespace()).await.ok().flatten();
    if let Some(namespace) =
        home.as_ref().filter(|it| it.is_deleting()).or(object.ty.is::<Namespace>().then_some(object))
    {
        let found = view.once(namespace.name(), async |view| within(view, namespace).await).await;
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
    let claims = wiped_claims(&volumes_of(&view, &objects).await);
    (!claims.is_empty()).then(|| DataAtRisk { claims, standing: 0, object: subject.id() })
}

async fn within(view: &View<'_>, namespace: &Object) -> Option<DataAtRisk> {
    let scan = view.reader.contents(namespace.name()).await;
    let is_own = |it: &&Object| {
        let is_given = ["default", "kube-root-ca.crt"].contains(&it.name());
        !it.is_deleting() && !it.ty.is::<Pod>() && it.meta.owner_references.is_empty() && !is_given
    };
    let claims = wiped_claims(&volumes_of(view, &scan.objects).await);
    let is_named =
        |it: &Object| it.ty.is::<PersistentVolumeClaim>() && claims.iter().any(|claim| claim.name == it.name());
    let standing = scan.objects.iter().filter(is_own).filter(|it| !is_named(it)).count();
    (standing > 0 || !claims.is_empty()).then(|| DataAtRisk { claims, standing, object: namespace.id() })
}

fn wiped_claims(volumes: &[Object]) -> Vec<ObjectRef> {
    volumes
        .iter()
        .filter(|it| storage::is_wiped(it) && it.at("spec.claimRef").is_object())
        .map(storage::claim_id)
        .collect()
}

/// The instances of a CRD, and all that those or the object own or manage, at any level.
async fn below(case: Case<'_>) -> Vec<Object> {
    let mut level = vec![case.object.clone()];
    if case.object.ty.is::<CustomResourceDefinition>() {
        level.extend(contents::instances(&case, case.object).await.iter().flat_map(|all| all.iter().cloned()));
    }
    let mut found: IndexMap<String, Object> = IndexMap::new();
    while !level.is_empty() {
        level.retain(|object| found.insert(object.uid().into(), object.clone()).is_none());
        let owned = join_all(level.iter().map(|owner| Box::pin(Dependents::to_price(&case, owner)))).await;
        let inventories =
            join_all(level.iter().map(|object| Box::pin(Inventory::all(Case { object, ..case })))).await.concat();
        let managed = Vec::from_iter(inventories.iter().flat_map(|it| it.going()).cloned());
        let namespaces = managed.iter().filter(|it| it.ty.is::<Namespace>());
        let contents = join_all(namespaces.map(|it| case.reader.contents(it.name()))).await;
        let contents = contents.iter().flat_map(|scan| scan.objects.iter().cloned());
        level = owned.into_iter().flat_map(|it| it.objects).chain(managed).chain(contents).collect();
    }
    found.into_values().skip(1).collect()
}

/// The volumes among these objects, and those of the claims among them.
async fn volumes_of(view: &View<'_>, objects: &[Object]) -> Vec<Object> {
    let is_storage = |it: &&Object| it.ty.is::<PersistentVolumeClaim>() || it.ty.is::<PersistentVolume>();
    let storage = view.all_whole(objects.iter().filter(is_storage)).await;
    let (mut volumes, claims): (Vec<Object>, Vec<Object>) =
        storage.into_iter().partition(|it| it.ty.is::<PersistentVolume>());
    let read = join_all(claims.iter().map(|claim| stores::store_of(view, claim))).await;
    volumes.extend(read.into_iter().flatten().flatten());
    unique(volumes)
}
