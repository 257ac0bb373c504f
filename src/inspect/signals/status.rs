//! Finds errors in conditions of any shape, in other fields of the status, and in annotations.

use k8s_openapi::api::core::v1::Secret;
use serde_json::Value;

use super::fault::{Activity, Fault};
use super::timing::{is_recent, is_since_deletion};
use super::wording::{is_about_deletion, is_error_like, mentions, quote, with_reason};
use crate::inspect::Case;
use crate::inspect::managers::{is_tool, writes_status};
use crate::mask::may_report_error;
use crate::model::{Evidence, Json, Object, Source};
use crate::text::words::span;

const MAX_DEPTH: usize = 6;
const MAX_ITEMS: usize = 50;
/// Condition types for which True is the bad news.
const BAD_WHEN_TRUE: [&str; 8] =
    ["error", "fail", "degraded", "blocked", "stalled", "terminal", "recoverable", "notready"];
/// Built-in kinds whose status is about their own life, never about a finalizer's cleanup.
const SELF_ABSORBED: [&str; 4] = ["Pod", "Node", "Namespace", "CustomResourceDefinition"];

pub struct Finding {
    source: Source,
    place: String,
    pub text: String,
    time: Option<jiff::Timestamp>,
}

pub fn faults(case: Case<'_>) -> Vec<Fault> {
    let fault = |finding: Finding| {
        let is_on_topic = is_about_deletion(&finding.text) || is_about_deletion(&finding.place);
        // A condition's time is that of its last flip, not of its message.
        let time =
            finding.time.filter(|time| finding.source != Source::Condition || is_since_deletion(case, Some(*time)));
        let is_recent = is_recent(case, &format!("{} {}", finding.place, finding.text), time);
        let counts = is_on_topic || finding.source != Source::Condition || !case.object.ty.is_built_in();
        counts.then(|| {
            Fault::new(quote(finding.source, format!("Its {} says:", finding.place), &finding.text), is_recent)
        })
    };
    findings(case.object).into_iter().filter_map(fault).collect()
}

/// Whether its status can be about a finalizer's cleanup.
pub(super) fn is_a_controllers(object: &Object) -> bool {
    !(object.ty.is_built_in() && SELF_ABSORBED.contains(&object.ty.kind.as_str()))
}

pub(super) fn is_bad_when_true(condition: &str) -> bool {
    mentions(condition, &BAD_WHEN_TRUE)
}

/// In lower case.
pub(super) fn state_of(condition: &Value) -> String {
    condition["status"].as_bool().map_or_else(|| condition.text("status").to_lowercase(), |is| is.to_string())
}

pub fn findings(object: &Object) -> Vec<Finding> {
    let mut found = Vec::new();
    if is_a_controllers(object) {
        search(object.at("status"), "status", 0, &mut found);
    }
    // Any annotation of a Secret may repeat its values.
    for (key, value) in object.annotations().filter(|_| !object.ty.is::<Secret>()) {
        // kopf keeps the state of every handler there, whether or not it has failed.
        if may_report_error(key, value) && (!key.starts_with("kopf.") || is_error_like(value)) {
            found.push(Finding {
                source: Source::Metadata,
                place: format!("annotation {key}"),
                text: value.into(),
                time: None,
            });
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|finding| seen.insert(finding.text.clone()));
    found
}

fn search(value: &Value, path: &str, depth: usize, found: &mut Vec<Finding>) {
    let key = path.rsplit('.').next().unwrap_or(path);
    match value {
        _ if depth > MAX_DEPTH || key == "history" => {}
        Value::Object(_) if mentions(path, &["condition"]) && is_condition(value) => {
            found.extend(bad_condition(value, key))
        }
        Value::Object(fields) => {
            let state = ["phase", "state", "status", "result"].map(|name| value.text(name)).concat();
            let is_failed = mentions(&state, &["error", "fail"]) || mentions(key, &["error", "fail"]);
            for (name, inner) in fields {
                let is_wording = mentions(name, &["message", "msg", "reason", "detail", "description"]);
                let text = inner.as_str().filter(|text| is_wording && !text.is_empty());
                match text.filter(|text| is_failed || is_error_like(text)) {
                    Some(text) => found.push(field(format!("{path}.{name}"), text, value.time("time"))),
                    None => search(inner, &format!("{path}.{name}"), depth + 1, found),
                }
            }
        }
        Value::Array(items) => items.iter().take(MAX_ITEMS).for_each(|item| search(item, path, depth + 1, found)),
        Value::String(text) => {
            let is_error_field =
                mentions(key, &["error", "failure"]) && !mentions(key, &["time", "policy", "domain", "count"]);
            let is_failed_state = ["phase", "state", "status"].contains(&key) && mentions(text, &["error", "fail"]);
            if (is_error_field && !["", "0", "none", "false"].contains(&text.to_lowercase().as_str()))
                || is_failed_state
            {
                found.push(field(path.to_owned(), text, None));
            }
        }
        _ => {}
    }
    if depth == 0 {
        // A sentence says more than a bare word such as "Failed".
        found.sort_by_key(|finding| !finding.text.contains(' '));
    }
}

fn field(place: String, text: &str, time: Option<jiff::Timestamp>) -> Finding {
    Finding { source: Source::Status, place, text: text.to_owned(), time }
}

pub(super) fn is_condition(value: &Value) -> bool {
    ["type", "status", "message"].iter().any(|name| value[name].is_string() || value[name].is_boolean())
}

/// `key` names a condition that is kept in a map rather than a list.
fn bad_condition(condition: &Value, key: &str) -> Option<Finding> {
    let name = condition["type"].as_str().unwrap_or(key);
    let text = with_reason(condition.text("reason"), condition.text("message"));
    let status = state_of(condition);
    let is_bad = match (is_bad_when_true(name), status.as_str()) {
        (true, status) => status != "false",
        (false, "true") => is_about_deletion(name) && is_error_like(&text),
        (false, _) => is_error_like(&text),
    };
    is_bad.then(|| Finding {
        source: Source::Condition,
        place: format!("condition {name}"),
        text: if text.is_empty() { status } else { text },
        time: ["lastUpdateTime", "lastTransitionTime"].iter().find_map(|path| condition.time(path)),
    })
}

/// A controller's write to the status after the deletion was requested, unless what it wrote is an error.
pub fn activity(case: Case<'_>) -> Option<Activity> {
    let began = case.object.deletion_began().filter(|_| findings(case.object).is_empty())?;
    let conditions = case.object.items("status.conditions").iter().filter(|_| !case.object.ty.is_built_in());
    let changes = conditions.filter_map(|condition| {
        let time = condition.time("lastUpdateTime").max(condition.time("lastTransitionTime"))?;
        // Within the second of the deletion, only its words tell which came first.
        (time > began || is_about_deletion(&condition.to_string())).then_some(time)
    });
    let is_controller = |manager: &str| manager == "manager" || !(is_tool(manager) || manager.starts_with("kube"));
    let entries = case.object.items("metadata.managedFields").iter();
    let writes = entries.filter(|entry| writes_status(entry) && is_controller(entry.text("manager")));
    let latest = writes
        .filter_map(|entry| entry.time("time"))
        .filter(|time| *time > began)
        .chain(changes.filter(|time| *time >= began))
        .max()?;
    let updated = format!("A controller updated its status {} ago.", span(case.since(latest)));
    Some(Activity { evidence: Evidence::new(Source::Status, updated), time: latest, is_news: false, is_waiting: false })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn errors(status: Value) -> Vec<String> {
        let mut found = Vec::new();
        search(&status, "status", 0, &mut found);
        found.into_iter().map(|finding| finding.text).collect()
    }

    #[test]
    fn finds_errors_of_any_shape() {
        for status in [
            json!({"conditions": [{"type": "Synced", "status": "False", "message": "cannot do it"}]}),
            json!({"conditions": [{"type": "DeletionError", "message": "cannot do it"}]}),
            json!({"conditions": [{"type": "ACK.Recoverable", "status": "True", "message": "cannot do it"}]}),
            json!({"conditions": {"ready": {"status": false, "message": "cannot do it"}}}),
            json!({"parents": [{"conditions": [{"type": "Accepted", "status": "False", "message": "cannot do it"}]}]}),
            json!({"detachError": {"message": "cannot do it"}}),
            json!({"errors": ["cannot do it"]}),
            json!({"phase": "Failed", "message": "cannot do it"}),
        ] {
            assert_eq!(errors(status.clone())[0], "cannot do it", "{status}");
        }
    }

    #[test]
    fn ordinary_progress_is_no_error() {
        let status = json!({"phase": "Deleting", "lastError": "", "failureDomain": "a", "conditions": [
            {"type": "Ready", "status": "False", "reason": "Deleting"},
            {"type": "Degraded", "status": "False", "message": "no errors"},
        ]});
        assert_eq!(errors(status), [""; 0]);
    }
}
