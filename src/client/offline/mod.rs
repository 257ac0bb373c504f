//! A cluster in files: a recording, a scene, or the output of kubectl.

pub mod dump;
mod file;
pub mod recorder;
pub mod snapshot;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::model::Json;
pub use file::keys;
pub use recorder::{Recorder, Subject};
pub use snapshot::Snapshot;

/// `now` is for files that do not say when they were made.
pub fn open(mut documents: Vec<Value>, now: Timestamp) -> Result<Snapshot, String> {
    let recordings =
        documents.iter().filter(|it| it.text("kind") == file::KIND && it.text("apiVersion").starts_with("unstick/"));
    match (recordings.count(), &mut documents[..]) {
        (0, _) => dump::read(documents, now),
        (1, [only]) if only.text("apiVersion") != file::VERSION => {
            Err(format!("its format, {}, is from a later release", only.text("apiVersion")))
        }
        (1, [only]) => Snapshot::of(file::File::deserialize(only.take()).map_err(|error| error.to_string())?, false),
        _ => Err("a recording must be given alone".into()),
    }
}
