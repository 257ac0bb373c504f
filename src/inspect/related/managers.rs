//! Finds the objects whose finalizers delete an inventory.

use std::rc::Rc;

use futures::future::{join_all, try_join_all};
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim};
use serde_json::json;

use crate::client::{Query, Read};
use crate::inspect::View;
use crate::model::{Object, ObjectRef, ResourceType};

/// The metadata of every object that has an inventory, as far as the catalogue names its kind.
pub struct Managers {
    pub all: Vec<Object>,
    pub is_complete: bool,
}

impl Managers {
    pub async fn of(view: &View<'_>) -> Rc<Self> {
        view.once("", async |view| {
            let kinds = Vec::from_iter(view.catalog.with_inventories().flat_map(|it| &it.kinds));
            let types = view.reader.discovery.stored().filter(|ty| kinds.iter().any(|it| ty.is_called(it)));
            let query = Query::default().metadata();
            let lists = join_all(types.map(|ty| view.list(ty, &query))).await;
            let deletes =
                |it: &Object, name: &str| view.catalog.find(name, &it.ty).is_some_and(|it| it.deletes.is_some());
            let is_one = |it: &&Object| it.meta.finalizers.iter().any(|name| deletes(it, name));
            let all = lists.iter().flatten().flat_map(|all| all.iter()).filter(is_one).cloned().collect();
            Self { all, is_complete: lists.iter().all(Result::is_ok) }
        })
        .await
    }
}

/// What leads to the data of an object that has gone: the managers that it owned and, if it was one itself, the
/// managers, namespaces and claims that have its mark.
pub async fn left_by(view: &View<'_>, gone: &ObjectRef) -> Read<Vec<Object>> {
    let managers = Managers::of(view).await;
    let was_owned = |it: &&Object| {
        it.owner_of_kind(&gone.ty.group, &gone.ty.kind).is_some_and(|owner| owner.name == gone.name)
            && ["", it.namespace()].contains(&&*gone.namespace)
    };
    let mut found = Vec::from_iter(managers.all.iter().filter(was_owned).cloned());
    let mut entries = view.catalog.with_inventories().filter(|it| it.kinds.iter().any(|kind| gone.ty.is_called(kind)));
    if let Some(tracking) = entries.find_map(|it| it.deletes.as_ref()?.tracking.as_ref()) {
        let manager = Object::parse(&gone.ty, json!({"metadata": {"name": gone.name, "namespace": gone.namespace}}))?;
        let (types, all) =
            ([ResourceType::of::<Namespace>(), ResourceType::of::<PersistentVolumeClaim>()], Query::default());
        let lists = try_join_all(types.iter().map(|ty| view.list(ty, &all))).await?;
        let going = view.all_whole(managers.all.iter().filter(|it| it.is_deleting())).await;
        let candidates = lists.iter().flat_map(|all| all.iter()).chain(&going);
        found.extend(candidates.filter(|it| tracking.claims(it, &manager) == Some(true)).cloned());
    }
    Ok(found)
}
