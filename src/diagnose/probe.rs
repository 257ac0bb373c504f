//! Reads on behalf of a diagnosis, and keeps account of what could not be read.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexSet;
use jiff::Timestamp;

use super::causes::debris::Price;
use super::controller::Controller;
use super::evidence::logs::Line;
use crate::catalog::Catalog;
use crate::cluster::{Failure, Memo, Query, Read, Reader, Scan};
use crate::model::{Diagnosis, Object, ObjectRef, ResourceType, Unchecked, group_by};
use crate::words::list;

/// One look at the cluster, shared by all the objects that are diagnosed together.
pub struct Survey<'a> {
    pub reader: &'a Reader,
    pub catalog: &'a Catalog,
    pub now: Timestamp,
    /// A fix may follow, so also find out what would be deleted next. A listing has no need to.
    pub for_release: bool,
    pub(super) controllers: Memo<(Rc<Controller>, Vec<Unchecked>)>,
    pub(super) namespace_prices: Memo<Rc<Price>>,
    pub(super) logs: Memo<Read<Rc<[Line]>>>,
}

impl<'a> Survey<'a> {
    pub fn new(reader: &'a Reader, catalog: &'a Catalog, now: Timestamp) -> Self {
        Self {
            reader,
            catalog,
            now,
            for_release: true,
            controllers: Memo::default(),
            namespace_prices: Memo::default(),
            logs: Memo::default(),
        }
    }

    #[must_use]
    pub fn for_listing(self) -> Self {
        Self { for_release: false, ..self }
    }

    pub fn since(&self, time: Timestamp) -> Duration {
        self.now.duration_since(time).try_into().unwrap_or_default()
    }
}

/// The diagnosis of one target.
pub struct Probe<'a> {
    pub survey: &'a Survey<'a>,
    unchecked: RefCell<IndexSet<Unchecked>>,
    deleted_next: RefCell<IndexSet<String>>,
}

impl<'a> std::ops::Deref for Probe<'a> {
    type Target = Survey<'a>;

    fn deref(&self) -> &Self::Target {
        self.survey
    }
}

impl<'a> Probe<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        Self { survey, unchecked: RefCell::default(), deleted_next: RefCell::default() }
    }

    pub async fn get(&self, id: &ObjectRef) -> Read<Option<Object>> {
        self.reader.get(id).await.inspect_err(|failure| self.failed("get", &id.ty, &id.namespace, failure))
    }

    pub async fn list(&self, ty: &Rc<ResourceType>, query: &Query) -> Read<Rc<[Object]>> {
        let listed = self.reader.list(ty, query).await;
        listed.inspect_err(|failure| self.failed("list", ty, &query.namespace, failure))
    }

    /// Lists a type that a cluster may lack, in which case it has no such objects.
    pub async fn list_named(&self, qualified: &str, query: &Query) -> Read<Rc<[Object]>> {
        let discovery = &self.reader.discovery;
        let group = qualified.split_once('.').map_or("", |(_, group)| group);
        match (discovery.named(qualified), discovery.failure_of(group)) {
            (Some(ty), _) => self.list(ty, query).await,
            (None, None) => Ok(Rc::default()),
            (None, Some(failed)) => {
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

    pub fn not_checked(&self, what: impl Into<String>, why: impl Into<String>) {
        self.extend_unchecked([Unchecked { what: what.into(), why: why.into() }]);
    }

    pub fn extend_unchecked(&self, more: impl IntoIterator<Item = Unchecked>) {
        self.unchecked.borrow_mut().extend(more);
    }

    pub fn deleted_next(&self, what: String) {
        self.deleted_next.borrow_mut().insert(what);
    }

    /// Sorted, since reads finish in any order.
    pub fn into_unchecked(self) -> Vec<Unchecked> {
        let mut unchecked: Vec<Unchecked> = self.unchecked.into_inner().into_iter().collect();
        unchecked.sort();
        unchecked
    }

    pub fn conclude(self, diagnosis: &mut Diagnosis) {
        diagnosis.deleted_next = self.deleted_next.take().into_iter().collect();
        diagnosis.deleted_next.sort();
        diagnosis.unchecked = self.into_unchecked();
    }
}

/// The types that a scan over all types could not read, one entry for each reason.
pub fn gaps(reader: &Reader, scan: &Scan, namespace: &str) -> Vec<Unchecked> {
    let groups = reader.discovery.failed.iter().map(|failed| Unchecked {
        what: format!("list the types of {}/{}", failed.group, failed.version),
        why: failed.why.clone(),
    });
    failed_lists(scan, namespace).into_iter().chain(groups).collect()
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
    if failure.is_forbidden() { "forbidden".into() } else { failure.to_string() }
}
