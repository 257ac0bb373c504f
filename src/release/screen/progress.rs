//! What has just been done.

use std::path::Path;

use super::steps;
use crate::model::{ObjectRef, Status, group_by};
use crate::output::{Page, Style, Tone, names};
use crate::release::plan::Step;

const LINES_SHOWN: usize = 8;

pub fn saved(style: &Style, folder: &Path) -> String {
    let mut page = Page::new(style);
    page.blank();
    page.marked(true, &format!("Saved a copy and a receipt in {}", folder.display()));
    page.finish()
}

/// The steps that have just been through the executor.
pub fn progress<'a>(style: &Style, executed: impl IntoIterator<Item = &'a Step>) -> String {
    let mut page = Page::new(style);
    let mut groups = group_by(executed, |step| (step.likeness(), step.status as u8, step.reason.clone()));
    if groups.len() > style.at_most(LINES_SHOWN) {
        groups = group_by(groups.concat(), |step| (step.action().name(), step.status as u8));
    }
    for alike in groups {
        let step = alike[0];
        let ids: Vec<ObjectRef> = alike.iter().map(|step| step.object().id()).collect();
        let subject = names::named(&page, &ids.iter().collect::<Vec<_>>(), step.object().namespace());
        let what = steps::describe(&page, &alike, &subject);
        let mut reason = step.reason.clone().unwrap_or_default();
        if alike.iter().any(|other| other.reason != step.reason) {
            reason = format!("the reasons differ, and the receipt has each. The first: {reason}");
        }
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
