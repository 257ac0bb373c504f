//! Quotes what controllers write, and reads its tone. Words rank, explain or raise a price; they never lower one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::mask::{mask, pattern};
use crate::model::{Evidence, Object, Source, Summary};

const MAX_QUOTE_CHARS: usize = 2000;

/// Text from the cluster as evidence: on one line, of bounded length, with credentials masked.
pub fn quote(source: Source, heading: impl Into<String>, text: &str) -> Evidence {
    // Cutting first bounds the work, and the margin keeps a cut credential from showing.
    let bounded: String = text.chars().take(4 * MAX_QUOTE_CHARS).collect();
    let mut message = mask(&bounded).split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = message.char_indices().nth(MAX_QUOTE_CHARS) {
        message.replace_range(end.., " [cut]");
    }
    Evidence { heading: Some(heading.into()), ..Evidence::new(source, message) }
}

/// A summary that ends in someone's own words.
pub fn quoting(gist: &str, words: &str) -> Summary {
    Summary { gist: gist.into(), words: words.into() }
}

/// `Reason: message`, or whichever of the two there is.
pub fn with_reason(reason: &str, message: &str) -> String {
    if reason.is_empty() || message.is_empty() { format!("{reason}{message}") } else { format!("{reason}: {message}") }
}

pub fn mentions(text: &str, stems: &[&str]) -> bool {
    let text = text.to_lowercase();
    stems.iter().any(|stem| text.contains(stem))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Waiting,
    Error,
    Plain,
}

impl Tone {
    pub(super) fn of(words: &str, about: &Object) -> Self {
        // Objects that hang together say the same, but for their names and numbers. Only a zero can change the tone.
        thread_local! {
            static KNOWN: RefCell<HashMap<String, Tone>> = RefCell::default();
        }
        let words = without_names(words, [about.name(), about.namespace()]);
        let words = words.replace(|c: char| matches!(c, '2'..='9'), "1");
        KNOWN.with_borrow_mut(|known| *known.entry(words).or_insert_with_key(|words| Self::read(words)))
    }

    fn read(words: &str) -> Self {
        if is_waiting(words) {
            Self::Waiting
        } else if is_error_like(words) {
            Self::Error
        } else {
            Self::Plain
        }
    }
}

/// An object called `error-logs` is no error. A hyphen or a slash marks a name, whoever's it is.
fn without_names(words: &str, own: [&str; 2]) -> String {
    let is_part = |c: char| c.is_alphanumeric() || "-/".contains(c);
    let blank = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_part(c));
        let is_name = !word.is_empty() && (own.contains(&word) || (word.contains(['-', '/']) && word != "in-use"));
        if is_name { piece.replacen(word, "x", 1) } else { piece.to_owned() }
    };
    words.split_inclusive(|c| !is_part(c)).map(blank).collect()
}

fn is_error_like(text: &str) -> bool {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)error(?:[^s]|$)|fail(?:ed|s|ure)?\b(?:[^:=.;,]|: \D|$)|denied|forbidden|unauthori|exception|timed out|invalid",
            r"|\b(?:can ?not|can't|could ?n.t|unable|not (?:found|authori|empty))|connection refused",
        ))
    });
    ERROR.is_match(text) && !text.contains(" 0 failed")
}

/// The controller waits for something, or holds back, as opposed to trying and failing.
fn is_waiting(text: &str) -> bool {
    static HOLDS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)waiting|block(?:ed|ing)|postpon|de(?:ferr|pend[ae]nts\b)|ref(?:using to|erenced by)|used by",
            r"|\b(?:waits? (?:for|until|on)\b|on hold|in[ -]?use\b|(?:being|still) (?:used|referenced))",
            r"|(?:can ?not|can't|must not) (?:be )?(?:delet|remov)\w* [^:]{0,60}\b(?:while|until|with \d|as long as|that has|it has)\b",
        ))
    });
    // After "failed to", these say why a try failed.
    static WAITS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)\b(?:still (?:\w+ )?(?:ha(?:s|ve)|exists?|present|running|active|attached|bound|contains?|remains?)\b",
            r"|(?:deleted|removed|drained|detached|be \w+ed) first|(?:delete|remove) [\w ]{1,40} first\b",
            r"|not (?:yet|been) (?:deleted|removed|finished|completed)|not (?:\w+ ){1,2}yet\b",
            r"|(?:must|should|needs? to|ha(?:s|ve) to) (?:first )?be (?:remov|delet|clean|drain|detach|cancel|stopp|empt|releas|migrat)",
            r"|blocks? (?:[\w-]+ ){0,4}(?:delet|remov|uninstall)|remaining (?:resources|objects|children)|still owns",
            r"|is not ready\b|still (?:pending|in progress|terminating|being deleted)|pending deletion",
            r"|(?:skip(?:ping)?|prevent(?:s|ed|ing)?) (?:the )?(?:delet|finaliz|clean|remov))",
        ))
    });
    const GAVE_UP: [&str; 7] = [
        "timed out",
        "timeout wait",
        "deadline exceeded",
        "failed to wait",
        "error waiting",
        "refused",
        "already in use",
    ];
    (HOLDS.is_match(text) || (!mentions(text, &["failed to "]) && WAITS.is_match(text))) && !mentions(text, &GAVE_UP)
}

#[cfg(test)]
mod tests {
    use super::Tone;
    use crate::model::fixtures::config_map;

    #[test]
    fn tells_a_wait_from_an_error_and_reads_no_name() {
        for (words, tone) in [
            ("DeletionBlockedByDependants", Tone::Waiting),
            ("cannot go on: the pool still has 3 images", Tone::Waiting),
            ("failed to delete it: 409: it still has ports", Tone::Error),
            ("timed out waiting for the condition", Tone::Error),
            ("failed to bind: address already in use", Tone::Error),
            ("412 deleted, 0 errors so far", Tone::Plain),
            ("removing the failover pair", Tone::Plain),
            ("deleting denied, with shop/waiting and error-logs", Tone::Plain),
        ] {
            assert_eq!(Tone::of(words, &config_map("denied", &[])), tone, "{words}");
        }
    }
}
