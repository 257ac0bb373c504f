//! What is shown under a finalizer.

use std::collections::HashSet;

use super::finding::Finding;
use crate::catalog::Entry;
use crate::diagnose::rule::RuleContext;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::holds::Deliberate;
use crate::inspect::related::descendants::Progress;
use crate::inspect::signals::{Activity, Fault};
use crate::model::{Blocker, Cause, Evidence, Hold, Lock, Object, Source, group_by};
use crate::text::words::list;

const FAULTS_SHOWN: usize = 3;
const REMARKS_SHOWN: usize = 3;

pub fn purpose(entry: Option<&Entry>) -> String {
    match entry {
        Some(entry) => format!("This finalizer {}.", entry.purpose),
        None => "A finalizer keeps the object until a controller has cleaned up after it.".into(),
    }
}

/// Something is shown that would give the lie to "nothing looks wrong".
pub fn is_troubled(facts: &Cleanup) -> bool {
    let is_errand_stuck = facts.parts.jobs.iter().any(|it| it.is_cleanup && it.state != Progress::Running);
    facts.faults.iter().any(|it| !(it.is_doubtful && it.is_general))
        || facts.missing_access.is_some()
        || facts.controller.outage().is_some()
        || is_errand_stuck
}

pub fn evidence(facts: &Cleanup, context: &RuleContext<'_>) -> Vec<Evidence> {
    if let Some(other) = &facts.stale_for {
        let places = facts
            .group_objects
            .as_ref()
            .map(|group_objects| list(&group_objects.groups))
            .filter(|groups| !groups.is_empty());
        let message =
            format!("No object called {other} was found in {}.", places.as_deref().unwrap_or("its namespace"));
        return vec![Evidence::new(Source::Related, message)];
    }
    let mut all = vec![Evidence::primer(Source::Catalog, purpose(context.entry.as_deref()))];
    all.extend_from_slice(&facts.controller.evidence);
    all.extend(facts.missing_access.iter().map(|fault| fault.evidence.clone()));
    if let Some(Deliberate::Blocked(sign) | Deliberate::InUse(Some(sign))) = &facts.deliberate {
        all.push(sign.clone());
    }
    // The best from each source first, so that repeats of one error do not crowd out its reason.
    let is_relevant = |fault: &&Fault| {
        !(fault.is_doubtful && fault.is_general) || (facts.activity.is_none() && facts.remarks.is_empty())
    };
    let by_source = group_by(facts.faults.iter().filter(is_relevant), |fault| fault.evidence.source as u8);
    let repeats = by_source.iter().flat_map(|same| &same[1..]);
    let shown = by_source.iter().map(|same| &same[0]).chain(repeats).take(FAULTS_SHOWN.max(by_source.len()));
    all.extend(shown.map(|fault| {
        let explained = facts.explanation.as_ref().filter(|it| it.message == fault.evidence.message);
        Evidence { brief: explained.and_then(|it| it.brief.clone()), ..fault.evidence.clone() }
    }));
    all.extend(facts.origin.clone());
    // That the status was written to is worth a line only where it is the news.
    let is_bare =
        |it: &Activity| it.evidence.heading.is_none() && facts.fresh_for.is_none() && !facts.remarks.is_empty();
    all.extend(
        facts.activity.as_ref().filter(|it| facts.fault().is_none() && !is_bare(it)).map(|it| it.evidence.clone()),
    );
    // Beside an error that speaks for itself, only what is still open adds anything.
    let is_explained = facts.fault().is_some_and(|fault| fault.is_recent) || facts.explanation.is_some();
    let remarks = facts.remarks.iter().filter(|it| !is_explained || it.is_waiting);
    let is_new = |words: &&Evidence| all.iter().all(|said| !overlaps(&said.message, &words.message));
    let remarks: Vec<Evidence> = remarks.map(|it| &it.evidence).filter(is_new).take(REMARKS_SHOWN).cloned().collect();
    all.extend(remarks);
    let mut seen = HashSet::new();
    all.retain(|evidence| seen.insert(evidence.message.clone()));
    all
}

fn overlaps(one: &str, other: &str) -> bool {
    one.contains(other) || (one.len() > 20 && other.contains(one))
}

/// Where it looked in vain.
pub fn searched(facts: &Cleanup) -> Vec<Evidence> {
    let said = || facts.remarks.iter().map(|it| &it.evidence);
    let is_log_silent = facts.was_log_read && said().chain(&facts.last_words).all(|it| it.source != Source::Log);
    let group_objects = facts.group_objects.as_ref().filter(|group_objects| {
        group_objects.is_complete && !group_objects.groups.is_empty() && facts.referrers.is_empty()
    });
    let notes = [
        is_log_silent.then(|| "The end of its controller's log does not mention it.".to_owned()),
        group_objects.map(|group_objects| format!("No object in {} names it.", list(&group_objects.groups))),
    ];
    let notes = notes.into_iter().flatten().map(|note| Evidence::new(Source::Related, note));
    last_words(facts).chain([&facts.changes]).cloned().chain(notes).collect()
}

/// What was said before the deletion, and has not been shown as a remark.
pub fn last_words(facts: &Cleanup) -> impl Iterator<Item = &Evidence> {
    facts.last_words.iter().filter(|old| facts.remarks.iter().all(|new| new.evidence.message != old.message))
}

/// The objects that bear on it and are not being deleted, each once.
pub fn standing(facts: &Cleanup, finding: Finding, context: &RuleContext<'_>) -> Vec<Blocker> {
    if matches!(finding, Finding::Stale | Finding::InUse(_) | Finding::AfterTheStaleOne) {
        return Vec::new();
    }
    let shown = |object: &Object, label: &str| {
        Lock::new(object.id(), Cause::InUse, finding, label).culprit(label).stands(Hold::Blameless)
    };
    let jobs = facts.parts.jobs.iter().map(|job| {
        let label = match job.state {
            Progress::Failed => "has failed",
            Progress::CannotStart => "cannot run",
            Progress::Suspended => "is suspended",
            Progress::Running => "has not finished",
        };
        let lock = Lock::new(job.object.id(), Cause::Dependents, job.state, label);
        lock.stands(Hold::Blameless).evidence(job.evidence.clone())
    });
    let referrers = facts.referrers.iter().filter(|it| !it.object.is_deleting());
    let referrers = referrers.map(|it| shown(&it.object, &format!("names it in {}", it.path)));
    let mentioned = facts.mentioned.iter().map(|it| {
        let state = if it.has_finished { "has finished" } else { "is not being deleted" };
        shown(&it.object, &format!("is named there, and {state}")).evidence(it.trouble.clone())
    });
    let is_open = matches!(finding, Finding::SaysItWaits | Finding::Ignored | Finding::Failing)
        || (matches!(finding, Finding::Deliberate) && facts.gives_a_reason());
    let ailing = facts.ailing.iter().filter(|_| is_open).map(|it| {
        let relation = if facts.parts.pods.contains(it.object.uid())
            || facts.parts.workloads.iter().any(|own| own.uid() == it.object.uid())
        {
            "belongs to it"
        } else {
            "is beside its controller"
        };
        shown(&it.object, &format!("{relation}, and cannot run")).evidence(it.trouble.clone())
    });
    let is_waiting = matches!(finding, Finding::SaysItWaits | Finding::Stalled | Finding::Ignored);
    let owned = facts.parts.standing.iter().filter(|_| is_waiting);
    let owned = owned.map(|object| shown(object, "belongs to it, and is not being deleted"));
    let mut seen: HashSet<String> = context.below.iter().map(|below| below.object.uid.clone()).collect();
    jobs.chain(referrers)
        .chain(mentioned)
        .chain(ailing)
        .chain(owned)
        .filter(|it| seen.insert(it.object.uid.clone()))
        .collect()
}
