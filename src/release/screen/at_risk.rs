//! The warning that a deletion under way is about to destroy data.

use crate::model::{Command, DataAtRisk, group_by};
use crate::output::names;
use crate::text::words::{count, list_up_to};

const CLAIMS_SHOWN: usize = 2;
const NAMES_IN_COMMAND: usize = 20;

pub fn warning(losses: &[&DataAtRisk], home: &str) -> String {
    let losses = Vec::from_iter(group_by(losses, |it| &it.object.uid).iter().map(|same| same[0]));
    let (claims, standing) =
        (names::distinct(losses.iter().flat_map(|it| &it.claims)), losses.iter().map(|it| it.standing).sum());
    let disks = match &claims[..] {
        [] => None,
        [only] => Some(format!("the disk of {}", only.seen_from(home))),
        _ => Some(format!("the disks of {}", list_up_to(CLAIMS_SHOWN, claims.iter().map(|it| it.seen_from(home))))),
    };
    let others = (standing > 0).then(|| count(standing, if disks.is_some() { "other object" } else { "object" }));
    let lost = Vec::from_iter(disks.into_iter().chain(others)).join(", and ");
    format!("When the deletion ends, it destroys {lost}. If it was a mistake:")
}

pub fn rescue_command(losses: &[&DataAtRisk]) -> Command {
    let objects: Vec<_> = group_by(losses, |it| &it.object.uid).iter().map(|same| &same[0].object).collect();
    let (first, start) = (objects[0], Command::new(["kubectl", "unstick"]));
    let is_one_place = objects.iter().all(|it| it.namespace == first.namespace);
    let command = match objects[..] {
        [only] => Command::unstick(only),
        _ if is_one_place && objects.len() <= NAMES_IN_COMMAND => {
            start.args(objects.iter().map(ToString::to_string)).within(&first.namespace)
        }
        _ => {
            let types =
                Vec::from_iter(group_by(&objects, |it| it.ty.qualified()).iter().map(|same| same[0].ty.label()));
            let all = start.args([&types.join(","), "--all"]);
            if is_one_place { all.within(&first.namespace) } else { all.args(["-A"]).within("") }
        }
    };
    command.args(["--rescue"])
}
