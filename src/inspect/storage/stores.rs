//! The objects that stand for data, each with the object that uses it: a volume and its claim, a snapshot's content
//! and the snapshot. When the user goes, the store's policy decides whether the data goes too.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};

use super::SNAPSHOT_GROUP;
use crate::client::{Query, Read};
use crate::inspect::View;
use crate::model::{Json, Object, ObjectRef, ResourceType};

pub const RETAIN: &str = "Retain";

/// Stores, by the name of their user.
pub type ByUser = IndexMap<String, Vec<Object>>;

pub struct StoreKind {
    pub group: &'static str,
    pub user: &'static str,
    pub store: &'static str,
    /// What its data is called.
    pub noun: &'static str,
    /// The fields of the store's spec that name its user, and its policy.
    pub reference: &'static str,
    pub policy: &'static str,
    /// Where the user names its store, and where the store has its ID in the storage system.
    bindings: &'static [&'static str],
    handles: &'static [&'static str],
}

pub static VOLUME: StoreKind = StoreKind {
    group: "",
    user: "PersistentVolumeClaim",
    store: "PersistentVolume",
    noun: "disk",
    reference: "claimRef",
    policy: "persistentVolumeReclaimPolicy",
    bindings: &["spec.volumeName"],
    handles: &super::DISK_FIELDS,
};

pub static SNAPSHOT: StoreKind = StoreKind {
    group: SNAPSHOT_GROUP,
    user: "VolumeSnapshot",
    store: "VolumeSnapshotContent",
    noun: "snapshot",
    reference: "volumeSnapshotRef",
    policy: "deletionPolicy",
    bindings: &["status.boundVolumeSnapshotContentName", "spec.source.volumeSnapshotContentName"],
    handles: &["status.snapshotHandle", "spec.source.snapshotHandle"],
};

/// Its policy decides for all its members, whatever theirs are.
pub static GROUP_SNAPSHOT: StoreKind = StoreKind {
    group: "groupsnapshot.storage.k8s.io",
    user: "VolumeGroupSnapshot",
    store: "VolumeGroupSnapshotContent",
    noun: "group snapshot",
    reference: "volumeGroupSnapshotRef",
    policy: "deletionPolicy",
    bindings: &["status.boundVolumeGroupSnapshotContentName", "spec.source.volumeGroupSnapshotContentName"],
    handles: &["status.volumeGroupSnapshotHandle", "spec.source.groupSnapshotHandles.volumeGroupSnapshotHandle"],
};

pub static KINDS: [&StoreKind; 3] = [&VOLUME, &SNAPSHOT, &GROUP_SNAPSHOT];

impl StoreKind {
    pub fn of_user(ty: &ResourceType) -> Option<&'static Self> {
        KINDS.into_iter().find(|it| ty.is_kind(it.group, it.user))
    }

    pub fn of_store(ty: &ResourceType) -> Option<&'static Self> {
        KINDS.into_iter().find(|it| ty.is_kind(it.group, it.store))
    }

    fn type_of(&self, view: &View<'_>, kind: &str) -> Option<Rc<ResourceType>> {
        let built_in = [ResourceType::of::<PersistentVolume>(), ResourceType::of::<PersistentVolumeClaim>()];
        let built_in = built_in.into_iter().find(|ty| ty.kind == kind);
        built_in.or_else(|| view.reader.discovery.of_kind(self.group, kind).cloned())
    }

    async fn list(&self, view: &View<'_>, kind: &str, query: &Query) -> Read<Rc<[Object]>> {
        view.list_named(format!("{}s.{}", kind.to_lowercase(), self.group).trim_end_matches('.'), query).await
    }

    pub async fn users(&self, view: &View<'_>, query: &Query) -> Read<Rc<[Object]>> {
        self.list(view, self.user, query).await
    }

    /// Every store of this kind in the cluster.
    pub async fn all(&self, view: &View<'_>) -> Read<Rc<[Object]>> {
        self.list(view, self.store, &Query::default()).await
    }

    /// Those that were made for users in this namespace.
    pub async fn made_for(&self, view: &View<'_>, namespace: &str) -> Read<Rc<ByUser>> {
        let index = async |view: &View<'_>| -> Read<HashMap<String, Rc<ByUser>>> {
            let mut index: HashMap<String, ByUser> = HashMap::new();
            for store in self.all(view).await?.iter() {
                let here = index.entry(user_field(store, "namespace").into()).or_default();
                here.entry(user_field(store, "name").into()).or_default().push(store.clone());
            }
            Ok(index.into_iter().map(|(namespace, here)| (namespace, Rc::new(here))).collect())
        };
        let index = view.once(self.store, index).await;
        Ok((*index).as_ref().map_err(Clone::clone)?.get(namespace).cloned().unwrap_or_default())
    }
}

/// A claim or a snapshot, or a store of either.
pub fn is_storage(ty: &ResourceType) -> bool {
    StoreKind::of_user(ty).or(StoreKind::of_store(ty)).is_some()
}

fn first_of<'a>(object: &'a Object, paths: &[&str]) -> &'a str {
    paths.iter().map(|path| object.text(path)).find(|text| !text.is_empty()).unwrap_or_default()
}

/// The name of the store that a claim or a snapshot is bound to. Empty for any other object.
pub fn binding(user: &Object) -> &str {
    StoreKind::of_user(&user.ty).map_or("", |kind| first_of(user, kind.bindings))
}

/// Empty where it is not known.
pub fn handle(store: &Object) -> &str {
    StoreKind::of_store(&store.ty).map_or("", |kind| first_of(store, kind.handles))
}

pub fn policy(store: &Object) -> &str {
    StoreKind::of_store(&store.ty).map_or("", |kind| store.at("spec").text(kind.policy))
}

/// A `field` of its reference to its user: `namespace`, `name` or `uid`.
pub fn user_field<'a>(store: &'a Object, field: &str) -> &'a str {
    StoreKind::of_store(&store.ty).map_or("", |kind| store.at("spec").at(kind.reference).text(field))
}

pub fn user_id(view: &View<'_>, store: &Object) -> Option<ObjectRef> {
    let kind = StoreKind::of_store(&store.ty).filter(|_| !user_field(store, "name").is_empty())?;
    let id = ObjectRef::new(&kind.type_of(view, kind.user)?, user_field(store, "namespace"), user_field(store, "name"));
    Some(ObjectRef { uid: user_field(store, "uid").into(), ..id })
}

pub fn is_for(store: &Object, user: &Object) -> bool {
    ["", user.uid()].contains(&user_field(store, "uid"))
}

/// A claim or a snapshot can name a store that is bound to another.
pub async fn store_of(view: &View<'_>, user: &Object) -> Read<Option<Object>> {
    let Some(ty) = StoreKind::of_user(&user.ty).and_then(|kind| kind.type_of(view, kind.store)) else {
        return Ok(None);
    };
    Ok(view.get(&ObjectRef::new(&ty, "", binding(user))).await?.filter(|store| is_for(store, user)))
}

pub async fn user_of(view: &View<'_>, store: &Object) -> Read<Option<Object>> {
    let Some(id) = user_id(view, store) else { return Ok(None) };
    Ok(view.get(&id).await?.filter(|user| is_for(store, user)))
}

pub fn are_bound(claim: &Object, volume: &Object) -> bool {
    [claim, volume].iter().all(|it| it.text("status.phase") == "Bound")
        && user_field(volume, "uid") == claim.uid()
        && binding(claim) == volume.name()
}

/// Whether its controller has been told that its user has gone, and so acts on its policy.
pub fn is_released(store: &Object) -> bool {
    match store.ty.is::<PersistentVolume>() {
        true => ["Released", "Failed"].contains(&store.text("status.phase")),
        false => store.is_deleting() && store.annotations().any(|(key, _)| key.ends_with("-being-deleted")),
    }
}
