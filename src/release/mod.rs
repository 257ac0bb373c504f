//! The course of a run: look, dry-run, ask, check again, have the steps applied, and wait.

mod agenda;
pub mod apply;
mod consent;
mod console;
mod dry_run;
mod item;
pub mod keep;
mod look;
mod offer;
mod options;
pub mod plan;
mod pricing;
mod reconsider;
mod record;
mod repairs;
mod rounds;
mod run;
pub mod screen;
mod setting;
mod target;
mod topic;
mod ui;
mod unfold;

pub use console::Console;
pub use item::Item;
pub use options::{DryRun, Options};
pub use rounds::Conclusion;
pub use setting::Session;
pub use topic::Topic;
pub use ui::{Question, Task};
