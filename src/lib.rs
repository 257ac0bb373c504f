//! `kubectl unstick`: explains why a Kubernetes object hangs in Terminating, and releases it safely.
//!
//! The interface is the command line and its JSON report. The library exposes only the entry point.

mod catalog;
mod change_lock;
mod cli;
mod client;
mod diagnose;
mod error;
mod forecast;
mod history;
mod impact;
mod inspect;
mod interrupt;
mod mask;
mod model;
mod output;
mod release;
mod rescue;
mod text;

pub use cli::run;
