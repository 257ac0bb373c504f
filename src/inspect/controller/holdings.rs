//! The finalizers of many objects, with one search for the controller of each kind of them.

use std::rc::Rc;

use futures::future::join_all;

use super::state::Controller;
use crate::inspect::job::TRACKING;
use crate::inspect::related::contents::{CRD_FINALIZER, NAMESPACE_FINALIZER};
use crate::inspect::related::dependents::{FOREGROUND, ORPHAN};
use crate::inspect::storage::{CLAIM_PROTECTION, VOLUME_PROTECTION};
use crate::inspect::{Case, ClusterContext, View};
use crate::model::{Json, Object, Unchecked, group_by};

/// Each takes a search for its controller.
const MAX_HOLDINGS: usize = 500;

/// One finalizer on objects of one type in one namespace.
pub struct Holding {
    pub finalizer: String,
    pub objects: Vec<Object>,
    /// The first of them, whole if it could be read.
    pub example: Object,
    pub controller: Rc<Controller>,
    pub unchecked: Vec<Unchecked>,
}

pub struct Holdings {
    pub all: Vec<Holding>,
    /// Set where there are more than were searched.
    pub limit: Option<Unchecked>,
}

/// Its finalizers, but for those with which Kubernetes itself only waits.
pub fn cleanups(object: &Object) -> impl Iterator<Item = &str> {
    const WAITS: [&str; 7] =
        [FOREGROUND, ORPHAN, CLAIM_PROTECTION, VOLUME_PROTECTION, CRD_FINALIZER, NAMESPACE_FINALIZER, TRACKING];
    // Looking at the spec of any other object would parse it, and keep that tree.
    let in_spec = if object.ty.is_kind("", "Namespace") { object.texts("spec.finalizers") } else { Vec::new() };
    object.meta.finalizers.iter().map(String::as_str).chain(in_spec).filter(|name| !WAITS.contains(name))
}

impl Holdings {
    pub async fn of<'a>(cluster: &ClusterContext<'_>, objects: impl IntoIterator<Item = &'a Object>) -> Self {
        let pairs = objects.into_iter().flat_map(|object| cleanups(object).map(move |name| (object, name)));
        let alike = group_by(pairs, |(object, name)| (object.ty.path(object.namespace()), *name));
        let searches = alike.iter().take(MAX_HOLDINGS).map(async |same| {
            let (view, (first, name)) = (View::new(cluster), same[0]);
            let example = view.whole(first).await.ok().flatten().unwrap_or_else(|| first.clone());
            let case = Case { view: &view, object: &example };
            let controller = super::find(case, name).await;
            let objects = same.iter().map(|(object, _)| (*object).clone()).collect();
            Holding { finalizer: name.into(), objects, example, controller, unchecked: view.into_unchecked() }
        });
        let limit = (alike.len() > MAX_HOLDINGS).then(|| Unchecked {
            what: "the controllers of all finalizers".into(),
            why: format!("the search stops at {MAX_HOLDINGS}"),
        });
        Self { all: join_all(searches.map(Box::pin)).await, limit }
    }
}
