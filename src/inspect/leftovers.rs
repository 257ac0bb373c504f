//! Names what may stay behind outside the cluster when a cleanup is skipped.

use serde_json::Value;

use super::managers::{finalizer_manager, is_deployer};
use super::related::references::split_id;
use super::storage::DISK_FIELDS;
use crate::catalog::Entry;
use crate::mask::{ID_FIELDS, mask_id};
use crate::model::{Evidence, Json, Leftover, Object, Source};

const MAX_DEPTH: usize = 3;
const MAX_LEFTOVERS: usize = 8;

pub fn identify(object: &Object, entry: Option<&Entry>) -> Vec<Leftover> {
    let named = entry.and_then(|entry| entry.leaks.as_deref());
    // Others in its group may still use what they share, so that must not read as something to go and delete.
    let balancer =
        if entry.is_some_and(|entry| entry.shared) { "rules on the shared load balancer" } else { "load balancer" };
    let mut found: Vec<(&str, &str)> = Vec::new();
    for ingress in object.items("status.loadBalancer.ingress") {
        found.extend(["ip", "hostname"].map(|field| (balancer, ingress.text(field))));
    }
    found.extend(object.items("status.addresses").iter().map(|address| ("address", address.text("value"))));
    found.extend(DISK_FIELDS.map(|path| ("disk", object.text(path))));
    found.push(("snapshot", object.text("status.snapshotHandle")));
    found.push(("group snapshot", object.text("status.volumeGroupSnapshotHandle")));
    found.push(("machine", object.text("spec.providerID")));
    found.push(("external resource", object.annotation("crossplane.io/external-name").unwrap_or_default()));
    if !object.ty.is_built_in() {
        found.extend(
            ["spec.targetGroupARN", "spec.resourceID", "spec.topicName"]
                .map(|path| ("external resource", object.text(path))),
        );
        collect_ids(object.at("status"), 0, &mut found);
    }
    found.retain(|(_, id)| !id.is_empty());
    let mut seen = std::collections::HashSet::new();
    found.retain(|(_, id)| seen.insert(*id));
    let leftover = |(what, id): (&str, &str)| {
        let what = if what == "external resource" || what == "address" { named.unwrap_or(what) } else { what };
        Leftover::new(what, mask_id(id))
    };
    match (found.is_empty(), named) {
        (true, Some(what)) => {
            vec![Leftover::implied(what, format!("of {}, if it has one", object.id().seen_from("")))]
        }
        _ => found.into_iter().take(MAX_LEFTOVERS).map(leftover).collect(),
    }
}

fn collect_ids<'a>(value: &'a Value, depth: usize, found: &mut Vec<(&'a str, &'a str)>) {
    for (key, inner) in value.as_object().into_iter().flatten().filter(|_| depth < MAX_DEPTH) {
        match inner.as_str() {
            Some(text) if split_id(text).is_some() => {}
            Some(text) if text.starts_with("arn:") || ID_FIELDS.contains(&key.to_lowercase().as_str()) => {
                found.push(("external resource", text))
            }
            _ if key == "conditions" => {}
            _ => inner
                .as_array()
                .map_or(std::slice::from_ref(inner), Vec::as_slice)
                .iter()
                .for_each(|item| collect_ids(item, depth + 1, found)),
        }
    }
}

/// A finalizer that came with a chart may never have had a controller.
pub fn origin(object: &Object, finalizer: &str) -> Option<Evidence> {
    let manager = finalizer_manager(object, finalizer)
        .filter(|manager| is_deployer(manager) && !finalizer.contains("fluxcd.io"))?;
    Some(Evidence::new(
        Source::Metadata,
        format!(
            "By managedFields, {manager} added this finalizer: it came with the chart or manifest, not from a controller."
        ),
    ))
}
