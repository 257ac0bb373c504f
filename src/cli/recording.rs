//! `--record`.

use std::path::Path;

use super::files;
use super::invocation::Invocation;
use crate::client::Subject;
use crate::error::{Error, Result};
use crate::history::write_private;
use crate::inspect::signals::logs;
use crate::output::terminal;
use crate::text::printable::printable;
use crate::text::yaml::MAX_MEBIBYTES;

const OPENING: &str = "{\n  \"apiVersion\": \"unstick/v1\",\n  \"kind\": \"Recording\"";

/// So that a wrong path does not come to light only after the evidence has been cleared away.
pub fn check_destination(path: &Path) -> Result<()> {
    if (path.exists() && !path.is_file()) || files::is_stdin(path) {
        return Err(cannot_write(path, "it is not a file"));
    }
    let is_a_recording = || files::text(path).is_ok_and(|text| text.is_empty() || text.starts_with(OPENING));
    if path.exists() && !is_a_recording() {
        return Err(cannot_write(path, "that file exists, and is not a recording"));
    }
    tempfile::tempfile_in(files::folder_of(path)).map(drop).map_err(|error| cannot_write(path, &error.to_string()))
}

fn cannot_write(path: &Path, why: &str) -> Error {
    Error::new(format!("cannot write the recording to {}: {why}", path.display())).hint("Name another file.")
}

impl Invocation<'_> {
    pub fn save_recording(&self, path: &Path) -> Result<()> {
        let (targets, helm_release) = (&self.targets.borrow(), self.helm.get().map(|it| it.name.as_str()));
        let namespace = if self.args.all_namespaces { "" } else { &self.place.namespace };
        let clock_offset = self.session.options.clock_offset;
        let (context, wanted) =
            (if self.place.is_nameless { "" } else { &self.place.context }, &self.session.catalog.wanted());
        let subject =
            Subject { context, namespace, targets, helm_release, clock_offset, wanted, is_telling: logs::is_telling };
        let text = format!("{:#}\n", self.session.reader.recording(&subject));
        write_private(path, text.as_bytes()).map_err(|error| cannot_write(path, &error.to_string()))?;
        terminal::eprint(&format!(
            "Saved what was read in {}.\n  \
             It holds names, labels, references, states and the messages of controllers.\n  \
             All other values are masked. A message can say anything, so read the file\n  \
             before you share it.\n",
            printable(&path.to_string_lossy())
        ));
        if text.len() as u64 > MAX_MEBIBYTES << 20 {
            self.terminal
                .warn(&format!("--from reads at most {MAX_MEBIBYTES} MiB, and this is more. Record fewer objects."));
        }
        Ok(())
    }
}
