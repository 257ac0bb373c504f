//! Small pieces of English.

use std::fmt::Display;
use std::time::Duration;

/// How many names a sentence spells out.
const NAMES_SHOWN: usize = 5;
const EXCERPT_CHARS: usize = 240;
const LONG_WORD_CHARS: usize = 64;

/// `45s`, `12m`, `18h`, `3d`.
pub fn span(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// `1 pod`, `3 pods`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`; for many, the first few and how many more.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list_up_to(NAMES_SHOWN, items)
}

pub fn list_up_to<T: Display>(most: usize, items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match (items.next(), items.count()) {
        (None, _) => {}
        (Some(last), 0) => shown.push(last.to_string()),
        (Some(_), rest) => shown.push(format!("{} more", rest + 1)),
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// A wrapped error has what was tried at its start, and the reason at its end.
pub fn excerpt(words: &str) -> String {
    if words.chars().count() <= EXCERPT_CHARS {
        return words.into();
    }
    // The middle of a long ID or URL says less than any of the words around it.
    let abridged = |word: &str| match Vec::from_iter(word.chars()) {
        all if all.len() > LONG_WORD_CHARS => {
            let (start, end) = (&all[..LONG_WORD_CHARS / 4], &all[all.len() - LONG_WORD_CHARS / 2..]);
            format!("{}...{}", String::from_iter(start), String::from_iter(end))
        }
        _ => word.to_owned(),
    };
    let words = Vec::from_iter(words.split(' ').map(abridged)).join(" ");
    let count = words.chars().count();
    if count <= EXCERPT_CHARS {
        return words;
    }
    let start = String::from_iter(words.chars().take(EXCERPT_CHARS / 3));
    let end = String::from_iter(words.chars().skip(count - EXCERPT_CHARS * 2 / 3));
    let start = start.rsplit_once(' ').map_or(&*start, |(whole_words, _)| whole_words);
    format!("{start} ... {}", end.split_once(' ').map_or(&*end, |(_, whole_words)| whole_words))
}

pub fn uncapitalize(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

pub fn capitalize(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The candidates that are a typo away from `word`, nearest first.
pub fn similar<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = word.to_lowercase();
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, candidate)| {
            *distance <= 1 + word.len() / 5 || (word.len() > 3 && candidate.starts_with(&word))
        })
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(3).map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_gives_up_the_middle_of_a_long_id_before_any_word() {
        let error =
            format!("client c0ffee may not perform subnets/join on /subscriptions/{}subnets/apps", "x/".repeat(99));
        assert!(excerpt(&error).starts_with("client c0ffee may not perform subnets/join on /subscriptions/x..."));
        assert!(excerpt(&error).ends_with("x/subnets/apps") && excerpt(&"é".repeat(999)).chars().count() < 64);
    }

    #[test]
    fn spans_use_one_unit() {
        let spans = [0, 119, 120, 7200, 172_800].map(|seconds| span(Duration::from_secs(seconds)));
        assert_eq!(spans, ["0s", "119s", "2m", "2h", "2d"]);
    }

    #[test]
    fn lists_never_hide_a_single_name() {
        assert_eq!(list(["a"]), "a");
        assert_eq!(list_up_to(2, ["a", "b", "c"]), "a, b and c");
        assert_eq!(list_up_to(2, ["a", "b", "c", "d"]), "a, b and 2 more");
    }

    #[test]
    fn suggests_only_near_words() {
        assert_eq!(similar("servcie", ["service", "secret", "pod"]), ["service"]);
        assert!(similar("zebra", ["service", "pod"]).is_empty());
    }
}
