//! A rescue and its steps. It is stored in the receipt, from which a later run resumes.

use std::collections::HashSet;

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::PersistentVolume;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stored::{self, StoredRef};
use crate::inspect::storage::stores::{self, RETAIN, StoreKind};
use crate::mask::mask_id;
use crate::model::{Advice, Object, ObjectRef, Status, Unchecked};
use crate::text::words::capitalize;

/// In the order in which they are taken.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(tag = "action", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Act {
    /// Sets a volume or a snapshot content to Retain.
    Retain {
        was: String,
    },
    /// Takes an owner out of its references.
    Detach {
        owner: String,
    },
    /// Has the garbage collector detach all its dependents.
    Orphan,
    Save,
    /// Takes every finalizer off the old object, which then goes.
    Release,
    /// Has a volume wait for the next claim of its claim's name.
    Reserve {
        claim: String,
    },
    Recreate {
        /// It can hold credentials, so it is stored beside the receipt.
        #[serde(default, skip_serializing)]
        body: Value,
    },
    /// Reads back that a claim and this volume are bound to each other.
    AwaitBinding,
    /// Reads back that the namespace controller has let go of these UIDs.
    AwaitCalm {
        pods: Vec<String>,
        others: Vec<String>,
    },
    /// Makes the pods that a ReplicaSet lacks. It takes those that a dying namespace refused to be on their way, and
    /// would wait for them for five minutes and then until its next event.
    Refill,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RescueStep {
    #[serde(flatten)]
    pub act: Act,
    #[serde(with = "stored")]
    pub object: ObjectRef,
    /// `Skipped` where its object has gone, or is going.
    pub status: Status,
    pub reason: Option<String>,
}

/// A volume or a snapshot's content, whose data the rescue answers for.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Store {
    #[serde(with = "stored")]
    pub object: ObjectRef,
    /// Before the rescue.
    pub policy: String,
    pub handle: String,
    /// The namespace, name and UID of its claim or snapshot.
    pub user: [String; 3],
    /// Its controller was free to destroy the data before it was retained.
    pub was_exposed: bool,
    /// The object itself goes, which leaves only the handle.
    pub is_going: bool,
    /// What stands for it once the saved objects are rebuilt. A volume that stays is its own successor.
    pub successor: Option<String>,
    /// The object whose deletion destroys the data whatever the policy is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wiped_by: Option<String>,
}

/// What the saved copies have to make up for.
#[derive(Debug, Clone, Default)]
pub struct Losses {
    /// The UIDs of the objects that go whatever is done.
    pub objects: HashSet<String>,
    /// The stores that go with the target, each with whether its user has gone already.
    pub stores: Vec<(Object, bool)>,
    /// They are in a namespace, or of a type, that goes and is not saved.
    pub are_homeless: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rescue {
    #[serde(with = "stored")]
    pub target: ObjectRef,
    #[serde(rename = "measures")]
    pub steps: Vec<RescueStep>,
    #[serde(default)]
    pub stores: Vec<Store>,
    /// What is lost even if every step is taken.
    #[serde(default)]
    pub forfeits: Vec<String>,
    /// Why not all can be kept. Only the protective steps are taken then.
    pub obstacle: Option<String>,
    /// What keeps its data could not all be read, so the steps may not cover that.
    pub is_blind: bool,
    /// Each completes "… is not known".
    #[serde(skip)]
    pub unknown: IndexSet<String>,
    /// One of those is not merely left undone: its controller runs, or it is in another cluster.
    #[serde(skip)]
    pub has_unseen_loss: bool,
    /// The folder with the copies, once they are saved.
    pub saved_in: Option<String>,
    /// What has to have gone before the saved objects can be rebuilt.
    #[serde(default)]
    pub awaited: Vec<StoredRef>,
    /// The objects as they were read, for their copies and their commands.
    #[serde(skip)]
    pub objects: Vec<Object>,
    #[serde(skip)]
    pub losses: Losses,
    /// What a person should do at once.
    #[serde(skip)]
    pub next: Vec<Advice>,
    #[serde(skip)]
    pub warnings: Vec<Advice>,
    #[serde(skip)]
    pub unchecked: Vec<Unchecked>,
    /// The Secrets in which this plan, or an earlier one for the same object, is kept.
    #[serde(default)]
    pub checkpoints: Vec<StoredRef>,
    #[serde(skip)]
    pub is_resumed: bool,
}

impl Act {
    /// It only makes data safer, and so is done whatever else fails.
    pub fn is_protective(&self) -> bool {
        matches!(self, Self::Retain { .. } | Self::Detach { .. } | Self::Orphan | Self::Save)
    }

    pub fn is_retain(&self) -> bool {
        matches!(self, Self::Retain { .. })
    }

    pub fn is_recreate(&self) -> bool {
        matches!(self, Self::Recreate { .. })
    }

    pub fn name(&self) -> &'static str {
        self.into()
    }
}

impl RescueStep {
    pub fn is_over(&self) -> bool {
        matches!(self.status, Status::Done | Status::Skipped)
    }
}

impl Store {
    pub fn of(object: &Object) -> Self {
        let policy = stores::policy(object);
        Self {
            object: object.id(),
            policy: policy.into(),
            handle: mask_id(stores::handle(object)),
            user: ["namespace", "name", "uid"].map(|field| stores::user_field(object, field).into()),
            was_exposed: policy != RETAIN && stores::is_released(object),
            is_going: object.is_deleting(),
            successor: None,
            wiped_by: None,
        }
    }

    /// One of which only the name is known.
    pub fn named(object: ObjectRef) -> Self {
        Self::of(&object.stand_in())
    }

    pub fn is_volume(&self) -> bool {
        self.object.ty.is::<PersistentVolume>()
    }

    pub fn wiping(&self) -> Option<String> {
        let manager = self.wiped_by.as_ref()?;
        Some(format!(
            "{} is NOT safe: the deletion of {manager} destroys it, whatever its policy.",
            capitalize(&self.data())
        ))
    }

    /// `the disk of data`.
    pub fn data(&self) -> String {
        let noun = StoreKind::of_store(&self.object.ty).map_or("data", |kind| kind.noun);
        match self.user[1].as_str() {
            "" => format!("the {noun}"),
            user if self.is_volume() => format!("the {noun} of claim {user}"),
            user => format!("the {noun} {user}"),
        }
    }
}

impl Rescue {
    pub fn of(target: ObjectRef) -> Self {
        Self {
            target,
            steps: Vec::new(),
            stores: Vec::new(),
            forfeits: Vec::new(),
            obstacle: None,
            is_blind: false,
            unknown: IndexSet::new(),
            has_unseen_loss: false,
            saved_in: None,
            awaited: Vec::new(),
            objects: Vec::new(),
            losses: Losses::default(),
            next: Vec::new(),
            warnings: Vec::new(),
            unchecked: Vec::new(),
            checkpoints: Vec::new(),
            is_resumed: false,
        }
    }

    pub fn add(&mut self, act: Act, object: ObjectRef) {
        self.steps.push(RescueStep { act, object, status: Status::Planned, reason: None });
    }

    /// Takes on the data of these stores, and plans to retain them.
    pub fn cover<'a>(&mut self, stores: impl IntoIterator<Item = &'a Object>) {
        let mut known: HashSet<String> = self.stores.iter().map(|it| it.object.uid.clone()).collect();
        for object in stores.into_iter().filter(|it| known.insert(it.uid().to_owned())) {
            let store = Store::of(object);
            if store.policy != RETAIN {
                self.add(Act::Retain { was: store.policy.clone() }, object.id());
            }
            self.stores.push(store);
            self.objects.push(object.clone());
        }
    }

    pub fn note_wiping<'a>(&mut self, manager: &Object, volumes: impl Iterator<Item = &'a Object>) {
        for volume in volumes {
            for store in self.stores.iter_mut().filter(|it| it.object.uid == volume.uid()) {
                store.wiped_by = Some(manager.id().seen_from(""));
                self.warnings.extend(store.wiping().map(|words| Advice::new(words, [])));
            }
        }
    }

    /// A resumed rescue, with what this run has retained before it found that one.
    #[must_use]
    pub fn after(mut self, first: Self) -> Self {
        let is_known = |store: &Store| self.stores.iter().any(|it| it.object.has_name_of(&store.object));
        let further: Vec<Store> = first.stores.into_iter().filter(|it| !is_known(it)).collect();
        self.stores.extend(further);
        self.steps.splice(0..0, first.steps);
        self.objects.extend(first.objects);
        self
    }

    pub fn read(&self, id: &ObjectRef) -> Option<&Object> {
        self.objects.iter().find(|object| object.uid() == id.uid && object.name() == id.name)
    }

    /// The objects of the steps of this kind.
    pub fn objects_of(&self, is_wanted: fn(&Act) -> bool) -> impl Iterator<Item = &ObjectRef> {
        self.steps.iter().filter(move |it| is_wanted(&it.act)).map(|it| &it.object)
    }

    pub fn released(&self) -> impl Iterator<Item = &ObjectRef> {
        self.objects_of(|act| *act == Act::Release)
    }

    pub fn is_finished(&self) -> bool {
        self.steps.iter().all(RescueStep::is_over)
    }

    /// Whether the deleted object itself comes back.
    pub fn revives(&self) -> bool {
        self.steps.iter().any(|it| it.act.is_recreate())
    }

    /// Whether all that it was to make again has been made.
    pub fn has_returned(&self) -> bool {
        self.steps.iter().all(|it| !it.act.is_recreate() || it.is_over())
    }

    /// The steps that would be taken now. Nothing is released while something stands in the way of its return.
    pub fn due(&self) -> impl Iterator<Item = &RescueStep> {
        let planned = self.steps.iter().filter(|it| it.status == Status::Planned);
        planned.filter(|it| self.obstacle.is_none() || it.act.is_protective())
    }
}
