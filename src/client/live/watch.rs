//! Hears of deletions as they happen.

use std::collections::HashSet;

use http_body_util::BodyExt;
use kube::client::Body;
use serde_json::Value;

use super::request::METADATA;
use super::transport::{Call, MAX_REPLY_BYTES, Transport};
use crate::client::{Query, Read};
use crate::model::{Json, ResourceType};

pub struct Watch(Body);

impl Watch {
    /// `version` is empty for "from now, with what exists".
    pub async fn start(transport: &Transport, ty: &ResourceType, query: &Query, version: &str) -> Read<Self> {
        let path = query.path(ty, &[("watch", "true"), ("resourceVersion", version)]);
        transport.stream(&Call { accept: METADATA, ..Call::get(path) }).await.map(Self)
    }

    /// Returns true once it has seen each of these UIDs deleted, and false if the watch broke.
    pub async fn sees_deleted(mut self, mut awaited: HashSet<&str>) -> bool {
        let mut pending: Vec<u8> = Vec::new();
        while !awaited.is_empty() {
            let Some(Ok(frame)) = self.0.frame().await else { return false };
            pending.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            while let Some(end) = pending.iter().position(|byte| *byte == b'\n') {
                let event: Value = serde_json::from_slice(&pending[..end]).unwrap_or_default();
                pending.drain(..=end);
                if event.text("type") == "DELETED" {
                    awaited.remove(event.text("object.metadata.uid"));
                }
            }
            if pending.len() > MAX_REPLY_BYTES {
                return false;
            }
        }
        true
    }
}
