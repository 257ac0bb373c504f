//! What a dry run says to whoever will apply it.

use super::steps;
use crate::model::{ObjectRef, Risks, Status, group_by};
use crate::output::{Page, Tone, names};
use crate::release::consent::allow_flag;
use crate::release::plan::Step;
use crate::release::{DryRun, Options};

/// How to apply the plan, or that it is not the one that was asked for. `grave` is none for a plan without steps.
pub fn review(page: &mut Page<'_>, options: &Options, plan_id: Option<&str>, grave: Option<Risks>) {
    let Some(id) = plan_id else { return };
    if let Some(why) = options.mismatch(id) {
        page.marked(false, &format!("The steps or their price have changed: {why}. Review it again, with --dry-run."));
    } else if let Some(grave) = grave.filter(|it| options.dry_run != DryRun::None && it.is_disjoint(&options.deny)) {
        let (opening, flags) = ("To apply just this plan:", format!("--yes --plan {id}"));
        if grave.is_empty() {
            return page.line("", &format!("{opening} {flags}"));
        }
        page.line("", opening);
        page.verbatim("  ", Tone::Plain, &format!("{flags} {}", allow_flag(&grave)));
    }
}

/// The steps of a dry run that `--allow` or `--deny` would refuse.
pub fn refusals<'a>(page: &mut Page<'_>, all: impl Iterator<Item = &'a Step>) {
    let refused = all.filter(|step| step.status == Status::Planned && step.is_main() && step.reason.is_some());
    for alike in group_by(refused, |step| (&step.reason, step.action().name())) {
        let ids: Vec<ObjectRef> =
            group_by(&alike, |it| it.object().uid()).iter().map(|it| it[0].object().id()).collect();
        let what = steps::describe(page, &alike, &names::named(page, &Vec::from_iter(&ids), &ids[0].namespace));
        page.marked(
            false,
            &format!("Would be refused, since {}: {what}.", alike[0].reason.as_deref().unwrap_or_default()),
        );
    }
}
