//! The deletions that wait for a controller which is not running.

use std::rc::Rc;

use futures::future::join_all;
use indexmap::IndexMap;

use super::dependents::{FOREGROUND, ORPHAN};
use super::names::family;
use super::storage::{CLAIM_PROTECTION, VOLUME_PROTECTION};
use super::view::failed_lists;
use super::{Case, View, controller};
use crate::cluster::{Query, Scan};
use crate::model::{Object, ObjectRef, ResourceType, group_by};

/// Each kind of holding, a finalizer on one type in one namespace, takes a search for its controller.
const MAX_HOLDINGS: usize = 500;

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

        let is_foreign =
            |name: &&String| ![FOREGROUND, ORPHAN, CLAIM_PROTECTION, VOLUME_PROTECTION].contains(&name.as_str());
        let pairs =
            scan.objects.iter().flat_map(|it| it.meta.finalizers.iter().filter(is_foreign).map(move |name| (it, name)));
        let holdings = group_by(pairs, |(object, name)| (object.ty.path(object.namespace()), *name));
        let searches = holdings.iter().take(MAX_HOLDINGS).map(async |same| {
            let (example, name) = same[0];
            // What other controllers' searches miss says nothing about this one.
            let view = View::new(case.survey);
            let whole = view.whole(example).await.ok().flatten();
            let example = Case { view: &view, object: whole.as_ref().unwrap_or(example) };
            controller::find(example, name, example.entry(name).as_deref()).await
        });
        let controllers = join_all(searches.map(Box::pin)).await;
        let identity = case.object.id().path();
        let own: Vec<_> = holdings.iter().zip(controllers).filter(|(_, it)| it.identity() == identity).collect();

        let found = own.iter().flat_map(|(same, _)| same.iter().map(|(object, _)| (*object).clone()));
        let seen = case.reader.get_all(known).await.into_iter().flatten().flatten();
        let objects: IndexMap<String, Object> = found.chain(seen).map(|it| (it.uid().to_owned(), it)).collect();
        Self {
            objects: objects.into_values().collect(),
            is_complete: scan.failures.is_empty() && holdings.len() <= MAX_HOLDINGS,
            is_guess: own.iter().all(|(_, controller)| controller.is_guess),
        }
    }
}

async fn deleting(view: &View<'_>, types: &[Rc<ResourceType>]) -> Scan {
    let scan = view.reader.scan(types, &Query::default(), &|meta| meta.deletion_timestamp.is_some()).await;
    view.extend_unchecked(failed_lists(&scan, ""));
    scan
}
