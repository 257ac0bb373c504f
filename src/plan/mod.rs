//! Turns a tree of blockers into ordered, priced steps, and each step into its request. Pure.

mod detours;
mod json;
mod moves;
mod price;
mod request;
mod sequence;
mod step;

pub use detours::brackets;
pub use json::StepJson;
pub use moves::{Move, StepKey, moves, repairs};
pub use price::risk;
pub use request::{Pin, commands, is_achieved, request, undo};
pub use sequence::{priced_brackets, with_detours};
pub use step::{Step, intents};

#[cfg(test)]
pub mod tests;
