//! The writing handle.

use std::rc::Rc;

use serde_json::Value;

use super::failure::{Failure, Read};
use super::live::request;
use super::offline::{Recorder, keys};
use super::source::{Origin, Source};
use crate::model::Write;

pub struct Writer {
    source: Rc<Source>,
}

impl Writer {
    pub(super) fn new(source: Rc<Source>) -> Self {
        Self { source }
    }

    pub async fn send(&self, write: Write) -> Read<Value> {
        self.source.recorder().into_iter().for_each(Recorder::close);
        self.send_early(write).await
    }

    /// For a write that cannot wait for the first look, whose recording goes on.
    pub async fn send_early(&self, write: Write) -> Read<Value> {
        match &self.source.origin {
            Origin::Live(transport) => request::write(transport, write, false).await,
            Origin::Snapshot(_) => Err(Failure::Unrecorded),
        }
    }

    /// Runs the write through authorization, admission and validation, and stores nothing. A snapshot may not know
    /// what the server would return.
    pub async fn dry_run(&self, write: Write) -> Read<Option<Value>> {
        let (key, ty) = (keys::dry_run(&write), write.object.ty.clone());
        let result = match &self.source.origin {
            Origin::Live(transport) => request::write(transport, write, true).await.map(Some),
            Origin::Snapshot(snapshot) => snapshot.dry_run(&write),
        };
        if let (Some(recorder), Some(known)) = (self.source.recorder(), result.as_ref().map(Option::as_ref).transpose())
        {
            recorder.dry_run(key, ty, self.source.now(), &known.cloned().map_err(Clone::clone));
        }
        result
    }
}
