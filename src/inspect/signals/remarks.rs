//! What a controller has said since the deletion, whether or not it is an error. Words only rank it.

use jiff::Timestamp;
use serde_json::Value;

use super::fault::Remark;
use super::status;
use super::timing::is_since_deletion;
use super::wording::{is_about_deletion, is_waiting, mentions, quote, with_reason};
use crate::inspect::Case;
use crate::mask::is_status_message;
use crate::model::{Evidence, Json, Source};
use crate::text::words::{list, span};

const MAX_DEPTH: usize = 4;
const MAX_ITEMS: usize = 50;
const FIELDS_SHOWN: usize = 4;

struct Said<'a> {
    path: String,
    value: &'a Value,
}

/// Conditions, and the other fields of the status that are words for people.
pub fn in_status(case: Case<'_>) -> Vec<Remark> {
    let (mut conditions, mut fields) = (Vec::new(), Vec::new());
    if status::is_a_controllers(case.object) {
        collect(case.object.at("status"), String::new(), 0, &mut conditions, &mut fields);
    }
    let written = status_writes(case).max();
    // Without managedFields nothing dates a field, so it is shown, and only its words can make it count.
    let (is_rewritten, is_undated) = (is_since_deletion(case, written), written.is_none());
    let of_condition = |said: &Said<'_>| {
        let (name, state) = (said.value["type"].as_str().unwrap_or(&said.path), status::state_of(said.value));
        let text = with_reason(said.value.text("reason"), said.value.text("message"));
        let time = said.value.time("lastUpdateTime").max(said.value.time("lastTransitionTime"));
        let is_open = (state == "true") == status::is_bad_when_true(name) || is_about_deletion(name);
        let is_on_topic = is_about_deletion(name) || is_about_deletion(&text);
        // A condition's time is that of its last flip, not of its message.
        let is_current = is_since_deletion(case, time) || (is_open && (is_on_topic || is_rewritten));
        let is_shown = is_current || (is_open && is_undated && time.is_none());
        let waits = is_current && (is_waiting(&text) || (state == "true" && is_waiting(name)));
        let heading = format!("Its condition {name} is {}:", crate::text::words::capitalize(&state));
        (is_shown && !text.is_empty()).then(|| Remark {
            evidence: quote(Source::Condition, heading, &text),
            time: time.filter(|time| is_since_deletion(case, Some(*time))),
            is_waiting: waits,
            is_open,
        })
    };
    let mut remarks: Vec<Remark> = conditions.iter().filter_map(of_condition).collect();

    let text_of = |said: &Said<'_>| format!("{}: {}", said.path, said.value.as_str().unwrap_or_default());
    let mut texts: Vec<String> = fields.iter().map(text_of).collect();
    texts.retain(|text| is_about_deletion(text) || ((is_rewritten || is_undated) && !case.object.ty.is_built_in()));
    texts.sort_by_key(|text| (!is_waiting(text), !is_about_deletion(text)));
    let waits = texts.iter().any(|text| is_waiting(text)) && (is_rewritten || is_about_deletion(&texts.concat()));
    texts.truncate(FIELDS_SHOWN);
    remarks.extend((!texts.is_empty()).then(|| Remark {
        evidence: quote(Source::Status, "Its status says:", &texts.join("; ")),
        time: written.filter(|_| is_rewritten),
        is_waiting: waits,
        is_open: texts.iter().any(|text| text.matches(' ').count() > 2),
    }));
    remarks
}

/// The conditions that were already open, in case the deletion hangs for the same reason.
pub fn from_before(case: Case<'_>) -> Vec<Evidence> {
    let open = case.object.items("status.conditions").iter().filter(|condition| {
        let is_open = (status::state_of(condition) == "true") == status::is_bad_when_true(condition.text("type"));
        is_open && status::is_a_controllers(case.object) && !condition.text("message").is_empty()
    });
    let quoted = open.take(2).map(|condition| {
        let heading = format!("From before its deletion, its condition {} says:", condition.text("type"));
        quote(Source::Condition, heading, &with_reason(condition.text("reason"), condition.text("message")))
    });
    quoted.collect()
}

fn collect<'a>(
    value: &'a Value,
    path: String,
    depth: usize,
    conditions: &mut Vec<Said<'a>>,
    fields: &mut Vec<Said<'a>>,
) {
    let key = path.rsplit('.').next().unwrap_or_default();
    match value {
        _ if depth > MAX_DEPTH || key == "history" => {}
        Value::Object(_) if mentions(&path, &["condition"]) && status::is_condition(value) => {
            conditions.push(Said { path: key.into(), value });
        }
        Value::Object(all) => all.iter().for_each(|(name, inner)| {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            collect(inner, path, depth + 1, conditions, fields);
        }),
        Value::Array(items) => {
            items.iter().take(MAX_ITEMS).for_each(|item| collect(item, path.clone(), depth + 1, conditions, fields));
        }
        Value::String(text)
            if !text.is_empty() && text.parse::<Timestamp>().is_err() && is_status_message(key, text) =>
        {
            let is_wording =
                mentions(key, &["phase", "state", "status", "stage", "message", "msg", "reason", "description"]);
            if is_wording || is_about_deletion(&path) || is_waiting(&path) || text.trim().matches(' ').count() > 2 {
                fields.push(Said { path, value });
            }
        }
        _ => {}
    }
}

fn status_writes(case: Case<'_>) -> impl Iterator<Item = Timestamp> {
    let entries = case.object.items("metadata.managedFields").iter();
    entries.filter(|entry| crate::inspect::managers::writes_status(entry)).filter_map(|entry| entry.time("time"))
}

/// Who has written to the object since its deletion, for when nothing explains the hang.
pub fn changes(case: Case<'_>) -> Evidence {
    let entries = case.object.items("metadata.managedFields").iter();
    let change = |entry: &Value| {
        let time = entry.time("time").filter(|time| Some(*time) > case.object.deletion_began())?;
        let parts = entry["fieldsV1"].as_object().into_iter().flatten().flat_map(|(part, inner)| {
            let keys = inner.as_object().into_iter().flatten().filter_map(|(key, _)| key.strip_prefix("f:"));
            keys.map(move |key| format!("{}.{key}", part.trim_start_matches("f:")))
        });
        Some(format!("\"{}\" {} ago, which owns {}", entry.text("manager"), span(case.since(time)), list(parts)))
    };
    let message = match Vec::from_iter(entries.filter_map(change)).join("; ") {
        _ if case.object.items("metadata.managedFields").is_empty() => "It has no record of who wrote to it.".into(),
        none if none.is_empty() => "By managedFields, nothing has written to it since its deletion.".into(),
        all => format!("Since its deletion, it was written to by {all}."),
    };
    Evidence::new(Source::Metadata, message)
}
