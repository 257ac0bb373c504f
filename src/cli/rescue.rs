//! Has objects rescued, and says how that ended.

use super::exit::{Exit, report_error};
use super::invocation::Invocation;
use crate::error::{Error, Result};
use crate::model::{Diagnosis, ObjectRef, Outcome, Unchecked, Verdict};
use crate::session::{Item, Rescued};
use crate::ui::render;
use crate::words::list;

impl Invocation<'_> {
    pub async fn rescue(
        &self,
        ids: &[ObjectRef],
        gaps: &[Unchecked],
        is_swept: &dyn Fn(&ObjectRef) -> bool,
    ) -> Result<Exit> {
        let done = self.session.rescue(ids, is_swept).await?;
        let Rescued { rescues, live, missing, refusal, .. } = &done;
        if *refusal == Some(Outcome::Interrupted) {
            return Ok(Exit::Interrupted);
        }
        gaps.iter().for_each(|gap| self.terminal.warn(&format!("could not {}: {}", gap.what, gap.why)));
        self.terminal.tell(&render::rescue_closing(self.style, &done));
        let is_typo = self.args.must_exist() && !missing.is_empty();
        let not_found = is_typo.then(|| {
            Error::new(format!("not found: {}", list(missing.iter().map(|id| id.seen_from("")))))
                .hint("Check the name, -n and --context. What has gone altogether cannot be rescued.")
                .hint("A volume with the policy Retain outlives its claim: kubectl get pv shows it as Released.")
        });
        done.error.iter().chain(&not_found).for_each(|error| report_error(self.args, error));

        let item = |id: &ObjectRef, verdict: Verdict| Item::explained(Diagnosis::new(id.clone(), verdict, ""));
        let mut items: Vec<Item> = rescues
            .iter()
            .map(|it| Item { outcome: refusal.unwrap_or(it.outcome()), ..item(&it.target, Verdict::Progressing) })
            .collect();
        items.extend(live.iter().map(|id| item(id, Verdict::NotDeleting)));
        items.extend(missing.iter().map(|id| item(id, Verdict::NotFound)));
        self.print(&items, gaps, || {
            self.report(&items, gaps, done.backup.as_deref()).with_rescues(self.style, rescues)
        });

        let is_open = items.iter().any(|it| !it.outcome.is_success());
        Ok(match (done.error.is_some() || is_typo, is_open || !gaps.is_empty()) {
            (true, _) => Exit::Error,
            (_, true) => Exit::StillThere,
            _ => Exit::Success,
        })
    }
}
