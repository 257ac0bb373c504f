//! Builds the tree of what holds an object. It only ever gets a read-only handle on the cluster.

mod absent;
mod case;
mod causes;
mod controller;
mod evidence;
mod locks;
mod preview;
mod probe;
mod sweep;

use futures::future::join_all;
use futures::{StreamExt, stream};

pub use causes::admission::{Obstacle, Refusal, explain_refusal, is_sent_to};
pub use causes::unfinished::leftovers;
pub use probe::Survey;
pub use sweep::{Sweep, sweep};

use crate::cluster::{FAN_OUT, Failure, Read};
use crate::model::{Cause, Diagnosis, Object, ObjectRef, Unchecked, Verdict};
use case::Case;
use causes::{debris, juju};
use probe::Probe;

/// How much to say about an object that is not there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Expected,
    /// Probably a typo or the wrong namespace, so look for what was meant.
    Surprising,
}

/// Diagnoses each target. One with a UID means that very object, not a successor of the same name.
pub async fn examine_all(survey: &Survey<'_>, targets: &[ObjectRef], absence: Absence) -> Vec<Read<Diagnosis>> {
    // Most causes ask for the namespace, so it is read beside the objects rather than after them.
    let namespaces = join_all(targets.iter().take(1).map(|target| debris::read_namespace(survey, &target.namespace)));
    let (found, _) = tokio::join!(survey.reader.get_all(targets), namespaces);
    let examinations = targets.iter().zip(found).map(|(target, found)| async move {
        let probe = Probe::new(survey);
        let mut diagnosis = match found?.filter(|object| target.uid.is_empty() || object.uid() == target.uid) {
            Some(object) => Box::pin(examine(&probe, object)).await,
            None => Box::pin(absent::examine(&probe, target, absence)).await,
        };
        probe.conclude(&mut diagnosis);
        Ok(diagnosis)
    });
    stream::iter(examinations).buffered(FAN_OUT).collect().await
}

/// All that can be said of a target that could not be read.
pub fn unreadable(target: &ObjectRef, failure: &Failure) -> Diagnosis {
    let why = probe::why(failure);
    let diagnosis = Diagnosis::new(target.clone(), Verdict::Unknown, format!("it could not be read: {why}"));
    Diagnosis { unchecked: vec![Unchecked { what: format!("get {}", target.ty.qualified()), why }], ..diagnosis }
}

async fn examine(probe: &Probe<'_>, object: Object) -> Diagnosis {
    let case = Case::root(probe, object);
    let mut diagnosis = Diagnosis::new(case.object.id(), Verdict::NotDeleting, "");
    if case.object.is_deleting() {
        let (blockers, notes, model) =
            tokio::join!(locks::of(&case), evidence::managers::notes(&case), juju::examine(&case));
        diagnosis.age = Some(case.age());
        diagnosis.notes = notes;
        diagnosis.blockers = blockers.into_iter().chain(model).collect();
        diagnosis.conclude();
    } else {
        let (blockers, model) = tokio::join!(preview::of(&case), juju::examine(&case));
        diagnosis.blockers = model.into_iter().chain(blockers).collect();
        let news = diagnosis.blockers.iter().find(|it| matches!(it.cause, Cause::JujuModel | Cause::MissingNamespace));
        diagnosis.reason = news.map(|blocker| blocker.summary.clone()).unwrap_or_default();
    }
    diagnosis
}
