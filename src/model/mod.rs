//! The values that flow from diagnosis through the plan to the report.

mod blocker;
mod command;
#[cfg(test)]
pub mod fixtures;
mod object;
mod report;
mod resource;
mod step;

pub use blocker::{Advice, Blocker, Cause, Evidence, Hold, Source, lead};
pub use command::{Command, Word};
pub use object::{Json, Meta, Object, ObjectRef};
pub use report::{Diagnosis, Item, Outcome, Unchecked, Verdict};
pub use resource::{ResourceType, escape};
pub use step::{Action, Detour, Leftover, Remedy, Risk, Risks, Status, Step, StepKey, Write};

/// Starts the name of every match condition that this tool adds to a webhook.
pub const EXEMPTION_PREFIX: &str = "kubectl-unstick/";
/// Marks a namespace that exists only so that its stranded objects can be released.
pub const RECREATED_ANNOTATION: &str = "kubectl-unstick/recreated";

/// A short hash that stays the same across runs, platforms and releases (FNV-1a).
pub fn short_hash(text: &str) -> String {
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

/// Groups items by key, in order of first appearance.
pub fn group_by<T, K: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: indexmap::IndexMap<K, Vec<T>> = indexmap::IndexMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}
