//! The objects that bear on another: what it owns, names and is used by.

pub mod cleanup_job;
pub mod contents;
pub mod dependents;
mod descendants;
mod edge;
mod edges;
mod group_objects;
pub mod inventory;
pub mod managers;
pub mod marker;
pub mod references;
mod selection;
pub mod troubled_pods;
pub mod users;
pub mod within_reach;

pub use edge::{Edge, State, Via};
pub use edges::edges;
pub use group_objects::GroupObjects;
