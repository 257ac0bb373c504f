//! A CRD waits for its instances, in every namespace.

use std::rc::Rc;

use super::contents::{self, RETRY, Sweeper};
use super::conversion;
use crate::cluster::Query;
use crate::diagnose::case::{Case, YOUNG};
use crate::diagnose::evidence::quote;
use crate::model::{Blocker, Cause, Hold, Json, Object, ResourceType, Risk, Source};
use crate::words::list;

pub async fn examine(case: &Case<'_>, name: &str) -> Blocker {
    let mut blocker = Blocker::for_finalizer(Cause::CrdInstances, &case.object, name);
    if let Some(remedy) = &mut blocker.remedy {
        remedy.patience = RETRY;
    }
    let ty = case.reader.discovery.named(case.object.name()).cloned().or_else(|| served_type(&case.object));
    let instances = match &ty {
        Some(ty) => case.list(ty, &Query::default().metadata()).await.ok(),
        None => None,
    };
    blocker.note(Source::Catalog, "This finalizer keeps the CRD until every object of its type is gone.");
    let terminating = case.object.condition("Terminating");
    const STRANDED: &str = "stranded in storage, and come back if the CRD is installed again";
    match instances.as_deref() {
        None => {
            let webhook = match &ty {
                Some(ty) => conversion::unlisted(case, ty).await,
                None => None,
            };
            blocker.judge(Hold::Unknown, "its instances could not be listed");
            blocker.blockers.extend(webhook);
            blocker.costs(Risk::DataLoss, format!("Any instances are {STRANDED}."));
        }
        Some([]) => {
            case.stuck_unless_young(&mut blocker, "it has no instances left, but the API server has not let go");
            blocker.note(Source::Related, "No instance is left in any namespace.");
        }
        Some(instances) => {
            blocker.costs(
                Risk::DataLoss,
                format!("These are {STRANDED}: {}.", list(instances.iter().map(|it| it.id().seen_from("")))),
            );
            if !blocker.waits_for(
                contents::examine(case, instances, Sweeper::Retrying, false).await,
                "it waits for its instances",
            ) {
                blocker.judge(Hold::Progressing { left: YOUNG }, "its last instances are going");
            }
        }
    }
    let is_explained = blocker.blockers.iter().any(|below| below.cause == Cause::ConversionWebhook);
    if terminating.text("reason") == "InstanceDeletionFailed" && !is_explained {
        blocker.evidence.push(quote(Source::Condition, "The API server reports:", terminating.text("message")));
    }
    blocker
}

/// The instances' type by the CRD's own spec, for when discovery no longer has it.
fn served_type(crd: &Object) -> Option<Rc<ResourceType>> {
    let served = crd.items("spec.versions").iter().filter(|version| version.is_true("served"));
    Some(Rc::new(ResourceType {
        group: crd.text("spec.group").into(),
        version: served.max_by_key(|version| version.is_true("storage"))?.text("name").into(),
        kind: crd.text("spec.names.kind").into(),
        plural: crd.text("spec.names.plural").into(),
        namespaced: crd.text("spec.scope") == "Namespaced",
        secondary: true,
        ..ResourceType::default()
    }))
}
