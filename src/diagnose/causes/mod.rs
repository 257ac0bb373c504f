//! One file for each kind of cause.

pub mod admission;
mod api_service;
mod backend;
pub mod claim;
mod contents;
pub mod conversion;
pub mod crd;
pub mod debris;
pub mod finalizer;
pub mod job;
pub mod juju;
pub mod namespace;
pub mod node;
pub mod owners;
pub mod pod;
pub mod service_cidr;
pub mod snapshot;
pub mod unfinished;
pub mod users;
pub mod volume;
mod webhooks;
