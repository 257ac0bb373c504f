//! The objects that a controller's message names.

use std::collections::HashSet;

use crate::client::Scan;
use crate::model::Object;

const MOST: usize = 5;

/// A name counts where it is no ordinary word, or stands in quotes, or comes with its kind.
pub fn among<'a>(text: &str, about: &Object, scans: impl Iterator<Item = &'a Scan>) -> Vec<Object> {
    let text = text.to_lowercase().replace('\\', "");
    let tokens = text.split(|c: char| !(c.is_alphanumeric() || "-.".contains(c))).map(|it| it.trim_matches('.'));
    let words: HashSet<&str> = tokens.collect();
    let candidates = scans.flat_map(|scan| scan.with_names(&words));
    let has_kind = |it: &Object| {
        let short = it.ty.short_names.iter().chain([&it.ty.plural, &it.ty.singular]);
        short.into_iter().any(|name| words.contains(name.as_str()))
    };
    let is_named = |it: &&Object| {
        let (name, home) = (it.name(), about.namespace());
        let is_near = home.is_empty() || ["", home].contains(&it.namespace()) || words.contains(it.namespace());
        let is_telling =
            name.contains(|c: char| c == '-' || c.is_ascii_digit()) || text.contains(&format!("\"{name}\""));
        // Much of what a controller makes has the name of the object itself, which every line about that has in it.
        let is_own = [about.name(), home].contains(&name);
        is_near && it.uid() != about.uid() && !is_own && (is_telling || has_kind(it))
    };
    let mut seen = HashSet::new();
    let mut found: Vec<&Object> = candidates.filter(is_named).filter(|it| seen.insert(it.uid())).collect();
    let with_kind: HashSet<&str> = found.iter().filter(|it| has_kind(it)).map(|it| it.name()).collect();
    found.retain(|it| has_kind(it) || !with_kind.contains(it.name()));
    found.into_iter().take(MOST).cloned().collect()
}
