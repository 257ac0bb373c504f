//! The types that a cluster has.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::model::{Json, Object, ResourceType};

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// In kubectl's order of preference: the core group first, and each group's preferred version first.
    pub types: Vec<Rc<ResourceType>>,
    pub failed: Vec<FailedGroup>,
}

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct FailedGroup {
    pub group: String,
    pub version: String,
    pub why: String,
}

impl FailedGroup {
    /// Stands for all the groups that a dump may lack.
    pub(super) fn any(why: String) -> Self {
        Self { group: "*".into(), version: String::new(), why }
    }

    pub fn is_any(&self) -> bool {
        self.group == "*"
    }
}

impl Discovery {
    /// For when all the types are known.
    pub(super) fn with_unique_types_marked(mut self) -> Self {
        let mut groups: HashMap<String, HashSet<String>> = HashMap::new();
        let names = |ty: &ResourceType| [ty.kind.to_lowercase(), ty.plural.clone()];
        for ty in &self.types {
            for name in names(ty).into_iter().chain(ty.short_names.iter().cloned()) {
                groups.entry(name).or_default().insert(ty.group.clone());
            }
        }
        for ty in self.types.iter_mut().filter(|ty| !ty.is_built_in()) {
            Rc::make_mut(ty).is_unique = names(ty).iter().all(|name| groups[name].len() == 1);
        }
        self
    }

    /// Every type that can be left behind, once. Events are left out: they hold nothing and expire.
    pub fn stored(&self) -> impl Iterator<Item = &Rc<ResourceType>> {
        let is_event = |ty: &ResourceType| ty.plural == "events" && ty.is_built_in();
        self.types.iter().filter(move |ty| ty.stored && !ty.secondary && !is_event(ty))
    }

    /// By the name that RBAC uses, such as `volumesnapshots.snapshot.storage.k8s.io`.
    pub fn named(&self, qualified: &str) -> Option<&Rc<ResourceType>> {
        let (plural, group) = qualified.split_once('.').unwrap_or((qualified, ""));
        self.types.iter().find(|ty| ty.plural == plural && ty.group == group)
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> Option<&Rc<ResourceType>> {
        self.types.iter().find(|ty| ty.kind == kind && ty.group == group)
    }

    pub fn failure_of(&self, group: &str) -> Option<&FailedGroup> {
        self.failed.iter().find(|failed| failed.group == group || failed.is_any())
    }

    pub(super) fn other_versions(&self, ty: &ResourceType) -> Vec<Rc<ResourceType>> {
        let is_other =
            |other: &ResourceType| other.group == ty.group && other.plural == ty.plural && other.version != ty.version;
        self.types.iter().filter(|other| is_other(other)).cloned().collect()
    }
}

/// The instances' type by the CRD's own spec, for when discovery lacks it. None if it serves no version.
pub fn defined_type(crd: &Object) -> Option<Rc<ResourceType>> {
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
