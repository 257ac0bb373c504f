//! What a run came to, in the words of a scene's `expect`.

use std::collections::BTreeSet;
use std::process::Output;

use serde_json::Value;

use crate::{each, schema, text};

/// `VERDICT; ACTION NAME [RISK,...]; ...` for each item, `N groups` for a listing of several, a forecast in numbers, or the exit code.
pub fn outline(report: &Value, output: &Output) -> String {
    if !output.status.success() {
        return format!("exit {}", output.status.code().unwrap());
    }
    schema::assert_valid(report);
    if let Some(forecast) = report.get("forecast") {
        let hangs = |is_later: bool| each(&forecast["hangs"]).filter(|it| it["later"] == is_later).count();
        let waves = each(&forecast["order"]).filter(|wave| each(&wave["commands"]).next().is_some()).count();
        let destroyed = each(&forecast["destroys"]).count();
        return format!("{} hang, {} later, {destroyed} destroyed, {waves} waves", hangs(false), hangs(true));
    }
    let items: Vec<&Value> = each(&report["items"]).collect();
    if items.len() != 1 && items.iter().all(|item| each(&item["steps"]).next().is_none()) {
        let causes: BTreeSet<&str> = items.iter().map(|item| text(&item["causeId"])).collect();
        return format!("{} in {} groups", items.len(), causes.len());
    }
    let step = |step: &Value| {
        let risks: Vec<&str> = each(&step["risks"]).map(text).collect();
        format!("; {} {} [{}]", text(&step["action"]), text(&step["object"]["name"]), risks.join(","))
    };
    let item = |item: &&Value| text(&item["verdict"]).to_owned() + &each(&item["steps"]).map(step).collect::<String>();
    items.iter().map(item).collect::<Vec<_>>().join(" / ")
}

/// `expected` may begin with a choice of verdicts, as in `protected|progressing`.
pub fn agrees(found: &str, expected: &str) -> bool {
    let (verdicts, rest) = expected.split_at(expected.find(';').unwrap_or(expected.len()));
    verdicts.split('|').any(|verdict| found == format!("{verdict}{rest}"))
}
