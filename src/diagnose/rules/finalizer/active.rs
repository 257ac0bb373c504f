//! The controller is alive, and may yet finish. Each of these makes a release cost `interrupt`.

use super::evidence::is_troubled;
use super::finding::{Facts, Finding, Support, WORKING, say};
use crate::catalog::Situation;
use crate::diagnose::rule::JUST_BEGUN;
use crate::inspect::signals::{FRESH, Tone, quoting};
use crate::model::{Cause, Hold, Lock, Summary};

fn at_work(facts: &Facts<'_>) -> (Lock, Summary) {
    let (lock, who) = (facts.lock("AtWork"), facts.who());
    let (lock, summary) = match is_troubled(facts) {
        true => (lock.troubled(), format!("{who} shows signs of life, though not all looks well")),
        false => (lock, format!("{who} shows signs of life and reports no error")),
    };
    let said =
        facts.wait().or(facts.signals.progress.as_ref().map(|(it, _)| it)).filter(|it| it.evidence.heading.is_some());
    let said = said.or(facts.signals.statement()).filter(|it| it.evidence.heading.is_some());
    (
        lock.in_general(&summary),
        said.map_or((&summary).into(), |it| quoting(&format!("{summary}; it says"), it.words())),
    )
}

pub fn progress(facts: &Facts<'_>) -> Option<Finding> {
    let (_, fresh_for) = facts.signals.progress.as_ref().filter(|_| facts.is_alive)?;
    let (lock, summary) = at_work(facts);
    let left = facts.context.until_age(WORKING).unwrap_or_default().max(*fresh_for);
    // Within the time that any controller gets, a first word shows no more than that. A loop that waits has news too.
    let support = if facts.is_overdue() { Support::Progress.when(facts.wait().is_none()) } else { Support::Age };
    support.of(lock.is(Hold::Progressing { left }, summary))
}

/// First errors are usually retried.
pub fn young(facts: &Facts<'_>) -> Option<Finding> {
    let (context, who) = (facts.context, facts.who());
    let only_fails = facts.signals.surely_fails() || facts.missing_access.is_some();
    if let Some(left) = context.until_age(if only_fails { FRESH } else { WORKING }).filter(|_| facts.is_alive) {
        let (lock, summary) = at_work(facts);
        return Support::Age.of(lock
            .is(Hold::Progressing { left }, summary)
            .advice(facts.missing_access.iter().map(|it| it.advice.clone())));
    }
    if let Some(left) = facts.young().filter(|_| !facts.is_down()) {
        let (lock, hold) = (facts.lock("JustBegun"), Hold::Progressing { left });
        return Support::Age.of(match facts.controller.outage() {
            Some(outage) => lock.troubled().is(hold, format!("the deletion has only just begun, but {who} {outage}")),
            None if is_troubled(facts) => {
                lock.troubled().is(hold, "the deletion has only just begun, though not all looks well")
            }
            None => lock.is(hold, JUST_BEGUN),
        });
    }
    let is_unread = !facts.is_fully_read && !facts.is_down() && !context.other_blockers.is_on_dead_node;
    context.until_age(if only_fails { FRESH } else { WORKING }).filter(|_| is_unread)?;
    let summary = format!("whether {who} is still working on it could not be read");
    Support::Age.of(facts.lock("Unreadable").is(Hold::Undecided, summary))
}

/// It has a current statement that is no failure. Whatever its words, it may be a hold.
pub fn statement(facts: &Facts<'_>) -> Option<Finding> {
    let (who, said) = (facts.who(), facts.signals.statement().filter(|_| facts.is_alive)?);
    let is_a_hold = said.tone == Tone::Waiting || said.stands;
    let summary = match said.tone {
        Tone::Waiting => format!("{who} says that it waits"),
        _ if is_a_hold => format!("{who} still holds it, and says"),
        _ if said.repeats > 1 => format!("{who} keeps coming back to it, and gets no further"),
        _ => format!("{who} has gone quiet since it last worked on it"),
    };
    let lock = facts.patient_lock(Cause::Finalizer, if is_a_hold { "SaysItWaits" } else { "Stalled" });
    let words = if said.evidence.heading.is_some() { said.words() } else { "" };
    let lock = lock.error(words).in_general(summary.trim_end_matches(", and says"));
    let summary = quoting(&summary, words);
    let known = facts.catalog_advice(Situation::Waiting);
    Support::Statement.of(if is_a_hold {
        let stock = say("Clear what it says it waits for. The deletion then goes on by itself.");
        lock.is(Hold::Protected, summary).advice(stock).advice(known)
    } else {
        let restart = facts.controller.restart(
            "Start from those words. If that work is done, a restart of the controller may make it let go.",
            None,
        );
        lock.is(Hold::Stuck, summary).besides([Hold::Undecided]).advice([restart]).advice(known)
    })
}
