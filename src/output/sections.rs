//! The parts that the screens of all jobs share.

use indexmap::IndexSet;

use super::page::{Page, Tone};
use super::style::Style;
use crate::error::Error;
use crate::model::{Unchecked, group_by};

const LINES_SHOWN: usize = 8;

/// Says which cluster this is about. `scope` is "namespace shop", "all namespaces" or nothing.
pub fn heading(style: &Style, context: &str, server: &str, scope: &str) -> String {
    let mut page = Page::new(style);
    // With --server, the context's name alone would suggest the wrong cluster.
    let is_redirected = style.connection.iter().any(|flag| ["--server", "--cluster"].contains(&flag.as_str()));
    let mut parts = vec![if context.is_empty() { format!("Server {server}") } else { format!("Context {context}") }];
    parts.extend((!scope.is_empty()).then(|| scope.to_owned()));
    parts.extend((is_redirected && !context.is_empty()).then(|| format!("server {server}")));
    page.line("", &parts.join(", "));
    page.finish()
}

pub fn section<S: AsRef<str>>(page: &mut Page<'_>, title: &str, lines: IndexSet<S>) {
    let most = page.style.at_most(LINES_SHOWN);
    if lines.is_empty() {
        return;
    }
    page.blank();
    if let (1, Some(only)) = (lines.len(), lines.first()) {
        return page.write("", "  ", Tone::Plain, &format!("{title} {}", only.as_ref()));
    }
    page.line("", title);
    lines.iter().take(most).for_each(|line| page.write("  ", "    ", Tone::Plain, line.as_ref()));
    if lines.len() > most {
        page.line("  ", &format!("and {} more; -o wide shows them", lines.len() - most));
    }
}

pub fn unchecked<'a>(page: &mut Page<'_>, entries: impl IntoIterator<Item = &'a Unchecked>) {
    let unique: IndexSet<&Unchecked> = entries.into_iter().collect();
    let by_reason = group_by(unique, |entry| &entry.why);
    let line = |same: &Vec<&Unchecked>| {
        format!("{} ({})", same.iter().map(|it| it.what.as_str()).collect::<Vec<_>>().join("; "), same[0].why)
    };
    section(page, "Could not check:", by_reason.iter().map(line).collect());
}

pub fn error_screen(style: &Style, error: &Error) -> String {
    let mut page = Page::new(style);
    for (position, line) in error.message.lines().enumerate() {
        page.verbatim("", Tone::Bad, &format!("{}{line}", if position == 0 { "error: " } else { "  " }));
    }
    error.hints.iter().flat_map(|hint| hint.lines()).for_each(|line| page.verbatim("  ", Tone::Plain, line));
    page.finish()
}
