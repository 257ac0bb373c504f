//! Parses a document that was found in a text, and files its objects in the dump.

use std::io;

use serde_json::Value;

use super::{Flaw, MAX_STRAYS, Text, damaged, rejected, too_large};
use crate::client::offline::dump::{Batch, Provenance};
use crate::client::offline::file;
use crate::client::offline::input::json::{self, Head};
use crate::client::offline::input::remedy::{HEADLESS, ask_again};
use crate::client::offline::request::Request;
use crate::error::Error;
use crate::model::Json;
use crate::text::yaml::joined;

impl Text<'_> {
    pub(super) fn json(&mut self) -> Result<(), Flaw> {
        let (mut head, mut batch, mut rejection) = (Head::default(), Batch::default(), None);
        let read = json::read(&mut self.input, &mut head, &mut |item| {
            rejection = self.dump.add(&mut batch, item, &self.section.provenance, false).err();
            rejection.is_none() && batch.strays <= MAX_STRAYS
        });
        let is_ours =
            batch.has_objects() || ["apiVersion", "kind", "metadata"].iter().any(|it| head.fields.contains_key(*it));
        let (document, line) = (Value::Object(head.fields), self.input.number);
        self.interruption = None;
        let Err(error) = read else { return self.finish(document, head.is_list, batch, false) };
        let why = match () {
            () if let Some(rejection) = rejection => return Err(rejected(rejection, "")),
            () if self.input.room.is_used_up() || batch.strays > MAX_STRAYS => {
                return Err(if is_ours { Flaw::Damaged(too_large()) } else { self.unreadable(too_large()) });
            }
            () if error.is_io() => return Err(io::Error::from(error).into()),
            () if !is_ours => return self.stray(""),
            () if error.is_eof() => "it is damaged: it ends in the middle of an object".to_owned(),
            // The parser's own words can quote a Secret's value.
            () => format!("it is damaged: the JSON breaks off at line {line}"),
        };
        Err(Flaw::Damaged(ask_again(why, &format!("{document:#}"))))
    }

    pub(super) fn end_document(&mut self) -> Result<(), Flaw> {
        let Some((document, mut batch)) = self.open.take() else { return Ok(()) };
        let text = &document.text;
        if text.contains("\nmetadata:\n") && !text.lines().any(|it| it.starts_with(' ')) {
            return Err(Flaw::Damaged(ask_again("it is damaged: its indentation is lost", text)));
        } else if let Some(line) = document.joint {
            return Err(Flaw::Damaged(joined(line)));
        }
        let mut value = match document.parse() {
            // Prose can start with such a word too.
            Err(_) if !["apiVersion", "metadata"].iter().any(|it| text.contains(it)) => return self.stray(text),
            parsed => parsed.map_err(|why| damaged(&why, text))?,
        };
        let is_named = !value.text("metadata.name").is_empty();
        let items = if value.is_array() {
            Some(value.take())
        } else {
            value.get_mut("items").filter(|_| !is_named).map(Value::take)
        };
        let is_list = items.is_some();
        if let Some(Value::Array(items)) = items {
            let provenance = &self.section.provenance;
            items
                .into_iter()
                .try_for_each(|it| self.dump.add(&mut batch, it, provenance, false))
                .map_err(|it| rejected(it, text))?;
        }
        if !is_list && !is_named {
            self.stray(text)?;
        }
        self.finish(value, is_list, batch, document.is_cut)
    }

    /// `document` is without the items of its list, which are in `batch`.
    fn finish(&mut self, document: Value, is_list: bool, mut batch: Batch, is_cut: bool) -> Result<(), Flaw> {
        if document.text("kind") == file::KIND && document.text("apiVersion").starts_with("unstick/") {
            return Err(Flaw::Fatal(
                Error::new("a recording must be given alone").hint("Name its file, and no other."),
            ));
        }
        let from = &Provenance { is_cut, ..self.section.provenance.clone() };
        let names = ["kind", "metadata.name", "metadata.namespace"]
            .map(|it| format!("{}: {}\n", it.trim_start_matches("metadata."), document.text(it)));
        let is_named = !document.text("metadata.name").is_empty();
        if is_named && from.ty.is_none() && ["apiVersion", "kind"].iter().any(|it| document.text(it).is_empty()) {
            return Err(Flaw::Damaged(ask_again(HEADLESS, &(names.concat() + &self.noise))));
        }
        if is_named {
            batch = Batch::default();
        }
        let stated = document.text("kind").strip_suffix("List");
        let is_empty_list = batch.strays == 0 && (stated.is_some() || self.section.request.is_some());
        if !(is_named || (is_list && (batch.has_objects() || is_empty_list))) {
            return self.stray("");
        }
        // Only a list of the server's own says its type, and only an empty one needs the folder for its namespace.
        let placed = self
            .origin
            .namespace
            .clone()
            .filter(|_| !is_named && !batch.has_objects())
            .zip(stated.filter(|it| !it.is_empty()));
        let group = crate::model::group_of(document.text("apiVersion"));
        let placed = placed
            .map(|(namespace, kind)| Request { types: vec![format!("{kind}.{group}")], namespace: Some(namespace) });
        let has_objects = is_named || batch.has_objects();
        let filed = match is_named {
            true => {
                self.dump.add(&mut batch, document, from, true).and_then(|()| self.dump.file_away(batch, None, from))
            }
            false => self.dump.file_away(batch, Some(&document), from),
        };
        let is_whole = filed.map_err(|it| rejected(it, &names.concat()))?;
        placed.into_iter().filter(|_| is_whole).for_each(|request| self.dump.answer(request, None));
        self.section.has_list |= is_whole;
        (self.has_found, self.strays) = (true, if has_objects { 0 } else { self.strays });
        self.stray("")
    }
}
