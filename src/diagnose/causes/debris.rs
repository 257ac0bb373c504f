//! An object whose namespace was forced away cannot be changed until that namespace exists again.

use futures::FutureExt;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim};
use serde_json::json;

use crate::cluster::Read;
use crate::diagnose::case::Case;
use crate::diagnose::probe::{Probe, Survey};
use crate::model::{
    Action, Blocker, Cause, Detour, Meta, Object, ObjectRef, RECREATED_ANNOTATION, ResourceType, Risk, Risks, Source,
};
use crate::words::list;

pub async fn read_namespace(survey: &Survey<'_>, name: &str) -> Read<Option<Object>> {
    survey.reader.get(&ObjectRef::new(&ResourceType::of::<Namespace>(), "", name)).await
}

/// Answers from what has been read so far.
pub fn is_known_terminating(case: &Case<'_>, namespace: &str) -> bool {
    let id = ObjectRef::new(&ResourceType::of::<Namespace>(), "", namespace);
    let read = case.reader.has_read(&id).then(|| case.reader.get(&id).now_or_never()).flatten();
    matches!(read, Some(Ok(Some(namespace))) if namespace.is_deleting())
}

/// A namespace that an earlier run recreated, and was stopped before it could delete again.
pub fn is_recreated(namespace: &Object) -> bool {
    namespace.annotation(RECREATED_ANNOTATION).is_some() && !namespace.is_deleting()
}

pub struct Stranded {
    pub blocker: Blocker,
    pub detour: Detour,
}

impl Stranded {
    pub fn apply_to(self, blockers: &mut Vec<Blocker>, object: &Object) {
        for remedy in blockers.iter_mut().filter_map(|blocker| blocker.remedy.as_mut()) {
            // A delete is admitted without the namespace.
            if matches!(remedy.action, Action::RemoveFinalizers(_)) {
                remedy.detours.push(self.detour.clone());
            }
        }
        blockers.push(Blocker { object: object.id(), ..self.blocker });
    }
}

pub async fn examine(case: &Case<'_>) -> Option<Stranded> {
    let name = Some(case.object.namespace()).filter(|name| !name.is_empty())?;
    // Someone who may not read the namespace learns of this from the dry run instead.
    let existing = read_namespace(case, name).await.ok()?;
    if existing.as_ref().is_some_and(|namespace| !is_recreated(namespace)) {
        return None;
    }
    Some(Box::pin(stranded(case, &case.object, existing)).await)
}

pub async fn stranded(probe: &Probe<'_>, object: &Object, existing: Option<Object>) -> Stranded {
    let name = object.namespace();
    let mut blocker =
        Blocker::new(Cause::MissingNamespace, object.id(), format!("is stranded: namespace {name} no longer exists"));
    if existing.is_some() {
        blocker.label = format!("namespace {name} was recreated by an earlier run, which did not finish");
    } else {
        blocker.note(Source::Related, "The namespace was forced away. Kubernetes refuses every change to what it left behind, even by a controller.");
    }
    let (contents, risks, price) = price_of_deleting(probe, name).await;
    let others: Vec<&Object> = contents.iter().filter(|other| other.uid() != object.uid()).collect();
    if !others.is_empty() {
        blocker.note(Source::Related, format!("Also stranded there: {}.", list(others)));
    }
    let namespace = existing.unwrap_or_else(|| Object {
        body: json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "annotations": {RECREATED_ANNOTATION: "true"}}}).into(),
        ..Object::from_meta(&ResourceType::of::<Namespace>(), Meta { name: name.into(), ..Meta::default() })
    });
    Stranded { blocker, detour: Detour::Namespace { namespace, risks, price } }
}

/// What is in a recreated namespace, and what it costs to delete that namespace again.
pub async fn price_of_deleting(probe: &Probe<'_>, name: &str) -> (Vec<Object>, Risks, Vec<String>) {
    let scan = probe.reader.contents(name).await;
    let is_default = |object: &Object| {
        matches!(
            (object.ty.kind.as_str(), object.name()),
            ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt")
        )
    };
    let contents: Vec<Object> = scan.objects.iter().filter(|object| !is_default(object)).cloned().collect();
    let standing: Vec<&Object> = contents.iter().filter(|object| !object.is_deleting()).collect();
    let (mut risks, mut price) = (Risks::new(), Vec::new());
    if !standing.is_empty() {
        risks.insert(Risk::Interrupt);
        price.push(format!("This also deletes what nobody has asked to delete: {}.", list(&standing)));
    }
    if standing.iter().any(|object| object.ty.is::<PersistentVolumeClaim>()) {
        risks.insert(Risk::DataLoss);
        price.push("The claims among them can take their volumes with them.".into());
    }
    if !probe.is_complete(&scan, name) {
        risks.extend([Risk::Interrupt, Risk::DataLoss]);
        price.push("This also deletes whatever could not be listed there, which may include claims.".into());
    }
    (contents, risks, price)
}
