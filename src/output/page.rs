//! Lines of output. All text passes through here, which is what keeps control characters off the terminal.

use std::cmp::Reverse;

use colored::{Color, Colorize};
use console::measure_text_width;

use super::style::Style;
use crate::model::{Command, Verdict};
use crate::text::printable::printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Good,
    Caution,
    Bad,
    Command,
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Stuck => Self::Bad,
            Verdict::Unknown | Verdict::Protected | Verdict::NotFound => Self::Caution,
            Verdict::Progressing | Verdict::NotDeleting => Self::Strong,
        }
    }
}

/// The window that a screen has to fit.
pub const ROWS: usize = 24;
pub const COLUMNS: usize = 80;
const LABEL_WIDTH: usize = 10;
/// A space at which no line breaks. It is printed as a plain one.
pub const GLUE: &str = "\u{a0}";

/// How much a part that may be left out is worth, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    Detail,
    Context,
    Useful,
    /// It goes only where the verdict and the price take the whole screen.
    Important,
}

struct Line {
    text: String,
    /// What it takes in the window.
    rows: usize,
    /// Its position in `parts`, if it may be left out.
    part: Option<usize>,
}

pub struct Page<'a> {
    pub style: &'a Style,
    lines: Vec<Line>,
    parts: Vec<Worth>,
    /// Where to say that something was left out.
    omissions_at: Option<usize>,
}

impl<'a> Page<'a> {
    pub fn new(style: &'a Style) -> Self {
        Self { style, lines: Vec::new(), parts: Vec::new(), omissions_at: None }
    }

    pub fn blank(&mut self) {
        self.push("", Tone::Plain, "", 1);
    }

    /// What it takes without the parts that may be left out.
    pub fn rows(&self) -> usize {
        self.rows_with(&vec![false; self.parts.len()])
    }

    pub fn line(&mut self, indent: &str, text: &str) {
        self.write(indent, indent, Tone::Plain, text);
    }

    /// Prose. `first` starts its first line and `rest` the others. A word is never broken, so identifiers stay whole.
    pub fn write(&mut self, first: &str, rest: &str, tone: Tone, text: &str) {
        let (text, indent) = (printable(text), measure_text_width(rest));
        let room = self.style.width.unwrap_or(COLUMNS - 1).saturating_sub(indent).max(30);
        let options = textwrap::Options::new(room)
            .break_words(false)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = textwrap::wrap(&text, options);
        if self.style.width.is_none() {
            return self.push(
                first,
                tone,
                &text.replace(GLUE, " "),
                lines.iter().map(|line| self.rows_of(rest, line)).sum(),
            );
        }
        for (position, line) in lines.iter().enumerate() {
            self.push(
                if position == 0 { first } else { rest },
                tone,
                &line.replace(GLUE, " "),
                self.rows_of(rest, line),
            );
        }
    }

    /// A row of a table of two columns.
    pub fn fact(&mut self, label: &str, text: &str) {
        self.write(&format!("  {label:LABEL_WIDTH$}  "), &" ".repeat(LABEL_WIDTH + 4), Tone::Plain, text);
    }

    /// What `write` adds is left out, as a whole, if there is no room for it.
    pub fn optional(&mut self, worth: Worth, write: impl FnOnce(&mut Self)) {
        let start = self.lines.len();
        write(self);
        if self.lines.len() > start {
            self.lines[start..].iter_mut().for_each(|line| line.part = Some(self.parts.len()));
            self.parts.push(worth);
        }
    }

    pub fn mention_omissions_here(&mut self) {
        self.omissions_at = Some(self.lines.len());
    }

    /// One line, however long, so that it can be copied.
    pub fn verbatim(&mut self, indent: &str, tone: Tone, text: &str) {
        let text = printable(text);
        self.push(indent, tone, &text, self.rows_of(indent, &text));
    }

    pub fn command(&mut self, indent: &str, command: &Command) {
        self.verbatim(indent, Tone::Command, &self.style.spell(command));
    }

    /// A line that starts with a tick or a cross.
    pub fn marked(&mut self, is_good: bool, text: &str) {
        let (mark, tone) = match (is_good, self.style.unicode) {
            (true, true) => ("✔", Tone::Good),
            (true, false) => ("+", Tone::Good),
            (false, true) => ("✘", Tone::Bad),
            (false, false) => ("x", Tone::Bad),
        };
        self.write(&format!("{} ", self.paint(tone, mark)), "  ", Tone::Plain, text);
    }

    fn rows_of(&self, indent: &str, line: &str) -> usize {
        let columns = self.style.width.map_or(COLUMNS, |width| width + 1);
        (measure_text_width(indent) + measure_text_width(line)).div_ceil(columns).max(1)
    }

    fn push(&mut self, indent: &str, tone: Tone, line: &str, rows: usize) {
        self.lines.push(Line { text: format!("{indent}{}", self.paint(tone, line)), rows, part: None });
    }

    fn paint(&self, tone: Tone, text: &str) -> String {
        match tone {
            _ if !self.style.color => text.to_owned(),
            Tone::Plain => text.to_owned(),
            Tone::Strong => text.bold().to_string(),
            Tone::Good => text.color(Color::Green).bold().to_string(),
            Tone::Caution => text.color(Color::Yellow).bold().to_string(),
            Tone::Bad => text.color(Color::Red).bold().to_string(),
            Tone::Command => text.color(Color::Cyan).to_string(),
        }
    }

    /// Never two blank lines in a row.
    fn shown(&self, kept: &[bool]) -> Vec<&Line> {
        let mut lines = Vec::from_iter(self.lines.iter().filter(|line| line.part.is_none_or(|part| kept[part])));
        lines.dedup_by(|one, other| one.text.is_empty() && other.text.is_empty());
        lines
    }

    fn rows_with(&self, kept: &[bool]) -> usize {
        self.shown(kept).iter().map(|line| line.rows).sum()
    }

    fn text_with(&self, kept: &[bool]) -> String {
        self.shown(kept).iter().flat_map(|line| [&line.text, "\n"]).collect()
    }

    pub fn finish(self) -> String {
        self.text_with(&vec![true; self.parts.len()])
    }

    /// With as many of its optional parts as so many rows hold, the best and earliest first.
    pub fn fitted(mut self, rows: usize) -> String {
        if self.parts.is_empty() || self.rows_with(&vec![true; self.parts.len()]) <= self.style.at_most(rows) {
            return self.finish();
        }
        let mention = Line { text: "  (-o wide shows more)".into(), rows: 1, part: None };
        self.lines.insert(self.omissions_at.unwrap_or(self.lines.len()), mention);
        let (mut kept, mut order) = (vec![false; self.parts.len()], Vec::from_iter(0..self.parts.len()));
        order.sort_by_key(|part| Reverse(self.parts[*part]));
        for part in order {
            kept[part] = true;
            kept[part] = self.rows_with(&kept) <= rows;
        }
        self.text_with(&kept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::style::tests::style;

    fn fitted(style: &Style, rows: usize) -> String {
        let mut page = Page::new(style);
        page.line("", "needed");
        page.optional(Worth::Detail, |page| page.line("", "detail"));
        page.optional(Worth::Context, |page| page.line("", &"long ".repeat(40)));
        page.optional(Worth::Useful, |page| page.line("", "useful"));
        page.fitted(rows).replace("long", "").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_is_worth_least_goes_first_and_what_is_needed_never() {
        assert_eq!(fitted(&style(), 6), "needed detail useful");
        assert_eq!(fitted(&style(), 4), "needed detail useful (-o wide shows more)");
        assert_eq!(fitted(&Style { width: None, ..style() }, 3), "needed useful (-o wide shows more)");
        assert_eq!(fitted(&style(), 0), "needed (-o wide shows more)");
        assert_eq!(fitted(&Style { wide: true, ..style() }, 0), "needed detail useful");
    }
}
