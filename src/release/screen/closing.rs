//! How each object ended, and what is left to check or to undo.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use k8s_openapi::api::core::v1::Node;

use super::refusal::{has_repaired, last_seen, way_on, why_not_gone};
use super::review::{refusals, review};
use super::steps;
use crate::model::{Action, ObjectRef, Outcome, Status, Verdict, group_by};
use crate::output::{Page, Style, Tone, names};
use crate::release::plan::{Step, commands, undo};
use crate::release::{DryRun, Item, Options};

const NOT_FENCED: &str = "A node is fenced only if it is not Ready, is seen to be silent, and is not fenced yet.";

const ENDINGS_SHOWN: usize = 8;
const LEFTOVERS_SHOWN: usize = 5;
const WAYS_SHOWN: usize = 3;

/// `backup` is the run's folder, if it has written anything.
pub fn closing_screen(
    style: &Style,
    items: &[Item],
    options: &Options,
    backup: Option<&Path>,
    plan_id: Option<&str>,
) -> String {
    let mut page = Page::new(style);
    not_run(&mut page, items, options);
    endings(&mut page, items, options, plan_id.is_some_and(|id| options.mismatch(id).is_some()));
    let all_steps = || items.iter().flat_map(|item| &item.steps);
    let untidy = all_steps().filter(|step| step.is_housekeeping() && step.status == Status::Skipped);
    for alike in group_by(untidy, |step| &step.reason) {
        let ids: Vec<ObjectRef> = alike.iter().map(|step| step.object().id()).collect();
        let subject = names::named(&page, &ids.iter().collect::<Vec<_>>(), "");
        let reason = alike[0].reason.as_deref().unwrap_or_default();
        page.write("", "  ", Tone::Caution, &format!("Did not tidy up {subject}: {reason}."));
    }
    if options.repair {
        nothing_to_repair(&mut page, items);
    }
    refusals(&mut page, all_steps());
    let may_have_written = all_steps().any(|step| matches!(step.status, Status::Done | Status::Failed));
    if all_steps().next().is_some() && !may_have_written && !items.iter().all(Item::is_gone) {
        let is_dry_run = options.dry_run != DryRun::None;
        page.line("", if is_dry_run { "This was a dry run. Nothing was changed." } else { "Nothing was changed." });
    }
    review(&mut page, options, plan_id, all_steps().next().map(|_| all_steps().flat_map(Step::grave_risks).collect()));
    let receipt = backup.map(|folder| folder.join("receipt.json"));
    let pointer = receipt.map_or("-o json lists them".into(), |file| format!("all are in {}", file.display()));
    let left = all_steps().filter(|step| step.status == Status::Done).flat_map(Step::leftovers).collect();
    steps::leftovers(&mut page, "", "Left to check:", left, LEFTOVERS_SHOWN, &pointer);
    after_repairs(&mut page, items, &pointer);
    if items.len() > 1 {
        let counts = group_by(items, tally).into_iter().map(|same| format!("{} {}", same.len(), tally(&same[0])));
        page.write("", "  ", Tone::Strong, &format!("Summary: {}.", counts.collect::<Vec<_>>().join(", ")));
    }
    let ways: IndexSet<String> = items.iter().filter_map(way_on).collect();
    let shown = style.at_most(WAYS_SHOWN);
    if ways.len() > shown {
        page.line("", &format!("For the first {shown} of {} causes; -o wide has the rest:", ways.len()));
    }
    ways.iter().take(shown).for_each(|way| page.write("", "  ", Tone::Plain, way));
    page.finish()
}

/// A dry run has printed its commands already, and so has `-o wide`.
fn not_run(page: &mut Page<'_>, items: &[Item], options: &Options) {
    let is_refused = |it: &&Item| {
        matches!(it.outcome, Outcome::Declined | Outcome::NotAllowed | Outcome::NotPermitted | Outcome::NoTerminal)
    };
    let steps =
        items.iter().filter(is_refused).flat_map(|it| &it.steps).filter(|it| it.is_main() && it.status != Status::Done);
    let steps = Vec::from_iter(group_by(steps, |step| step.key()).iter().map(|same| same[0].clone()));
    if !steps.is_empty() || (options.dry_run != DryRun::None && items.iter().any(|it| !it.steps.is_empty())) {
        page.blank();
    }
    if !steps.is_empty() && !page.style.wide {
        steps::by_hand(page, &steps);
    }
}

fn endings(page: &mut Page<'_>, items: &[Item], options: &Options, is_outdated: bool) {
    let is_ended = |it: &&Item| {
        it.outcome != Outcome::Explained && !is_outdated && (it.diagnosis.is_deleting() || !it.repairs.is_empty())
    };
    let mut groups = group_by(items.iter().filter(is_ended), |item| (item.outcome, why_not_gone(item, options)));
    if groups.len() > page.style.at_most(ENDINGS_SHOWN) {
        groups = group_by(groups.concat(), |item| item.outcome);
    }
    for alike in groups {
        let (first, ids): (&Item, Vec<&ObjectRef>) = (alike[0], alike.iter().map(|it| &it.diagnosis.object).collect());
        let subject = names::named(page, &ids, &ids[0].namespace);
        let verb = if ids.len() == 1 { "is" } else { "are" };
        let mut why = why_not_gone(first, options);
        if alike.iter().any(|other| why_not_gone(other, options) != why) {
            why = format!("the reasons differ, and -o wide gives each. The first: {why}");
        }
        match first.outcome {
            Outcome::Gone => page.marked(true, &format!("{subject} {verb} gone.")),
            Outcome::Repaired => {
                page.marked(true, &format!("{subject} {verb} fenced, and no pod waits for its kubelet."))
            }
            Outcome::FinalizerRemoved => {
                page.marked(true, &format!("The finalizer is removed. {subject} {verb} still held by something else."))
            }
            _ if !first.diagnosis.is_deleting() => {
                let state = if has_repaired(first) { "fenced, but not cleared" } else { "not fenced" };
                page.marked(false, &format!("{subject} {verb} {state}: {why}."))
            }
            Outcome::Failed | Outcome::Interrupted => {
                page.marked(false, &format!("{subject} may still be there: {why}."))
            }
            _ => page.marked(false, &format!("{subject} {verb} still there: {why}.")),
        }
        let has_next = |item: &&Item| item.steps.iter().any(|step| step.status == Status::Planned);
        match first.outcome {
            Outcome::TimedOut if has_repaired(first) => {
                last_seen(first).iter().for_each(|line| page.line("  ", line));
                page.line("  ", "The repair stays in place, and nothing was bypassed. Run again to see how it stands.");
            }
            Outcome::TimedOut if alike.iter().any(has_next) => {
                page.line("  ", "Run the same command again to see the next step.")
            }
            Outcome::NoFix if !first.diagnosis.is_deleting() => page.line("  ", NOT_FENCED),
            Outcome::NoFix if options.repair => {
                page.line("  ", "Without --repair it shows the release, with its price.")
            }
            _ => {}
        }
    }
}

fn nothing_to_repair(page: &mut Page<'_>, items: &[Item]) {
    let idle = items.iter().filter(|item| item.outcome == Outcome::Explained && item.repairs.is_empty());
    let (deleting, live): (Vec<&Item>, Vec<&Item>) = idle.partition(|item| item.diagnosis.is_deleting());
    let ids: Vec<&ObjectRef> = deleting.iter().map(|item| &item.diagnosis.object).collect();
    if let Some(first) = ids.first() {
        page.line("", &format!("This tool has no repair for {}.", names::named(page, &ids, &first.namespace)));
    }
    if live.iter().any(|item| item.diagnosis.object.ty.is::<Node>() && item.diagnosis.verdict == Verdict::NotDeleting) {
        page.line("", &format!("Nothing to repair. {NOT_FENCED}"));
    }
}

/// What a repair has left in place, and a dead webhook that no repair has removed.
fn after_repairs(page: &mut Page<'_>, items: &[Item], pointer: &str) {
    let all: IndexMap<&str, &Step> =
        items.iter().flat_map(|it| &it.repairs).map(|it| (it.object().uid(), it)).collect();
    let most = page.style.at_most(LEFTOVERS_SHOWN);
    let fences: Vec<&&Step> =
        all.values().filter(|it| *it.action() == Action::Fence && it.status == Status::Done).collect();
    for undo in fences.iter().take(most).filter_map(|step| undo(step.action(), &step.object().id())) {
        page.write("", "  ", Tone::Caution, &undo.summary);
        undo.commands.iter().for_each(|command| page.command("  ", command));
    }
    if fences.len() > most {
        page.line("", &format!("The same goes for {} more nodes; {pointer}", fences.len() - most));
    }
    let is_left = |it: &&&Step| *it.action() == Action::DropWebhooks && it.status == Status::Planned;
    let has_ended = items.iter().any(|item| item.outcome != Outcome::Explained);
    for step in all.values().filter(is_left).filter(|_| has_ended) {
        let state = "has no Service or workload left, and goes on refusing writes. To remove it:";
        page.write("", "  ", Tone::Caution, &format!("{} {state}", step.object()));
        commands([*step]).concat().iter().for_each(|command| page.command("  ", command));
    }
}

fn tally(item: &&Item) -> &'static str {
    match (item.outcome, item.diagnosis.verdict) {
        (Outcome::Explained, Verdict::Stuck) => "stuck",
        (Outcome::Explained, Verdict::Unknown) => "unknown",
        (Outcome::Explained, Verdict::Protected) => "protected",
        (Outcome::Explained, Verdict::Progressing) => "progressing",
        (Outcome::Explained, Verdict::NotDeleting) => "not being deleted",
        (Outcome::Explained, Verdict::NotFound) => "not found",
        (Outcome::Gone, _) => "gone",
        (Outcome::FinalizerRemoved, _) => "without the finalizer",
        (Outcome::Repaired, _) => "fenced",
        (Outcome::Rescued, _) => "rescued",
        (Outcome::PartlyRescued, _) => "partly rescued",
        (Outcome::Declined, _) => "declined",
        (Outcome::NotAllowed, _) => "not allowed",
        (Outcome::NotPermitted, _) => "not permitted",
        (Outcome::NoTerminal, _) => "not asked",
        (Outcome::Changed, _) => "changed meanwhile",
        (Outcome::NoFix, _) => "without a fix",
        (Outcome::TimedOut, _) => "timed out",
        (Outcome::Interrupted, _) => "interrupted",
        (Outcome::Failed, _) => "failed",
    }
}
