//! Chooses what goes into the file from which the objects that cannot be kept are made again.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::{ConfigMap, Namespace, PersistentVolume, PersistentVolumeClaim, Pod, Secret, Service};
use serde_json::{Value, json};

use super::bodies::{claim_for, snapshot_pair, successor, user_name};
use super::plan::{Act, Rescue};
use super::stored::StoredRef;
use crate::inspect::View;
use crate::inspect::storage::stores::{self, RETAIN, StoreKind};
use crate::model::{Json, Object, ObjectRef, Status};
use crate::text::words::{count, list};

pub const REBUILD_FILE: &str = "rebuild.json";

/// Returns the objects to create, and in words what is left out. It fills in the rescue's `awaited` and successors.
pub fn prepare(view: &View<'_>, rescue: &mut Rescue) -> (Vec<Value>, Vec<String>) {
    let (objects, target, losses) = (rescue.objects.clone(), rescue.target.clone(), rescue.losses.clone());
    let undetached = undetached(rescue);
    let is_lost = |it: &Object| losses.objects.contains(it.uid()) || undetached.contains(it.uid());
    let is_going = |store: &Object| store.is_deleting() || losses.objects.contains(store.uid());
    let by_uid: HashMap<&str, &Object> = objects.iter().map(|it| (it.uid(), it)).collect();
    let mut items: Vec<(ObjectRef, Value)> = Vec::new();
    if target.ty.is::<Namespace>() && target.uid.is_empty() {
        items.push((
            target.clone(),
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": target.name}}),
        ));
    }

    let gone: HashSet<String> =
        rescue.steps.iter().filter(|it| it.status == Status::Skipped).map(|it| it.object.uid.clone()).collect();
    let mut own: Vec<&(Object, bool)> = losses.stores.iter().filter(|(it, _)| !gone.contains(it.uid())).collect();
    let key = |group: &str, name: &str| format!("{group}/{name}");
    let by_store: HashMap<String, &Object> =
        objects.iter().map(|it| (key(&it.ty.group, stores::binding(it)), it)).collect();
    let user_of = |store: &Object| {
        by_store.get(&key(&store.ty.group, store.name())).copied().filter(|it| stores::is_for(store, it))
    };
    // Of several stores for one name, the one in use counts, and else the newest.
    own.sort_by_key(|(it, _)| std::cmp::Reverse((user_of(it).is_some(), it.meta.creation_timestamp)));
    let mut users: HashSet<String> = HashSet::new();
    for (store, has_user_gone) in own {
        let user = user_of(store);
        let Some(id) = user.map(Object::id).or_else(|| stores::user_id(view, store)) else { continue };
        if !(is_going(store) || user.map_or(*has_user_gone, is_lost)) || !users.insert(id.path()) {
            continue;
        }
        let name = if store.ty.is::<PersistentVolume>() {
            let changes = json!({"spec": {"claimRef": user_name(store), "persistentVolumeReclaimPolicy": RETAIN}});
            let mut volume = successor(store, &|_| true);
            json_patch::merge(&mut volume, &json!({"spec": {"claimRef": null}}));
            json_patch::merge(&mut volume, &changes);
            items.extend(is_going(store).then(|| (store.id(), volume)));
            items.push((id, user.map_or_else(|| claim_for(store), |claim| successor(claim, &|_| true))));
            store.name().to_owned()
        } else {
            let Some([content, snapshot]) = snapshot_pair(store, user) else { continue };
            let name = content.text("metadata.name").to_owned();
            items.extend([(ObjectRef::new(&store.ty, "", &name), content), (id, snapshot)]);
            name
        };
        rescue
            .stores
            .iter_mut()
            .filter(|it| it.object.uid == store.uid())
            .for_each(|it| it.successor = Some(name.clone()));
    }

    let paired: HashSet<String> = items.iter().map(|(id, _)| id.path()).collect();
    let (mut empty, mut remade) = (Vec::new(), 0);
    for object in objects.iter().filter(|it| it.is_whole() && is_lost(it) && !paired.contains(&it.id().path())) {
        let is_target = object.uid() == target.uid;
        let is_unbound_claim = object.ty.is::<PersistentVolumeClaim>() && stores::binding(object).is_empty();
        if StoreKind::of_user(&object.ty).is_some() && !is_unbound_claim {
            empty.push(object);
        } else if StoreKind::of_store(&object.ty).is_some() || (is_given(object) && !is_target) {
            continue;
        } else if is_remade(object, &by_uid) && !is_target {
            remade += 1;
        } else {
            items.push((object.id(), plain_successor(object)));
        }
    }

    items.sort_by_key(|(id, _)| rank(id));
    let containers: HashSet<&str> =
        items.iter().filter(|(id, _)| rank(id) == 0).map(|(id, _)| id.name.as_str()).collect();
    let is_inside =
        |id: &ObjectRef| containers.contains(id.namespace.as_str()) || containers.contains(id.ty.qualified().as_str());
    let is_new_content = |id: &ObjectRef| StoreKind::of_store(&id.ty).is_some() && id.uid.is_empty();
    let awaited = items.iter().map(|(id, _)| id).filter(|id| !is_inside(id) && !is_new_content(id));
    rescue.awaited = awaited.filter(|_| !losses.are_homeless).cloned().map(StoredRef).collect();

    let empty = (!empty.is_empty()).then(|| format!("{}: no data is left to be bound to.", list(empty)));
    let remade = (remade > 0).then(|| {
        format!(
            "{} that controllers make, or Jobs, which would run again. Only their copies are saved.",
            count(remade, "object")
        )
    });
    (items.into_iter().map(|(_, body)| body).collect(), empty.into_iter().chain(remade).collect())
}

/// The UIDs of the objects that could not be detached, and of all below them.
fn undetached(rescue: &Rescue) -> HashSet<String> {
    let missed = rescue
        .steps
        .iter()
        .filter(|it| matches!(it.act, Act::Detach { .. }) && matches!(it.status, Status::Skipped | Status::Failed));
    let mut lost: HashSet<String> = missed.map(|it| it.object.uid.clone()).collect();
    loop {
        let is_next = |it: &&Object| {
            !lost.contains(it.uid()) && it.meta.owner_references.iter().any(|owner| lost.contains(&owner.uid))
        };
        let next: Vec<String> = rescue.objects.iter().filter(is_next).map(|it| it.uid().into()).collect();
        if next.is_empty() {
            return lost;
        }
        lost.extend(next);
    }
}

/// Kubernetes puts it into every namespace, or derives it.
fn is_given(object: &Object) -> bool {
    (object.ty.is_kind("", "ServiceAccount") && object.name() == "default")
        || object.name() == "kube-root-ca.crt"
        || object.ty.is_kind("", "Endpoints")
        || object.text("type") == "kubernetes.io/service-account-token"
}

/// A controller would make a Secret anew too, but with another password.
fn is_remade(object: &Object, saved: &HashMap<&str, &Object>) -> bool {
    let is_derived = ["Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"].contains(&object.ty.kind.as_str());
    let has_maker =
        object.controlling_owner().is_some_and(|owner| is_derived || saved.contains_key(owner.uid.as_str()));
    let holds_data = object.ty.is::<Secret>() || object.ty.is::<ConfigMap>() || object.ty.is::<PersistentVolumeClaim>();
    (has_maker && !holds_data) || object.ty.is_kind("batch", "Job")
}

fn plain_successor(object: &Object) -> Value {
    let mut body = successor(object, &|_| true);
    if let Some(spec) = body.get_mut("spec").and_then(Value::as_object_mut) {
        let is_assigned = object.ty.is::<Service>() && object.text("spec.clusterIP") != "None";
        spec.retain(|key, _| !(is_assigned && key.starts_with("clusterIP")));
    }
    body
}

/// The data is in place before anything that would start without it.
fn rank(ObjectRef { ty, .. }: &ObjectRef) -> u8 {
    match () {
        () if ty.is::<Namespace>() || ty.kind == "CustomResourceDefinition" => 0,
        () if StoreKind::of_store(ty).is_some() => 1,
        () if ty.group == "apps" || ty.is::<Pod>() => 4,
        () if ty.is_built_in() || StoreKind::of_user(ty).is_some() => 2,
        () => 3,
    }
}
