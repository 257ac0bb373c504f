//! A CRD waits for its instances, in every namespace.

use std::rc::Rc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::contents::{self, Delay, RETRY};
use crate::cluster::Query;
use crate::diagnose::case::Case;
use crate::diagnose::evidence::quote;
use crate::model::{Blocker, Cause, Command, Hold, Json, Object, ObjectRef, ResourceType, Risk, Source};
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
    let conversion = ty.and_then(|ty| broken_conversion(case, &ty));
    const STRANDED: &str = "stranded in storage, and come back if the CRD is installed again";
    match instances.as_deref() {
        None => {
            blocker.judge(
                if conversion.is_some() { Hold::Stuck } else { Hold::Unknown },
                "its instances could not be listed",
            );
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
            if !blocker
                .waits_for(contents::examine(case, instances, Delay::Unexplained).await, "it waits for its instances")
            {
                blocker.judge(Hold::Progressing { left: crate::diagnose::case::YOUNG }, "its last instances are going");
            }
        }
    }
    // The CRD is this blocker's own object, so the finding is evidence here rather than a branch.
    if let Some(conversion) = conversion {
        blocker.evidence.extend(conversion.evidence);
        blocker.advice.extend(conversion.advice);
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

/// Reports a conversion webhook that failed a read of this type.
pub fn broken_conversion(case: &Case<'_>, ty: &ResourceType) -> Option<Blocker> {
    let fault = case.reader.conversion_fault(ty)?;
    let crd = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &ty.qualified());
    let mut blocker = Blocker::new(Cause::ConversionWebhook, crd.clone(), "has a broken conversion webhook");
    blocker.evidence.push(quote(
        Source::Related,
        "Its conversion webhook is broken, so objects are read and patched at the version that they are stored in:",
        &fault,
    ));
    let show = Command::kubectl("get", &crd).args(["-o", "jsonpath={.spec.conversion.webhook.clientConfig.service}"]);
    blocker.advise("Bring the conversion webhook back: Kubernetes itself cannot delete these objects without it. This shows its Service:", [show]);
    Some(blocker)
}
