//! Steps, each with its risks and its price. Like steps on many objects are one entry.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::impact::risk;
use crate::model::{Action, Command, Harm, HarmKind, Leftover, ObjectRef, Risk, Risks, group_by};
use crate::output::{Page, Tone, names};
use crate::release::plan::{Step, commands, with_temporary_changes};

/// Up to this many steps get their commands, if each is on one object.
const COMMANDS_SHOWN: usize = 3;
const FINALIZERS_SHOWN: usize = 3;

/// How many of each thing are spelled out.
#[derive(Clone, Copy)]
pub struct Room {
    entries: usize,
    harms: usize,
    names: usize,
    leftovers: usize,
}

impl Room {
    pub const USUAL: Self = Self { entries: 6, harms: 5, names: 10, leftovers: 3 };
    pub const TIGHT: Self = Self { entries: 2, harms: 3, names: 2, leftovers: 1 };
    pub const LEAST: Self = Self { entries: 0, harms: 1, names: 1, leftovers: 0 };
}

type Entry<'a> = Vec<&'a Step>;

fn entries<'a>(page: &Page<'_>, steps: &'a [Step], room: Room) -> Vec<Entry<'a>> {
    let alike = group_by(steps, |step| step.likeness());
    if alike.len() <= page.style.at_most(room.entries) {
        return alike;
    }
    group_by(alike.into_iter().flatten(), |step| step.sort())
}

/// `target` is the one object that the explanation is about, if it is about only one.
pub fn list(page: &mut Page<'_>, steps: &[Step], target: Option<&ObjectRef>, home: &str) {
    let all = with_temporary_changes(steps.to_vec());
    let entries = entries(page, &all, Room::USUAL);
    let has_commands = page.style.wide || (steps.len() <= COMMANDS_SHOWN && entries.iter().all(|it| it.len() == 1));
    // Those of one step allow for the steps before it, and thousands of them take much memory.
    let spelled = all.iter().map(std::ptr::from_ref).zip(if has_commands { commands(&all) } else { Vec::new() });
    let spelled: HashMap<*const Step, Vec<Command>> = spelled.collect();
    for (entry, number) in entries.iter().zip(1..) {
        let first = format!("  {number}. ");
        let is_obvious = matches!(&entry[..], [only] if target.is_some_and(|it| it.uid == only.object().uid()));
        let indent = " ".repeat(first.len());
        page.write(&first, &indent, Tone::Strong, &title(page, entry, is_obvious, home));
        price(page, entry, &indent, home, Room::USUAL);
        entry
            .iter()
            .filter_map(|step| spelled.get(&std::ptr::from_ref(*step)))
            .flatten()
            .for_each(|it| page.command(&indent, it));
    }
    if !has_commands {
        page.line("  ", "-o wide prints the commands.");
    }
}

pub fn repairs(page: &mut Page<'_>, repairs: &[Step], home: &str) {
    let most = page.style.at_most(COMMANDS_SHOWN);
    let apart = |step: &Step| if repairs.len() <= most { step.object().uid().to_owned() } else { String::new() };
    for entry in group_by(repairs, |step| (step.likeness(), apart(step))) {
        page.write("", "  ", Tone::Strong, &format!("Repair: {}", title(page, &entry, false, home)));
        price(page, &entry, "  ", home, Room { names: 5, ..Room::USUAL });
        match &entry[..] {
            [only] => commands([*only]).concat().iter().for_each(|command| page.command("  ", command)),
            _ => page.line("  ", "-o wide prints the commands."),
        }
        if let Some(refusal) = &entry[0].remedy.refusal {
            page.write("  ", "  ", Tone::Caution, &format!("You cannot apply this: {refusal}."));
        }
    }
}

/// Without numbers or commands.
pub fn prices(page: &mut Page<'_>, steps: &[&Step], home: &str, room: Room) {
    let all = with_temporary_changes(steps.iter().map(|step| (*step).clone()).collect());
    for entry in entries(page, &all, room).iter().filter(|it| it[0].is_main() || !it[0].harms().is_empty()) {
        page.write("  ", "    ", Tone::Strong, &title(page, entry, false, home));
        price(page, entry, "    ", home, room);
    }
}

/// What like steps do, in a sentence. `subject` names their objects.
pub fn describe(page: &Page<'_>, alike: &[&Step], subject: &str) -> String {
    let names: IndexSet<&String> = alike.iter().flat_map(|step| step.action().finalizers()).collect();
    let most = if alike.len() == 1 { usize::MAX } else { page.style.at_most(FINALIZERS_SHOWN) };
    let mut shown: Vec<String> = names.iter().take(most).map(|name| (*name).clone()).collect();
    shown.extend((names.len() > most).then(|| format!("{} more", names.len() - most)));
    match alike[0].action() {
        Action::RemoveFinalizers(_) => Action::RemoveFinalizers(shown).describe(subject),
        Action::Finalize(_) => Action::Finalize(shown).describe(subject),
        action => action.describe(subject),
    }
}

fn title(page: &Page<'_>, steps: &[&Step], is_obvious: bool, home: &str) -> String {
    let ids: Vec<ObjectRef> = steps.iter().map(|step| step.object().id()).collect();
    let is_implied = is_obvious && !steps[0].action().finalizers().is_empty();
    let subject = if is_implied { String::new() } else { names::named(page, &ids.iter().collect::<Vec<_>>(), home) };
    let risks: Risks = steps.iter().flat_map(|step| step.own_risks()).collect();
    let risks: Vec<String> = risks.iter().map(ToString::to_string).collect();
    let tag = if risks.is_empty() { "no risk".into() } else { risks.join(", ") };
    format!("{}  [{tag}]", describe(page, steps, &subject))
}

/// The gravest harms come last, next to the question, and are never the ones that are left out.
fn price(page: &mut Page<'_>, entry: &Entry<'_>, indent: &str, home: &str, room: Room) {
    let merged = Harm::merged_by(entry.iter().flat_map(|step| step.harms()), risk);
    let mut all: Vec<&Harm> = merged.iter().collect();
    all.sort_by_key(|harm| risk(harm).filter(|risk| *risk != Risk::Leak));
    let is_usual = room.harms == Room::USUAL.harms;
    let most = if is_usual { room.harms.max(entry[0].harms().len()) } else { room.harms };
    let (hidden, shown) = all.split_at(all.len().saturating_sub(page.style.at_most(most)));
    let names = page.style.at_most(room.names);
    // A repair opens with what it is for.
    let in_order = merged.iter().filter(|harm| shown.iter().any(|it| std::ptr::eq(*it, *harm)));
    for harm in if entry[0].is_repair() { in_order.collect() } else { shown.to_vec() } {
        let is_loss = risk(harm) == Some(Risk::DataLoss) || matches!(harm.kind, HarmKind::DestroysDisk { .. });
        page.write(indent, indent, if is_loss { Tone::Bad } else { Tone::Plain }, &harm.sentence(home, names));
    }
    if !hidden.is_empty() {
        page.line(indent, &format!("and {} more consequences; -o wide shows them", hidden.len()));
    } else if shown.iter().any(|harm| harm.affected.len().saturating_sub(1) > names) {
        page.line(indent, "-o wide names them all.");
    }
    let left = merged.iter().flat_map(|harm| &harm.leftovers).collect();
    leftovers(page, indent, "May stay behind:", left, room.leftovers, "-o wide lists them");
}

/// One to a line. `pointer` says where those beyond `most` are.
pub fn leftovers(page: &mut Page<'_>, indent: &str, title: &str, all: IndexSet<&Leftover>, most: usize, pointer: &str) {
    let (deeper, most) = (format!("{indent}  "), page.style.at_most(most));
    let lines: Vec<String> =
        all.iter().take(most.saturating_add(1)).map(|it| format!("{} {}", it.what, it.id)).collect();
    match &lines[..] {
        [] => {}
        [only] if all.len() == 1 => page.write(indent, &deeper, Tone::Caution, &format!("{title} {only}")),
        _ => {
            page.write(indent, indent, Tone::Caution, title);
            let shown = if all.len() > lines.len() { most } else { lines.len() };
            lines.iter().take(shown).for_each(|line| page.verbatim(&deeper, Tone::Caution, line));
            if shown < all.len() {
                page.line(&deeper, &format!("and {} more; {pointer}", all.len() - shown));
            }
        }
    }
}
