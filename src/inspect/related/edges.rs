//! Gathers an object's edges, with one small extractor for each way in which objects are tied together.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Namespace;

use super::descendants::descendants;
use super::edge::{Edge, State, Via};
use super::group_objects::GroupObjects;
use super::inventory::{Gap, Inventory};
use super::references::{self, Reference};
use crate::client::Query;
use crate::inspect::names::{carries_name, domain_of, family};
use crate::inspect::signals::{events, mentions, quote, status};
use crate::inspect::{Case, Purpose};
use crate::model::{Meta, Object, ObjectRef, ResourceType, Source};

const MAX_READS: usize = 8;
const MAX_SIBLINGS: usize = 20;

/// One for each other object, by the closest tie.
pub async fn edges(case: Case<'_>, finalizer: &str) -> Vec<Edge> {
    let in_its_group = async { among(case, &*GroupObjects::of(case, finalizer).await) };
    let (owned, in_its_group, listed, named, siblings, namespaces) = tokio::join!(
        Box::pin(descendants(case)),
        Box::pin(in_its_group),
        Box::pin(listed(case, finalizer)),
        Box::pin(named(case)),
        Box::pin(siblings(case, finalizer)),
        Box::pin(namesake_namespaces(case))
    );
    let mut all = [owned, listed, named, in_its_group, siblings, namespaces].concat();
    // The two ends of a binding name each other, and the one that went first waits for the other.
    // Within one second, the cluster-scoped end is taken to have followed.
    let turn = |it: &Object| (it.deletion_began(), !it.ty.namespaced);
    let is_awaited = |it: &Edge| it.is_referrer() && it.state == State::Deleting && turn(&it.other) > turn(case.object);
    all.sort_by_key(|it| (!it.goes_along(), !is_awaited(it), it.via == Via::Namesake));
    let mut seen = HashSet::from([case.object.id().path()]);
    all.retain(|it| seen.insert(it.other.id().path()));
    all
}

fn went_after(other: &Object, object: &Object) -> bool {
    other.deletion_began() >= object.deletion_began() && !object.is_owned_by(other)
}

/// What its controller's types own, mark as its own, and name it in.
fn among(case: Case<'_>, group: &GroupObjects) -> Vec<Edge> {
    let object = case.object;
    let owned = group.found.dependents_of(object.uid()).map(|it| Edge::to(it, Via::Owns));
    let is_its_mark = |(key, value): (&String, &String)| {
        family(domain_of(key)) == family(&object.ty.group) && [object.name(), object.uid()].contains(&value.as_str())
    };
    // Its peers went for the same reason that it did.
    let along = group.deleting_besides(&object.ty).filter(|it| !object.ty.is_built_in() && went_after(it, object));
    let near = along.filter(|it| it.namespace().is_empty() || ["", it.namespace()].contains(&object.namespace()));
    let along = near.filter_map(|it| match it.meta.labels.iter().any(is_its_mark) {
        true => Some(Edge::to(it, Via::Manages)),
        false => carries_name(it, object.name()).then(|| Edge::to(it, Via::Namesake)),
    });
    let referrers =
        group.naming(object.name()).filter(|(from, it)| it.means(object, from) && !object.is_owned_by(from));
    owned.chain(along).chain(referrers.map(|(from, it)| Edge::to(from, Via::ReferencedBy(it.path.clone())))).collect()
}

fn first_few(case: Case<'_>, mut all: Vec<(Reference, ObjectRef)>, part: &str) -> Vec<(Reference, ObjectRef)> {
    if all.len() > MAX_READS {
        all.truncate(MAX_READS);
        let what = format!("all that the {part} of {} names", case.object);
        case.not_checked(what, format!("the search stops at {MAX_READS} objects"));
    }
    all
}

/// What is being deleted in its inventory. Where only its status suggests one, what began to go with it or after it.
async fn listed(case: Case<'_>, finalizer: &str) -> Vec<Edge> {
    if let Some(inventory) = Inventory::of(case, finalizer).await.filter(|it| it.gap != Some(Gap::Absent)) {
        return inventory.deleting().map(|it| Edge::to(it, Via::Manages)).collect();
    }
    let ids = first_few(case, references::inventory(case), "status");
    let found = join_all(ids.iter().map(|(_, id)| case.reader.get_metadata(id))).await.into_iter().flatten().flatten();
    found.filter(|it| went_after(it, case.object)).map(|it| Edge::to(&it, Via::Manages)).collect()
}

/// A cleanup cannot work once what its spec names is gone, or is failing itself.
async fn named(case: Case<'_>) -> Vec<Edge> {
    let visit = async |(reference, id): (Reference, ObjectRef)| {
        let read = if id.ty.is_built_in() { case.reader.get_metadata(&id).await } else { case.reader.get(&id).await };
        let found = read.inspect_err(|failure| case.failed("get", &id.ty, &id.namespace, failure)).ok()?;
        let via = Via::References(reference.path.clone());
        let Some(other) = found else {
            // What a controller creates for an object, it also deletes first.
            let is_its_part =
                mentions(&reference.path, &["infrastructureref", "resourceref", "controlplaneref", "configref"]);
            let meta = Meta { name: id.name.clone(), namespace: id.namespace.clone(), ..Meta::default() };
            let is_needed = !reference.is_doubtful() && (!is_its_part || id.ty.kind == "ProviderConfig");
            return is_needed
                .then(|| Edge { state: State::Missing, ..Edge::to(&Object::from_meta(&id.ty, meta), via) });
        };
        Some(match status::trouble(case, &other) {
            _ if other.is_deleting() && other.is_owned_by(case.object) => Edge::to(&other, Via::Owns),
            Some(words) if !other.is_deleting() => {
                Edge::broken(&other, via, quote(Source::Related, "It reports:", &words))
            }
            _ => Edge::to(&other, via),
        })
    };
    let ids = first_few(case, references::prerequisites(case), "spec");
    join_all(ids.into_iter().map(visit)).await.into_iter().flatten().collect()
}

/// Where objects share one external thing, the error that stops all of them may be reported on any one.
async fn siblings(case: Case<'_>, finalizer: &str) -> Vec<Edge> {
    if !case.entry(finalizer).is_some_and(|entry| entry.shared) {
        return Vec::new();
    }
    let all = case.list(&case.object.ty, &Query::default().metadata()).await.unwrap_or_default();
    let siblings = all.iter().filter(|other| other.has_finalizer(finalizer) && other.uid() != case.object.uid());
    let searches = siblings.take(MAX_SIBLINGS).map(async |sibling| {
        let found = case.reader.events_of(sibling).await.ok()?;
        let warning = *events::newest(&found, events::is_warning).first()?;
        Some(Edge::broken(sibling, Via::SharesWith, events::evidence(case, warning, "It got a warning")))
    });
    join_all(searches).await.into_iter().flatten().collect()
}

/// Only an operator's object brings a namespace of its own.
async fn namesake_namespaces(case: Case<'_>) -> Vec<Edge> {
    let object = case.object;
    if object.ty.is_built_in() || case.purpose == Purpose::Listing {
        return Vec::new();
    }
    let dying = case.reader.list(&ResourceType::of::<Namespace>(), &Query::default().metadata().deleting()).await;
    let is_one =
        |it: &&Object| it.name() != object.namespace() && went_after(it, object) && carries_name(it, object.name());
    dying.unwrap_or_default().iter().filter(is_one).map(|it| Edge::to(it, Via::Namesake)).collect()
}
