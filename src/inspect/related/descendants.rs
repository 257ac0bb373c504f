//! What belongs to an object and may be what its controller waits for.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;

use super::dependents::{self, Dependents};
use crate::client::Query;
use crate::inspect::names::carries_name;
use crate::inspect::signals::{events, quote, with_reason};
use crate::inspect::{Case, View, pods};
use crate::model::{Evidence, Json, Object, ResourceType, Source};

const MAX_LEVELS: usize = 4;
const MAX_VISITED: usize = 500;
const MAX_JOBS: usize = 5;

#[derive(Default)]
pub struct Descendants {
    /// At any level, but none below another.
    pub deleting: Vec<Object>,
    /// The custom objects that it owns and nobody has deleted.
    pub standing: Vec<Object>,
    pub jobs: Vec<CleanupJob>,
    /// The UIDs of the pods that it owns, at any level.
    pub pods: HashSet<String>,
    /// The Deployments, StatefulSets and DaemonSets that it owns.
    pub workloads: Vec<Object>,
}

/// A Job or a bare pod that has not done its work.
pub struct CleanupJob {
    pub object: Object,
    pub state: Progress,
    /// It was made after the deletion, and so is taken to be the cleanup.
    pub is_cleanup: bool,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Progress {
    Failed,
    CannotStart,
    Suspended,
    Running,
}

impl Descendants {
    pub async fn of(case: Case<'_>) -> Self {
        let owner = case.object;
        if !dependents::is_worth_searching(&case, owner) {
            return Self::default();
        }
        let (mut parts, mut jobs) = (Self::default(), Vec::new());
        let (mut level, mut seen) = (vec![owner.clone()], HashSet::from([owner.uid().to_owned()]));
        for depth in 0..MAX_LEVELS {
            let owners = level.iter().filter(|it| dependents::is_worth_searching(&case, it));
            let owned = join_all(owners.map(|it| Dependents::to_price(&case, it))).await;
            let owned = owned.into_iter().flat_map(|it| it.objects).filter(|it| seen.insert(it.uid().to_owned()));
            let (deleting, live): (Vec<Object>, Vec<Object>) = owned.partition(Object::is_deleting);
            parts.deleting.extend(deleting);
            parts.pods.extend(live.iter().filter(|it| it.ty.is::<Pod>()).map(|it| it.uid().to_owned()));
            parts.standing.extend(live.iter().filter(|it| depth == 0 && !it.ty.is_built_in()).cloned());
            let is_workload = |it: &&Object| {
                it.ty.group == "apps" && it.ty.kind != "ReplicaSet" && it.ty.kind != "ControllerRevision"
            };
            parts.workloads.extend(live.iter().filter(is_workload).cloned());
            let is_job = |it: &Object| it.ty.is::<Job>() || (depth == 0 && it.ty.is::<Pod>() && is_later(it, owner));
            let (own, rest): (Vec<Object>, Vec<Object>) = live.into_iter().partition(is_job);
            level = rest.into_iter().chain(own.iter().cloned()).collect();
            jobs.extend(own);
            if seen.len() > MAX_VISITED {
                case.not_checked(
                    format!("all that {owner} owns"),
                    format!("the search stops at {MAX_VISITED} objects"),
                );
                break;
            }
        }
        // A cleanup must outlive the object, so it is often tied to it by name alone.
        if owner.ty.namespaced && !owner.ty.is_built_in() {
            let unowned =
                case.once(owner.namespace(), async |view| Unowned::within(view, owner.namespace()).await).await;
            jobs.extend(
                unowned.0.iter().filter(|job| is_later(job, owner) && carries_name(job, owner.name())).cloned(),
            );
        }
        jobs.sort_by_key(|job| std::cmp::Reverse(job.meta.creation_timestamp));
        let jobs = join_all(jobs.iter().take(MAX_JOBS).map(|job| CleanupJob::of(&case, job, owner))).await;
        parts.jobs = jobs.into_iter().flatten().collect();
        parts.jobs.sort_by_key(|job| (!job.is_cleanup, job.state));
        parts
    }
}

struct Unowned(Vec<Object>);

impl Unowned {
    async fn within(view: &View<'_>, namespace: &str) -> Self {
        let scan = view.reader.contents(namespace).await;
        let is_one = |it: &&Object| it.ty.is::<Job>() && it.meta.owner_references.is_empty() && !it.is_deleting();
        Self(scan.objects.iter().filter(is_one).cloned().collect())
    }
}

fn is_later(part: &Object, owner: &Object) -> bool {
    part.meta.creation_timestamp >= owner.deletion_began()
}

impl CleanupJob {
    /// None if it has done its work.
    pub async fn of(view: &View<'_>, found: &Object, owner: &Object) -> Option<Self> {
        let object = view.whole(found).await.ok()??;
        let is_true = |name: &str| object.condition(name).text("status") == "True";
        if is_true("Complete") || object.text("status.phase") == "Succeeded" {
            return None;
        }
        let case = Case { view, object: &object };
        let query = Query::within(object.namespace());
        let its_pods = async {
            if object.ty.is::<Pod>() {
                return vec![object.clone()];
            }
            let all = view.list(&ResourceType::of::<Pod>(), &query).await.unwrap_or_default();
            all.iter().filter(|pod| pod.is_owned_by(&object)).cloned().collect()
        };
        let (mut its_pods, seen) = tokio::join!(its_pods, case.events());
        its_pods.sort_by_key(|pod| std::cmp::Reverse(pod.meta.creation_timestamp));
        let trouble = its_pods.first().and_then(|pod| Some((pod, pods::trouble(pod)?)));
        let warning = events::newest(seen.as_deref().unwrap_or_default(), events::is_warning).first().copied();
        let state = if is_true("Failed") || object.text("status.phase") == "Failed" {
            Progress::Failed
        } else if object.is_true("spec.suspend") {
            Progress::Suspended
        } else if trouble.is_some() || (its_pods.is_empty() && warning.is_some()) {
            Progress::CannotStart
        } else {
            Progress::Running
        };
        let failed = object.condition("Failed");
        let verdict = Some(with_reason(failed.text("reason"), failed.text("message"))).filter(|_| is_true("Failed"));
        let mut evidence =
            Vec::from_iter(verdict.map(|text| quote(Source::Condition, "Its condition Failed says:", &text)));
        evidence.extend(trouble.map(|(pod, text)| quote(Source::Status, format!("Its {pod} reports:"), &text)));
        evidence
            .extend(warning.filter(|_| evidence.is_empty()).map(|it| events::evidence(case, it, "It got a warning")));
        Some(Self { is_cleanup: is_later(&object, owner), object, state, evidence })
    }
}
