//! Finds the objects whose finalizers delete an inventory.

use std::rc::Rc;

use futures::future::join_all;

use crate::client::Query;
use crate::inspect::View;
use crate::model::Object;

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
