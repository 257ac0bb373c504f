//! What is left for a person to do: to rebuild from the copies, and to put the policies back.

use std::path::Path;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::json;

use super::plan::{Act, Rescue, Store};
use super::rebuild::REBUILD_FILE;
use super::writes::{reserve, set_policy};
use crate::inspect::storage::stores::RETAIN;
use crate::model::{Advice, Command, ObjectRef, Status, group_by};
use crate::release::plan::test;

/// cmd takes a line of 8,191 characters.
const NAMES_IN_COMMAND: usize = 25;

/// For a rescue that has written, or may have.
pub fn advice(rescue: &Rescue) -> Vec<Advice> {
    rebuilding(rescue).into_iter().chain(policies(rescue)).collect()
}

pub fn rebuilding(rescue: &Rescue) -> Option<Advice> {
    let folder = rescue.saved_in.as_ref().filter(|_| !rescue.awaited.is_empty())?;
    let is_back = rescue.steps.iter().any(|it| it.act.is_recreate() && it.is_over());
    let was_swept =
        rescue.steps.iter().any(|it| matches!(it.act, Act::AwaitCalm { .. }) && it.status == Status::Failed);
    if is_back && !was_swept {
        return None;
    }
    let places = group_by(rescue.awaited.iter().filter(|_| !is_back).map(|it| &it.0), |id| id.ty.path(&id.namespace));
    let waits = places.iter().flat_map(|same| same.chunks(NAMES_IN_COMMAND)).map(|ids| {
        let names = ids.iter().map(|id| format!("{}/{}", id.ty.kubectl_name(), id.name));
        Command::new(["kubectl", "wait"]).args(names).within(&ids[0].namespace).args(["--for=delete", "--timeout=1h"])
    });
    let is_going = |store: &Store| store.is_going || rescue.awaited.iter().any(|it| it.0.uid == store.object.uid);
    let is_held = |it: &&Store| it.is_volume() && it.successor.is_some() && !is_going(it) && !it.user[2].is_empty();
    let reservations =
        rescue.stores.iter().filter(is_held).map(|Store { object, user: [namespace, name, uid], .. }| {
            // In a namespace that is back, some claims may have survived, and must keep their volumes.
            let is_free = is_back.then(|| test("/status/phase", "Released"));
            let operations = is_free.into_iter().chain(reserve(uid, json!({"namespace": namespace, "name": name})));
            Command::kubectl("patch", object).json_patch(operations.collect())
        });
    let create =
        Command::new(["kubectl", "create", "-f", &Path::new(folder).join(REBUILD_FILE).to_string_lossy()]).within("");
    let has_type = rescue.awaited.iter().any(|it| it.0.ty.is::<CustomResourceDefinition>());
    let twice = if has_type { " Run the last one twice: the instances need their type." } else { "" };
    let when = if is_back { "what has been deleted" } else { "once the deletion is over" };
    let summary = format!("To rebuild {when}, read {REBUILD_FILE}, and then run these.{twice}");
    Some(Advice::new(summary, waits.chain(reservations).chain([create])))
}

pub fn policies(rescue: &Rescue) -> Option<Advice> {
    let is_rebuilt = rebuilding(rescue).is_some();
    let refused = rescue.steps.iter().filter(|it| it.act.is_retain() && it.status == Status::Failed);
    let refused: std::collections::HashSet<&str> = refused.map(|it| it.object.uid.as_str()).collect();
    let changed = rescue.stores.iter().filter(|it| it.policy != RETAIN && !refused.contains(it.object.uid.as_str()));
    let command = |store: &Store| {
        let own = Some(&store.object.name).filter(|_| !store.is_going);
        let id = ObjectRef::new(&store.object.ty, "", store.successor.as_ref().filter(|_| is_rebuilt).or(own)?);
        // A volume without its claim would be wiped at once.
        let is_bound = store.is_volume().then(|| test("/status/phase", "Bound"));
        Some(
            Command::kubectl("patch", &id)
                .json_patch(is_bound.into_iter().chain([set_policy(&id, &store.policy)]).collect()),
        )
    };
    let commands: Vec<Command> = changed.filter_map(command).collect();
    let summary =
        "The policy stays Retain, since whatever deleted once may do it again. When all is well, put it back:";
    (!commands.is_empty()).then(|| Advice::new(summary, commands))
}
