//! Backups and receipts: writing them, and reading them back.

mod backup;
mod past_run;
mod receipt;
mod screen;

pub use backup::{Backup, file_name, write_private};
pub use past_run::PastRun;
pub use receipt::{Provenance, Receipt};
pub use screen::History;
