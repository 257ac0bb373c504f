//! The controller waits for something that can be seen: another lock, a part, a Job, a pod or a node.

use super::finding::{Facts, Finding, Support, WORKING, say};
use crate::inspect::cleanup::Beside;
use crate::inspect::related::cleanup_job::Progress;
use crate::inspect::related::{State, Via};
use crate::inspect::signals::quoting;
use crate::model::{Advice, Blocker, Command, Hold, Json, lead};

fn its_turn(facts: &Facts<'_>, finding: &'static str, label: &str) -> Blocker {
    let name = facts.context.name;
    let lock = facts.lock(finding).label(format!("finalizer {name}, which {label}"));
    lock.is(Hold::Blameless, format!("its finalizer {name} waits its turn"))
}

/// This finalizer is all that keeps a namespace from stranding what is still going.
pub fn namespace(facts: &Facts<'_>) -> Option<Finding> {
    Support::Fact.of(facts
        .context
        .other_blockers
        .goes_last
        .then(|| its_turn(facts, "WaitsItsTurn", "waits its turn"))?)
}

/// Many controllers begin only when theirs is the last finalizer, so one that nothing will remove goes first.
pub fn stale_finalizer(facts: &Facts<'_>) -> Option<Finding> {
    let is_ready = (facts.controller.is_running() || (facts.is_alive && facts.wait().is_some()))
        && facts.signals.progress.is_none();
    let is_used = facts.edges.iter().any(|it| it.is_referrer() && it.state == State::Live) && facts.wait().is_some();
    let is_next = facts.beside == Beside::Stale && is_ready && !is_used && facts.missing_access.is_none();
    let support = if facts.signals.error().is_none() { Support::Fact } else { Support::Turn };
    support.of(is_next.then(|| its_turn(facts, "AfterTheStaleOne", "its controller gets time to finish"))?)
}

pub fn other_locks(facts: &Facts<'_>) -> Option<Finding> {
    let (others, name) = (facts.context.other_blockers, facts.context.name);
    if let Some(hold) = others.in_good_order().filter(|_| !facts.is_down()) {
        let summary = format!("its finalizer {name} may be waiting for the same thing");
        return Support::Turn.of(facts.lock("WaitsLikeTheOthers").is(hold, summary));
    }
    let is_next = (others.hold == Some(Hold::Chain) && (facts.is_alive || facts.context.entry.is_some()))
        || (facts.is_alive && others.hold.is_some() && others.is_on_dead_node)
        || (facts.is_alive && facts.beside == Beside::Guard && !facts.context.is_held_below());
    Support::Turn.of(is_next.then(|| its_turn(facts, "WaitsItsTurn", "waits its turn"))?)
}

/// What belongs to it is being deleted, and is held itself.
pub fn parts(facts: &Facts<'_>) -> Option<Finding> {
    let has_spoken = facts.is_alive || !facts.signals.counted.is_empty();
    lead(&facts.context.below).filter(|_| has_spoken)?;
    let summary = format!("{} waits for objects that belong to it", facts.who());
    Support::Edge.of(facts.lock("WaitsForParts").is(Hold::Chain, summary))
}

pub fn job(facts: &Facts<'_>) -> Option<Finding> {
    let (edge, progress, is_cleanup) = facts.edges.iter().find_map(|edge| match edge.state {
        State::Job { progress, is_cleanup } if is_cleanup || (facts.is_alive && progress != Progress::Failed) => {
            Some((edge, progress, is_cleanup))
        }
        _ => None,
    })?;
    let job = &edge.other;
    let logs = Command::new(["kubectl", "logs", &job.to_string()]).within(job.namespace()).args(["--all-containers"]);
    let describe = Command::kubectl("describe", &job.id());
    let (hold, advice, command) = match progress {
        Progress::Failed => (
            Hold::Stuck,
            format!("Correct what made {job} fail, and delete it so that it is run again. Its log:"),
            logs,
        ),
        Progress::CannotStart => {
            (Hold::Stuck, format!("Get {job} running. The deletion goes on when it has finished."), describe)
        }
        Progress::Suspended => (
            Hold::Protected,
            format!("Find out who suspended {job}. Resume it, or delete it if it is not needed."),
            describe,
        ),
        Progress::Running => {
            let hold = if is_cleanup { Hold::Progressing { left: WORKING } } else { Hold::Protected };
            (hold, format!("Let {job} finish. Its log:"), logs)
        }
    };
    let (verb, what) = (if is_cleanup { "waits" } else { "may be waiting" }, progress.words());
    let words = edge.evidence.last().map_or("", |it| &it.message);
    let lock = facts.lock(progress.into()).error(words).in_general(&format!("it {verb} for a Job that {what}"));
    let blocker = lock.is(hold, quoting(&format!("it {verb} for {job}, which {what}"), words));
    let support = if is_cleanup && progress != Progress::Running { Support::Failure } else { Support::Inference };
    support.when(facts.young().is_none()).of(blocker.advice([Advice::new(advice, [command])]))
}

/// A wait for something on a dead node cannot end.
pub fn dead_node(facts: &Facts<'_>) -> Option<Finding> {
    let said = facts.signals.statement().filter(|_| facts.is_alive && facts.context.other_blockers.is_on_dead_node)?;
    let node = facts.context.object.text("spec.nodeName");
    let summary = format!("its node {node} is gone or not ready, and {} still waits", facts.who());
    let lock = facts.lock("WaitsOnADeadNode").culprit(node).in_general("its controller waits for a pod on a dead node");
    let blocker = lock.is(Hold::Stuck, quoting(&summary, said.words()));
    Support::Edge.of(blocker.advice(say("Unless the node comes back, that wait cannot end, and only a release helps.")))
}

/// A pod of its own, or else one beside its controller, cannot run.
pub fn pod(facts: &Facts<'_>) -> Option<Finding> {
    let is_one = |via: &Via| matches!(via, Via::Owns | Via::BesideController);
    let edge = facts.edges.iter().find(|it| it.state == State::Broken && is_one(&it.via) && facts.is_alive)?;
    let pod = facts.name_of(edge);
    let summary = format!("{} may be waiting for {pod}, which cannot run", facts.who());
    let lock = facts.lock("WaitsForAPod").in_general("its controller may be waiting for a pod that cannot run");
    let blocker = lock.is(Hold::Stuck, quoting(&summary, edge.evidence.first().map_or("", |it| &it.message))).advise(
        format!("Get {pod} running: the cleanup may need it."),
        [Command::kubectl("describe", &edge.other.id())],
    );
    Support::Inference.when(facts.is_overdue()).of(blocker)
}

/// Only a name ties the two, so the user is led there, and nothing is written to it.
pub fn namesake(facts: &Facts<'_>) -> Option<Finding> {
    let edge = facts.edges.iter().find(|it| it.via == Via::Namesake && facts.is_alive)?;
    let (other, summary) = (
        &edge.other,
        format!("{} may be waiting for {}, which is being deleted too", facts.who(), facts.name_of(edge)),
    );
    let look = Command::unstick(&other.id());
    let lock = facts
        .lock("WaitsForANamesake")
        .in_general("its controller may be waiting for an object that is being deleted too");
    Support::Fallback.of(lock.is(Hold::Stuck, summary).advise("See what holds that:", [look]))
}
