//! Tries planned writes as dry runs, so that the explanation already says when one would not work.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;

use super::apply;
use super::plan::{Move, brackets};
use crate::client::{Refusal, Writer};
use crate::diagnose::{Closed, DryRunResult, DryRunResults, missing_right};
use crate::inspect::webhooks::configurations;
use crate::inspect::{ClusterContext, View};
use crate::mask::mask;
use crate::model::{Action, Subject, TemporaryChange, group_by};

/// What each write has met so far.
#[derive(Default)]
pub struct Refusals {
    met: HashMap<Subject, Vec<Refusal>>,
    /// The writes that were refused for real, and not just in a dry run.
    real: HashSet<Subject>,
}

impl Refusals {
    /// Returns whether it is news.
    pub fn add_real(&mut self, subject: Subject, refusal: Refusal) -> bool {
        self.real.insert(subject.clone());
        let met = self.met.entry(subject).or_default();
        let is_news = !met.iter().any(|known| known.is_like(&refusal));
        // The namespace was there for this write, and is now being deleted.
        met.retain(|known| !known.is_missing_namespace());
        met.push(refusal);
        is_news
    }

    /// A webhook may come back, or a policy be lifted, while the run waits.
    pub fn forget_dry_runs(&mut self) {
        self.met.retain(|subject, _| self.real.contains(subject));
    }
}

/// Has an entry only for a write that has met something.
pub async fn dry_run(
    cluster: &ClusterContext<'_>,
    writer: &Writer,
    moves: &[Move],
    known: &mut Refusals,
) -> DryRunResults {
    let mut dry_runs = DryRunResults::default();
    let untried =
        moves.iter().filter(|it| it.remedy.refusal.is_none() && !known.met.contains_key(&it.remedy.subject()));
    let classes = group_by(untried, |it| (it.object().ty.path(it.object().namespace()), it.cause, it.action().clone()));
    let results = join_all(classes.iter().map(|class| try_class(cluster, writer, class))).await;
    for (tried, result) in results.into_iter().flatten() {
        let is_stranded = tried.remedy.temporary_changes.iter().any(|it| matches!(it, TemporaryChange::Namespace(_)));
        match result {
            Ok(refusal) if is_stranded && refusal.is_missing_namespace() => {}
            Ok(refusal) => drop(known.met.insert(tried.remedy.subject(), vec![refusal])),
            Err(why) => dry_runs.0.entry(tried.remedy.subject()).or_default().inconclusive = Some(why),
        }
    }
    for it in moves {
        let Some(refusals) = known.met.get(&it.remedy.subject()).cloned() else { continue };
        let is_harmless = refusals.iter().all(|refusal| refusal.is_harmless(it.action(), it.object()));
        dry_runs.0.insert(it.remedy.subject(), DryRunResult { refusals, is_harmless, ..DryRunResult::default() });
    }
    dry_runs
}

/// One try stands for its whole class, unless it meets something that may be aimed at that object alone.
async fn try_class<'a>(
    cluster: &ClusterContext<'_>,
    writer: &Writer,
    class: &[&'a Move],
) -> Vec<(&'a Move, Result<Refusal, String>)> {
    let try_one = async |it: &Move| match apply::dry_run(writer, it.action(), it.object()).await {
        // The object has changed or gone, which the real write finds out for itself.
        Err(failure) if matches!(failure.code(), Some(404 | 409 | 422)) => None,
        result => result.map_err(|failure| failure.to_string()).transpose(),
    };
    let Some(first) = try_one(class[0]).await else { return Vec::new() };
    let tries = class.iter().enumerate().map(|(position, it)| {
        let (first, try_one) = (&first, &try_one);
        async move {
            let is_alike = match first {
                Ok(refusal) => match refusal.dead_webhook() {
                    // A mute webhook would cost its whole timeout for each try.
                    Some(name) => Box::pin(configurations::is_sent_to(&View::new(cluster), &it.remedy, name)).await,
                    None => refusal.is_forbidden() || refusal.is_missing_namespace(),
                },
                Err(_) => true,
            };
            let result = if position == 0 || is_alike { Some(first.clone()) } else { try_one(it).await };
            Some((*it, result?))
        }
    });
    join_all(tries).await.into_iter().flatten().collect()
}

/// A way round is no use to someone who may not take it and undo it, or on a server that lacks it.
/// Returns whether any is closed.
pub async fn dry_run_changes(writer: &Writer, moves: &[Move], dry_runs: &mut DryRunResults) -> bool {
    let mut is_any_closed = false;
    for bracket in brackets(moves) {
        // Authorization comes before the lookup, so deleting a namespace can be tried before it exists.
        let closing = Some(&bracket.closing).filter(|it| *it.action() == Action::Delete);
        for tried in [&bracket.opening].into_iter().chain(closing) {
            let closed = match apply::dry_run(writer, tried.action(), tried.object()).await {
                Ok(Some(Refusal::Undone)) => Closed::NoExemptions,
                Ok(Some(refusal)) if !refusal.is_missing_namespace() => {
                    Closed::Refused(Box::new(tried.remedy.clone()), refusal)
                }
                _ => continue,
            };
            let uids: HashSet<&str> = bracket.uids.iter().map(String::as_str).collect();
            for it in
                moves.iter().filter(|it| uids.contains(it.object().uid()) && !it.remedy.temporary_changes.is_empty())
            {
                dry_runs.0.entry(it.remedy.subject()).or_default().closed = Some(closed.clone());
            }
            is_any_closed = true;
            break;
        }
    }
    is_any_closed
}

/// A repair takes no way round, so any refusal is final.
pub async fn dry_run_repairs(writer: &Writer, repairs: Vec<&mut Move>) {
    let tries = group_by(repairs, |it| it.key()).into_iter().map(async |mut same| {
        let refusal = match apply::dry_run(writer, same[0].action(), same[0].object()).await {
            Ok(Some(refusal)) if refusal.is_forbidden() => missing_right(&same[0].remedy),
            Ok(Some(refusal)) => mask(&refusal.to_string()),
            _ => return,
        };
        same.iter_mut().for_each(|it| it.remedy.refusal = Some(refusal.clone()));
    });
    join_all(tries).await;
}
