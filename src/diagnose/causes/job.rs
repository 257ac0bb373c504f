//! A pod that its Job has not counted yet.

use k8s_openapi::api::batch::v1::Job;

use crate::diagnose::case::Case;
use crate::model::{Blocker, Cause, Json, ObjectRef, ResourceType, Risk, Source};

pub async fn examine(case: &Case<'_>, name: &str) -> Blocker {
    let mut blocker = Blocker::for_finalizer(Cause::Finalizer, &case.object, name);
    case.stuck_unless_young(&mut blocker, "the Job controller has not removed its finalizer");
    blocker.note(Source::Catalog, "This finalizer keeps the pod until its Job has counted it.");
    let Some(owner) = case.object.controlling_owner().filter(|owner| owner.kind == "Job") else {
        blocker.note(Source::Related, "No Job owns it any more, so there is nothing left to count.");
        return blocker;
    };
    let job = case.get(&ObjectRef::new(&ResourceType::of::<Job>(), case.object.namespace(), &owner.name)).await;
    let is_over = |job: &crate::model::Object| {
        ["Complete", "Failed"].iter().any(|end| job.condition(end).text("status") == "True")
    };
    match job.map(|job| job.filter(|job| job.uid() == owner.uid && !job.is_deleting())) {
        Ok(None) => {
            blocker.note(Source::Related, format!("Job {} is gone, so there is nothing left to count.", owner.name))
        }
        Ok(Some(job)) if is_over(&job) => {
            blocker.note(Source::Related, format!("Job {} has finished, so its count is final.", owner.name))
        }
        job => {
            let manager = job.as_ref().ok().and_then(Option::as_ref).map_or("", |job| job.text("spec.managedBy"));
            if !manager.is_empty() {
                blocker.note(
                    Source::Related,
                    format!("Job {} is managed by {manager}, which must do the counting.", owner.name),
                );
            }
            blocker.costs(
                Risk::Leak,
                format!(
                    "Job {} may still be running. It would not count this pod, and may repeat its work.",
                    owner.name
                ),
            );
        }
    }
    blocker
}
