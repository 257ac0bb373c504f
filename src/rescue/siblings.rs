//! The other claims and snapshots that a target's deletions take. They are found by walking up from each, which is
//! quick, and works where the owner that they share has gone already.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, Pod};

use super::doom::{Deletion, Doom, Pruners};
use super::target::Target;
use crate::client::Query;
use crate::inspect::View;
use crate::inspect::storage::stores::{self, KINDS};
use crate::model::{Object, unique};

#[derive(Default)]
pub struct Siblings {
    pub users: Vec<Object>,
    pub stores: Vec<Object>,
    /// Some could not be read, and no walk down from their owner would say so.
    pub is_blind: bool,
}

/// The claims and snapshots of one namespace, or of all, that something other than their own deletion takes.
struct Doomed {
    users: Vec<(Object, Vec<Deletion>)>,
    is_complete: bool,
}

impl Siblings {
    /// `followed` are the UIDs of the deletions that another target has dealt with.
    pub async fn of(view: &View<'_>, target: &Target, followed: &RefCell<HashSet<String>>) -> Self {
        let doom = target.doom(view, &Pruners::new()).await;
        // A namespace's own stores are known by now, and a pod or a claim takes no others.
        let is_wider = |it: &&Object| {
            let is_the_named_namespace = it.ty.is::<Namespace>() && it.uid() == target.id.uid;
            !(it.ty.is::<Pod>() || stores::is_storage(&it.ty) || is_the_named_namespace)
        };
        // A set that was scaled down has no doom of its own.
        let causes =
            doom.deletions.iter().map(Deletion::object).chain(target.object.iter().filter(|it| it.ty.group == "apps"));
        let causes: Vec<&Object> =
            causes.filter(is_wider).filter(|it| followed.borrow_mut().insert(it.uid().into())).collect();
        let places = causes.iter().map(|it| if it.ty.is::<Namespace>() { it.name() } else { it.namespace() });
        let has_gone = target.object.is_none() && !stores::is_storage(&target.id.ty) && !target.id.ty.is::<Namespace>();
        let places = indexmap::IndexSet::<&str>::from_iter(places.chain(has_gone.then_some(&*target.id.namespace)));
        let found = join_all(places.iter().map(|place| doomed_in(view, place))).await;

        let is_shared = |deletion: &Deletion| {
            let cause = deletion.object();
            causes.iter().any(|it| it.uid() == cause.uid()) || (has_gone && cause.id().has_name_of(&target.id))
        };
        let users = found.iter().flat_map(|it| &it.users).filter(|(_, deletions)| deletions.iter().any(is_shared));
        let users = view.all_whole(users.map(|(user, _)| user)).await;
        let read = join_all(users.iter().map(|user| stores::store_of(view, user))).await;
        let has_gaps = !found.iter().all(|it| it.is_complete) || read.iter().any(Result::is_err);
        let is_ownerless = has_gone || doom.deletions.iter().any(|it| matches!(it, Deletion::Finished(_)));
        Self { users, stores: unique(read.into_iter().flatten().flatten()), is_blind: has_gaps && is_ownerless }
    }
}

async fn doomed_in(view: &View<'_>, namespace: &str) -> Rc<Doomed> {
    let work_out = async |view: &View<'_>| {
        let query = Query::within(namespace).metadata();
        let lists = join_all(KINDS.map(|kind| kind.users(view, &query))).await;
        let judged = lists
            .iter()
            .flatten()
            .flat_map(|all| all.iter())
            .map(async |it| (it.clone(), Doom::of(view, it).await.deletions));
        let users = join_all(judged).await.into_iter().filter(|(_, deletions)| !deletions.is_empty()).collect();
        Doomed { users, is_complete: lists.iter().all(Result::is_ok) }
    };
    view.once(namespace, work_out).await
}
