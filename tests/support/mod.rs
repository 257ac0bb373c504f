//! The test lab: real control planes, and ways to set them up, disturb them and run the plugin on them.
//!
//! A test binary includes it with `#[path = "../support/mod.rs"] mod support;`. `tests/harness` uses every part.

// Each test binary uses a different part.
#![allow(dead_code, unused_imports)]

mod admin;
mod audit;
mod delay_proxy;
mod disks;
mod fault_proxy;
mod fixtures;
mod invocation;
mod lab;
mod net;
mod outcome;
pub mod schema;
mod terminal;
mod users;
mod wait;
mod webhook;

pub use admin::{ApiError, Target};
pub use audit::AuditedRequest;
pub use delay_proxy::DelayProxy;
pub use disks::Disk;
pub use fault_proxy::{Fault, FaultProxy, ProxiedRequest};
pub use fixtures::{Crd, unique};
pub use invocation::{Home, Invocation, PLUGIN, PwshArguments, Running};
pub use lab::{Lab, LabOptions, assets, repository};
pub use net::{Endpoint, FileServer, acceptor, crypto};
pub use outcome::{Outcome, files_under};
pub use terminal::Terminal;
pub use users::User;
pub use wait::{eventually, eventually_some, poll};
pub use webhook::Webhook;
