//! Runs accepted steps in order, with a backup and a receipt. It neither prints nor diagnoses.

mod execute;
mod executed;
mod temporary_change;
mod write;

pub use execute::{Execution, Progress, Supervisor};
pub use executed::{Batch, Executed};
pub use write::{Channel, Effect, dry_run};
