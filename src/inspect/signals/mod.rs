//! What has been said about an object: in events, in its status, and in its controller's log.

mod cloud;
pub mod denial;
pub mod events;
mod explain;
mod log_entry;
pub mod logs;
mod signal;
pub mod status;
mod weigh;
mod wording;

pub use explain::{Explanation, recreate};
pub use signal::{FRESH, Severity, Signal};
pub use weigh::Signals;
pub use wording::{Tone, mentions, quote, quoting, with_reason};
