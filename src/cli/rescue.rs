//! Has objects rescued, and says how that ended.

use super::exit::{Exit, report_error};
use super::invocation::Invocation;
use crate::error::{Error, Result};
use crate::model::{Diagnosis, ObjectRef, Outcome, Unchecked, Verdict};
use crate::release::Item;
use crate::rescue::{self, Rescued, Rescuer, Selection};
use crate::text::words::list;

impl Invocation<'_> {
    pub async fn rescue(
        &self,
        ids: &[ObjectRef],
        gaps: &[Unchecked],
        selection: Option<Selection<'_>>,
    ) -> Result<Exit> {
        let Self { session, terminal, style, .. } = self;
        let done = Rescuer { session, terminal, style }.run(ids, selection).await?;
        let Rescued { rescues, live, missing, .. } = &done;
        if done.refusal == Some(Outcome::Interrupted) && done.backup.is_none() {
            return Ok(Exit::Interrupted);
        }
        let gaps = &[gaps, &done.unchecked].concat();
        gaps.iter().for_each(|gap| terminal.warn(&format!("could not {}: {}", gap.what, gap.why)));
        terminal.tell(&rescue::closing(style, &done, !gaps.is_empty(), session.options));
        let is_typo = self.args.must_exist() && !missing.is_empty();
        let not_found = is_typo.then(|| {
            Error::new(format!("not found: {}", list(missing.iter().map(|id| id.seen_from("")))))
                .hint("Check the name, -n and --context. What has gone without leaving a volume or a snapshot cannot be rescued.")
        });
        done.error.iter().chain(&not_found).for_each(|error| report_error(self.args, error));

        let item = |id: &ObjectRef, verdict: Verdict| Item::explained(Diagnosis::new(id.clone(), verdict, ""));
        let rescued = rescues.iter().enumerate();
        let mut items: Vec<Item> = rescued
            .map(|(at, it)| Item { outcome: done.outcome(at), ..item(&it.target, Verdict::Progressing) })
            .collect();
        items.extend(live.iter().map(|id| item(id, Verdict::NotDeleting)));
        items.extend(missing.iter().map(|id| item(id, Verdict::NotFound)));
        self.print(&items, gaps, || {
            self.report(&items, gaps, done.backup.as_deref())
                .with_fields(rescue::report_fields(style, &done))
                .with_plan(done.plan_id.as_deref())
        });

        let is_outdated = done.plan_id.as_ref().is_some_and(|id| session.options.mismatch(id).is_some());
        let is_open = is_outdated || items.iter().any(|it| !it.outcome.is_success());
        Ok(match (done.error.is_some() || is_typo, is_open || !gaps.is_empty()) {
            (true, _) => Exit::Error,
            (_, true) => Exit::StillThere,
            _ => Exit::Success,
        })
    }
}
