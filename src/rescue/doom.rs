//! Walks up from an object to the deletions under way that will take it. `Walk` goes the other way.

use std::collections::HashMap;

use futures::future::{LocalBoxFuture, join_all};
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

use crate::client::{Query, Read};
use crate::inspect::related::dependents::{self, ORPHAN};
use crate::inspect::storage::stores::GROUP_SNAPSHOT;
use crate::inspect::{View, helm};
use crate::model::{Grade, Json, Object, ObjectRef, ResourceType, group_of};

const MAX_LEVELS: usize = 32;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    #[default]
    Stays,
    /// What would tell could not be read.
    Unknown,
    /// It is within reach of a finalizer of unknown effect.
    MayGo,
    Goes,
}

#[derive(Clone)]
pub enum Deletion {
    Of(Object),
    /// Of an owner that has gone, and of which only its dependents' references are left.
    Finished(Object),
    /// With the number of replicas at which the set keeps the claim.
    ScaleDown {
        set: Object,
        replicas: i64,
    },
}

#[derive(Clone, Default)]
pub struct Doom {
    pub fate: Fate,
    pub deletions: Vec<Deletion>,
    /// The owner references through which those reach it: a live object, and the UID of its owner.
    pub links: Vec<(Object, String)>,
    /// A deletion other than its own that takes it even without those links, and would take a successor too.
    pub inescapable: Option<Deletion>,
}

/// By UID, the objects whose controllers will or may delete that one. No reference leads up to those, so they have to be
/// found beforehand. Without any, a doom is only what Kubernetes does, and is quick.
pub type Pruners = HashMap<String, Vec<(Object, Grade)>>;

/// How the walk came to an object.
#[derive(Clone, Copy)]
struct Path<'a> {
    pruners: &'a Pruners,
    /// The UIDs that led here.
    below: &'a [&'a str],
}

enum Owner {
    Stays,
    Unreadable,
    /// It is being deleted, but its dependents are to be left.
    Orphans,
    Gone(Object),
    Going(Object, Doom),
}

impl Deletion {
    pub fn object(&self) -> &Object {
        match self {
            Self::Of(object) | Self::Finished(object) | Self::ScaleDown { set: object, .. } => object,
        }
    }

    pub fn is_scaling(&self) -> bool {
        matches!(self, Self::ScaleDown { .. })
    }
}

impl Doom {
    pub async fn of(view: &View<'_>, object: &Object) -> Self {
        Self::given(view, object, &Pruners::new()).await
    }

    pub async fn given(view: &View<'_>, object: &Object, pruners: &Pruners) -> Self {
        above(view, object, Path { pruners, below: &[] }).await
    }

    pub fn join(&mut self, other: Self) {
        self.fate = self.fate.max(other.fate);
        self.deletions.extend(other.deletions);
        self.links.extend(other.links);
        self.inescapable = self.inescapable.take().or(other.inescapable);
    }

    fn unknown() -> Self {
        Self { fate: Fate::Unknown, ..Self::default() }
    }

    fn by(deletion: Deletion) -> Self {
        Self { fate: Fate::Goes, deletions: vec![deletion], ..Self::default() }
    }

    /// Nothing is detached on a guess.
    fn at_most(self, fate: Fate) -> Self {
        Self { fate: self.fate.min(fate), deletions: self.deletions, ..Self::default() }
    }

    /// The doom of what goes with `object` whatever its references say.
    fn passed_on(mut self, object: &Object) -> Self {
        self.inescapable = self.inescapable.or_else(|| is_under_way(object).then(|| Deletion::Of(object.clone())));
        self
    }
}

/// Helm deletes its record last, so an uninstall counts as the record's deletion.
pub fn is_under_way(object: &Object) -> bool {
    object.is_deleting() || helm::uninstalling(object).is_some()
}

/// The UIDs of the owners that a successor must not have.
pub async fn going_owners(view: &View<'_>, object: &Object, pruners: &Pruners) -> Vec<String> {
    let references = &object.meta.owner_references;
    let owners = join_all(references.iter().map(|it| owner(view, object, it, Path { pruners, below: &[] }))).await;
    references.iter().zip(owners).filter(|(_, it)| !matches!(it, Owner::Stays)).map(|(it, _)| it.uid.clone()).collect()
}

fn above<'a>(view: &'a View<'a>, object: &'a Object, Path { pruners, below }: Path<'a>) -> LocalBoxFuture<'a, Doom> {
    Box::pin(async move {
        if below.contains(&object.uid()) {
            return Doom::default();
        } else if below.len() > MAX_LEVELS {
            view.not_checked(format!("the owners of {object}"), format!("the search stops at {MAX_LEVELS} levels"));
            return Doom::unknown();
        }
        let path = Path { pruners, below: &[below, &[object.uid()]].concat() };
        let (containers, owners, scaling) =
            tokio::join!(by_containers(view, object, path), by_owners(view, object, path), by_scaling(view, object));
        let mut doom = if is_under_way(object) { Doom::by(Deletion::Of(object.clone())) } else { Doom::default() };
        doom.join(containers);
        doom.join(by_pruners(view, object, path).await);
        doom.join(scaling.unwrap_or_else(|_| Doom::unknown()));
        let is_escapable = !object.is_deleting() && doom.inescapable.is_none() && owners.inescapable.is_none();
        doom.join(if is_escapable { owners } else { Doom { links: Vec::new(), ..owners } });
        doom
    })
}

async fn by_containers(view: &View<'_>, object: &Object, path: Path<'_>) -> Doom {
    let home = ObjectRef::new(&ResourceType::of::<Namespace>(), "", object.namespace());
    let name = if object.ty.is_built_in() { String::new() } else { object.ty.qualified() };
    let crd = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &name);
    let definition = view.get_metadata(&crd);
    let mut doom = Doom::default();
    for read in <[_; 2]>::from(tokio::join!(view.get(&home), definition)) {
        doom.join(match read {
            Ok(Some(container)) => above(view, &container, path).await.passed_on(&container),
            Ok(None) => Doom::default(),
            Err(_) => Doom::unknown(),
        });
    }
    doom
}

async fn by_pruners(view: &View<'_>, object: &Object, path: Path<'_>) -> Doom {
    let mut doom = Doom::default();
    for (pruner, grade) in path.pruners.get(object.uid()).into_iter().flatten() {
        let own = above(view, pruner, path).await;
        doom.join(match grade {
            Grade::Will => own.passed_on(pruner),
            Grade::May => own.at_most(Fate::MayGo),
        });
    }
    doom
}

/// The garbage collector deletes an object once it has no owner left.
async fn by_owners(view: &View<'_>, object: &Object, path: Path<'_>) -> Doom {
    let references = &object.meta.owner_references;
    let owners = join_all(references.iter().map(|it| owner(view, object, it, path))).await;
    let (mut doom, mut fate) = (Doom::default(), Fate::Goes);
    for (reference, owner) in references.iter().zip(owners) {
        let link = || vec![(object.clone(), reference.uid.clone())];
        let above = match owner {
            Owner::Stays | Owner::Orphans => return Doom::default(),
            Owner::Unreadable => Doom::unknown(),
            Owner::Gone(owner) => Doom { links: link(), ..Doom::by(Deletion::Finished(owner)) },
            // The snapshot controller deletes a group's members itself.
            Owner::Going(owner, above) if owner.ty.group == GROUP_SNAPSHOT.group => above.passed_on(&owner),
            Owner::Going(owner, above) if owner.is_deleting() || above.inescapable.is_some() => {
                Doom { links: link(), inescapable: None, ..above }
            }
            Owner::Going(_, above) => above,
        };
        fate = fate.min(above.fate);
        doom.join(above);
    }
    match fate {
        Fate::Goes => doom,
        Fate::MayGo => doom.at_most(fate),
        _ => Doom::unknown(),
    }
}

async fn owner(view: &View<'_>, object: &Object, reference: &OwnerReference, path: Path<'_>) -> Owner {
    let (discovery, group) = (&view.reader.discovery, group_of(&reference.api_version));
    // The garbage collector never acts on a reference that it cannot resolve.
    let Some(ty) = discovery.of_kind(group, &reference.kind).filter(|ty| !ty.namespaced || object.ty.namespaced) else {
        let Some(failed) = discovery.failure_of(group) else { return Owner::Stays };
        view.not_checked(format!("get {} {}", reference.kind, reference.name), &failed.why);
        return Owner::Unreadable;
    };
    match dependents::owner_of(view, object, reference).await {
        Err(failure) => {
            view.failed("get", ty, object.namespace(), &failure);
            Owner::Unreadable
        }
        Ok(None) => {
            let id = ObjectRef::new(ty, object.namespace(), &reference.name);
            Owner::Gone(ObjectRef { uid: reference.uid.clone(), ..id }.stand_in())
        }
        Ok(Some(owner)) if owner.is_deleting() && owner.has_finalizer(ORPHAN) => Owner::Orphans,
        Ok(Some(owner)) => {
            let doom = above(view, &owner, path).await;
            if doom.fate == Fate::Stays { Owner::Stays } else { Owner::Going(owner, doom) }
        }
    }
}

/// A StatefulSet with `whenScaled: Delete` hands the claims of a surplus pod to that pod, again and again.
async fn by_scaling(view: &View<'_>, claim: &Object) -> Read<Doom> {
    let numbered = claim.name().rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse::<i64>().ok()?)));
    let Some((stem, ordinal)) = numbered.filter(|_| claim.ty.is::<PersistentVolumeClaim>()) else {
        return Ok(Doom::default());
    };
    let sets = view.list(&ResourceType::of::<StatefulSet>(), &Query::within(claim.namespace())).await?;
    let deletes_it = |set: &&Object| {
        let mut templates = set.items("spec.volumeClaimTemplates").iter();
        set.text("spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete"
            && templates.any(|it| format!("{}-{}", it.text("metadata.name"), set.name()) == stem)
    };
    let Some(set) = sets.iter().find(deletes_it) else { return Ok(Doom::default()) };
    let position = ordinal.saturating_sub(set.number("spec.ordinals.start").unwrap_or(0));
    let pod = ObjectRef::new(&ResourceType::of::<Pod>(), claim.namespace(), &format!("{}-{ordinal}", set.name()));
    if (0..set.number("spec.replicas").unwrap_or(1)).contains(&position) || view.get(&pod).await?.is_none() {
        return Ok(Doom::default());
    }
    let deletion = Deletion::ScaleDown { set: set.clone(), replicas: position.saturating_add(1) };
    Ok(Doom { inescapable: Some(deletion.clone()), ..Doom::by(deletion) })
}
