//! The read-only handle. It remembers every answer, so it is one view of the cluster; `afresh` starts another.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use futures::future::join_all;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Event, Namespace, Secret};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::access::Access;
use super::crowd::Crowds;
use super::discovery::Discovery;
use super::failure::{Failure, Read, Shortfall};
use super::memo::Memo;
use super::offline::{Recorder, Subject};
use super::query::{Detail, Field, Listed, Query};
use super::scan::Scan;
use super::source::Source;
use crate::model::{Json, Meta, Object, ObjectRef, ResourceType, group_by, short_hash};

/// How many tasks a bulk operation keeps going. The transport has its own, lower, bound on requests.
pub const FAN_OUT: usize = 64;
/// Above this many objects in one place, one list is cheaper than a request for each.
pub(super) const CROWD: usize = 8;

type EventsByUid = HashMap<String, Rc<[Object]>>;

/// Whether a list may fetch more of this type than is wanted. The values of other Secrets are none of this tool's business.
fn may_be_overread(ty: &ResourceType) -> bool {
    !ty.is::<Secret>()
}

pub struct Reader {
    pub(super) source: Rc<Source>,
    pub discovery: Rc<Discovery>,
    gone_types: Memo<bool>,
    unreadiness: Memo<bool>,
    reviews: Memo<Read<bool>>,
    objects: Memo<Read<Option<Object>>>,
    lists: Memo<Read<Rc<[Object]>>>,
    short_lists: Memo<Option<Rc<[Object]>>>,
    /// By type, a list of every namespace that has been asked for.
    outlines: RefCell<HashMap<String, Query>>,
    events: Memo<Read<Rc<EventsByUid>>>,
    pub(super) scans: Memo<Rc<Scan>>,
    crowds: Crowds,
    crowded: RefCell<HashSet<String>>,
    /// For each type whose conversion webhook failed, the server's words.
    conversion_faults: RefCell<HashMap<String, String>>,
    conversions_tried: Memo<()>,
    pub(super) shortfall: Cell<Shortfall>,
}

impl Reader {
    pub(super) fn new(source: Rc<Source>, discovery: Rc<Discovery>) -> Self {
        Self {
            source,
            discovery,
            gone_types: Memo::default(),
            unreadiness: Memo::default(),
            reviews: Memo::default(),
            objects: Memo::default(),
            lists: Memo::default(),
            short_lists: Memo::default(),
            outlines: RefCell::default(),
            events: Memo::default(),
            scans: Memo::default(),
            crowds: Crowds::default(),
            crowded: RefCell::default(),
            conversion_faults: RefCell::default(),
            conversions_tried: Memo::default(),
            shortfall: Cell::default(),
        }
    }

    /// A reader that has read no object yet.
    pub fn afresh(&self) -> Self {
        Self::new(self.source.clone(), self.discovery.clone())
    }

    /// Like `afresh`. If an API did not answer, types are discovered anew too, since a step can remove that API.
    pub async fn renewed(&self) -> Self {
        let mut reader = self.afresh();
        if !self.discovery.failed.is_empty()
            && let Ok(discovery) = self.source.discover().await
        {
            reader.discovery = Rc::new(discovery);
        }
        reader
    }

    pub fn server_time(&self) -> Timestamp {
        self.source.now()
    }

    /// All that the first look has read, for `--record`. Null where nothing was recorded.
    pub fn recording(&self, subject: &Subject<'_>) -> serde_json::Value {
        let position = |object: &Object| self.source.snapshot()?.position(object);
        let finish = |recorder: &Recorder| recorder.finish(&self.discovery, subject, &position, self.source.doubts());
        self.source.recorder().map(finish).unwrap_or_default()
    }

    /// 34 for Kubernetes 1.34.
    pub async fn minor_version(&self) -> Read<u32> {
        self.source.minor_version().await
    }

    pub fn conversion_fault(&self, ty: &ResourceType) -> Option<String> {
        self.conversion_faults.borrow().get(&ty.qualified()).cloned()
    }

    /// Reads one object of a type at a second version, so that `conversion_fault` knows about a broken webhook.
    pub async fn try_conversion(&self, object: &Object) {
        if object.ty.is_built_in() || self.conversion_fault(&object.ty).is_some() {
            return;
        }
        let attempt = || async {
            let Some(other) = self.discovery.other_versions(&object.ty).pop() else { return };
            if let Err(failure) = self.source.get(&other, &object.id(), Detail::Glance).await
                && failure.is_conversion()
            {
                self.conversion_faults.borrow_mut().insert(other.qualified(), failure.message().to_owned());
            }
        };
        self.conversions_tried.get(object.ty.path(""), attempt).await;
    }

    /// Whatever has that name now.
    pub async fn get(&self, id: &ObjectRef) -> Read<Option<Object>> {
        let read = || async {
            let all =
                async || Some(self.list_where(&id.ty, &Query::within(&id.namespace), &|_| true).await.ok()?.objects);
            if may_be_overread(&id.ty)
                && !id.name.is_empty()
                && let Some(found) = self.crowds.serve(id.ty.path(&id.namespace), &id.name, Object::name, all).await
            {
                return Ok(found.first().cloned());
            }
            self.fetch(id, Detail::Whole).await
        };
        self.objects.get(id.path(), read).await
    }

    fn has_read(&self, id: &ObjectRef) -> bool {
        self.objects.has(&id.path())
    }

    /// Like `get`, but a Secret's data stays on the server.
    pub async fn get_metadata(&self, id: &ObjectRef) -> Read<Option<Object>> {
        self.objects.get(format!("{}?metadata", id.path()), || self.fetch(id, Detail::Metadata)).await
    }

    /// That very object: one that has taken over its name does not count.
    pub async fn get_same(&self, id: &ObjectRef) -> Read<Option<Object>> {
        Ok(self.get(id).await?.filter(|object| object.uid() == id.uid))
    }

    async fn fetch(&self, id: &ObjectRef, detail: Detail) -> Read<Option<Object>> {
        if matches!(id.name.as_str(), "" | "." | "..") {
            return Ok(None);
        }
        self.at_a_readable_version(&id.ty, async |ty: &Rc<ResourceType>| match self.source.get(ty, id, detail).await {
            Ok(object) => Ok(Some(object)),
            Err(failure) if failure.is_not_found() && (ty.is::<Namespace>() || !failure.is_missing_namespace()) => {
                Ok(None)
            }
            Err(failure) if self.is_type_gone(ty, &failure).await => Ok(None),
            Err(failure) => Err(failure),
        })
        .await
    }

    /// Whether the failure means that the type was removed, and its objects with it. That takes a server which still
    /// answers, no longer lists the type, and has no CRD for it: one that is starting lists too few.
    pub(super) async fn is_type_gone(&self, ty: &ResourceType, failure: &Failure) -> bool {
        if !failure.is_unserved() || ty.is_built_in() {
            return false;
        }
        let check = || async {
            let id = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &ty.qualified());
            match self.source.get(&id.ty, &id, Detail::Metadata).await {
                Err(failure) if failure.is_not_found() => {}
                Err(failure) if failure.is_forbidden() && !self.is_unready().await => {}
                _ => return false,
            }
            self.source.is_delisted(ty).await.unwrap_or(false)
        };
        self.gone_types.get(ty.qualified(), check).await
    }

    /// Whether the API server says that it is not ready, as it does while it starts.
    pub async fn is_unready(&self) -> bool {
        let check = || async { self.source.readiness().await.is_err_and(|it| !matches!(it.code(), Some(..500))) };
        self.unreadiness.get(String::new(), check).await
    }

    /// The CRDs whose types discovery lacks.
    pub async fn undiscovered_definitions(&self) -> Read<Vec<Object>> {
        let all = self.list(&ResourceType::of::<CustomResourceDefinition>(), &Query::default().metadata()).await?;
        let lacking = all.iter().filter(|crd| self.discovery.named(crd.name()).is_none());
        let found = self.get_all(&lacking.map(Object::id).collect::<Vec<_>>()).await;
        found.into_iter().filter_map(Result::transpose).collect()
    }

    /// Notes a list that is wanted, and returns the key under which it is shared.
    fn announce(&self, ty: &ResourceType, query: &Query) -> String {
        if *query == (Query { at_most: query.at_most, metadata_only: query.metadata_only, ..Query::default() }) {
            self.outlines.borrow_mut().insert(ty.path(""), query.clone());
        }
        format!("{}|{query:?}", ty.path(""))
    }

    pub async fn list(&self, ty: &Rc<ResourceType>, query: &Query) -> Read<Rc<[Object]>> {
        let key = self.announce(ty, query);
        let read = || async {
            if let [Field { path, is_equal: true, value }] = &query.fields[..]
                && !query.metadata_only
                && query.at_most.is_none()
            {
                let wider = Query { fields: Vec::new(), ..query.clone() };
                let all = async || Some(self.list_where(ty, &wider, &|_| true).await.ok()?.objects);
                let place = format!("{}|{wider:?}|{path}", ty.path(""));
                if let Some(found) = self.crowds.serve(place, value, |object| object.text(path), all).await {
                    return Ok(found);
                }
            }
            Ok(self.list_where(ty, query, &|_| true).await?.objects.into())
        };
        self.lists.get(key, read).await
    }

    /// None if the list fails or reaches its limit. Many types are searched this way, so little is kept of each.
    pub async fn list_if_short(&self, ty: &Rc<ResourceType>, query: &Query) -> Option<Rc<[Object]>> {
        let key = self.announce(ty, query);
        let is_short = |all: &[Object]| query.at_most.is_none_or(|most| all.len() < most);
        if self.lists.has(&key) {
            return self.list(ty, query).await.ok().filter(|all| is_short(all));
        }
        let read = || async {
            let all = self.list_where(ty, query, &|_| true).await.ok()?.objects;
            is_short(&all).then(|| all.into_iter().map(Object::packed).collect())
        };
        self.short_lists.get(key, read).await
    }

    /// All objects of a type, if at least their metadata is being read anyway.
    pub(super) async fn outline(&self, ty: &Rc<ResourceType>) -> Option<Rc<[Object]>> {
        let query =
            self.outlines.borrow().get(&ty.path("")).cloned().filter(|_| !self.source.is_recording_or_replay())?;
        self.list_if_short(ty, &query).await
    }

    pub(super) async fn list_where(
        &self,
        ty: &Rc<ResourceType>,
        query: &Query,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Read<Listed> {
        self.at_a_readable_version(ty, async |ty: &Rc<ResourceType>| self.source.list(ty, query, keep).await).await
    }

    /// Objects are readable without their conversion webhook at the version that they are stored in.
    async fn at_a_readable_version<T>(
        &self,
        ty: &Rc<ResourceType>,
        read: impl AsyncFn(&Rc<ResourceType>) -> Read<T>,
    ) -> Read<T> {
        let failure = match self.noted(read(ty).await) {
            Err(failure) if failure.is_conversion() || matches!(failure, Failure::Timeout(_)) && !ty.is_built_in() => {
                failure
            }
            result => return result,
        };
        if failure.is_conversion() {
            self.conversion_faults.borrow_mut().insert(ty.qualified(), failure.message().to_owned());
        }
        for other in self.discovery.other_versions(ty) {
            if let Ok(found) = read(&other).await {
                // A webhook that hangs shows only in that another version answers.
                let fault = || format!("a read at version {}: {failure}", ty.version);
                self.conversion_faults.borrow_mut().entry(ty.qualified()).or_insert_with(fault);
                return Ok(found);
            }
        }
        Err(failure)
    }

    /// Reads many objects with as few requests as it can. The results are in the order of `ids`.
    pub async fn get_all(&self, ids: &[ObjectRef]) -> Vec<Read<Option<Object>>> {
        let places = group_by(ids, |id| id.ty.path(&id.namespace));
        let crowds = places.iter().filter(|place| place.len() > CROWD && may_be_overread(&place[0].ty));
        let prefetches = crowds.map(|place| async move {
            let names: BTreeSet<&str> = place.iter().map(|id| id.name.as_str()).collect();
            let unread = place.iter().any(|id| !self.has_read(id));
            if !unread {
                return;
            }
            // Someone who may get but not list still gets an answer, from the single reads below.
            let query = Query::within(&place[0].namespace)
                .sieved(format!("named {}", short_hash(&Vec::from_iter(names.iter().copied()).join("/"))));
            let Ok(listed) = self.list_where(&place[0].ty, &query, &|meta| names.contains(meta.name.as_str())).await
            else {
                return;
            };
            let found: HashMap<&str, &Object> = listed.objects.iter().map(|object| (object.name(), object)).collect();
            for id in place {
                self.objects.put(id.path(), Ok(found.get(id.name.as_str()).copied().cloned()));
            }
        });
        join_all(prefetches).await;
        for place in group_by(ids, |id| id.namespace.as_str()).iter().filter(|place| place.len() > CROWD) {
            self.crowded.borrow_mut().insert(place[0].namespace.clone());
        }
        join_all(ids.iter().map(|id| self.get(id))).await
    }

    /// Spares a later `get` of objects that a list has just returned.
    pub fn remember(&self, objects: &[Object]) {
        for object in objects.iter().filter(|object| object.is_whole()) {
            self.objects.put(object.id().path(), Ok(Some(object.clone())));
        }
    }

    /// The events about this UID. Those of a cluster-scoped object can be in any namespace.
    pub async fn events_of(&self, object: &Object) -> Read<Rc<[Object]>> {
        let ty = ResourceType::of::<Event>();
        let query = Query::within(object.namespace());
        if !self.crowded.borrow().contains(object.namespace()) {
            return self.list(&ty, &query.field("involvedObject.uid", object.uid())).await;
        }
        let query = query.field("involvedObject.kind", &object.ty.kind);
        let index = self.events.get(format!("{query:?}"), || async {
            let events = self.list_where(&ty, &query, &|_| true).await?.objects;
            let groups = group_by(events, |event| event.text("involvedObject.uid").to_owned());
            Ok(Rc::new(
                groups
                    .into_iter()
                    .map(|group| (group[0].text("involvedObject.uid").to_owned(), group.into()))
                    .collect(),
            ))
        });
        Ok(index.await?.get(object.uid()).cloned().unwrap_or_default())
    }

    pub async fn is_allowed(&self, access: &Access) -> Read<bool> {
        self.reviews.get(format!("{access:?}"), || self.source.is_allowed(access)).await
    }

    /// A bounded tail of a container's log. Each line starts with its time.
    pub async fn log(&self, pod: &Object, container: &str, previous: bool) -> Read<String> {
        self.noted(self.source.log(pod, container, previous).await)
    }

    fn noted<T>(&self, read: Read<T>) -> Read<T> {
        read.inspect_err(|failure| self.shortfall.set(self.shortfall.get().max(failure.shortfall())))
    }
}
