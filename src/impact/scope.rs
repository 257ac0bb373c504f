//! What the user has asked to be rid of, and what is known to wait for what.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::model::{Diagnosis, Hold, Object, ObjectRef};

#[derive(Default)]
pub struct Scope {
    targets: HashSet<String>,
    namespaces: HashSet<String>,
    types: HashSet<String>,
    /// By UID, the objects that a diagnosis found waiting for that one.
    waiting: HashMap<String, Vec<Object>>,
    /// By the UID of what a repair writes to, the objects that a diagnosis found waiting for that repair.
    served: HashMap<String, Vec<ObjectRef>>,
    pub(super) may_repair: bool,
}

impl Scope {
    /// `named` are the targets that were being deleted when the run began.
    pub fn of<'a>(named: &[ObjectRef], diagnoses: impl IntoIterator<Item = &'a Diagnosis>) -> Self {
        let mut scope = Self::default();
        for target in named {
            scope.targets.insert(target.uid.clone());
            if target.ty.is::<Namespace>() {
                scope.namespaces.insert(target.name.clone());
            } else if target.ty.is::<CustomResourceDefinition>() {
                scope.types.insert(target.name.clone());
            }
        }
        for diagnosis in diagnoses {
            for blocker in diagnosis.all_blockers() {
                for repair in blocker.repairs() {
                    scope.served.entry(repair.object.uid().to_owned()).or_default().push(blocker.object.clone());
                }
            }
            for chain in diagnosis.all_blockers().filter(|blocker| blocker.hold == Hold::Chain) {
                let Some(remedy) = &chain.remedy else { continue };
                for below in chain.below.iter().filter(|below| below.is_at_fault()) {
                    scope.waiting.entry(below.object.uid.clone()).or_default().push(remedy.object.clone());
                }
            }
        }
        scope
    }

    /// Where a repair may be applied, the whole cluster is searched for what it sets off.
    #[must_use]
    pub fn may_repair(self, may_repair: bool) -> Self {
        Self { may_repair, ..self }
    }

    pub(super) fn is_target(&self, object: &Object) -> bool {
        self.targets.contains(object.uid())
    }

    /// A namespace names its contents and a CRD its instances, but not what those own.
    pub(super) fn names(&self, object: &Object) -> bool {
        self.is_target(object) || self.names_all_in(object.namespace()) || self.types.contains(&object.ty.qualified())
    }

    pub(super) fn names_all_in(&self, namespace: &str) -> bool {
        self.namespaces.contains(namespace)
    }

    pub(super) fn served_by(&self, repaired: &Object) -> &[ObjectRef] {
        self.served.get(repaired.uid()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn waiting_for(&self, object: &Object) -> &[Object] {
        self.waiting.get(object.uid()).map_or(&[], Vec::as_slice)
    }
}
