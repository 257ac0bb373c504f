//! How to let a manager go and keep what it deployed.

use serde_json::json;

use super::plan::{commands_for, test};
use crate::inspect::related::inventory::Inventory;
use crate::model::{Action, Command, group_by};

/// The patches after which these inventories are left alone, as far as the catalogue knows a way.
pub fn commands<'a>(inventories: impl IntoIterator<Item = &'a Inventory>) -> Vec<Command> {
    let of_manager = |all: Vec<&Inventory>| {
        let manager = &all[0].manager;
        let ways = all.iter().filter_map(|it| Some((it.finalizer.clone(), it.rules.kept_by.as_deref()?)));
        let (removed, set): (Vec<_>, Vec<_>) = ways.partition(|(_, way)| *way == "finalizer");
        let switches = set.iter().map(|(_, field)| {
            let switch = json!({"op": "add", "path": format!("/{}", field.replace('.', "/")), "value": true});
            Command::kubectl("patch", &manager.id()).json_patch(vec![test("/metadata/uid", manager.uid()), switch])
        });
        let names = Vec::from_iter(removed.into_iter().map(|(name, _)| name));
        let removal = (!names.is_empty()).then(|| commands_for(&Action::RemoveFinalizers(names), manager));
        Vec::from_iter(switches.chain(removal.into_iter().flatten()))
    };
    group_by(inventories, |it| it.manager.uid()).into_iter().flat_map(of_manager).collect()
}
