//! What controllers go on doing during a rescue: how to stop them, and what of it cannot be known.

use std::collections::HashSet;
use std::rc::Rc;

use k8s_openapi::api::apps::v1::DaemonSet;
use k8s_openapi::api::core::v1::PersistentVolumeClaim;

use super::next_steps::{can_return, rescue};
use super::plan::Rescue;
use super::pruning::Pruning;
use crate::catalog::Entry;
use crate::inspect::controller::Controller;
use crate::inspect::controller::holdings::{Holding, Holdings};
use crate::inspect::storage::stores;
use crate::inspect::{View, helm};
use crate::model::{Advice, Command, Object, group_by};
use crate::release::keep;
use crate::text::words::{capitalize, list};

/// `lost` are the objects that go whatever is done.
pub async fn account_for(view: &View<'_>, plan: &mut Rescue, pruning: &Pruning, lost: &[&Object]) {
    // The controllers of volumes and snapshots destroy nothing that is retained.
    let deleting = lost.iter().copied().filter(|it| it.is_deleting() && !stores::is_storage(&it.ty));
    let holdings = Holdings::of(view, deleting).await.all;

    let running = holdings.iter().filter(|it| it.controller.is_running()).flat_map(|it| &it.objects);
    let at_work: HashSet<&str> =
        running.chain(pruning.inventories.iter().map(|it| &it.manager)).map(Object::uid).collect();
    let lost: HashSet<&str> = lost.iter().map(|it| it.uid()).collect();
    for unknown in pruning.unknown.iter().filter(|it| lost.contains(&*it.object.uid)) {
        plan.unknown.insert(unknown.what.clone());
        plan.has_unseen_loss |= at_work.contains(&*unknown.object.uid);
    }
    let gone = list(pruning.inventories.iter().flat_map(|it| &it.gone).map(|id| id.seen_from(&plan.target.namespace)));
    plan.forfeits.extend((!gone.is_empty()).then(|| format!("{gone}: gone before a copy could be saved.")));

    plan.next.extend(stop_pruning(pruning));
    // Stopping a controller is the last resort, where its finalizer may do harm and cannot be switched off.
    let is_a_threat = |it: &&Holding| {
        let is_tame = |entry: Rc<Entry>| entry.spares_data || entry.deletes.iter().any(|it| it.kept_by.is_some());
        it.controller.outage().is_some() || !view.catalog.find(&it.finalizer, &it.example.ty).is_some_and(is_tame)
    };
    let controllers =
        group_by(holdings.iter().filter(is_a_threat), |it| (it.controller.name.clone(), it.controller.identity()));
    plan.next.extend(controllers.iter().map(|same| stop_controller(&same[0].controller)));
}

fn stop_pruning(pruning: &Pruning) -> Vec<Advice> {
    let topmost =
        pruning.inventories.iter().filter(|it| it.manager.is_deleting() || !pruning.taken.contains(it.manager.uid()));
    let busy = Vec::from_iter(topmost.filter(|it| it.has_any()).map(|it| &**it));
    let mut commands = keep::commands(busy.iter().copied());
    let is_stopped = !commands.is_empty();
    let returning = busy.iter().flat_map(|it| it.going()).filter(|it| is_stopped && can_return(it));
    commands.extend(returning.map(rescue));
    let stop = "To keep what has not gone yet, run this at once. The manager itself then goes:";
    let again =
        "Its controller may delete these too. Their data is retained, and once one has gone, this makes it again:";
    let claims = pruning.at_risk.iter().filter(|it| it.ty.is::<PersistentVolumeClaim>());
    let all = [Advice::new(stop, commands), Advice::new(again, claims.map(rescue))];
    let releases =
        pruning.inventories.iter().filter(|it| !it.objects.is_empty()).filter_map(|it| helm::uninstalling(&it.manager));
    let interrupt =
        releases.map(|name| Advice::new(format!("Interrupt helm uninstall {name} at once, if it still runs."), []));
    interrupt.chain(all.into_iter().filter(|it| !it.commands.is_empty())).collect()
}

fn stop_controller(controller: &Controller) -> Advice {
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
