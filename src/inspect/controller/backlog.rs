//! The deletions that wait for a controller which is not running.

use std::rc::Rc;

use indexmap::IndexMap;

use super::holdings::{Holding, Holdings};
use crate::client::{Query, Scan};
use crate::inspect::names::family;
use crate::inspect::view::failed_lists;
use crate::inspect::{Case, View};
use crate::model::{Object, ObjectRef, ResourceType, group_by};

pub struct Backlog {
    pub objects: Vec<Object>,
    pub is_complete: bool,
    pub is_guess: bool,
}

impl Backlog {
    /// Of the workload in `case`. `known` are found to wait for it. Without `is_wide`, only their types and the
    /// related ones are searched.
    pub async fn of(case: Case<'_>, known: &[ObjectRef], is_wide: bool) -> Self {
        let known_types = group_by(known, |id| id.ty.qualified());
        let is_related = |ty: &ResourceType| {
            known_types.iter().map(|same| &same[0].ty).any(|own| {
                own.qualified() == ty.qualified() || (!own.is_built_in() && family(&own.group) == family(&ty.group))
            })
        };
        let types: Vec<Rc<ResourceType>> =
            case.reader.discovery.stored().filter(|ty| is_wide || is_related(ty)).cloned().collect();
        let key: String = types.iter().map(|ty| ty.qualified()).collect();
        let scan: Rc<Scan> = case.once(&key, async |view| deleting(view, &types).await).await;

        let holdings = Holdings::of(&case, &scan.objects).await;
        let identity = case.object.id().path();
        let own: Vec<&Holding> = holdings.all.iter().filter(|it| it.controller.identity() == identity).collect();
        let found = own.iter().flat_map(|holding| holding.objects.iter().cloned());
        let seen = case.reader.get_all(known).await.into_iter().flatten().flatten();
        let objects: IndexMap<String, Object> = found.chain(seen).map(|it| (it.uid().to_owned(), it)).collect();
        Self {
            objects: objects.into_values().collect(),
            is_complete: scan.failures.is_empty() && holdings.limit.is_none(),
            is_guess: own.iter().all(|holding| holding.controller.is_guess),
        }
    }
}

async fn deleting(view: &View<'_>, types: &[Rc<ResourceType>]) -> Scan {
    let scan = view.reader.scan(types, &Query::default().deleting(), &|_| true).await;
    view.extend_unchecked(failed_lists(&scan, ""));
    scan
}
