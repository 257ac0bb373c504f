//! The values that flow from the facts through the plan to the report.

mod action;
mod blocker;
mod body;
mod command;
mod diagnosis;
mod evidence;
mod grouping;
mod harm;
mod key;
mod lineage;
pub mod manifest;
mod object;
mod outcome;
mod resource;
mod risk;

pub use action::{
    Action, EVENT_SOURCE, EXEMPTION_PREFIX, OUT_OF_SERVICE, RECREATED_ANNOTATION, RESTARTED_AT, Remedy, Subject,
    TemporaryChange, Write, restarted_at,
};
pub use blocker::{Blocker, Hold, Lock, lead, shape};
pub use body::Body;
pub use command::{Command, Word};
pub use diagnosis::{DataAtRisk, Diagnosis, Unchecked, Verdict};
pub use evidence::{Advice, Evidence, Source, Summary};
pub use grouping::{DIGEST_LENGTH, digest, group_by, short_hash};
pub use harm::{Affected, Harm, HarmKind, Harms, Intent, Leftover, Stake};
pub use key::Cause;
pub use lineage::{Grade, Lineage, Managed, is_container};
pub use object::{Json, Meta, Object, ObjectRef, invented_uid, unique};
pub use outcome::{Outcome, Status};
pub use resource::{ResourceType, escape, group_of};
pub use risk::{Risk, Risks};

#[cfg(test)]
pub mod fixtures;
