//! All that goes, and all that is destroyed, if some objects are deleted.

use std::collections::HashSet;
use std::rc::Rc;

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
use crate::inspect::related::dependents::ORPHAN;
use crate::inspect::related::inventory::Inventory;
use crate::inspect::storage::stores;
use crate::inspect::{Case, View};
use crate::mask::mask_id;
use crate::model::{Grade, Json, Lineage, Object, ObjectRef, ResourceType, is_container};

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
        let mut lineage = Lineage::default();
        roots.iter().for_each(|root| lineage.add(root, None));
        // A cascade leaves out what is being deleted already, which a namespace or a CRD waits for all the same.
        let mut starts = roots.to_vec();
        for container in roots.iter().filter(|root| is_container(root)) {
            for inner in inside(view, container).await.iter().filter(|it| it.is_deleting() || container.is_deleting()) {
                lineage.add(inner, Some(container.uid()));
                starts.push(inner.clone());
            }
        }
        let cascade = Cascade::from(view, starts, skipped, &scope, Grade::May).await;
        view.extend_unchecked(cascade.unchecked().cloned());
        let mut possible = lineage.clone();
        cascade.trace(&mut lineage, Grade::Will);
        cascade.trace(&mut possible, Grade::May);

        let mut disks: Vec<Destroyed> = cascade.going().flat_map(disks).collect();
        let mut seen = HashSet::new();
        disks.retain(|it| seen.insert(it.object.uid.clone()));
        for object in lineage.objects().filter(|it| is_container(it) || lineage.is_root(it.uid())) {
            disks.extend(may_hide_claims(view, object).await.then(|| Destroyed::unread("disk", object)));
        }
        let (mut unknown, mut inventories, mut pruned) = (Vec::new(), Vec::new(), Vec::new());
        for (object, link) in cascade.links().filter(|(object, _)| lineage.has(object)) {
            unknown.extend(link.unknown.iter().map(|what| Unknown { object: object.id(), what: what.clone() }));
            inventories.extend(link.inventory.clone());
            let by_controller = link.opens.iter().filter(|_| link.inventory.is_some() || link.grade == Grade::May);
            pruned.extend(by_controller.map(|it| (object.clone(), link.grade, it.uid().to_owned())));
        }
        let is_blind = cascade.links().any(|(_, link)| link.is_unread())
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

async fn inside(view: &View<'_>, container: &Object) -> Vec<Object> {
    match container.ty.is::<Namespace>() {
        true => view.reader.contents(container.name()).await.objects.clone(),
        false => contents::instances(view, container).await.unwrap_or_default().to_vec(),
    }
}

fn disks(going: &Going) -> Vec<Destroyed> {
    if going.unread.is_some() {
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
