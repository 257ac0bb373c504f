//! Why an object is still there, and the safe way on.

use crate::model::{Hold, Outcome, Risks, Source, Status, lead};
use crate::release::plan::Step;
use crate::release::{Item, Options};
use crate::text::words::list;

/// The step that says most about why it did not go through.
fn gravest(item: &Item) -> Option<&Step> {
    let is_unfinished = |step: &&Step| step.is_main() && !step.is_housekeeping() && step.status != Status::Done;
    // The step with the most risks names all the flags that it takes to get through.
    // A refusal that was explained in a later round says more than the write that first met it.
    let unfinished = item.steps.iter().filter(is_unfinished).filter(|step| step.reason.is_some());
    unfinished.max_by_key(|step| (step.remedy.refusal.is_some(), step.status == Status::Failed, step.risks().len()))
}

pub fn has_repaired(item: &Item) -> bool {
    item.repairs.iter().any(|step| step.status == Status::Done)
}

/// The risks for which a flag was missing, if that is what stopped it.
fn unaccepted(item: &Item) -> Option<Risks> {
    let step = gravest(item).filter(|_| matches!(item.outcome, Outcome::NotAllowed | Outcome::NoTerminal))?;
    step.reason.as_ref().filter(|reason| !reason.starts_with("--deny"))?;
    let alike = item.steps.iter().filter(|other| other.status == Status::Skipped && other.reason == step.reason);
    Some(alike.flat_map(Step::grave_risks).collect::<Risks>()).filter(|risks| !risks.is_empty())
}

pub fn why_not_gone(item: &Item, options: &Options) -> String {
    let reason = &item.diagnosis.reason;
    match item.outcome {
        Outcome::Gone | Outcome::FinalizerRemoved | Outcome::Repaired | Outcome::Explained => String::new(),
        Outcome::Interrupted => "interrupted".into(),
        Outcome::TimedOut if reason.is_empty() => "timed out".into(),
        Outcome::TimedOut if has_repaired(item) => format!("timed out after the repair, and {reason}"),
        Outcome::TimedOut => format!("timed out, and {reason}"),
        Outcome::Failed => "see the error".into(),
        Outcome::NoFix if has_repaired(item) => format!("the repair is made, but {reason}"),
        Outcome::NoFix if options.repair => "this tool has no repair for that cause; see above".into(),
        Outcome::NoFix => "no step of this tool can release it; see above".into(),
        _ => match unaccepted(item) {
            Some(risks) => format!("the risk of {} was not accepted", list(risks)),
            None => gravest(item).and_then(|step| step.reason.clone()).unwrap_or_else(|| "see the error".into()),
        },
    }
}

/// What was last seen of the thing that a repair was to put right.
pub fn last_seen(item: &Item) -> Vec<String> {
    let evidence =
        lead(&item.diagnosis.blockers).filter(|_| has_repaired(item)).into_iter().flat_map(|it| &it.evidence);
    let telling = evidence.filter(|it| !it.is_primer && (it.source == Source::Controller || it.heading.is_some()));
    let words = |heading: &Option<String>, message: &str| {
        heading.iter().map(|it| format!("{it} ")).collect::<String>() + message
    };
    telling
        .take(3)
        .map(|it| words(&it.heading, if it.heading.is_some() { it.in_brief() } else { &it.message }))
        .collect()
}

/// For a release that lacked a flag: the safe way first, and only then the flag.
pub fn way_on(item: &Item) -> Option<String> {
    unaccepted(item)?;
    let step = gravest(item)?;
    let leader = item.diagnosis.root_cause();
    let advice = leader.iter().flat_map(|it| &it.advice).next();
    let safe = match (advice, leader.map(|it| it.hold)) {
        (_, Some(Hold::Progressing { .. })) => "Wait for it to finish".into(),
        (Some(advice), _) if advice.repair.is_some() && step.is_repair() => {
            "Check the price above, and run it at a terminal".into()
        }
        (Some(advice), _) if advice.repair.is_some() => format!("{}, with --repair", first_sentence(&advice.summary)),
        (Some(advice), _) => first_sentence(&advice.summary).to_owned(),
        (None, Some(Hold::Protected)) => "Clear what holds it, as shown above".into(),
        (None, _) => "Keep or check what the price above names, before anything is released".into(),
    };
    Some(format!("The safe way: {safe}. Otherwise: {}", step.reason.as_deref()?))
}

fn first_sentence(text: &str) -> &str {
    text.split(". ").next().unwrap_or(text).trim_end_matches(['.', ':'])
}
