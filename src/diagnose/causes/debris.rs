//! An object whose namespace was forced away cannot be changed until that namespace exists again.

use std::rc::Rc;

use futures::FutureExt;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim};
use serde_json::json;

use crate::cluster::Read;
use crate::diagnose::case::Case;
use crate::diagnose::probe::{Probe, Survey, gaps};
use crate::model::{
    Action, Blocker, Cause, Command, Detour, Hold, Meta, Object, ObjectRef, RECREATED_ANNOTATION, ResourceType, Risk,
    Risks, Source, Unchecked,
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
    pub fn apply_to(mut self, blockers: &mut Vec<Blocker>, object: &Object) {
        for blocker in blockers.iter_mut() {
            // A delete is admitted without the namespace.
            if let Some(remedy) = blocker.remedy.as_mut().filter(|it| matches!(it.action, Action::RemoveFinalizers(_)))
            {
                remedy.detours.push(self.detour.clone());
                if blocker.hold == Hold::Stuck {
                    self.blocker.hold = Hold::Stuck;
                }
            }
        }
        blockers.insert(0, Blocker { object: object.id(), ..self.blocker });
    }
}

pub async fn examine(case: &Case<'_>) -> Option<Stranded> {
    let name = Some(case.object.namespace()).filter(|name| !name.is_empty())?;
    // Someone who may not read the namespace learns of this from the dry run instead.
    match read_namespace(case, name).await {
        Ok(None) => Some(Box::pin(stranded(case, &case.object)).await),
        _ => None,
    }
}

pub async fn stranded(probe: &Probe<'_>, object: &Object) -> Stranded {
    let name = object.namespace();
    let namespace = Object {
        body: json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "annotations": {RECREATED_ANNOTATION: "true"}}}).into(),
        ..Object::from_meta(&ResourceType::of::<Namespace>(), Meta { name: name.into(), ..Meta::default() })
    };
    let mut blocker =
        Blocker::new(Cause::MissingNamespace, object.id(), format!("is stranded: namespace {name} no longer exists"));
    blocker.summary = format!("its namespace {name} was forced away, so nothing can change it");
    blocker.note(Source::Related, "Until the namespace exists again, not even a controller can remove a finalizer.");
    blocker.advise(
        "Create the namespace again, so that controllers can finish. All that is stranded there comes back with it.",
        [Command::kubectl("create", &namespace.id())],
    );
    let price = Price::of(probe, name).await;
    if let Some(contents) = &price.contents {
        blocker.note(Source::Related, format!("Stranded there: {contents}."));
    }
    Stranded {
        blocker,
        detour: Detour::Namespace { namespace, risks: price.risks.clone(), price: price.lines.clone() },
    }
}

/// What it costs to delete a recreated namespace again.
#[derive(Default)]
pub struct Price {
    pub risks: Risks,
    pub lines: Vec<String>,
    /// Names what is in it, where that is more than one object.
    contents: Option<String>,
    unchecked: Vec<Unchecked>,
}

impl Price {
    /// Worked out once, however many objects are stranded there.
    pub async fn of(probe: &Probe<'_>, name: &str) -> Rc<Self> {
        let price =
            probe.namespace_prices.get(name.into(), || async { Rc::new(Self::work_out(probe, name).await) }).await;
        probe.extend_unchecked(price.unchecked.iter().cloned());
        price
    }

    async fn work_out(survey: &Survey<'_>, name: &str) -> Self {
        let scan = survey.reader.contents(name).await;
        let is_default = |object: &Object| {
            matches!(
                (object.ty.kind.as_str(), object.name()),
                ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt")
            )
        };
        let contents: Vec<&Object> = scan.objects.iter().filter(|object| !is_default(object)).collect();
        let standing: Vec<&Object> = contents.iter().copied().filter(|object| !object.is_deleting()).collect();
        let mut price = Self {
            contents: (contents.len() > 1).then(|| list(&contents)),
            unchecked: gaps(survey.reader, &scan, name),
            ..Self::default()
        };
        if !standing.is_empty() {
            price.risks.insert(Risk::Interrupt);
            price.lines.push(format!("This also deletes what nobody has asked to delete: {}.", list(&standing)));
        }
        if standing.iter().any(|object| object.ty.is::<PersistentVolumeClaim>()) {
            price.risks.insert(Risk::DataLoss);
            price.lines.push("The claims among them can take their volumes with them.".into());
        }
        if !price.unchecked.is_empty() {
            price.risks.extend([Risk::Interrupt, Risk::DataLoss]);
            price.lines.push("This also deletes whatever could not be listed there, which may include claims.".into());
        }
        if contents.iter().filter(|object| !object.meta.finalizers.is_empty()).count() > 1 {
            price.lines.push("The namespace stays Terminating while a finalizer holds anything in it.".into());
        }
        price
    }
}
