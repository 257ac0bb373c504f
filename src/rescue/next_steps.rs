//! What cannot wait, and only a person can decide: the next rescue, and a set to scale up.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Pod};

use super::doom::Deletion;
use super::inventory::RescueInventory;
use crate::inspect::storage::stores;
use crate::model::{Advice, Command, Object, group_by, unique};

/// `going` are the objects that go with the target, and `revives` says whether that comes back.
pub fn advice(inventory: &RescueInventory, going: &[Object], revives: bool) -> Vec<Advice> {
    let scale = "A claim of a set that was scaled down goes with its pod. To keep it, scale up first. \
        Once it has gone, --rescue makes it again.";
    let further = further(inventory, going, revives);
    let rescues = further.iter().map(rescue);
    let all = [
        Advice::new(scale, scale_ups(&inventory.doom.deletions)),
        Advice::new("More is being deleted. Rescue that next:", rescues),
    ];
    all.into_iter().filter(|it| !it.commands.is_empty()).collect()
}

pub fn rescue(object: &Object) -> Command {
    Command::unstick(&object.id()).args(["--rescue"])
}

pub fn can_return(object: &Object) -> bool {
    object.is_deleting() && (object.ty.is::<Namespace>() || object.ty.is::<PersistentVolumeClaim>())
}

fn scale_ups(deletions: &[Deletion]) -> Vec<Command> {
    let needs = deletions.iter().filter_map(|it| match it {
        // No number of replicas helps a claim that lies below the set's first ordinal.
        Deletion::ScaleDown { set, replicas: replicas @ 1.. } => Some((set, *replicas)),
        _ => None,
    });
    let most =
        group_by(needs, |(set, _)| set.uid()).into_iter().filter_map(|same| same.into_iter().max_by_key(|it| it.1));
    most.map(|(set, replicas)| Command::kubectl("scale", &set.id()).args([format!("--replicas={replicas}")])).collect()
}

/// The deletions above the target, and what can come back below it and beside it.
fn further(inventory: &RescueInventory, going: &[Object], revives: bool) -> Vec<Object> {
    let RescueInventory { target, doom, siblings, is_bystander, .. } = inventory;
    let causes = || doom.deletions.iter().filter(|it| matches!(it, Deletion::Of(_))).map(Deletion::object);
    let is_dying =
        |it: &&Object| it.ty.is::<Namespace>() && it.is_deleting() && !(revives && it.uid() == target.id.uid);
    let dying: HashSet<&str> = causes().chain(going).filter(is_dying).map(Object::name).collect();
    let is_next =
        |it: &&Object| can_return(it) && !inventory.pruning.taken.contains(it.uid()) && !dying.contains(it.namespace());
    let released =
        inventory.stores.iter().filter(|it| *is_bystander && it.ty.is::<PersistentVolume>() && stores::is_released(it));
    let is_news = |it: &&Object| !it.ty.is::<Pod>() && target.halves().all(|own| own.uid() != it.uid());
    unique(causes().chain(going.iter().chain(siblings).filter(is_next)).chain(released).filter(is_news).cloned())
}
