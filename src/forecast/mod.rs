//! Judges a deletion that nobody has made yet: what would hang, what would be lost, and the safe order.

mod callers;
mod denials;
mod finalizers;
mod findings;
mod helm;
mod keep;
mod model;
mod outlook;
mod report;
mod run;
mod screen;
mod summary;
mod waits;
mod waves;

pub use helm::HelmUninstall;
pub use model::Gate;
pub use report::forecast_json;
pub use run::work_out;
pub use screen::{aside, forecast_screen};
pub use summary::forecast_headline;
