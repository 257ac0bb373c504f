//! One round of a run: shows the steps that are due, obtains consent, and has the accepted ones carried out.

use std::cell::RefCell;
use std::collections::HashSet;

use indexmap::IndexMap;

use super::agenda::{agenda, gravest};
use super::apply::{Batch, Channel, Executed, Execution};
use super::consent::{ALL_OR_NONE, MISTYPED, Offer, Veto, Vetoes, by_flags, propagate};
use super::plan::{Step, StepKey};
use super::reconsider::Supervision;
use super::record::{change, note_targets};
use super::repairs::RepairMode;
use super::run::Run;
use super::setting::Session;
use super::topic::Topic;
use crate::model::{Outcome, Status};

/// What has come of a round's questions so far.
#[derive(Default)]
struct Answers {
    offered: IndexMap<StepKey, Step>,
    vetoes: Vetoes,
    /// The UIDs of the objects that are left to a repair, or wait for one that is.
    entrusted: HashSet<String>,
}

impl Answers {
    /// Leaves out the steps that a repair stands in for. They come leaves first.
    fn withhold(&mut self, steps: &mut Vec<Step>) {
        for step in steps.iter().filter(|step| !step.is_repair()) {
            if step.needs.iter().any(|(uid, _)| self.entrusted.contains(uid)) {
                self.entrusted.insert(step.object().uid().to_owned());
            }
        }
        steps.retain(|step| step.is_repair() || !self.entrusted.contains(step.object().uid()));
    }
}

impl Session<'_> {
    /// `ready` has the repairs and steps of each target. Returns whether anything was written.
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

    /// Returns every step that was on offer, leaves first.
    async fn show_and_ask(&self, run: &Run, ready: &[Vec<Step>], is_first: bool) -> (Vec<Step>, Vetoes) {
        let is_news = |step: &Step| !step.is_repair() || self.repair_mode() != RepairMode::Shown;
        let shown = run.targets.iter().zip(ready).filter(|(target, steps)| {
            steps.iter().any(is_news) || (is_first && target.outcome != Some(Outcome::Failed))
        });
        let targets = shown.map(|(target, steps)| {
            let (repairs, steps) = steps.iter().cloned().partition(|step| step.is_repair());
            let is_offered = target.outcome.is_none();
            Topic { alike: vec![target.diagnosis.clone()], repairs, steps, is_offered, ..Topic::default() }
        });
        let mut answers = Answers::default();
        if let Some(bar) = &run.bar {
            answers.vetoes.extend(ready.iter().flatten().map(|step| (step.key(), bar.clone())));
        }
        for mut topic in agenda(targets.collect()) {
            answers.withhold(&mut topic.steps);
            topic.repair_hint = self.repair_hint(&topic.repairs, topic.is_offered);
            topic.context = self.context.into();
            let will_ask = topic.is_offered && self.will_ask();
            topic.is_refused = will_ask && topic.steps.iter().any(|step| by_flags(step, self.options, true).is_some());
            self.ui.explain(&topic, will_ask);
            if topic.is_offered {
                self.ask_about_repairs(&mut topic, &mut answers).await;
            }
            if !topic.steps.is_empty() {
                self.ui.explain_release(will_ask);
            }
            if topic.is_offered {
                self.ask_about_release(topic, &mut answers).await;
            }
        }
        let in_order = gravest(ready.iter().flatten()).into_keys();
        let mut offered: Vec<Step> = in_order.filter_map(|key| answers.offered.swap_remove(&key)).collect();
        answers.withhold(&mut offered);
        let mut vetoes = answers.vetoes;
        if self.interrupt.is_raised() {
            vetoes.extend(offered.iter().map(|step| (step.key(), Veto::new(Outcome::Interrupted, "interrupted"))));
        }
        propagate(&offered, &mut vetoes);
        let first = offered.iter().find_map(|step| vetoes.get(&step.key())).filter(|_| self.options.plan.is_some());
        if let Some(veto) = first.map(|first| Veto::new(first.outcome, ALL_OR_NONE)) {
            offered.iter().for_each(|step| _ = vetoes.entry(step.key()).or_insert_with(|| veto.clone()));
        }
        (offered, vetoes)
    }

    async fn ask_about_repairs(&self, topic: &mut Topic, answers: &mut Answers) {
        let mode = self.repair_mode();
        if mode != RepairMode::Shown {
            let offer = Offer { steps: &topic.repairs, name: None, has_alternative: !topic.steps.is_empty() };
            self.obtain_consent(&offer, &mut answers.vetoes).await;
            for repair in topic.repairs.drain(..) {
                // Whoever mistypes the name wanted the repair, and must not be led on to the release.
                let veto = answers.vetoes.get(&repair.key());
                if mode == RepairMode::Only || veto.is_none_or(|veto| veto.reason == MISTYPED) {
                    answers.entrusted.extend(repair.cures.iter().cloned());
                    answers.offered.insert(repair.key(), repair);
                }
            }
            answers.withhold(&mut topic.steps);
        }
    }

    async fn ask_about_release(&self, topic: Topic, answers: &mut Answers) {
        let name = if let [only] = &topic.alike[..] { Some(only.object.name.as_str()) } else { None };
        self.obtain_consent(&Offer { steps: &topic.steps, name, has_alternative: false }, &mut answers.vetoes).await;
        answers.offered.extend(topic.steps.into_iter().map(|step| (step.key(), step)));
    }

    async fn execute(&self, run: &mut Run, steps: Vec<Step>) -> Vec<Executed> {
        if steps.is_empty() {
            return Vec::new();
        }
        run.rounds += 1;
        note_targets(&mut run.backup.receipt, &run.targets, &steps);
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
        let done = results.iter().map(|it| &it.step).filter(|step| step.status == Status::Done);
        self.announce(&run.backup, done.map(change).collect()).await;
        results
    }
}

/// The refused steps, with the temporary changes that they would have taken.
fn vetoed(steps: Vec<Step>, vetoes: &Vetoes) -> Vec<Executed> {
    let of_changes =
        steps.iter().find(|step| !step.remedy.temporary_changes.is_empty()).and_then(|step| vetoes.get(&step.key()));
    let mut results = Batch::of(steps.iter().cloned().map(Executed::pending).collect()).into_vec();
    for result in &mut results {
        if let Some(veto) = vetoes.get(&result.step.key()).or(of_changes) {
            result.end(Status::Skipped, Some(veto.outcome).filter(|_| result.step.is_main()), &veto.reason);
        }
    }
    results
}
