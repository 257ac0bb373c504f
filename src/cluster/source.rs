//! The one seam that every read passes through: a live cluster, or a snapshot of one.

use std::rc::Rc;

use jiff::Timestamp;

use super::live::transport::{Observer, Transport};
use super::live::watch::Watch;
use super::live::{discover, list, request};
use super::query::{Detail, Listed};
use super::{Access, Discovery, Failure, Query, Read, Snapshot};
use crate::connect::Connection;
use crate::model::{Meta, Object, ObjectRef, ResourceType};

pub enum Source {
    Live(Transport),
    Snapshot(Snapshot),
}

impl Source {
    pub fn live(connection: &Connection, observer: Rc<dyn Observer>) -> Self {
        Self::Live(Transport::new(connection, observer))
    }

    /// The time by the clock that stamps deletions.
    pub(super) fn now(&self) -> Timestamp {
        match self {
            Self::Live(transport) => transport.server_time(),
            Self::Snapshot(snapshot) => snapshot.time,
        }
    }

    pub(super) async fn discover(&self) -> Read<Discovery> {
        match self {
            Self::Live(transport) => discover::fetch(transport).await,
            Self::Snapshot(snapshot) => Ok(snapshot.discovery.clone()),
        }
    }

    pub(super) async fn readiness(&self) -> Read<()> {
        match self {
            Self::Live(transport) => request::readiness(transport).await,
            Self::Snapshot(snapshot) => snapshot.answer("get", "readyz", "", ""),
        }
    }

    pub(super) async fn minor_version(&self) -> Read<u32> {
        match self {
            Self::Live(transport) => request::minor_version(transport).await,
            Self::Snapshot(snapshot) => snapshot.minor_version.ok_or(Failure::Unrecorded),
        }
    }

    /// An absent object is a failure here, as it is on the wire.
    pub(super) async fn get(&self, ty: &Rc<ResourceType>, id: &ObjectRef, detail: Detail) -> Read<Object> {
        match self {
            Self::Live(transport) => request::get(transport, ty, id, detail).await,
            Self::Snapshot(snapshot) => snapshot.get(ty, id),
        }
    }

    pub(super) async fn list(
        &self,
        ty: &Rc<ResourceType>,
        query: &Query,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Read<Listed> {
        let keep = |meta: &Meta| (!query.deleting_only || meta.deletion_timestamp.is_some()) && keep(meta);
        match self {
            Self::Live(transport) => list::fetch(transport, ty, query, &keep).await,
            Self::Snapshot(snapshot) => snapshot.list(ty, query, &keep),
        }
    }

    pub(super) async fn log(&self, pod: &Object, container: &str, previous: bool) -> Read<String> {
        match self {
            Self::Live(transport) => request::log(transport, pod, container, previous).await,
            Self::Snapshot(snapshot) => snapshot.log(pod, container),
        }
    }

    pub(super) async fn is_allowed(&self, access: &Access) -> Read<bool> {
        match self {
            Self::Live(transport) => request::review(transport, access.review()).await,
            Self::Snapshot(snapshot) => snapshot.is_allowed(access),
        }
    }

    pub(super) async fn watch(&self, ty: &ResourceType, query: &Query, version: &str) -> Read<Watch> {
        match self {
            Self::Live(transport) => Watch::start(transport, ty, query, version).await,
            Self::Snapshot(_) => Err(Failure::Unrecorded),
        }
    }

    pub(super) fn report_scan(&self, done: usize, total: usize) {
        if let Self::Live(transport) = self {
            transport.observer.scanned(done, total);
        }
    }
}
