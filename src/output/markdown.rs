//! Markdown in which text stays text: no markup, link, image or mention can come of it.

use crate::text::printable::printable;

#[derive(Default)]
pub struct Markdown {
    text: String,
    is_in_list: bool,
}

impl Markdown {
    pub fn heading(&mut self, level: usize, text: &str) {
        self.block(&format!("{} {}", "#".repeat(level), escape(text)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.block(&escape(text));
    }

    pub fn bullet(&mut self, depth: usize, text: &str) {
        let gap = if self.is_in_list || self.text.is_empty() { "" } else { "\n" };
        self.text += &format!("{gap}{}- {}\n", "  ".repeat(if self.is_in_list { depth } else { 0 }), escape(text));
        self.is_in_list = true;
    }

    pub fn code(&mut self, text: &str) {
        let fence = fence_for(text, 3);
        self.block(&format!("{fence}\n{}\n{fence}", printable(text)));
    }

    fn block(&mut self, block: &str) {
        self.text += &format!("{}{block}\n", if self.text.is_empty() { "" } else { "\n" });
        self.is_in_list = false;
    }

    pub fn finish(self) -> String {
        self.text
    }
}

fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}

fn escape(text: &str) -> String {
    let word = |word: &str| {
        // A tracker makes links of these after the Markdown is rendered, so a backslash is not enough.
        if word.contains(['@', '#', '<']) || word.contains("://") || word.to_lowercase().contains("www.") {
            let fence = fence_for(word, 1);
            let space = if word.contains('`') { " " } else { "" };
            return format!("{fence}{space}{word}{space}{fence}");
        }
        word.chars().flat_map(|it| "\\`*_[]>|~&!$".contains(it).then_some('\\').into_iter().chain([it])).collect()
    };
    let line = Vec::from_iter(printable(text).split_whitespace().map(word)).join(" ");
    // At the start of a line, these would begin a list or a rule.
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let starts_a_block = line[digits..].starts_with(if digits == 0 { &['-', '+', '='][..] } else { &['.', ')'] });
    if starts_a_block { format!("{}\\{}", &line[..digits], &line[digits..]) } else { line }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::Markdown;
    use crate::model::fixtures::{hostile, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn text_stays_text(
            parts in prop::collection::vec(prop_oneof![hostile(), "```|~~~|!\\[x\\]\\(http://a.test\\)|<img src=x>|1\\. |- |---|&amp;|_a_"], 1..4)
        ) {
            let text = parts.concat();
            let mut page = Markdown::default();
            page.paragraph(&text);
            page.bullet(0, &text);
            page.code(&text);
            let (page, mut read, mut items) = (page.finish(), String::new(), 0);
            for event in Parser::new_ext(&page, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH) {
                match event {
                    Event::Text(words) | Event::Code(words) => read += &words,
                    Event::Start(Tag::Item) => items += 1,
                    Event::Start(Tag::Paragraph | Tag::List(None) | Tag::CodeBlock(_)) | Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {page}"),
                }
            }
            let letters = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!((letters(&read), items), (letters(&crate::text::printable::printable(&text)).repeat(3), 1));
        }
    }
}
