//! Judges a deletion that nobody has made yet: what would hang, what would be lost, and the safe order.

mod callers;
mod finalizers;
mod findings;
mod model;
mod outlook;
mod run;
mod screen;
mod waits;
mod waves;

pub use run::work_out;
pub use screen::{aside, forecast_headline, forecast_json, forecast_screen};
pub use waves::waves;
