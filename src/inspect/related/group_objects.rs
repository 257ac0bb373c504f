//! The objects of the API groups that share a finalizer's domain, among which its controller works.

use std::collections::HashMap;
use std::rc::Rc;

use futures::future::join_all;
use indexmap::IndexSet;

use super::references::{self, Reference};
use crate::client::{Query, Scan};
use crate::inspect::names::{domain_of, family};
use crate::inspect::view::unlisted;
use crate::inspect::{Case, Purpose, View};
use crate::model::{Object, ResourceType, group_by};
use crate::text::words::list;

const MAX_TYPES: usize = 40;
const MAX_OBJECTS: usize = 500;

pub struct GroupObjects {
    pub found: Scan,
    pub groups: IndexSet<String>,
    pub is_complete: bool,
    /// Positions in `found`, by the names that they give and by type.
    references: HashMap<String, Vec<(usize, Reference)>>,
    deleting: Vec<Vec<usize>>,
}

impl GroupObjects {
    pub async fn of(case: Case<'_>, finalizer: &str) -> Rc<Self> {
        let (ty, home) = (&case.object.ty, case.object.namespace());
        let own_group = if ty.is_built_in() { "" } else { &ty.group };
        let domains = [domain_of(finalizer), own_group];
        let read = async |view: &View<'_>, home: Option<&str>| {
            view.once(&format!("{domains:?}|{home:?}"), async |view| Self::within(view, domains, home).await).await
        };
        // A listing may have thousands of namespaces, and one answer mostly serves them all.
        let everywhere =
            if case.purpose == Purpose::Listing { Some(read(&View::new(case.cluster), None).await) } else { None };
        match everywhere.filter(|it| it.is_complete) {
            Some(all) => all,
            None => read(&case, Some(home)).await,
        }
    }

    pub fn naming(&self, name: &str) -> impl Iterator<Item = (&Object, &Reference)> {
        self.references.get(name).into_iter().flatten().map(|(at, reference)| (&self.found.objects[*at], reference))
    }

    pub fn deleting_besides(&self, ty: &ResourceType) -> impl Iterator<Item = &Object> {
        let others = self.deleting.iter().filter(|same| !self.found.objects[same[0]].ty.is_kind(&ty.group, &ty.kind));
        others.flatten().map(|at| &self.found.objects[*at])
    }

    async fn within(view: &View<'_>, domains: [&str; 2], home: Option<&str>) -> Self {
        let families = domains.map(family);
        let is_in_group = |ty: &&Rc<ResourceType>| !ty.is_built_in() && families.contains(&family(&ty.group));
        let mut types: Vec<&Rc<ResourceType>> = view.reader.discovery.stored().filter(is_in_group).collect();
        types.sort_by_key(|ty| !domains.iter().any(|domain| domain.ends_with(&ty.group)));
        let failed = view.reader.discovery.failed.iter();
        let mut is_complete = failed.clone().all(|it| !it.is_any() && !families.contains(&family(&it.group)));
        view.extend_unchecked(failed.filter(|it| it.is_any()).map(unlisted));
        if types.len() > MAX_TYPES {
            let rest = list(types.split_off(MAX_TYPES).iter().map(|ty| ty.qualified()));
            view.not_checked(format!("what names it among {rest}"), format!("the search stops at {MAX_TYPES} types"));
            is_complete = false;
        }
        let lists = join_all(types.iter().map(|ty| read(view, ty, home))).await;
        let objects: Vec<Object> = lists.iter().flat_map(|(objects, _)| objects.iter().cloned()).collect();
        let mut references: HashMap<String, Vec<(usize, Reference)>> = HashMap::new();
        for (at, object) in objects.iter().enumerate() {
            // The clone takes the parsed tree away with it.
            for reference in references::of_use(&object.clone()) {
                references.entry(reference.name.clone()).or_default().push((at, reference));
            }
        }
        Self {
            references,
            deleting: group_by((0..objects.len()).filter(|at| objects[*at].is_deleting()), |at| {
                objects[*at].ty.qualified()
            }),
            is_complete: is_complete && lists.iter().all(|(_, is_whole)| *is_whole),
            found: Scan::new(objects, Vec::new()),
            groups: types.iter().map(|ty| ty.group.clone()).collect(),
        }
    }
}

/// Objects name others across namespaces, but where all are too many or forbidden, those at home are what counts.
async fn read(view: &View<'_>, ty: &Rc<ResourceType>, home: Option<&str>) -> (Rc<[Object]>, bool) {
    let everywhere = Query::default().at_most(MAX_OBJECTS);
    let all = async || view.reader.list_if_short(ty, &everywhere).await;
    let Some(home) = home else { return all().await.map(|found| (found, true)).unwrap_or_default() };
    if let Some(found) = crowd_at_home(view, ty, home).await {
        stop_short(view, ty);
        return (found, false);
    }
    let home = if ty.namespaced { home } else { "" };
    // Without a namespace to fall back on, a list that is too long is still of use.
    let is_worth_trying = !home.is_empty() || view.purpose == Purpose::Listing;
    if is_worth_trying && let Some(found) = all().await {
        return (found, true);
    }
    let Ok(found) = view.list(ty, &Query::within(home).at_most(MAX_OBJECTS)).await else {
        return (Rc::default(), false);
    };
    let is_whole = found.len() < MAX_OBJECTS;
    if !is_whole {
        stop_short(view, ty);
    }
    (found, is_whole)
}

/// A namespace that is being deleted is read in full anyway, which shows a type that has too many objects to list again.
async fn crowd_at_home(view: &View<'_>, ty: &ResourceType, home: &str) -> Option<Rc<[Object]>> {
    if !view.is_terminating(home).await {
        return None;
    }
    let contents = view.reader.contents(home).await;
    let of_type = contents.objects.iter().filter(|it| it.ty.is_kind(&ty.group, &ty.kind));
    let first: Vec<Object> = of_type.take(MAX_OBJECTS).cloned().collect();
    if first.len() < MAX_OBJECTS || !first.iter().all(Object::is_deleting) {
        return None;
    }
    view.reader.remember(&first);
    let found = view.reader.get_all(&Vec::from_iter(first.iter().map(Object::id))).await;
    found.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>().ok()
}

fn stop_short(view: &View<'_>, ty: &ResourceType) {
    let what = format!("what names it among all {}", ty.qualified());
    view.not_checked(what, format!("the search stops at {MAX_OBJECTS} of a type"));
}
