//! The signals in an object's events.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::signal::{Author, Severity, Signal};
use super::wording::{quote, with_reason};
use crate::inspect::Case;
use crate::inspect::managers::{finalizer_manager, is_tool};
use crate::inspect::names::words_of;
use crate::model::{EVENT_SOURCE, Evidence, Json, Object, Source, group_by};
use crate::text::words::span;

const MAX_SIGNALS: usize = 20;
/// These report on a pod's containers, a node's health or this tool's writes, and have no finalizer.
const SYSTEM_SOURCES: [&str; 6] =
    ["kubelet", "node-controller", "default-scheduler", "taint-controller", "taint-eviction-controller", EVENT_SOURCE];

fn count(event: &Object) -> u32 {
    let stated = event.number("series.count").or(event.number("count"));
    stated.and_then(|it| u32::try_from(it).ok()).unwrap_or(1).max(1)
}

pub fn source(event: &Object) -> &str {
    let names = [event.text("source.component"), event.text("reportingComponent")];
    names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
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

/// "212 times, last 2m ago".
fn when(case: Case<'_>, event: &Object, times: u32) -> String {
    let ago = span(last_seen(event).map(|time| case.since(time)).unwrap_or_default());
    if times > 1 { format!("{times} times, last {ago} ago") } else { format!("{ago} ago") }
}

/// `what` opens the heading: "It got a warning" 212 times, last 2m ago.
pub fn evidence(case: Case<'_>, event: &Object, what: &str) -> Evidence {
    let when = when(case, event, count(event));
    Evidence { cite: Some(when.clone()), ..quote(Source::Event, format!("{what} {when}:"), &text(event)) }
}

/// Newest first. `words` are those of the controller's names.
pub fn signals(case: Case<'_>, events: &[Object], finalizer: &str, words: &BTreeSet<String>) -> Vec<Signal> {
    let mut events: Vec<&Object> = events.iter().filter(|it| !SYSTEM_SOURCES.contains(&source(it))).collect();
    if events.is_empty() {
        return Vec::new();
    }
    events.sort_by_key(|event| std::cmp::Reverse(last_seen(event)));
    let own_words = words | &words_of(&case.object.ty.kind);
    let signal = |same: Vec<&Object>| {
        let (event, repeats) = (same[0], same.iter().map(|it| count(it)).fold(0, u32::saturating_add));
        let author = author(case, event, finalizer, &own_words);
        let (severity, what) = match is_warning(event) {
            _ if author == Author::Stranger => {
                (Severity::Routine, format!("Another component, {}, reported", source(event)))
            }
            _ if event.text("message").contains("the object has been modified") => {
                (Severity::Routine, "It reported".into())
            }
            true => (Severity::Failure, "Its cleanup failed".into()),
            false => (Severity::Statement, "It reported".into()),
        };
        let when = when(case, event, repeats);
        let mut signal = Signal::new(case, Source::Event, format!("{what} {when}:"), &text(event), &text(event));
        signal.evidence.cite = (author != Author::Stranger).then_some(when);
        Signal { author, severity, repeats, ..signal.at(case, last_seen(event)) }
    };
    let alike = group_by(events, |it| (source(it), it.text("type"), it.text("reason"), it.text("message")));
    alike.into_iter().take(MAX_SIGNALS).map(signal).collect()
}

/// Controllers report under their own name, that of the kind or the finalizer, or one that says nothing at all.
fn author(case: Case<'_>, event: &Object, finalizer: &str, own_words: &BTreeSet<String>) -> Author {
    let (source, words) = (source(event), words_of(source(event)));
    let has_reason =
        |name: &str| case.entry(name).is_some_and(|it| it.events.iter().any(|it| it == event.text("reason")));
    let added = |name: &str| finalizer_manager(case.object, name).is_some_and(|it| it == source && !is_tool(it));
    let is_for = |name: &str| added(name) || has_reason(name) || event.text("message").contains(name);
    let mut others = case.object.meta.finalizers.iter().filter(|name| *name != finalizer && name.contains(['.', '/']));
    if others.any(|name| is_for(name)) && !is_for(finalizer) {
        Author::Stranger
    } else if !source.is_empty() && (added(finalizer) || words.is_empty() || !words.is_disjoint(own_words)) {
        Author::Controller
    } else if source.is_empty() || has_reason(finalizer) {
        Author::Unverified
    } else {
        Author::Stranger
    }
}
