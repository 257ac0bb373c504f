//! Finds the objects and the logs in a text, and passes over what people and programs put around them.

mod documents;

use std::io::{self, Read, Write};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::layout::Origin;
use super::lines::{Lines, OBJECT_MEBIBYTES};
use super::remedy::{NOT_TEXT, ask_again, without_objects};
use super::yaml::Document;
use crate::client::offline::dump::{Batch, Dump, Provenance, Rejection, Tail};
use crate::client::offline::request::{LogId, Request};
use crate::error::Error;
use crate::mask::{mask, pattern};

/// Of lines and list entries that are no objects. A long line counts for several.
const MAX_STRAYS: usize = 100_000;
const STRAY_BYTES: usize = 200;
const NOISE_KEPT: usize = 64 << 10;
const LOG_END: &[u8] = b"==== END logs for container ";

static OBJECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:- )?\{? *["']?(?:apiVersion|kind|metadata|items|spec|status)["']? *:(?:\s|$)"#));
static PROMPT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[\s$#>%*/])(?:kubectl|oc|k)(?:\.exe)? +((?:\S+ +)*?(get|describe|logs) [^*]*)"));
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^|: |\]\})((?:Error from server|error: |Unable to connect to the server|The connection to the server).*)",
    )
});
static LOG_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^==== START logs for container (\S+) of pod (\S+)/(\S+) ===="));
static CUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:[-#] )?[\[(<]? *(?:\.{3,}|…|snip\w*|omitted|truncated|redacted)[\])> .]*$"));

pub enum Flaw {
    /// It ends the run.
    Fatal(Error),
    /// It has objects that cannot be read.
    Damaged(Error),
    /// It has none.
    Foreign(Error),
    Io(io::Error),
}

impl From<io::Error> for Flaw {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// What lies between one prompt and the next.
#[derive(Default)]
struct Section {
    request: Option<Request>,
    provenance: Provenance,
    has_list: bool,
    refusal: Option<String>,
    /// It is a log or a description, in which nothing that is indented further than this starts an object.
    prose: Option<usize>,
    is_log: bool,
}

struct Text<'a> {
    input: Lines<'a>,
    dump: &'a mut Dump,
    origin: &'a Origin,
    section: Section,
    open: Option<(Document, Batch)>,
    /// The last document ended at a line that is no YAML, and this is the error if more of it follows.
    interruption: Option<(usize, Error)>,
    /// The start of all that was passed over.
    noise: String,
    strays: usize,
    has_found: bool,
    logs: usize,
}

/// Returns how many logs it had.
pub fn read(input: impl Read, origin: &Origin, dump: &mut Dump) -> Result<usize, Flaw> {
    let section =
        Section { request: origin.request.clone(), provenance: origin.provenance.clone(), ..Section::default() };
    let (input, noise) = (Lines::new(input)?, String::new());
    let mut text = Text {
        input,
        dump,
        origin,
        section,
        open: None,
        interruption: None,
        noise,
        strays: 0,
        has_found: false,
        logs: 0,
    };
    let (mut line, mut result) = (Vec::new(), Ok(true));
    while matches!(result, Ok(true)) {
        line.clear();
        result = text.next_line(&mut line);
    }
    match result.and_then(|_| text.end_document()) {
        // Whatever is in it, to ask again would bring the same.
        Err(Flaw::Damaged(error)) if origin.is_answer => text.section.refusal = Some(error.message),
        other => other?,
    }
    text.end_section();
    if text.has_found || origin.is_answer { Ok(text.logs) } else { Err(Flaw::Foreign(without_objects(&text.noise))) }
}

fn too_large() -> Error {
    Error::new(format!("it has an object or a line past the limit of {OBJECT_MEBIBYTES} MiB"))
        .hint("Check that it is the right file.")
}

fn rejected(rejection: Rejection, text: &str) -> Flaw {
    match rejection {
        Rejection::TooMuch(why) => {
            Flaw::Fatal(Error::new(why).hint("Give only the folders or files of the namespaces that matter."))
        }
        Rejection::Damaged(why) => Flaw::Damaged(ask_again(why, text)),
    }
}

fn starts_json(text: &[u8]) -> bool {
    match (text.first(), text.get(1..).unwrap_or_default().trim_ascii_start().first()) {
        (Some(b'{'), next) => matches!(next, None | Some(b'"')),
        (Some(b'['), next) => matches!(next, None | Some(b'{' | b']')),
        _ => false,
    }
}

impl Text<'_> {
    /// Returns false at the end.
    fn next_line(&mut self, line: &mut Vec<u8>) -> Result<bool, Flaw> {
        let number = self.input.number;
        if !self.input.piece(line)? {
            return Ok(false);
        }
        // Files that were joined keep their byte-order marks.
        line.drain(..if line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        let indent = line.iter().take_while(|it| **it == b' ').count();
        let is_inside = self.open.as_ref().is_some_and(|(it, _)| indent > it.indent);
        let may_start = !self.section.is_log && self.section.prose.is_none_or(|most| indent <= most);
        if !is_inside && may_start && starts_json(&line[indent..]) {
            self.end_document()?;
            self.input.put_back(line);
            return self.json().map(|()| true);
        }
        while !line.ends_with(b"\n") && self.input.piece(line)? {
            if line.len() > OBJECT_MEBIBYTES << 20 {
                return Err(self.unreadable(too_large()));
            }
        }
        let whole = String::from_utf8_lossy(&line[indent..]);
        let text = whole.trim_end_matches(['\r', '\n']);
        if self.open.is_some() && (matches!(whole, std::borrow::Cow::Owned(_)) || text.contains('\0')) {
            return Err(Flaw::Damaged(Error::new(NOT_TEXT)));
        }
        let is_edited = !self.section.provenance.is_collected && text.len() < STRAY_BYTES;
        if let Some((document, _)) = self.open.as_mut().filter(|_| is_edited && is_a_cut(text)) {
            document.is_cut = true;
            self.stray(text)?;
        } else if is_inside || (self.goes_on_with(indent, text) && !REFUSAL.is_match(text)) {
            self.add_line(number, indent, text)?;
        } else if may_start && self.open.is_none() && OBJECT.is_match(text) && !self.resumes(indent, text) {
            (self.open, self.interruption) = (Some((Document::new(indent, number, text), Batch::default())), None);
            self.input.room.renew();
            self.add_line(number, indent, text)?;
            self.section.refusal = self.section.refusal.take().or(refusal(text).filter(|_| self.origin.is_answer));
        } else {
            self.outside(number, indent, text)?;
        }
        Ok(true)
    }

    fn goes_on_with(&self, indent: usize, text: &str) -> bool {
        let is_comment = || text.starts_with('#') && !PROMPT.is_match(text);
        self.open.as_ref().is_some_and(|(it, _)| it.goes_on_with(indent, text) || is_comment())
    }

    /// Whether it is more of a document that was interrupted.
    fn resumes(&self, indent: usize, text: &str) -> bool {
        let is_more =
            |base: usize| indent > base || ["metadata:", "spec:", "status:"].iter().any(|it| text.starts_with(it));
        self.interruption.as_ref().is_some_and(|(base, _)| !text.is_empty() && is_more(*base))
    }

    fn add_line(&mut self, number: usize, indent: usize, text: &str) -> Result<(), Flaw> {
        let Some((document, batch)) = &mut self.open else { return Ok(()) };
        if document.is_at_an_item(indent, text) {
            self.input.room.renew();
        }
        if !self.input.room.take(text.as_bytes()) || !self.input.room.take(b"\n") || batch.strays > MAX_STRAYS {
            return Err(Flaw::Damaged(too_large()));
        }
        let items = document.push(number, indent, text).map_err(|why| damaged(&why, &document.text))?;
        items
            .into_iter()
            .try_for_each(|it| self.dump.add(batch, it, &self.section.provenance, false))
            .map_err(|it| rejected(it, ""))
    }

    /// A line that is no part of an object.
    fn outside(&mut self, number: usize, indent: usize, text: &str) -> Result<(), Flaw> {
        if let Some((_, error)) = self.resumes(indent, text).then(|| self.interruption.take()).flatten() {
            return Err(Flaw::Damaged(error));
        }
        let (prompt, is_fence) = (PROMPT.captures(text), text.starts_with("```") || text.starts_with("~~~"));
        let is_a_break = prompt.is_some() || is_fence || text.starts_with("---") || text.starts_with("====");
        let broken = |(it, _): &(Document, Batch)| {
            (it.indent, ask_again(format!("it is damaged: line {number} breaks an object in two"), &it.text))
        };
        if !text.is_empty() {
            self.interruption = self.open.as_ref().filter(|_| !is_a_break && !REFUSAL.is_match(text)).map(broken);
        }
        if self.open.as_ref().is_some_and(|(it, _)| indent < it.indent && OBJECT.is_match(text)) {
            return Err(Flaw::Damaged(ask_again(
                format!("it is damaged: the indentation is off at line {number}"),
                &self.noise,
            )));
        }
        self.end_document()?;
        if let Some(prompt) = prompt {
            self.end_section();
            let request = Request::of_arguments(prompt[1].trim()).filter(|_| &prompt[2] == "get");
            let provenance = Provenance { is_selection: request.is_none(), ..Provenance::default() };
            self.section = Section { request, provenance, is_log: &prompt[2] == "logs", ..Section::default() };
        } else if let Some(found) = LOG_START.captures(text) {
            return self.log(LogId::new([&found[2], &found[3], &found[1]], false));
        } else if is_fence {
            (self.section.prose, self.section.is_log) = (None, false);
        } else if text.starts_with("Name: ") {
            self.section.prose.get_or_insert(indent);
        }
        self.section.refusal = self.section.refusal.take().or(refusal(text));
        self.stray(&format!("{}{text}", " ".repeat(indent)))
    }

    fn stray(&mut self, text: &str) -> Result<(), Flaw> {
        if self.noise.len() < NOISE_KEPT {
            self.noise.extend([text, "\n"]);
        }
        self.strays += 1 + text.len() / STRAY_BYTES;
        if self.strays <= MAX_STRAYS {
            return Ok(());
        }
        let error =
            Error::new(format!("it has more than the limit of {MAX_STRAYS} lines in a row that are no objects"));
        Err(self.unreadable(error.hint("Check that it is the right file.")))
    }

    fn unreadable(&self, error: Error) -> Flaw {
        if self.has_found || self.open.is_some() { Flaw::Damaged(error) } else { Flaw::Foreign(error) }
    }

    /// As `kubectl cluster-info dump` prints one. Its end is joined to a last line that has none.
    fn log(&mut self, id: LogId) -> Result<(), Flaw> {
        let (mut tail, mut line) = (Tail::default(), Vec::new());
        while self.input.piece(&mut line)? {
            let is_marked = line.trim_ascii_end().ends_with(b" ====");
            let end = is_marked.then(|| line.windows(LOG_END.len()).rposition(|it| it == LOG_END)).flatten();
            if !line.starts_with(b"Request log error: ") {
                tail.write_all(&line[..end.unwrap_or(line.len())])?;
            }
            line.clear();
            if end.is_some() {
                break;
            }
        }
        (self.has_found, self.logs) = (true, self.logs + usize::from(self.dump.logs.add(id, &tail)));
        self.stray("")
    }

    /// kubectl prints its errors after the list.
    fn end_section(&mut self) {
        let Section { request, has_list, refusal, .. } = std::mem::take(&mut self.section);
        let refusal = refusal.or((self.origin.is_answer && !has_list).then(|| "its file has no list".into()));
        if let Some(request) = request.filter(|_| has_list || refusal.is_some()) {
            self.dump.answer(request, refusal);
        }
    }
}

/// Most lines are told by their first character.
fn is_a_cut(text: &str) -> bool {
    (text.starts_with(['.', '…', '[', '(', '<', '#']) || text.starts_with("- .")) && CUT.is_match(text)
}

fn refusal(text: &str) -> Option<String> {
    REFUSAL.captures(text).map(|it| mask(&String::from_iter(it[1].chars().take(STRAY_BYTES))))
}

fn damaged(why: &str, text: &str) -> Flaw {
    Flaw::Damaged(ask_again(format!("it is damaged: {why}"), text))
}
