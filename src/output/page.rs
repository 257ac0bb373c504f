//! Lines of output. All text passes through here, which is what keeps control characters off the terminal.

use colored::{Color, Colorize};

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

pub struct Page<'a> {
    pub style: &'a Style,
    text: String,
    lines: usize,
}

impl<'a> Page<'a> {
    pub fn new(style: &'a Style) -> Self {
        Self { style, text: String::new(), lines: 0 }
    }

    pub fn blank(&mut self) {
        self.push("", Tone::Plain, "");
    }

    pub fn lines(&self) -> usize {
        self.lines
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn line(&mut self, indent: &str, text: &str) {
        self.write(indent, indent, Tone::Plain, text);
    }

    /// Prose. `first` starts its first line and `rest` the others. A word is never broken, so identifiers stay whole.
    pub fn write(&mut self, first: &str, rest: &str, tone: Tone, text: &str) {
        let text = printable(text);
        let room = self.style.width.map(|width| width.saturating_sub(rest.chars().count()).max(30));
        let options = |room: usize| {
            textwrap::Options::new(room)
                .break_words(false)
                .word_separator(textwrap::WordSeparator::AsciiSpace)
                .word_splitter(textwrap::WordSplitter::NoHyphenation)
        };
        let lines = room.map_or_else(|| vec![text.as_str().into()], |room| textwrap::wrap(&text, options(room)));
        for (position, line) in lines.iter().enumerate() {
            self.push(if position == 0 { first } else { rest }, tone, line);
        }
    }

    /// One line, however long, so that it can be copied.
    pub fn verbatim(&mut self, indent: &str, tone: Tone, text: &str) {
        self.push(indent, tone, &printable(text));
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

    fn push(&mut self, indent: &str, tone: Tone, line: &str) {
        self.text += &format!("{indent}{}\n", self.paint(tone, line));
        self.lines += 1;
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

    pub fn finish(self) -> String {
        self.text
    }
}
