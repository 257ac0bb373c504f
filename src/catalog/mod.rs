//! What is known about finalizers, as data: the built-in files, and the user's own.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use serde::Deserialize;
use wildmatch::WildMatch;

use crate::error::{Error, Result};
use crate::model::Risk;
use crate::yaml;

const BUILT_IN: [&str; 4] = [
    include_str!("data/kubernetes.yaml"),
    include_str!("data/storage.yaml"),
    include_str!("data/cloud.yaml"),
    include_str!("data/operators.yaml"),
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    finalizers: Option<Vec<Entry>>,
}

/// One finalizer. `docs/catalog.md` describes each field.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Entry {
    pub name: String,
    #[serde(default)]
    pub kinds: Vec<String>,
    pub owner: String,
    pub controller: Option<Whereabouts>,
    pub purpose: String,
    pub loss: String,
    risk: Danger,
    pub fix: Option<String>,
    pub leaks: Option<String>,
    #[serde(default)]
    pub events: Vec<String>,
    #[serde(default)]
    pub together: Vec<String>,
    #[serde(default)]
    pub shared: bool,
    pub protects: Option<String>,
    #[serde(default)]
    pub used_by: Vec<UsedBy>,
    #[serde(default)]
    pub held_by: Vec<HeldBy>,
    /// For whoever checks the entry. No report shows it.
    #[serde(default, rename = "source")]
    _source: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Whereabouts {
    pub workloads: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub leases: Vec<String>,
    pub namespace: String,
    pub hidden: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Danger {
    None,
    Leak,
    DataLoss,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UsedBy {
    pub resource: String,
    pub field: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeldBy {
    pub key: String,
    #[serde(default)]
    pub contains: String,
    pub fix: String,
}

/// Whether `text` fits a pattern in which `*` stands for anything.
pub fn fits(pattern: &str, text: &str) -> bool {
    match (pattern.split_once('*'), pattern.rsplit_once('*')) {
        // The ends rule out nearly every pattern, far quicker than compiling it does.
        (Some((start, _)), Some((_, end))) => {
            text.starts_with(start) && text.ends_with(end) && WildMatch::new(pattern).matches(text)
        }
        _ => pattern == text,
    }
}

impl Entry {
    pub fn risk(&self) -> Option<Risk> {
        match self.risk {
            Danger::None => None,
            Danger::Leak => Some(Risk::Leak),
            Danger::DataLoss => Some(Risk::DataLoss),
        }
    }

    fn problem(&self) -> Option<String> {
        let required = [("name", &self.name), ("owner", &self.owner), ("purpose", &self.purpose), ("loss", &self.loss)];
        if let Some((field, _)) = required.iter().find(|(_, text)| text.trim().is_empty()) {
            return Some(format!("`{field}` is empty"));
        }
        if self.name.contains(char::is_whitespace) {
            return Some("`name` has white space in it".into());
        }
        (!self.name.contains(char::is_alphanumeric)).then(|| "`name` would match every finalizer".into())
    }
}

#[derive(Debug, Default)]
pub struct Catalog {
    own: Vec<Entry>,
    /// Each file is parsed on first need, since parsing them all would be a good part of a run.
    built_in: [OnceLock<Vec<Entry>>; BUILT_IN.len()],
}

impl Catalog {
    /// The built-in entries, and those in the user's file, which win.
    pub fn with_file(path: &Path) -> Result<Self> {
        let own = yaml::read_file(path).and_then(|text| parse(&text)).map_err(|why| {
            Error::new(format!("cannot use the finalizer catalogue {}: {why}", path.display()))
                .hint("It needs a list `finalizers:` whose entries have name, owner, purpose, loss and risk (none, leak or data-loss).")
        })?;
        Ok(Self { own, ..Self::default() })
    }

    pub fn find(&self, finalizer: &str, kind: &str) -> Option<&Entry> {
        let files = || (0..BUILT_IN.len()).map(|position| self.file(position));
        let exact =
            || files().find_map(|file| best(file.iter().filter(|entry| entry.name == finalizer), finalizer, kind));
        best(&self.own, finalizer, kind).or_else(exact).or_else(|| best(files().flatten(), finalizer, kind))
    }

    fn file(&self, position: usize) -> &[Entry] {
        self.built_in[position].get_or_init(|| parse(BUILT_IN[position]).expect("a test parses the built-in catalogue"))
    }
}

/// An exact name beats a pattern, a longer pattern a shorter one, and an entry for the kind a general one.
fn best<'a>(entries: impl IntoIterator<Item = &'a Entry>, finalizer: &str, kind: &str) -> Option<&'a Entry> {
    let for_kind =
        |entry: &Entry| entry.kinds.is_empty() || entry.kinds.iter().any(|known| known.eq_ignore_ascii_case(kind));
    let matching = entries.into_iter().filter(|entry| fits(&entry.name, finalizer) && for_kind(entry));
    matching.max_by_key(|entry| (entry.name == finalizer, entry.name.len(), !entry.kinds.is_empty()))
}

fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let entries: Vec<Entry> = yaml::documents::<File>(text, yaml::DuplicateKeyPolicy::Error)?
        .into_iter()
        .filter_map(|file| file.finalizers)
        .flatten()
        .collect();
    for (position, entry) in entries.iter().enumerate() {
        let is_repeat =
            entries[..position].iter().any(|earlier| earlier.name == entry.name && earlier.kinds == entry.kinds);
        if let Some(problem) = entry.problem().or(is_repeat.then(|| "it is listed twice".into())) {
            return Err(format!("entry {} ({}): {problem}", position + 1, entry.name));
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests;
