//! Picks the events that bear on a deletion.

use jiff::Timestamp;

use super::fault::{Activity, Fault, Remark};
use super::timing::{is_recent, is_since_deletion};
use super::wording::{is_about_deletion, is_conflict, is_waiting, mentions, quote, with_reason};
use crate::catalog::Entry;
use crate::inspect::Case;
use crate::inspect::managers::{finalizer_manager, is_tool};
use crate::inspect::names::words_of;
use crate::model::{Evidence, Json, Object, Source};
use crate::text::words::span;

/// These are about a pod's containers or a node's health, not about any finalizer.
const SYSTEM_SOURCES: [&str; 5] =
    ["kubelet", "node-controller", "default-scheduler", "taint-controller", "taint-eviction-controller"];
const SYSTEM_REASONS: [&str; 8] = [
    "FailedKillPod",
    "FailedPreStopHook",
    "FailedMount",
    "FailedScheduling",
    "Unhealthy",
    "BackOff",
    "NodeNotReady",
    "Killing",
];

/// Parts of the names of controllers that comment on objects which are not theirs.
const BYSTANDERS: &str = "kyverno gatekeeper kubewarden polic admission audit scan complian endpoint- horizontal-pod";
const BYSTANDER_REASONS: &str = "policyviolation policyapplied toupdateendpoint tocreateendpoint topologyaware";

/// How plausible it is that an event comes from a finalizer's controller.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Author {
    Plausible,
    Doubtful,
    Bystander,
}

fn author(case: Case<'_>, event: &Object, finalizer: &str, entry: Option<&Entry>) -> Author {
    let source = source(event);
    let is_among = |text: &str, stems: &str| mentions(text, &Vec::from_iter(stems.split(' ')));
    let manager = finalizer_manager(case.object, finalizer).filter(|manager| !is_tool(manager));
    let own_words = words_of(&format!("{finalizer} {}", case.object.ty.group));
    if has_known_reason(event, entry) || manager == Some(source) || !words_of(source).is_disjoint(&own_words) {
        Author::Plausible
    } else if is_among(source, BYSTANDERS) || is_among(event.text("reason"), BYSTANDER_REASONS) {
        Author::Bystander
    } else if is_about_deletion(&text(event)) {
        Author::Plausible
    } else if case.object.ty.is_built_in() || (manager.is_some() && !source.is_empty()) {
        Author::Doubtful
    } else {
        Author::Plausible
    }
}

fn has_known_reason(event: &Object, entry: Option<&Entry>) -> bool {
    entry.is_some_and(|entry| entry.events.iter().any(|known| known == event.text("reason")))
}

fn count(event: &Object) -> Option<i64> {
    event.number("series.count").or(event.number("count"))
}

pub fn source(event: &Object) -> &str {
    [event.text("source.component"), event.text("reportingComponent")]
        .into_iter()
        .find(|name| !name.is_empty())
        .unwrap_or_default()
}

pub fn is_system(source: &str) -> bool {
    SYSTEM_SOURCES.contains(&source)
}

fn last_seen(event: &Object) -> Option<Timestamp> {
    let times = ["series.lastObservedTime", "lastTimestamp", "eventTime", "firstTimestamp"];
    times.iter().find_map(|path| event.time(path)).or(event.meta.creation_timestamp)
}

fn text(event: &Object) -> String {
    with_reason(event.text("reason"), event.text("message"))
}

/// The newest event for each reason among those that `is_wanted`, newest first.
pub fn newest(events: &[Object], is_wanted: impl Fn(&Object) -> bool) -> Vec<&Object> {
    let mut wanted: Vec<&Object> = events.iter().filter(|event| is_wanted(event)).collect();
    wanted.sort_by_key(|event| std::cmp::Reverse(last_seen(event)));
    let mut reasons = std::collections::HashSet::new();
    wanted.retain(|event| reasons.insert(event.text("reason")));
    wanted
}

pub fn is_warning(event: &Object) -> bool {
    event.text("type") == "Warning"
}

/// `what` opens the heading: "Its cleanup failed" 212 times, last 2m ago.
pub fn evidence(case: Case<'_>, event: &Object, what: &str) -> Evidence {
    let ago = span(last_seen(event).map(|time| case.since(time)).unwrap_or_default());
    let heading = match count(event) {
        Some(times @ 2..) => format!("{what} {times} times, last {ago} ago:"),
        _ => format!("{what} {ago} ago:"),
    };
    quote(Source::Event, heading, &text(event))
}

fn is_from_controller(event: &Object) -> bool {
    !is_system(source(event)) && !SYSTEM_REASONS.contains(&event.text("reason"))
}

/// Warnings about the cleanup, best first. One that is older than the deletion and about something else is left out.
pub fn faults(case: Case<'_>, events: &[Object], finalizer: &str, entry: Option<&Entry>) -> Vec<Fault> {
    let has_known_reason = |event: &Object| has_known_reason(event, entry);
    let author = |event: &Object| author(case, event, finalizer, entry);
    let is_on_topic = |event: &Object| is_about_deletion(&text(event));
    let is_new = |event: &Object| is_since_deletion(case, last_seen(event));
    let is_relevant = |event: &Object| is_new(event) || is_on_topic(event) || has_known_reason(event);
    let mut warnings = newest(events, |event| {
        is_warning(event)
            && is_from_controller(event)
            && is_relevant(event)
            && !is_conflict(event.text("message"))
            && author(event) != Author::Bystander
    });
    let is_about_cleanup = |event: &Object| is_on_topic(event) || has_known_reason(event);
    let latest = warnings.iter().find(|event| is_about_cleanup(event)).map(|event| last_seen(event));
    warnings.retain(|event| is_about_cleanup(event) || latest.is_none_or(|latest| last_seen(event) > latest));
    warnings.sort_by_key(|event| !is_about_cleanup(event));
    let faults = warnings.into_iter().map(|event| {
        let what = if is_on_topic(event) || (is_new(event) && has_known_reason(event)) {
            "Its cleanup failed"
        } else {
            "It got a warning"
        };
        Fault {
            reporter: source(event).to_owned(),
            time: last_seen(event),
            is_doubtful: author(event) == Author::Doubtful,
            ..Fault::new(evidence(case, event, what), is_recent(case, &text(event), last_seen(event)))
        }
    });
    faults.collect()
}

/// The ordinary events from a controller that has noticed the deletion, newest first.
fn ordinary<'a>(case: Case<'_>, events: &'a [Object], finalizer: &str, entry: Option<&Entry>) -> Vec<&'a Object> {
    let is_after = |event: &Object| last_seen(event) > case.object.deletion_began();
    let is_about_it = |event: &Object| {
        is_since_deletion(case, last_seen(event)) && (is_about_deletion(&text(event)) || is_waiting(&text(event)))
    };
    newest(events, |event| {
        !is_warning(event)
            && is_from_controller(event)
            && (is_after(event) || is_about_it(event))
            && author(case, event, finalizer, entry) != Author::Bystander
    })
}

pub fn activity(case: Case<'_>, events: &[Object], finalizer: &str, entry: Option<&Entry>) -> Option<Activity> {
    let event = *ordinary(case, events, finalizer, entry).first()?;
    let is_waiting = is_waiting(&text(event));
    let evidence = evidence(case, event, if is_waiting { "It reported" } else { "It reported progress" });
    Some(Activity { evidence, time: last_seen(event)?, is_news: count(event) <= Some(1), is_waiting })
}

pub fn remarks(case: Case<'_>, events: &[Object], finalizer: &str, entry: Option<&Entry>) -> Vec<Remark> {
    let remark = |(position, event): (usize, &Object)| {
        // A wait that was announced once is over when something else has been reported since.
        let is_waiting = is_waiting(&text(event)) && (position == 0 || count(event) > Some(1));
        Remark { evidence: evidence(case, event, "It reported"), time: last_seen(event), is_waiting, is_open: false }
    };
    ordinary(case, events, finalizer, entry).into_iter().enumerate().map(remark).collect()
}
