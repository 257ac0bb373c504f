//! Tests of the lab itself: the other tests prove nothing if it cannot see a write or inject a fault.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod assets;
mod control_plane;
mod proxies;
mod running;
