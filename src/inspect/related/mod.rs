//! The objects that bear on another: what it owns, names and is used by.

pub mod contents;
pub mod dependents;
pub mod descendants;
pub mod group_objects;
pub mod leads;
pub mod marker;
mod mentioned;
pub mod oddity;
pub mod references;
pub mod referrers;
pub mod users;
