//! Whether a pod's Job still has to count it.

use k8s_openapi::api::batch::v1::Job;

use super::case::Case;
use crate::model::{Json, ObjectRef, ResourceType};

pub const TRACKING: &str = "batch.kubernetes.io/job-tracking";

pub enum Count {
    Ownerless,
    JobGone(String),
    Final(String),
    /// The Job runs, or could not be read. `manager` is empty where Kubernetes does the counting.
    Open {
        job: String,
        manager: String,
    },
}

impl Count {
    pub async fn of(case: Case<'_>) -> Self {
        let Some(owner) = case.object.owner_of_kind("batch", "Job") else { return Self::Ownerless };
        let name = owner.name.clone();
        let job = case.get(&ObjectRef::new(&ResourceType::of::<Job>(), case.object.namespace(), &name)).await;
        match job.map(|job| job.filter(|job| job.uid() == owner.uid && !job.is_deleting())) {
            Ok(None) => Self::JobGone(name),
            Ok(Some(job)) if ["Complete", "Failed"].iter().any(|end| job.condition(end).text("status") == "True") => {
                Self::Final(name)
            }
            Ok(Some(job)) => Self::Open { job: name, manager: job.text("spec.managedBy").into() },
            Err(_) => Self::Open { job: name, manager: String::new() },
        }
    }
}
