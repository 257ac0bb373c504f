//! A release in words, and as a report. Pure: nothing here reads or prints.

mod advice;
mod at_risk;
mod closing;
pub mod explanation;
pub mod gauges;
mod listing;
pub mod progress;
mod question;
mod refusal;
mod report;
mod steps;
mod tree;

pub use closing::closing_screen;
pub use explanation::{explanation, summary};
pub use gauges::gauges;
pub use listing::listing_screen;
pub use progress::{progress, saved};
pub use question::{Explanation, prompt};
pub use report::report_of;

#[cfg(test)]
mod tests;
