//! A cluster as plain objects, logs, failures and the time. What it lacks could not be looked at.

use std::path::Path;
use std::rc::Rc;

use http::Method;
use jiff::Timestamp;
use kube::core::SelectorExt;
use serde::Deserialize;
use serde_json::Value;

use super::discovery::FailedGroup;
use super::query::Listed;
use super::{Access, Discovery, Failure, Query, Read, selector};
use crate::error::{Error, Result};
use crate::model::{Json, Meta, Object, ObjectRef, ResourceType, Write};
use crate::yaml;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct File {
    time: Timestamp,
    minor_version: Option<u32>,
    /// It holds every object of these, and knows nothing of others.
    types: Vec<Type>,
    #[serde(default)]
    failed_groups: Vec<FailedGroup>,
    objects: Vec<Value>,
    #[serde(default)]
    logs: Vec<Log>,
    #[serde(default)]
    failures: Vec<Recorded>,
    /// If it is there, all other rights are granted.
    denied: Option<Vec<Denied>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Denied {
    user: String,
    verbs: Vec<String>,
    resources: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Type {
    api_version: String,
    kind: String,
    plural: String,
    namespaced: bool,
    #[serde(default)]
    short_names: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Log {
    namespace: String,
    pod: String,
    container: String,
    text: String,
}

/// How the server answered the requests that match. An empty `verbs` or `resources` matches all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recorded {
    #[serde(default)]
    verbs: Vec<String>,
    /// As RBAC names them.
    #[serde(default)]
    resources: Vec<String>,
    version: Option<String>,
    name: Option<String>,
    /// Of a list; empty for one across all namespaces.
    namespace: Option<String>,
    code: u16,
    message: String,
}

pub struct Snapshot {
    pub(super) time: Timestamp,
    pub(super) minor_version: Option<u32>,
    pub(super) discovery: Discovery,
    objects: Vec<Object>,
    logs: Vec<Log>,
    failures: Vec<Recorded>,
    denied: Option<Vec<Denied>>,
}

impl Snapshot {
    pub fn read(path: &Path) -> Result<Self> {
        yaml::read_file(path).and_then(|text| Self::parse(&text)).map_err(|why| {
            Error::new(format!("cannot read the snapshot {}: {why}", path.display()))
                .hint("It needs `time`, `types` and `objects`.")
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let file: File = yaml::documents(text, yaml::DuplicateKeyPolicy::Error)?.pop().ok_or("it is empty")?;
        let mut discovery = Discovery { types: Vec::new(), failed: file.failed_groups };
        for Type { api_version, kind, plural, namespaced, short_names } in file.types {
            let (group, version) = api_version.rsplit_once('/').unwrap_or(("", &api_version));
            discovery.types.push(Rc::new(ResourceType {
                secondary: discovery.of_kind(group, &kind).is_some(),
                group: group.into(),
                version: version.into(),
                singular: kind.to_lowercase(),
                kind,
                plural,
                short_names,
                categories: Vec::new(),
                namespaced,
                stored: true,
            }));
        }
        let parse = |body: Value| {
            let (api_version, kind) = (body.text("apiVersion"), body.text("kind"));
            let ty = discovery.types.iter().find(|ty| ty.api_version() == api_version && ty.kind == kind);
            let ty = ty.ok_or_else(|| format!("`types` lacks {kind} in {api_version}"))?;
            Object::parse(ty, body).map_err(|error| error.to_string())
        };
        let objects = file.objects.into_iter().map(parse).collect::<Result<_, String>>()?;
        Ok(Self {
            time: file.time,
            minor_version: file.minor_version,
            discovery,
            objects,
            logs: file.logs,
            failures: file.failures,
            denied: file.denied,
        })
    }

    pub(super) fn answer(&self, verb: &str, resource: &str, version: &str, name: &str) -> Read<()> {
        self.answer_in(None, verb, resource, version, name)
    }

    fn answer_in(&self, namespace: Option<&str>, verb: &str, resource: &str, version: &str, name: &str) -> Read<()> {
        let has = |all: &[String], wanted: &str| all.is_empty() || all.iter().any(|it| it == wanted);
        let recorded = self.failures.iter().find(|it| {
            has(&it.verbs, verb)
                && has(&it.resources, resource)
                && it.version.as_ref().is_none_or(|it| it == version)
                && it.namespace.as_deref().is_none_or(|it| Some(it) == namespace)
                && it.name.as_ref().is_none_or(|it| it == name)
        });
        recorded.map_or(Ok(()), |it| {
            Err(Failure::Status { code: it.code, message: it.message.clone(), subject: String::new() })
        })
    }

    fn all(&self, verb: &str, ty: &Rc<ResourceType>, name: &str) -> Read<impl Iterator<Item = Object>> {
        self.answer(verb, &ty.qualified(), &ty.version, name)?;
        self.discovery.of_kind(&ty.group, &ty.kind).ok_or(Failure::Unrecorded)?;
        let of_type = self.objects.iter().filter(|object| object.ty.group == ty.group && object.ty.kind == ty.kind);
        Ok(of_type.map(|object| Object { ty: ty.clone(), ..object.clone() }))
    }

    pub(super) fn get(&self, ty: &Rc<ResourceType>, id: &ObjectRef) -> Read<Object> {
        let found = self.all("get", ty, &id.name)?.find(|it| it.namespace() == id.namespace && it.name() == id.name);
        found.ok_or_else(|| Failure::Status { code: 404, message: "not found".into(), subject: ty.plural.clone() })
    }

    pub(super) fn list(&self, ty: &Rc<ResourceType>, query: &Query, keep: &dyn Fn(&Meta) -> bool) -> Read<Listed> {
        self.answer_in(Some(&query.namespace), "list", &ty.qualified(), &ty.version, "")?;
        let message = format!("cannot parse the selector {}", query.labels);
        let labels =
            selector::parse(&query.labels).ok_or(Failure::Status { code: 400, message, subject: String::new() })?;
        let message = format!("cannot parse the field selector {}", query.field_selector);
        let given = selector::fields(&query.field_selector);
        let given = given.ok_or(Failure::Status { code: 400, message, subject: String::new() })?;
        let selected = self.all("list", ty, "")?.filter(|object| {
            (!ty.namespaced || ["", object.namespace()].contains(&query.namespace.as_str()))
                && labels.matches(&object.meta.labels)
                && query.fields.iter().all(|field| (object.text(field.path) == field.value) == field.is_equal)
                && given.iter().all(|(path, is_equal, value)| (object.text(path) == *value) == *is_equal)
        });
        let kept = selected.take(query.at_most.unwrap_or(usize::MAX)).filter(|object| keep(&object.meta));
        // A rule that relied on more than it asked for would work here, and fail on a cluster.
        let as_asked =
            |object: Object| if query.metadata_only { Object { body: Rc::default(), ..object } } else { object };
        Ok(Listed { objects: kept.map(as_asked).collect(), resource_version: String::new() })
    }

    pub(super) fn log(&self, pod: &Object, container: &str) -> Read<String> {
        self.answer("get", "pods/log", "v1", pod.name())?;
        let is_it =
            |log: &&Log| log.namespace == pod.namespace() && log.pod == pod.name() && log.container == container;
        self.logs.iter().find(is_it).map(|log| log.text.clone()).ok_or(Failure::Unrecorded)
    }

    pub(super) fn is_allowed(&self, access: &Access) -> Read<bool> {
        self.answer("create", "subjectaccessreviews.authorization.k8s.io", "v1", "")?;
        let covers = |it: &Denied| {
            it.user == access.user && it.verbs.contains(&access.verb) && it.resources.contains(&access.qualified())
        };
        Ok(!self.denied.as_ref().ok_or(Failure::Unrecorded)?.iter().any(covers))
    }

    pub(super) fn rehearse(&self, write: &Write) -> Read<()> {
        let verb = match write.method {
            Method::PATCH => "patch",
            Method::DELETE => "delete",
            Method::POST => "create",
            _ => "update",
        };
        let ObjectRef { ty, name, .. } = &write.object;
        self.answer(verb, &ty.qualified(), &ty.version, name)
    }
}
