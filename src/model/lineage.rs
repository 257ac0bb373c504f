//! The objects that go with a deletion, and what brings each of them along.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::object::{Object, ObjectRef};

#[derive(Default)]
pub struct Lineage {
    /// By UID, nearest first.
    objects: IndexMap<String, Object>,
    by_name: HashMap<(String, String, String), String>,
    roots: HashSet<String>,
    parents: HashMap<String, Vec<String>>,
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
        let mut line = IndexMap::from([(object.uid(), object)]);
        let mut position = 0;
        while let Some((uid, _)) = line.get_index(position) {
            let parents: Vec<&Object> = self.parents(uid).filter(|parent| may_pass(parent)).collect();
            line.extend(parents.into_iter().map(|parent| (parent.uid(), parent)));
            position += 1;
        }
        line.into_values().collect()
    }

    /// Whether `object` goes, and nothing makes it wait until `holder` has gone.
    pub fn may_go_before(&self, object: &Object, holder: &Object) -> bool {
        let line = || self.ancestry(object, |it| it.uid() != holder.uid() || is_container(holder));
        self.has(object) && object.uid() != holder.uid() && line().iter().any(|it| self.is_root(it.uid()))
    }
}
