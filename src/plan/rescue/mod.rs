//! Plans a rescue, and derives its requests and its commands. Pure.

mod commands;
mod copies;
mod route;
mod writes;

pub use commands::{describe, measure_commands, measure_json, way_back};
pub use copies::{REBUILD_FILE, pod_of, rebuild_list};
pub use route::rescue;
pub use writes::{Next, creation, next, policy_of};
