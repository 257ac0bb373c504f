//! The differential test: the real kubectl and the plugin run on the same set-up, and must both reach the same
//! cluster, user and namespace, or both fail. The API server's audit log is the witness.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod certificates;
mod servers;
mod setup;

mod exec_plugins;
mod files;
mod flags;
mod in_cluster;
mod logins;
mod oidc;
mod routes;
mod tls;
