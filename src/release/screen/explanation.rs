//! The explanation: the verdict, the chain, the proper fix, and only then the bypass with its price.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::advice::advice;
use super::at_risk::{rescue_command, warning};
use super::question::Explanation;
use super::steps;
use super::tree::Tree;
use crate::model::{Blocker, DataAtRisk, Diagnosis, ObjectRef, Verdict, lead};
use crate::output::sections::section;
use crate::output::{Page, Style, Tone, names, unchecked};
use crate::release::Topic;
use crate::text::words::{list_up_to, span};

const HELD_UP_SHOWN: usize = 4;
/// For all the trees of a round together.
const TREE_LINES: usize = 60;

pub(super) fn verdict_words(verdict: Verdict, is_plural: bool) -> &'static str {
    let (one, many) = match verdict {
        Verdict::Stuck => ("is stuck", "are stuck"),
        Verdict::Progressing => ("is progressing", "are progressing"),
        Verdict::Protected => ("is protected", "are protected"),
        Verdict::Unknown => ("is in an unknown state", "are in an unknown state"),
        Verdict::NotDeleting => ("is not being deleted", "are not being deleted"),
        Verdict::NotFound => ("was not found", "were not found"),
    };
    if is_plural { many } else { one }
}

/// The verdict in one sentence.
pub fn summary(diagnosis: &Diagnosis) -> String {
    let Diagnosis { object, reason, .. } = diagnosis;
    let verdict = verdict_words(diagnosis.verdict, false);
    let place = if object.namespace.is_empty() { String::new() } else { format!(" in namespace {}", object.namespace) };
    match diagnosis.verdict {
        Verdict::NotFound => format!("{object} {verdict}{place}. {reason}").trim_end().to_owned(),
        _ if reason.is_empty() => format!("{object} {verdict}."),
        Verdict::NotDeleting => format!("{object} {verdict}, but {reason}."),
        _ => format!("{object} {verdict}: {reason}."),
    }
}

/// `primers` are the general remarks that the run has made so far.
pub fn explanation(style: &Style, topic: &Topic, primers: &mut HashSet<String>) -> Explanation {
    let mut page = Page::new(style);
    let alike: Vec<&Diagnosis> = topic.alike.iter().map(|diagnosis| &**diagnosis).collect();
    let Some(first) = alike.first() else { return Explanation::default() };
    let objects: Vec<&ObjectRef> = alike.iter().map(|diagnosis| &diagnosis.object).collect();
    let home = if alike.iter().all(|it| it.home() == first.home()) { first.home() } else { "" };
    page.blank();
    let (verdict_at, headline) = (page.bytes(), headline(&page, &alike, &objects, home));
    page.write("", "", first.verdict.into(), &format!("{headline}{}", timing(&alike)));
    let losses: Vec<&DataAtRisk> = alike.iter().filter_map(|diagnosis| diagnosis.at_risk.as_ref()).collect();
    if !losses.is_empty() && primers.insert(warning(&losses)) {
        page.write("", "", Tone::Bad, &warning(&losses));
        page.command("  ", &rescue_command(&losses));
    }
    if !topic.held_up.is_empty() {
        let names = list_up_to(style.at_most(HELD_UP_SHOWN), topic.held_up.iter().map(|it| it.seen_from(home)));
        page.line("", &format!("{} up {names}.", if alike.len() == 1 { "It holds" } else { "They hold" }));
    }

    let blockers: Vec<&Blocker> = alike.iter().flat_map(|diagnosis| &diagnosis.blockers).collect();
    if first.verdict == Verdict::NotDeleting && first.reason.is_empty() && !blockers.is_empty() {
        page.line("", "This is what would hold a deletion:");
    }
    if !blockers.is_empty() {
        page.blank();
        let title = names::named(&page, &objects, if alike.len() == 1 { &first.object.namespace } else { home });
        if !headline.starts_with(&format!("{title} are")) || first.verdict == Verdict::NotDeleting {
            page.write("", "", Tone::Plain, &title);
        }
        let uids: HashSet<&str> = objects.iter().map(|object| object.uid.as_str()).collect();
        let last_line = style.at_most(page.lines() + (TREE_LINES / (topic.neighbours + 1)).max(8));
        Tree { page: &mut page, home, headline: &headline, said: HashSet::new(), primers, last_line }
            .draw("", &blockers, &uids);
    }
    let notes: IndexSet<&str> = alike.iter().flat_map(|it| &it.notes).map(|note| note.message.as_str()).collect();
    section(&mut page, "Note:", notes);
    unchecked(&mut page, alike.iter().flat_map(|diagnosis| &diagnosis.unchecked));
    let has_advice = advice(&mut page, topic, home);

    if !topic.repairs.is_empty() {
        page.blank();
    }
    let repairs_at = page.bytes();
    steps::repairs(&mut page, &topic.repairs, home);
    if let Some(flags) = &topic.repair_hint {
        page.line("  ", &format!("To have that done, add {flags}"));
    }
    if !(topic.repairs.is_empty() && topic.steps.is_empty()) {
        page.blank();
    }
    let steps_at = page.bytes();
    if !topic.steps.is_empty() {
        page.write("", "", Tone::Strong, steps_title(topic, has_advice || !topic.repairs.is_empty()));
        steps::list(&mut page, &topic.steps, if let [only] = objects[..] { Some(only) } else { None }, home);
        page.blank();
    }
    let reminder = if losses.is_empty() { "" } else { " If it was a mistake, see --rescue." };
    let headline = Some((first.verdict, headline + reminder));
    Explanation { text: page.finish(), headline, home: home.into(), verdict_at, repairs_at, steps_at }
}

fn steps_title(Topic { alike, steps, .. }: &Topic, has_better_way: bool) -> &'static str {
    match (alike[0].verdict, has_better_way) {
        _ if steps.iter().all(|step| step.is_housekeeping()) => "To tidy up after an earlier run:",
        _ if steps.iter().all(|step| step.remedy.refusal.is_some()) => {
            "You cannot release it now. Once that changes, or for an admin, these are the steps:"
        }
        (Verdict::Progressing, _) if alike.iter().flat_map(|it| it.all_blockers()).any(|it| it.is_troubled) => {
            "It may still finish. To cut it short:"
        }
        (Verdict::Progressing, _) if alike.iter().any(|it| it.at_risk.is_some()) => {
            "If it was meant, wait. To cut it short:"
        }
        (Verdict::Progressing, _) => "Waiting is the best fix. To cut it short:",
        (_, true) => "Or release it now:",
        (_, false) => "To release it:",
    }
}

fn headline(page: &Page<'_>, alike: &[&Diagnosis], objects: &[&ObjectRef], home: &str) -> String {
    let first = alike[0];
    let verdict = verdict_words(first.verdict, true);
    let causes: HashSet<String> = alike.iter().map(|diagnosis| diagnosis.cause_id()).collect();
    match alike {
        [only] => summary(only),
        _ if lead(&first.blockers).is_none() => format!("{} {verdict}.", names::named(page, objects, home)),
        _ if causes.len() > 1 => {
            format!("{} {verdict}, for {} different reasons.", names::counted(objects), causes.len())
        }
        _ => format!("{} {verdict}, each for this reason: {}.", names::counted(objects), common_reason(alike)),
    }
}

fn timing(alike: &[&Diagnosis]) -> String {
    let mut line = String::new();
    if let Some(age) = alike.iter().filter_map(|diagnosis| diagnosis.age).max() {
        line +=
            &format!(" {} began {} ago.", if alike.len() == 1 { "Deletion" } else { "The oldest deletion" }, span(age));
    }
    if let Some(left) = alike.iter().filter_map(|diagnosis| diagnosis.time_left()).max() {
        line +=
            &format!(" It has {} left before it counts as stuck.", span(left + std::time::Duration::from_millis(999)));
    }
    line
}

/// Words that are true of each of the objects, which have one root cause.
pub(super) fn common_reason<'a>(alike: &[&'a Diagnosis]) -> &'a str {
    let Some(first) = alike[0].root_cause() else { return &alike[0].reason };
    let is_same = alike.iter().filter_map(|it| it.root_cause()).all(|other| other.summary == first.summary);
    first.in_general.as_ref().filter(|_| !is_same).unwrap_or(&first.summary)
}
