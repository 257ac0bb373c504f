//! The proper fix for a finalizer, as far as the cluster bears it out.

use super::finding::{Finding, job};
use crate::diagnose::rule::RuleContext;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::related::descendants::Progress;
use crate::inspect::related::leads::Standing;
use crate::inspect::signals::{Fault, mentions};
use crate::model::{Advice, Command, Hold, Source};

pub fn advice(facts: &Cleanup, finding: Finding, hold: Hold, context: &RuleContext<'_>) -> Vec<Advice> {
    let controller = &facts.controller;
    let fix = context.entry.as_ref().and_then(|entry| entry.fix.as_deref()).and_then(|fix| borne_out(fix, facts));
    let repair =
        controller.repair.clone().filter(|_| !controller.is_guess || facts.fault().is_none_or(|it| it.is_general));
    let say = |summary: &str| vec![Advice::new(summary, [])];
    let mut all = match finding {
        Finding::Stale | Finding::Odd | Finding::AfterTheStaleOne | Finding::WaitsItsTurn => return Vec::new(),
        Finding::Deliberate | Finding::InUse(_) | Finding::WaitsForParts => return Vec::new(),
        Finding::Named => {
            let fix = "If it should go, delete what names it, or point that elsewhere. Its controller can then let go.";
            return say(fix).into_iter().chain(repair).collect();
        }
        Finding::FromAChart => return say("Take the finalizer out of the chart, or this happens at every uninstall."),
        Finding::Forgotten => vec![controller.restart("Restart the controller, which then usually lets go. If the cleanup really is done, releasing it leaks nothing.")],
        Finding::WaitsForErrand(_) => for_errand(facts),
        Finding::SaysItWaits if controller.is_missing() => {
            say("Clear what it says it waits for, and check that it still runs. The deletion then goes on by itself.")
        }
        Finding::Stalled => say("Start from the line that it repeats. If that cannot be met, only a release helps."),
        Finding::SaysItWaits if !facts.parts.standing.is_empty() && facts.mentioned.is_empty() && facts.ailing.is_empty() => say(
            "Clear what it says it waits for. If that is what it owns, nobody has deleted that yet: Kubernetes does so only after the owner has gone.",
        ),
        Finding::Failing if facts.torn_down.is_some() && facts.explanation.is_none() => say(
            "That order cannot be undone, so only a release helps. If the cleanup was all inside what is being torn down, nothing leaks.",
        ),
        Finding::SaysItWaits => say("Clear what it says it waits for. The deletion then goes on by itself."),
        Finding::CannotAct => facts.missing_access.iter().flat_map(|fault| fault.advice.clone()).collect(),
        Finding::Failing | Finding::ProtectedOutside => {
            repair.into_iter().chain(facts.explanation.as_ref().map(|it| it.advice.clone())).collect()
        }
        Finding::ControllerDown => {
            let reason = facts.explanation.as_ref().filter(|_| facts.fault().is_some_and(|it| it.is_general));
            reason
                .map(|it| it.advice.clone())
                .or(facts.missing_access.as_ref().and_then(|it| it.advice.clone()))
                .into_iter()
                .chain(repair)
                .collect()
        }
        _ => repair.into_iter().chain(facts.missing_access.iter().flat_map(|fault| fault.advice.clone())).collect(),
    };
    if matches!(finding, Finding::Ignored | Finding::SaysItWaits | Finding::Failing) {
        let revive = |pod: &Standing| {
            let summary = format!(
                "Get {} running: the cleanup may need it.",
                pod.object.id().seen_from(context.object.namespace())
            );
            Advice::new(summary, [Command::kubectl("describe", &pod.object.id())])
        };
        all.splice(0..0, facts.ailing.first().map(revive));
    }
    let logs = controller.logs_command(facts.agent.as_ref());
    if matches!(finding, Finding::Ignored) {
        let name = context.object.name();
        all.push(match logs {
            Some(command) => Advice::new(format!("Look for {name} further back in the controller's log:"), [command]),
            None => Advice::new(format!("Look for {name} in the controller's log, wherever that runs."), []),
        });
        let restart = "If its log shows nothing, restart the controller, which makes it look at every object again.";
        all.push(fix.map_or_else(|| controller.restart(restart), |fix| Advice::new(fix, [])));
        return all;
    }
    if hold == Hold::Stuck {
        if all.is_empty() {
            // Something that it names may be gone without being what its controller complains of.
            let complaint = facts.fault().filter(|fault| fault.advice.is_none());
            let is_about_a_lack = |it: &Fault| {
                mentions(&it.evidence.message, &["not found", "not exist", "missing", "credential", "secret"])
            };
            let own = facts.faults.iter().filter(|fault| !fault.is_doubtful).find_map(|fault| fault.advice.clone());
            let own = own.filter(|_| complaint.is_none_or(is_about_a_lack));
            all.extend(own.or_else(|| stock_advice(facts, fix.is_some(), context.object.namespace())));
        }
        // Whatever else was advised, this is where the catalogue says how to keep what the cleanup would delete.
        all.extend(fix.map(|fix| Advice::new(fix, [])));
    }
    all.extend(logs.map(|command| Advice::new("Read the controller's log:", [command])));
    all
}

/// The catalogue's fix, without what it says of a drain that is over, or of errors in events that are not there.
fn borne_out(fix: &str, facts: &Cleanup) -> Option<String> {
    let has_event = facts.faults.iter().any(|fault| fault.evidence.source == Source::Event) || !facts.is_fully_read;
    let is_absent = |sentence: &str| {
        (facts.is_drained && sentence.contains("drain"))
            || (!has_event && sentence.contains("error") && sentence.contains(" events"))
    };
    // What follows such a sentence usually builds on it.
    let sentences =
        fix.split_inclusive(". ").filter(|it| !(is_absent(it) || (it.contains(" then ") && is_absent(fix))));
    Some(sentences.collect::<String>().trim_end().to_owned()).filter(|fix| !fix.is_empty())
}

fn for_errand(facts: &Cleanup) -> Vec<Advice> {
    let Some(found) = job(facts) else { return Vec::new() };
    let (job, id) = (&found.object, found.object.id());
    let logs = Command::new(["kubectl", "logs", &job.to_string()]).within(job.namespace()).args(["--all-containers"]);
    let (summary, command) = match found.state {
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
        (!has_fix).then_some("Correct that error. The deletion then finishes by itself. If it cannot be corrected, only a release helps.")?.to_owned()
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
