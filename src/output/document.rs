//! A document for programs, as JSON, YAML or Markdown.

use serde_json::Value;

use super::ticket::ticket;
use crate::text::printable::printable;

pub struct Report(Value);

impl Report {
    #[must_use]
    pub fn with(mut self, field: &str, value: Value) -> Self {
        self.0[field] = value;
        self
    }

    #[must_use]
    pub fn with_plan(self, id: Option<&str>) -> Self {
        id.into_iter().fold(self, |report, id| report.with("planId", id.into()))
    }

    #[must_use]
    pub fn with_requests(self, commands: Vec<String>) -> Self {
        if commands.is_empty() { self } else { self.with("toSettle", commands.into()) }
    }

    /// Sets these fields on the first items.
    #[must_use]
    pub fn with_fields(mut self, of_items: impl Iterator<Item = Value>) -> Self {
        for (item, fields) in self.0["items"].as_array_mut().into_iter().flatten().zip(of_items) {
            fields.as_object().into_iter().flatten().for_each(|(name, value)| item[name] = value.clone());
        }
        self
    }

    pub fn of(document: Value) -> Self {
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
