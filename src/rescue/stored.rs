//! An object's identity in a file, with all that it takes to find the object again.

use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{ObjectRef, ResourceType};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    api_version: String,
    kind: String,
    resource: String,
    namespace: String,
    name: String,
    uid: String,
}

pub fn serialize<S: Serializer>(id: &ObjectRef, serializer: S) -> Result<S::Ok, S::Error> {
    let ObjectRef { ty, namespace, name, uid } = id.clone();
    let (api_version, kind, resource) = (ty.api_version(), ty.kind.clone(), ty.plural.clone());
    Stored { api_version, kind, resource, namespace, name, uid }.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectRef, D::Error> {
    let Stored { api_version, kind, resource, namespace, name, uid } = Stored::deserialize(deserializer)?;
    let (group, version) = api_version.rsplit_once('/').unwrap_or(("", &api_version));
    let (group, version, namespaced) = (group.into(), version.into(), !namespace.is_empty());
    let ty = ResourceType { group, version, kind, plural: resource, namespaced, ..ResourceType::default() };
    Ok(ObjectRef { ty: Rc::new(ty), namespace, name, uid })
}

/// The same, for a list of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredRef(#[serde(with = "self")] pub ObjectRef);
