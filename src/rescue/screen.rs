//! A rescue in words: its plan, its progress, and what was kept and lost.

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::PersistentVolume;
use strum::VariantNames;

use super::commands::{commands, describe};
use super::plan::{Act, Rescue, RescueStep};
use super::verify::Ending;
use super::{checkpoint, way_back};
use crate::model::{Advice, ObjectRef, Status, Unchecked, group_by};
use crate::output::sections::question;
use crate::output::{Page, ROWS, Style, Tone, Worth, named, names, unchecked};
use crate::release::{DryRun, Options};
use crate::text::words::{capitalize, list};

const LINES_SHOWN: usize = 8;
/// For the context, what was retained at once, and the question.
const ROWS_AROUND_PLAN: usize = 5;
const BY_HAND: &str =
    "By hand, run the commands in order, and stop at the first that fails. Files that they save can hold credentials.";

fn targets<'a>(page: &Page<'_>, rescues: impl IntoIterator<Item = &'a Rescue>) -> String {
    let ids: Vec<&ObjectRef> = rescues.into_iter().map(|it| &it.target).collect();
    named(page, &ids, ids.first().map_or("", |it| &it.namespace))
}

/// A volume's name is long, so one that is `known` is not spelled out again.
fn sentence(page: &Page<'_>, same: &[&RescueStep], known: Option<&ObjectRef>) -> String {
    let subject = match &names::distinct(same.iter().map(|it| &it.object))[..] {
        [only] if known.is_some_and(|volume| volume.has_name_of(only)) => "the volume".into(),
        objects => named(page, objects, &objects[0].namespace),
    };
    describe(&same[0].act, &subject)
}

/// What is lost and what to do next are left to the ending, where that follows without a question.
pub fn plan(style: &Style, rescues: &[Rescue], options: &Options) -> String {
    let has_commands = options.dry_run != DryRun::None;
    let ahead = || rescues.iter().filter(|_| has_commands || !options.yes);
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
    alike.sort_by_key(|same| rank(&same[0].1.act));
    let steps = || rescues.iter().flat_map(|it| &it.steps);
    let volumes = names::distinct(steps().map(|it| &it.object).filter(|it| it.ty.is::<PersistentVolume>()));
    let only = if let [only] = volumes[..] { Some(only) } else { None };
    let is_told = |volume: &&ObjectRef| {
        rescues.iter().any(|it| it.target.has_name_of(volume))
            || (!rescues[0].is_resumed && steps().any(|it| it.is_over() && it.object.has_name_of(volume)))
    };
    let mut known = only.filter(is_told);
    for (same, number) in alike.iter().zip(1..) {
        let words = sentence(&page, &Vec::from_iter(same.iter().map(|it| it.1)), known);
        known = known.or(only.filter(|volume| same.iter().any(|it| it.1.object.has_name_of(volume))));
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
        page.line("", BY_HAND);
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
        Worth::Useful,
        ahead().filter(|it| !it.revives() || it.obstacle.is_none()).flat_map(|it| &it.forfeits),
    );
    let exposed = rescues.iter().flat_map(|it| &it.stores).filter(|it| it.was_exposed);
    let doubts = Vec::from_iter(exposed.map(|it| format!("{}, in {}.", capitalize(&it.data()), it.object)));
    lines(
        &mut page,
        "Released under a policy that destroys, so it may be wiped already:",
        Worth::Useful,
        doubts.iter(),
    );
    unchecked(&mut page, rescues.iter().flat_map(|it| &it.unchecked));
    warnings(&mut page, ahead().flat_map(|it| it.next.iter().filter(|_| has_commands).chain(&it.warnings)));
    page.mention_omissions_here();
    page.blank();
    if has_commands { page.finish() } else { page.fitted(ROWS - ROWS_AROUND_PLAN) }
}

pub fn prompt(style: &Style, rescues: &[Rescue], context: &str) -> String {
    question(style, &[format!("Rescue {} in {context}? (y/N)", targets(&Page::new(style), rescues))])
}

fn lines<'a>(page: &mut Page<'_>, title: &str, worth: Worth, all: impl Iterator<Item = &'a String>) {
    let (all, most) = (IndexSet::<&String>::from_iter(all), page.style.at_most(LINES_SHOWN));
    if !all.is_empty() {
        page.write("", "", Tone::Strong, title);
    }
    for (position, line) in all.iter().enumerate().take(most) {
        let write = |page: &mut Page<'_>| page.write("  ", "    ", Tone::Plain, line);
        if position == 0 { write(page) } else { page.optional(worth, write) }
    }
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

/// A step of the plan that was shown is news only if it has failed.
pub fn taken(style: &Style, steps: &[&RescueStep], was_shown: bool) -> String {
    let mut page = Page::new(style);
    for same in group_by(steps.iter().copied(), |it| (it.act.name(), it.status == Status::Done)) {
        match &same[0].reason {
            None if was_shown && !style.wide => {}
            None => page.marked(true, &format!("Done: {}.", sentence(&page, &same, None))),
            Some(reason) => page.marked(false, &format!("Failed: {}: {reason}.", sentence(&page, &same, None))),
        }
    }
    page.finish()
}

/// For a plan that was not applied.
pub fn by_hand(page: &mut Page<'_>, rescues: &[Rescue]) {
    let due =
        rescues.iter().filter(|it| !it.is_resumed).flat_map(|rescue| rescue.due().map(move |step| (rescue, step)));
    let mut due = Vec::from_iter(due);
    due.sort_by_key(|(_, step)| rank(&step.act));
    if !due.is_empty() && !page.style.wide {
        page.line("", BY_HAND);
        due.iter().flat_map(|(rescue, step)| commands(rescue, step)).for_each(|command| page.command("  ", &command));
    }
}

fn rank(act: &Act) -> Option<usize> {
    Act::VARIANTS.iter().position(|name| *name == act.name())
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
    warnings(page, all.iter().flat_map(|(it, _)| &it.next));
    lines(page, "Lost:", Worth::Useful, all.iter().flat_map(|(_, it)| it.lost()));
    lines(page, "Kept:", Worth::Context, all.iter().flat_map(|(_, it)| it.kept()));
    let gaps = || all.iter().filter(|(_, it)| it.setback().is_some()).flat_map(|(it, _)| &it.unchecked);
    unchecked(page, gaps());
    if gaps().any(Unchecked::is_forbidden) {
        page.write("", "", Tone::Caution, "Have an admin run the same command now.");
    }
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
