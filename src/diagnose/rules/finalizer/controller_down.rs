//! The controller is there, and cannot act.

use super::finding::{Facts, Finding, Support};
use crate::catalog::Situation;
use crate::inspect::signals::{Signal, denial, quoting};
use crate::model::{Hold, Source};

pub fn outage(facts: &Facts<'_>) -> Option<Finding> {
    let (controller, outage) = (&facts.controller, facts.controller.outage().filter(|_| facts.is_down())?);
    // The last words of one that crashes are why it is down, and so is a refusal to let it lead.
    let is_last_word = |it: &Signal| {
        let may_not_lead = denial::find(&it.evidence.message).is_some_and(|it| denial::is_of_a_lease(&it));
        it.evidence.source == Source::Log && (controller.is_crash_looping() || may_not_lead)
    };
    let last_words = facts.signals.counted.iter().find(|it| it.may_be_an_error() && is_last_word(it));
    let general = format!("{} {outage}, so nothing removes its finalizer", facts.who());
    let state = format!("{} {outage}", facts.who());
    // Last words seldom name what it lacks, unless they are the server's refusal.
    let lack = facts.missing_access.as_ref().filter(|_| facts.explained.is_none());
    let state = lack.map_or(state.clone(), |it| it.summary.replacen("its controller", &format!("{state}, and"), 1));
    let summary = last_words.map_or((&general).into(), |it| quoting(&state, it.words()));
    let explained = facts.explained.as_ref().filter(|(signal, _)| is_last_word(signal));
    let reason = explained.map(|(_, it)| &it.advice).or(facts.missing_access.as_ref().map(|it| &it.advice));
    let lock = facts.lock("ControllerDown").controller(&controller.identity()).in_general(&general);
    let advice = reason.into_iter().chain(&controller.repair).cloned().chain(facts.catalog_advice(Situation::Down));
    Support::Fact.of(lock.is(Hold::Stuck, summary).advice(advice))
}

pub fn missing_access(facts: &Facts<'_>) -> Option<Finding> {
    let (who, lack) = (facts.who(), facts.missing_access.as_ref().filter(|_| facts.young().is_none())?);
    let lock = facts.lock("CannotAct").controller(&facts.controller.identity());
    let lock = lock.in_general(&format!("{who} cannot act on it"));
    let blocker = lock.is(Hold::Stuck, lack.summary.replacen("its controller", who, 1)).advice([lack.advice.clone()]);
    // The server's word about a controller that is sure comes before an error that explains nothing.
    let is_sure = !facts.controller.is_guess && facts.explained.is_none() && facts.signals.error().is_some();
    // What it has said since the deletion shows that it could act then.
    (if is_sure { Support::Fact } else { Support::Inference })
        .when(facts.wait().is_none())
        .of(blocker.advice(facts.catalog_advice(Situation::Down)))
}
