//! Decides which steps the user has agreed to, by flag or by answer.

use std::collections::HashMap;

use super::options::Options;
use super::plan::{Step, StepKey};
use super::repairs::RepairMode;
use super::setting::Session;
use super::ui::Question;
use crate::model::{Outcome, Risk, Risks, group_by};
use crate::text::printable::printable;
use crate::text::words::list;

pub const MISTYPED: &str = "the answer was not the name";
pub const ALL_OR_NONE: &str = "--plan applies all of its steps or none, and another one cannot run";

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
pub struct Offer<'a> {
    pub steps: &'a [Step],
    /// What the user types to accept a grave risk, if it is about one object.
    pub name: Option<&'a str>,
    pub has_alternative: bool,
}

impl Session<'_> {
    /// Adds a veto for each step of the offer that may not run.
    pub(super) async fn obtain_consent(&self, offer: &Offer<'_>, vetoes: &mut Vetoes) {
        for step in offer.steps {
            if let Some(veto) = by_flags(step, self.options, self.ui.can_ask()) {
                vetoes.entry(step.key()).or_insert(veto);
            }
        }
        propagate(offer.steps, vetoes);
        if !self.will_ask() {
            return;
        }
        for question in questions(offer.steps) {
            let open: Vec<&Step> = question.into_iter().filter(|step| !vetoes.contains_key(&step.key())).collect();
            if open.is_empty() {
                continue;
            }
            if let Some(veto) = self.ask(offer, &open).await {
                vetoes.extend(open.iter().map(|step| (step.key(), veto.clone())));
                propagate(offer.steps, vetoes);
            }
        }
    }

    async fn ask(&self, offer: &Offer<'_>, steps: &[&Step]) -> Option<Veto> {
        let name = match steps {
            [only] if only.is_repair() => only.object().name(),
            _ => offer.name.unwrap_or(self.context),
        };
        let name = Some(name).filter(|_| !grave_risks(steps.iter().copied()).is_empty());
        let question = Question { steps, context: self.context, name, has_alternative: offer.has_alternative };
        match (self.ui.ask(&question).await, name) {
            (None, _) => Some(Veto::new(Outcome::Interrupted, "interrupted")),
            (Some(line), None) if ["y", "yes"].contains(&line.to_lowercase().as_str()) => None,
            // A name that had to be escaped for the screen is typed as it was shown.
            (Some(line), Some(name)) if line == printable(name) => None,
            (Some(line), Some(_)) if !line.is_empty() => Some(Veto::new(Outcome::Declined, MISTYPED)),
            _ => Some(Veto::new(Outcome::Declined, "you declined")),
        }
    }

    /// What it takes to have these repairs applied, where this run will not ask for them.
    pub(super) fn repair_hint(&self, repairs: &[Step], is_offered: bool) -> Option<String> {
        let grave = grave_risks(repairs);
        let is_barred = grave.contains(&Risk::DataLoss) && !self.options.allow.contains(&Risk::DataLoss);
        let flags = match (self.options.yes, is_barred) {
            (true, _) => format!(" {}", allow_flag(&grave)),
            (false, true) => " --allow data-loss".into(),
            (false, false) => String::new(),
        };
        let is_due = self.options.repair || (is_offered && self.repair_mode() == RepairMode::Offered && !is_barred);
        (!is_due && !repairs.is_empty() && grave.is_disjoint(&self.options.deny)).then(|| format!("--repair{flags}"))
    }
}

pub fn allow_flag(risks: &Risks) -> String {
    format!("--allow {}", risks.iter().map(Risk::to_string).collect::<Vec<_>>().join(","))
}

fn grave_risks<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Risks {
    steps.into_iter().flat_map(Step::grave_risks).collect()
}

/// One question for all that a plain yes covers, and one for each set of graver risks. An object's steps stay together.
fn questions(steps: &[Step]) -> Vec<Vec<&Step>> {
    let units = group_by(steps, |step| step.object().uid());
    let kind =
        |unit: &Vec<&Step>| (grave_risks(unit.iter().copied()), unit[0].is_repair().then(|| unit[0].action().name()));
    group_by(units, kind).into_iter().map(|units| units.concat()).collect()
}

fn denial(step: &Step, options: &Options) -> Option<String> {
    step.risks().intersection(&options.deny).next().map(|risk| format!("--deny refuses the risk of {risk}"))
}

/// For a dry run that was given flags: gives a reason to each step that they would refuse, with nobody to ask.
pub fn foresee_refusals(steps: &mut [Step], options: &Options) {
    let lack = |step: &Step| {
        let missing = Some(list(step.grave_risks().difference(&options.allow))).filter(|it| !it.is_empty());
        missing.filter(|_| options.yes || !options.allow.is_empty()).map(|it| format!("--allow lacks {it}"))
    };
    let refused = steps.iter().filter_map(|step| Some((step.key(), denial(step, options).or_else(|| lack(step))?)));
    let mut vetoes: Vetoes = refused.map(|(key, why)| (key, Veto::new(Outcome::NotAllowed, why))).collect();
    propagate(steps, &mut vetoes);
    for step in steps.iter_mut().filter(|step| step.remedy.refusal.is_none()) {
        step.reason = vetoes.get(&step.key()).map(|veto| veto.reason.clone());
    }
}

pub fn by_flags(step: &Step, options: &Options, can_ask: bool) -> Option<Veto> {
    if let Some(refusal) = &step.remedy.refusal {
        return Some(Veto::new(Outcome::NotPermitted, refusal));
    }
    if let Some(why) = denial(step, options) {
        return Some(Veto::new(Outcome::NotAllowed, why));
    }
    let grave = step.grave_risks();
    let missing: Risks = grave.difference(&options.allow).copied().collect();
    let all_needed: Risks = grave.union(&options.allow).copied().collect();
    match (options.yes, can_ask) {
        (true, _) if missing.is_empty() => None,
        (true, _) => Some(Veto::new(
            Outcome::NotAllowed,
            format!("to accept the risk, run again with --yes {}", allow_flag(&all_needed)),
        )),
        (false, true) if !missing.contains(&Risk::DataLoss) => None,
        (false, true) => Some(Veto::new(
            Outcome::NotAllowed,
            "it can destroy data; to be asked all the same, run again with --allow data-loss",
        )),
        (false, false) => {
            let allow = if grave.is_empty() { String::new() } else { format!(" {}", allow_flag(&all_needed)) };
            Some(Veto::new(
                Outcome::NoTerminal,
                format!(
                    "there is no terminal to ask at. To be asked, run it in one, or with xargs -o. \
                     To go ahead unasked, run again with --yes{allow}"
                ),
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
    use crate::release::plan::{Move, intents};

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
        let options = Options { yes, allow: allow.iter().copied().collect(), ..Options::default() };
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
