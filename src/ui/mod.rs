//! What the user sees and answers.

pub mod render;
pub mod terminal;
