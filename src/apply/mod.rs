//! Runs accepted steps in order, with a backup and a receipt. It neither prints nor diagnoses.

mod archive;
mod backup;
mod detour;
mod execute;
mod executed;
mod rescue;
mod revival;
mod write;

pub use archive::PastRun;
pub use backup::{Backup, write_private};
pub use execute::{Execution, Progress, Supervisor};
pub use executed::{Batch, Executed};
pub use rescue::{Guardian, Rescuing, rehearse_return};
pub use write::{Channel, Effect, rehearse};
