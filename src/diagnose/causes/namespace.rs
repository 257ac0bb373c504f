//! A namespace waits until it is empty. Its conditions can be wrong about that, so the contents are listed.

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;

use super::contents::{self, RETRY, Sweeper};
use super::finalizer::{self, Ahead};
use super::{api_service, conversion};
use crate::diagnose::case::Case;
use crate::diagnose::evidence::quote;
use crate::model::{Action, Blocker, Cause, Hold, Json, Risk, Source};
use crate::words::list;

const CONTENT_FINALIZER: &str = "kubernetes";

/// The locks in `spec.finalizers`.
pub async fn examine(case: &Case<'_>) -> Vec<Blocker> {
    let names = case.object.texts("spec.finalizers");
    let mut blockers: Vec<Blocker> = content(case, names.contains(&CONTENT_FINALIZER)).await.into_iter().collect();
    let ahead = Ahead::of(&blockers, false);
    for name in names.into_iter().filter(|name| *name != CONTENT_FINALIZER) {
        blockers.push(finalizer::examine(case, name, ahead).await);
    }
    for blocker in &mut blockers {
        if let (Some(remedy), Some(name)) = (&mut blocker.remedy, &blocker.finalizer) {
            remedy.action = Action::Finalize(vec![name.clone()]);
        }
    }
    blockers
}

async fn content(case: &Case<'_>, has_finalizer: bool) -> Option<Blocker> {
    let namespace = &case.object;
    let scan = case.reader.contents(namespace.name()).await;
    let is_complete = case.is_complete(&scan, namespace.name());
    let failure = Some(namespace.condition("NamespaceDeletionContentFailure")).filter(|it| it.text("status") == "True");
    let complaint = failure.map_or("", |condition| condition.text("message"));
    let sweeper = if complaint.contains("denied") {
        Sweeper::Denied
    } else if namespace.items("status.conditions").is_empty() && case.until_age(RETRY).is_none() {
        Sweeper::Absent
    } else {
        Sweeper::Retrying
    };
    let (objects, apis, unlisted) = tokio::join!(
        contents::examine(case, &scan.objects, sweeper, scan.failures.iter().any(|(ty, _)| ty.is::<Pod>())),
        api_service::examine(case, &scan),
        join_all(scan.failures.iter().map(|(ty, _)| conversion::unlisted(case, ty))),
    );

    let mut blocker = Blocker::for_finalizer(Cause::NamespaceContent, namespace, CONTENT_FINALIZER);
    blocker.label = "waits until it is empty (spec.finalizers: kubernetes)".into();
    if !has_finalizer {
        // Someone has already forced it, but what is inside should still go before the namespace does.
        blocker = Blocker::new(Cause::NamespaceContent, namespace.id(), "is not empty");
        return blocker.waits_for(objects, "it is not empty").then_some(blocker);
    }
    if let Some(remedy) = &mut blocker.remedy {
        remedy.patience = sweeper.patience();
    }
    if !complaint.is_empty() && !complaint.contains("conversion webhook") {
        blocker.evidence.push(quote(Source::Condition, "The namespace controller reports:", complaint));
    }
    if sweeper == Sweeper::Absent {
        blocker.advise("Check kube-controller-manager: it has not reported on this namespace.", []);
    }
    let has_silent_api = !apis.is_empty();
    let (fixable, unfixable): (Vec<Blocker>, Vec<Blocker>) =
        apis.into_iter().chain(unlisted.into_iter().flatten()).partition(|api| api.remedy.is_some());
    let is_chain = blocker.waits_for(objects.into_iter().chain(fixable).collect(), "it is not empty");
    let has_broken_api = unfixable.iter().any(|api| api.hold != Hold::Blameless);
    blocker.blockers.extend(unfixable);

    if !scan.objects.is_empty() {
        blocker.costs(Risk::DataLoss, format!("What is still inside is stranded in storage: {}.", list(&scan.objects)));
    } else if !is_complete || has_silent_api {
        blocker.costs(Risk::DataLoss, "Nothing proves that it is empty. Whatever could not be listed is stranded in storage, and returns if the name is used again.");
    }
    if is_chain {
        return Some(blocker);
    }
    if has_broken_api {
        blocker.judge(Hold::Stuck, "an API does not answer, so Kubernetes cannot tell whether it is empty");
    } else if !is_complete {
        blocker.judge(Hold::Unknown, "some types could not be listed, so it may not be empty");
    } else {
        case.stuck_unless_young(&mut blocker, "it is empty, but the namespace controller has not finished with it");
        blocker.note(Source::Related, "Every type was listed, and nothing is left inside.");
        if blocker.hold == Hold::Stuck && blocker.advice.is_empty() {
            blocker
                .advise("Give it a minute if it was only just emptied. Otherwise check kube-controller-manager.", []);
        }
    }
    Some(blocker)
}

/// Once the content finalizer is gone, any other lock is all that keeps objects from being stranded.
pub async fn guard(case: &Case<'_>, blockers: &mut [Blocker]) {
    if case.object.texts("spec.finalizers").contains(&CONTENT_FINALIZER) {
        return;
    }
    let scan = case.reader.contents(case.object.name()).await;
    if scan.objects.is_empty() && case.is_complete(&scan, case.object.name()) {
        return;
    }
    let is_emptying = blockers.iter().any(|blocker| blocker.hold == Hold::Chain);
    for blocker in blockers.iter_mut().filter(|blocker| blocker.remedy.is_some()) {
        blocker
            .costs(Risk::DataLoss, "Nothing proves that it is empty, and what is inside would be stranded in storage.");
        if is_emptying {
            blocker.hold = Hold::Blameless;
            blocker.advice.clear();
        }
    }
}
