//! Checks that accepted steps still mean what was shown, after time has passed or a write has met a conflict.

use std::collections::HashMap;

use super::executed::Executed;
use super::session::Session;
use super::write::Effect;
use crate::model::{Object, ObjectRef, Outcome, Risks, Status, Step, group_by};
use crate::plan::is_achieved;

/// Ends each step that has become needless or different, and pins the others to what is there now.
pub async fn reconsider<'e>(
    session: &Session<'_>,
    targets: &[ObjectRef],
    steps: impl IntoIterator<Item = &'e mut Executed>,
) {
    let mut steps: Vec<&mut Executed> = steps.into_iter().filter(|it| it.is_pending()).collect();
    let look = async {
        let reader = session.reader.renewed().await;
        let plans = session.fresh_steps(&reader, targets).await;
        (plans, reader.get_all(&steps.iter().map(|it| it.step.object().id()).collect::<Vec<_>>()).await)
    };
    let Some((plans, objects)) = session.terminal.unless_interrupted(look).await else {
        return steps.iter_mut().for_each(|it| it.interrupt());
    };
    let fresh: HashMap<&str, Vec<&Step>> = by_object(&plans);
    let accepted: Vec<Step> = steps.iter().map(|it| it.step.clone()).collect();
    let accepted: HashMap<&str, Vec<&Step>> = by_object(&accepted);
    for (executed, now) in steps.into_iter().zip(objects) {
        let uid = executed.step.object().uid().to_owned();
        match now {
            Err(failure) => drop(executed.settle(Effect::failed(failure), session.server)),
            Ok(None) => executed.end(Status::Skipped, None, "it is already gone"),
            Ok(Some(now)) if now.uid() != uid => {
                executed.end(Status::Skipped, None, "it is gone; a new object has its name, and was not touched")
            }
            Ok(Some(now)) if is_achieved(executed.step.action(), &now) => {
                drop(executed.settle(Effect::Needless, session.server))
            }
            Ok(Some(now)) => {
                let fresh = fresh.get(uid.as_str()).map_or(&[][..], Vec::as_slice);
                match difference(&executed.step, &accepted[uid.as_str()], fresh, &now) {
                    None => executed.step.remedy.object = now,
                    Some(why) => executed.end(
                        Status::Skipped,
                        Some(Outcome::Changed),
                        format!("things have changed since it was shown: {why}. Run again to see how they stand"),
                    ),
                }
            }
        }
    }
}

fn by_object(steps: &[Step]) -> HashMap<&str, Vec<&Step>> {
    group_by(steps, |step| step.object().uid()).into_iter().map(|unit| (unit[0].object().uid(), unit)).collect()
}

/// How a fresh plan differs from an accepted step in a way that matters. Both slices are for the step's object.
fn difference(step: &Step, accepted: &[&Step], fresh: &[&Step], now: &Object) -> Option<String> {
    let names = step.action().finalizers();
    let overlaps = |other: &&&Step| {
        other.action().name() == step.action().name()
            && (names.is_empty() || other.action().finalizers().iter().any(|name| names.contains(name)))
    };
    let twins: Vec<&&Step> = fresh.iter().filter(overlaps).collect();
    let is_covered =
        |name: &String| !now.has_finalizer(name) || twins.iter().any(|twin| twin.action().finalizers().contains(name));
    if twins.is_empty() || !names.iter().all(is_covered) {
        return Some("this is no longer the right fix".into());
    }
    let accepted_risks: Risks = accepted.iter().flat_map(|step| step.risks()).collect();
    if let Some(risk) = twins.iter().flat_map(|twin| twin.risks()).find(|risk| !accepted_risks.contains(risk)) {
        return Some(format!("it now carries the risk {risk}"));
    }
    let mut leftovers = twins.iter().flat_map(|twin| &twin.remedy.leftovers);
    let unseen = leftovers.find(|leftover| !accepted.iter().any(|step| step.remedy.leftovers.contains(leftover)))?;
    Some(format!("it may now leave {} {} behind", unseen.what, unseen.id))
}
