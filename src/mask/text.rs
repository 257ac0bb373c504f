//! Text from the cluster, made fit to show.

use std::ops::Range;

use super::diff::without_objects;
use super::patterns::{self, HIDDEN};
use super::values;

pub fn mask(text: &str) -> String {
    let text = without_objects(text);
    hide(&text, values::find(&text, false))
}

/// For an ID, which is often made of an object's own settings, and is no use with holes in it.
pub fn mask_id(id: &str) -> String {
    hide(id, values::find(id, true))
}

/// Values and patterns are both sought in the whole text, since either could cover what gives the other away.
fn hide(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.extend(patterns::find(text));
    spans.sort_by_key(|span| span.start);
    let (mut masked, mut end) = (String::with_capacity(text.len()), None);
    for span in spans {
        if end.is_none_or(|end| span.start > end) {
            masked += &text[end.unwrap_or(0)..span.start];
            masked += HIDDEN;
        }
        end = end.max(Some(span.end));
    }
    masked + &text[end.unwrap_or(0)..]
}
