//! Typed answers about any object, being deleted or not, and the harms of an action on it. Nothing here judges.

pub mod abandoned;
pub mod backend;
mod backlog;
mod case;
pub mod cleanup;
pub mod contents;
pub mod controller;
pub mod dependents;
pub mod deployer;
pub mod drain;
pub mod evidence;
pub mod harms;
pub mod holds;
pub mod host;
pub mod job;
mod kin;
pub mod kubelet;
pub mod leads;
pub mod machine;
mod managers;
mod marker;
mod mentioned;
pub mod names;
pub mod oddity;
pub mod parts;
pub mod pods;
mod referrers;
pub mod storage;
mod sweep;
pub mod users;
mod view;
pub mod webhooks;

pub use case::Case;
pub use sweep::{Sweep, sweep};
pub use view::{Purpose, Survey, View, why};
