//! The metadata of many types, and which types could not be read.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::failure::Failure;
use crate::model::{Object, ResourceType, group_by};

#[derive(Debug, Default)]
pub struct Scan {
    pub objects: Vec<Object>,
    pub failures: Vec<(Rc<ResourceType>, Failure)>,
    /// Positions in `objects`, by owner UID.
    dependents: HashMap<String, Vec<usize>>,
    positions: HashMap<String, usize>,
    by_name: OnceCell<HashMap<String, Vec<usize>>>,
}

impl Scan {
    pub fn new(objects: Vec<Object>, failures: Vec<(Rc<ResourceType>, Failure)>) -> Self {
        let mut dependents: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, object) in objects.iter().enumerate() {
            for owner in &object.meta.owner_references {
                dependents.entry(owner.uid.clone()).or_default().push(position);
            }
        }
        let positions = objects.iter().map(|object| object.uid().to_owned()).zip(0..).collect();
        Self { objects, failures, dependents, positions, by_name: OnceCell::new() }
    }

    pub fn with_uid(&self, uid: &str) -> Option<&Object> {
        self.positions.get(uid).map(|position| &self.objects[*position])
    }

    /// In the order of `objects`.
    pub fn with_names(&self, names: &HashSet<&str>) -> Vec<&Object> {
        let index = self.by_name.get_or_init(|| {
            let groups = group_by(0..self.objects.len(), |position| self.objects[*position].name());
            groups.into_iter().map(|same| (self.objects[same[0]].name().to_owned(), same)).collect()
        });
        let positions: BTreeSet<usize> = names.iter().filter_map(|name| index.get(*name)).flatten().copied().collect();
        positions.into_iter().map(|position| &self.objects[position]).collect()
    }

    pub fn dependents_of(&self, uid: &str) -> impl Iterator<Item = &Object> {
        self.dependents.get(uid).into_iter().flatten().map(|position| &self.objects[*position])
    }
}
