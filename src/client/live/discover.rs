//! Learns which types the server has. One broken API group costs only that group.

use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;

use super::transport::{Call, Transport};
use crate::client::discovery::FailedGroup;
use crate::client::{Discovery, Failure, Read};
use crate::model::ResourceType;

const ACCEPT: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
                      application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";

/// `/api` and `/apis`, in the aggregated form (`items`) or the legacy one (`groups`).
#[derive(Deserialize)]
struct Root {
    kind: String,
    items: Option<Vec<Group>>,
    groups: Option<Vec<Group>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    metadata: Named,
    name: String,
    versions: Vec<Version>,
    preferred_version: Version,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Version {
    version: String,
    resources: Option<Vec<Resource>>,
    freshness: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    #[serde(alias = "name")]
    resource: String,
    #[serde(alias = "singularName")]
    singular_resource: String,
    kind: String,
    response_kind: Option<Box<Resource>>,
    scope: String,
    namespaced: bool,
    verbs: Option<Vec<String>>,
    short_names: Option<Vec<String>>,
    categories: Option<Vec<String>>,
}

pub async fn fetch(transport: &Transport) -> Read<Discovery> {
    let (core, named) = tokio::try_join!(fetch_root(transport, "/api"), fetch_root(transport, "/apis"))?;
    let mut discovery = Discovery::default();
    for (group, version) in core.into_iter().chain(named) {
        add(&mut discovery, &group, version);
    }
    Ok(discovery)
}

/// Discovery drops a type a moment after its CRD has gone, so it is asked more than once.
pub async fn is_delisted(transport: &Transport, ty: &ResourceType) -> Read<bool> {
    for pause in [0, 100, 400].map(Duration::from_millis) {
        tokio::time::sleep(pause).await;
        let now = fetch(transport).await?;
        if now.named(&ty.qualified()).is_none() {
            return Ok(now.failure_of(&ty.group).is_none());
        }
    }
    Ok(false)
}

fn add(discovery: &mut Discovery, group: &str, version: Version) {
    if !matches!(version.freshness.as_str(), "" | "Current") {
        let why =
            if version.freshness == "Stale" { "its API server does not answer".into() } else { version.freshness };
        return discovery.failed.push(FailedGroup { group: group.into(), version: version.version, why });
    }
    for resource in version.resources.into_iter().flatten().filter(|resource| !resource.resource.contains('/')) {
        let kind = resource.response_kind.map_or(resource.kind, |response| response.kind);
        let verbs = resource.verbs.unwrap_or_default();
        let mut same_group = discovery.types.iter().rev().take_while(|known| known.group == group);
        let secondary = same_group.any(|known| known.plural == resource.resource);
        discovery.types.push(Rc::new(ResourceType {
            group: group.into(),
            version: version.version.clone(),
            plural: resource.resource,
            singular: Some(resource.singular_resource).filter(|name| !name.is_empty()).unwrap_or(kind.to_lowercase()),
            kind,
            short_names: resource.short_names.unwrap_or_default(),
            categories: resource.categories.unwrap_or_default(),
            namespaced: resource.namespaced || resource.scope == "Namespaced",
            stored: ["list", "delete"].iter().all(|verb| verbs.iter().any(|known| known == verb)),
            secondary,
            is_unique: false,
            is_guessed: false,
        }));
    }
}

async fn fetch_root(transport: &Transport, path: &str) -> Read<Vec<(String, Version)>> {
    let root: Root = serde_json::from_slice(&transport.send(&Call { accept: ACCEPT, ..Call::get(path) }).await?)?;
    let versions_of = |mut group: Group| {
        group.versions.sort_by_key(|version| version.version != group.preferred_version.version);
        let name = group.metadata.name + &group.name;
        group.versions.into_iter().map(move |version| (name.clone(), version))
    };
    match root.kind.as_str() {
        "APIGroupDiscoveryList" => Ok(root.items.into_iter().flatten().flat_map(versions_of).collect()),
        "APIVersions" => {
            let version = fetch_version(transport, Call::get("/api/v1"), "v1".into()).await?;
            Ok(vec![(String::new(), version)])
        }
        "APIGroupList" => {
            let fetches =
                root.groups.into_iter().flatten().flat_map(versions_of).map(|(group, Version { version, .. })| async {
                    let call = Call { impatient: true, ..Call::get(format!("/apis/{group}/{version}")) };
                    let fetched = fetch_version(transport, call, version.clone()).await;
                    (
                        group,
                        fetched.unwrap_or_else(|failure| Version {
                            version,
                            resources: None,
                            freshness: failure.to_string(),
                        }),
                    )
                });
            Ok(join_all(fetches).await)
        }
        _ => Err(Failure::Garbled("it is not a list of API groups".into())),
    }
}

async fn fetch_version(transport: &Transport, call: Call, version: String) -> Read<Version> {
    Ok(Version { version, ..serde_json::from_slice(&transport.send(&call).await?)? })
}
