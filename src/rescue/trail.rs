//! What a team learns of a rescue: the ID of its plan before, and Events after.

use serde_json::json;

use super::commands::describe;
use super::plan::{Act, Rescue, RescueStep};
use crate::client::Reader;
use crate::history::Change;
use crate::model::{Status, digest, group_by};

/// Of each step with its UID, and of what is given up.
pub fn plan_id(rescues: &[Rescue]) -> String {
    let steps = rescues
        .iter()
        .flat_map(Rescue::due)
        .map(|it| json!([it.act.name(), it.object.path(), it.object.uid]).to_string());
    digest(steps.chain(rescues.iter().flat_map(|it| it.forfeits.clone())))
}

/// The writes that were made. Those to an object that has been made again are told of its successor.
pub async fn changes(reader: &Reader, rescues: &[Rescue]) -> Vec<Change> {
    let is_a_write = |it: &&RescueStep| {
        it.status == Status::Done && !matches!(it.act, Act::Save | Act::AwaitBinding | Act::AwaitCalm { .. })
    };
    let mut changes = Vec::new();
    for same in group_by(rescues.iter().flat_map(|it| &it.steps).filter(is_a_write), |it| it.object.path()) {
        let old = &same[0].object;
        let successor =
            if same.iter().any(|it| it.act.is_recreate()) { reader.get(old).await.ok().flatten() } else { None };
        changes.extend(same.iter().map(|step| Change {
            object: successor.as_ref().map_or_else(|| old.clone(), |it| it.id()),
            action: step.act.name(),
            summary: describe(&step.act, &old.to_string()),
            why: "a rescue from a mistaken deletion".into(),
            leftovers: Vec::new(),
            is_homeless: false,
        }));
    }
    changes
}
