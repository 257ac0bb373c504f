//! The objects inside a namespace, or of a CRD, that is being deleted.

use std::time::Duration;

use k8s_openapi::api::core::v1::PersistentVolumeClaim;

use super::claim;
use crate::diagnose::case::{Case, YOUNG};
use crate::model::{Action, Blocker, Cause, Hold, Object, Remedy, Risk};
use crate::words::list;

/// The namespace and CRD controllers retry about once a minute.
pub const RETRY: Duration = Duration::from_secs(70);

/// Why objects that should be going have no deletion timestamp yet.
#[derive(Clone, Copy)]
pub enum Delay {
    /// Pods go first.
    PodsFirst,
    /// A policy denies the controller.
    Denied,
    Unexplained,
}

pub async fn examine(case: &Case<'_>, objects: &[Object], delay: Delay) -> Vec<Blocker> {
    let idle: Vec<&Object> = objects.iter().filter(|object| !object.is_deleting()).collect();
    let (mut blockers, ()) = tokio::join!(case.follow(objects), claim::announce_disks(case, idle.clone()));
    blockers.extend(idle.into_iter().map(|object| not_yet_deleted(case, object, delay)));
    blockers
}

fn not_yet_deleted(case: &Case<'_>, object: &Object, delay: Delay) -> Blocker {
    let mut blocker = Blocker::new(Cause::NotYetDeleted, object.id(), "has not been deleted yet");
    match delay {
        Delay::PodsFirst if object.ty.kind != "Pod" => {
            blocker.label = match object.meta.finalizers.as_slice() {
                [] => "waits its turn".into(),
                finalizers => format!("waits its turn, and will then be held by finalizer {}", list(finalizers)),
            };
            blocker.summary.clone_from(&blocker.label);
        }
        Delay::Denied => blocker.judge(Hold::Protected, "a policy forbids the namespace controller to delete it"),
        Delay::PodsFirst | Delay::Unexplained => {
            let mut remedy = Remedy { patience: RETRY, ..Remedy::new(Action::Delete, object) };
            if object.ty.is::<PersistentVolumeClaim>() {
                remedy.costs(Risk::DataLoss, "Deleting a claim can destroy its volume.");
            }
            blocker.remedy = Some(remedy);
            match case.until_age(YOUNG) {
                Some(left) => blocker.judge(Hold::Progressing { left }, "Kubernetes is about to delete it"),
                None => blocker.judge(Hold::Stuck, "Kubernetes has not managed to delete it"),
            }
        }
    }
    blocker
}
