//! The parts that the screens of all jobs share.

use indexmap::IndexSet;

use super::page::{Page, Tone};
use super::style::Style;
use crate::error::Error;
use crate::model::{Unchecked, group_by};

const REASONS_SHOWN: usize = 3;
const GAP_CHARS_SHOWN: usize = 100;

/// Which cluster this is about, as a label and its value. `scope` is "namespace shop", "all namespaces" or nothing.
pub fn place(style: &Style, context: &str, server: &str, scope: &str) -> (&'static str, String) {
    // With --server, the context's name alone would suggest the wrong cluster.
    let is_redirected = style.connection.iter().any(|flag| ["--server", "--cluster"].contains(&flag.as_str()));
    let (label, name) = if context.is_empty() { ("Server", server) } else { ("Context", context) };
    let mut parts = vec![name.to_owned()];
    parts.extend((!scope.is_empty()).then(|| scope.to_owned()));
    parts.extend((is_redirected && !context.is_empty()).then(|| format!("server {server}")));
    (label, parts.join(", "))
}

pub fn heading(style: &Style, (label, value): &(&str, String)) -> String {
    let mut page = Page::new(style);
    page.line("", &format!("{label} {value}"));
    page.finish()
}

/// One line for each reason. A tenant may not read dozens of things, and has to be able to read past that.
pub fn unchecked<'a>(page: &mut Page<'_>, entries: impl IntoIterator<Item = &'a Unchecked>) {
    let unique: IndexSet<&Unchecked> = entries.into_iter().collect();
    let (by_reason, most) = (group_by(unique, |entry| &entry.why), page.style.at_most(REASONS_SHOWN));
    for same in by_reason.iter().take(most) {
        let mut room = page.style.at_most(GAP_CHARS_SHOWN);
        let fits = |it: &&&Unchecked| room.checked_sub(it.what.len()).map(|left| room = left).is_some();
        let mut shown = Vec::from_iter(same.iter().filter(fits).map(|it| it.what.clone()));
        match same.len() - shown.len() {
            0 => {}
            _ if shown.is_empty() => shown.push(shorten(&same[0].what, GAP_CHARS_SHOWN)),
            more => shown.push(format!("{more} more, in -o wide")),
        }
        page.write("", "  ", Tone::Plain, &format!("Could not check: {} ({})", shown.join("; "), same[0].why));
    }
    if by_reason.len() > most {
        page.line("  ", &format!("and more, for {} other reasons; -o wide shows them", by_reason.len() - most));
    }
}

/// Wrapped so that it can follow the prompt's mark.
pub fn question(style: &Style, lines: &[String]) -> String {
    let mut page = Page::new(style);
    lines.iter().for_each(|line| page.line("  ", line));
    page.finish().trim().into()
}

/// Cuts between words, so that no identifier is left in part.
pub fn shorten(text: &str, most: usize) -> String {
    match text.match_indices(' ').find(|(position, _)| *position > most) {
        Some((end, _)) => format!("{} [-o wide shows the rest]", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn error_screen(style: &Style, error: &Error) -> String {
    let mut page = Page::new(style);
    for (position, line) in error.message.lines().enumerate() {
        page.verbatim("", Tone::Bad, &format!("{}{line}", if position == 0 { "error: " } else { "  " }));
    }
    error.hints.iter().flat_map(|hint| hint.lines()).for_each(|line| page.verbatim("  ", Tone::Plain, line));
    page.finish()
}
