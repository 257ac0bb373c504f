//! Numbered steps, each with its risks, its price and its command. Like steps on many objects are one entry.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::page::{Page, Tone};
use super::tree;
use crate::model::{Action, Leftover, ObjectRef, Step, StepKey, group_by};
use crate::plan::{commands, with_detours};
use crate::words::{count, list_up_to};

const COMMANDS_SHOWN: usize = 3;
const PRICES_SHOWN: usize = 5;
const LEFTOVERS_SHOWN: usize = 10;

/// `subject` names the objects, or is empty where that goes without saying.
pub fn describe(action: &Action, subject: &str) -> String {
    let finalizers = |names: &[String]| {
        format!("finalizer{} {}", if names.len() == 1 { "" } else { "s" }, list_up_to(usize::MAX, names))
    };
    let from = if subject.is_empty() { String::new() } else { format!(" from {subject}") };
    let subject = if subject.is_empty() { "it" } else { subject };
    match action {
        Action::RemoveFinalizers(names) => format!("Remove {}{from}", finalizers(names)),
        Action::Finalize(names) => format!("Remove {}{from} through /finalize", finalizers(names)),
        Action::Delete => format!("Delete {subject}"),
        Action::ForceDelete => format!("Force-delete {subject}"),
        Action::Exempt { webhooks, uids, .. } => {
            format!(
                "Exempt {} from webhook{} {}, in {subject}",
                count(uids.len(), "object"),
                if webhooks.len() == 1 { "" } else { "s" },
                list_up_to(usize::MAX, webhooks)
            )
        }
        Action::Restore { .. } => format!("Remove the exemption{from}"),
        Action::CreateNamespace => format!("Recreate {subject}"),
    }
}

/// How many entries `list` makes of `shown`, and the numbers of those that `asked` comes to.
pub fn step_numbers(shown: &[Step], asked: &[&Step]) -> (usize, Vec<usize>) {
    let keys: HashSet<StepKey> = asked.iter().map(|step| step.key()).collect();
    let has_detour = asked.iter().any(|step| !step.remedy.detours.is_empty());
    let all = with_detours(shown.to_vec());
    let entries = group_by(&all, |step| step.likeness());
    let is_asked = |step: &&Step| keys.contains(&step.key()) || (has_detour && !step.is_main());
    (
        entries.len(),
        entries.iter().zip(1..).filter(|(entry, _)| entry.iter().any(is_asked)).map(|(_, number)| number).collect(),
    )
}

pub fn leftovers<'a>(page: &Page<'_>, all: impl IntoIterator<Item = &'a Leftover>) -> String {
    let unique: IndexSet<&Leftover> = all.into_iter().collect();
    list_up_to(
        page.style.at_most(LEFTOVERS_SHOWN),
        unique.iter().map(|leftover| format!("{} {}", leftover.what, leftover.id)),
    )
}

/// `target` is the one object that the explanation is about, if it is about only one.
pub fn list(page: &mut Page<'_>, steps: &[Step], target: Option<&ObjectRef>, home: &str) {
    let all = with_detours(steps.to_vec());
    let entries = group_by(all.iter().zip(commands(&all)), |(step, _)| step.likeness());
    for (entry, number) in entries.iter().zip(1..) {
        let step = entry[0].0;
        let ids: Vec<ObjectRef> = entry.iter().map(|(step, _)| step.object().id()).collect();
        let is_obvious = !step.action().finalizers().is_empty()
            && matches!((target, &ids[..]), (Some(target), [only]) if target.uid == only.uid);
        let subject = if is_obvious { String::new() } else { tree::named(page, &ids.iter().collect::<Vec<_>>(), home) };
        let risks: Vec<String> = step.remedy.risks.iter().map(ToString::to_string).collect();
        let tag = if risks.is_empty() { "no risk".into() } else { risks.join(", ") };
        let first = format!("  {number}. ");
        let indent = " ".repeat(first.len());
        page.write(&first, &indent, Tone::Strong, &format!("{}  [{tag}]", describe(step.action(), &subject)));

        // The gravest price is added last, and every object's must fit before a second object's does.
        let prices: IndexSet<&String> = entry.iter().flat_map(|(step, _)| &step.remedy.price).collect();
        prices
            .iter()
            .take(page.style.at_most(PRICES_SHOWN.max(step.remedy.price.len())))
            .for_each(|price| page.line(&indent, price));
        let left = leftovers(page, entry.iter().flat_map(|(step, _)| &step.remedy.leftovers));
        if !left.is_empty() {
            page.write(&indent, &indent, Tone::Caution, &format!("May stay behind: {left}"));
        }
        let shown = page.style.at_most(COMMANDS_SHOWN);
        entry.iter().take(shown).flat_map(|(_, commands)| commands).for_each(|command| page.command(&indent, command));
        if entry.len() > shown {
            page.line(&indent, &format!("and {} more like these; -o wide prints them all", entry.len() - shown));
        }
    }
}
