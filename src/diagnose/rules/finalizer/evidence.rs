//! What is shown under a finalizer.

use std::collections::HashSet;

use super::finding::Facts;
use crate::catalog::Entry;
use crate::diagnose::rule::RuleContext;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::related::cleanup_job::Progress;
use crate::inspect::related::{Edge, State, Via};
use crate::inspect::signals::Signal;
use crate::model::{Blocker, Cause, Evidence, Hold, Lock, Source, group_by};
use crate::text::words::list;

const SIGNALS_SHOWN: usize = 3;

pub fn purpose(entry: Option<&Entry>) -> Evidence {
    const ANY: &str = "A finalizer keeps the object until a controller has cleaned up after it.";
    entry.map_or(Evidence::primer(Source::Catalog, ANY), |entry| Evidence::purpose(&entry.purpose))
}

/// Something is shown that would give the lie to "nothing looks wrong".
pub fn is_troubled(facts: &Cleanup) -> bool {
    let is_bad = |edge: &Edge| match edge.state {
        State::Job { progress, is_cleanup } => is_cleanup && progress != Progress::Running,
        state => [State::Missing, State::Broken].contains(&state),
    };
    facts.signals.error().is_some()
        || facts.missing_access.is_some()
        || facts.controller.outage().is_some()
        || facts.stale_for.is_some()
        || facts.edges.iter().any(is_bad)
}

pub fn evidence(facts: &Cleanup, context: &RuleContext<'_>) -> Vec<Evidence> {
    let mut all = vec![purpose(context.entry.as_deref())];
    if let Some(other) = &facts.stale_for {
        let places = if facts.group.groups.is_empty() { "its namespace".into() } else { list(&facts.group.groups) };
        all = vec![Evidence::new(Source::Related, format!("No object called {other} was found in {places}."))];
    }
    all.extend_from_slice(&facts.controller.evidence);
    all.extend(facts.missing_access.iter().map(|it| it.evidence.clone()));
    let explained = facts.explained.iter().map(|(signal, it)| {
        let brief = it.brief.clone().or(signal.evidence.brief.clone());
        Signal { evidence: Evidence { brief, ..signal.evidence.clone() }, ..signal.clone() }
    });
    let leading = facts.signals.error().into_iter().chain(facts.signals.progress.iter().map(|(it, _)| it));
    let signals = Vec::from_iter(explained.chain(leading.chain(&facts.signals.counted).cloned()));
    // The best from each source first, so that repeats of one error do not crowd out its reason.
    let by_source = group_by(&signals, |it| it.evidence.source as u8);
    let mut shown: Vec<&Signal> = Vec::new();
    for signal in by_source.iter().map(|same| same[0]).chain(&signals) {
        let is_said = shown.iter().any(|it| {
            it.evidence.message == signal.evidence.message
                || it.words().contains(signal.words())
                || signal.is_echo_of(it)
        });
        let is_bare = signal.evidence.heading.is_none() && !shown.is_empty();
        shown.extend((!is_said && !is_bare && shown.len() < SIGNALS_SHOWN.max(by_source.len())).then_some(signal));
    }
    all.extend(shown.into_iter().map(|it| it.evidence.clone()).chain(facts.origin.clone()));
    all.extend(facts.edges.iter().filter_map(|edge| {
        let (Via::References(path), State::Missing) = (&edge.via, edge.state) else { return None };
        let other = edge.other.id().seen_from(context.object.namespace());
        Some(Evidence::new(Source::Related, format!("Its {path} names {other}, which does not exist.")))
    }));
    all
}

/// For when nothing explains it: what was said before or by others, and where it looked in vain.
pub fn background(facts: &Facts<'_>) -> Vec<Evidence> {
    let signals = &facts.signals;
    let latest = signals.latest.iter().filter(|_| signals.counted.is_empty());
    let old = Vec::from_iter(latest.chain(&signals.background).take(SIGNALS_SHOWN).map(|it| match it.is_current {
        true => it.evidence.clone(),
        false => Evidence {
            heading: it.evidence.heading.as_ref().map(|it| format!("From before the deletion. {it}")),
            cite: it.evidence.cite.as_ref().map(|_| "from before the deletion".into()),
            ..it.evidence.clone()
        },
    }));
    let is_log_silent =
        old.iter().chain(signals.counted.iter().map(|it| &it.evidence)).all(|it| it.source != Source::Log);
    let is_unnamed =
        facts.group.is_complete && !facts.group.groups.is_empty() && !facts.edges.iter().any(Edge::is_referrer);
    let notes = [
        (facts.was_log_read && is_log_silent)
            .then(|| "The end of its controller's log does not mention it.".to_owned()),
        (facts.is_alive && is_unnamed).then(|| format!("No object in {} names it.", list(&facts.group.groups))),
    ];
    old.into_iter().chain(notes.into_iter().flatten().map(|note| Evidence::new(Source::Related, note))).collect()
}

/// The objects that bear on it, but for those that are shown with blockers of their own.
pub fn edges(facts: &Facts<'_>, own: &Blocker) -> Vec<Blocker> {
    let below = facts.context.below.iter().chain(&own.below);
    let mut seen: HashSet<&str> = below.map(|it| it.object.uid.as_str()).collect();
    let is_open = facts.is_alive && facts.explained.is_none() && matches!(own.hold, Hold::Stuck | Hold::Protected);
    let show = |edge: &Edge| {
        let label = match (&edge.via, edge.state) {
            (_, State::Job { progress, .. }) => progress.words().into(),
            (Via::ReferencedBy(path), State::Live) => format!("names it in {path}"),
            (Via::References(path), State::Broken) => format!("is named in its {path}"),
            (Via::SharesWith, _) => "is in the same group".into(),
            _ if !is_open => return None,
            (Via::References(path), State::Deleting) => format!("is named in its {path}, and is being deleted"),
            (Via::Owns, State::Broken) => "belongs to it, and cannot run".into(),
            (Via::Owns, State::Live) if facts.signals.error().is_none() => {
                "belongs to it, and is not being deleted".into()
            }
            (Via::BesideController, _) => "is beside its controller, and cannot run".into(),
            (Via::Namesake, _) => "has its name, and is being deleted too".into(),
            _ => return None,
        };
        let cause = if matches!(edge.state, State::Job { .. }) { Cause::Dependents } else { Cause::InUse };
        let lock = Lock::new(edge.other.id(), cause, "Related", &label).culprit(&label);
        Some(lock.stands(Hold::Blameless).evidence(edge.evidence.clone()))
    };
    facts
        .edges
        .iter()
        .filter(|it| !facts.context.comes_from(&it.other) && seen.insert(it.other.uid()))
        .filter_map(show)
        .collect()
}
