//! A rescue: its plan, its progress, and what was kept and lost.

use serde_json::{Value, json};

use super::explanation::unchecked;
use super::page::{Page, Tone};
use super::style::Style;
use super::tree;
use crate::model::{Act, Advice, Command, Measure, ObjectRef, Outcome, Rescue, Status, group_by};
use crate::plan::rescue::{describe, measure_commands, measure_json, way_back};
use crate::printable::printable;
use crate::session::Rescued;

const LINES_SHOWN: usize = 8;

fn targets(page: &Page<'_>, rescues: &[&Rescue]) -> String {
    tree::named(page, &Vec::from_iter(rescues.iter().map(|it| &it.target)), &rescues[0].target.namespace)
}

/// Measures that read the same, in the order in which they are taken.
fn alike<'a>(measures: impl IntoIterator<Item = (&'a Rescue, &'a Measure)>) -> Vec<Vec<(&'a Rescue, &'a Measure)>> {
    let mut groups = group_by(measures, |(_, it)| describe(&it.act, ""));
    let order = [
        "retain",
        "detach",
        "orphan",
        "save",
        "release",
        "reserve",
        "recreate",
        "await-binding",
        "await-calm",
        "refill",
    ];
    groups
        .sort_by_key(|same| order.iter().position(|name| *name == <&str>::from(&same[0].1.act)).unwrap_or(order.len()));
    groups
}

fn sentence(page: &Page<'_>, same: &[&Measure]) -> String {
    let objects: Vec<&ObjectRef> = group_by(same, |it| &it.object.uid).iter().map(|twins| &twins[0].object).collect();
    describe(&same[0].act, &tree::named(page, &objects, &objects[0].namespace))
}

pub fn rescue_plan(style: &Style, rescues: &[Rescue], has_commands: bool) -> String {
    let mut page = Page::new(style);
    let subject = targets(&page, &Vec::from_iter(rescues));
    let headline = match (
        rescues.iter().all(|it| it.is_resumed),
        rescues.iter().all(|it| it.revives() && it.obstacle.is_none()),
    ) {
        (true, _) => format!("The rescue of {subject} was cut short. This is the rest of it:"),
        (_, true) => format!("The deletion of {subject} can still be taken back:"),
        _ => format!("The deletion of {subject} cannot be taken back, but this much can be kept:"),
    };
    page.blank();
    page.write("", "", Tone::Strong, &headline);
    let due = rescues.iter().flat_map(|rescue| rescue.due().map(move |measure| (rescue, measure)));
    for (same, number) in alike(due).iter().zip(1..) {
        page.write(
            &format!("  {number}. "),
            "     ",
            Tone::Plain,
            &sentence(&page, &Vec::from_iter(same.iter().map(|it| it.1))),
        );
        for (rescue, measure) in same.iter().filter(|_| has_commands || style.wide) {
            measure_commands(rescue, measure).iter().for_each(|command| page.command("     ", command));
        }
    }
    if has_commands {
        let saves = rescues.iter().flat_map(Rescue::due).any(|it| it.act == Act::Save);
        let keep = if saves { " Keep what kubectl get prints." } else { "" };
        page.line("", &format!("By hand, run them in order, and stop at the first that fails.{keep}"));
    }
    for obstacle in rescues.iter().filter_map(|it| it.obstacle.as_ref()).take(style.at_most(LINES_SHOWN)) {
        page.write("", "  ", Tone::Caution, &format!("It stops there, since {obstacle}."));
    }
    lines(
        &mut page,
        "Lost:",
        rescues.iter().filter(|it| !it.revives() || it.obstacle.is_none()).flat_map(|it| &it.lost),
    );
    unchecked(&mut page, rescues.iter().flat_map(|it| &it.unchecked));
    warnings(&mut page, rescues.iter().flat_map(|it| &it.warnings));
    page.blank();
    page.finish()
}

pub fn rescue_prompt(style: &Style, rescues: &[Rescue], context: &str) -> String {
    printable(&format!("Rescue {} in {context}? (y/N)", targets(&Page::new(style), &Vec::from_iter(rescues))))
}

fn lines<'a>(page: &mut Page<'_>, title: &str, all: impl Iterator<Item = &'a String>) {
    let (all, most) = (indexmap::IndexSet::<&String>::from_iter(all), page.style.at_most(LINES_SHOWN));
    if !all.is_empty() {
        page.write("", "", Tone::Strong, title);
    }
    all.iter().take(most).for_each(|line| page.write("  ", "    ", Tone::Plain, line));
    if all.len() > most {
        page.line("  ", &format!("and {} more; -o wide and the receipt have them", all.len() - most));
    }
}

fn warnings<'a>(page: &mut Page<'_>, all: impl Iterator<Item = &'a Advice>) {
    for same in group_by(all, |advice| &advice.summary) {
        page.write("", "", Tone::Caution, &same[0].summary);
        let commands = indexmap::IndexSet::<String>::from_iter(
            same.iter().flat_map(|it| &it.commands).map(|it| page.style.spell(it)),
        );
        commands.iter().for_each(|command| page.verbatim("  ", Tone::Command, command));
    }
}

pub fn measures_taken(style: &Style, measures: &[&Measure]) -> String {
    let mut page = Page::new(style);
    for same in group_by(measures.iter().copied(), |it| (describe(&it.act, ""), it.status == Status::Done)) {
        match &same[0].reason {
            None => page.marked(true, &format!("Done: {}.", sentence(&page, &same))),
            Some(reason) => page.marked(false, &format!("Failed: {}: {reason}.", sentence(&page, &same))),
        }
    }
    page.finish()
}

pub fn rescue_closing(style: &Style, done: &Rescued) -> String {
    let mut page = Page::new(style);
    for (ids, state) in [(&done.live, "not being deleted, and left alone"), (&done.missing, "not there")] {
        if let Some(first) = ids.first() {
            let verb = if ids.len() == 1 { "is" } else { "are" };
            page.line("", &format!("{} {verb} {state}.", tree::named(&page, &Vec::from_iter(ids), &first.namespace)));
        }
    }
    match done.refusal {
        _ if done.rescues.is_empty() => page.line("", "There is nothing to rescue."),
        Some(Outcome::Explained) => page.line("", "This was a dry run. Nothing was changed."),
        Some(Outcome::NoTerminal) => {
            page.marked(false, "Nothing was changed: there is no terminal to ask at. Run it in one, or add --yes.")
        }
        Some(_) => page.marked(false, "Nothing was changed: you declined. The deletion goes on."),
        None => endings(&mut page, done),
    }
    page.finish()
}

fn endings(page: &mut Page<'_>, done: &Rescued) {
    let (complete, partial): (Vec<&Rescue>, Vec<&Rescue>) = done.rescues.iter().partition(|it| it.is_complete());
    for same in group_by(complete.iter().copied(), |it| it.revives()) {
        let (subject, verb) = (targets(page, &same), if same.len() == 1 { "is" } else { "are" });
        page.marked(
            true,
            &if same[0].revives() {
                format!("{subject} {verb} back.")
            } else {
                format!("All that can be kept of {subject} is kept.")
            },
        );
    }
    lines(page, "Kept:", complete.iter().flat_map(|it| &it.kept));
    lines(page, "Lost:", complete.iter().flat_map(|it| &it.lost));
    for rescue in partial.iter().take(page.style.at_most(LINES_SHOWN)) {
        page.marked(
            false,
            &format!(
                "The rescue of {} is not complete: {}.",
                rescue.target,
                rescue.setback().unwrap_or("see the error")
            ),
        );
        page.line("  ", &standing(page, rescue));
    }
    if partial.len() > page.style.at_most(LINES_SHOWN) {
        page.line("", &format!("And {} more are not complete; -o wide gives each.", partial.len() - LINES_SHOWN));
    }
    let ways: Vec<Advice> = done.rescues.iter().filter_map(way_back).collect();
    warnings(page, ways.iter().chain(done.rescues.iter().flat_map(|it| &it.warnings)));
    done.backup
        .iter()
        .for_each(|folder| page.line("", &format!("The copies and the receipt are in {}", folder.display())));
}

/// How the data stands after a rescue that stopped.
fn standing(page: &Page<'_>, rescue: &Rescue) -> String {
    let is_restored = |id: &ObjectRef| {
        rescue.measures.iter().any(|it| it.object == *id && it.is_over() && matches!(it.act, Act::RestorePolicy { .. }))
    };
    let stores = rescue.measures.iter().filter(|it| matches!(it.act, Act::Retain { .. }) && !is_restored(&it.object));
    let (safe, exposed): (Vec<&Measure>, Vec<&Measure>) = stores.partition(|it| it.is_over());
    let say = |measures: Vec<&Measure>, words: &str| {
        let ids: Vec<&ObjectRef> = measures.iter().map(|it| &it.object).collect();
        (!ids.is_empty()).then(|| format!("{words} {}. ", tree::named(page, &ids, "")))
    };
    let parts = [
        say(safe, "The data is safe: the policy stays Retain on"),
        say(exposed, "The data is NOT known to be safe on"),
    ];
    parts.into_iter().flatten().collect::<String>() + "Once that is put right, run the same command again."
}

/// The fields that a rescue adds to its item in the report.
pub(super) fn rescue_json(style: &Style, rescue: &Rescue, item: &mut Value) {
    let spelled = |commands: &[Command]| Vec::from_iter(commands.iter().map(|it| style.spell(it)));
    let shown = rescue
        .measures
        .iter()
        .filter(|it| it.status != Status::Planned || rescue.obstacle.is_none() || it.act.is_protective());
    let steps = shown.map(|measure| {
        let mut step = measure_json(measure);
        step["commands"] = spelled(&measure_commands(rescue, measure)).into();
        step
    });
    let advice = way_back(rescue).into_iter().chain(rescue.warnings.clone());
    item["steps"] = steps.collect();
    item["unchecked"] = json!(rescue.unchecked);
    item["summary"] = match (rescue.is_complete(), rescue.revives()) {
        (true, true) => format!("{} is back.", rescue.target),
        _ => format!("{} is being deleted.", rescue.target),
    }
    .into();
    item["rescue"] = json!({
        "kept": rescue.kept, "lost": rescue.lost, "obstacle": rescue.setback(),
        "advice": Vec::from_iter(advice.map(|it| json!({"summary": it.summary, "commands": spelled(&it.commands)}))),
    });
}
