//! All that the deletions which doom a target will take, by the walk that the forecast uses.

use std::collections::HashSet;
use std::rc::Rc;

use futures::future::{join_all, try_join_all};
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Pod};

use super::doom::{Deletion, Doom, Fate, going_owners};
use super::pruning::{self, Pruning};
use super::siblings::Siblings;
use super::target::{Target, listed_stores};
use crate::client::{Query, Read};
use crate::impact::Walk;
use crate::inspect::related::dependents::{Dependents, ORPHAN};
use crate::inspect::related::managers::{self, Managers};
use crate::inspect::storage::stores::{self, KINDS, StoreKind};
use crate::inspect::{View, pods};
use crate::model::{Object, ObjectRef, ResourceType, unique};

pub struct RescueInventory {
    pub target: Target,
    /// Of the target or, where that stays, of the data below it.
    pub doom: Doom,
    /// Nothing takes the target itself.
    pub is_bystander: bool,
    /// What goes with the target, which is among them. Often only their metadata.
    pub going: Vec<Object>,
    pub pruning: Pruning,
    /// Of the target, of those, and of what may go.
    pub stores: Vec<Object>,
    /// What the same deletions take elsewhere. Many targets can share one.
    pub wider: Vec<Rc<Reach>>,
    /// The other claims and snapshots that they take.
    pub siblings: Vec<Object>,
    /// Some stores may not have been seen.
    pub is_blind: bool,
    /// The UIDs of the target's owners that are gone or going.
    pub going_owners: HashSet<String>,
}

#[derive(Default)]
pub struct Reach {
    pub pruning: Pruning,
    objects: Vec<Object>,
    pub stores: Vec<Object>,
    is_blind: bool,
    /// Of a set that was scaled down: one for each claim that it takes.
    scalings: Vec<Deletion>,
}

impl RescueInventory {
    pub async fn of(view: &View<'_>, mut target: Target, siblings: Siblings, is_named: bool) -> Self {
        if target.user.is_some() {
            // For a user that is doomed itself, they are no more than a precaution.
            let is_safe = !target.is_doomed(view).await;
            target.is_blind |= target.add_former_stores(view, is_safe && is_named).await.is_err() && is_safe;
        }
        let mut doom = full_doom(view, &target).await;
        let mut roots: Vec<Object> = target.halves().cloned().collect();
        let is_namespace = target.id.ty.is::<Namespace>();
        // Its contents may go at any moment, so they are read before anything that takes longer.
        if is_namespace && (target.object.is_none() || doom.fate != Fate::Stays) {
            let scan = view.reader.contents(&target.id.name).await;
            view.is_complete(&scan, &target.id.name);
            let contents = view.all_whole(&scan.objects).await;
            if target.object.is_none() && !contents.is_empty() {
                (doom.fate, roots) = (Fate::Goes, contents);
            }
        }
        let is_bystander = doom.fate == Fate::Stays;
        if is_bystander && target.object.is_none() && !target.id.ty.is_built_in() {
            let left = managers::left_by(view, &target.id).await;
            target.is_blind |= left.is_err();
            roots.extend(left.unwrap_or_default());
        }
        let is_in_dying_namespace = matches!(&doom.inescapable, Some(Deletion::Of(it)) if it.ty.is::<Namespace>());
        // The namespace's own walk has all of that, and is shared.
        let mut own =
            if is_in_dying_namespace { Reach { objects: roots, ..Reach::default() } } else { reach(view, roots).await };
        if is_bystander {
            let namesakes = namesakes(view, &target).await;
            own.is_blind |= namesakes.is_err();
            let near = [std::mem::take(&mut target.stores), siblings.stores, namesakes.unwrap_or_default()].concat();
            (doom, own) = doomed_below(view, own, near).await;
        } else {
            let claims = own.objects.iter().filter(|it| it.ty.is::<PersistentVolumeClaim>());
            let scalings =
                join_all(claims.map(|it| Doom::of(view, it))).await.into_iter().flat_map(|it| it.inescapable);
            doom.deletions.extend(scalings.filter(Deletion::is_scaling));
        }

        let walked: HashSet<&str> = own.objects.iter().map(Object::uid).collect();
        let is_another = |it: &&Deletion| it.is_scaling() || !walked.contains(it.object().uid());
        let wider = join_all(doom.deletions.iter().filter(is_another).map(|it| reach_of(view, it))).await;
        doom.deletions.extend(wider.iter().flat_map(|it| it.scalings.iter().cloned()));
        let pruners = Box::pin(pruning::pruners(view, target.home())).await;
        let owners = join_all(target.halves().map(|it| going_owners(view, it, &pruners))).await;
        Self {
            is_blind: target.is_blind || siblings.is_blind || own.is_blind || wider.iter().any(|it| it.is_blind),
            stores: unique(target.stores.iter().cloned().chain(own.stores)),
            wider,
            siblings: siblings.users,
            going: own.objects,
            pruning: own.pruning,
            going_owners: owners.into_iter().flatten().collect(),
            target,
            doom,
            is_bystander,
        }
    }
}

/// By Kubernetes, and by controllers.
async fn full_doom(view: &View<'_>, target: &Target) -> Doom {
    let release = target.object.iter().filter_map(|it| it.annotation("meta.helm.sh/release-namespace"));
    // Only "nothing to rescue" is worth a search of the whole cluster.
    for place in [target.home()].into_iter().chain(release).chain([""]) {
        let doom = target.doom(view, &*Box::pin(pruning::pruners(view, place)).await).await;
        if doom.fate != Fate::Stays {
            return doom;
        }
    }
    let is_proven = target.halves().next().is_none() || Managers::of(view).await.is_complete;
    Doom { fate: if is_proven { Fate::Stays } else { Fate::Unknown }, ..Doom::default() }
}

/// The stores of claims and snapshots that have the target's name in theirs. Where that has gone, or has no more pods,
/// nothing else ties them to it.
async fn namesakes(view: &View<'_>, target: &Target) -> Read<Vec<Object>> {
    let id = &target.id;
    if !id.ty.namespaced || stores::is_storage(&id.ty) || !(target.object.is_none() || id.ty.is::<StatefulSet>()) {
        return Ok(Vec::new());
    }
    let (lists, part) =
        (try_join_all(KINDS.map(|kind| kind.made_for(view, &id.namespace))).await?, format!("-{}-", id.name));
    let named = lists.iter().flat_map(|here| here.iter()).filter(|(user, _)| format!("-{user}-").contains(&part));
    Ok(named.flat_map(|(_, stores)| stores.iter().cloned()).collect())
}

async fn reach_of(view: &View<'_>, deletion: &Deletion) -> Rc<Reach> {
    match deletion {
        // What it leaves behind are the target's siblings.
        Deletion::Finished(_) => Rc::default(),
        Deletion::Of(object) => {
            let work_out = async |view: &View<'_>| {
                let (read, found) = tokio::join!(view.whole(object), reach(view, vec![object.clone()]));
                let Target { stores, is_blind, .. } = Target::of(view, &object.id(), read.ok().flatten()).await;
                Reach { stores: [stores, found.stores].concat(), is_blind: is_blind || found.is_blind, ..found }
            };
            view.once(object.uid(), work_out).await
        }
        Deletion::ScaleDown { set, .. } => {
            let work_out =
                async |view: &View<'_>| doomed_below(view, reach(view, vec![set.clone()]).await, Vec::new()).await.1;
            view.once(&format!("scaled|{}", set.uid()), work_out).await
        }
    }
}

async fn reach(view: &View<'_>, mut roots: Vec<Object>) -> Reach {
    loop {
        let walk = Walk::from(view, &roots).await;
        let lineage = &walk.lineage;
        // The walk is about what one more deletion would add. Here, what is going for other reasons counts too.
        let owners = lineage.objects().filter(|it| !it.has_finalizer(ORPHAN));
        let owned = join_all(owners.map(|it| Box::pin(Dependents::to_price(view, it)))).await;
        let others = unique(owned.into_iter().flat_map(|it| it.objects).filter(|it| !lineage.has(it)));
        let dooms = others
            .iter()
            .map(async |it| Doom::given(view, it, &*Box::pin(pruning::pruners(view, it.namespace())).await).await);
        let dooms = join_all(dooms).await;
        let doomed = others.into_iter().zip(dooms).filter(|(_, doom)| doom.fate != Fate::Stays).map(|(it, _)| it);
        let further: Vec<Object> = doomed.collect();
        if further.is_empty() {
            let is_blind = may_own_unseen_claims(view, &roots).await;
            let found = Reach::of(view, walk).await;
            return Reach { is_blind: is_blind || found.is_blind, ..found };
        }
        roots.extend(further);
    }
}

impl Reach {
    async fn of(view: &View<'_>, walk: Walk) -> Self {
        let (mut stores, is_unread) = stores_among(view, &Vec::from_iter(walk.possible.objects().cloned())).await;
        let listed = join_all(walk.inventories.iter().map(|it| listed_stores(view, it))).await;
        let is_blind = walk.is_blind || is_unread || listed.iter().any(Result::is_err);
        stores.extend(listed.into_iter().flatten().flatten());
        let objects = walk.lineage.objects().cloned().collect();
        Self { objects, stores: unique(stores), pruning: Pruning::of(walk), is_blind, scalings: Vec::new() }
    }
}

async fn may_own_unseen_claims(view: &View<'_>, roots: &[Object]) -> bool {
    let (ty, query) = (ResourceType::of::<PersistentVolumeClaim>(), Query::default().metadata().at_most(1));
    let may_own = |it: &Object| !it.ty.namespaced && StoreKind::of_store(&it.ty).is_none();
    roots.iter().any(may_own) && view.list(&ty, &query).await.is_err()
}

/// The stores among these objects and of the users among them, and whether any could not be read.
async fn stores_among(view: &View<'_>, objects: &[Object]) -> (Vec<Object>, bool) {
    let (whole, unread): (Vec<Object>, Vec<Object>) = view
        .all_whole(objects.iter().filter(|it| stores::is_storage(&it.ty)))
        .await
        .into_iter()
        .partition(Object::is_whole);
    let (users, own): (Vec<Object>, Vec<Object>) =
        whole.into_iter().partition(|it| StoreKind::of_user(&it.ty).is_some());
    let read = join_all(users.iter().map(|user| stores::store_of(view, user))).await;
    let is_unread = !unread.is_empty() || read.iter().any(Result::is_err);
    (unique(read.into_iter().flatten().flatten().chain(own)), is_unread)
}

/// Of the data that lies below an object which stays, or that its pods mount, what a deletion will take all the same.
async fn doomed_below(view: &View<'_>, below: Reach, near: Vec<Object>) -> (Doom, Reach) {
    let ty = ResourceType::of::<PersistentVolumeClaim>();
    let pods = view.all_whole(below.objects.iter().filter(|it| it.ty.is::<Pod>())).await;
    let mounted =
        pods.iter().flat_map(|pod| pods::claim_names(pod).map(|name| ObjectRef::new(&ty, pod.namespace(), &name)));
    let claims = join_all(mounted.map(async |id| view.get(&id).await)).await;
    let is_unread = claims.iter().any(Result::is_err);
    let (mounted, is_blind) = stores_among(view, &Vec::from_iter(claims.into_iter().flatten().flatten())).await;
    let judged = unique([below.stores, mounted, near].concat()).into_iter().map(async |store| {
        let target = Target::of(view, &store.id(), Some(store.clone())).await;
        (if target.is_at_rest() { Doom::default() } else { full_doom(view, &target).await }, store)
    });
    let (mut doom, mut stores) = (Doom::default(), Vec::new());
    for (own, store) in join_all(judged).await.into_iter().filter(|(own, _)| own.fate != Fate::Stays) {
        doom.join(Doom { links: Vec::new(), ..own });
        stores.push(store);
    }
    let scalings = doom.deletions.iter().filter(|it| it.is_scaling()).cloned().collect();
    (doom, Reach { stores, is_blind: below.is_blind || is_blind || is_unread, scalings, ..Reach::default() })
}
