//! A finalizer that some controller must remove: who that is, whether it can act, and why it has not.

mod advice;
mod describe;
mod evidence;
mod finding;
mod odd;

use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::cleanup::Cleanup;
use crate::model::{Blocker, Object};
pub use evidence::{evidence, purpose};
use finding::Finding;

impl Rule for Cleanup {
    type Finding = Finding;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        Self::of(case, name).await
    }

    fn leads_to(&self, context: &RuleContext<'_>) -> Vec<&Object> {
        finding::awaited(self, context)
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        Some(finding::judge(self, context))
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        describe::describe(self, finding, context)
    }
}
