//! What the server said to the planned writes, which is an input to the next diagnosis.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;

use super::obstacle::Obstacle;
use super::rules::admission::Admission;
use crate::client::Refusal;
use crate::inspect::View;
use crate::model::{Blocker, Hold, Remedy, Subject};

#[derive(Debug, Clone, Default)]
pub struct DryRunResult {
    /// All that the write has met, since the server reports only the first webhook that fails.
    pub refusals: Vec<Refusal>,
    /// They do not keep the write from doing its job.
    pub is_harmless: bool,
    /// Why the dry run told nothing.
    pub inconclusive: Option<String>,
    pub closed: Option<Closed>,
}

/// Why the way round cannot be taken.
#[derive(Debug, Clone)]
pub enum Closed {
    /// The server drops match conditions.
    NoExemptions,
    Refused(Box<Remedy>, Refusal),
}

#[derive(Debug, Default)]
pub struct DryRunResults(pub HashMap<Subject, DryRunResult>);

impl DryRunResults {
    /// The tree, with each refusal explained below the lock whose remedy met it.
    pub async fn heed(&self, view: &View<'_>, blockers: Vec<Blocker>) -> Vec<Blocker> {
        if self.0.is_empty() {
            return blockers;
        }
        let remedies = blockers.iter().flat_map(Blocker::walk).filter_map(|blocker| blocker.remedy.as_ref());
        let tried: HashMap<Subject, (&Remedy, &DryRunResult)> =
            remedies.filter_map(|remedy| Some((remedy.subject(), (remedy, self.0.get(&remedy.subject())?)))).collect();
        let gatherings = tried.into_iter().map(async |(subject, (remedy, result))| {
            result.inconclusive.iter().for_each(|why| view.not_checked("a dry run of the fix", why));
            Some((subject, Box::pin(gather(view, remedy, result)).await?))
        });
        let facts: HashMap<Subject, Admission> = join_all(gatherings).await.into_iter().flatten().collect();
        explain(blockers, &facts)
    }
}

async fn gather(view: &View<'_>, remedy: &Remedy, result: &DryRunResult) -> Option<Admission> {
    if result.refusals.is_empty() && result.closed.is_none() {
        return None;
    }
    let facts = Admission::gather(view, remedy, &result.refusals, result.is_harmless).await;
    Some(match &result.closed {
        None => facts,
        Some(Closed::NoExemptions) => facts.without_exemptions(),
        Some(Closed::Refused(change, refusal)) => {
            let of_change = Admission::gather(view, change, std::slice::from_ref(refusal), false).await;
            facts.without_way_round(of_change.obstacle(Hold::Stuck).blocker.summary.clone())
        }
    })
}

fn explain(blockers: Vec<Blocker>, facts: &HashMap<Subject, Admission>) -> Vec<Blocker> {
    let mut shown: HashSet<Subject> = HashSet::new();
    let with_obstacle = |lock: Blocker| {
        let lock = lock.map_below(|below| explain(below, facts));
        let Some((subject, facts)) = lock.remedy.as_ref().and_then(|it| facts.get_key_value(&it.subject())) else {
            return lock;
        };
        let obstacle: Obstacle = facts.obstacle(lock.hold);
        obstacle.obstruct(lock).above(shown.insert(subject.clone()).then_some(obstacle.blocker))
    };
    blockers.into_iter().map(with_obstacle).collect()
}
