//! The warning that a deletion under way is about to destroy data.

use crate::model::{Command, DataAtRisk, group_by};
use crate::text::words::list_up_to;

const NAMES_IN_COMMAND: usize = 20;

pub fn warning(losses: &[&DataAtRisk]) -> String {
    let named = list_up_to(2, group_by(losses, |it| &it.object.uid).iter().map(|same| &same[0].loss));
    format!("When it finishes, this deletion destroys {named}. If it was a mistake, that can still be saved:")
}

pub fn rescue_command(losses: &[&DataAtRisk]) -> Command {
    let objects: Vec<_> = group_by(losses, |it| &it.object.uid).iter().map(|same| &same[0].object).collect();
    let (first, start) = (objects[0], Command::new(["kubectl", "unstick"]));
    let is_one_place = objects.iter().all(|it| it.namespace == first.namespace);
    let command = match objects[..] {
        [only] => Command::kubectl("unstick", only),
        _ if is_one_place && objects.len() <= NAMES_IN_COMMAND => start
            .args(objects.iter().map(|it| format!("{}/{}", it.ty.kubectl_name(), it.name)))
            .within(&first.namespace),
        _ => {
            let types =
                Vec::from_iter(group_by(&objects, |it| it.ty.qualified()).iter().map(|same| same[0].ty.kubectl_name()));
            let all = start.args([&types.join(","), "--all"]);
            if is_one_place { all.within(&first.namespace) } else { all.args(["-A"]).within("") }
        }
    };
    command.args(["--rescue"])
}
