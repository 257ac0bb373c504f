//! Turns a tree of blockers into ordered, priced steps, and each step into its request. Pure.

mod id;
mod json;
pub mod moves;
pub mod request;
mod sequence;
mod step;
mod temporary_changes;

pub use id::plan_id;
pub use json::{NAMES_IN_SENTENCE, StepJson};
pub use moves::{Move, StepKey, moves, repairs};
pub use request::{Pin, commands, commands_for, is_achieved, remove, request, test, undo};
pub use sequence::{priced_brackets, with_temporary_changes};
pub use step::{Step, intents};
pub use temporary_changes::brackets;

#[cfg(test)]
pub mod tests;
