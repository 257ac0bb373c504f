//! A cluster behind its API server.

pub mod discover;
pub mod list;
pub mod request;
pub mod transport;
pub mod watch;
