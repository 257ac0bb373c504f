//! The metadata of many types, and which types could not be read.

use std::collections::HashMap;
use std::rc::Rc;

use super::failure::Failure;
use crate::model::{Object, ResourceType};

#[derive(Debug, Default)]
pub struct Scan {
    pub objects: Vec<Object>,
    pub failures: Vec<(Rc<ResourceType>, Failure)>,
    /// Positions in `objects`, by owner UID.
    dependents: HashMap<String, Vec<usize>>,
    positions: HashMap<String, usize>,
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
        Self { objects, failures, dependents, positions }
    }

    pub fn with_uid(&self, uid: &str) -> Option<&Object> {
        self.positions.get(uid).map(|position| &self.objects[*position])
    }

    pub fn dependents_of(&self, uid: &str) -> impl Iterator<Item = &Object> {
        self.dependents.get(uid).into_iter().flatten().map(|position| &self.objects[*position])
    }
}
