//! What was done and what was not, how each object ended, and what is left to check.

use std::path::Path;

use super::page::{Page, Tone};
use super::style::Style;
use super::{steps, tree};
use crate::error::Error;
use crate::model::{ObjectRef, Outcome, Status, Verdict, group_by};
use crate::plan::Step;
use crate::session::Item;

pub fn saved(style: &Style, folder: &Path) -> String {
    let mut page = Page::new(style);
    page.marked(true, &format!("Saved a copy and a receipt in {}", folder.display()));
    page.finish()
}

/// The steps that have just been through the executor.
pub fn progress<'a>(style: &Style, executed: impl IntoIterator<Item = &'a Step>) -> String {
    let mut page = Page::new(style);
    for alike in group_by(executed, |step| (step.likeness(), step.status as u8, step.reason.clone())) {
        let step = alike[0];
        let ids: Vec<ObjectRef> = alike.iter().map(|step| step.object().id()).collect();
        let subject = tree::named(&page, &ids.iter().collect::<Vec<_>>(), step.object().namespace());
        let what = step.action().describe(&subject);
        let reason = step.reason.as_deref().unwrap_or_default();
        match step.status {
            Status::Done => page.marked(true, &format!("Done: {what}.")),
            Status::Failed => page.marked(false, &format!("Failed: {what}: {reason}.")),
            Status::Skipped | Status::Planned => {
                page.write("- ", "  ", Tone::Plain, &format!("Not done: {what}: {reason}."))
            }
        }
    }
    page.finish()
}

pub fn closing(style: &Style, items: &[Item], is_dry_run: bool) -> String {
    let mut page = Page::new(style);
    let ended = items.iter().filter(|item| item.outcome != Outcome::Explained && item.diagnosis.is_deleting());
    for alike in group_by(ended, |item| (item.outcome, why_not_gone(item))) {
        let ids: Vec<&ObjectRef> = alike.iter().map(|item| &item.diagnosis.object).collect();
        let subject = tree::named(&page, &ids, &ids[0].namespace);
        let verb = if ids.len() == 1 { "is" } else { "are" };
        match alike[0].outcome {
            Outcome::Gone => page.marked(true, &format!("{subject} {verb} gone.")),
            Outcome::FinalizerRemoved => {
                page.marked(true, &format!("The finalizer is removed. {subject} {verb} still held by something else."))
            }
            Outcome::Failed | Outcome::Interrupted => {
                page.marked(false, &format!("{subject} may still be there: {}.", why_not_gone(alike[0])))
            }
            _ => page.marked(false, &format!("{subject} {verb} still there: {}.", why_not_gone(alike[0]))),
        }
        let has_next = |item: &&Item| item.steps.iter().any(|step| step.status == Status::Planned);
        if alike[0].outcome == Outcome::TimedOut && alike.iter().any(has_next) {
            page.line("  ", "Run the same command again to see the next step.");
        }
    }
    let all_steps = || items.iter().flat_map(|item| &item.steps);
    let untidy = all_steps().filter(|step| step.is_housekeeping() && step.status == Status::Skipped);
    for alike in group_by(untidy, |step| &step.reason) {
        let ids: Vec<ObjectRef> = alike.iter().map(|step| step.object().id()).collect();
        let subject = tree::named(&page, &ids.iter().collect::<Vec<_>>(), "");
        let reason = alike[0].reason.as_deref().unwrap_or_default();
        page.write("", "  ", Tone::Caution, &format!("Did not tidy up {subject}: {reason}."));
    }
    let may_have_written = all_steps().any(|step| matches!(step.status, Status::Done | Status::Failed));
    if all_steps().next().is_some() && !may_have_written && !items.iter().all(Item::is_gone) {
        page.line("", if is_dry_run { "This was a dry run. Nothing was changed." } else { "Nothing was changed." });
    }
    let done = all_steps().filter(|step| step.status == Status::Done);
    let left = steps::leftovers(&page, done.flat_map(Step::leftovers));
    if !left.is_empty() {
        page.write("", "  ", Tone::Caution, &format!("Left to check: {left}"));
    }
    if items.len() > 1 {
        let counts = group_by(items, tally).into_iter().map(|same| format!("{} {}", same.len(), tally(&same[0])));
        page.write("", "  ", Tone::Strong, &format!("Summary: {}.", counts.collect::<Vec<_>>().join(", ")));
    }
    page.finish()
}

fn why_not_gone(item: &Item) -> String {
    let diagnosis = &item.diagnosis;
    match item.outcome {
        Outcome::Gone | Outcome::FinalizerRemoved | Outcome::Explained => String::new(),
        Outcome::Interrupted => "interrupted".into(),
        Outcome::TimedOut if diagnosis.reason.is_empty() => "timed out".into(),
        Outcome::TimedOut => format!("timed out, and {}", diagnosis.reason),
        Outcome::Failed => "see the error".into(),
        Outcome::NoFix => "no step of this tool can release it; see above".into(),
        _ => {
            let unfinished = item
                .steps
                .iter()
                .filter(|step| step.is_main() && !step.is_housekeeping() && step.status != Status::Done);
            // The step with the most risks names all the flags that it takes to get through.
            // A refusal that was explained in a later round says more than the write that first met it.
            let gravest = unfinished
                .filter(|step| step.reason.is_some())
                .max_by_key(|step| (step.remedy.refusal.is_some(), step.status == Status::Failed, step.risks().len()));
            gravest.and_then(|step| step.reason.clone()).unwrap_or_else(|| "see the error".into())
        }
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

pub fn error(style: &Style, error: &Error) -> String {
    let mut page = Page::new(style);
    for (position, line) in error.message.lines().enumerate() {
        page.verbatim("", Tone::Bad, &format!("{}{line}", if position == 0 { "error: " } else { "  " }));
    }
    error.hints.iter().flat_map(|hint| hint.lines()).for_each(|line| page.verbatim("  ", Tone::Plain, line));
    page.finish()
}
