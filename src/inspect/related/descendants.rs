//! What belongs to an object and may be what its controller waits for.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;

use super::cleanup_job::CleanupJob;
use super::dependents::{self, Dependents};
use super::edge::{Edge, State, Via};
use super::troubled_pods;
use crate::inspect::names::carries_name;
use crate::inspect::{Case, View};
use crate::model::Object;

const MAX_LEVELS: usize = 4;
const MAX_VISITED: usize = 500;
const MAX_JOBS: usize = 5;

/// Those that are being deleted, at any level but none below another; its Jobs; and its pods that cannot run.
pub async fn descendants(case: Case<'_>) -> Vec<Edge> {
    let owner = case.object;
    if !dependents::is_worth_searching(&case, owner) {
        return Vec::new();
    }
    let (mut found, mut live) = (Vec::new(), Vec::new());
    let (mut level, mut seen) = (vec![owner.clone()], HashSet::from([owner.uid().to_owned()]));
    for _ in 0..MAX_LEVELS {
        let owners = level.iter().filter(|it| dependents::is_worth_searching(&case, it));
        let owned = join_all(owners.map(|it| Dependents::to_price(&case, it))).await;
        let owned = owned.into_iter().flat_map(|it| it.objects).filter(|it| seen.insert(it.uid().to_owned()));
        let deleting: Vec<Object>;
        (deleting, level) = owned.partition(Object::is_deleting);
        found.extend(deleting.iter().map(|it| Edge::to(it, Via::Owns)));
        live.extend_from_slice(&level);
        if seen.len() > MAX_VISITED {
            case.not_checked(format!("all that {owner} owns"), format!("the search stops at {MAX_VISITED} objects"));
            break;
        }
    }
    let (jobs, troubled) = tokio::join!(jobs(case, &live), troubled(case, &live));
    let custom = live.iter().filter(|it| !it.ty.is_built_in() && it.is_owned_by(owner));
    found.into_iter().chain(jobs).chain(troubled).chain(custom.map(|it| Edge::to(it, Via::Owns))).collect()
}

async fn troubled(case: Case<'_>, live: &[Object]) -> Vec<Edge> {
    let is_a_jobs = |pod: &Object| pod.owner_of_kind("batch", "Job").is_some();
    let pods: HashSet<&str> = live.iter().filter(|it| it.ty.is::<Pod>() && !is_a_jobs(it)).map(Object::uid).collect();
    if !pods.is_empty() {
        return troubled_pods::within(&case, case.object.namespace(), Via::Owns, |it| pods.contains(it.uid())).await;
    }
    let workloads = live.iter().filter(|it| ["Deployment", "DaemonSet"].iter().any(|kind| it.ty.is_kind("apps", kind)));
    let checks = workloads.take(troubled_pods::MAX_SHOWN).map(|it| troubled_pods::podless(&case, it));
    join_all(checks).await.into_iter().flatten().collect()
}

/// Those that were made for the cleanup first, and among them the worst.
async fn jobs(case: Case<'_>, live: &[Object]) -> Vec<Edge> {
    let owner = case.object;
    let is_later = |part: &Object| part.meta.creation_timestamp >= owner.deletion_began();
    let is_job = |it: &&Object| it.ty.is::<Job>() || (it.ty.is::<Pod>() && it.is_owned_by(owner) && is_later(it));
    let mut all: Vec<Object> = live.iter().filter(is_job).cloned().collect();
    // A cleanup must outlive the object, so it is often tied to it by name alone.
    if owner.ty.namespaced && !owner.ty.is_built_in() {
        let unowned = case.once(owner.namespace(), async |view| Unowned::within(view, owner.namespace()).await).await;
        all.extend(unowned.0.iter().filter(|job| is_later(job) && carries_name(job, owner.name())).cloned());
    }
    all.sort_by_key(|job| std::cmp::Reverse(job.meta.creation_timestamp));
    let open = join_all(all.iter().take(MAX_JOBS).map(|job| CleanupJob::of(&case, job))).await;
    let mut open: Vec<CleanupJob> = open.into_iter().flatten().collect();
    open.sort_by_key(|job| (!is_later(&job.object), job.state));
    let edge = |CleanupJob { object, state: progress, evidence }| Edge {
        state: State::Job { progress, is_cleanup: is_later(&object) },
        other: object,
        via: Via::Owns,
        evidence,
    };
    open.into_iter().map(edge).collect()
}

struct Unowned(Vec<Object>);

impl Unowned {
    async fn within(view: &View<'_>, namespace: &str) -> Self {
        let scan = view.reader.contents(namespace).await;
        let is_one = |it: &&Object| it.ty.is::<Job>() && it.meta.owner_references.is_empty() && !it.is_deleting();
        Self(scan.objects.iter().filter(is_one).cloned().collect())
    }
}
