//! The writing handle.

use std::rc::Rc;

use serde_json::Value;

use super::live::request;
use super::offline::keys;
use super::{Failure, Read, Source};
use crate::model::Write;

pub struct Writer {
    source: Rc<Source>,
}

impl Writer {
    pub(super) fn new(source: Rc<Source>) -> Self {
        Self { source }
    }

    pub async fn send(&self, write: Write) -> Read<Value> {
        match &*self.source {
            Source::Live(transport, recorder) => {
                recorder.iter().for_each(|recorder| recorder.close());
                request::write(transport, write, false).await
            }
            Source::Snapshot(_) => Err(Failure::Unrecorded),
        }
    }

    /// Runs the write through authorization, admission and validation, and stores nothing. A snapshot may not know
    /// what the server would return.
    pub async fn rehearse(&self, write: Write) -> Read<Option<Value>> {
        match &*self.source {
            Source::Live(transport, recorder) => {
                let (key, result) = (keys::dry_run(&write), request::write(transport, write, true).await);
                recorder.iter().for_each(|it| _ = it.answer(key.clone(), self.source.now(), &result, Value::clone));
                result.map(Some)
            }
            Source::Snapshot(snapshot) => snapshot.rehearse(&write),
        }
    }
}
