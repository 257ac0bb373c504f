//! Turns diagnoses and steps into text, JSON and YAML. Pure: nothing here reads or prints.

mod closing;
mod explanation;
mod listing;
mod page;
mod report;
mod shell;
mod steps;
mod tree;

pub use closing::{closing, error, progress, saved};
pub use explanation::{explanation, heading, likeness};
pub use listing::listing;
pub use report::{Report, step_json};
pub use shell::Shell;
pub use steps::step_numbers;

/// How output is to look.
#[derive(Debug, Clone)]
pub struct Style {
    pub shell: Shell,
    /// Git Bash rewrites arguments that look like paths.
    pub is_msys: bool,
    /// The flags that lead kubectl to this cluster.
    pub connection: Vec<String>,
    /// Prose is wrapped to this. Commands never are.
    pub width: Option<usize>,
    pub color: bool,
    pub unicode: bool,
    /// Spell out every name and command, however many there are.
    pub wide: bool,
}

impl Style {
    fn at_most(&self, count: usize) -> usize {
        if self.wide { usize::MAX } else { count }
    }
}

/// Characters that could move the cursor, reorder the line or hide in it.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(character, '\u{feff}' | '\u{fff9}'..='\u{fffb}')
}

/// The text with each such character spelled out.
pub fn printable(text: &str) -> String {
    escape_unprintable(text, |code| format!("\\u{code:04x}"))
}

fn escape_unprintable(text: &str, escape: impl Fn(u32) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            escaped += &escape(character.into());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests;
