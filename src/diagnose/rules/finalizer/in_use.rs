//! Something live uses the object.

use super::finding::{Facts, Finding, Support, say};
use super::held::has_protective_name;
use crate::diagnose::rules::in_use::Use;
use crate::inspect::related::State;
use crate::inspect::related::references::is_bound_to;
use crate::inspect::signals::{Severity, quoting};
use crate::model::{Cause, Hold};
use crate::text::words::list;

/// By the objects that the catalogue or the finalizer's name says it waits for.
pub fn by_users(facts: &Facts<'_>) -> Option<Finding> {
    let users = facts.users.as_deref();
    Support::Fact.of(Use::judge(users, facts.context)?.describe(users, facts.context))
}

/// An operator has nothing to clean up for a Secret or the like, so its finalizer is there for the users.
fn is_a_guard(facts: &Facts<'_>) -> bool {
    let is_borrowed = facts.context.object.ty.is_built_in() && facts.context.entry.is_none();
    is_borrowed || has_protective_name(facts) || facts.deliberate.is_some()
}

/// Whether the objects that name it are taken to be why it stays.
pub fn heeds_referrers(facts: &Facts<'_>) -> bool {
    let has_failed =
        facts.explained.is_some() || facts.signals.error().is_some_and(|it| it.severity == Severity::Failure);
    let is_silent = !has_failed && facts.signals.progress.is_none() && facts.missing_access.is_none();
    is_a_guard(facts)
        || (facts.is_alive && !facts.is_down() && (facts.wait().is_some() || (is_silent && facts.is_overdue())))
}

/// By objects of its controller's types that have its name in a field.
pub fn by_referrers(facts: &Facts<'_>) -> Option<Finding> {
    let live = Vec::from_iter(facts.edges.iter().filter(|it| it.is_referrer() && it.state == State::Live));
    if live.is_empty() || !(facts.is_alive || is_a_guard(facts)) {
        return None;
    }
    let summary = format!("it is still used by {}", list(live.iter().map(|it| facts.name_of(it))));
    let summary =
        facts.wait().map_or((&summary).into(), |it| quoting(&format!("{summary}; {} says", facts.who()), it.words()));
    let blocker = facts
        .patient_lock(Cause::InUse, "Named")
        .in_general("other objects still name it")
        .is(Hold::Protected, summary)
        .advice(say("If it should go, delete what names it, or point that elsewhere. Its controller can then let go."))
        .advice(facts.controller.repair.clone());
    let is_sure = is_a_guard(facts) && facts.signals.error().is_none();
    // The two ends of a binding always name each other, so that explains nothing.
    let explains = !live.iter().all(|it| is_bound_to(facts.context.object, &it.other)) || facts.wait().is_some();
    (if is_sure { Support::Fact } else { Support::Edge.when(heeds_referrers(facts)) }).when(explains).of(blocker)
}
