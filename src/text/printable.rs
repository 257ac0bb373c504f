//! Keeps text from the cluster from acting on a terminal.

/// Characters that could move the cursor, reorder the line or hide in it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(character, '\u{feff}' | '\u{fff9}'..='\u{fffb}')
}

/// The text with each such character spelled out.
pub fn printable(text: &str) -> String {
    escape_unprintable(text, |code| format!("\\u{code:04x}"))
}

pub fn escape_unprintable(text: &str, escape: impl Fn(u32) -> String) -> String {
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
