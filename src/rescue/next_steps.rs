//! What cannot wait, and only a person can decide: the next rescue, a set to scale up, a controller to stop.

use std::collections::HashSet;

use k8s_openapi::api::apps::v1::DaemonSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Pod};

use super::doom::Deletion;
use super::inventory::RescueInventory;
use super::pruning::Pruning;
use crate::inspect::controller::Controller;
use crate::inspect::helm;
use crate::inspect::related::inventory::Gap;
use crate::inspect::storage::stores;
use crate::model::{Advice, Command, Object, group_by, unique};
use crate::release::keep;
use crate::text::words::capitalize;

/// `going` are the objects that go with the target, and `revives` says whether that comes back.
pub fn advice(inventory: &RescueInventory, going: &[Object], revives: bool) -> Vec<Advice> {
    let scale = "A claim of a set that was scaled down goes with its pod. To keep it, scale up first. \
        Once it has gone, --rescue makes it again.";
    let further = further(inventory, going, revives);
    let rescues = further.iter().map(|it| Command::kubectl("unstick", &it.id()).args(["--rescue"]));
    let all = [
        Advice::new(scale, scale_ups(&inventory.doom.deletions)),
        Advice::new("More is being deleted. Rescue that next:", rescues),
    ];
    all.into_iter().filter(|it| !it.commands.is_empty()).collect()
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
    let can_return = |it: &&Object| {
        it.is_deleting()
            && !inventory.pruning.taken.contains(it.uid())
            && (it.ty.is::<Namespace>() || (it.ty.is::<PersistentVolumeClaim>() && !dying.contains(it.namespace())))
    };
    let released =
        inventory.stores.iter().filter(|it| *is_bystander && it.ty.is::<PersistentVolume>() && stores::is_released(it));
    let is_news = |it: &&Object| !it.ty.is::<Pod>() && target.halves().all(|own| own.uid() != it.uid());
    unique(causes().chain(going.iter().chain(siblings).filter(can_return)).chain(released).filter(is_news).cloned())
}

pub fn stop_pruning(pruning: &Pruning) -> Vec<Advice> {
    let topmost =
        pruning.inventories.iter().filter(|it| it.manager.is_deleting() || !pruning.taken.contains(it.manager.uid()));
    let busy = topmost.filter(|it| it.going().any(|it| !it.is_deleting()) || it.gap >= Some(Gap::Elsewhere));
    let stop = "To keep what has not been deleted yet, run this at once. The manager itself then goes:";
    let again =
        "Its controller may delete these too. Their data is retained, and once one has gone, this makes it again:";
    let claims = pruning.at_risk.iter().filter(|it| it.ty.is::<PersistentVolumeClaim>());
    let all = [
        Advice::new(stop, keep::commands(busy.map(|it| &**it))),
        Advice::new(again, claims.map(|it| Command::kubectl("unstick", &it.id()).args(["--rescue"]))),
    ];
    let releases =
        pruning.inventories.iter().filter(|it| !it.objects.is_empty()).filter_map(|it| helm::uninstalling(&it.manager));
    let interrupt =
        releases.map(|name| Advice::new(format!("Interrupt helm uninstall {name} at once, if it still runs."), []));
    interrupt.chain(all.into_iter().filter(|it| !it.commands.is_empty())).collect()
}

pub fn stop_controller(controller: &Controller) -> Advice {
    let who = capitalize(&controller.name);
    if controller.outage().is_some() {
        return Advice::new(
            format!("{who} is down. Leave it so: once it runs, it destroys what its finalizer stands for."),
            [],
        );
    }
    let danger = format!("{who} may be destroying things right now, outside the cluster too.");
    match controller.workload().filter(|it| !it.ty.is::<DaemonSet>()) {
        Some(workload) => Advice::new(
            format!("{danger} To stop it:"),
            [Command::kubectl("scale", &workload.id()).args(["--replicas=0"])],
        ),
        None => Advice::new(format!("{danger} Stop it where it runs, or lock those things with their provider."), []),
    }
}
