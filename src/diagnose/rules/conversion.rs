//! A custom type whose conversion webhook is broken.
//!
//! Its objects can still be read at the version that they are stored in. Every write, a delete included, converts
//! to the CRD's storage version, so it works only where that is the same version. A dry run does not always show this.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Value, json};

use crate::diagnose::obstacle::Obstacle;
use crate::inspect::View;
use crate::inspect::signals::quote;
use crate::inspect::webhooks::backend::Backend;
use crate::model::{Blocker, Cause, Command, Evidence, Hold, Json, Lock, Object, ObjectRef, ResourceType, Source};

pub struct Conversion {
    id: ObjectRef,
    crd: Option<Object>,
    fault: String,
    backend: Option<Backend>,
    /// The version at which the objects could be read.
    stored: String,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Finding {
    Avoidable,
    Unwritable,
    Unlistable,
}

impl Conversion {
    /// None if the webhook of this object's type works, or there is none.
    pub async fn gather(view: &View<'_>, object: &Object) -> Option<Self> {
        view.reader.try_conversion(object).await;
        Self::of_type(view, &object.ty).await
    }

    /// By the reads that were made so far.
    pub async fn of_type(view: &View<'_>, ty: &ResourceType) -> Option<Self> {
        let fault = view.reader.conversion_fault(ty)?;
        let id = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &ty.qualified());
        let crd = view.get(&id).await.ok().flatten();
        let backend = match service(crd.as_ref()) {
            Some(service) => Some(Backend::of(view, service).await),
            None => None,
        };
        Some(Self { id: crd.as_ref().map_or(id, Object::id), crd, fault, backend, stored: ty.version.clone() })
    }

    pub fn obstacle(&self) -> Obstacle {
        let stored = &self.stored;
        let versions = self.crd.as_ref().map_or(&[][..], |crd| crd.items("spec.versions"));
        let Some(storage) = versions.iter().find(|it| it.is_true("storage") && it.text("name") != stored) else {
            let note = format!("The steps use version {stored}, which needs no conversion.");
            return Obstacle::passable(self.describe(Finding::Avoidable).note(Source::Related, note), Vec::new());
        };
        let storage = storage.text("name");
        let operations = versions.iter().enumerate().flat_map(|(position, version)| {
            let (path, name) = (format!("/spec/versions/{position}"), version.text("name"));
            [
                json!({"op": "test", "path": format!("{path}/name"), "value": name}),
                json!({"op": "replace", "path": format!("{path}/storage"), "value": name == stored}),
            ]
        });
        let blocker = self
            .describe(Finding::Unwritable)
            .note(Source::Spec, format!("Objects are stored as {stored}, but each write converts to {storage}."))
            .advise(
                format!(
                    "If it cannot come back, make {stored} the storage version and run this again. No data changes, but \
                    objects that are stored as {storage} cannot be written until you switch back:"
                ),
                [Command::kubectl("patch", &self.id).json_patch(operations.collect())],
            );
        let refusal =
            format!("no write works until the conversion webhook is back, or {stored} is the storage version");
        Obstacle { blocker, temporary_changes: Vec::new(), refusal: Some(refusal) }
    }

    /// For a type that could not be listed at any version.
    pub fn unlistable(&self) -> Blocker {
        let note = "No version that is served fits all the stored objects. Each may still be reachable by name.";
        self.describe(Finding::Unlistable).note(Source::Related, note)
    }

    fn describe(&self, finding: Finding) -> Blocker {
        let lock = Lock::new(self.id.clone(), Cause::ConversionWebhook, finding, "has a broken conversion webhook")
            .culprit(&self.id.name);
        let blocker = match finding {
            Finding::Avoidable => lock.stands(Hold::Blameless),
            Finding::Unwritable => lock
                .is(Hold::Stuck, "its conversion webhook is broken, and nothing can be changed or deleted without it"),
            Finding::Unlistable => {
                lock.is(Hold::Stuck, "its conversion webhook is broken, and its objects cannot be listed without it")
            }
        };
        let service = service(self.crd.as_ref());
        let state = self.backend.zip(service).and_then(|(backend, service)| backend.describe(service));
        let place =
            service.map(|it| format!(" at Service {}/{}", it.text("namespace"), it.text("name"))).unwrap_or_default();
        blocker
            .evidence([quote(Source::Related, "The server answers:", &self.fault)])
            .evidence(state.map(|state| Evidence::new(Source::Related, state)))
            .advise(format!("Bring the conversion webhook back{place}, usually by reinstalling its operator."), [])
    }
}

fn service(crd: Option<&Object>) -> Option<&Value> {
    crd?.at("spec.conversion.webhook.clientConfig").get("service")
}
