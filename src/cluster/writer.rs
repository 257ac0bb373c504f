//! The writing handle.

use std::rc::Rc;

use http::Method;
use serde_json::Value;

use super::Read;
use super::transport::{Call, Transport};
use crate::model::Write;

pub struct Writer {
    transport: Rc<Transport>,
}

impl Writer {
    pub(super) fn new(transport: Rc<Transport>) -> Self {
        Self { transport }
    }

    pub async fn send(&self, write: Write) -> Read<Value> {
        self.call(write, "").await
    }

    /// Runs the write through authorization, admission and validation, and stores nothing.
    pub async fn rehearse(&self, mut write: Write) -> Read<Value> {
        // A delete that has a body takes its options from there, and ignores the query.
        if write.method == Method::DELETE {
            write.body["dryRun"] = ["All"].into();
        }
        self.call(write, "&dryRun=All").await
    }

    async fn call(&self, write: Write, options: &str) -> Read<Value> {
        // An old server drops match conditions. The reply shows that, so its warning would only confuse.
        let (content_type, validation) = match write.method {
            Method::PATCH => ("application/json-patch+json", "&fieldValidation=Ignore"),
            _ => ("application/json", ""),
        };
        let call = Call {
            method: write.method,
            body: Some((content_type, write.body.to_string().into_bytes())),
            ..Call::get(format!("{}?fieldManager=kubectl-unstick{validation}{options}", write.path))
        };
        Ok(serde_json::from_slice(&self.transport.send(&call).await?)?)
    }
}
