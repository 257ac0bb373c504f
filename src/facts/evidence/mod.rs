//! Finds a controller's error wherever it was put, its signs of progress, and what would leak.

mod cloud;
pub mod events;
pub mod explain;
mod fault;
pub mod leaks;
pub mod logs;
pub mod references;
pub mod status;
mod timing;
mod wording;

pub use cloud::Explanation;
pub use fault::{Activity, Fault};
pub use wording::{mentions, quote, with_reason};
