//! One file for each kind of lock, with its facts, its findings and its wording.

pub mod admission;
mod api_service;
pub mod attachment;
mod broken_webhooks;
pub mod claim;
mod contents;
pub mod conversion;
pub mod crd;
pub mod finalizer;
pub mod foreground;
pub mod helm;
mod in_use;
pub mod job;
pub mod juju;
pub mod namespace;
pub mod node;
pub mod orphan;
pub mod pod;
pub mod snapshot;
pub mod stranded;
pub mod unexplained;
pub mod unfinished;
pub mod users;
pub mod volume;
