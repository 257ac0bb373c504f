//! Decides which steps the user has agreed to, by flag or by answer.

use std::collections::{HashMap, HashSet};

use super::options::Options;
use super::setting::Session;
use crate::model::{Outcome, Risk, Risks, group_by};
use crate::plan::{Step, StepKey, step_numbers};
use crate::printable::printable;
use crate::words::{count, list_up_to};

/// Why a step is not run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Veto {
    pub outcome: Outcome,
    pub reason: String,
}

impl Veto {
    pub fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into() }
    }
}

pub type Vetoes = HashMap<StepKey, Veto>;

/// Steps that are shown and asked about together.
pub struct Offer {
    pub steps: Vec<Step>,
    /// What the user types to accept a grave risk.
    pub name: String,
}

impl Session<'_> {
    /// Adds a veto for each step of the offer that may not run.
    pub(super) async fn obtain_consent(&self, offer: &Offer, vetoes: &mut Vetoes) {
        for step in &offer.steps {
            if let Some(veto) = by_flags(step, self.options, self.ui.can_ask()) {
                vetoes.entry(step.key()).or_insert(veto);
            }
        }
        propagate(&offer.steps, vetoes);
        if !self.will_ask() {
            return;
        }
        for question in questions(&offer.steps) {
            let open: Vec<&Step> = question.into_iter().filter(|step| !vetoes.contains_key(&step.key())).collect();
            if open.is_empty() {
                continue;
            }
            if let Some(veto) = self.ask(offer, &open).await {
                vetoes.extend(open.iter().map(|step| (step.key(), veto.clone())));
                propagate(&offer.steps, vetoes);
            }
        }
    }

    async fn ask(&self, offer: &Offer, steps: &[&Step]) -> Option<Veto> {
        let which = match step_numbers(&offer.steps, steps) {
            (1, _) => "this step".to_owned(),
            (total, numbers) if numbers.len() == total => format!("these {total} steps"),
            (_, numbers) => {
                format!("step{} {}", if numbers.len() == 1 { "" } else { "s" }, list_up_to(usize::MAX, numbers))
            }
        };
        let objects: HashSet<&str> = steps.iter().map(|step| step.object().uid()).collect();
        let extent = if objects.len() > 1 { format!(" to {}", count(objects.len(), "object")) } else { String::new() };
        let question = format!("Apply {which}{extent} in {}?", self.context);
        let grave = grave_risks(steps.iter().copied());
        let prompt = if grave.is_empty() {
            format!("{question} (y/N)")
        } else {
            format!("{question} Risk: {}. To confirm, type the name {}:", list_up_to(usize::MAX, &grave), offer.name)
        };
        match self.ui.ask(&prompt).await {
            None => Some(Veto::new(Outcome::Interrupted, "interrupted")),
            Some(line) if grave.is_empty() && ["y", "yes"].contains(&line.to_lowercase().as_str()) => None,
            // A name that had to be escaped for the screen is typed as it was shown.
            Some(line) if !grave.is_empty() && line == printable(&offer.name) => None,
            Some(line) if !grave.is_empty() && !line.is_empty() => {
                Some(Veto::new(Outcome::Declined, "the answer was not the name"))
            }
            Some(_) => Some(Veto::new(Outcome::Declined, "you declined")),
        }
    }
}

fn grave_risks<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Risks {
    steps.into_iter().flat_map(Step::grave_risks).collect()
}

/// One question for all that a plain yes covers, and one for each set of graver risks. An object's steps stay together.
fn questions(steps: &[Step]) -> Vec<Vec<&Step>> {
    let units = group_by(steps, |step| step.object().uid());
    group_by(units, |unit| grave_risks(unit.iter().copied())).into_iter().map(|units| units.concat()).collect()
}

fn by_flags(step: &Step, options: &Options, can_ask: bool) -> Option<Veto> {
    if let Some(refusal) = &step.remedy.refusal {
        return Some(Veto::new(Outcome::NotPermitted, refusal));
    }
    let grave = step.grave_risks();
    let flag = |risks: &Risks| format!("--allow {}", risks.iter().map(Risk::to_string).collect::<Vec<_>>().join(","));
    let missing: Risks = grave.difference(&options.allow).copied().collect();
    let all_needed: Risks = grave.union(&options.allow).copied().collect();
    match (options.yes, can_ask) {
        (true, _) if missing.is_empty() => None,
        (true, _) => Some(Veto::new(
            Outcome::NotAllowed,
            format!("to accept the risk, run again with --yes {}", flag(&all_needed)),
        )),
        (false, true) if !missing.contains(&Risk::DataLoss) => None,
        (false, true) => Some(Veto::new(
            Outcome::NotAllowed,
            "it can destroy data; to be asked all the same, run again with --allow data-loss",
        )),
        (false, false) => {
            let allow = if grave.is_empty() { String::new() } else { format!(" {}", flag(&all_needed)) };
            Some(Veto::new(
                Outcome::NoTerminal,
                format!("there is no terminal to ask at; to go ahead, run again with --yes{allow}"),
            ))
        }
    }
}

/// A step that needs a vetoed one is vetoed too.
pub fn propagate(steps: &[Step], vetoes: &mut Vetoes) {
    // Steps need only earlier ones and those on their own object, so two passes reach them all.
    for step in steps.iter().chain(steps) {
        if let Some(veto) = step.needs.iter().find_map(|needed| vetoes.get(needed)).cloned() {
            vetoes.entry(step.key()).or_insert(veto);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Cause, Harm, HarmKind, Harms, Remedy, fixtures};
    use crate::plan::{Move, intents};
    use crate::session::DryRun;

    fn outcome(risks: &[Risk], yes: bool, allow: &[Risk], can_ask: bool) -> Option<Outcome> {
        let planned = Move::new(Remedy::remove_finalizer(&fixtures::config_map("a", &["x"]), "x"), Cause::Finalizer);
        let kinds = risks.iter().map(|risk| match risk {
            Risk::Leak => HarmKind::SkipsCleanup,
            Risk::Interrupt => HarmKind::StopsPod,
            Risk::ClusterWide => HarmKind::RemovesApi,
            Risk::Admission => HarmKind::SkipsAdmission,
            Risk::DataLoss => HarmKind::SecondWriter,
        });
        let mut harms = Harms::default();
        harms.insert(&intents([&planned])[0], kinds.map(|kind| Harm::new(kind, "")).collect(), Vec::new());
        let options = Options {
            dry_run: DryRun::None,
            yes,
            allow: allow.iter().copied().collect(),
            finalizers: Vec::new(),
            are_named: true,
            timeout: Default::default(),
            backup_dir: None,
            clock_offset: Default::default(),
        };
        by_flags(&Step::new(planned, &harms), &options, can_ask).map(|veto| veto.outcome)
    }

    #[test]
    fn yes_alone_covers_only_leaks() {
        assert_eq!(outcome(&[Risk::Leak], true, &[], false), None);
        for risk in [Risk::Interrupt, Risk::ClusterWide, Risk::Admission, Risk::DataLoss] {
            assert_eq!(outcome(&[risk], true, &[], true), Some(Outcome::NotAllowed));
            assert_eq!(outcome(&[risk], true, &[risk], false), None);
            assert_eq!(outcome(&[risk], false, &[risk], false), Some(Outcome::NoTerminal));
        }
    }

    #[test]
    fn one_risk_does_not_stand_for_another() {
        assert_eq!(
            outcome(&[Risk::Interrupt, Risk::DataLoss], true, &[Risk::DataLoss], false),
            Some(Outcome::NotAllowed)
        );
    }

    #[test]
    fn data_loss_needs_its_flag_even_at_a_terminal() {
        assert_eq!(outcome(&[Risk::DataLoss], false, &[], true), Some(Outcome::NotAllowed));
        assert_eq!(outcome(&[Risk::Admission], false, &[], true), None);
    }
}
