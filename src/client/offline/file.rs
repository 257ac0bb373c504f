//! The format of a recording. `docs/afterwards.md` describes it, and later releases must go on reading it.

use std::collections::HashMap;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::Failure;
use crate::client::discovery::FailedGroup;

pub const VERSION: &str = "unstick/v1";
pub const KIND: &str = "Recording";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct File {
    pub api_version: String,
    pub kind: String,
    pub tool_version: String,
    pub time: Timestamp,
    pub context: String,
    /// That of the command line. Empty for all of them.
    pub namespace: Option<String>,
    /// Each with its `apiVersion`, `kind`, `namespace` and `name`.
    pub targets: Vec<Value>,
    /// The name of the release whose objects those are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub helm_release: Option<String>,
    pub minor_version: Option<u32>,
    pub objects: Vec<Value>,
    /// Those of which only the metadata was read.
    pub outlines: Vec<Value>,
    pub logs: Vec<Log>,
    /// By request. Without it, the file has every object of its `types`.
    pub reads: Option<IndexMap<String, Answer>>,
    pub types: Vec<Type>,
    pub failed_groups: Vec<FailedGroup>,
    /// Only in a recording that was made from a dump.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubts: Option<Doubts>,
    #[serde(skip_serializing)]
    pub failures: Vec<Rule>,
    /// If it is there, all other rights are granted.
    #[serde(skip_serializing)]
    pub denied: Option<Vec<Denied>>,
}

/// What a dump does not show, beyond the reads that fail on it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Doubts {
    /// It does not say when it was made.
    pub is_timeless: bool,
    /// By UID, what an object that was trimmed lacks: "its spec".
    pub lacks: HashMap<String, String>,
}

/// What an answer has beyond the objects. All empty for a read that succeeded.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Of a question or a dry run.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub reply: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Type {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub short_names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// It cannot be both listed and deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub transient: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub guessed: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Log {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    /// None for a log that stands for both the container's runs.
    pub previous: Option<bool>,
    pub text: String,
}

/// How the server answers the requests that match. An empty `verbs` or `resources` matches all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default)]
    pub verbs: Vec<String>,
    /// As RBAC names them.
    #[serde(default)]
    pub resources: Vec<String>,
    pub version: Option<String>,
    pub name: Option<String>,
    /// Of a list; empty for one across all namespaces.
    pub namespace: Option<String>,
    pub code: u16,
    pub message: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Denied {
    pub user: String,
    pub verbs: Vec<String>,
    pub resources: Vec<String>,
}

/// How requests are spelled in `reads`.
pub mod keys {
    use crate::client::{Access, Query};
    use crate::model::{Object, ObjectRef, ResourceType, Write};

    pub const READINESS: &str = "get /readyz";

    pub fn get(ty: &ResourceType, id: &ObjectRef) -> String {
        format!("get {}", ty.object_path(&id.namespace, &id.name))
    }

    pub fn release(record: &ObjectRef) -> String {
        format!("the release in {}", record.path())
    }

    pub fn list(ty: &ResourceType, query: &Query) -> String {
        let marks = [
            query.metadata_only.then(|| "metadata".into()),
            query.deleting_only.then(|| "deleting".into()),
            query.at_most.map(|most| format!("first {most}")),
            Some(query.sieve.clone()).filter(|sieve| !sieve.is_empty()),
        ];
        let marks: String = marks.into_iter().flatten().map(|mark| format!(", {mark}")).collect();
        format!("list {}{marks}", query.path(ty, &[]).trim_end_matches('?'))
    }

    pub fn log(pod: &Object, container: &str, previous: bool) -> String {
        format!("log {} {container}{}", pod.id().path(), if previous { ", previous" } else { "" })
    }

    pub fn review(access: &Access) -> String {
        format!("may {} {} {} in {}", access.user, access.verb, access.qualified(), access.namespace)
    }

    pub fn delisting(ty: &ResourceType) -> String {
        format!("is {} gone from discovery", ty.qualified())
    }

    pub fn dry_run(write: &Write) -> String {
        format!("dry-run {} {}", write.method, write.path)
    }
}
