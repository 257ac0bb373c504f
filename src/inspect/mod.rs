//! Typed answers about any object, being deleted or not. Nothing here judges.

mod case;
pub mod cleanup;
pub mod controller;
pub mod deployer;
pub mod helm;
pub mod holds;
pub mod job;
pub mod leftovers;
pub mod managers;
pub mod names;
pub mod nodes;
pub mod pods;
pub mod related;
pub mod signals;
pub mod storage;
pub mod sweep;
mod view;
pub mod webhooks;

pub use case::Case;
pub use sweep::{Sweep, select, sweep};
pub use view::{ClusterContext, Purpose, View, lack, why};
