//! The signals in an object itself: conditions of any shape, other fields of the status, and annotations.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde_json::Value;

use super::log_entry::Entry;
use super::signal::{Author, Severity, Signal, is_since_deletion};
use super::wording::{Tone, mentions, with_reason};
use crate::inspect::Case;
use crate::inspect::managers::{finalizer_manager, is_tool, writes_status};
use crate::inspect::names::{domain_of, family};
use crate::mask::{is_status_message, may_report_error};
use crate::model::{Evidence, Json, Object, Source};
use crate::text::words::{capitalize, span};

const MAX_DEPTH: usize = 6;
const MAX_ITEMS: usize = 50;
/// In a type, a reason, a phase or a key: names from the controller's code, and not its prose.
const FAILURES: [&str; 12] = [
    "error",
    "fail",
    "stalled",
    "terminal",
    "recoverable",
    "invalid",
    "denied",
    "forbidden",
    "unauthorized",
    "notfound",
    "timeout",
    "unreachable",
];
/// Besides those, the types of condition that are met when they are False.
const NEGATIVE: [&str; 5] = ["degraded", "blocked", "notready", "paused", "inuse"];
/// The types that say of themselves that they are about a deletion.
const OF_DELETION: [&str; 4] = ["delet", "cleanup", "finaliz", "terminating"];
/// Built-in kinds whose status is about their own life, never about a finalizer's cleanup.
const SELF_ABSORBED: [&str; 4] = ["Pod", "Node", "Namespace", "CustomResourceDefinition"];

/// Everything in its status that is unmet or new, of whatever age.
pub fn all(case: Case<'_>) -> Vec<Signal> {
    let object = case.object;
    let writes = object.items("metadata.managedFields").iter().filter(|entry| writes_status(entry));
    let mut walk = Walk { case, written: writes.filter_map(|entry| entry.time("time")).max(), found: Vec::new() };
    if !(object.ty.is_built_in() && SELF_ABSORBED.contains(&object.ty.kind.as_str())) {
        walk.visit(object.at("status"), "status", 0);
    }
    walk.found
}

/// Those that bear on a finalizer.
pub fn signals(case: Case<'_>, finalizer: &str, is_foreign: bool) -> Vec<Signal> {
    let object = case.object;
    let mut found = Vec::from_iter(all(case).into_iter().chain(last_write(case)));
    // Whoever runs the type writes the status, and says nothing there for another's finalizer.
    let writers = object.items("metadata.managedFields").iter().filter(|entry| writes_status(entry));
    let is_its_writer = writers.map(|it| it.text("manager")).any(|it| Some(it) == finalizer_manager(object, finalizer));
    let strangers = found.iter_mut().filter(|it| is_foreign && !is_its_writer && !it.words().contains(finalizer));
    strangers.for_each(|it| it.author = Author::Stranger);
    // Any annotation of a Secret may repeat its values.
    let notes = object.annotations().filter(|(key, value)| may_report_error(key, value) && !object.ty.is::<Secret>());
    found.extend(notes.map(|(key, value)| {
        let words = Entry::parse(value).words;
        let signal = Signal::new(case, Source::Metadata, format!("Its annotation {key} says:"), value, &words);
        // Whoever may edit the object can write one.
        let is_its_domain = family(domain_of(key)) == family(domain_of(finalizer));
        let author = if is_its_domain { Author::Unverified } else { Author::Stranger };
        Signal { author, severity: Severity::Failure, stands: true, ..signal }
    }));
    found
}

/// A write to the status since the deletion. It may be progress, or the same pass over again.
fn last_write(case: Case<'_>) -> Option<Signal> {
    let object = Some(case.object).filter(|it| !it.ty.is_built_in())?;
    let is_controller =
        |manager: &str| ["manager", "controller", "operator", "kopf"].contains(&manager) || !is_tool(manager);
    let entries = object.items("metadata.managedFields").iter();
    let writes = entries.filter(|it| writes_status(it) && is_controller(it.text("manager"))).map(|it| it.time("time"));
    let time = writes.chain(object.items("status.conditions").iter().map(changed)).max()?;
    let time = time.filter(|time| Some(*time) > object.deletion_began())?;
    let phase =
        ["phase", "state", "status"].into_iter().map(|key| object.at("status").text(key)).find(|it| !it.is_empty());
    let ago = span(case.since(time));
    let signal = Signal::new(
        case,
        Source::Status,
        format!("Its status, updated {ago} ago, says:"),
        phase.unwrap_or(""),
        phase.unwrap_or(""),
    );
    let bare = Evidence::new(Source::Status, format!("A controller updated its status {ago} ago."));
    let evidence = if phase.is_some() { signal.evidence.clone() } else { bare };
    Some(Signal { evidence, time: Some(time), repeats: 0, ..signal })
}

fn changed(condition: &Value) -> Option<Timestamp> {
    condition.time("lastUpdateTime").max(condition.time("lastTransitionTime"))
}

struct Walk<'a> {
    case: Case<'a>,
    /// The last write to the status, by managedFields.
    written: Option<Timestamp>,
    found: Vec<Signal>,
}

impl Walk<'_> {
    fn visit(&mut self, value: &Value, path: &str, depth: usize) {
        let key = path.rsplit('.').next().unwrap_or(path);
        let is_condition =
            ["type", "status", "message"].iter().any(|it| value[it].is_string() || value[it].is_boolean());
        match value {
            _ if depth > MAX_DEPTH || key == "history" => {}
            Value::Object(_) if is_condition && mentions(path, &["condition"]) => self.condition(value, key),
            Value::Object(fields) => {
                for (name, inner) in fields {
                    match inner.as_str() {
                        Some(text) => self.field(value, &format!("{path}.{name}"), text, depth),
                        None => self.visit(inner, &format!("{path}.{name}"), depth + 1),
                    }
                }
            }
            Value::Array(items) => items.iter().take(MAX_ITEMS).for_each(|item| self.visit(item, path, depth + 1)),
            Value::String(text) => self.field(&Value::Null, path, text, depth),
            _ => {}
        }
    }

    /// `key` names a condition that is kept in a map rather than a list.
    fn condition(&mut self, condition: &Value, key: &str) {
        let (object, name) = (self.case.object, condition["type"].as_str().unwrap_or(key));
        let (reason, message) = (condition.text("reason"), condition.text("message"));
        let state =
            condition["status"].as_bool().map_or_else(|| condition.text("status").to_lowercase(), |it| it.to_string());
        let is_negative = is_failure(name) || mentions(name, &NEGATIVE);
        let is_of_deletion = mentions(name, &OF_DELETION);
        let is_unmet = if is_negative { state != "false" } else { state != "true" || is_of_deletion };
        let has_flipped = is_since_deletion(self.case, changed(condition));
        let is_news = has_flipped && !is_negative && !message.is_empty();
        if (object.ty.is_built_in() && !is_of_deletion) || !(is_unmet || is_news) {
            return;
        }
        // A deletion counts as a new generation. A condition's time is that of its last flip, not of its message.
        let is_observed = condition
            .number("observedGeneration")
            .zip(object.number("metadata.generation"))
            .map(|(seen, now)| seen >= now);
        let is_undated = changed(condition).is_none() && self.written.is_none();
        let is_rewritten = is_since_deletion(self.case, self.written);
        let is_on_topic = is_of_deletion || mentions(reason, &OF_DELETION);
        let has_failed = is_unmet
            && (is_failure(name) || is_failure(reason) || ["Error", "Warning"].contains(&condition.text("severity")));
        let text = Some(with_reason(reason, message))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| format!("{name}={}", capitalize(&state)));
        let heading = format!("Its condition {name} says:");
        self.found.push(Signal {
            severity: if has_failed { Severity::Failure } else { Severity::Statement },
            time: changed(condition).filter(|_| has_flipped && (has_failed || !message.is_empty())),
            is_current: has_flipped || is_observed.unwrap_or(is_undated || is_rewritten || is_on_topic),
            stands: has_failed || !message.is_empty(),
            ..Signal::new(self.case, Source::Condition, heading, &text, &text)
        });
    }

    fn field(&mut self, parent: &Value, path: &str, text: &str, depth: usize) {
        let key = path.rsplit('.').next().unwrap_or(path);
        let is_empty =
            ["", "0", "none", "false"].contains(&text.to_lowercase().as_str()) || text.parse::<Timestamp>().is_ok();
        if is_empty || !is_status_message(key, text) || mentions(key, &["policy", "domain", "count", "code"]) {
            return;
        }
        let phase = ["phase", "state", "status", "result"].map(|name| parent.text(name)).concat();
        let is_wording = mentions(key, &["message", "msg", "reason", "detail", "description"]);
        let is_error_field = |name: &str| mentions(name, &["error", "failure"]);
        let has_failed = is_error_field(key)
            || (is_wording && is_error_field(path))
            || ((is_wording || text == phase) && !phase.contains(' ') && is_failure(&phase));
        // Deeper down, a sentence is about one of the object's parts.
        let is_sentence = depth < 2 && text.trim().matches(' ').count() > if is_wording { 0 } else { 2 };
        if !(has_failed || (is_sentence && !self.case.object.ty.is_built_in())) {
            return;
        }
        let times = parent.as_object().into_iter().flatten().filter(|_| depth > 0);
        let own_time = times.filter_map(|(_, it)| it.as_str()?.parse::<Timestamp>().ok()).max();
        let signal = Signal::new(self.case, Source::Status, format!("Its {path} says:"), text, text);
        let is_current = |time: Option<Timestamp>| time.is_none() || is_since_deletion(self.case, time);
        self.found.push(Signal {
            severity: if has_failed { Severity::Failure } else { Severity::Statement },
            time: own_time.filter(|it| is_current(Some(*it))),
            // What began before the deletion can be what the controller still waits for.
            is_current: is_current(own_time.filter(|_| signal.tone != Tone::Waiting).or(self.written)),
            stands: true,
            ..signal
        });
    }
}

fn is_failure(name: &str) -> bool {
    mentions(&name.to_lowercase().replace("failover", ""), &FAILURES)
}

/// What an object that is not being deleted has to complain of.
pub fn trouble(case: Case<'_>, other: &Object) -> Option<String> {
    let all = all(Case { view: case.view, object: other });
    all.iter().filter(|it| it.reads_as_failure()).max_by_key(|it| it.words().len()).map(|it| it.words().to_owned())
}
