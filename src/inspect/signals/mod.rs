//! Finds a controller's error wherever it was put, its signs of progress, and what would leak.

mod cloud;
pub mod denial;
pub mod events;
pub mod explain;
mod fault;
mod log_line;
pub mod logs;
pub mod remarks;
pub mod status;
mod timing;
mod wording;

pub use cloud::Explanation;
pub use fault::{Activity, Fault, Remark};
pub use wording::{is_about_deletion, is_waiting, mentions, quote, with_reason};
