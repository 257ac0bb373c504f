//! Takes in the objects of a dump as they are read. A list can say what its items are only after them.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::Value;

use super::clock::Clock;
use super::coverage::{Coverage, Proof};
use super::logs::Logs;
use super::trimmed::{REDACTED, lack};
use crate::client::offline::request::Request;
use crate::client::offline::store::{Content, Entry, Kind, Store, kind_of};
use crate::client::offline::types::{defined, guess_type, guessed};
use crate::model::{Json, Meta, ResourceType, group_of, invented_uid};

const MAX_OBJECTS: usize = 300_000;
const MAX_TYPES: usize = 3000;
const MAX_MEBIBYTES: usize = 256;
/// Of a larger dump, the mask learns only what a diagnosis reads, as it does on a cluster.
const LEARNT_BYTES: usize = 4 << 20;

pub enum Rejection {
    /// The whole input is past a limit.
    TooMuch(String),
    Damaged(String),
}

/// What is known of where a document comes from.
#[derive(Clone, Default)]
pub struct Provenance {
    /// A program wrote it, and nobody has edited it.
    pub is_collected: bool,
    /// Of items that do not say.
    pub ty: Option<&'static ResourceType>,
    /// A person has marked that something is left out.
    pub is_cut: bool,
    /// Its list may have only some of the objects.
    pub is_selection: bool,
}

struct Item {
    entry: Entry,
    api_version: String,
    kind: String,
    lack: Option<String>,
    renewed: Option<Timestamp>,
}

/// The objects of one document.
#[derive(Default)]
pub struct Batch {
    items: Vec<Item>,
    /// How many of its entries are no objects.
    pub strays: usize,
}

impl Batch {
    pub fn has_objects(&self) -> bool {
        !self.items.is_empty()
    }
}

pub(super) struct Renewal {
    pub file: usize,
    pub time: Timestamp,
    pub is_collected: bool,
}

#[derive(Default)]
pub struct Dump {
    pub logs: Logs,
    pub clock: Clock,
    /// The number of the file that is being read.
    pub file: usize,
    pub(super) store: Store,
    /// Of the objects, and as CRDs define them.
    pub(super) seen: IndexMap<Kind, ResourceType>,
    pub(super) defined: IndexMap<Kind, ResourceType>,
    pub(super) coverage: Coverage,
    /// Their types can be told only when all is read.
    pub(super) requests: Vec<(Request, Proof)>,
    /// By UID.
    pub(super) lacks: HashMap<String, String>,
    pub(super) renewals: HashMap<String, Renewal>,
    objects: usize,
    learnt_bytes: usize,
}

fn past(limit: usize, what: &str) -> Rejection {
    Rejection::TooMuch(format!("it has more than the limit of {limit} {what}"))
}

impl Dump {
    /// `is_alone`: it is a document of its own.
    pub fn add(
        &mut self,
        batch: &mut Batch,
        mut object: Value,
        from: &Provenance,
        is_alone: bool,
    ) -> Result<(), Rejection> {
        if object.text("metadata.name").is_empty() {
            let Some(Value::Array(items)) = object.get_mut("items").map(Value::take) else {
                batch.strays += 1;
                return Ok(());
            };
            return items.into_iter().try_for_each(|it| self.add(batch, it, from, false));
        }
        self.objects += 1;
        let (api_version, kind) = (object.text("apiVersion").to_owned(), object.text("kind").to_owned());
        let ty = Some(guess_type(&api_version, &kind)).filter(|_| !kind.is_empty()).or_else(|| from.ty.cloned());
        // Somebody has dropped the quotes.
        if let Some(version) = object["metadata"].get_mut("resourceVersion").filter(|it| it.is_number()) {
            *version = version.to_string().into();
        }
        let mut meta = Meta::of(&object)
            .map_err(|error| Rejection::Damaged(format!("the metadata of a {kind} is wrong: {error}")))?;
        let mut lack = ty.as_ref().filter(|_| !from.is_collected).and_then(|ty| lack(ty, &meta, &object, is_alone));
        if meta.uid.is_empty() || meta.uid.contains(REDACTED) || meta.name.contains(REDACTED) {
            meta.uid = invented_uid(&format!("{kind}/{}/{}", meta.namespace, meta.name));
            object["metadata"]["uid"] = meta.uid.as_str().into();
            lack = lack.or(Some("its metadata.uid".into()));
        }
        self.clock.note(self.file, &meta, &object);
        if let Some(ty) = defined(&object["spec"]).filter(|ty| ty.qualified() == meta.name) {
            self.defined.insert(kind_of(&ty), ty);
        }
        let (text, is_learnt) = self.text_of(ty.as_ref(), &meta, &mut object);
        let content = Content::Shelved(self.store.shelf.put(&text), Cell::new(is_learnt));
        let entry = Entry { meta: Rc::new(meta), content, is_whole: true };
        batch.items.push(Item { entry, api_version, kind, lack, renewed: object.time("spec.renewTime") });
        match () {
            () if self.objects > MAX_OBJECTS => Err(past(MAX_OBJECTS, "objects")),
            () if self.defined.len() > MAX_TYPES => Err(past(MAX_TYPES, "types")),
            () if self.store.shelf.mebibytes() >= MAX_MEBIBYTES => {
                Err(past(MAX_MEBIBYTES, "MiB of objects, compressed"))
            }
            () => Ok(()),
        }
    }

    /// What is kept of it, and whether the mask knows its values.
    fn text_of(&mut self, ty: Option<&ResourceType>, meta: &Meta, object: &mut Value) -> (String, bool) {
        let learner = ty.filter(|_| self.learnt_bytes < LEARNT_BYTES);
        crate::mask::learn_name(&meta.name);
        if let Some(ty) = learner {
            self.learnt_bytes += object.to_string().len();
            crate::mask::learn(ty, object);
        }
        let is_read = meta.deletion_timestamp.is_some() || meta.labels.get("owner").is_some_and(|it| it == "helm");
        if !is_read && ty.is_some_and(|ty| ty.group.is_empty()) {
            ["data", "binaryData"].iter().for_each(|key| _ = object.get_mut(key).map(Value::take));
        }
        (object.to_string(), learner.is_some())
    }

    /// Files a document's objects. `list` is the list that they are in, if they are in one, without its items.
    /// Returns whether that is a whole list.
    pub fn file_away(&mut self, batch: Batch, list: Option<&Value>, from: &Provenance) -> Result<bool, Rejection> {
        let head = list.unwrap_or(&Value::Null);
        let stated = head.text("kind").strip_suffix("List").filter(|kind| !kind.is_empty());
        let usual = stated.map(|kind| (head.text("apiVersion").to_owned(), kind));
        let usual = usual.or(from.ty.map(|ty| (ty.api_version(), ty.kind.as_str())));
        if usual.is_none() && batch.items.iter().any(|it| it.kind.is_empty() || it.api_version.is_empty()) {
            return Err(Rejection::Damaged("it has an object without apiVersion and kind".into()));
        }
        let mut places: BTreeSet<(Kind, String)> = BTreeSet::new();
        for item in batch.items {
            let own =
                Some((item.api_version.clone(), item.kind.as_str())).filter(|it| !it.0.is_empty() && !it.1.is_empty());
            let Some((api_version, name)) = own.or(usual.clone()) else { continue };
            let (kind, namespace) = ((group_of(&api_version).to_owned(), name.to_owned()), &item.entry.meta.namespace);
            self.seen.entry(kind.clone()).or_insert_with(|| guessed(&api_version, name, false)).namespaced |=
                !namespace.is_empty();
            if self.seen.len() > MAX_TYPES {
                return Err(past(MAX_TYPES, "types"));
            }
            places.insert((kind.clone(), namespace.clone()));
            self.keep(kind, item, from);
        }
        // A list that lacks its kind was cut off, since that comes last.
        let is_whole = list.is_some()
            && (head.text("kind").ends_with("List") || from.is_collected)
            && (batch.strays == 0 && !from.is_cut && !from.is_selection && head.text("metadata.continue").is_empty());
        // Only the server itself says of what a list is.
        let proof = if stated.is_some() { Proof::Certain } else { Proof::Assumed };
        places
            .iter()
            .filter(|_| is_whole)
            .for_each(|(kind, namespace)| self.coverage.add(kind, namespace, proof.clone()));
        Ok(is_whole)
    }

    /// Of two copies, the later one counts, unless it is the poorer.
    fn keep(&mut self, kind: Kind, Item { entry, lack, renewed, .. }: Item, from: &Provenance) {
        let (meta, lack) = (&entry.meta, lack.or(from.is_cut.then(|| "the part where it is cut short".into())));
        if let Some((_, known)) = self.store.find(&kind, &meta.namespace, &meta.name) {
            let version = |meta: &Meta| meta.resource_version.parse::<u64>().ok();
            let is_older = version(meta).zip(version(&known.meta)).is_some_and(|(own, other)| own < other);
            if known.is_whole && (lack.is_some() || is_older) {
                return;
            }
            self.lacks.remove(&known.meta.uid);
        }
        if let Some(time) = renewed {
            self.renewals.insert(meta.uid.clone(), Renewal { file: self.file, time, is_collected: from.is_collected });
        }
        let is_whole = lack.is_none();
        self.lacks.extend(lack.map(|it| (meta.uid.clone(), it)));
        self.store.insert(kind, Entry { is_whole, ..entry });
    }

    /// Notes what a list was asked for, and how that went.
    pub fn answer(&mut self, request: Request, refusal: Option<String>) {
        let proof = refusal.map_or(Proof::Certain, Proof::Refused);
        self.requests.push((request, proof));
    }

    pub fn objects(&self) -> usize {
        self.objects
    }
}
