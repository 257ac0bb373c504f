//! Turns diagnoses and steps into text, JSON and YAML. Pure: nothing here reads or prints.

mod advice;
mod at_risk;
mod closing;
mod explanation;
mod forecast;
mod gauges;
mod history;
mod listing;
mod markdown;
mod page;
mod progress;
mod question;
mod refusal;
mod report;
mod shell;
mod steps;
mod style;
mod ticket;
mod tree;

pub use closing::{closing, error};
pub use explanation::{explanation, heading, unchecked};
pub use forecast::{aside, forecast, forecast_headline};
pub use gauges::gauges;
pub use history::History;
pub use listing::listing;
pub use page::{Page, Tone};
pub use progress::{progress, saved};
pub use question::{Explanation, prompt};
pub use report::Report;
pub use style::{Shell, Style};
pub use tree::named;

#[cfg(test)]
mod tests;
