//! A finalizer that some controller must remove: who that is, whether it can act, and why it has not.

mod advice;
mod describe;
mod evidence;
mod finding;
mod odd;

pub use evidence::{evidence, purpose};

use crate::diagnose::rule::{Around, Rule};
use crate::facts::Case;
use crate::facts::cleanup::Cleanup;
use crate::model::{Blocker, Object};
use finding::Finding;

impl Rule for Cleanup {
    type Finding = Finding;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        Self::of(case, name).await
    }

    fn leads_to(&self, around: &Around<'_>) -> Vec<&Object> {
        finding::awaited(self, around)
    }

    fn judge(&self, around: &Around<'_>) -> Option<Finding> {
        Some(finding::judge(self, around))
    }

    fn describe(&self, finding: Finding, around: &Around<'_>) -> Blocker {
        describe::describe(self, finding, around)
    }
}
