//! `kubectl unstick`: explains why a Kubernetes object hangs in Terminating, and releases it safely.
//!
//! The interface is the command line and its JSON report. The library exposes only the entry point.

mod apply;
mod catalog;
mod cli;
mod cluster;
mod connect;
mod diagnose;
mod duration;
mod error;
mod facts;
mod in_use;
mod interrupt;
mod mask;
mod model;
mod plan;
mod printable;
mod rescue;
mod session;
mod text_file;
mod ui;
mod words;
mod yaml;

pub use cli::run;
