//! Rescues in receipts: writing them, and reading those of any release.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::commands::step_json;
use super::plan::{Act, Rescue, Store};
use super::stored::StoredRef;
use super::verify::Ending;
use super::way_back;
use crate::error::Result;
use crate::history::Backup;
use crate::model::{Advice, Json};

/// The objects that a rescue is about to create again.
pub const BODIES_FILE: &str = "recreate.json";

/// `endings` is empty until they have been read back.
pub fn write(backup: &mut Backup, rescues: &[Rescue], endings: &[Ending]) -> Result<()> {
    let (mut entries, mut targets) = (Vec::new(), Vec::new());
    for (position, rescue) in rescues.iter().enumerate() {
        let (mut entry, ending) = (json!(rescue), endings.get(position));
        json_patch::merge(&mut entry, &ending.map_or(json!({}), Ending::json));
        entries.push(entry);
        targets.push(json!({"object": rescue.target, "reason": "it was deleted by mistake", "outcome": ending.map(Ending::outcome)}));
    }
    (backup.receipt.targets, backup.receipt.rescues) = (Some(targets), entries);
    backup.write_receipt(rescues.iter().flat_map(|it| &it.steps).map(step_json).collect())
}

pub fn bodies<'a>(rescues: impl IntoIterator<Item = &'a Rescue>) -> Vec<Value> {
    let steps = rescues.into_iter().flat_map(|it| &it.steps);
    steps.filter_map(|it| if let Act::Recreate { body } = &it.act { Some(body.clone()) } else { None }).collect()
}

pub fn bodies_in(folder: &Path) -> Vec<Value> {
    let list =
        std::fs::read(folder.join(BODIES_FILE)).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    list.unwrap_or_default().items("items").to_vec()
}

/// One entry of a receipt's `rescues`.
pub fn load(entry: &Value, bodies: &[Value]) -> Option<Rescue> {
    let mut rescue = if entry.get("stores").is_some() { Rescue::deserialize(entry).ok()? } else { migrated(entry)? };
    for step in &mut rescue.steps {
        let id = &step.object;
        let is_its = |it: &&Value| {
            [it.text("kind"), it.text("metadata.namespace"), it.text("metadata.name")]
                == [&id.ty.kind, &id.namespace, &id.name]
        };
        if let (Act::Recreate { body }, Some(found)) = (&mut step.act, bodies.iter().find(is_its)) {
            *body = found.clone();
        }
    }
    Some(rescue)
}

/// The first rescues had no list of stores, and ended by restoring the policies.
fn migrated(entry: &Value) -> Option<Rescue> {
    let (restores, steps): (Vec<&Value>, Vec<&Value>) =
        entry.items("measures").iter().partition(|it| it.text("action") == "restore-policy");
    let mut entry = entry.as_object()?.clone();
    entry.insert("measures".into(), json!(steps));
    entry.insert("forfeits".into(), entry.get("lost")?.clone());
    let mut rescue = Rescue::deserialize(Value::from(entry)).ok()?;
    // Made without its volume, the plan would bring back an empty shell.
    rescue.steps.retain(|it| it.act.is_protective() || !rescue.is_blind);
    for step in &rescue.steps {
        let is_restored =
            restores.iter().any(|it| it.text("object.uid") == step.object.uid && it.text("status") == "done");
        if let (Act::Retain { was }, false) = (&step.act, is_restored) {
            rescue.stores.push(Store { policy: was.clone(), ..Store::named(step.object.clone()) });
        }
    }
    rescue.awaited.extend(rescue.revives().then(|| StoredRef(rescue.target.clone())));
    Some(rescue)
}

/// Takes the bodies of objects out of a receipt that has them, and says what its rescues have left to do.
pub fn for_history(receipt: &mut Value) -> Vec<Advice> {
    let advice =
        receipt.items("rescues").iter().filter_map(|it| load(it, &[])).flat_map(|it| way_back::advice(&it)).collect();
    let entries = receipt.get_mut("rescues").and_then(Value::as_array_mut).into_iter().flatten();
    let steps = entries.filter_map(|it| it.get_mut("measures")?.as_array_mut()).flatten();
    steps.filter_map(Value::as_object_mut).for_each(|step| drop(step.shift_remove("body")));
    advice
}
