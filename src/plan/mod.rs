//! Turns a tree of blockers into ordered, priced steps, and each step into its request. Pure.

mod detours;
mod json;
mod moves;
mod price;
mod request;
mod sequence;
mod step;
mod waves;

pub use detours::brackets;
pub use json::{NAMES_IN_SENTENCE, StepJson};
pub use moves::{Move, StepKey, moves, repairs};
pub use price::risk;
pub use request::{Pin, commands, commands_for, is_achieved, remove, request, test, undo};
pub use sequence::{priced_brackets, with_detours};
pub use step::{Step, intents};
pub use waves::waves;

#[cfg(test)]
pub mod tests;
