//! Reads and quotes what controllers write.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::mask::{mask, pattern};
use crate::model::{Evidence, Source};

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

/// `Reason: message`, or whichever of the two there is.
pub fn with_reason(reason: &str, message: &str) -> String {
    if reason.is_empty() || message.is_empty() { format!("{reason}{message}") } else { format!("{reason}: {message}") }
}

pub fn mentions(text: &str, stems: &[&str]) -> bool {
    let text = text.to_lowercase();
    stems.iter().any(|stem| text.contains(stem))
}

/// The first five leave no doubt; a running controller also removes and detaches things.
pub const DELETION_STEMS: [&str; 17] = [
    "delet",
    "cleanup",
    "clean up",
    "finaliz",
    "uninstall",
    "cleaning",
    "remov",
    "teardown",
    "tear down",
    "destroy",
    "detach",
    "deprovision",
    "terminat",
    "unbind",
    "deregist",
    "decommission",
    "evacuat",
];

pub fn is_about_deletion(text: &str) -> bool {
    mentions(text, &DELETION_STEMS)
}

pub fn is_error_like(text: &str) -> bool {
    const STEMS: [&str; 20] = [
        "error",
        "fail",
        "denied",
        "forbidden",
        "unauthori",
        "not authori",
        "cannot",
        "can't",
        "could not",
        "couldn't",
        "unable",
        "not found",
        "notfound",
        "timed out",
        "timeout",
        "refused",
        "invalid",
        "exception",
        "notempty",
        "not empty",
    ];
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)\b(?:0|no|zero|without|without any) (?:errors?|failures?|failed)\b",
            r"|\b(?:errors|failures|failed)\x22?[:=] ?(?:0|none|nil|null)(?:$|[\s,;)}])",
            r"|\btimeout\x22?(?:[:=] ?\x22?| of | is | in | )\d+ ?[smh]\w*\x22?(?:$|[,;.)}]| [a-z]+=| left| remain)",
            r"|fail-?over|fail-?safe|failure ?(?:domain|policy)",
        ))
    });
    const MAY_BE_HARMLESS: [&str; 3] = ["error", "fail", "timeout"];
    mentions(text, &STEMS) && (!mentions(text, &MAY_BE_HARMLESS) || mentions(&HARMLESS.replace_all(text, " "), &STEMS))
}

/// The controller waits for something, or holds back, as opposed to trying and failing.
pub fn is_waiting(text: &str) -> bool {
    static WAITS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)waiting|block(?:ed|ing)|postpon|de(?:ferr|pend[ae]nts\b)|ref(?:using to|erenced by)|used by",
            // One boundary for all the rest, so that they cost nothing inside a word.
            r"|\b(?:waits? (?:for|until|on)\b|on hold|in[ -]?use\b|(?:being|still) (?:used|referenced)",
            r"|still (?:\w+ )?(?:ha(?:s|ve)|exists?|present|running|active|attached|bound|contains?|remains?)\b",
            r"|(?:deleted|removed|drained|detached|be \w+ed) first|(?:delete|remove) [\w ]{1,40} first\b",
            r"|not (?:yet|been) (?:deleted|removed|finished|completed)|not (?:\w+ ){1,2}yet\b",
            r"|(?:must|should|needs? to|ha(?:s|ve) to) (?:first )?be (?:remov|delet|clean|drain|detach|cancel|stopp|empt|releas|migrat)",
            r"|blocks? (?:[\w-]+ ){0,4}(?:delet|remov|uninstall)|remaining (?:resources|objects|children)|still owns",
            r"|is not ready\b|still (?:pending|in progress|terminating|being deleted)|pending deletion",
            r"|(?:can ?not|can't|must not) (?:be )?(?:delet|remov)\w* [^:]{0,60}\b(?:while|until|with \d|as long as|that has|it has)\b",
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
    WAITS.is_match(text) && !mentions(text, &GAVE_UP)
}

pub fn is_done(text: &str) -> bool {
    mentions(text, &["succeeded", "successful", "completed", "finished", "is processed", "is done"])
        && !is_waiting(text)
}

/// It counts how far something has got.
pub fn is_progress(text: &str) -> bool {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b\d+(?:\.\d+)? ?%|\b\d+ (?:out )?of \d+\b|\b(?:deleted|removed|copied|uploaded) [1-9]\d* ")
    });
    COUNT.is_match(text) && !is_waiting(text)
}

/// Two writers colliding, which controllers report and then simply retry.
pub fn is_conflict(text: &str) -> bool {
    text.contains("the object has been modified")
}

#[cfg(test)]
mod tests {
    use super::{is_error_like, is_waiting};

    #[test]
    fn a_wait_is_not_a_wait_that_was_given_up() {
        for text in [
            "Waiting for volumes",
            "DeletionBlockedByDependants",
            "the pool still has 3 images",
            "remove its users first",
        ] {
            assert!(is_waiting(text), "{text}");
        }
        for text in ["timed out waiting for the condition", "connection refused", "Deleting", "address already in use"]
        {
            assert!(!is_waiting(text), "{text}");
        }
    }

    #[test]
    fn a_count_of_none_or_a_limit_is_no_error() {
        for text in ["412 deleted, 0 errors so far", "errors=0", "draining (timeout 10m)", "removing the failover pair"]
        {
            assert!(!is_error_like(text), "{text}");
        }
        for text in ["10 errors so far", "0 errors, but cannot go on", "timeout 30s exceeded", "error: 0 replicas"] {
            assert!(is_error_like(text), "{text}");
        }
    }
}
