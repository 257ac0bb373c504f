//! The objects that a catalogue entry selects for a manager, by their labels and fields.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::Secret;

use crate::catalog::{Selection, Template};
use crate::client::{Query, Read};
use crate::inspect::{Case, View};
use crate::model::{Json, Object};

/// By their values for the keys of one selection. Thousands of managers can ask the same list.
struct Index(Read<HashMap<Vec<String>, Vec<Object>>>);

pub async fn of(case: Case<'_>, selection: &Selection) -> Read<Vec<Object>> {
    let Selection { resource, namespace, labels, fields } = selection;
    let fill = |template: &Template| template.fill(&case.object.body);
    let wanted: Option<Vec<String>> = labels.values().chain(fields.values()).map(fill).collect();
    let namespace = namespace.as_ref().map_or_else(|| Some(case.object.namespace().into()), fill);
    let ty = case.reader.discovery.stored().find(|ty| ty.is_called(resource));
    let (Some(wanted), Some(namespace), Some(ty)) = (wanted, namespace, ty) else { return Ok(Vec::new()) };

    let query =
        Query { metadata_only: ty.is::<Secret>(), ..Query::within(if ty.namespaced { &namespace } else { "" }) };
    let values = |it: &Object| {
        let of_fields = fields.keys().map(|field| if field == "metadata.name" { it.name() } else { it.text(field) });
        labels.keys().map(|key| it.label(key).unwrap_or_default()).chain(of_fields).map(str::to_owned).collect()
    };
    let index = async |view: &View<'_>| {
        Index(view.list(ty, &query).await.map(|all| {
            let mut index: HashMap<Vec<String>, Vec<Object>> = HashMap::new();
            all.iter().for_each(|it| index.entry(values(it)).or_default().push(it.clone()));
            index
        }))
    };
    let key = format!("{}|{:?}|{:?}", ty.path(&query.namespace), labels.keys(), fields.keys());
    Ok(case.once(&key, index).await.0.as_ref().map_err(Clone::clone)?.get(&wanted).cloned().unwrap_or_default())
}
