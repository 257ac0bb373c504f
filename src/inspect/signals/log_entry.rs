//! Takes one line of a log apart: JSON, klog, logfmt, or a level and a sentence.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Map, Value};

use super::wording::with_reason;
use crate::inspect::names::is_generated;
use crate::mask::pattern;

type Fields = Map<String, Value>;

#[derive(Debug, PartialEq)]
pub struct Entry {
    /// By its level, or because it has an error field. None if it has neither.
    pub is_failure: Option<bool>,
    /// Its message and its error.
    pub words: String,
    /// The kind that was being reconciled, where it says so.
    pub kind: String,
    /// The whole line, but for a stack trace in its fields.
    pub text: String,
}

impl Entry {
    pub fn parse(line: &str) -> Self {
        let (level, rest) = header(line);
        let (prose, mut fields) = split(rest);
        let first = |keys: &[&str]| keys.iter().find_map(|key| fields.get(*key).and_then(words_in)).unwrap_or_default();
        let error = Some(first(&["error", "err", "exception", "exc_info"])).filter(|it| it != "<nil>" && it != "null");
        let error = error.unwrap_or_default();
        let level = level.or_else(|| is_grave(&first(&["level", "severity", "lvl", "levelname"])));
        let message = Some(first(&["msg", "message", "fields"])).filter(|it| !it.is_empty()).unwrap_or(prose);
        // Frameworks put the same few words before every error, such as "Reconciler error".
        let is_a_label = message.to_lowercase().ends_with("error") && message.matches(' ').count() < 3;
        let message = if is_a_label && !error.is_empty() { "" } else { &message };
        let words = Some(with_reason(message, &error)).filter(|it| !it.is_empty()).unwrap_or_else(|| rest.to_owned());
        let kind = first(&["controllerKind", "reconciler kind"]);
        let size = fields.len();
        fields.retain(|key, _| !["stacktrace", "errorVerbose", "reconcileID"].contains(&key.as_str()));
        let text =
            if line.starts_with('{') && fields.len() < size { Value::from(fields).to_string() } else { line.into() };
        Self { is_failure: if error.is_empty() { level } else { Some(true) }, words, kind, text }
    }
}

/// Of a Python traceback, the last line says what went wrong.
fn words_in(value: &Value) -> Option<String> {
    let text = value.as_str().or(value["message"].as_str())?.trim();
    let last = text.lines().next_back().filter(|_| text.starts_with("Traceback"));
    Some(last.unwrap_or(text).to_owned()).filter(|it| !it.is_empty())
}

fn is_grave(level: &str) -> Option<bool> {
    match level.to_lowercase().as_str() {
        "warn" | "warning" | "err" | "error" | "fatal" | "panic" | "dpanic" | "critical" => Some(true),
        "info" | "debug" | "trace" => Some(false),
        _ => None,
    }
}

/// Whether a level at its start is that of a failure, and what follows the level.
fn header(line: &str) -> (Option<bool>, &str) {
    let is_klog = line.starts_with(['I', 'W', 'E', 'F']) && line.get(1..5).is_some_and(|it| it.parse::<u16>().is_ok());
    if is_klog {
        return (Some(!line.starts_with('I')), line.split_once("] ").map_or(line, |(_, rest)| rest));
    }
    if line.starts_with('{') {
        return (None, line);
    }
    let mut end = 0;
    let pieces = line.split_inclusive([' ', '\t']).map(|piece| {
        end += piece.len();
        (piece, end)
    });
    for (piece, end) in pieces.filter(|(it, _)| !it.trim().is_empty()).take(5).take_while(|(it, _)| !it.contains('=')) {
        let word = piece.trim_start_matches('[').split([']', ' ', '\t', ':']).next().unwrap_or_default();
        // In lower case it is a level only where tabs or brackets set it apart.
        let is_set_apart = word == word.to_uppercase() || piece.ends_with('\t') || piece.starts_with('[');
        if let Some(level) = is_grave(word).filter(|_| is_set_apart) {
            return (Some(level), line[end..].trim_start_matches([' ', '\t', ']']));
        }
    }
    (line.starts_with("panic:").then_some(true), line)
}

/// The prose, and the fields after it.
fn split(text: &str) -> (String, Fields) {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:^|\s)"?([\w.-]+)"?=("(?:[^"\\]|\\.)*"|\S*)"#));
    // Rust's tracing puts the spans, with their fields, and the module before the message.
    static SPANS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[\w ]+\{[\w.]+=[^{}]*\}:)+ (?:[\w:]+: )?"));
    let unquoted = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.trim_matches('"').to_owned());
    if let Some((start, fields)) = text.find("{\"").and_then(|at| Some((at, serde_json::from_str(&text[at..]).ok()?))) {
        // zap's console format has the logger and the caller before the message.
        return (text[..start].trim().rsplit('\t').next().unwrap_or_default().into(), fields);
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let quoted = text.starts_with('"').then(|| strings.next()?.ok()).flatten();
    if quoted.is_none() && !text.contains("msg=") && !text.contains("msg\"=") {
        return (SPANS.replace(text.trim().rsplit('\t').next().unwrap_or_default(), "").into(), Fields::new());
    }
    let pairs = PAIR.captures_iter(text).map(|pair| (pair[1].to_owned(), unquoted(&pair[2]).into()));
    (quoted.unwrap_or_default(), pairs.collect())
}

/// Whether the line names this object, and not one with a longer name or a namesake in another namespace.
pub fn is_about(line: &str, name: &str, namespace: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let occurrences = |word: &str| -> Vec<usize> {
        let stands_alone = |start: &usize| {
            let after = &line[start + word.len()..];
            !line[..*start].ends_with(|c| is_part(c) || c == '.')
                && !after.strip_prefix('.').unwrap_or(after).starts_with(is_part)
        };
        line.match_indices(word).map(|(start, _)| start).filter(stands_alone).collect()
    };
    if !line.contains(name) {
        return false;
    }
    let joined = [format!("{name}.{namespace}"), format!("{namespace}.{name}"), format!("{namespace}_{name}")];
    if !namespace.is_empty() && joined.iter().any(|both| !occurrences(both).is_empty()) {
        return true;
    }
    let starts = occurrences(name);
    if starts.is_empty() || namespace.is_empty() || is_generated(name) {
        return !starts.is_empty();
    }
    let names_a_namespace =
        line.to_lowercase().contains("namespace") || starts.iter().all(|start| line[..*start].ends_with('/'));
    !names_a_namespace || !occurrences(namespace).is_empty()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Entry, is_about};
    use crate::model::fixtures::{hostile, seeded};

    #[test]
    fn finds_the_level_and_the_words_in_each_format() {
        for (line, is_failure, words) in [
            (
                r#"{"level":"error","msg":"Reconciler error","name":"db","error":"no \"key\""}"#,
                Some(true),
                "no \"key\"",
            ),
            (r#"{"level":"info","msg":"failed to drop","timeout":"10m"}"#, Some(false), "failed to drop"),
            (r#"{"severity":"info","message":"later","err":"busy"}"#, Some(true), "later: busy"),
            (r#"E0101 02:59:10.0 1 a.go:3] "cannot drop" err="busy" DB="shop/db""#, Some(true), "cannot drop: busy"),
            (r#"I0101 02:59:10.0 1 a.go:3] logger "msg"="dropping" "name"="db""#, Some(false), "dropping"),
            ("I0101 02:59:10.0 1 a.go:3] 0 failures", Some(false), "0 failures"),
            (r#"time="now" level=warning msg="no cluster" app=db"#, Some(true), "no cluster"),
            ("2026-01-01T02:59:10Z\terror\tdb\tcannot drop\t{\"error\": \"busy\"}", Some(true), "cannot drop: busy"),
            (
                "[2026-01-01 02:59:10,1] kopf.objects         [ERROR   ] [shop/db] No drive",
                Some(true),
                "[shop/db] No drive",
            ),
            (" INFO reconcile{ref=db reason=error retry}:drop{n=1}: app::db: 3 of 9", Some(false), "3 of 9"),
            ("an error of db, in a plain sentence", None, "an error of db, in a plain sentence"),
        ] {
            let entry = Entry::parse(line);
            assert_eq!((entry.is_failure, entry.words.as_str()), (is_failure, words), "{line}");
        }
    }

    #[test]
    fn takes_only_lines_about_this_object() {
        for line in [
            "cleanup of shop/db failed",
            r#"{"name":"db","namespace":"shop"}"#,
            "cannot delete db.",
            "object.ref=Cluster.v1beta1.cluster.x-k8s.io/db.shop",
        ] {
            assert!(is_about(line, "db", "shop"), "{line}");
        }
        for line in [
            "shop/db-2 failed",
            "other/db failed",
            r#"{"name":"db","namespace":"shop-2"}"#,
            "mydb failed",
            "db.acme.io is down",
            "Cluster.v1.acme.io/db.shop-2",
        ] {
            assert!(!is_about(line, "db", "shop"), "{line}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn no_message_changes_the_level_or_is_lost(message in hostile()) {
            let quoted = serde_json::Value::from(format!("a{message}z"));
            for line in [format!(r#"{{"level":"info","msg":{quoted}}}"#), format!("level=info msg={quoted}")] {
                let entry = Entry::parse(&line);
                prop_assert_eq!((entry.is_failure, entry.words), (Some(false), format!("a{message}z")));
            }
            prop_assert_eq!(Entry::parse(&format!("ERROR {message}")).is_failure, Some(true));
        }
    }
}
