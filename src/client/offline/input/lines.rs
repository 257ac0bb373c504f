//! Text that is read by the line, where a line can turn out to be the start of gigabytes of JSON.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;

const PIECE_BYTES: u64 = 64 << 10;
/// No longer text is a paste.
const PASTE_BYTES: u64 = 256 << 10;
/// Kubernetes stores at most 1.5 MiB, but indentation can make that several times as much.
pub const OBJECT_MEBIBYTES: usize = 4;
const SPACES_TO_A_BYTE: usize = 8;

/// What is left of the room for one object.
#[derive(Clone, Default)]
pub struct Room(Rc<Cell<usize>>);

impl Room {
    pub fn renew(&self) {
        self.0.set((OBJECT_MEBIBYTES << 20) * SPACES_TO_A_BYTE);
    }

    /// Returns whether there was room.
    pub fn take(&self, bytes: &[u8]) -> bool {
        let size: usize = bytes.iter().map(|it| if *it == b' ' { 1 } else { SPACES_TO_A_BYTE }).sum();
        self.0.set(self.0.get().saturating_sub(size));
        !self.is_used_up()
    }

    pub fn is_used_up(&self) -> bool {
        self.0.get() == 0
    }
}

pub struct Lines<'a> {
    ahead: VecDeque<u8>,
    rest: BufReader<Box<dyn Read + 'a>>,
    pub room: Room,
    /// Of the line that the next byte is in.
    pub number: usize,
}

pub fn decoded<'a>(input: impl Read + 'a) -> Box<dyn Read + 'a> {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

/// Takes off what quoting it in a ticket, or copying it from a page, has put at the start of a line.
fn unquoted(line: &str) -> String {
    let line = line.strip_prefix('>').map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest));
    let text = line.trim_start_matches([' ', '\u{a0}']);
    " ".repeat(line[..line.len() - text.len()].chars().count()) + text
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let (mut rest, mut start) = (BufReader::new(decoded(input)), Vec::new());
        let is_short = rest.by_ref().take(PASTE_BYTES).read_to_end(&mut start)? < PASTE_BYTES as usize;
        if let Some(text) = str::from_utf8(&start).ok().filter(|it| is_short && it.contains(['>', '\u{a0}'])) {
            start = String::from_iter(text.split_inclusive('\n').map(unquoted)).into();
        }
        Ok(Self { ahead: start.into(), rest, room: Room::default(), number: 1 })
    }

    /// Appends the next line, or a piece of a long one. Returns false at the end of the text.
    pub fn piece(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        let read = (&mut self.ahead).chain(&mut self.rest).take(PIECE_BYTES).read_until(b'\n', line)?;
        self.number += usize::from(read > 0 && line.ends_with(b"\n"));
        Ok(read > 0)
    }

    pub fn put_back(&mut self, line: &[u8]) {
        self.number -= usize::from(line.ends_with(b"\n"));
        line.iter().rev().for_each(|byte| self.ahead.push_front(*byte));
    }
}

/// For JSON, which takes one byte at a time. It fails when the room is used up.
impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = if self.ahead.is_empty() { self.rest.read(buffer) } else { self.ahead.read(buffer) }?;
        self.number += buffer[..read].iter().filter(|it| **it == b'\n').count();
        if self.room.take(&buffer[..read]) { Ok(read) } else { Err(io::ErrorKind::FileTooLarge.into()) }
    }
}
