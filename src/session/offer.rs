//! One round of a run: shows the steps that are due, obtains consent, and has the accepted ones carried out.

use std::cell::RefCell;

use indexmap::{IndexMap, IndexSet};

use super::consent::{Offer, Veto, Vetoes, propagate};
use super::reconsider::Supervision;
use super::run::Run;
use super::setting::Session;
use crate::apply::{Batch, Channel, Executed, Execution};
use crate::model::{Diagnosis, Outcome, Status, group_by};
use crate::plan::{Step, StepKey};

impl Session<'_> {
    /// `ready` has the steps of each target. Returns whether anything was written.
    pub(super) async fn offer(&self, run: &mut Run, ready: Vec<Vec<Step>>, is_first: bool) -> bool {
        let (offered, vetoes) = self.show_and_ask(run, &ready, is_first).await;
        let (refused, accepted): (Vec<Step>, Vec<Step>) =
            offered.into_iter().partition(|step| vetoes.contains_key(&step.key()));
        let mut results = self.execute(run, accepted).await;
        let has_written = results.iter().any(|it| it.step.status == Status::Done);
        results.extend(vetoed(refused, &vetoes));
        run.book(&ready, results, !self.options.finalizers.is_empty());
        has_written
    }

    /// Targets with one cause share an explanation and a question. Returns every step that was on offer.
    async fn show_and_ask(&self, run: &Run, ready: &[Vec<Step>], is_first: bool) -> (Vec<Step>, Vetoes) {
        let shown = run
            .targets
            .iter()
            .zip(ready)
            .filter(|(target, steps)| !steps.is_empty() || (is_first && target.outcome != Some(Outcome::Failed)));
        let mut groups = group_by(shown, |(target, steps)| {
            let steps: IndexSet<String> = steps.iter().map(Step::likeness).collect();
            (target.outcome, target.diagnosis.likeness(), Vec::from_iter(steps))
        });
        groups.sort_by_key(|group| std::cmp::Reverse(group[0].0.diagnosis.verdict));
        let mut vetoes = Vetoes::new();
        let mut offered: IndexMap<StepKey, Step> = IndexMap::new();
        for group in groups {
            let diagnoses: Vec<&Diagnosis> = group.iter().map(|(target, _)| &*target.diagnosis).collect();
            let steps: IndexMap<StepKey, Step> =
                group.iter().flat_map(|(_, steps)| *steps).map(|step| (step.key(), step.clone())).collect();
            let steps: Vec<Step> = steps.into_values().collect();
            let is_offered = group[0].0.outcome.is_none();
            self.ui.explain(&diagnoses, &steps, is_offered && self.will_ask());
            if is_offered {
                let name = if let [only] = diagnoses[..] { &only.object.name } else { self.context };
                let offer = Offer { steps, name: name.to_owned() };
                self.obtain_consent(&offer, &mut vetoes).await;
                offered.extend(offer.steps.into_iter().map(|step| (step.key(), step)));
            }
        }
        let offered: Vec<Step> = offered.into_values().collect();
        if self.interrupt.is_raised() {
            vetoes.extend(offered.iter().map(|step| (step.key(), Veto::new(Outcome::Interrupted, "interrupted"))));
        }
        propagate(&offered, &mut vetoes);
        (offered, vetoes)
    }

    async fn execute(&self, run: &mut Run, steps: Vec<Step>) -> Vec<Executed> {
        if steps.is_empty() {
            return Vec::new();
        }
        run.rounds += 1;
        let targets = run.open_ids();
        let Self { reader, writer, interrupt, server, .. } = *self;
        let supervisor = Supervision {
            session: self,
            targets,
            named: &run.named,
            accepted: steps.clone(),
            busy: RefCell::default(),
        };
        let channel = Channel { reader, writer, interrupt, server };
        let execution = Execution { channel, supervisor, backup: &mut run.backup, history: &run.history };
        let results = execution.run(steps, self.will_ask()).await;
        run.history.extend(results.iter().filter(|it| it.step.status != Status::Skipped).map(|it| it.step.clone()));
        self.ui.executed(&results.iter().map(|it| &it.step).collect::<Vec<_>>());
        results
    }
}

/// The refused steps, with the detours that they would have taken.
fn vetoed(steps: Vec<Step>, vetoes: &Vetoes) -> Vec<Executed> {
    let of_detours = steps.iter().find(|step| !step.remedy.detours.is_empty()).and_then(|step| vetoes.get(&step.key()));
    let mut results = Batch::of(steps.iter().cloned().map(Executed::pending).collect()).into_vec();
    for result in &mut results {
        if let Some(veto) = vetoes.get(&result.step.key()).or(of_detours) {
            result.end(Status::Skipped, Some(veto.outcome).filter(|_| result.step.is_main()), &veto.reason);
        }
    }
    results
}
