//! Keeps what a deletion under way would destroy, and brings back what can come back. `run.rs` has its course.

mod apply;
mod bodies;
mod checkpoint;
mod commands;
mod controllers;
mod doom;
mod dry_run;
mod hazards;
mod inventory;
mod namespace;
mod next_steps;
mod plan;
mod pruning;
mod rebuild;
mod receipt;
mod report;
mod resume;
mod route;
mod run;
mod screen;
mod siblings;
mod stored;
mod target;
mod trail;
mod verify;
mod way_back;
mod writes;

pub use apply::Rescuer;
pub use receipt::for_history;
pub use report::{closing, report_fields};
pub use run::{Rescued, Selection};
