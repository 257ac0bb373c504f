//! Goes through files, folders and archives. Nothing is unpacked to disk, and no link is followed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use jiff::Timestamp;
use walkdir::WalkDir;

use super::layout::{Origin, Role, role};
use super::lines::decoded;
use super::meter::{MAX_FILES, Meter};
use super::remedy::ask_again;
use super::text::{self, Flaw};
use crate::client::offline::dump::{Dump, Tail};
use crate::error::{Error, Result};

const GZIP: &[u8] = b"\x1f\x8b";
const TAR: &[u8] = b"ustar";
const TAR_MARK_AT: usize = 257;
pub const MARK_BYTES: u64 = (TAR_MARK_AT + TAR.len()) as u64;

/// By its first `MARK_BYTES`.
pub fn is_an_archive(start: &[u8]) -> bool {
    start.starts_with(GZIP) || start.get(TAR_MARK_AT..) == Some(TAR)
}

/// What was found, for the user.
#[derive(Default)]
pub struct Tally {
    pub objects: usize,
    pub logs: usize,
    pub passed_over: usize,
    /// Each names a file of a bundle, whose redaction can break it.
    pub damaged: Vec<Error>,
}

pub struct Walk<'a> {
    dump: Dump,
    tally: Tally,
    meter: &'a Meter,
    files: usize,
    is_bundle: bool,
    /// The first file that looks like objects, and cannot be read. A bundle has many such, among its settings.
    doubtful: Option<Error>,
}

pub fn unreadable(name: &str, error: Error) -> Error {
    Error { message: format!("cannot read {name}: {}", error.message), ..error }
}

pub fn failed(name: &str, error: &io::Error) -> Error {
    let error = match error.kind() {
        io::ErrorKind::FileTooLarge => {
            Error::new(error.to_string()).hint("Unpack it, and give only the folders of the namespaces that matter.")
        }
        io::ErrorKind::UnexpectedEof => Error::new("the archive is cut short").hint("Download it again."),
        _ => Error::new(error.to_string())
            .hint("--from takes a recording, a paste, or a file, folder or archive of objects."),
    };
    unreadable(name, error)
}

fn role_of(path: &Path) -> Role {
    let parts = Vec::from_iter(path.iter().map(|it| it.to_string_lossy()));
    role(&Vec::from_iter(parts.iter().map(|it| &**it)))
}

/// Its first bytes, and all of it.
fn peek<R: Read>(mut input: R) -> io::Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    input.by_ref().take(MARK_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(input)))
}

impl<'a> Walk<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self { dump: Dump::default(), tally: Tally::default(), meter, files: 0, is_bundle: false, doubtful: None }
    }

    /// `name` is that of the last input.
    pub fn finish(self, name: &str) -> Result<(Dump, Tally)> {
        let Self { dump, mut tally, is_bundle, doubtful, .. } = self;
        tally.objects = dump.objects();
        match doubtful.filter(|_| !is_bundle) {
            Some(error) => Err(error),
            None if tally.objects > 0 => Ok((dump, tally)),
            None => Err(tally.damaged.pop().unwrap_or_else(|| unreadable(name, ask_again("it has no objects", "")))),
        }
    }

    pub fn folder(&mut self, root: &Path) -> Result<()> {
        let (name, mut files, mut bytes) = (&root.display().to_string(), Vec::new(), 0_u64);
        for entry in WalkDir::new(root).sort_by_file_name() {
            let entry = entry.map_err(|error| failed(name, &error.into()))?;
            let kind = entry.file_type();
            if kind.is_dir() || entry.depth() == 0 {
                continue;
            }
            self.count_file().map_err(|error| failed(name, &error))?;
            if !kind.is_file() || matches!(role_of(entry.path()), Role::Other) {
                self.tally.passed_over += 1;
                continue;
            }
            bytes = bytes.saturating_add(entry.metadata().map_or(0, |it| it.len()));
            files.push(entry.into_path());
        }
        self.meter.expect(bytes).map_err(|error| failed(name, &error))?;
        for path in files {
            let name = &path.display().to_string();
            let file = File::open(&path).map_err(|error| failed(name, &error))?;
            self.member(name, role_of(&path), self.meter.unpacked(file))?;
        }
        Ok(())
    }

    /// One that the user has named, which therefore has to hold something.
    pub fn file(&mut self, name: &str, path: &Path, input: impl Read) -> Result<()> {
        let (meter, fail) = (self.meter, |error: io::Error| failed(name, &error));
        let (start, input) = peek(input).map_err(fail)?;
        let input: Box<dyn Read> =
            if start.starts_with(GZIP) { Box::new(MultiGzDecoder::new(meter.packed(input))) } else { Box::new(input) };
        let (start, input) = peek(meter.unpacked(input)).map_err(fail)?;
        let origin = match role_of(path) {
            _ if start.get(TAR_MARK_AT..) == Some(TAR) => return self.archive(name, input),
            Role::Objects(origin) => origin,
            log @ Role::Log(_) => return self.member(name, log, input),
            _ => Origin::default(),
        };
        match self.objects(input, &origin) {
            Err(Flaw::Fatal(error) | Flaw::Damaged(error) | Flaw::Foreign(error)) => Err(unreadable(name, error)),
            Err(Flaw::Io(error)) => Err(fail(error)),
            Ok(()) => Ok(()),
        }
    }

    fn archive(&mut self, name: &str, input: impl Read) -> Result<()> {
        let (mut archive, fail) = (tar::Archive::new(BufReader::new(input)), |error: io::Error| failed(name, &error));
        let mut entries = archive.entries().map_err(fail)?;
        while let Some(entry) = self.meter.within_headers(|| entries.next()) {
            let mut entry = entry.map_err(fail)?;
            self.count_file().and(self.meter.expect(entry.size())).map_err(fail)?;
            let (kind, path) = (entry.header().entry_type(), entry.path().map_err(fail)?.into_owned());
            if kind.is_file() {
                self.member(&format!("{} in {name}", path.display()), role_of(&path), &mut entry)?;
            } else {
                self.tally.passed_over += usize::from(!kind.is_dir());
            }
            io::copy(&mut entry, &mut io::sink()).map_err(fail)?;
        }
        Ok(())
    }

    fn count_file(&mut self) -> io::Result<()> {
        self.files += 1;
        let too_many =
            || io::Error::new(io::ErrorKind::FileTooLarge, format!("it has more than the limit of {MAX_FILES} files"));
        (self.files <= MAX_FILES).then_some(()).ok_or_else(too_many)
    }

    /// Of a folder or an archive.
    fn member(&mut self, name: &str, role: Role, input: impl Read) -> Result<()> {
        let fail = |error: io::Error| failed(name, &error);
        let is_of_use = match role {
            Role::Objects(origin) => match self.objects(input, &origin) {
                Err(Flaw::Fatal(error)) => return Err(unreadable(name, error)),
                Err(Flaw::Io(error)) => return Err(fail(error)),
                Err(Flaw::Damaged(error)) if origin.is_of_a_bundle() => {
                    self.tally.damaged.push(unreadable(name, error));
                    true
                }
                Err(Flaw::Damaged(error)) => {
                    self.doubtful.get_or_insert_with(|| unreadable(name, error));
                    false
                }
                read => read.is_ok(),
            },
            Role::Log(id) => {
                let mut tail = Tail::default();
                io::copy(&mut decoded(input), &mut tail).map_err(fail)?;
                let is_kept = self.dump.logs.add(id, &tail);
                self.tally.logs += usize::from(is_kept);
                is_kept
            }
            Role::Timestamp => {
                let lines = BufReader::new(input.take(1 << 20)).lines().map_while(io::Result::ok);
                let parse = |line: String| {
                    Timestamp::strptime("%F %T%.f %z", Vec::from_iter(line.split(' ').take(3)).join(" ")).ok()
                };
                lines.filter_map(parse).map(|time| self.dump.clock.tick(time)).count() > 0
            }
            Role::Other => false,
        };
        self.tally.passed_over += usize::from(!is_of_use);
        Ok(())
    }

    fn objects(&mut self, input: impl Read, origin: &Origin) -> Result<(), Flaw> {
        self.dump.file += 1;
        self.is_bundle |= origin.is_of_a_bundle();
        self.tally.logs += text::read(input, origin, &mut self.dump)?;
        Ok(())
    }
}
