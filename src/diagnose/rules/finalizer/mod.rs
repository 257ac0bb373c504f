//! A finalizer that some controller must remove: who that is, whether it can act, and why it has not.
//!
//! Every check runs. The best-supported finding gives the headline, and the price is that of all of them together.

mod active;
mod controller_down;
mod evidence;
mod failing;
mod finding;
mod held;
mod in_use;
mod orphaned;
mod waits_for;

use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::cleanup::Cleanup;
use crate::model::{Blocker, Hold, Object};
pub use evidence::{evidence, purpose};
use finding::{Facts, Finding, Support};

/// Among findings with equal support, the first wins.
const CHECKS: &[fn(&Facts<'_>) -> Option<Finding>] = &[
    waits_for::namespace,
    orphaned::stale,
    held::on_purpose,
    held::by_its_word,
    held::by_its_name,
    in_use::by_users,
    controller_down::outage,
    waits_for::job,
    failing::error,
    waits_for::stale_finalizer,
    waits_for::other_locks,
    in_use::by_referrers,
    waits_for::parts,
    waits_for::dead_node,
    controller_down::missing_access,
    failing::prerequisite,
    waits_for::pod,
    orphaned::overlooked,
    active::progress,
    active::young,
    active::statement,
    waits_for::namesake,
    orphaned::unattended,
];

impl Rule for Cleanup {
    /// Best first.
    type Finding = Vec<Finding>;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        Self::of(case, name).await
    }

    fn leads_to(&self, context: &RuleContext<'_>) -> Vec<&Object> {
        let heeds_referrers = in_use::heeds_referrers(&Facts { cleanup: self, context });
        match self.users.as_deref() {
            Some([]) if self.stale_for.is_none() && !held::is_left_alone(self) => {
                let followed = self.edges.iter().filter(|it| it.goes_along() || (heeds_referrers && it.is_referrer()));
                followed.map(|it| &it.other).collect()
            }
            Some(users) if !held::is_left_alone(self) => users.iter().collect(),
            _ => Vec::new(),
        }
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Vec<Finding>> {
        let mut findings = Vec::from_iter(CHECKS.iter().filter_map(|check| check(&Facts { cleanup: self, context })));
        findings.sort_by_key(|it| std::cmp::Reverse(it.support));
        Some(findings)
    }

    fn describe(&self, findings: Vec<Finding>, context: &RuleContext<'_>) -> Blocker {
        let facts = Facts { cleanup: self, context };
        let holds = Vec::from_iter(findings.iter().flat_map(|it| [Some(it.hold_beside()), it.blocker.also]).flatten());
        let Finding { blocker, support } = findings.into_iter().next().expect("the last check always finds something");
        let blocker = blocker.besides(holds);
        if blocker.hold == Hold::Blameless {
            return blocker;
        }
        let is_open = support <= Support::Statement;
        let shown = evidence::edges(&facts, &blocker);
        let background = if is_open && blocker.hold == Hold::Stuck { evidence::background(&facts) } else { Vec::new() };
        let logs = facts.read_the_log().filter(|_| match blocker.hold {
            Hold::Stuck => !blocker.advice.is_empty(),
            Hold::Protected => is_open,
            hold => hold != Hold::Chain,
        });
        blocker.evidence(evidence(self, context)).evidence(background).advice(logs).above(shown)
    }
}
