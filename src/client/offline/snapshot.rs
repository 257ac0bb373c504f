//! Answers reads from a file. What that lacks could not be looked at.

use std::collections::HashMap;
use std::rc::Rc;

use http::Method;
use indexmap::IndexMap;
use jiff::Timestamp;
use kube::core::SelectorExt;
use serde_json::Value;

use super::file::{Answer, File, Type, keys};
use crate::client::helm_record::{Decoded, Release};
use crate::client::query::{Detail, Listed};
use crate::client::selector::{parse_fields, parse_labels};
use crate::client::{Access, Discovery, Failure, Query, Read};
use crate::model::{Body, Json, Meta, Object, ObjectRef, ResourceType, Write};

/// By namespace and name, with whether each is whole.
type Objects = IndexMap<(String, String), (Object, bool)>;

pub struct Snapshot {
    pub time: Timestamp,
    pub context: String,
    pub namespace: Option<String>,
    pub targets: Vec<Value>,
    /// It has what someone happened to fetch, so the absence of an object proves nothing.
    pub is_dump: bool,
    pub(in crate::client) minor_version: Option<u32>,
    pub(in crate::client) discovery: Discovery,
    /// By group and kind.
    objects: HashMap<(String, String), Objects>,
    /// Without its objects and types.
    file: File,
}

impl Snapshot {
    pub(super) fn of(mut file: File, is_dump: bool) -> Result<Self, String> {
        let mut discovery = Discovery { types: Vec::new(), failed: std::mem::take(&mut file.failed_groups) };
        for Type { api_version, kind, plural, namespaced, short_names, categories, transient } in file.types.drain(..) {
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
            }));
        }
        let discovery = discovery.with_unique_types_marked();
        let mut objects: HashMap<(String, String), Objects> = HashMap::new();
        let bodies = file.objects.drain(..).map(|it| (it, true)).chain(file.outlines.drain(..).map(|it| (it, false)));
        for (body, is_whole) in bodies {
            let (api_version, kind) = (body.text("apiVersion"), body.text("kind"));
            let ty = discovery.types.iter().find(|ty| ty.kind == kind && ty.api_version() == api_version);
            let ty = ty.ok_or_else(|| format!("`types` lacks {kind} in {api_version}"))?;
            crate::mask::learn(ty, &body);
            let object =
                Object::parse(ty, body).map_err(|error| format!("the metadata of a {} is wrong: {error}", ty.kind))?;
            let of_type = objects.entry((ty.group.clone(), ty.kind.clone())).or_default();
            of_type.insert((object.namespace().into(), object.name().into()), (object, is_whole));
        }
        let (context, namespace, targets) = (file.context.clone(), file.namespace.clone(), file.targets.clone());
        let (time, minor_version) = (file.time, file.minor_version);
        Ok(Self { time, context, namespace, targets, is_dump, minor_version, discovery, objects, file })
    }

    /// The namespaces that it has objects in.
    pub fn namespaces(&self) -> std::collections::BTreeSet<&str> {
        self.objects
            .values()
            .flat_map(Objects::keys)
            .map(|(namespace, _)| namespace.as_str())
            .filter(|it| !it.is_empty())
            .collect()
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

    fn of_type(&self, ty: &ResourceType) -> Option<&Objects> {
        self.objects.get(&(ty.group.clone(), ty.kind.clone()))
    }

    pub(in crate::client) fn position(&self, object: &Object) -> Option<usize> {
        self.of_type(&object.ty)?.get_index_of(&(object.namespace().to_owned(), object.name().to_owned()))
    }

    /// Whether it has all that the query would find.
    fn covers(&self, ty: &ResourceType, query: &Query) -> bool {
        if self.is_dump {
            let Some(all) = self.of_type(ty) else { return false };
            // Objects whose namespace is not in such a list would look stranded.
            let has_each =
                || self.namespaces().iter().all(|name| all.contains_key(&(String::new(), (*name).to_owned())));
            let is_here = |(namespace, _): &(String, String)| {
                !ty.namespaced || ["", namespace].contains(&query.namespace.as_str())
            };
            return all.keys().any(is_here) && (!ty.is_kind("", "Namespace") || has_each());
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
        match self.of_type(ty).and_then(|all| all.get(&(id.namespace.clone(), id.name.clone()))) {
            Some((object, is_whole)) if *is_whole || detail != Detail::Whole => {
                Ok(Object { ty: ty.clone(), ..object.clone() })
            }
            None if !self.is_dump && self.covers(ty, &Query::within(&id.namespace).metadata()) => {
                Err(Failure::not_found(ty))
            }
            _ => Err(Failure::Unrecorded),
        }
    }

    pub(in crate::client) fn release(&self, record: &ObjectRef) -> Read<Decoded> {
        match self.recorded(&keys::release(record))? {
            Some(answer) => Ok(serde_json::from_value(answer.reply.clone())?),
            None => Ok(Release::decode(&record.ty, &self.get(&record.ty, record, Detail::Whole)?.body)),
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
        let bad = |what: &str, text: &str| Failure::Status {
            code: 400,
            message: format!("cannot parse the {what} {text}"),
            subject: String::new(),
        };
        let labels = parse_labels(&query.labels).ok_or_else(|| bad("selector", &query.labels))?;
        let given = parse_fields(&query.field_selector).ok_or_else(|| bad("field selector", &query.field_selector))?;
        if !self.covers(ty, query) {
            return Err(Failure::Unrecorded);
        }
        let usable = self
            .of_type(ty)
            .into_iter()
            .flat_map(Objects::values)
            .filter(|(_, is_whole)| *is_whole || query.metadata_only);
        let selected = usable.map(|(object, _)| object).filter(|object| {
            (!ty.namespaced || ["", object.namespace()].contains(&query.namespace.as_str()))
                && labels.matches(&object.meta.labels)
                && query.fields.iter().all(|field| (object.text(field.path) == field.value) == field.is_equal)
                && given.iter().all(|(path, is_equal, value)| (object.text(path) == *value) == *is_equal)
        });
        let kept = selected.take(query.at_most.unwrap_or(usize::MAX)).filter(|object| keep(&object.meta));
        // A rule that relied on more than it asked for would work here, and fail on a cluster.
        let body = |object: &Object| if query.metadata_only { Body::Unread } else { object.body.clone() };
        let objects = kept.map(|object| Object { ty: ty.clone(), meta: object.meta.clone(), body: body(object) });
        Ok(Listed { objects: objects.collect(), resource_version: String::new() })
    }

    pub(in crate::client) fn log(&self, pod: &Object, container: &str, previous: bool) -> Read<String> {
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
