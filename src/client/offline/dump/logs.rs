//! The ends of the logs in a dump.

use std::collections::HashMap;
use std::io;

use crate::client::offline::request::{LOG_LINES, LogId};
use crate::client::offline::shelf::{Shelf, Slot};
use crate::client::{Failure, Read};

const TAIL_BYTES: usize = 2 << 20;
const MAX_MEBIBYTES: usize = 96;
/// Once half of the room is taken.
const FEWER_LINES: usize = 100;

/// Keeps the end of what is written to it.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl io::Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > 2 * TAIL_BYTES {
            self.0.drain(..self.0.len() - TAIL_BYTES);
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Logs {
    /// None for an empty file, which is what a failed command leaves.
    slots: HashMap<LogId, Option<Slot>>,
    shelf: Shelf,
}

impl Logs {
    /// Returns whether there was room for it.
    pub fn add(&mut self, id: LogId, Tail(bytes): &Tail) -> bool {
        if self.shelf.mebibytes() >= MAX_MEBIBYTES {
            return false;
        }
        let lines = if self.shelf.mebibytes() < MAX_MEBIBYTES / 2 { LOG_LINES } else { FEWER_LINES };
        let bytes = &bytes[bytes.len().saturating_sub(TAIL_BYTES)..];
        let kept: usize = bytes.split_inclusive(|it| *it == b'\n').rev().take(lines).map(<[u8]>::len).sum();
        let slot = (kept > 0).then(|| self.shelf.put(&String::from_utf8_lossy(&bytes[bytes.len() - kept..])));
        let known = self.slots.entry(id).or_default();
        *known = slot.or(*known);
        true
    }

    pub fn get(&self, id: &LogId) -> Read<String> {
        let slot = self.slots.get(id).ok_or(Failure::Unrecorded)?;
        slot.map(|it| self.shelf.get(it)).ok_or_else(|| Failure::Unavailable("its file is empty".into()))
    }
}
