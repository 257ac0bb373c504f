//! What was named, and the data that hangs directly on it. It takes few reads, since the first writes wait for them.

use futures::future::join_all;
use k8s_openapi::api::core::v1::Namespace;

use super::doom::{Doom, Fate, Pruners};
use crate::client::Read;
use crate::inspect::related::inventory::Inventory;
use crate::inspect::storage::stores::{self, KINDS, RETAIN, StoreKind};
use crate::inspect::{Case, View};
use crate::model::{Json, Object, ObjectRef};

pub struct Target {
    pub id: ObjectRef,
    pub object: Option<Object>,
    /// For a claim or a snapshot, or a store of either: the two halves, as far as they exist.
    pub user: Option<Object>,
    pub store: Option<Object>,
    /// That store, others that were made for the same name, or those of a namespace or an inventory.
    pub stores: Vec<Object>,
    /// Not all of those could be read.
    pub is_blind: bool,
}

impl Target {
    pub async fn of(view: &View<'_>, id: &ObjectRef, object: Option<Object>) -> Self {
        let id = object.as_ref().map_or_else(|| id.clone(), Object::id);
        let mut target =
            Self { id, object: object.clone(), user: None, store: None, stores: Vec::new(), is_blind: false };
        // The answer is needed next, and its reads cost no round trip of their own here.
        let (read, _) = tokio::join!(target.read_stores(view), join_all(object.iter().map(|it| may_go(view, it))));
        Self { is_blind: read.is_err(), ..target }
    }

    async fn read_stores(&mut self, view: &View<'_>) -> Read<()> {
        match (self.object.clone(), StoreKind::of_user(&self.id.ty)) {
            (Some(user), Some(_)) => {
                self.user = Some(user.clone());
                self.store = stores::store_of(view, &user).await?;
                self.stores.extend(self.store.clone());
            }
            (None, Some(_)) => self.add_former_stores(view, true).await?,
            (Some(store), None) if StoreKind::of_store(&store.ty).is_some() => {
                (self.store, self.stores) = (Some(store.clone()), vec![store.clone()]);
                self.user = stores::user_of(view, &store).await?;
            }
            (namespace, None) if self.id.ty.is::<Namespace>() => {
                let lists = join_all(KINDS.map(|kind| kind.made_for(view, &self.id.name))).await;
                // One that was released long before has no part in this deletion.
                let began = namespace.and_then(|it| it.deletion_began());
                let is_old = |it: &Object| {
                    let since = it.time("status.lastPhaseTransitionTime");
                    stores::is_released(it) && stores::policy(it) == RETAIN && since.is_some() && since < began
                };
                let all = lists.iter().flatten().flat_map(|here| here.values().flatten());
                self.stores.extend(all.filter(|it| !is_old(it)).cloned());
                lists.into_iter().try_for_each(|list| list.map(drop))?;
            }
            (Some(manager), None) if manager.is_deleting() => {
                for inventory in Inventory::all(Case { view, object: &manager }).await {
                    self.stores.extend(listed_stores(view, &inventory).await?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The stores that earlier claims or snapshots of this name have left. The newest was the last one's.
    /// With `may_rebind`, that one becomes the other half, in place of a user that has yet to get its data.
    pub async fn add_former_stores(&mut self, view: &View<'_>, may_rebind: bool) -> Read<()> {
        let Some(kind) = StoreKind::of_user(&self.id.ty) else { return Ok(()) };
        let named = kind.made_for(view, &self.id.namespace).await?;
        let is_former = |it: &&Object| self.user.as_ref().is_none_or(|user| !stores::is_for(it, user));
        let mut former: Vec<Object> =
            named.get(&self.id.name).into_iter().flatten().filter(is_former).cloned().collect();
        former.sort_by_key(|it| it.meta.creation_timestamp);
        let is_exposed = |it: &Object| stores::policy(it) != RETAIN;
        let waits_for = |user: &Object, store: &Object| {
            user.text("status.phase") == "Pending" && ["", store.name()].contains(&stores::binding(user))
        };
        let is_wanted = |it: &&Object| self.user.as_ref().is_none_or(|user| is_exposed(it) || waits_for(user, it));
        if let Some(last) = former.iter().rfind(is_wanted).filter(|_| may_rebind).cloned() {
            (self.user, self.store, self.stores) = (None, Some(last.clone()), vec![last]);
        }
        self.stores.extend(former.into_iter().filter(is_exposed));
        Ok(())
    }

    /// The object, and its other half.
    pub fn halves(&self) -> impl Iterator<Item = &Object> {
        let is_pair = self.user.is_some() || self.store.is_some();
        self.user.iter().chain(&self.store).chain(self.object.iter().filter(move |_| !is_pair))
    }

    /// Whether the store has outlived the claim or snapshot that it was made for.
    pub fn has_lost_its_user(&self) -> bool {
        let was_used = |store: &Object| self.object.is_none() || !stores::user_field(store, "uid").is_empty();
        self.user.is_none() && !self.is_blind && self.store.as_ref().is_some_and(was_used)
    }

    /// Its store was released and retained, at whatever time.
    pub fn is_at_rest(&self) -> bool {
        self.has_lost_its_user() && self.stores.iter().all(|it| stores::policy(it) == RETAIN && !it.is_deleting())
    }

    /// The namespace of its claim or snapshot, or else its own.
    pub fn home(&self) -> &str {
        let of_store = self.store.as_ref().map(|it| stores::user_field(it, "namespace"));
        of_store.unwrap_or(&self.id.namespace)
    }

    pub async fn doom(&self, view: &View<'_>, pruners: &Pruners) -> Doom {
        let mut doom = Doom::default();
        join_all(self.halves().map(|it| Doom::given(view, it, pruners))).await.into_iter().for_each(|it| doom.join(it));
        if let Some(id) =
            self.store.as_ref().filter(|_| self.has_lost_its_user()).and_then(|it| stores::user_id(view, it))
        {
            // What would take a new one.
            doom.join(Doom::given(view, &id.stand_in(), pruners).await);
        }
        let is_gone_with_data = self.object.is_none() && self.id.ty.is::<Namespace>() && !self.stores.is_empty();
        if self.has_lost_its_user() || is_gone_with_data {
            doom.fate = Fate::Goes;
        }
        doom
    }

    pub async fn is_doomed(&self, view: &View<'_>) -> bool {
        for half in self.object.iter().chain(self.halves()) {
            if may_go(view, half).await {
                return true;
            }
        }
        self.doom(view, &Pruners::new()).await.fate != Fate::Stays
    }
}

/// It reads no more than it has to.
async fn may_go(view: &View<'_>, object: &Object) -> bool {
    object.is_deleting()
        || view.is_terminating(object.namespace()).await
        || Doom::of(view, object).await.fate != Fate::Stays
}

/// The stores that were made for the claims, snapshots and namespaces of an inventory, and that their policy would
/// destroy. Those need not exist any more: pruning does not wait for a rescue.
pub async fn listed_stores(view: &View<'_>, inventory: &Inventory) -> Read<Vec<Object>> {
    let mut found = Vec::new();
    for id in inventory.going().map(Object::id).chain(inventory.gone.iter().cloned()) {
        if let Some(kind) = StoreKind::of_user(&id.ty) {
            found.extend(kind.made_for(view, &id.namespace).await?.get(&id.name).into_iter().flatten().cloned());
        }
        for kind in KINDS.iter().filter(|_| id.ty.is::<Namespace>()) {
            found.extend(kind.made_for(view, &id.name).await?.values().flatten().cloned());
        }
    }
    found.retain(|it| stores::policy(it) != RETAIN);
    Ok(found)
}
