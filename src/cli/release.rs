//! Has objects released, and says how that ended.

use super::exit::{Exit, report_error};
use super::invocation::{Invocation, is_alarming};
use crate::diagnose::Absence;
use crate::error::{Error, Result};
use crate::model::{ObjectRef, Outcome, Unchecked, Verdict};
use crate::release::screen::{closing_screen, listing_screen};
use crate::release::{Conclusion, DryRun};
use crate::text::words::count;

const ERRORS_SHOWN: usize = 8;

impl Invocation<'_> {
    pub async fn release(&self, ids: &[ObjectRef], absence: Absence, unchecked: &[Unchecked]) -> Result<Exit> {
        let Self { terminal, style, .. } = *self;
        let Conclusion { mut items, errors, backup, plan_id } = self.session.release(ids, absence).await?;
        // What a dump lacks would be part of the plan.
        let plan_id = plan_id.filter(|_| !self.session.reader.is_partial() || self.args.plan.is_some());
        if items.is_empty() && terminal.interrupt.is_raised() {
            return Ok(Exit::Interrupted);
        }
        if items.is_empty() {
            terminal.tell(&listing_screen(style, &[], unchecked, "", "Nothing that matches is being deleted"));
        } else {
            unchecked.iter().for_each(|gap| terminal.warn(&format!("could not {}: {}", gap.what, gap.why)));
        }
        self.add_headline(&mut items).await;
        terminal.tell(&closing_screen(style, &items, self.session.options, backup.as_deref(), plan_id.as_deref()));
        let to_settle = self.ask_for_more(&items, &[]).await;
        let shown = style.at_most(ERRORS_SHOWN);
        errors.iter().take(shown).for_each(|error| report_error(self.args, error));
        if errors.len() > shown {
            let more = Error::new(format!("and {}", count(errors.len() - shown, "more error")));
            report_error(self.args, &more.hint("-o wide prints them all."));
        }

        let mut missing: Vec<String> = Vec::new();
        for item in items.iter_mut().filter(|item| item.diagnosis.verdict == Verdict::NotFound) {
            // A typo must not look like success, in the report either.
            if self.args.must_exist() {
                missing.push(item.diagnosis.object.seen_from(""));
            } else if item.outcome == Outcome::Explained {
                item.outcome = Outcome::Gone;
            }
        }
        if !missing.is_empty() {
            let error = Error::new(format!("not found: {}", crate::text::words::list(&missing)));
            report_error(
                self.args,
                &error.hint("Check the name, -n and --context. If it may have gone already, add --ignore-not-found."),
            );
        }
        self.print(&items, unchecked, || {
            self.report(&items, unchecked, backup.as_deref()).with_plan(plan_id.as_deref()).with_requests(to_settle)
        });

        let is_incomplete = !(missing.is_empty() && unchecked.is_empty() && errors.is_empty());
        let exits = items.iter().map(|item| match item.outcome {
            Outcome::Explained if self.args.exit_code && self.args.dry_run != DryRun::None && is_alarming(item) => {
                Exit::StillThere
            }
            outcome if outcome.is_success() => Exit::Success,
            Outcome::Failed => Exit::Error,
            _ => Exit::StillThere,
        });
        let is_outdated = plan_id.is_some_and(|id| self.session.options.mismatch(&id).is_some());
        Ok(exits
            .chain(is_outdated.then_some(Exit::StillThere))
            .chain(is_incomplete.then_some(Exit::Error))
            .max()
            .unwrap_or(Exit::Success))
    }
}
