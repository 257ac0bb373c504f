//! The objects that go with a deletion, and what brings each of them along.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::object::{Object, ObjectRef};

/// How sure it is that an object goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grade {
    #[default]
    Will,
    /// It is within reach of a finalizer of unknown effect.
    May,
}

/// How an object stands in the inventory of a manager, whose controller deletes it while the manager is still there.
#[derive(Clone)]
pub struct Managed {
    /// Its UID.
    pub manager: String,
    /// The highest goes first.
    pub order: i64,
    /// The manager goes on only once it has gone.
    pub is_awaited: bool,
}

#[derive(Clone, Default)]
pub struct Lineage {
    /// By UID, nearest first.
    objects: IndexMap<String, Object>,
    by_name: HashMap<(String, String, String), String>,
    roots: HashSet<String>,
    parents: HashMap<String, Vec<String>>,
    managed: HashMap<String, Managed>,
}

/// Its contents go as soon as its own deletion begins, and it waits for them. Any other object goes before its dependents.
pub fn is_container(object: &Object) -> bool {
    object.ty.is::<Namespace>() || object.ty.is::<CustomResourceDefinition>()
}

impl Lineage {
    /// `parent` is the UID of what brings it along, or none if it is deleted by name.
    pub fn add(&mut self, object: &Object, parent: Option<&str>) {
        let uid = object.uid().to_owned();
        match parent {
            Some(parent) => self.parents.entry(uid.clone()).or_default().push(parent.into()),
            None => drop(self.roots.insert(uid.clone())),
        }
        self.by_name.insert((object.ty.qualified(), object.namespace().into(), object.name().into()), uid.clone());
        self.objects.entry(uid).or_insert_with(|| object.clone());
    }

    pub fn add_managed(&mut self, object: &Object, managed: Managed) {
        self.add(object, Some(&managed.manager));
        self.managed.entry(object.uid().into()).or_insert(managed);
    }

    pub fn managed(&self, uid: &str) -> Option<&Managed> {
        self.managed.get(uid)
    }

    /// The nearest manager that has it, or anything that brings it along, in its inventory.
    pub fn manager_above<'a>(&'a self, object: &'a Object) -> Option<&'a Object> {
        self.ancestry(object, |_| true).into_iter().find_map(|it| self.get(&self.managed(it.uid())?.manager))
    }

    pub fn is_pruned(&self, object: &Object) -> bool {
        self.manager_above(object).is_some()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.values()
    }

    pub fn get(&self, uid: &str) -> Option<&Object> {
        self.objects.get(uid)
    }

    pub fn named(&self, id: &ObjectRef) -> Option<&Object> {
        self.get(self.by_name.get(&(id.ty.qualified(), id.namespace.clone(), id.name.clone()))?)
    }

    pub fn has(&self, object: &Object) -> bool {
        self.objects.contains_key(object.uid())
    }

    pub fn is_root(&self, uid: &str) -> bool {
        self.roots.contains(uid)
    }

    pub fn parents(&self, uid: &str) -> impl Iterator<Item = &Object> {
        self.parents.get(uid).into_iter().flatten().filter_map(|parent| self.get(parent))
    }

    /// The object and all that brings it along, as far as `may_pass` allows.
    pub fn ancestry<'a>(&'a self, object: &'a Object, may_pass: impl Fn(&Object) -> bool) -> Vec<&'a Object> {
        self.climb(object, |_, parent| may_pass(parent))
    }

    /// `may_pass` gets the UID of the child, and the parent.
    fn climb<'a>(&'a self, object: &'a Object, may_pass: impl Fn(&str, &Object) -> bool) -> Vec<&'a Object> {
        let mut line = IndexMap::from([(object.uid(), object)]);
        let mut position = 0;
        while let Some((uid, _)) = line.get_index(position) {
            let parents: Vec<&Object> = self.parents(uid).filter(|parent| may_pass(uid, parent)).collect();
            line.extend(parents.into_iter().map(|parent| (parent.uid(), parent)));
            position += 1;
        }
        line.into_values().collect()
    }

    /// The object, and all that would take it away while `holder` is still there.
    pub fn takers<'a>(&'a self, object: &'a Object, holder: &Object) -> Vec<&'a Object> {
        let above = Vec::from_iter(self.ancestry(holder, |_| true).into_iter().filter_map(|it| self.managed(it.uid())));
        let is_later =
            |own: &Managed| above.iter().any(|it| it.is_awaited && it.manager == own.manager && it.order > own.order);
        self.climb(object, |child, parent| match self.managed(child).filter(|it| it.manager == parent.uid()) {
            Some(own) => !is_later(own),
            None => parent.uid() != holder.uid() || is_container(holder),
        })
    }

    /// Whether `object` goes, and nothing makes it wait until `holder` has gone.
    pub fn may_go_before(&self, object: &Object, holder: &Object) -> bool {
        self.has(object)
            && object.uid() != holder.uid()
            && self.takers(object, holder).iter().any(|it| self.is_root(it.uid()))
    }
}
