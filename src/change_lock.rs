//! Tells other runs on this machine that a temporary change is still needed. The lock ends with the process.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use crate::model::short_hash;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    InUse,
    Abandoned,
    /// It was made on another machine, or by a release that left no mark.
    Unknown,
}

/// `uid` is the changed object's, and `change` tells its changes apart.
fn path(uid: &str, change: &str) -> PathBuf {
    std::env::temp_dir().join(format!("kubectl-unstick-{}{}.lock", short_hash(uid), short_hash(change)))
}

/// The change is in use for as long as the file stays open. Without one, other runs go by the change's age.
pub fn mark(uid: &str, change: &str) -> Option<File> {
    let path = path(uid, change);
    let _ = File::create_new(&path);
    File::open(&path).ok().filter(|file| file.try_lock_shared().is_ok())
}

pub fn unmark(uid: &str, change: &str) {
    let _ = fs::remove_file(path(uid, change));
}

pub fn usage(uid: &str, change: &str) -> Usage {
    match File::open(path(uid, change)).map(|file| file.try_lock()) {
        Ok(Ok(())) => Usage::Abandoned,
        Ok(Err(TryLockError::WouldBlock)) => Usage::InUse,
        Ok(Err(TryLockError::Error(_))) | Err(_) => Usage::Unknown,
    }
}
