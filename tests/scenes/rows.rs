//! Holds each screen to 80 by 24 characters.

use regex_lite::Regex;
use serde_json::Value;

use crate::{each, text};

const ROWS: usize = 24;
const COLUMNS: usize = 80;
/// A blank line and the question, or one that also asks for a name.
const PLAIN_QUESTION: usize = 2;
const GRAVE_QUESTION: usize = 3;

fn is_command(line: &str) -> bool {
    ["kubectl ", "az ", "helm ", "juju ", "HELM_"].iter().any(|start| line.trim_start().starts_with(start))
}

fn rows<'a>(lines: impl IntoIterator<Item = &'a str>) -> usize {
    lines.into_iter().map(|line| line.chars().count().div_ceil(COLUMNS).max(1)).sum()
}

/// A line may be longer only to keep a command or a word whole.
pub fn unwrapped(screen: &str) -> Vec<String> {
    let can_break = |line: &str| line.chars().skip(14).collect::<String>().trim().contains(' ');
    let long = screen.lines().filter(|line| line.chars().count() > COLUMNS && !is_command(line) && can_break(line));
    long.map(|line| format!("is not wrapped: {line}")).collect()
}

/// A dry run prints what a run that asks does, but for the commands of the steps and its last lines.
pub fn overflows(line: &str, printed: &str, report: &Value) -> Vec<String> {
    if line.contains("-o ") || report.is_null() {
        return Vec::new();
    }
    let steps = || each(&report["items"]).flat_map(|item| each(&item["steps"]).chain(each(&item["repairs"])));
    let commands = Vec::from_iter(steps().flat_map(|step| each(&step["commands"])).map(text));
    let is_pointer =
        |line: &str| ["-o wide prints the commands", "To have that done"].iter().any(|it| line.contains(it));
    let is_asked = |line: &&str| !commands.contains(&line.trim()) && !is_pointer(line);
    let shown = printed
        .lines()
        .take_while(|line| !line.starts_with("This was a dry run") && !line.contains("Would be refused"));
    let shown = Vec::from_iter(shown.filter(is_asked)).join("\n");
    let heights = match report.get("forecast") {
        // The commands of a wave are as long as its objects are many.
        Some(_) => vec![shown.lines().count()],
        None => causes(&shown).iter().flat_map(|cause| with_each_question(cause)).collect(),
    };
    let overflows = heights.into_iter().filter(|height| *height > ROWS).map(|height| format!("takes {height} rows"));
    overflows.chain(unwrapped(printed)).map(|it| format!("{line} {it}")).collect()
}

/// The paragraphs of each.
fn causes(screen: &str) -> Vec<Vec<&str>> {
    let verdict =
        r"^\S[^:]*(been\s+stuck|(is|are)\s+(protected|progressing|in\s+an|not\s+being)|(was|were)\s+not\s+found)";
    let (headline, mut causes) = (Regex::new(verdict).unwrap(), Vec::<Vec<&str>>::new());
    for paragraph in screen.trim().split("\n\n") {
        match causes.last_mut().filter(|_| !headline.is_match(paragraph)) {
            Some(cause) => cause.push(paragraph),
            None => causes.push(vec![paragraph]),
        }
    }
    causes
}

fn with_each_question(paragraphs: &[&str]) -> Vec<usize> {
    let price = Regex::new(r"\[((leak|interrupt|cluster-wide|admission|data-loss|no\s+risk),?\s*)+\]").unwrap();
    let (offers, diagnosis): (Vec<&str>, Vec<&str>) =
        paragraphs.iter().partition(|it| price.is_match(it) || it.contains("  This destroys"));
    let above = rows(diagnosis.join("\n\n").lines());
    let asked = |offer: &&str| {
        let is_grave =
            price.find_iter(offer).any(|it| !it.as_str().ends_with("leak]") && !it.as_str().ends_with("risk]"));
        above + 1 + rows(offer.lines()) + if is_grave { GRAVE_QUESTION } else { PLAIN_QUESTION }
    };
    offers.iter().map(asked).chain([above]).collect()
}
