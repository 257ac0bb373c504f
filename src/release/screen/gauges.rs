//! A report as gauges, in Prometheus' text format.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::model::{Diagnosis, Verdict};
use crate::release::Item;
use crate::text::printable::printable;

const VERDICTS: [Verdict; 4] = [Verdict::Stuck, Verdict::Unknown, Verdict::Protected, Verdict::Progressing];

fn word(value: Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn labels(pairs: &[(&str, String)]) -> String {
    let quoted = |text: &str| printable(text).replace('\\', "\\\\").replace('"', "\\\"");
    format!(
        "{{{}}}",
        Vec::from_iter(pairs.iter().map(|(name, value)| format!("{name}=\"{}\"", quoted(value)))).join(",")
    )
}

fn gauge(name: &str, help: &str, series: impl IntoIterator<Item = (String, u64)>) -> String {
    let lines: String = series.into_iter().map(|(labels, value)| format!("unstick_{name}{labels} {value}\n")).collect();
    format!("# HELP unstick_{name} {help}\n# TYPE unstick_{name} gauge\n{lines}")
}

/// `gaps` is the number of things that could not be searched.
pub fn gauges(items: &[Item], gaps: usize) -> String {
    let present = items.iter().filter(|item| !item.is_gone()).map(|item| &item.diagnosis);
    let all: Vec<&Diagnosis> = present.filter(|it| VERDICTS.contains(&it.verdict)).collect();
    let age = |it: &&Diagnosis| it.age.unwrap_or_default().as_secs();
    // Every verdict is there even at zero, so that an alert can tell "none" from "no data".
    let by_verdict = |measure: &dyn Fn(Vec<&Diagnosis>) -> u64| {
        let own = |verdict: Verdict| all.iter().copied().filter(|it| it.verdict == verdict).collect();
        VERDICTS.map(|verdict| (labels(&[("verdict", word(json!(verdict)))]), measure(own(verdict))))
    };
    let mut by_cause: BTreeMap<String, u64> = BTreeMap::new();
    for it in &all {
        let cause = word(json!(it.root_cause().map(|root| root.cause())));
        let place = [("namespace", it.object.namespace.clone()), ("resource", it.object.ty.qualified())];
        *by_cause
            .entry(labels(&[[("verdict", word(json!(it.verdict))), ("cause", cause)], place].concat()))
            .or_default() += 1;
    }
    [
        gauge("objects", "Objects that are being deleted.", by_verdict(&|own| own.len() as u64)),
        gauge(
            "oldest_age_seconds",
            "Time since the oldest deletion began.",
            by_verdict(&|own| own.iter().map(age).max().unwrap_or(0)),
        ),
        gauge("objects_by_cause", "Objects that are being deleted, by root cause and place.", by_cause),
        gauge("unchecked", "Searches that failed, so that objects may be missing.", [(String::new(), gaps as u64)]),
    ]
    .concat()
}
