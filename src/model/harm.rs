//! What a write does beyond its own object. `impact/risk.rs` says what each of these costs.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::action::Action;
use super::diagnosis::Unchecked;
use super::grouping::group_by;
use super::object::{Object, ObjectRef};
use crate::text::words::list_up_to;

/// What an object takes with it that is more than itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stake {
    Nothing,
    /// A Namespace, or a CRD with instances.
    Contents,
    /// A custom resource with a finalizer of its own.
    Cleanup,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum HarmKind {
    SkipsCleanup,
    /// The catalogue says that nothing depends on this finalizer.
    SkipsFormality,
    /// The catalogue says that data depends on this finalizer.
    SkipsSafeguard,
    SkipsDrain,
    SkipsAdmission,
    InterruptsWork,
    OverridesHold,
    StopsPod,
    DropsLog,
    OmitsSecretValues,
    LeavesProcesses,
    LeavesDependents,
    /// Frees a name or a disk while a writer may still run.
    SecondWriter,
    /// Takes a volume from a claim that is bound to it.
    LosesVolume,
    /// Leaves objects in storage without their namespace or their type.
    Strands,
    RemovesApi,
    /// A controller goes back to work, for every object of its own.
    StartsController,
    /// Something else manages what is written to.
    MayBeUndone,
    /// Kubernetes takes every pod and disk off a node.
    FencesNode,
    RemovesWebhooks,
    /// Lets objects go that are being deleted already.
    Finishes,
    Deletes {
        stake: Stake,
        is_named: bool,
    },
    /// Deletes objects directly, not through an owner or a container that someone has deleted.
    DeletesUnasked {
        are_claims: bool,
    },
    /// Deletes dependents that a finalizer was to detach.
    DeletesKept,
    DestroysDisk {
        is_named: bool,
        is_in_use: bool,
        skips_finalizer: bool,
    },
    /// Consequences that could not be read.
    Unread,
}

impl HarmKind {
    /// Kubernetes deletes the affected objects.
    pub fn is_deletion(self) -> bool {
        matches!(
            self,
            Self::Deletes { .. } | Self::DeletesKept | Self::SkipsDrain | Self::FencesNode | Self::DestroysDisk { .. }
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Affected {
    Object(ObjectRef),
    /// `id` is empty where it is not known.
    Disk {
        volume: ObjectRef,
        claim: Option<ObjectRef>,
        id: String,
    },
}

impl Affected {
    pub fn objects(&self) -> impl Iterator<Item = &ObjectRef> {
        match self {
            Self::Object(object) => [Some(object), None],
            // The first one tells it from others, which takes a UID.
            Self::Disk { volume, claim: Some(claim), .. } if volume.uid.is_empty() => [Some(claim), Some(volume)],
            Self::Disk { volume, claim, .. } => [Some(volume), claim.as_ref()],
        }
        .into_iter()
        .flatten()
    }

    pub fn disk(&self) -> Option<&str> {
        if let Self::Disk { id, .. } = self { Some(id.as_str()).filter(|id| !id.is_empty()) } else { None }
    }

    pub fn seen_from(&self, home: &str) -> String {
        match self {
            Self::Object(object) => object.seen_from(home),
            Self::Disk { volume, claim, id } => {
                let disk = Some(id).filter(|id| !id.is_empty() && **id != volume.name).map(|id| format!("disk {id}"));
                let mut names = claim.iter().map(|it| it.seen_from(home)).chain([volume.to_string()]).chain(disk);
                let (first, rest) = (names.next().unwrap_or_default(), Vec::from_iter(names).join(", "));
                if rest.is_empty() { first } else { format!("{first} ({rest})") }
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Leftover {
    pub what: String,
    pub id: String,
    /// The sentence of its harm says as much.
    #[serde(skip)]
    pub is_implied: bool,
}

impl Leftover {
    pub fn new(what: impl Into<String>, id: impl Into<String>) -> Self {
        Self { what: what.into(), id: id.into(), is_implied: false }
    }

    pub fn implied(what: impl Into<String>, id: impl Into<String>) -> Self {
        Self { is_implied: true, ..Self::new(what, id) }
    }
}

impl std::fmt::Display for Leftover {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.what, self.id)
    }
}

/// Its sentence is `opening`, the names of the `affected`, and `closing`, so that like harms can share one.
#[derive(Debug, Clone)]
pub struct Harm {
    pub kind: HarmKind,
    pub opening: String,
    /// Shared, since thousands of steps can together bring about one harm to thousands of objects.
    pub affected: Rc<[Affected]>,
    pub closing: String,
    pub leftovers: Vec<Leftover>,
}

impl Harm {
    pub fn new(kind: HarmKind, sentence: impl Into<String>) -> Self {
        Self::naming(kind, sentence, [], "")
    }

    pub fn to<'a>(
        kind: HarmKind,
        opening: impl Into<String>,
        objects: impl IntoIterator<Item = &'a Object>,
        closing: impl Into<String>,
    ) -> Self {
        Self::naming(kind, opening, objects.into_iter().map(|object| Affected::Object(object.id())), closing)
    }

    pub fn naming(
        kind: HarmKind,
        opening: impl Into<String>,
        affected: impl IntoIterator<Item = Affected>,
        closing: impl Into<String>,
    ) -> Self {
        let affected = affected.into_iter().collect();
        Self { kind, opening: opening.into(), affected, closing: closing.into(), leftovers: Vec::new() }
    }

    #[must_use]
    pub fn leaving(self, leftovers: Vec<Leftover>) -> Self {
        Self { leftovers, ..self }
    }

    /// One harm for all that differ only in whom they befall and what they leave behind.
    pub fn merged<'a>(harms: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        Self::merged_by(harms, |harm| harm.kind)
    }

    /// Like `merged`, for harms in the same words that `class` does not tell apart.
    pub fn merged_by<'a, K: Hash + Eq>(
        harms: impl IntoIterator<Item = &'a Self>,
        class: impl Fn(&Self) -> K,
    ) -> Vec<Self> {
        let merge = |alike: Vec<&Self>| {
            let lists: IndexMap<*const [Affected], &Rc<[Affected]>> =
                alike.iter().map(|harm| (Rc::as_ptr(&harm.affected), &harm.affected)).collect();
            let mut seen: HashSet<Option<&str>> = HashSet::new();
            let all = lists.values().flat_map(|list| list.iter());
            let unique = all.filter(|it| seen.insert(it.objects().next().map(|object| object.uid.as_str())));
            let affected = if lists.len() == 1 { lists[0].clone() } else { unique.cloned().collect() };
            let leftovers: IndexSet<&Leftover> = alike.iter().flat_map(|harm| &harm.leftovers).collect();
            Self { affected, leftovers: leftovers.into_iter().cloned().collect(), ..alike[0].clone() }
        };
        group_by(harms, |harm| (class(harm), &harm.opening, &harm.closing)).into_iter().map(merge).collect()
    }

    /// With at most `most` names.
    pub fn sentence(&self, home: &str, most: usize) -> String {
        let is_brief = self.affected.len() > 1 && most < usize::MAX;
        let names = list_up_to(most, self.affected.iter().map(|affected| Named { affected, home, is_brief }));
        format!("{}{names}{}", self.opening, self.closing)
    }
}

/// Spells a name only if it is shown.
struct Named<'a> {
    affected: &'a Affected,
    home: &'a str,
    /// A disk goes by its claim alone.
    is_brief: bool,
}

impl std::fmt::Display for Named<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&match self.affected {
            Affected::Disk { claim: Some(claim), .. } if self.is_brief => claim.seen_from(self.home),
            affected => affected.seen_from(self.home),
        })
    }
}

/// A write that is being considered.
#[derive(Debug, Clone)]
pub struct Intent {
    pub action: Action,
    pub object: Object,
}

/// The harms of writes that were considered together, and what could not be read for each.
#[derive(Debug, Default)]
pub struct Harms(HashMap<(String, Action), (Vec<Harm>, Vec<Unchecked>)>);

impl Harms {
    pub fn insert(&mut self, intent: &Intent, harms: Vec<Harm>, unchecked: Vec<Unchecked>) {
        self.0.insert((intent.object.id().path(), intent.action.clone()), (harms, unchecked));
    }

    pub fn of(&self, action: &Action, object: &Object) -> Vec<Harm> {
        let known = self.0.get(&(object.id().path(), action.clone())).map(|(harms, _)| harms.clone());
        known.unwrap_or_else(|| vec![Harm::new(HarmKind::Unread, "What follows from this was not worked out.")])
    }

    pub fn unchecked(&self, action: &Action, object: &Object) -> &[Unchecked] {
        self.0.get(&(object.id().path(), action.clone())).map_or(&[], |(_, unchecked)| unchecked)
    }
}
