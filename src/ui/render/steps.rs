//! Numbered steps, each with its risks, its price and its command. Like steps on many objects are one entry.

use indexmap::IndexSet;

use super::page::{Page, Tone};
use super::tree;
use crate::model::{Harm, HarmKind, Leftover, ObjectRef, Risk, group_by};
use crate::plan::{Step, commands, risk, with_detours};
use crate::words::list_up_to;

const COMMANDS_SHOWN: usize = 3;
const HARMS_SHOWN: usize = 5;
const NAMES_SHOWN: usize = 10;
const LEFTOVERS_SHOWN: usize = 10;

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
        let risks: Vec<String> = step.own_risks().iter().map(ToString::to_string).collect();
        let tag = if risks.is_empty() { "no risk".into() } else { risks.join(", ") };
        let first = format!("  {number}. ");
        let indent = " ".repeat(first.len());
        page.write(&first, &indent, Tone::Strong, &format!("{}  [{tag}]", step.action().describe(&subject)));

        let all = Harm::merged_by(entry.iter().flat_map(|(step, _)| step.harms()), risk);
        harms(page, &indent, &all, HARMS_SHOWN.max(step.harms().len()), home);
        let left = leftovers(page, all.iter().flat_map(|harm| &harm.leftovers));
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

/// The gravest come last, next to the question, and are never the ones that are left out.
fn harms(page: &mut Page<'_>, indent: &str, all: &[Harm], most: usize, home: &str) {
    let mut all: Vec<&Harm> = all.iter().collect();
    all.sort_by_key(|harm| risk(harm).filter(|risk| *risk != Risk::Leak));
    let (hidden, shown) = all.split_at(all.len().saturating_sub(page.style.at_most(most)));
    let names = page.style.at_most(NAMES_SHOWN);
    for harm in shown {
        let is_loss = risk(harm) == Some(Risk::DataLoss) || matches!(harm.kind, HarmKind::DestroysDisk { .. });
        page.write(indent, indent, if is_loss { Tone::Bad } else { Tone::Plain }, &harm.sentence(home, names));
    }
    if !hidden.is_empty() {
        page.line(indent, &format!("and {} more consequences; -o wide shows them", hidden.len()));
    } else if shown.iter().any(|harm| harm.affected.len().saturating_sub(1) > names) {
        page.line(indent, "-o wide names them all.");
    }
}
