//! An object whose namespace was forced away cannot be changed until that namespace exists again.

use std::rc::Rc;

use k8s_openapi::api::core::v1::Namespace;
use serde_json::json;

use crate::diagnose::obstacle::Obstacle;
use crate::inspect::View;
use crate::model::{
    Action, Blocker, Cause, Command, Evidence, Hold, Lock, Meta, Object, ObjectRef, RECREATED_ANNOTATION, ResourceType,
    Source, TemporaryChange,
};
use crate::text::words::list;

pub struct Stranded {
    object: ObjectRef,
    company: Rc<Company>,
}

/// Names what is stranded in a namespace, where that is more than one object.
struct Company(Option<String>);

#[derive(strum::IntoStaticStr)]
enum Finding {
    Unchangeable,
}

impl Stranded {
    /// Someone who may not read the namespace learns of this from the dry run instead.
    pub async fn gather(view: &View<'_>, object: &Object) -> Option<Self> {
        let is_missing = object.ty.namespaced && matches!(view.namespace(object.namespace()).await, Ok(None));
        if is_missing { Some(Self::for_certain(view, object).await) } else { None }
    }

    pub async fn for_certain(view: &View<'_>, object: &Object) -> Self {
        let company = view.once(object.namespace(), async |view| {
            let scan = view.reader.contents(object.namespace()).await;
            view.is_complete(&scan, object.namespace());
            Company((scan.objects.len() > 1).then(|| list(&scan.objects)))
        });
        Self { object: object.id(), company: company.await }
    }

    pub fn obstacle(&self, locks: &[Blocker]) -> Obstacle {
        let needs_patch = |lock: &Blocker| {
            lock.hold == Hold::Stuck
                && lock.remedy.as_ref().is_some_and(|it| matches!(it.action, Action::RemoveFinalizers(_)))
        };
        self.as_obstacle(if locks.iter().any(needs_patch) { Hold::Stuck } else { Hold::Blameless })
    }

    pub fn as_obstacle(&self, hold: Hold) -> Obstacle {
        let name = &self.object.namespace;
        let metadata = json!({"name": name, "annotations": {RECREATED_ANNOTATION: "true"}});
        let namespace = Object {
            body: json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}).into(),
            ..Object::from_meta(&ResourceType::of::<Namespace>(), Meta { name: name.into(), ..Meta::default() })
        };
        let label = format!("is stranded: namespace {name} no longer exists");
        let blocker = Lock::new(self.object.clone(), Cause::MissingNamespace, Finding::Unchangeable, label)
            .culprit(name)
            .is(hold, format!("its namespace {name} was forced away, so nothing can change it"))
            .note(Source::Related, "Until the namespace exists again, not even a controller can remove a finalizer.")
            .evidence(self.company.0.as_ref().map(|all| Evidence::new(Source::Related, format!("Stranded there: {all}."))))
            .advise(
                "Create the namespace again, so that controllers can finish. All that is stranded there comes back with it.",
                [Command::kubectl("create", &namespace.id())],
            );
        Obstacle::passable(blocker, vec![TemporaryChange::Namespace(namespace)])
    }
}
