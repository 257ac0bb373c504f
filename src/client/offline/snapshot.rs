//! Answers reads from a file. What that lacks could not be looked at.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use http::Method;
use jiff::Timestamp;
use kube::core::SelectorExt;
use serde_json::{Value, json};

use super::dump::{Extent, Findings, Proof, REDACTED};
use super::file::{Answer, Doubts, File, Type, keys};
use super::request::{LogId, Want};
use super::store::{Content, Entry, Store, kind_of};
use crate::client::helm_record::{Decoded, Release};
use crate::client::query::{Detail, Listed};
use crate::client::selector::{parse_fields, parse_labels};
use crate::client::{Access, Discovery, Failure, Query, Read};
use crate::model::{Body, Json, Meta, Object, ObjectRef, ResourceType, Unchecked, Write};

pub struct Snapshot {
    pub time: Timestamp,
    pub context: String,
    pub namespace: Option<String>,
    pub targets: Vec<Value>,
    pub(in crate::client) minor_version: Option<u32>,
    pub(in crate::client) discovery: Discovery,
    store: Store,
    /// Of a dump, which has what someone happened to fetch.
    extent: Option<Extent>,
    /// Without its objects and types.
    file: File,
}

impl Snapshot {
    pub(super) fn of_recording(mut file: File) -> Result<Self, String> {
        let mut discovery = Discovery { types: Vec::new(), failed: std::mem::take(&mut file.failed_groups) };
        for Type { api_version, kind, plural, namespaced, short_names, categories, transient, guessed } in
            file.types.drain(..)
        {
            let (group, version) = api_version.rsplit_once('/').unwrap_or(("", &api_version));
            discovery.types.push(Rc::new(ResourceType {
                secondary: discovery.of_kind(group, &kind).is_some(),
                group: group.into(),
                version: version.into(),
                singular: kind.to_lowercase(),
                kind,
                plural,
                short_names,
                categories,
                namespaced,
                stored: !transient,
                is_unique: false,
                is_guessed: guessed,
            }));
        }
        let (discovery, mut store) = (discovery.with_unique_types_marked(), Store::default());
        let bodies = file.objects.drain(..).map(|it| (it, true)).chain(file.outlines.drain(..).map(|it| (it, false)));
        for (body, is_whole) in bodies {
            let (api_version, kind) = (body.text("apiVersion"), body.text("kind"));
            let ty = discovery.types.iter().find(|ty| ty.kind == kind && ty.api_version() == api_version);
            let ty = ty.ok_or_else(|| format!("`types` lacks {kind} in {api_version}"))?;
            crate::mask::learn(ty, &body);
            let meta = Meta::of(&body).map_err(|error| format!("the metadata of a {} is wrong: {error}", ty.kind))?;
            store.insert(kind_of(ty), Entry { meta: Rc::new(meta), content: Content::Tree(Rc::new(body)), is_whole });
        }
        let (context, namespace, targets) = (file.context.clone(), file.namespace.clone(), file.targets.clone());
        let (time, minor_version) = (file.time, file.minor_version);
        Ok(Self { time, context, namespace, targets, minor_version, discovery, store, extent: None, file })
    }

    /// One that does not say when it was made is read as of now.
    pub(super) fn of_dump(
        Findings { discovery, store, time, doubts, extent }: Findings,
        clock_offset: Duration,
    ) -> Self {
        let time = time.unwrap_or_else(Timestamp::now);
        let time = time.checked_add(clock_offset).unwrap_or(time);
        // Where just one object is being deleted, that is what it is about.
        let deleting = Vec::from_iter(store.all().filter(|(_, it)| it.meta.deletion_timestamp.is_some()).take(2));
        let targets = deleting.iter().filter(|_| deleting.len() == 1).filter_map(|((group, kind), it)| {
            Some(json!(ObjectRef::new(discovery.of_kind(group, kind)?, &it.meta.namespace, &it.meta.name)))
        });
        let (targets, file) = (targets.collect(), File { doubts: Some(doubts), ..File::default() });
        let (context, extent) = (String::new(), Some(extent));
        Self { time, context, namespace: None, targets, minor_version: None, discovery, store, extent, file }
    }

    pub fn is_dump(&self) -> bool {
        self.extent.is_some()
    }

    /// Of a dump, and of a recording of one.
    pub fn doubts(&self) -> Option<&Doubts> {
        self.file.doubts.as_ref()
    }

    /// What has been asked of it in vain, since this was last called.
    pub(in crate::client) fn take_wants(&self) -> Vec<Want> {
        self.extent.iter().flat_map(|it| it.wants.take()).collect()
    }

    /// The namespaces that it has objects in.
    pub fn namespaces(&self) -> BTreeSet<&str> {
        self.store.namespaces()
    }

    fn recorded(&self, key: &str) -> Read<Option<&Answer>> {
        let answer = self.file.reads.as_ref().and_then(|reads| reads.get(key));
        answer.and_then(|it| it.failure.clone()).map_or(Ok(answer), Err)
    }

    fn by_rule(&self, namespace: Option<&str>, verb: &str, resource: &str, version: &str, name: &str) -> Read<()> {
        let has = |all: &[String], wanted: &str| all.is_empty() || all.iter().any(|it| it == wanted);
        let rule = self.file.failures.iter().find(|it| {
            has(&it.verbs, verb)
                && has(&it.resources, resource)
                && it.version.as_ref().is_none_or(|it| it == version)
                && it.namespace.as_deref().is_none_or(|it| Some(it) == namespace)
                && it.name.as_ref().is_none_or(|it| it == name)
        });
        rule.map_or(Ok(()), |it| {
            Err(Failure::Status { code: it.code, message: it.message.clone(), subject: String::new() })
        })
    }

    pub(in crate::client) fn position(&self, object: &Object) -> Option<usize> {
        self.store.find(&kind_of(&object.ty), object.namespace(), object.name()).map(|(position, _)| position)
    }

    fn is_trimmed(&self, entry: &Entry) -> bool {
        self.doubts().is_some_and(|it| it.lacks.contains_key(&entry.meta.uid))
    }

    fn is_whole(&self, entry: &Entry) -> bool {
        entry.is_whole && !self.is_trimmed(entry)
    }

    fn within(&self, ty: &ResourceType, namespace: &str) -> Vec<&Entry> {
        self.store.within(&kind_of(ty), if ty.namespaced { namespace } else { "" })
    }

    /// Notes the list that would answer a read.
    pub(in crate::client) fn missed(&self, ty: &ResourceType, namespace: &str) -> Failure {
        self.extent.iter().for_each(|it| it.want(ty, namespace));
        self.extent.as_ref().and_then(|it| it.covers(ty, namespace).err()).unwrap_or(Failure::Unrecorded)
    }

    /// Whether it has all that the query would find.
    fn covers(&self, ty: &ResourceType, query: &Query) -> bool {
        if let Some(extent) = &self.extent {
            return extent.covers(ty, &query.namespace).is_ok()
                && !self.within(ty, &query.namespace).into_iter().any(|it| self.is_trimmed(it));
        }
        let may_be_outlines = query.metadata_only
            && query.field_selector.is_empty()
            && query.fields.iter().all(|it| it.path.starts_with("metadata."));
        let places = [query.namespace.as_str(), ""].map(Query::within);
        let wider = places
            .iter()
            .flat_map(|place| [Some(place.clone()), may_be_outlines.then(|| place.clone().metadata())])
            .flatten();
        let was_read = |query: Query| matches!(self.recorded(&keys::list(ty, &query)), Ok(Some(_)));
        self.discovery.of_kind(&ty.group, &ty.kind).is_some()
            && (self.file.reads.is_none() || wider.chain([query.clone()]).any(was_read))
    }

    pub(in crate::client) fn readiness(&self) -> Read<()> {
        self.by_rule(None, "get", "readyz", "", "").and(self.recorded(keys::READINESS).map(drop))
    }

    pub(in crate::client) fn is_delisted(&self, ty: &ResourceType) -> Read<bool> {
        Ok(self.recorded(&keys::delisting(ty))?.is_some_and(|answer| answer.reply == true))
    }

    pub(in crate::client) fn get(&self, ty: &Rc<ResourceType>, id: &ObjectRef, detail: Detail) -> Read<Object> {
        self.by_rule(None, "get", &ty.qualified(), &ty.version, &id.name)?;
        self.recorded(&keys::get(ty, id))?;
        // A list that was asked for by names looks like a whole one, and a name that is redacted could be any.
        let is_absent = || match &self.extent {
            Some(extent) => extent.covers(ty, &id.namespace) == Ok(&Proof::Certain) && !id.name.contains(REDACTED),
            None => self.covers(ty, &Query::within(&id.namespace).metadata()),
        };
        match self.store.find(&kind_of(ty), &id.namespace, &id.name) {
            Some((_, entry)) if self.is_whole(entry) || detail != Detail::Whole => Ok(self.store.object(ty, entry)),
            None if is_absent() => Err(Failure::not_found(ty)),
            _ => Err(self.missed(ty, &id.namespace)),
        }
    }

    /// What there is of an object that was trimmed.
    pub(in crate::client) fn trimmed(&self, id: &ObjectRef) -> Option<Object> {
        let (_, entry) = self.store.find(&kind_of(&id.ty), &id.namespace, &id.name)?;
        self.is_trimmed(entry).then(|| self.store.object(&id.ty, entry))
    }

    pub(in crate::client) fn release(&self, record: &ObjectRef) -> Read<Decoded> {
        match self.recorded(&keys::release(record))? {
            Some(answer) => Ok(serde_json::from_value(answer.reply.clone())?),
            None => match self.get(&record.ty, record, Detail::Whole)? {
                found if self.is_dump() && found.at("data").is_null() => Err(Failure::Unrecorded),
                found => Ok(Release::decode(&record.ty, &found.body)),
            },
        }
    }

    pub fn helm_release(&self) -> Option<&str> {
        self.file.helm_release.as_deref()
    }

    pub(in crate::client) fn list(
        &self,
        ty: &Rc<ResourceType>,
        query: &Query,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Read<Listed> {
        self.by_rule(Some(&query.namespace), "list", &ty.qualified(), &ty.version, "")?;
        self.recorded(&keys::list(ty, query))?;
        let selected = self.select(ty, query, keep)?;
        if !self.covers(ty, query) {
            return Err(self.missed(ty, &query.namespace));
        }
        Ok(Listed { objects: self.objects(ty, query, selected), resource_version: String::new() })
    }

    /// What a dump has of a list that it does not have in full.
    pub(in crate::client) fn in_hand(
        &self,
        ty: &Rc<ResourceType>,
        query: &Query,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Vec<Object> {
        let selected = self.doubts().and_then(|_| self.select(ty, query, keep).ok());
        self.objects(ty, query, selected.unwrap_or_default())
    }

    fn select(&self, ty: &ResourceType, query: &Query, keep: &dyn Fn(&Meta) -> bool) -> Read<Vec<&Entry>> {
        let bad = |what: &str, text: &str| Failure::Status {
            code: 400,
            message: format!("cannot parse the {what} {text}"),
            subject: String::new(),
        };
        let labels = parse_labels(&query.labels).ok_or_else(|| bad("selector", &query.labels))?;
        let given = parse_fields(&query.field_selector).ok_or_else(|| bad("field selector", &query.field_selector))?;
        let has_fields = |entry: &Entry| {
            let body = self.store.body(entry);
            query.fields.iter().all(|field| (body.text(field.path) == field.value) == field.is_equal)
                && given.iter().all(|(path, is_equal, value)| (body.text(path) == *value) == *is_equal)
        };
        let selected = self.within(ty, &query.namespace).into_iter().filter(|entry| {
            (query.metadata_only || self.is_whole(entry))
                && labels.matches(&entry.meta.labels)
                && ((query.fields.is_empty() && given.is_empty()) || has_fields(entry))
        });
        Ok(selected.take(query.at_most.unwrap_or(usize::MAX)).filter(|entry| keep(&entry.meta)).collect())
    }

    /// A rule that relied on more than it asked for would work here, and fail on a cluster.
    fn objects(&self, ty: &Rc<ResourceType>, query: &Query, entries: Vec<&Entry>) -> Vec<Object> {
        let outline = |entry: &Entry| Object { ty: ty.clone(), meta: entry.meta.clone(), body: Body::Unread };
        entries
            .into_iter()
            .map(|it| if query.metadata_only { outline(it) } else { self.store.object(ty, it) })
            .collect()
    }

    pub(in crate::client) fn log(&self, pod: &Object, container: &str, previous: bool) -> Read<String> {
        if let Some(extent) = &self.extent {
            let id = LogId::new([pod.namespace(), pod.name(), container], previous);
            let log = extent.logs.get(&id);
            extent.wants.borrow_mut().extend((log == Err(Failure::Unrecorded)).then_some(Want::Log(id)));
            return log;
        }
        self.by_rule(None, "get", "pods/log", "v1", pod.name())?;
        self.recorded(&keys::log(pod, container, previous))?;
        let mut own = self.file.logs.iter().filter(|log| log.namespace == pod.namespace() && log.pod == pod.name());
        let found = own.find(|log| log.container == container && log.previous.is_none_or(|it| it == previous));
        found.map(|log| log.text.clone()).ok_or(Failure::Unrecorded)
    }

    pub(in crate::client) fn is_allowed(&self, access: &Access) -> Read<bool> {
        self.by_rule(None, "create", "subjectaccessreviews.authorization.k8s.io", "v1", "")?;
        if let Some(answer) = self.recorded(&keys::review(access))? {
            return Ok(answer.reply == true);
        } else if self.is_dump() {
            return Err(Failure::Unavailable(Unchecked::NEEDS_A_CLUSTER.into()));
        }
        let mut own = self.file.denied.as_ref().ok_or(Failure::Unrecorded)?.iter().filter(|it| it.user == access.user);
        Ok(!own.any(|it| it.verbs.contains(&access.verb) && it.resources.contains(&access.qualified())))
    }

    /// None where it does not know what the server would return.
    pub(in crate::client) fn dry_run(&self, write: &Write) -> Read<Option<Value>> {
        let verb = match write.method {
            Method::PATCH => "patch",
            Method::DELETE => "delete",
            Method::POST => "create",
            _ => "update",
        };
        let ObjectRef { ty, name, .. } = &write.object;
        self.by_rule(None, verb, &ty.qualified(), &ty.version, name)?;
        Ok(self.recorded(&keys::dry_run(write))?.map(|answer| answer.reply.clone()))
    }
}
