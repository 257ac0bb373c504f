//! What a run did, as it is stored. The first receipts had none of the optional fields.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::ResourceType;

pub const RECEIPT: &str = "receipt.json";
pub const FORMAT: &str = "unstick/v1";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    api_version: String,
    kind: String,
    #[serde(default)]
    tool_version: String,
    pub started: Option<Timestamp>,
    #[serde(default)]
    pub context: String,
    #[serde(default)]
    pub server: String,
    #[serde(flatten)]
    provenance: Option<Provenance>,
    /// The UID of `kube-system`, by which a rescue knows its cluster under another address.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cluster: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub targets: Option<Vec<Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rescues: Vec<Value>,
    /// By `KIND.GROUP`, the plural and the short names of the custom types, for `--history TYPE NAME`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub type_names: BTreeMap<String, Vec<String>>,
    /// As in the report.
    pub steps: Vec<Value>,
}

/// Who ran what.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Provenance {
    pub user: String,
    pub login: Option<String>,
    #[serde(default)]
    pub command: Vec<String>,
    #[serde(default)]
    pub connection: Vec<String>,
}

impl Receipt {
    pub fn new(context: &str, server: &str, provenance: &Provenance) -> Self {
        Self {
            api_version: FORMAT.into(),
            kind: "Receipt".into(),
            tool_version: env!("CARGO_PKG_VERSION").into(),
            started: Some(Timestamp::now()),
            context: context.into(),
            server: server.into(),
            provenance: Some(provenance.clone()),
            cluster: String::new(),
            targets: None,
            rescues: Vec::new(),
            type_names: BTreeMap::new(),
            steps: Vec::new(),
        }
    }

    pub fn note_type(&mut self, ty: &ResourceType) {
        if !ty.is_built_in() {
            let names = || [&ty.plural].into_iter().chain(&ty.short_names).cloned().collect();
            self.type_names.entry(format!("{}.{}", ty.kind, ty.group)).or_insert_with(names);
        }
    }
}
