//! Reads on behalf of a diagnosis, and keeps account of what could not be read.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexSet;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;

use crate::catalog::Catalog;
use crate::client::{FailedGroup, Failure, Memo, Query, Read, Reader, Scan};
use crate::model::{Object, ObjectRef, ResourceType, Unchecked, group_by};
use crate::text::words::list;

/// What a look is for, which decides how far it goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// No search of every type.
    Listing,
    /// A diagnosis that leads to no price.
    Recheck,
    DryRun,
    Release,
}

/// What was worked out, and what could not be read for it.
type Answer = (Rc<dyn Any>, Rc<[Unchecked]>);

/// One look at the cluster, shared by all the objects that are diagnosed together.
pub struct ClusterContext<'a> {
    pub reader: &'a Reader,
    pub catalog: &'a Catalog,
    pub now: Timestamp,
    pub purpose: Purpose,
    answers: Memo<Answer>,
}

impl<'a> ClusterContext<'a> {
    pub fn new(reader: &'a Reader, catalog: &'a Catalog, now: Timestamp, purpose: Purpose) -> Self {
        Self { reader, catalog, now, purpose, answers: Memo::default() }
    }

    pub fn since(&self, time: Timestamp) -> Duration {
        self.now.duration_since(time).try_into().unwrap_or_default()
    }

    /// The time since its deletion was requested.
    pub fn age_of(&self, object: &Object) -> Option<Duration> {
        object.deletion_began().map(|began| self.since(began))
    }

    /// Many may not read their own namespace, so a failure is for the caller to report.
    pub async fn namespace(&self, name: &str) -> Read<Option<Object>> {
        self.reader.get(&ObjectRef::new(&ResourceType::of::<Namespace>(), "", name)).await
    }

    pub async fn is_terminating(&self, namespace: &str) -> bool {
        matches!(self.namespace(namespace).await, Ok(Some(namespace)) if namespace.is_deleting())
    }
}

/// The reads for one target.
pub struct View<'a> {
    pub cluster: &'a ClusterContext<'a>,
    unchecked: RefCell<IndexSet<Unchecked>>,
}

impl<'a> std::ops::Deref for View<'a> {
    type Target = ClusterContext<'a>;

    fn deref(&self) -> &Self::Target {
        self.cluster
    }
}

impl<'a> View<'a> {
    pub fn new(cluster: &'a ClusterContext<'a>) -> Self {
        Self { cluster, unchecked: RefCell::default() }
    }

    /// Works out one `T` for each key in one look at the cluster. All who ask for it learn what could not be read.
    pub async fn once<T: 'static>(&self, key: &str, work_out: impl AsyncFnOnce(&View<'a>) -> T) -> Rc<T> {
        let answer = self.answers.get(format!("{}|{key}", type_name::<T>()), || async {
            let view = View::new(self.cluster);
            let answer: Rc<dyn Any> = Rc::new(work_out(&view).await);
            (answer, view.into_unchecked().into())
        });
        let (answer, unchecked) = answer.await;
        self.extend_unchecked(unchecked.iter().cloned());
        answer.downcast().expect("the key has the type in it")
    }

    /// Reads the rest of an object that a scan found. None if it has gone since.
    pub async fn whole(&self, object: &Object) -> Read<Option<Object>> {
        if object.is_whole() {
            return Ok(Some(object.clone()));
        }
        Ok(self.get(&object.id()).await?.filter(|found| found.uid() == object.uid()))
    }

    /// As `whole`, for many. One that cannot be read stays as it was given.
    pub async fn all_whole<'o>(&self, objects: impl IntoIterator<Item = &'o Object>) -> Vec<Object> {
        let objects: Vec<&Object> = objects.into_iter().collect();
        let partial: Vec<ObjectRef> = objects.iter().filter(|it| !it.is_whole()).map(|it| it.id()).collect();
        self.reader.get_all(&partial).await;
        let reads = objects.iter().map(async |it| self.whole(it).await.unwrap_or_else(|_| Some((*it).clone())));
        join_all(reads).await.into_iter().flatten().collect()
    }

    pub async fn get(&self, id: &ObjectRef) -> Read<Option<Object>> {
        self.reader.get(id).await.inspect_err(|failure| self.failed("get", &id.ty, &id.namespace, failure))
    }

    pub async fn get_metadata(&self, id: &ObjectRef) -> Read<Option<Object>> {
        self.reader.get_metadata(id).await.inspect_err(|failure| self.failed("get", &id.ty, &id.namespace, failure))
    }

    pub async fn list(&self, ty: &Rc<ResourceType>, query: &Query) -> Read<Rc<[Object]>> {
        let listed = self.reader.list(ty, query).await;
        listed.inspect_err(|failure| self.failed("list", ty, &query.namespace, failure))
    }

    /// All that is known to match, where it does no harm to miss some.
    pub async fn some(&self, ty: &Rc<ResourceType>, query: &Query) -> Rc<[Object]> {
        self.list(ty, query).await.unwrap_or_else(|_| self.reader.in_hand(ty, query).into())
    }

    /// Lists a type that a cluster may lack, in which case it has no such objects.
    pub async fn list_named(&self, qualified: &str, query: &Query) -> Read<Rc<[Object]>> {
        let discovery = &self.reader.discovery;
        let group = qualified.split_once('.').map_or("", |(_, group)| group);
        match (discovery.named(qualified), discovery.failure_of(group)) {
            (Some(ty), _) => self.list(ty, query).await,
            (None, None) => Ok(Rc::default()),
            (None, Some(failed)) => {
                self.extend_unchecked(failed.is_any().then(|| unlisted(failed)));
                self.not_checked(format!("list {qualified}"), &failed.why);
                Err(Failure::Garbled(failed.why.clone()))
            }
        }
    }

    /// Records what a scan missed. Returns whether it saw everything.
    pub fn is_complete(&self, scan: &Scan, namespace: &str) -> bool {
        self.extend_unchecked(gaps(self.reader, scan, namespace));
        scan.failures.is_empty() && self.reader.discovery.failed.is_empty()
    }

    pub fn failed(&self, verb: &str, ty: &ResourceType, namespace: &str, failure: &Failure) {
        self.not_checked(format!("{verb} {}{}", ty.qualified(), place(ty.namespaced, namespace)), why(failure));
    }

    pub fn note_lack(&self, object: &Object) {
        self.extend_unchecked(lack(self.reader, object));
    }

    pub fn not_checked(&self, what: impl Into<String>, why: impl Into<String>) {
        self.extend_unchecked([Unchecked { what: what.into(), why: why.into() }]);
    }

    pub fn extend_unchecked(&self, more: impl IntoIterator<Item = Unchecked>) {
        self.unchecked.borrow_mut().extend(more);
    }

    pub fn has_gaps(&self) -> bool {
        !self.unchecked.borrow().is_empty()
    }

    /// Sorted, since reads finish in any order.
    pub fn into_unchecked(self) -> Vec<Unchecked> {
        let mut unchecked: Vec<Unchecked> = self.unchecked.into_inner().into_iter().collect();
        unchecked.sort();
        unchecked
    }
}

/// The types that a scan over all types could not read, one entry for each reason.
pub fn gaps(reader: &Reader, scan: &Scan, namespace: &str) -> Vec<Unchecked> {
    let groups = reader.discovery.failed.iter().map(unlisted);
    failed_lists(scan, namespace).into_iter().chain(groups).collect()
}

/// For an object of a dump that was trimmed.
pub fn lack(reader: &Reader, object: &Object) -> Option<Unchecked> {
    let part = reader.lack_of(object.uid())?;
    Some(Unchecked { what: format!("read {object} in full, for {part}"), why: Unchecked::NOT_IN_FILE.into() })
}

pub fn unlisted(failed: &FailedGroup) -> Unchecked {
    let what = format!("list the types of {}/{}", failed.group, failed.version);
    Unchecked { what: if failed.is_any() { Unchecked::CUSTOM_TYPES.into() } else { what }, why: failed.why.clone() }
}

pub fn failed_lists(scan: &Scan, namespace: &str) -> Vec<Unchecked> {
    let by_reason = group_by(&scan.failures, |(_, failure)| why(failure));
    let entries = by_reason.iter().map(|failures| Unchecked {
        what: format!("list {}{}", list(failures.iter().map(|(ty, _)| ty.qualified())), place(true, namespace)),
        why: why(&failures[0].1),
    });
    entries.collect()
}

fn place(namespaced: bool, namespace: &str) -> String {
    if namespaced && !namespace.is_empty() { format!(" in namespace {namespace}") } else { String::new() }
}

pub fn why(failure: &Failure) -> String {
    if failure.is_forbidden() { Unchecked::FORBIDDEN.into() } else { failure.to_string() }
}
