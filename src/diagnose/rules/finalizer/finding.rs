//! Why a finalizer is still there.

use std::time::Duration;

use super::odd;
use crate::diagnose::rule::{RuleContext, YOUNG};
use crate::diagnose::rules::in_use::Use;
use crate::inspect::cleanup::{Beside, Cleanup, WORKING};
use crate::inspect::holds::Deliberate;
use crate::inspect::related::descendants::{CleanupJob, Progress};
use crate::inspect::signals::{Explanation, Fault};
use crate::model::{Hold, Object, lead};

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Stale,
    AfterTheStaleOne,
    Deliberate,
    InUse(Use),
    /// By objects that the search found, where the catalogue knows of none.
    Named,
    ControllerDown,
    CannotAct,
    ProtectedOutside,
    Failing,
    WaitsLikeTheOthers(Hold),
    WaitsItsTurn,
    WaitsForParts,
    WaitsForErrand(Progress),
    SaysItWaits,
    AtWork(Duration),
    JustBegun(Duration),
    Unreadable,
    /// Its controller has done the cleanup, and has not let go.
    Forgotten,
    Odd,
    /// Its controller keeps coming back to it, with no error and no progress.
    Stalled,
    Ignored,
    FromAChart,
    Abandoned,
}

fn is_alive(facts: &Cleanup) -> bool {
    facts.controller.is_running() || facts.activity.is_some() || facts.wait().is_some()
}

/// Whether the objects that name it are taken to be why it stays.
fn heeds_referrers(facts: &Cleanup, context: &RuleContext<'_>) -> bool {
    let guards =
        matches!(facts.deliberate, Some(Deliberate::ProtectiveName | Deliberate::InUse(_) | Deliberate::Blocked(_)));
    // An operator has nothing to clean up for a Secret or the like, so its finalizer is there for the users.
    let is_borrowed = context.object.ty.is_built_in() && context.entry.is_none();
    let is_silent = facts.fault().is_none() && facts.fresh_for.is_none() && facts.missing_access.is_none();
    let may_wait = facts.wait().is_some() || (facts.controller.is_running() && is_silent && context.age >= WORKING);
    guards || is_borrowed || (may_wait && facts.deliberate.is_none() && facts.controller.outage().is_none())
}

pub fn awaited<'a>(facts: &'a Cleanup, context: &RuleContext<'_>) -> Vec<&'a Object> {
    let referrers = facts.referrers.iter().filter(|_| heeds_referrers(facts, context)).map(|it| &it.object);
    match (&facts.deliberate, facts.users.as_deref()) {
        _ if facts.stale_for.is_some() => Vec::new(),
        (None | Some(Deliberate::Blocked(_) | Deliberate::InUse(_)), Some([])) => {
            let others = referrers.filter(|it| facts.parts.deleting.iter().all(|part| part.uid() != it.uid()));
            facts.parts.deleting.iter().chain(others).collect()
        }
        (Some(Deliberate::ProtectiveName), Some([])) => referrers.collect(),
        (Some(_), _) | (_, None) => Vec::new(),
        (None, Some(users)) => users.iter().collect(),
    }
}

/// The Job that it is taken to wait for.
pub fn job(facts: &Cleanup) -> Option<&CleanupJob> {
    let is_awaited = |it: &&CleanupJob| it.is_cleanup || (is_alive(facts) && it.state != Progress::Failed);
    facts.parts.jobs.iter().find(is_awaited)
}

pub fn judge(facts: &Cleanup, context: &RuleContext<'_>) -> Finding {
    let (controller, other_blockers) = (&facts.controller, context.other_blockers);
    let young = context.until_age(YOUNG).filter(|_| !other_blockers.is_on_dead_node);
    let working = context.until_age(WORKING);
    let (is_alive, says_it_waits) = (is_alive(facts), facts.wait().is_some());
    // The last words of a controller that is down are why it is down.
    let counts = |fault: &&Fault| !(fault.is_general && controller.outage().is_some());
    let has_fault = facts.fault().filter(counts).is_some_and(|fault| fault.is_recent || young.is_none());
    let is_failing = has_fault && !says_it_waits;
    // A guess must not outweigh an error or a report of progress, or cut short a young deletion.
    let is_guess_all_there_is = !has_fault && young.is_none() && facts.fresh_for.is_none();
    let is_down = controller.outage().is_some() && (!controller.is_guess || is_guess_all_there_is);
    // What it has written since the deletion shows that it could act then.
    let is_handicapped =
        facts.missing_access.is_some() && young.is_none() && facts.fresh_for.is_none() && !says_it_waits;
    let waits_its_turn = (other_blockers.hold == Some(Hold::Chain) && (is_alive || context.entry.is_some()))
        || (other_blockers.hold.is_some() && other_blockers.is_on_dead_node && is_alive);
    let is_named = heeds_referrers(facts, context) && facts.referrers.iter().any(|it| !it.object.is_deleting());
    let is_refusal = matches!(facts.deliberate, Some(Deliberate::Blocked(_) | Deliberate::InUse(_)));
    let can_finish =
        is_alive && !is_down && !is_failing && !is_handicapped && (facts.deliberate.is_none() || is_refusal);
    let is_unused = !is_named && facts.users.as_ref().is_some_and(Vec::is_empty);
    let is_next = can_finish && is_unused && (controller.is_running() || says_it_waits) && facts.fresh_for.is_none();
    let is_held_below = lead(&context.below).is_some();

    if other_blockers.goes_last {
        Finding::WaitsItsTurn
    } else if facts.stale_for.is_some() {
        young.map_or(Finding::Stale, Finding::JustBegun)
    } else if facts.beside == Beside::Stale && is_next {
        Finding::AfterTheStaleOne
    } else if is_named {
        Finding::Named
    } else if is_refusal && is_held_below && !is_down {
        Finding::WaitsForParts
    } else if facts.deliberate.is_some() {
        Finding::Deliberate
    } else if let Some(usage) = Use::judge(facts.users.as_deref(), context) {
        Finding::InUse(usage)
    } else if is_down {
        Finding::ControllerDown
    } else if is_failing && facts.explanation.as_ref().is_some_and(Explanation::is_protection) {
        Finding::ProtectedOutside
    } else if let Some(job) = job(facts).filter(|it| it.is_cleanup && it.state != Progress::Running && young.is_none())
    {
        Finding::WaitsForErrand(job.state)
    } else if is_failing && !(facts.names_a_part && lead(&context.below).is_some_and(|it| it.hold == Hold::Stuck)) {
        Finding::Failing
    } else if let Some(hold) = other_blockers.in_good_order() {
        Finding::WaitsLikeTheOthers(hold)
    } else if waits_its_turn {
        Finding::WaitsItsTurn
    } else if (is_alive || is_failing) && is_held_below {
        Finding::WaitsForParts
    } else if facts.beside == Beside::Guard && can_finish {
        Finding::WaitsItsTurn
    } else if is_handicapped {
        Finding::CannotAct
    } else if facts.is_going_round && working.is_none() && !says_it_waits {
        Finding::Forgotten
    } else if let Some(job) = job(facts).filter(|_| young.is_none() && facts.fresh_for.is_none()) {
        Finding::WaitsForErrand(job.state)
    } else if let Some(left) = working
        .filter(|_| is_alive && !has_fault && (facts.missing_access.is_none() || says_it_waits))
        .max(facts.fresh_for.filter(|_| !has_fault))
    {
        Finding::AtWork(left)
    } else if odd::decisive(facts, context).is_some() && young.is_none() && (working.is_none() || facts.is_fully_read) {
        Finding::Odd
    } else if says_it_waits {
        Finding::SaysItWaits
    } else if let Some(left) = young {
        Finding::JustBegun(left)
    } else if working.is_some() && !facts.is_fully_read && !other_blockers.is_on_dead_node {
        Finding::Unreadable
    } else if controller.is_running() && facts.mentioned.iter().any(|it| it.has_finished) {
        Finding::Forgotten
    } else if controller.is_running() && facts.repeats_itself && facts.ailing.is_empty() {
        Finding::Stalled
    } else if controller.is_running() {
        Finding::Ignored
    } else if facts.origin.is_some() && context.entry.is_none() {
        Finding::FromAChart
    } else {
        Finding::Abandoned
    }
}
