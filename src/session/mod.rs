//! The course of a run: look, rehearse, ask, check again, have the steps applied, and wait.

mod agenda;
mod consent;
mod forecast;
mod item;
mod look;
mod offer;
mod options;
mod pricing;
mod reconsider;
mod rehearse;
mod release;
mod repairs;
mod run;
mod setting;
mod target;
mod testimony;
mod topic;
mod ui;
mod unfold;

pub use item::Item;
pub use options::{DryRun, Options};
pub use release::Conclusion;
pub use setting::Session;
pub use topic::Topic;
pub use ui::{Busy, Question, Task, Ui};
