//! One YAML document, gathered by the line. The items of a long list are parsed as they come.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::mask::pattern;
use crate::text::yaml::{DuplicateKeyPolicy, TopKeys, documents};

const BATCH_BYTES: usize = 256 << 10;

static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:["']?[A-Za-z][\w./-]*["']? *:|-)(?:\s|$)"#));
/// With its stars, it would be an alias.
static REDACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(: |- )(\*\*\*[^\r\n']*)"));

#[derive(Default)]
pub struct Document {
    /// Of its top-level keys.
    pub indent: usize,
    pub first_line: usize,
    /// Without that indentation, and without the items that have been parsed.
    pub text: String,
    /// A person has marked that something is left out.
    pub is_cut: bool,
    /// Two objects were joined at this line.
    pub joint: Option<usize>,
    keys: TopKeys,
    is_in_list: bool,
    /// Where the items start in `text`, and their indentation.
    items: Option<(usize, usize)>,
}

impl Document {
    pub fn new(indent: usize, first_line: usize, start: &str) -> Self {
        Self { indent, first_line, is_in_list: start.starts_with('-'), ..Self::default() }
    }

    /// Whether a line of so much indentation belongs to it.
    pub fn goes_on_with(&self, indent: usize, text: &str) -> bool {
        indent > self.indent
            || text.is_empty()
            || (indent == self.indent && (text.starts_with("- ") || KEY.is_match(text)))
    }

    /// `text` is the line without its indentation. Returns any items that are complete, and many enough.
    pub fn push(&mut self, number: usize, indent: usize, text: &str) -> Result<Vec<Value>, String> {
        let (indent, mut parsed) = (indent.saturating_sub(self.indent), Vec::new());
        if self.is_in_list && text.starts_with("- ") {
            let (start, level) = *self.items.get_or_insert((self.text.len(), indent));
            if level == indent && self.text.len() - start > BATCH_BYTES {
                parsed = documents::<Vec<Value>>(&self.text[start..], DuplicateKeyPolicy::LastWins)?
                    .into_iter()
                    .flatten()
                    .collect();
                self.text.truncate(start);
            }
        } else if indent == 0 && !text.is_empty() && !text.starts_with('#') {
            (self.is_in_list, self.items) = (text.trim_end() == "items:", None);
            self.joint = self.joint.or(self.keys.is_repeat(text).then_some(number));
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        match text.contains("***") {
            true => self.text += &REDACTION.replace(text, "$1'$2'"),
            false => self.text += text,
        }
        self.text.push('\n');
        Ok(parsed)
    }

    /// Whether this line starts an item of its list, which then gets room of its own.
    pub fn is_at_an_item(&self, indent: usize, text: &str) -> bool {
        text.starts_with("- ") && self.items.is_some_and(|(_, level)| level + self.indent == indent)
    }

    pub fn parse(&self) -> Result<Value, String> {
        // So that an error has the line's number in the file, where that is near.
        let text = "\n".repeat(self.first_line.min(BATCH_BYTES) - 1) + &self.text;
        Ok(documents(&text, DuplicateKeyPolicy::LastWins)?.pop().unwrap_or_default())
    }
}
