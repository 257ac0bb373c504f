//! All that goes, and all that is destroyed, if some objects are deleted.

use std::collections::HashSet;
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Service};

use super::cascade::{Cascade, Skipped};
use super::destroyed::{Certainty, Destroyed};
use super::outside;
use super::scope::Scope;
use super::tally::Going;
use crate::client::Query;
use crate::inspect::controller::holdings;
use crate::inspect::related::contents;
use crate::inspect::related::dependents::{Dependents, ORPHAN};
use crate::inspect::related::inventory::{Gap, Inventory};
use crate::inspect::storage::stores;
use crate::inspect::{Case, View};
use crate::mask::mask_id;
use crate::model::{Grade, Json, Lineage, Managed, Object, ObjectRef, ResourceType, is_container};

/// A part of a deletion whose effect is not known.
#[derive(Debug, Clone)]
pub struct Unknown {
    pub object: ObjectRef,
    /// Completes "… is not known", and is the same for all objects with this cause.
    pub what: String,
}

/// The objects that go with some roots. The forecast and the rescue both start from it.
pub struct Walk {
    /// What will go.
    pub lineage: Lineage,
    /// That, and what may go.
    pub possible: Lineage,
    pub unknown: Vec<Unknown>,
    /// Those of the managers that will go.
    pub inventories: Vec<Rc<Inventory>>,
    /// Each object whose controller deletes another, how sure that is, and the UID of the other.
    pub pruned: Vec<(Object, Grade, String)>,
    /// Something that could hold data, or lead to it, could not be read.
    pub is_blind: bool,
    disks: Vec<Destroyed>,
}

impl Walk {
    pub async fn from(view: &View<'_>, roots: &[Object]) -> Self {
        Self::without(view, roots, &Skipped::new()).await
    }

    /// As kubectl deletes them: its default policy drops the finalizer `orphan`.
    pub async fn of_deleting(view: &View<'_>, roots: &[Object]) -> Self {
        Self::without(view, roots, &roots.iter().map(|it| (it.uid(), ORPHAN)).collect()).await
    }

    async fn without(view: &View<'_>, roots: &[Object], skipped: &Skipped<'_>) -> Self {
        let ids: Vec<ObjectRef> = roots.iter().map(Object::id).collect();
        let scope = Scope::of(&ids, []);
        let uninstalls =
            join_all(roots.iter().map(|object| Box::pin(Inventory::of_uninstall(Case { view, object })))).await;
        let mut inventories = Vec::from_iter(uninstalls.into_iter().flatten().map(Rc::new));
        let (mut given, mut pruned) = (Lineage::default(), Vec::new());
        roots.iter().for_each(|root| given.add(root, None));
        for (record, object) in inventories.iter().flat_map(|it| it.going().map(|object| (&it.manager, object))) {
            given.add_managed(object, Managed { manager: record.uid().into(), order: 0, is_awaited: false });
            pruned.push((record.clone(), Grade::Will, object.uid().to_owned()));
        }
        let cascade = follow(view, &mut given, skipped, &scope).await;
        view.extend_unchecked(cascade.unchecked().cloned());
        let [lineage, possible] = [Grade::Will, Grade::May].map(|grade| cascade.traced(&given, grade));

        let mut disks: Vec<Destroyed> = cascade.going().flat_map(disks).collect();
        let mut seen = HashSet::new();
        disks.retain(|it| seen.insert(it.object.uid.clone()));
        for object in lineage.objects().filter(|it| is_container(it) || lineage.is_root(it.uid())) {
            disks.extend(may_hide_claims(view, object).await.then(|| Destroyed::unread("disk", object)));
        }
        let mut unknown = Vec::new();
        for (object, link) in cascade.links().filter(|(object, _)| lineage.has(object)) {
            unknown.extend(link.unknown.iter().map(|what| Unknown { object: object.id(), what: what.clone() }));
            inventories.extend(link.inventory.clone());
            let by_controller = link.opens.iter().filter(|_| link.inventory.is_some() || link.grade == Grade::May);
            pruned.extend(by_controller.map(|it| (object.clone(), link.grade, it.uid().to_owned())));
        }
        let is_blind = cascade.links().any(|(_, link)| link.is_unread())
            || inventories.iter().any(|it| it.gap == Some(Gap::Unread))
            || disks.iter().any(|it| it.certainty == Certainty::Unread);
        Self { lineage, possible, unknown, inventories, pruned, is_blind, disks }
    }

    pub fn may_go(&self) -> impl Iterator<Item = &Object> {
        self.possible.objects().filter(|it| !self.lineage.has(it))
    }

    /// Its disks, and what controllers remove outside the cluster.
    pub async fn destroys(&self, view: &View<'_>) -> Vec<Destroyed> {
        let may_reach_out = |it: &&Object| {
            it.ty.is::<Service>() || holdings::cleanups(it).next().is_some() || stores::is_storage(&it.ty)
        };
        let mut destroys = self.disks.clone();
        for object in &view.all_whole(self.possible.objects().filter(may_reach_out)).await {
            let mut found = outside::of(Case { view, object }).await;
            let guesses = found.iter_mut().filter(|it| it.certainty == Certainty::Will && !self.lineage.has(object));
            guesses.for_each(|it| it.certainty = Certainty::May);
            destroys.extend(found);
        }
        // A snapshot and its content lead to the same.
        let mut seen = HashSet::new();
        destroys.retain(|it| seen.insert((it.object.uid.clone(), it.id.clone())));
        destroys
    }
}

/// From the `given` objects, which gain what turns out to be `awaited`.
async fn follow<'s>(view: &View<'_>, given: &mut Lineage, skipped: &Skipped<'_>, scope: &'s Scope) -> Cascade<'s> {
    let (mut lineage, mut opened, mut last) = (given.clone(), HashSet::new(), None);
    loop {
        let unopened = lineage.objects().filter(|it| opened.insert(it.uid().to_owned()));
        let below = join_all(unopened.map(async |it| (it, Box::pin(awaited(view, it, &lineage)).await))).await;
        if let Some(cascade) = last.filter(|_| below.iter().all(|(_, found)| found.is_empty())) {
            return cascade;
        }
        for (parent, found) in below {
            found.iter().for_each(|inner| given.add(inner, Some(parent.uid())));
        }
        let cascade = Cascade::from(view, given.objects().cloned().collect(), skipped, scope, Grade::May).await;
        lineage = cascade.traced(given, Grade::Will);
        last = Some(cascade);
    }
}

async fn may_hide_claims(view: &View<'_>, object: &Object) -> bool {
    let home = match object.ty.is::<Namespace>() {
        true => object.name(),
        false if is_container(object) => return contents::instances(view, object).await.is_none(),
        false if object.ty.namespaced && (object.ty.is::<StatefulSet>() || !object.ty.is_built_in()) => {
            object.namespace()
        }
        false => return false,
    };
    view.reader
        .list(&ResourceType::of::<PersistentVolumeClaim>(), &Query::within(home).metadata().at_most(1))
        .await
        .is_err()
}

/// What a cascade leaves out since it is being deleted already, and what is waited for all the same: the contents of a
/// namespace or a CRD, and the dependents of what a manager waits for, which it may delete in the foreground.
async fn awaited(view: &View<'_>, object: &Object, lineage: &Lineage) -> Vec<Object> {
    let mut found = if object.ty.is::<Namespace>() {
        view.reader.contents(object.name()).await.objects.clone()
    } else if is_container(object) {
        contents::instances(view, object).await.unwrap_or_default().to_vec()
    } else if lineage
        .ancestry(object, |_| true)
        .iter()
        .any(|it| lineage.managed(it.uid()).is_some_and(|it| it.is_awaited))
    {
        let owned = Dependents::to_price(view, object).await.objects;
        return owned.into_iter().filter(|it| it.is_deleting() && it.blocks(object)).collect();
    } else {
        Vec::new()
    };
    found.retain(|it| it.is_deleting() || object.is_deleting());
    found
}

fn disks(going: &Going) -> Vec<Destroyed> {
    if going.unread.is_some() || going.disks.iter().any(|it| it.is_unread) {
        return vec![Destroyed::unread("disk", &going.object)];
    }
    // A volume that was never claimed is not reclaimed.
    let claimed = going.disks.iter().filter(|it| it.claim.is_some() || it.volume.at("spec.claimRef").is_object());
    let certainty = if going.grade == Grade::Will { Certainty::Will } else { Certainty::May };
    let destroyed = claimed.map(|disk| {
        let (id, claim) = (mask_id(stores::handle(&disk.volume)), disk.claim.as_ref().map(Object::id));
        Destroyed { id, claim, certainty, ..Destroyed::unread("disk", &disk.volume) }
    });
    destroyed.collect()
}
