//! The report for programs. `docs/report.schema.json` describes it.

use serde_json::{Value, json};

use super::at_risk::{rescue_command, warning};
use super::explanation::summary;
use super::forecast::forecast_json;
use super::style::Style;
use super::ticket::ticket;
use crate::model::{Blocker, Command, Evidence, Forecast, Unchecked};
use crate::plan::{NAMES_IN_SENTENCE, Step, StepJson, commands};
use crate::printable::printable;
use crate::session::Item;

pub struct Report(Value);

impl Report {
    pub fn new(
        style: &Style,
        context: &str,
        items: &[Item],
        gaps: &[Unchecked],
        backup: Option<&std::path::Path>,
    ) -> Self {
        let mut steps = StepJson::default();
        let items: Vec<Value> = items.iter().map(|item| item_json(style, item, &mut steps)).collect();
        let mut report =
            json!({"apiVersion": "unstick/v1", "kind": "Report", "context": context, "items": null, "unchecked": gaps});
        report["items"] = items.into();
        if let Some(folder) = backup {
            report["backup"] = folder.to_string_lossy().into();
        }
        Self(report)
    }

    #[must_use]
    pub fn with_forecast(mut self, style: &Style, forecast: &Forecast) -> Self {
        self.0["forecast"] = forecast_json(style, forecast);
        self
    }

    /// Sets these fields on the first items.
    #[must_use]
    pub fn with_fields(mut self, of_items: impl Iterator<Item = Value>) -> Self {
        for (item, fields) in self.0["items"].as_array_mut().into_iter().flatten().zip(of_items) {
            fields.as_object().into_iter().flatten().for_each(|(name, value)| item[name] = value.clone());
        }
        self
    }

    pub(super) fn of(document: Value) -> Self {
        Self(document)
    }

    pub fn markdown(&self) -> String {
        ticket(&self.0)
    }

    /// JSON's own escapes cover too few characters to be safe on a terminal, and it allows more.
    pub fn json(&self) -> String {
        format!("{:#}", self.0).lines().map(|line| printable(line) + "\n").collect()
    }

    pub fn yaml(&self) -> String {
        let mut text = String::new();
        write_yaml(&self.0, "", "", &mut text);
        text
    }
}

/// Every string is quoted as in JSON, so that no YAML reader can take one for a number or a boolean.
fn write_yaml(value: &Value, first: &str, indent: &str, text: &mut String) {
    let start = |position: usize| if position == 0 { first } else { indent };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (position, (key, inner)) in fields.iter().enumerate() {
                // A receipt from the disk can have any key.
                let is_plain = key.starts_with(char::is_alphabetic) && key.chars().all(|it| it.is_ascii_alphanumeric());
                let key = if is_plain { key.clone() } else { printable(&Value::from(key.as_str()).to_string()) };
                let is_block = inner.as_object().is_some_and(|it| !it.is_empty())
                    || inner.as_array().is_some_and(|it| !it.is_empty());
                if is_block {
                    *text += &format!("{}{key}:\n", start(position));
                    let deeper = format!("{indent}  ");
                    write_yaml(inner, &deeper, &deeper, text);
                } else {
                    write_yaml(inner, &format!("{}{key}: ", start(position)), indent, text);
                }
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                write_yaml(item, &format!("{}- ", start(position)), &format!("{indent}  "), text);
            }
        }
        scalar => *text += &format!("{first}{}\n", printable(&scalar.to_string())),
    }
}

fn spelled(style: &Style, commands: &[Command]) -> Value {
    commands.iter().map(|command| style.spell(command)).collect()
}

fn item_json(style: &Style, item: &Item, json: &mut StepJson) -> Value {
    let diagnosis = &item.diagnosis;
    let mut steps_json = |steps: &[Step]| -> Value {
        let entries = steps.iter().zip(commands(steps)).map(|(step, commands)| {
            let mut entry = json.of(step, |command| style.spell(command));
            entry["commands"] = spelled(style, &commands);
            entry
        });
        entries.collect()
    };
    let mut entry = json!({
        "object": diagnosis.object,
        "verdict": diagnosis.verdict,
        "summary": summary(diagnosis),
        "gone": item.is_gone(),
        "outcome": item.outcome,
        "ageSeconds": diagnosis.age.map(|age| age.as_secs()),
        "causeId": diagnosis.cause_id(),
        "notes": diagnosis.notes.iter().map(|note| &note.message).collect::<Vec<_>>(),
        "deletedNext": item.deleted_next().iter().map(|harm| harm.sentence("", NAMES_IN_SENTENCE)).collect::<Vec<_>>(),
        "leftovers": item.leftovers(),
        "unchecked": diagnosis.unchecked,
    });
    entry["blockers"] = diagnosis.blockers.iter().map(|blocker| blocker_json(style, blocker)).collect();
    if let Some(at_risk) = &diagnosis.at_risk {
        entry["rescuable"] =
            json!({"summary": warning(&[at_risk]), "commands": [style.spell(&rescue_command(&[at_risk]))]});
    }
    entry["steps"] = steps_json(&item.steps);
    entry["repairs"] = steps_json(&item.repairs);
    entry
}

fn blocker_json(style: &Style, blocker: &Blocker) -> Value {
    let evidence = |it: &Evidence| json!({"source": it.source, "message": it.in_full()});
    let summary = if blocker.summary == blocker.label {
        blocker.label.clone()
    } else {
        format!("{} ({})", crate::words::capitalize(&blocker.summary), blocker.label)
    };
    let mut entry = json!({"cause": blocker.cause(), "object": blocker.object, "summary": summary, "finalizer": blocker.finalizer()});
    entry["evidence"] = blocker.evidence.iter().map(evidence).collect();
    entry["advice"] = blocker
        .advice
        .iter()
        .map(|it| json!({"summary": it.summary, "commands": spelled(style, &it.commands)}))
        .collect();
    entry["blockers"] = blocker.below.iter().map(|below| blocker_json(style, below)).collect();
    entry
}
