//! Counts what is read, so that an input that never ends is refused.

use std::cell::Cell;
use std::io::{self, Read};

pub const MAX_GIBIBYTES: u64 = 4;
pub const MAX_FILES: usize = 200_000;
/// For the headers of one file in an archive, which are read into memory, and for what packing can add to a file.
const SLACK: u64 = 1 << 20;

#[derive(Default)]
pub struct Meter {
    packed: Cell<u64>,
    unpacked: Cell<u64>,
    /// How far the headers that are being read may go.
    headers_end: Cell<Option<u64>>,
}

pub struct Metered<'a, R> {
    input: R,
    meter: &'a Meter,
    count: &'a Cell<u64>,
}

impl Meter {
    pub fn packed<R: Read>(&self, input: R) -> Metered<'_, R> {
        Metered { input, meter: self, count: &self.packed }
    }

    pub fn unpacked<R: Read>(&self, input: R) -> Metered<'_, R> {
        Metered { input, meter: self, count: &self.unpacked }
    }

    pub fn within_headers<T>(&self, read: impl FnOnce() -> T) -> T {
        self.headers_end.set(Some(self.unpacked.get() + SLACK));
        let result = read();
        self.headers_end.set(None);
        result
    }

    /// Fails unless so many more bytes are within the limits.
    pub fn expect(&self, bytes: u64) -> io::Result<()> {
        let unpacked = self.unpacked.get();
        let why = match () {
            () if unpacked.saturating_add(bytes) > MAX_GIBIBYTES << 30 => {
                format!("it is past the limit of {MAX_GIBIBYTES} GiB, unpacked")
            }
            () if self.headers_end.get().is_some_and(|end| unpacked > end) => {
                "a file's header in it is past the limit of 1 MiB".into()
            }
            () if self.packed.get() > unpacked + unpacked / 8 + SLACK => {
                "it is past the limit for an archive that holds so little".into()
            }
            () => return Ok(()),
        };
        Err(io::Error::new(io::ErrorKind::FileTooLarge, why))
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(buffer)?;
        self.count.set(self.count.get() + read as u64);
        self.meter.expect(0).map(|()| read)
    }
}
