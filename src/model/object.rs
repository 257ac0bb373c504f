//! An object as it was read. Accessors tolerate any shape, since a server can send anything.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::body::Body;
use super::resource::{ResourceType, group_of};

/// Lenient reads of JSON, by dotted path.
pub trait Json {
    fn at(&self, path: &str) -> &Value;

    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, path: &str) -> Vec<&str> {
        self.items(path).iter().filter_map(Value::as_str).collect()
    }

    fn number(&self, path: &str) -> Option<i64> {
        self.at(path).as_i64()
    }

    fn is_true(&self, path: &str) -> bool {
        self.at(path).as_bool() == Some(true)
    }

    fn time(&self, path: &str) -> Option<Timestamp> {
        self.text(path).parse().ok()
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }
}

/// The metadata that decides a deletion. Scans keep nothing else.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub resource_version: String,
    pub creation_timestamp: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_timestamp: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_grace_period_seconds: Option<i64>,
    #[serde(deserialize_with = "null_as_empty", skip_serializing_if = "Vec::is_empty")]
    pub finalizers: Vec<String>,
    #[serde(deserialize_with = "null_as_empty", skip_serializing_if = "Vec::is_empty")]
    pub owner_references: Vec<OwnerReference>,
    #[serde(deserialize_with = "null_as_empty", skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
}

impl Meta {
    pub fn of(object: &Value) -> Result<Self, serde_json::Error> {
        let meta = Self::deserialize(&object["metadata"])?;
        if meta.name.is_empty() {
            return Err(serde::de::Error::custom("an object without a name"));
        }
        Ok(meta)
    }
}

fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

#[derive(Debug, Clone)]
pub struct Object {
    pub ty: Rc<ResourceType>,
    pub meta: Rc<Meta>,
    pub body: Body,
}

impl Json for Object {
    fn at(&self, path: &str) -> &Value {
        self.body.at(path)
    }
}

impl Object {
    pub fn parse(ty: &Rc<ResourceType>, body: Value) -> Result<Self, serde_json::Error> {
        Ok(Self { ty: ty.clone(), meta: Rc::new(Meta::of(&body)?), body: body.into() })
    }

    pub fn from_meta(ty: &Rc<ResourceType>, meta: Meta) -> Self {
        Self { ty: ty.clone(), meta: Rc::new(meta), body: Body::Unread }
    }

    /// For one that was read for its metadata, so that it does not pass for whole.
    #[must_use]
    pub fn only_metadata(self) -> Self {
        Self { body: Body::Metadata(Rc::new(serde_json::json!({"metadata": self.body["metadata"]}))), ..self }
    }

    /// Keeps its body as text, where that frees the tree.
    #[must_use]
    pub fn packed(self) -> Self {
        match &self.body {
            Body::Tree(tree) if Rc::strong_count(tree) == 1 => Self { body: Body::packed(tree), ..self },
            _ => self,
        }
    }

    pub fn id(&self) -> ObjectRef {
        ObjectRef { uid: self.meta.uid.clone(), ..ObjectRef::new(&self.ty, self.namespace(), self.name()) }
    }

    pub fn name(&self) -> &str {
        &self.meta.name
    }

    pub fn namespace(&self) -> &str {
        &self.meta.namespace
    }

    pub fn uid(&self) -> &str {
        &self.meta.uid
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.body, Body::Tree(_) | Body::Text(..))
    }

    pub fn is_deleting(&self) -> bool {
        self.meta.deletion_timestamp.is_some()
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.meta.finalizers.iter().any(|finalizer| finalizer == name)
    }

    pub fn grace_period(&self) -> Duration {
        Duration::from_secs(self.meta.deletion_grace_period_seconds.and_then(|s| s.try_into().ok()).unwrap_or(0))
    }

    /// When the deletion was requested. The deletion timestamp itself is the end of the grace period.
    pub fn deletion_began(&self) -> Option<Timestamp> {
        let deadline = self.meta.deletion_timestamp?;
        let grace = SignedDuration::try_from(self.grace_period()).unwrap_or_default();
        Some(deadline.checked_sub(grace).unwrap_or(deadline))
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.meta.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.at("metadata.annotations")[key].as_str()
    }

    pub fn annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.at("metadata.annotations").as_object().into_iter().flatten();
        all.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
    }

    /// The status condition of that type, or null.
    pub fn condition(&self, name: &str) -> &Value {
        self.items("status.conditions").iter().find(|condition| condition.text("type") == name).unwrap_or(&Value::Null)
    }

    pub fn controlling_owner(&self) -> Option<&OwnerReference> {
        self.meta.owner_references.iter().find(|owner| owner.controller == Some(true))
    }

    /// Its owner of that group and kind.
    pub fn owner_of_kind(&self, group: &str, kind: &str) -> Option<&OwnerReference> {
        self.meta.owner_references.iter().find(|owner| owner.kind == kind && group_of(&owner.api_version) == group)
    }

    /// Whether a foreground deletion of `owner` waits for this object.
    pub fn blocks(&self, owner: &Self) -> bool {
        self.meta.owner_references.iter().any(|it| it.uid == owner.uid() && it.block_owner_deletion == Some(true))
    }

    pub fn is_owned_by(&self, owner: &Self) -> bool {
        self.meta.owner_references.iter().any(|reference| reference.uid == owner.uid())
    }
}

const INVENTED: char = '?';

/// Tells apart the objects of a dump that lack their UIDs. It is never shown.
pub fn invented_uid(name: &str) -> String {
    format!("{INVENTED}{name}")
}

pub(super) fn is_invented(uid: &str) -> bool {
    uid.starts_with(INVENTED)
}

/// The first of each UID.
pub fn unique(objects: impl IntoIterator<Item = Object>) -> Vec<Object> {
    let mut seen: HashSet<String> = HashSet::new();
    objects.into_iter().filter(|it| seen.insert(it.uid().to_owned())).collect()
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ObjectRef {
    pub ty: Rc<ResourceType>,
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub name: String,
    /// Empty for an object that was not read.
    pub uid: String,
}

impl ObjectRef {
    pub fn new(ty: &Rc<ResourceType>, namespace: &str, name: &str) -> Self {
        let namespace = if ty.namespaced { namespace.to_owned() } else { String::new() };
        Self { ty: ty.clone(), namespace, name: name.to_owned(), uid: String::new() }
    }

    pub fn path(&self) -> String {
        self.ty.object_path(&self.namespace, &self.name)
    }

    /// An object of which nothing is known but this.
    pub fn stand_in(self) -> Object {
        let Self { ty, namespace, name, uid } = self;
        Object::from_meta(&ty, Meta { name, namespace, uid, ..Meta::default() })
    }

    /// Whatever the version of the type, and whichever object has that name.
    pub fn has_name_of(&self, other: &Self) -> bool {
        self.ty.is_kind(&other.ty.group, &other.ty.kind) && self.namespace == other.namespace && self.name == other.name
    }

    /// As `kubectl get -o name` prints it.
    pub fn for_kubectl(&self) -> String {
        let dot = if self.ty.group.is_empty() { "" } else { "." };
        format!("{}{dot}{}/{}", self.ty.kind.to_lowercase(), self.ty.group, self.name)
    }

    /// The name, with the namespace unless that is `home`.
    pub fn seen_from(&self, home: &str) -> String {
        if self.namespace.is_empty() || self.namespace == home {
            self.to_string()
        } else {
            format!("{self} in {}", self.namespace)
        }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.ty.label(), self.name)
    }
}

impl Serialize for ObjectRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let api_version = self.ty.api_version();
        let fields = [
            ("apiVersion", &api_version),
            ("kind", &self.ty.kind),
            ("namespace", &self.namespace),
            ("name", &self.name),
            ("uid", &self.uid),
        ];
        serializer.collect_map(
            fields.into_iter().filter(|(key, value)| !(value.is_empty() || (*key == "uid" && is_invented(value)))),
        )
    }
}
