//! The verdict on a finalizer, in words.

use std::time::Duration;

use super::advice::advice;
use super::evidence::{evidence, is_troubled, last_words, searched, standing};
use super::finding::{Finding, job};
use super::odd;
use crate::diagnose::rule::{JUST_BEGUN, RuleContext};
use crate::inspect::cleanup::{Cleanup, WORKING};
use crate::inspect::holds::Deliberate;
use crate::inspect::names::{domain_of, family};
use crate::inspect::related::descendants::Progress;
use crate::model::{Advice, Blocker, Cause, Hold, Lock, Source};
use crate::text::words::list;

/// Once something else is out of its way, a controller that runs gets this long for the work that it could not begin.
const ITS_TURN: Duration = Duration::from_secs(300);

pub fn describe(facts: &Cleanup, finding: Finding, context: &RuleContext<'_>) -> Blocker {
    let (who, name) = (&facts.controller.name, context.name);
    let is_held_up = matches!(
        finding,
        Finding::Ignored
            | Finding::Stalled
            | Finding::Forgotten
            | Finding::SaysItWaits
            | Finding::Deliberate
            | Finding::Named
    );
    let patient = |lock: Lock| if is_held_up { lock.patience(ITS_TURN) } else { lock };
    let lock = patient(context.lock(Cause::Finalizer, finding));
    let blocker = match finding {
        Finding::Deliberate => deliberate(facts, context, patient),
        Finding::InUse(usage) => usage.describe(facts.users.as_deref(), context),
        Finding::WaitsItsTurn => {
            let lock = lock.label(format!("finalizer {name}, which waits its turn"));
            return lock.is(Hold::Blameless, format!("its finalizer {name} waits its turn"));
        }
        Finding::AfterTheStaleOne => lock
            .label(format!("finalizer {name}, which its controller gets time to finish"))
            .is(Hold::Blameless, format!("its finalizer {name} waits its turn")),
        Finding::Stale => {
            let other = facts.stale_for.as_deref().unwrap_or_default();
            lock.in_general("a finalizer stands for an object that no longer exists")
                .is(Hold::Stuck, format!("its finalizer {name} stands for {other}, which no longer exists"))
        }
        Finding::Named => {
            let live = facts.referrers.iter().filter(|it| !it.object.is_deleting());
            let names = list(live.map(|it| it.object.id().seen_from(context.object.namespace())));
            let lock = patient(context.lock(Cause::InUse, finding)).in_general("other objects still name it");
            lock.is(Hold::Protected, format!("it is still used by {names}"))
        }
        Finding::WaitsForParts => lock.is(Hold::Chain, format!("{who} waits for objects that belong to it")),
        Finding::WaitsForErrand(state) => waits_for_errand(facts, state, context),
        Finding::SaysItWaits => lock
            .error(facts.wait().map_or("", |words| &words.message))
            .is(Hold::Protected, format!("{who} says that it waits for something else")),
        Finding::ControllerDown => {
            let outage = facts.controller.outage().unwrap_or_default();
            lock.controller(&facts.controller.identity())
                .is(Hold::Stuck, format!("{who} {outage}, so nothing removes its finalizer"))
        }
        Finding::CannotAct => {
            let summary = facts.missing_access.as_ref().and_then(|it| it.summary.as_deref()).unwrap_or_default();
            lock.controller(&facts.controller.identity())
                .in_general(&format!("{who} cannot act on it"))
                .is(Hold::Stuck, summary.replacen("its controller", who, 1))
        }
        Finding::Failing | Finding::ProtectedOutside => {
            let hold = if matches!(finding, Finding::Failing) { Hold::Stuck } else { Hold::Protected };
            let explained = facts.explanation.as_ref();
            let error = explained.map(|it| &it.message).or(facts.fault().map(|fault| &fault.gist));
            let summary = explained.map(|it| it.summary.clone()).or(facts.fault().and_then(|it| it.summary.clone()));
            let is_general = facts.fault().is_some_and(|fault| fault.is_general);
            let failing = format!(
                "{who} {}",
                if is_general { "fails before it gets to it" } else { "fails to clean up after it" }
            );
            let needed = facts.torn_down.as_ref().map(|it| format!("its cleanup needs {it}, which is being torn down"));
            let summary = summary.or(needed);
            lock.error(error.map_or("", String::as_str)).in_general(&failing).is(hold, summary.unwrap_or(failing))
        }
        Finding::WaitsLikeTheOthers(hold) => {
            lock.is(hold, format!("its finalizer {name} may be waiting for the same thing"))
        }
        Finding::AtWork(left) if is_troubled(facts) => lock
            .troubled()
            .is(Hold::Progressing { left }, format!("{who} shows signs of life, though not all looks well")),
        Finding::AtWork(left) => {
            lock.is(Hold::Progressing { left }, format!("{who} shows signs of life and reports no error"))
        }
        Finding::JustBegun(left) => match facts.controller.outage() {
            Some(outage) => lock
                .troubled()
                .is(Hold::Progressing { left }, format!("the deletion has only just begun, but {who} {outage}")),
            None if is_troubled(facts) || facts.stale_for.is_some() => lock
                .troubled()
                .is(Hold::Progressing { left }, "the deletion has only just begun, though not all looks well"),
            None => lock.is(Hold::Progressing { left }, JUST_BEGUN),
        },
        Finding::Unreadable => {
            lock.is(Hold::Undecided, format!("whether {who} is still working on it could not be read"))
        }
        Finding::Forgotten => {
            lock.is(Hold::Stuck, format!("its cleanup seems to be done, but {who} has not removed its finalizer"))
        }
        Finding::Odd => facts.oddity.as_ref().map_or(lock.stands(Hold::Stuck), |oddity| odd::describe(oddity, context)),
        Finding::Ignored if facts.is_thorough && !facts.ailing.is_empty() => {
            let pods = list(facts.ailing.iter().map(|it| it.object.id().seen_from(context.object.namespace())));
            lock.in_general("its controller may be waiting for a pod that cannot run")
                .is(Hold::Stuck, format!("{who} is running, but may be waiting for {pods}, which cannot run"))
        }
        Finding::Stalled => lock
            .error(facts.remarks.first().map_or("", |it| &it.evidence.message))
            .is(Hold::Stuck, format!("{who} keeps coming back to it, and gets no further")),
        Finding::Ignored => {
            let verdict = if facts.is_thorough { ", and the cause is unknown" } else { "" };
            let summary = |name: &str| format!("{who} is running, but has not removed its finalizer{name}{verdict}");
            let lock = lock.controller(&facts.controller.identity()).in_general(&summary(""));
            lock.vague().is(Hold::Stuck, summary(&format!(" {name}")))
        }
        Finding::FromAChart => lock.is(
            Hold::Stuck,
            format!("its finalizer {name} came with a chart, and no controller is known to remove it"),
        ),
        Finding::Abandoned => {
            let lock = lock.controller(maker(context)).in_general("nothing shows that its finalizer will be removed");
            lock.vague().is(Hold::Stuck, format!("nothing shows that its finalizer {name} will be removed"))
        }
    };
    let advice = advice(facts, finding, blocker.hold, context);
    let background = match finding {
        Finding::Ignored => searched(facts),
        Finding::WaitsForParts => last_words(facts).filter(|it| it.source == Source::Condition).cloned().collect(),
        _ => Vec::new(),
    };
    let below = standing(facts, finding, context);
    blocker.evidence(evidence(facts, context)).evidence(background).advice(advice).above(below)
}

/// Whose type it is, if the finalizer is theirs too. One operator usually serves all of a maker's types.
fn maker<'a>(context: &RuleContext<'a>) -> &'a str {
    let (ty, domain) = (&context.object.ty, domain_of(context.name));
    let is_its_own = !ty.is_built_in() && family(domain) == family(&ty.group);
    if is_its_own { family(&ty.group) } else { "" }
}

fn waits_for_errand(facts: &Cleanup, state: Progress, context: &RuleContext<'_>) -> Blocker {
    let Some(job) = job(facts) else { return context.lock(Cause::Finalizer, state).stands(Hold::Stuck) };
    let (hold, what) = match (state, job.is_cleanup) {
        (Progress::Failed, _) => (Hold::Stuck, "has failed"),
        (Progress::CannotStart, _) => (Hold::Stuck, "cannot run"),
        (Progress::Suspended, _) => (Hold::Protected, "is suspended"),
        (Progress::Running, true) => (Hold::Progressing { left: WORKING }, "is still running"),
        (Progress::Running, false) => (Hold::Protected, "has not finished"),
    };
    let verb = if job.is_cleanup { "waits" } else { "may be waiting" };
    let lock = context.lock(Cause::Finalizer, state).error(job.evidence.last().map_or("", |it| &it.message));
    lock.in_general(&format!("it {verb} for a Job that {what}"))
        .is(hold, format!("it {verb} for {}, which {what}", job.object))
}

fn deliberate(facts: &Cleanup, context: &RuleContext<'_>, patient: impl Fn(Lock) -> Lock) -> Blocker {
    let (who, name) = (&facts.controller.name, context.name);
    let fix = context.entry.as_ref().and_then(|entry| entry.fix.clone());
    let sign = facts.deliberate.as_ref().unwrap_or(&Deliberate::ProtectiveName);
    let lock = patient(context.lock(Cause::Finalizer, sign));
    let (lock, summary, fix) = match sign {
        Deliberate::Marked { key, fix } => {
            (lock.culprit(key), format!("{who} holds it on purpose, because it is marked {key}"), Some(fix.clone()))
        }
        Deliberate::Paused(by) => (
            lock.culprit(by),
            format!("it is paused by {by}, so {who} leaves it alone"),
            Some(
                "Find out why it was paused. Once it is resumed, the controller carries out the deletion for real."
                    .into(),
            ),
        ),
        Deliberate::Protects(what) => (lock, format!("its finalizer protects {what}"), fix),
        Deliberate::ProtectiveName if facts.gives_a_reason() => (
            lock,
            format!("{who} keeps it on purpose, for the reason that it gives"),
            Some("Clear what it reports. The deletion then goes on by itself.".into()),
        ),
        Deliberate::ProtectiveName => (
            lock,
            format!("by its name, the finalizer {name} is there to protect it"),
            Some("Ask whoever added that finalizer whether the object may go.".into()),
        ),
        Deliberate::Blocked(_) => (
            lock,
            format!("{who} refuses to delete it for now"),
            fix.or(Some("Clear what its condition names. The deletion then goes on by itself.".into())),
        ),
        Deliberate::InUse(_) => (lock, format!("{who} keeps it while it is in use"), fix),
    };
    lock.is(Hold::Protected, summary).advice(fix.map(|fix| Advice::new(fix, [])))
}
