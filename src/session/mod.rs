//! The course of a run: look, rehearse, ask, check again, have the steps applied, and wait.

mod consent;
mod item;
mod look;
mod offer;
mod options;
mod pricing;
mod reconsider;
mod rehearse;
mod release;
mod run;
mod setting;
mod target;
mod ui;

pub use item::Item;
pub use options::{DryRun, Options};
pub use release::Conclusion;
pub use setting::Session;
pub use ui::{Busy, Task, Ui};
