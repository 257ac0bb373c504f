//! Builds the tree of what holds an object. It only ever gets a read-only handle on the cluster.

mod absent;
mod doubts;
mod dry_run_results;
mod obstacle;
mod occupants;
mod preview;
pub mod rule;
mod rules;
pub mod walker;

use futures::future::join_all;
use futures::{StreamExt, stream};

use crate::client::{FAN_OUT, Failure, Read};
use crate::impact::{self, at_risk};
use crate::inspect::{Case, ClusterContext, Purpose, View, deployer, why};
use crate::model::{Blocker, Diagnosis, Object, ObjectRef, Unchecked, Verdict};
pub use absent::Absence;
pub use doubts::Doubts;
pub use dry_run_results::{Closed, DryRunResult, DryRunResults};
pub use rules::admission::missing_right;
pub use rules::unfinished::leftovers;
use rules::{helm, juju};

/// Diagnoses each target. One with a UID means that very object, not a successor of the same name.
pub async fn examine_all(
    cluster: &ClusterContext<'_>,
    targets: &[ObjectRef],
    absence: Absence,
    dry_runs: &DryRunResults,
) -> Vec<Read<Diagnosis>> {
    // Most rules ask for the namespace, so it is read beside the objects rather than after them.
    let namespaces = join_all(targets.iter().take(1).map(|target| cluster.namespace(&target.namespace)));
    let (found, _) = tokio::join!(cluster.reader.get_all(targets), namespaces);
    let found =
        Vec::from_iter(targets.iter().zip(found).map(|(target, found)| cluster.reader.or_trimmed(target, found)));
    let doubts = &match cluster.reader.is_partial() {
        true => Some(Doubts::about(cluster, found.iter().flatten().flatten()).await),
        false => None,
    };
    let examinations = targets.iter().zip(found).map(|(target, found)| async move {
        let view = View::new(cluster);
        let mut diagnosis = match found?.filter(|object| target.uid.is_empty() || object.uid() == target.uid) {
            Some(object) => Box::pin(examine(&view, &object, dry_runs, doubts.as_ref())).await,
            None => Box::pin(absent::examine(&view, target, absence)).await,
        };
        diagnosis.add_unchecked(view.into_unchecked());
        Ok(diagnosis)
    });
    stream::iter(examinations).buffered(FAN_OUT).collect().await
}

/// All that can be said of a target that could not be read.
pub fn unreadable(target: &ObjectRef, failure: &Failure) -> Diagnosis {
    let why = why(failure);
    let diagnosis = Diagnosis::new(target.clone(), Verdict::Unknown, format!("it could not be read: {why}"));
    Diagnosis { unchecked: vec![Unchecked { what: format!("get {}", target.ty.qualified()), why }], ..diagnosis }
}

async fn examine(view: &View<'_>, object: &Object, dry_runs: &DryRunResults, doubts: Option<&Doubts>) -> Diagnosis {
    let case = Case { view, object };
    view.note_lack(object);
    if !object.is_deleting() {
        let (blockers, model, uninstalls) =
            tokio::join!(preview::of(case), juju::examine(case), Box::pin(helm::examine(case)));
        // Beside an uninstall that hangs, what would hold a deletion is beside the point.
        let blockers = if uninstalls.is_empty() { blockers } else { uninstalls };
        let blockers: Vec<Blocker> = model.into_iter().chain(blockers).collect();
        let diagnosis = Diagnosis { blockers, ..Diagnosis::new(object.id(), Verdict::NotDeleting, "") };
        return Diagnosis {
            reason: diagnosis.root_cause().map(|it| it.summary.clone()).unwrap_or_default(),
            ..diagnosis
        };
    }
    let ahead_of_need = async {
        if view.purpose == Purpose::Listing {
            return None;
        }
        tokio::join!(Box::pin(impact::look_ahead(view, object)), Box::pin(at_risk::of(view, object))).1
    };
    let (blockers, notes, model, at_risk) =
        tokio::join!(walker::from(case), deployer::notes(case), juju::examine(case), ahead_of_need);
    let blockers = doubts.iter().fold(blockers, |blockers, doubts| doubts.heed(view.reader, blockers));
    let blockers = dry_runs.heed(view, blockers).await.into_iter().chain(model).collect();
    Diagnosis { notes, at_risk, ..Diagnosis::of_deletion(object.id(), case.age(), blockers) }
}
