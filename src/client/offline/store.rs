//! The objects of a snapshot, by type, namespace and name.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value;

use super::shelf::{Shelf, Slot};
use crate::model::{Body, Meta, Object, ResourceType};

/// A group and a kind.
pub type Kind = (String, String);

pub enum Content {
    Tree(Rc<Value>),
    /// With whether its values have been given to the mask.
    Shelved(Slot, Cell<bool>),
}

pub struct Entry {
    pub meta: Rc<Meta>,
    pub content: Content,
    /// Otherwise only its metadata counts.
    pub is_whole: bool,
}

#[derive(Default)]
struct OfType {
    entries: IndexMap<(String, String), Entry>,
    /// Positions in `entries`.
    by_namespace: HashMap<String, Vec<usize>>,
}

#[derive(Default)]
pub struct Store {
    types: HashMap<Kind, OfType>,
    pub shelf: Shelf,
}

pub fn kind_of(ty: &ResourceType) -> Kind {
    (ty.group.clone(), ty.kind.clone())
}

impl Store {
    /// In place of any of that name.
    pub fn insert(&mut self, kind: Kind, entry: Entry) {
        let (all, namespace) = (self.types.entry(kind).or_default(), entry.meta.namespace.clone());
        if let (position, None) = all.entries.insert_full((namespace.clone(), entry.meta.name.clone()), entry) {
            all.by_namespace.entry(namespace).or_default().push(position);
        }
    }

    /// With its position among those of its type.
    pub fn find(&self, kind: &Kind, namespace: &str, name: &str) -> Option<(usize, &Entry)> {
        let found = self.types.get(kind)?.entries.get_full(&(namespace.to_owned(), name.to_owned()));
        found.map(|(position, _, entry)| (position, entry))
    }

    /// An empty namespace means all of them.
    pub fn within(&self, kind: &Kind, namespace: &str) -> Vec<&Entry> {
        let Some(all) = self.types.get(kind) else { return Vec::new() };
        match namespace {
            "" => all.entries.values().collect(),
            _ => all.by_namespace.get(namespace).into_iter().flatten().map(|at| &all.entries[*at]).collect(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (&Kind, &Entry)> {
        self.types.iter().flat_map(|(kind, all)| all.entries.values().map(move |entry| (kind, entry)))
    }

    /// Those that it has objects in.
    pub fn namespaces(&self) -> BTreeSet<&str> {
        self.types
            .values()
            .flat_map(|all| all.by_namespace.keys())
            .map(String::as_str)
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// For a look at its fields that nobody else gets.
    pub fn body(&self, entry: &Entry) -> Body {
        match &entry.content {
            Content::Tree(tree) => Body::Tree(tree.clone()),
            Content::Shelved(slot, _) => Body::Text(self.shelf.get(*slot), OnceCell::new()),
        }
    }

    pub fn object(&self, ty: &Rc<ResourceType>, entry: &Entry) -> Object {
        let body = self.body(entry);
        if matches!(&entry.content, Content::Shelved(_, is_learnt) if !is_learnt.replace(true)) {
            // The clone takes the parsed tree away with it.
            crate::mask::learn(ty, &body.clone());
        }
        Object { ty: ty.clone(), meta: entry.meta.clone(), body }
    }
}
