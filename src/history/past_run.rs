//! Reads the receipts of earlier runs.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::receipt::{FORMAT, RECEIPT, Receipt};
use crate::model::Json;

const MAX_MEBIBYTES: u64 = 256;

pub struct PastRun {
    pub folder: PathBuf,
    /// Or why it cannot be read.
    pub receipt: Result<Receipt, String>,
}

impl PastRun {
    pub fn read(folder: &Path) -> Self {
        let read = || {
            let file = folder.join(RECEIPT);
            if file.metadata().map_err(|error| error.to_string())?.len() > MAX_MEBIBYTES << 20 {
                return Err(format!("it is larger than the limit of {MAX_MEBIBYTES} MiB"));
            }
            let text = crate::text::decode::decode(&std::fs::read(file).map_err(|error| error.to_string())?)?;
            let receipt: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
            match (receipt.text("apiVersion"), receipt.text("kind")) {
                (FORMAT, "Receipt") => {
                    serde_json::from_value(receipt).map_err(|error| format!("it is not a receipt: {error}"))
                }
                (other, "Receipt") => Err(format!("its format, {other}, is from a later release")),
                _ => Err("it is not a receipt".into()),
            }
        };
        Self { folder: folder.into(), receipt: read() }
    }

    /// Newest first: a folder's name starts with its time.
    pub fn folders(root: &Path) -> std::io::Result<Vec<PathBuf>> {
        let entries = match std::fs::read_dir(root) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let is_run = |path: &PathBuf| {
            let is_dated =
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(|c: char| c.is_ascii_digit()));
            path.is_dir() && (is_dated || path.join(RECEIPT).exists())
        };
        let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_run).collect();
        folders.sort_by(|one, other| other.cmp(one));
        Ok(folders)
    }
}
