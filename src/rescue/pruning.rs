//! The part of a deletion that controllers carry out, seen from either end.

use std::collections::HashSet;
use std::rc::Rc;

use futures::future::join_all;

use super::doom::{Doom, Fate, Pruners, is_under_way};
use crate::client::Query;
use crate::impact::{Unknown, Walk};
use crate::inspect::controller::holdings::cleanups;
use crate::inspect::related::inventory::Inventory;
use crate::inspect::related::managers::Managers;
use crate::inspect::storage::stores::{self, StoreKind};
use crate::inspect::{View, helm};
use crate::model::{Object, is_container, unique};

#[derive(Default)]
pub struct Pruning {
    /// The UIDs of the objects that go whatever is done about owner references.
    pub taken: HashSet<String>,
    /// Of the managers that no detaching saves.
    pub inventories: Vec<Rc<Inventory>>,
    /// The claims and snapshots that may go.
    pub at_risk: Vec<Object>,
    pub unknown: Vec<Unknown>,
}

impl Pruning {
    pub fn of(walk: Walk) -> Self {
        let at_risk = walk.may_go().filter(|it| StoreKind::of_user(&it.ty).is_some()).cloned().collect();
        let Walk { lineage, inventories: mut undecided, unknown, .. } = walk;
        let mut found = Self { at_risk, unknown, ..Self::default() };
        loop {
            let is_lost = |it: &mut Rc<Inventory>| {
                let mut containers = lineage.parents(it.manager.uid()).filter(|up| is_container(up));
                is_under_way(&it.manager)
                    || found.taken.contains(it.manager.uid())
                    || containers.any(Object::is_deleting)
            };
            let lost = Vec::from_iter(undecided.extract_if(.., is_lost));
            // A store below a claim is retained, and stays.
            let is_next = |it: &&Object| {
                StoreKind::of_store(&it.ty).is_none()
                    && lineage.parents(it.uid()).any(|up| found.taken.contains(up.uid()))
            };
            let next = lost.iter().flat_map(|it| it.going()).chain(lineage.objects().filter(is_next));
            let next = Vec::from_iter(next.map(|it| it.uid().to_owned()).filter(|uid| !found.taken.contains(uid)));
            found.inventories.extend(lost);
            if next.is_empty() {
                return found;
            }
            found.taken.extend(next);
        }
    }
}

/// Those that could reach an object in this namespace, or with none in any. They are found by walking down from the deletions under way.
pub async fn pruners(view: &View<'_>, namespace: &str) -> Rc<Pruners> {
    // Most users may not list all of that, and it is enough to report the managers that the catalogue knows.
    let view = View::new(view.cluster);
    let work_out = async |view: &View<'_>| {
        let mut pruners = Pruners::new();
        for (pruner, grade, object) in walk(view, namespace).await.pruned {
            pruners.entry(object).or_default().push((pruner, grade));
        }
        pruners
    };
    view.once(namespace, work_out).await
}

async fn walk(view: &View<'_>, namespace: &str) -> Walk {
    let types =
        view.reader.discovery.stored().filter(|ty| !ty.is_built_in() && (namespace.is_empty() || !ty.namespaced));
    let (types, deleting) = (Vec::from_iter(types.cloned()), Query::default().deleting());
    let beside = async { if namespace.is_empty() { Rc::default() } else { view.reader.contents(namespace).await } };
    let (managers, above, beside) =
        tokio::join!(Managers::of(view), view.reader.scan(&types, &deleting, &|_| true), beside);
    let may_prune = |it: &&Object| {
        (cleanups(it).next().is_some() && !stores::is_storage(&it.ty)) || helm::uninstalling(it).is_some()
    };
    let candidates =
        unique(managers.all.iter().chain(above.objects.iter().chain(&beside.objects).filter(may_prune)).cloned());
    let dooms = join_all(candidates.iter().map(|it| Doom::of(view, it))).await;
    let going = candidates.into_iter().zip(dooms).filter(|(_, doom)| doom.fate == Fate::Goes).map(|(it, _)| it);
    Walk::from(view, &Vec::from_iter(going)).await
}
