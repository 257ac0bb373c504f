//! The documents in the files and folders that the command line names.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::text::yaml;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const MAX_FOLDER_DEPTH: usize = 32;
pub const MAX_OBJECTS: usize = 100_000;

/// The files among these paths and in the folders among them. `-` stands for standard input.
pub fn expand(paths: &[PathBuf], is_recursive: bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.to_string_lossy().contains("://") {
            return Err(Error::new(format!("cannot read {}: URLs are not fetched", path.display()))
                .hint("Download it, or pipe it in with -f -"));
        }
        add(path, if is_recursive { MAX_FOLDER_DEPTH } else { 1 }, &mut files)?;
    }
    Ok(files)
}

fn add(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    if is_stdin(path) || !path.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    let entries = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        entries.map_err(|error: std::io::Error| unreadable(path, &error.to_string()).hint("Check its permissions."))?;
    entries.sort();
    let is_manifest = |path: &Path| {
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
    };
    let is_wanted = |path: &&PathBuf| if path.is_dir() { depth > 1 && !path.is_symlink() } else { is_manifest(path) };
    entries.iter().filter(is_wanted).try_for_each(|entry| add(entry, depth - 1, files))
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn text(path: &Path) -> Result<String, String> {
    if is_stdin(path) { yaml::read(std::io::stdin()) } else { yaml::read_file(path) }
}

pub fn unreadable(path: &Path, why: &str) -> Error {
    let source = if is_stdin(path) { "standard input".into() } else { path.display().to_string() };
    Error::new(format!("cannot read {source}: {why}"))
}

pub fn too_many_objects() -> String {
    format!("the input names more than the limit of {MAX_OBJECTS} objects")
}
