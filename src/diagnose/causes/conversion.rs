//! A custom type whose conversion webhook is broken.
//!
//! Its objects can still be read at the version that they are stored in. Every write, a delete included, converts
//! to the CRD's storage version, so it works only where that is the same version. A dry run does not always show this.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::json;

use super::backend::Backend;
use crate::diagnose::case::Case;
use crate::diagnose::evidence::quote;
use crate::model::{Blocker, Cause, Command, Hold, Json, Object, ObjectRef, ResourceType, Source};

/// Reports the webhook of this object's type if it is broken, and refuses the remedies in `locks` that cannot work.
pub async fn examine(case: &Case<'_>, object: &Object, locks: &mut [Blocker]) -> Option<Blocker> {
    case.reader.try_conversion(object).await;
    let (mut blocker, crd) = report(case, &object.ty).await?;
    let stored = &object.ty.version;
    let versions = crd.as_ref().map_or(&[][..], |crd| crd.items("spec.versions"));
    let Some(storage) = versions.iter().find(|it| it.is_true("storage") && it.text("name") != stored) else {
        blocker.note(Source::Related, format!("The steps use version {stored}, which needs no conversion."));
        return Some(blocker);
    };
    let storage = storage.text("name");
    blocker.judge(Hold::Stuck, "its conversion webhook is broken, and nothing can be changed or deleted without it");
    blocker.note(Source::Spec, format!("Objects are stored as {stored}, but each write converts to {storage}."));
    let operations = versions.iter().enumerate().flat_map(|(position, version)| {
        let (path, name) = (format!("/spec/versions/{position}"), version.text("name"));
        [
            json!({"op": "test", "path": format!("{path}/name"), "value": name}),
            json!({"op": "replace", "path": format!("{path}/storage"), "value": name == stored}),
        ]
    });
    blocker.advise(
        format!(
            "If it cannot come back, make {stored} the storage version and run this again. No data changes, but \
            objects that are stored as {storage} cannot be written until you switch back:"
        ),
        [Command::kubectl("patch", &blocker.object).json_patch(operations.collect())],
    );
    for remedy in locks.iter_mut().filter_map(|lock| lock.remedy.as_mut()) {
        remedy.refusal =
            Some(format!("no write works until the conversion webhook is back, or {stored} is the storage version"));
    }
    Some(blocker)
}

/// For a type that could not be listed at any version.
pub async fn unlisted(case: &Case<'_>, ty: &ResourceType) -> Option<Blocker> {
    let (mut blocker, _) = report(case, ty).await?;
    blocker.judge(Hold::Stuck, "its conversion webhook is broken, and its objects cannot be listed without it");
    blocker.note(
        Source::Related,
        "No version that is served fits all the stored objects. Each may still be reachable by name.",
    );
    Some(blocker)
}

async fn report(case: &Case<'_>, ty: &ResourceType) -> Option<(Blocker, Option<Object>)> {
    let fault = case.reader.conversion_fault(ty)?;
    let id = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &ty.qualified());
    let crd = case.get(&id).await.ok().flatten();
    let id = crd.as_ref().map_or(id, Object::id);
    let mut blocker = Blocker::new(Cause::ConversionWebhook, id, "has a broken conversion webhook");
    blocker.evidence.push(quote(Source::Related, "The server answers:", &fault));
    let mut place = String::new();
    if let Some(service) = crd.as_ref().and_then(|crd| crd.at("spec.conversion.webhook.clientConfig").get("service")) {
        if let Some(state) = Backend::of(case, service).await.describe(service) {
            blocker.note(Source::Related, state);
        }
        place = format!(" at Service {}/{}", service.text("namespace"), service.text("name"));
    }
    blocker.advise(format!("Bring the conversion webhook back{place}, usually by reinstalling its operator."), []);
    Some((blocker, crd))
}
