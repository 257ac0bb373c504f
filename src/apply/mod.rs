//! Runs accepted steps in order, with a backup and a receipt. It neither prints nor diagnoses.

mod archive;
mod backup;
mod detour;
mod execute;
mod executed;
mod write;

pub use archive::PastRun;
pub use backup::{Backup, file_name, write_private};
pub use execute::{Execution, Progress, Supervisor};
pub use executed::{Batch, Executed};
pub use write::{Channel, Effect, rehearse};
