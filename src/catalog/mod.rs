//! What is known about finalizers, as data: the built-in files, and the user's own.

mod deletes;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use serde::Deserialize;
use wildmatch::WildMatch;

use crate::error::{Error, Result};
use crate::mask::Wanted;
use crate::model::ResourceType;
use crate::text::yaml;
pub use deletes::{Deletes, Selection, Template};

const BUILT_IN: [&str; 5] = [
    include_str!("data/kubernetes.yaml"),
    include_str!("data/storage.yaml"),
    include_str!("data/cloud.yaml"),
    include_str!("data/operators.yaml"),
    include_str!("data/inventories.yaml"),
];
const INVENTORIES: usize = BUILT_IN.len() - 1;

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
    pub risk: Danger,
    pub fix: Option<String>,
    #[serde(default)]
    pub advice: Vec<Hint>,
    pub leaks: Option<String>,
    #[serde(default)]
    pub events: Vec<String>,
    #[serde(default)]
    pub together: Vec<String>,
    #[serde(default)]
    pub shared: bool,
    pub protects: Option<String>,
    #[serde(default)]
    pub disowns: Vec<String>,
    #[serde(default)]
    pub used_by: Vec<NamedIn>,
    #[serde(default)]
    pub needs: Vec<NamedIn>,
    pub deletes: Option<Deletes>,
    #[serde(default)]
    pub spares_data: bool,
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
    pub kinds: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub leases: Vec<String>,
    pub sidecar: String,
    pub namespace: String,
    pub hidden: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Danger {
    None,
    Leak,
    DataLoss,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedIn {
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

/// Advice that is given only where its condition holds.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    pub when: Option<Situation>,
    #[serde(default)]
    pub says: String,
    #[serde(default)]
    pub holds: bool,
    pub fix: String,
}

/// What the controller is seen to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Situation {
    Failing,
    Waiting,
    Silent,
    Down,
    /// Any but `Down`.
    Running,
}

impl Situation {
    pub fn includes(self, seen: Self) -> bool {
        self == seen || (self == Self::Running && seen != Self::Down)
    }
}

/// An error that clouds commonly give. `data/errors.yaml` describes each field.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownError {
    pub says: Vec<String>,
    #[serde(default)]
    pub vendor: Vec<String>,
    #[serde(default)]
    pub holds: bool,
    pub means: String,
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
    /// Whether it says what the cleanup takes away. Otherwise that may be anything.
    pub fn has_known_effect(&self) -> bool {
        let does_nothing = self.risk == Danger::None || self.protects.is_some();
        self.deletes.is_some() || self.spares_data || self.leaks.is_some() || does_nothing
    }

    fn problem(&self) -> Option<String> {
        let required = [("name", &self.name), ("owner", &self.owner), ("purpose", &self.purpose), ("loss", &self.loss)];
        if let Some((field, _)) = required.iter().find(|(_, text)| text.trim().is_empty()) {
            return Some(format!("`{field}` is empty"));
        }
        if self.name.contains(char::is_whitespace) {
            return Some("`name` has white space in it".into());
        }
        if let Some(problem) = self.deletes.as_ref().and_then(Deletes::problem) {
            return Some(problem.into());
        }
        (!self.name.contains(char::is_alphanumeric)).then(|| "`name` would match every finalizer".into())
    }
}

/// By finalizer, group and kind.
type Findings = HashMap<[String; 3], Option<Rc<Entry>>>;

#[derive(Debug, Default)]
pub struct Catalog {
    own: Vec<Rc<Entry>>,
    /// Each file is parsed on first need, since parsing them all would be a good part of a run.
    built_in: [OnceCell<Vec<Rc<Entry>>>; BUILT_IN.len()],
    found: RefCell<Findings>,
    errors: OnceCell<Vec<Vec<KnownError>>>,
}

impl Catalog {
    /// The built-in entries, and those in the user's file, which win. A file that `is_stated` on the command line
    /// must not be blank: a download or a pipe that failed would silently lower the risks.
    pub fn with_file(path: &Path, is_stated: bool) -> Result<Self> {
        let own = yaml::read_file(path).and_then(|text| match parse(&text)? {
            None if is_stated => Err("it is empty".into()),
            entries => Ok(entries.unwrap_or_default()),
        });
        let own = own.map_err(|why| {
            Error::new(format!("cannot use the finalizer catalogue {}: {why}", path.display()))
                .hint("It needs a list `finalizers:` whose entries have name, owner, purpose, loss and risk (none, leak or data-loss).")
        })?;
        Ok(Self { own, ..Self::default() })
    }

    pub fn find(&self, finalizer: &str, ty: &ResourceType) -> Option<Rc<Entry>> {
        let key = [finalizer, &ty.group, &ty.kind].map(str::to_owned);
        self.found.borrow_mut().entry(key).or_insert_with(|| self.search(finalizer, ty).cloned()).clone()
    }

    fn search(&self, finalizer: &str, ty: &ResourceType) -> Option<&Rc<Entry>> {
        let files = || (0..BUILT_IN.len()).map(|position| self.file(position));
        let exact =
            || files().find_map(|file| best(file.iter().filter(|entry| entry.name == finalizer), finalizer, ty));
        best(&self.own, finalizer, ty).or_else(exact).or_else(|| best(files().flatten(), finalizer, ty))
    }

    /// The user's entries for this finalizer, whatever kinds they are for.
    pub fn own_for(&self, finalizer: &str) -> impl Iterator<Item = &Rc<Entry>> {
        self.own.iter().filter(move |entry| fits(&entry.name, finalizer))
    }

    /// The entries that say what their finalizer deletes in the cluster.
    pub fn with_inventories(&self) -> impl Iterator<Item = &Rc<Entry>> {
        self.file(INVENTORIES).iter().chain(&self.own).filter(|entry| entry.deletes.is_some())
    }

    /// What the entries read in objects, and a recording therefore has to keep.
    pub fn wanted(&self) -> Wanted {
        let entries = || (0..BUILT_IN.len()).flat_map(|position| self.file(position)).chain(&self.own);
        let marks = entries().flat_map(|entry| &entry.held_by).map(|it| it.contains.clone());
        let fields = entries().flat_map(|entry| {
            let all =
                entry.deletes.iter().flat_map(Deletes::fields).chain(entry.needs.iter().map(|it| it.field.clone()));
            all.map(|field| (field, entry.kinds.clone()))
        });
        Wanted {
            marks: marks.filter(|it| !it.is_empty()).collect(),
            annotations: entries().flat_map(|entry| &entry.deletes).flat_map(Deletes::annotations).cloned().collect(),
            fields: fields.collect(),
        }
    }

    pub fn errors(&self) -> impl Iterator<Item = &KnownError> {
        let parsed = || yaml::documents(include_str!("data/errors.yaml"), yaml::DuplicateKeyPolicy::Error);
        self.errors.get_or_init(|| parsed().expect("a test parses the built-in errors")).iter().flatten()
    }

    fn file(&self, position: usize) -> &[Rc<Entry>] {
        let parsed = || parse(BUILT_IN[position]).ok().flatten().expect("a test parses the built-in catalogue");
        self.built_in[position].get_or_init(parsed)
    }
}

/// An exact name beats a pattern, a longer pattern a shorter one, and an entry for the kind a general one.
fn best<'a>(
    entries: impl IntoIterator<Item = &'a Rc<Entry>>,
    finalizer: &str,
    ty: &ResourceType,
) -> Option<&'a Rc<Entry>> {
    let for_type = |entry: &Entry| entry.kinds.is_empty() || entry.kinds.iter().any(|word| ty.is_called(word));
    let matching = entries.into_iter().filter(|entry| fits(&entry.name, finalizer) && for_type(entry));
    matching.max_by_key(|entry| (entry.name == finalizer, entry.name.len(), !entry.kinds.is_empty()))
}

/// None for a file without a document.
fn parse(text: &str) -> Result<Option<Vec<Rc<Entry>>>, String> {
    let files = yaml::documents::<File>(text, yaml::DuplicateKeyPolicy::Error)?;
    let is_blank = files.is_empty();
    let entries: Vec<Rc<Entry>> = files.into_iter().filter_map(|file| file.finalizers).flatten().map(Rc::new).collect();
    let mut seen = HashSet::new();
    for (position, entry) in entries.iter().enumerate() {
        let is_repeat = !seen.insert((&entry.name, &entry.kinds));
        if let Some(problem) = entry.problem().or(is_repeat.then(|| "it is listed twice".into())) {
            return Err(format!("entry {} ({}): {problem}", position + 1, entry.name));
        }
    }
    Ok(Some(entries).filter(|_| !is_blank))
}

#[cfg(test)]
mod tests;
