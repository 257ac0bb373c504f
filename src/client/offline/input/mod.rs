//! Reads what `--from` names, as a stream and within fixed limits.

mod json;
mod layout;
mod lines;
mod meter;
mod remedy;
mod text;
mod walk;
mod yaml;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::file::{self, KIND, VERSION};
use super::snapshot::Snapshot;
use crate::error::{Error, Result};
use crate::model::Json;
use crate::text::yaml::{MAX_MEBIBYTES, manifests, read};
use meter::Meter;
pub use walk::Tally;
use walk::{MARK_BYTES, Walk, failed, is_an_archive, unreadable};

/// `-` stands for standard input. There is no tally of a recording.
pub fn open(paths: &[PathBuf], clock_offset: Duration) -> Result<(Snapshot, Option<Tally>)> {
    let meter = &Meter::default();
    let (mut walk, mut name) = (Walk::new(meter), String::new());
    for path in paths {
        let is_stdin = path == Path::new("-");
        name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        if name.contains("://") {
            return Err(unreadable(
                &name,
                Error::new("URLs are not fetched").hint("Download it, or pipe it in with --from -"),
            ));
        } else if !is_stdin && path.is_dir() {
            walk.folder(path)?;
            continue;
        }
        let fail = |error: io::Error| failed(&name, &error);
        let mut input = if is_stdin { stdin().map_err(fail)? } else { Box::new(File::open(path).map_err(fail)?) };
        meter.expect(path.metadata().map_or(0, |it| it.len())).map_err(fail)?;
        let mut start = Vec::new();
        input.by_ref().take(MARK_BYTES).read_to_end(&mut start).map_err(fail)?;
        if paths.len() == 1 && !is_an_archive(&start) {
            input.by_ref().take(MAX_MEBIBYTES << 20).read_to_end(&mut start).map_err(fail)?;
            if let Some(snapshot) = recording(&start) {
                return Ok((
                    snapshot.map_err(|why| {
                        unreadable(&name, Error::new(why).hint("Record it again, or update the plugin."))
                    })?,
                    None,
                ));
            }
        }
        walk.file(&name, path, io::Cursor::new(start).chain(input))?;
    }
    let (dump, tally) = walk.finish(&name)?;
    Ok((Snapshot::of_dump(dump.conclude(), clock_offset), Some(tally)))
}

/// A terminal goes on after its end of input, so it is read only once.
fn stdin() -> io::Result<Box<dyn Read>> {
    if !io::stdin().is_terminal() {
        return Ok(Box::new(io::stdin()));
    }
    let mut pasted = Vec::new();
    io::stdin().read_to_end(&mut pasted)?;
    Ok(Box::new(io::Cursor::new(pasted)))
}

/// None for anything else.
fn recording(bytes: &[u8]) -> Option<Result<Snapshot, String>> {
    let text = read(bytes).ok().filter(|it| it.contains("unstick/v") && it.contains(KIND))?;
    let [document]: [Value; 1] = manifests(&text).ok()?.try_into().ok()?;
    Some(match document.text("apiVersion") {
        version if document.text("kind") != KIND || !version.starts_with("unstick/") => return None,
        VERSION => {
            file::File::deserialize(document).map_err(|error| error.to_string()).and_then(Snapshot::of_recording)
        }
        later => Err(format!("its format, {later}, is from a later release")),
    })
}
