//! The one seam that every read passes through: a live cluster, or a snapshot of one.

use std::rc::Rc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::access::Access;
use super::connect::Connection;
use super::discovery::Discovery;
use super::failure::{Failure, Read};
use super::helm_record::Decoded;
use super::live::transport::{Observer, Transport};
use super::live::watch::Watch;
use super::live::{discover, list, request};
use super::offline::{Doubts, Recorder, Snapshot, keys};
use super::query::{Detail, Listed, Query};
use crate::model::{Meta, Object, ObjectRef, ResourceType};

pub struct Source {
    pub(super) origin: Origin,
    recorder: Option<Recorder>,
}

pub(super) enum Origin {
    Live(Box<Transport>),
    Snapshot(Box<Snapshot>),
}

impl Source {
    pub fn live(connection: &Connection, observer: Rc<dyn Observer>, is_recorded: bool) -> Self {
        Self {
            origin: Origin::Live(Box::new(Transport::new(connection, observer))),
            recorder: is_recorded.then(Recorder::default),
        }
    }

    pub fn offline(snapshot: Snapshot, is_recorded: bool) -> Self {
        Self { origin: Origin::Snapshot(Box::new(snapshot)), recorder: is_recorded.then(Recorder::default) }
    }

    pub(super) fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_ref()
    }

    /// A recording holds an answer for each question, so its making and its replay must ask the same ones.
    pub(super) fn is_recording_or_replay(&self) -> bool {
        self.recorder.is_some() || matches!(&self.origin, Origin::Snapshot(snapshot) if !snapshot.is_dump())
    }

    /// Returns the recorder and the value, if the answer is one to record.
    fn note<'r, T>(&self, key: impl FnOnce() -> String, result: &'r Read<T>) -> Option<(&Recorder, &'r T)> {
        let recorder = self.recorder().filter(|it| it.answer(key(), self.now(), result, |_| Value::Null))?;
        Some((recorder, result.as_ref().ok()?))
    }

    pub(super) fn snapshot(&self) -> Option<&Snapshot> {
        if let Origin::Snapshot(snapshot) = &self.origin { Some(snapshot) } else { None }
    }

    pub(super) fn doubts(&self) -> Option<&Doubts> {
        self.snapshot()?.doubts()
    }

    /// The time by the clock that stamps deletions.
    pub(super) fn now(&self) -> Timestamp {
        match &self.origin {
            Origin::Live(transport) => transport.server_time(),
            Origin::Snapshot(snapshot) => snapshot.time,
        }
    }

    pub(super) async fn discover(&self) -> Read<Discovery> {
        match &self.origin {
            Origin::Live(transport) => discover::fetch(transport).await.map(Discovery::with_unique_types_marked),
            Origin::Snapshot(snapshot) => Ok(snapshot.discovery.clone()),
        }
    }

    /// Whether discovery, asked anew, no longer has the type.
    pub(super) async fn is_delisted(&self, ty: &ResourceType) -> Read<bool> {
        let result = match &self.origin {
            Origin::Live(transport) => discover::is_delisted(transport, ty).await,
            Origin::Snapshot(snapshot) => snapshot.is_delisted(ty),
        };
        self.recorder().inspect(|it| _ = it.answer(keys::delisting(ty), self.now(), &result, |is| (*is).into()));
        result
    }

    pub(super) async fn readiness(&self) -> Read<()> {
        let result = match &self.origin {
            Origin::Live(transport) => request::readiness(transport).await,
            Origin::Snapshot(snapshot) => snapshot.readiness(),
        };
        self.note(|| keys::READINESS.into(), &result);
        result
    }

    pub(super) async fn minor_version(&self) -> Read<u32> {
        let result = match &self.origin {
            Origin::Live(transport) => request::minor_version(transport).await,
            Origin::Snapshot(snapshot) => snapshot.minor_version.ok_or(Failure::Unrecorded),
        };
        self.recorder().inspect(|recorder| recorder.minor_version(result.clone().ok()));
        result
    }

    /// An absent object is a failure here, as it is on the wire.
    pub(super) async fn get(&self, ty: &Rc<ResourceType>, id: &ObjectRef, detail: Detail) -> Read<Object> {
        let result = match &self.origin {
            Origin::Live(transport) => request::get(transport, ty, id, detail).await,
            Origin::Snapshot(snapshot) => snapshot.get(ty, id, detail),
        };
        let result = result.map(|it| if detail == Detail::Whole { it } else { it.only_metadata() });
        self.note(|| keys::get(ty, id), &result);
        self.recorder()
            .zip(result.as_ref().ok())
            .inspect(|(recorder, it)| recorder.object(it, detail == Detail::Whole));
        result
    }

    pub(super) async fn release(&self, record: &ObjectRef) -> Read<Decoded> {
        let result = match &self.origin {
            Origin::Live(transport) => request::release(transport, record).await,
            Origin::Snapshot(snapshot) => snapshot.release(record),
        };
        self.recorder().inspect(|it| _ = it.answer(keys::release(record), self.now(), &result, |read| json!(read)));
        result
    }

    pub(super) async fn list(
        &self,
        ty: &Rc<ResourceType>,
        query: &Query,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Read<Listed> {
        let keep = |meta: &Meta| (!query.deleting_only || meta.deletion_timestamp.is_some()) && keep(meta);
        let result = match &self.origin {
            Origin::Live(transport) => list::fetch(transport, ty, query, &keep).await,
            Origin::Snapshot(snapshot) => snapshot.list(ty, query, &keep),
        };
        if let Some((recorder, listed)) = self.note(|| keys::list(ty, query), &result) {
            listed.objects.iter().for_each(|object| recorder.object(object, object.is_whole()));
        }
        result
    }

    pub(super) async fn log(&self, pod: &Object, container: &str, previous: bool) -> Read<String> {
        let result = match &self.origin {
            Origin::Live(transport) => request::log(transport, pod, container, previous).await,
            Origin::Snapshot(snapshot) => snapshot.log(pod, container, previous),
        };
        if let Some((recorder, text)) = self.note(|| keys::log(pod, container, previous), &result) {
            recorder.log(pod, container, previous, text);
        }
        result
    }

    pub(super) async fn is_allowed(&self, access: &Access) -> Read<bool> {
        let result = match &self.origin {
            Origin::Live(transport) => request::review(transport, access.review()).await,
            Origin::Snapshot(snapshot) => snapshot.is_allowed(access),
        };
        self.recorder()
            .inspect(|it| _ = it.answer(keys::review(access), self.now(), &result, |is_allowed| (*is_allowed).into()));
        result
    }

    pub(super) async fn watch(&self, ty: &ResourceType, query: &Query, version: &str) -> Read<Watch> {
        match &self.origin {
            Origin::Live(transport) => Watch::start(transport, ty, query, version).await,
            Origin::Snapshot(_) => Err(Failure::Unrecorded),
        }
    }

    pub(super) fn report_scan(&self, done: usize, total: usize) {
        if let Origin::Live(transport) = &self.origin {
            transport.observer.scanned(done, total);
        }
    }
}
