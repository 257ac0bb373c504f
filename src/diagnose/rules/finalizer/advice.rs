//! The proper fix for a finalizer, as far as the cluster bears it out.

use super::finding::{Finding, errand};
use crate::diagnose::rule::Around;
use crate::facts::cleanup::Cleanup;
use crate::facts::parts::Progress;
use crate::model::{Advice, Command, Hold};

pub fn advice(facts: &Cleanup, finding: Finding, hold: Hold, around: &Around<'_>) -> Vec<Advice> {
    let controller = &facts.controller;
    let fix = around.entry.as_ref().and_then(|entry| entry.fix.as_deref()).and_then(|fix| borne_out(fix, facts));
    let repair =
        controller.repair.clone().filter(|_| !controller.is_guess || facts.fault().is_none_or(|it| it.is_general));
    let say = |summary: &str| vec![Advice::new(summary, [])];
    let mut all = match finding {
        Finding::Stale | Finding::AfterTheStaleOne | Finding::WaitsItsTurn => return Vec::new(),
        Finding::Deliberate | Finding::InUse(_) | Finding::WaitsForParts => return Vec::new(),
        Finding::Named => {
            let fix = "If it should go, delete what names it, or point that elsewhere. Its controller can then let go.";
            return say(fix).into_iter().chain(repair).collect();
        }
        Finding::FromAChart => return say("Take the finalizer out of the chart, or this happens at every uninstall."),
        Finding::WaitsForErrand(_) => for_errand(facts),
        Finding::SaysItWaits if controller.is_missing() => {
            say("Clear what it says it waits for, and check that it still runs. The deletion then goes on by itself.")
        }
        Finding::SaysItWaits => say("Clear what it says it waits for. The deletion then goes on by itself."),
        Finding::CannotAct => facts.handicap.iter().flat_map(|fault| fault.advice.clone()).collect(),
        Finding::Failing | Finding::ProtectedOutside => {
            repair.into_iter().chain(facts.explanation.as_ref().map(|it| it.advice.clone())).collect()
        }
        Finding::ControllerDown => {
            let reason = facts.explanation.as_ref().filter(|_| facts.fault().is_some_and(|it| it.is_general));
            reason
                .map(|it| it.advice.clone())
                .or(facts.handicap.as_ref().and_then(|it| it.advice.clone()))
                .into_iter()
                .chain(repair)
                .collect()
        }
        _ => repair.into_iter().chain(facts.handicap.iter().flat_map(|fault| fault.advice.clone())).collect(),
    };
    let logs = controller.logs_command();
    if matches!(finding, Finding::Ignored) {
        let look = format!("Look for {} further back in the controller's log:", around.object.name());
        all.extend(logs.map(|command| Advice::new(look, [command])));
        all.push(fix.map_or_else(|| controller.restart(), |fix| Advice::new(fix, [])));
        return all;
    }
    if hold == Hold::Stuck {
        if all.is_empty() {
            let own = facts.faults.iter().filter(|fault| !fault.is_doubtful).find_map(|fault| fault.advice.clone());
            all.extend(own.or_else(|| stock_advice(facts, fix.is_some(), around.object.namespace())));
        }
        // Whatever else was advised, this is where the catalogue says how to keep what the cleanup would delete.
        all.extend(fix.map(|fix| Advice::new(fix, [])));
    }
    all.extend(logs.map(|command| Advice::new("Read the controller's log:", [command])));
    all
}

/// The catalogue's fix, without what it says of a drain that is over.
fn borne_out(fix: &str, facts: &Cleanup) -> Option<String> {
    let sentences = fix.split_inclusive(". ").filter(|sentence| !(facts.is_drained && sentence.contains("drain")));
    Some(sentences.collect::<String>().trim_end().to_owned()).filter(|fix| !fix.is_empty())
}

fn for_errand(facts: &Cleanup) -> Vec<Advice> {
    let Some(errand) = errand(facts) else { return Vec::new() };
    let (job, id) = (&errand.object, errand.object.id());
    let logs = Command::new(["kubectl", "logs", &job.to_string()]).within(job.namespace()).args(["--all-containers"]);
    let (summary, command) = match errand.state {
        Progress::Failed => {
            (format!("Correct what made {job} fail, and delete it so that it is run again. Its log:"), logs)
        }
        Progress::CannotStart => (
            format!("Get {job} running. The deletion goes on when it has finished."),
            Command::kubectl("describe", &id),
        ),
        Progress::Suspended => (
            format!("Find out who suspended {job}. Resume it, or delete it if it is not needed."),
            Command::kubectl("describe", &id),
        ),
        Progress::Running => (format!("Let {job} finish. Its log:"), logs),
    };
    vec![Advice::new(summary, [command])]
}

fn stock_advice(facts: &Cleanup, has_fix: bool, home: &str) -> Option<Advice> {
    let (controller, who) = (&facts.controller, &facts.controller.name);
    let summary = if facts.fault().is_some() {
        (!has_fix).then_some("Correct that error. The deletion then finishes by itself.")?.to_owned()
    } else if controller.is_running() {
        return None;
    } else if controller.is_hidden {
        format!("Check that {who} is running. On a managed cluster, ask the provider.")
    } else {
        let closed = format!(", outside namespace {home}, where nothing can start any more");
        let place = if facts.is_in_dying_namespace { closed.as_str() } else { "" };
        format!("If {who} should be running, start or reinstall it{place}. It then cleans up and lets go.")
    };
    Some(Advice::new(summary, []))
}
