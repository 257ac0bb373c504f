//! Turns diagnoses and steps into text, JSON and YAML. Pure: nothing here reads or prints.

mod closing;
mod explanation;
mod listing;
mod page;
mod report;
mod shell;
mod steps;
mod style;
mod tree;

pub use closing::{closing, error, progress, saved};
pub use explanation::{explanation, heading};
pub use listing::listing;
pub use report::Report;
pub use style::{Shell, Style};

#[cfg(test)]
mod tests;
