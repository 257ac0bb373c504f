//! What was found in a dump, and what that does and does not show.

mod clock;
mod conclude;
mod coverage;
mod intake;
mod logs;
mod trimmed;

pub use conclude::{Extent, Findings};
pub use coverage::Proof;
pub use intake::{Batch, Dump, Provenance, Rejection};
pub use logs::Tail;
pub use trimmed::REDACTED;
