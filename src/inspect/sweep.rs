//! Finds everything that is being deleted, or is stranded without a namespace.

use std::collections::HashMap;
use std::rc::Rc;

use k8s_openapi::api::core::v1::Namespace;

use super::view::{failed_lists, gaps};
use crate::client::{Query, Read, Reader};
use crate::model::{Meta, Object, ResourceType, Unchecked};

pub struct Sweep {
    pub objects: Vec<Object>,
    pub unchecked: Vec<Unchecked>,
}

/// `types` is empty for all of them, and `query.namespace` for all namespaces. Fails only if nothing could be read.
pub async fn sweep(reader: &Reader, types: &[Rc<ResourceType>], query: &Query) -> Read<Sweep> {
    let is_everything = types.is_empty();
    let is_everywhere = query.namespace.is_empty();
    let namespace_type = ResourceType::of::<Namespace>();
    let mut scope = Query::default().metadata();
    if !is_everywhere {
        scope = scope.field("metadata.name", &query.namespace);
    }
    let namespaces = reader.list(&namespace_type, &scope).await.ok();
    let is_deleting: Option<HashMap<&str, bool>> =
        namespaces.as_ref().map(|all| all.iter().map(|it| (it.name(), it.is_deleting())).collect());
    let state = |meta: &Meta| {
        is_deleting
            .as_ref()
            .filter(|_| !meta.namespace.is_empty())
            .map(|known| known.get(meta.namespace.as_str()).copied())
    };
    let is_stranded = |meta: &Meta| state(meta) == Some(None);

    // Keeping all that is in a dying or missing namespace spares the diagnosis a second scan of it.
    let sees_contents = is_everything && query.labels.is_empty() && query.field_selector.is_empty();
    let keep = |meta: &Meta| {
        meta.deletion_timestamp.is_some() || is_stranded(meta) || (sees_contents && state(meta) == Some(Some(true)))
    };
    let stored = reader.discovery.stored().filter(|ty| ty.namespaced || is_everywhere);
    let stored: Vec<Rc<ResourceType>> =
        stored.filter(|ty| !(sees_contents && namespaces.is_some() && ty.is::<Namespace>())).cloned().collect();
    let types = if is_everything { &stored } else { types };
    let mut scan = reader
        .scan(types, &query.clone().sieved(if sees_contents { "going" } else { "deleting or stranded" }), &keep)
        .await;
    if let (true, Some((_, failure))) =
        (scan.failures.len() == types.len() && !reader.is_partial(), scan.failures.first())
    {
        return Err(failure.clone());
    }
    if is_everything && !query.field_selector.is_empty() {
        // A type that lacks the field has no object that matches.
        scan.failures.retain(|(_, failure)| failure.code() != Some(400));
    }

    let mut objects: Vec<Object> = Vec::new();
    if sees_contents {
        objects
            .extend(namespaces.iter().flat_map(|all| all.iter()).filter(|namespace| namespace.is_deleting()).cloned());
        let missing = scan.objects.iter().filter(|object| is_stranded(&object.meta)).map(Object::namespace);
        for name in indexmap::IndexSet::<&str>::from_iter(objects.iter().map(Object::name).chain(missing)) {
            reader.adopt_contents(name, &scan);
        }
    }
    objects.extend(scan.objects.iter().filter(|object| object.is_deleting() || is_stranded(&object.meta)).cloned());
    let unchecked =
        if is_everything { gaps(reader, &scan, &query.namespace) } else { failed_lists(&scan, &query.namespace) };
    Ok(Sweep { objects, unchecked })
}

/// Like `sweep`, but for all that match, being deleted or not.
pub async fn select(reader: &Reader, types: &[Rc<ResourceType>], query: &Query) -> Read<Sweep> {
    let stored = reader.discovery.stored().filter(|ty| ty.namespaced || query.namespace.is_empty());
    let types: Vec<Rc<ResourceType>> = if types.is_empty() { stored.cloned().collect() } else { types.to_vec() };
    let scan = reader.scan(&types, query, &|_| true).await;
    match scan.failures.first() {
        Some((_, failure)) if scan.failures.len() == types.len() && scan.objects.is_empty() => Err(failure.clone()),
        _ => Ok(Sweep { unchecked: failed_lists(&scan, &query.namespace), objects: scan.objects }),
    }
}
