//! Makes steps of the targets' moves: tries them as dry runs, and works out their harms.

use std::collections::HashSet;

use super::dry_run::{Refusals, dry_run, dry_run_changes, dry_run_repairs};
use super::options::DryRun;
use super::plan::{Move, intents};
use super::repairs::RepairMode;
use super::setting::Session;
use super::target::Target;
use crate::diagnose::{Absence, DryRunResults, examine_all};
use crate::impact::{self, Scope};
use crate::inspect::{ClusterContext, View};
use crate::model::{Action, Harms, Intent, ObjectRef};

impl Session<'_> {
    /// All the targets are priced together. Only those whose UID is in `due` get a dry run.
    pub(super) async fn price(
        &self,
        cluster: &ClusterContext<'_>,
        targets: &mut [&mut Target],
        due: &HashSet<String>,
        named: &[ObjectRef],
        known: &mut Refusals,
    ) {
        let is_tried = |target: &Target| self.options.dry_run != DryRun::Client && due.contains(target.uid());
        let tried = |targets: &[&mut Target]| -> Vec<Move> {
            targets.iter().filter(|target| is_tried(target)).flat_map(|target| target.moves.clone()).collect()
        };
        let may_repair = self.repair_mode() != RepairMode::Shown;
        let first = tried(targets);
        let (mut dry_runs, mut harms) =
            tokio::join!(dry_run(cluster, self.writer, &first, known), harms_of(cluster, targets, named, may_repair));
        self.reexamine(cluster, targets, &dry_runs).await;
        let is_closed = dry_run_changes(self.writer, &tried(targets), &mut dry_runs).await;
        if is_closed {
            self.reexamine(cluster, targets, &dry_runs).await;
        }
        if !dry_runs.0.is_empty() {
            harms = harms_of(cluster, targets, named, may_repair).await;
        }
        let repairs = targets.iter_mut().filter(|it| may_repair && is_tried(it)).flat_map(|it| &mut it.repairs.moves);
        dry_run_repairs(self.writer, repairs.collect()).await;
        targets.iter_mut().for_each(|target| target.price(&harms, may_repair));
    }

    /// A refusal is an input to a second diagnosis, which reads nothing again that the first has read.
    async fn reexamine(&self, cluster: &ClusterContext<'_>, targets: &mut [&mut Target], dry_runs: &DryRunResults) {
        let has_met_something =
            |target: &Target| target.moves.iter().any(|it| dry_runs.0.contains_key(&it.remedy.subject()));
        let mut targets: Vec<&mut &mut Target> = targets.iter_mut().filter(|it| has_met_something(it)).collect();
        let deleting = targets.iter().filter(|target| target.latest.is_deleting());
        let ids: Vec<ObjectRef> = deleting.map(|target| target.latest.object.clone()).collect();
        let mut diagnoses = examine_all(cluster, &ids, Absence::Expected, dry_runs).await.into_iter();
        for target in &mut targets {
            let again = if target.latest.is_deleting() { diagnoses.next().and_then(Result::ok) } else { None };
            let mut diagnosis = again.unwrap_or_else(|| target.latest.without_leftovers());
            let view = View::new(cluster);
            diagnosis.blockers.extend(dry_runs.heed(&view, target.leftovers.clone()).await);
            diagnosis.add_unchecked(view.into_unchecked());
            target.revise(&self.options.finalizers, diagnosis);
        }
    }
}

async fn harms_of(
    cluster: &ClusterContext<'_>,
    targets: &[&mut Target],
    named: &[ObjectRef],
    may_repair: bool,
) -> Harms {
    let scope = Scope::of(named, targets.iter().map(|target| &*target.latest)).may_repair(may_repair);
    let moves = targets.iter().flat_map(|target| target.moves.iter().chain(&target.repairs.moves));
    impact::of(cluster, intents(moves), &scope).await
}

/// Tells the targets that have no step what follows when they go. That has no part in the price of the others.
pub async fn add_sequels(cluster: &ClusterContext<'_>, targets: &mut [Target], named: &[ObjectRef]) {
    let scope = Scope::of(named, targets.iter().map(|target| &*target.latest));
    let idle: Vec<&mut Target> = targets.iter_mut().filter(|it| it.latest.is_deleting() && it.has_no_fix()).collect();
    let objects = cluster.reader.get_all(&idle.iter().map(|it| it.latest.object.clone()).collect::<Vec<_>>()).await;
    let pairs: Vec<_> =
        idle.into_iter().zip(objects).filter_map(|(target, found)| Some((target, found.ok()??))).collect();
    let intents = pairs.iter().map(|(_, object)| Intent { action: Action::Delete, object: object.clone() });
    let harms = impact::of(cluster, intents.collect(), &scope).await;
    for (target, object) in pairs {
        target.sequel = harms.of(&Action::Delete, &object);
    }
}
