//! Backups, receipts and Events: writing them, and reading receipts back.

mod backup;
mod events;
mod filter;
mod past_run;
mod receipt;
mod screen;
mod story;

pub use backup::{Backup, file_name, write_private};
pub use events::{Change, announce};
pub use filter::Filter;
pub use past_run::PastRun;
pub use receipt::{Provenance, Receipt};
pub use screen::History;
