//! A rescue in words: its plan, its progress, and what was kept and lost.

use indexmap::IndexSet;
use strum::VariantNames;

use super::commands::{commands, describe};
use super::plan::{Act, Rescue, RescueStep};
use super::verify::Ending;
use super::{checkpoint, way_back};
use crate::model::{Advice, ObjectRef, Status, group_by};
use crate::output::{Page, Style, Tone, named, unchecked};
use crate::text::printable::printable;
use crate::text::words::{capitalize, list};

const LINES_SHOWN: usize = 8;

fn targets<'a>(page: &Page<'_>, rescues: impl IntoIterator<Item = &'a Rescue>) -> String {
    let ids: Vec<&ObjectRef> = rescues.into_iter().map(|it| &it.target).collect();
    named(page, &ids, ids.first().map_or("", |it| &it.namespace))
}

fn sentence(page: &Page<'_>, same: &[&RescueStep]) -> String {
    let objects: Vec<&ObjectRef> = group_by(same, |it| it.object.path()).iter().map(|twins| &twins[0].object).collect();
    describe(&same[0].act, &named(page, &objects, &objects[0].namespace))
}

pub fn plan(style: &Style, rescues: &[Rescue], has_commands: bool) -> String {
    let mut page = Page::new(style);
    let subject = targets(&page, rescues);
    let headline = match () {
        () if rescues.iter().all(|it| it.is_resumed) => {
            format!("The rescue of {subject} was cut short. This is the rest of it:")
        }
        () if rescues.iter().all(|it| it.revives() && it.obstacle.is_none()) => {
            format!("The deletion of {subject} can still be taken back:")
        }
        () if rescues.iter().any(|it| it.obstacle.is_some()) => format!("This much can be done for {subject}:"),
        () if rescues
            .iter()
            .all(|it| it.steps.iter().all(|it| matches!(it.act, Act::Retain { .. } | Act::Detach { .. }))) =>
        {
            format!("A deletion would take {subject} along. It can still be kept:")
        }
        () => format!("The deletion of {subject} cannot be taken back, but this much can be kept:"),
    };
    page.blank();
    page.write("", "", Tone::Strong, &headline);
    let due = rescues.iter().flat_map(|rescue| rescue.due().map(move |step| (rescue, step)));
    let mut alike = group_by(due, |(_, it)| it.act.name());
    alike.sort_by_key(|same| Act::VARIANTS.iter().position(|name| *name == same[0].1.act.name()));
    for (same, number) in alike.iter().zip(1..) {
        let words = sentence(&page, &Vec::from_iter(same.iter().map(|it| it.1)));
        page.write(&format!("  {number}. "), "     ", Tone::Plain, &words);
        for (rescue, step) in same.iter().filter(|_| has_commands || style.wide) {
            commands(rescue, step).iter().for_each(|command| page.command("     ", command));
        }
    }
    if alike.is_empty() {
        page.line("  ", "Nothing needs to be written.");
    } else if has_commands && rescues.iter().any(|it| it.is_resumed) {
        page.line("", "The old object has gone, so only a run without --dry-run can make it again.");
    } else if has_commands {
        page.line(
            "",
            "By hand, run them in order, and stop at the first that fails. Files that they save can hold credentials.",
        );
    } else if rescues.iter().flat_map(Rescue::due).any(|it| it.act == Act::Release) {
        page.line(
            "",
            &format!(
                "Meanwhile this plan is kept in a Secret in {}, in case the run is killed.",
                checkpoint::NAMESPACE
            ),
        );
    }
    for obstacle in IndexSet::<&String>::from_iter(rescues.iter().flat_map(|it| &it.obstacle))
        .iter()
        .take(style.at_most(LINES_SHOWN))
    {
        page.write("", "  ", Tone::Caution, &format!("It stops there, since {obstacle}."));
    }
    lines(
        &mut page,
        "Lost:",
        rescues.iter().filter(|it| !it.revives() || it.obstacle.is_none()).flat_map(|it| &it.forfeits),
    );
    let exposed = rescues.iter().flat_map(|it| &it.stores).filter(|it| it.was_exposed);
    let doubts = Vec::from_iter(exposed.map(|it| format!("{}, in {}.", capitalize(&it.data()), it.object)));
    lines(&mut page, "Released under a policy that destroys, so it may be wiped already:", doubts.iter());
    unchecked(&mut page, rescues.iter().flat_map(|it| &it.unchecked));
    warnings(&mut page, rescues.iter().flat_map(|it| it.next.iter().chain(&it.warnings)));
    page.blank();
    page.finish()
}

pub fn prompt(style: &Style, rescues: &[Rescue], context: &str) -> String {
    printable(&format!("Rescue {} in {context}? (y/N)", targets(&Page::new(style), rescues)))
}

fn lines<'a>(page: &mut Page<'_>, title: &str, all: impl Iterator<Item = &'a String>) {
    let (all, most) = (IndexSet::<&String>::from_iter(all), page.style.at_most(LINES_SHOWN));
    if !all.is_empty() {
        page.write("", "", Tone::Strong, title);
    }
    all.iter().take(most).for_each(|line| page.write("  ", "    ", Tone::Plain, line));
    if all.len() > most {
        page.line("  ", &format!("and {} more; -o wide and --history last have them", all.len() - most));
    }
}

fn warnings<'a>(page: &mut Page<'_>, all: impl Iterator<Item = &'a Advice>) {
    for same in group_by(all, |advice| &advice.summary) {
        page.write("", "", Tone::Caution, &same[0].summary);
        // Several rescues share one file to rebuild from, which has to come after all else.
        let spelled = same.iter().flat_map(|it| &it.commands).rev().map(|it| page.style.spell(it));
        IndexSet::<String>::from_iter(spelled)
            .iter()
            .rev()
            .for_each(|command| page.verbatim("  ", Tone::Command, command));
    }
}

pub fn taken(style: &Style, steps: &[&RescueStep]) -> String {
    let mut page = Page::new(style);
    for same in group_by(steps.iter().copied(), |it| (it.act.name(), it.status == Status::Done)) {
        match &same[0].reason {
            None => page.marked(true, &format!("Done: {}.", sentence(&page, &same))),
            Some(reason) => page.marked(false, &format!("Failed: {}: {reason}.", sentence(&page, &same))),
        }
    }
    page.finish()
}

/// `is_applied`: the plan was accepted.
pub fn endings(page: &mut Page<'_>, all: &[(&Rescue, &Ending)], is_applied: bool) {
    let (complete, partial): (Vec<_>, Vec<_>) =
        all.iter().filter(|_| is_applied).partition(|(_, it)| it.setback().is_none());
    for same in group_by(complete.iter().map(|(rescue, _): &(&Rescue, _)| *rescue), |it| it.revives()) {
        let (subject, verb) = (targets(page, same.iter().copied()), if same.len() == 1 { "is" } else { "are" });
        let unknown = list(IndexSet::<&String>::from_iter(same.iter().flat_map(|it| &it.unknown)));
        let words = if same[0].revives() {
            format!("{subject} {verb} back.")
        } else if !unknown.is_empty() {
            format!("What can be seen of {subject} is kept, but {unknown} is not known.")
        } else {
            format!("All that can be kept of {subject} is kept.")
        };
        page.marked(true, &words);
    }
    let (setbacks, most) = (group_by(partial, |(_, it)| it.setback()), page.style.at_most(LINES_SHOWN));
    for same in setbacks.iter().take(most) {
        let (subject, why) = (targets(page, same.iter().map(|it| it.0)), same[0].1.setback().unwrap_or_default());
        page.marked(false, &format!("The rescue of {subject} is not complete: {why}."));
        if same.iter().any(|(it, _)| it.revives() && !it.is_finished() && way_back::rebuilding(it).is_none()) {
            page.line("  ", "If that can be put right, run the same command again.");
        }
    }
    if setbacks.len() > most {
        page.line("", "More are not complete; -o wide gives each.");
    }
    warnings(page, all.iter().filter(|_| is_applied).flat_map(|(it, _)| &it.next));
    lines(page, "Kept:", all.iter().flat_map(|(_, it)| it.kept()));
    lines(page, "Lost:", all.iter().flat_map(|(_, it)| it.lost()));
    unchecked(page, all.iter().filter(|(_, it)| it.setback().is_some()).flat_map(|(it, _)| &it.unchecked));
    let ways: Vec<Advice> = all.iter().filter_map(|(it, _)| way_back::rebuilding(it)).collect();
    warnings(page, all.iter().filter(|_| is_applied).flat_map(|(it, _)| &it.warnings).chain(&ways));
    let policies: Vec<Advice> = all.iter().filter_map(|(it, _)| way_back::policies(it)).collect();
    if policies.iter().map(|it| it.commands.len()).sum::<usize>() <= page.style.at_most(LINES_SHOWN) {
        warnings(page, policies.iter());
    } else {
        page.write("", "", Tone::Caution, &policies[0].summary);
        page.line("  ", "kubectl unstick --history last has the commands.");
    }
}
