//! The controller tries and fails, or lacks something that it needs.

use super::finding::{Facts, Finding, Support, say};
use crate::catalog::Situation;
use crate::inspect::related::{Edge, State, Via};
use crate::inspect::signals::{Severity, quoting, recreate};
use crate::model::{Advice, Hold};

pub fn error(facts: &Facts<'_>) -> Option<Finding> {
    let explanation = facts.explained.as_ref().map(|(_, it)| it);
    let signal = facts.explained.as_ref().map(|(it, _)| it).or(facts.signals.error())?;
    let (who, words) = (facts.who(), signal.words());
    let is_gone = !facts.is_alive && facts.controller.is_missing();
    let general =
        format!("{who} {} to clean up after it", if is_gone { "is not visible, and had failed" } else { "fails" });
    // Words only rank what the edges have found.
    let is_named = |edge: &&Edge| edge.other.name() != facts.context.object.name() && words.contains(edge.other.name());
    let lacked = facts.edges.iter().filter(|it| it.state == State::Missing).find(is_named);
    let summary = match (explanation, lacked) {
        (Some(it), _) if it.brief.is_some() => (&it.summary).into(),
        (Some(it), _) => quoting(&it.summary.replacen("its controller", who, 1), words),
        (None, Some(edge)) => {
            quoting(&format!("its cleanup needs {}, which is already gone", facts.name_of(edge)), words)
        }
        (None, None) => quoting(&general, words),
    };
    let is_deliberate = explanation.is_some_and(|it| it.is_deliberate) && !facts.is_down();
    let blocker = facts
        .lock(if is_deliberate { "ProtectedOutside" } else { "Failing" })
        .error(words)
        .in_general(&general)
        .is(if is_deliberate { Hold::Protected } else { Hold::Stuck }, summary);

    let own = explanation.map(|it| it.advice.clone()).or(lacked.map(|it| bring_back(facts, it)));
    let own = own.or(facts.missing_access.as_ref().map(|it| it.advice.clone()));
    let known = if is_deliberate { Vec::new() } else { facts.catalog_advice(Situation::Failing) };
    let start = if is_gone { format!(", and start or reinstall {who}") } else { String::new() };
    let stock = format!("Correct that error{start}. The deletion then finishes by itself.");
    let repair = facts.controller.repair.clone().filter(|_| !facts.controller.is_guess);
    let blocker = blocker.advice(repair).advice([own.unwrap_or_else(|| Advice::new(stock, []))]).advice(known);

    let is_below =
        |edge: &Edge| facts.context.below.iter().any(|it| it.object.uid == edge.other.uid() && it.is_at_fault());
    let is_about_a_part = explanation.is_none() && facts.edges.iter().filter(is_named).any(is_below);
    // Only its words make a statement an error, and they yield to what the edges show.
    let is_by_words = explanation.is_none() && lacked.is_none() && signal.severity != Severity::Failure;
    let support = if is_by_words { Support::Wording } else { Support::Failure };
    (if is_about_a_part { Support::Inference } else { support }).of(blocker)
}

fn bring_back(facts: &Facts<'_>, edge: &Edge) -> Advice {
    let place = edge.other.namespace();
    recreate(&facts.name_of(edge), place, facts.is_in_dying_namespace && place == facts.context.object.namespace())
}

/// What its spec names, or what shares its cleanup, is gone or in trouble.
pub fn prerequisite(facts: &Facts<'_>) -> Option<Finding> {
    let needed = facts.edges.iter().filter(|it| matches!(it.via, Via::References(_) | Via::SharesWith));
    let edge = needed
        .filter(|it| matches!(it.state, State::Missing | State::Broken))
        .min_by_key(|it| it.state != State::Missing)?;
    let (other, words) = (facts.name_of(edge), edge.evidence.first().map_or("", |it| &it.message));
    let (summary, advice) = match (edge.state, &edge.via) {
        (State::Missing, _) => {
            (format!("its cleanup may need {other}, which is already gone"), [bring_back(facts, edge)])
        }
        (_, Via::SharesWith) => (
            format!("its group cannot be reconciled, because of {other}"),
            say(format!("Correct the error on {other}. Do not delete what the group shares: the others still use it.")),
        ),
        _ => (format!("its cleanup may need {other}, which reports"), say(format!("Correct the error on {other}."))),
    };
    let lock =
        facts.lock("Prerequisite").error(&other).in_general("its cleanup may need an object that is gone or failing");
    let blocker = lock.is(Hold::Stuck, quoting(&summary, words)).advice(advice);
    let leads = facts.young().is_none() && facts.wait().is_none();
    Support::Inference.when(leads).of(blocker.advice(facts.catalog_advice(Situation::Failing)))
}
