//! The other way to delete a manager: so that what it deployed stays.

use crate::impact::Walk;
use crate::inspect::related::inventory::Inventory;
use crate::model::{Advice, Command, Object, is_container, unique};
use crate::release::keep;
use crate::text::words::list;

pub fn advice(walk: &Walk) -> Vec<Advice> {
    let lineage = &walk.lineage;
    let topmost = walk.inventories.iter().map(|it| &**it).filter(|it| it.has_any() && !lineage.is_pruned(&it.manager));
    // An owner would put back whatever is changed in what it owns.
    let owner = |it: &Inventory| {
        lineage
            .ancestry(&it.manager, |up| !is_container(up))
            .last()
            .filter(|up| up.uid() != it.manager.uid())
            .map(|up| (*up).clone())
    };
    let (mut owned, mut own): (Vec<&Inventory>, Vec<&Inventory>) =
        topmost.partition(|it| owner(it).is_some_and(|up| lineage.is_root(up.uid())));
    // The advice would be a false promise where something else takes the same objects, such as their namespace.
    let goes_anyway = |object: &Object, spared: &Object| {
        lineage.ancestry(object, |up| up.uid() != spared.uid()).iter().any(|it| lineage.is_root(it.uid()))
    };
    own.retain(|it| !it.going().any(|object| goes_anyway(object, &it.manager) || object.is_owned_by(&it.manager)));
    owned.retain(|it| {
        owner(it).is_some_and(|up| !it.going().chain([&it.manager]).any(|object| goes_anyway(object, &up)))
    });
    let owners: Vec<Object> = unique(owned.into_iter().filter_map(owner));
    let orphan = |it: &Object| Command::kubectl("delete", &it.id()).args(["--cascade=orphan"]);
    let managers = unique(own.iter().filter(|it| it.rules.kept_by.is_some()).map(|it| it.manager.clone()));
    let it = |all: &[Object]| if all.len() == 1 { "it" } else { "they" };
    let all = [
        Advice::new(
            format!("To delete {} and keep what {} deployed, run this first:", list(&managers), it(&managers)),
            keep::commands(own),
        ),
        Advice::new(
            format!("To delete {} and keep what {} made, run this instead:", list(&owners), it(&owners)),
            owners.iter().map(orphan),
        ),
    ];
    all.into_iter().filter(|it| !it.commands.is_empty()).collect()
}
