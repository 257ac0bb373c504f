//! One thing that a deletion destroys for good.

use crate::model::{Object, ObjectRef};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    Will,
    /// It is within reach of a finalizer of unknown effect.
    May,
    /// What would tell could not be read.
    Unread,
}

#[derive(Debug, Clone)]
pub struct Destroyed {
    /// "disk", "load balancer".
    pub what: String,
    /// Empty where it is not known.
    pub id: String,
    pub object: ObjectRef,
    /// For a disk, whose `object` is its volume.
    pub claim: Option<ObjectRef>,
    pub is_data: bool,
    pub certainty: Certainty,
}

impl Destroyed {
    pub(super) fn unread(what: &str, object: &Object) -> Self {
        let (what, id) = (what.into(), String::new());
        Self { what, id, object: object.id(), claim: None, is_data: true, certainty: Certainty::Unread }
    }
}
