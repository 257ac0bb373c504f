//! A release in words, and as a report. Pure: nothing here reads or prints.

mod advice;
mod at_risk;
mod closing;
mod explanation;
mod facts;
pub mod gauges;
mod headline;
mod listing;
pub mod progress;
mod question;
mod refusal;
mod report;
mod review;
mod steps;
mod tree;

pub use closing::closing_screen;
pub use explanation::{Said, explanation};
pub use gauges::gauges;
pub use headline::summary;
pub use listing::listing_screen;
pub use progress::{progress, saved};
pub use question::{Explanation, prompt};
pub use report::report_of;
pub use review::review;

#[cfg(test)]
mod tests;
