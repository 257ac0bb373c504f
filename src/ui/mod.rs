//! What the user sees and answers.

mod console;
pub mod render;
pub mod terminal;

pub use console::Console;
