//! The part of a controller that runs on the one node that an object belongs to.

use k8s_openapi::api::core::v1::Pod;

use super::state::Controller;
use crate::client::Query;
use crate::inspect::Case;
use crate::inspect::names::words_of;
use crate::model::{Json, Object, ResourceType};

const MAX_AGENTS: usize = 2;

pub async fn agents(case: Case<'_>, controller: &Controller) -> Vec<Object> {
    let (Some(workload), Some(node)) = (&controller.workload, node_of(case.object)) else { return Vec::new() };
    let query = Query::within(workload.namespace()).field("spec.nodeName", node);
    let pods = case.list(&ResourceType::of::<Pod>(), &query).await.unwrap_or_default();
    let own_words = words_of(workload.name());
    let is_agent = |pod: &&Object| {
        let mut sets = pod.meta.owner_references.iter().filter(|owner| owner.kind == "DaemonSet");
        sets.any(|set| set.name == workload.name() || !words_of(&set.name).is_disjoint(&own_words))
    };
    pods.iter().filter(is_agent).take(MAX_AGENTS).cloned().collect()
}

fn node_of(object: &Object) -> Option<&str> {
    let is_about_a_node = |key: &str| {
        let key = key.to_lowercase().replace(['-', '_'], "");
        ["node", "nodename", "nodeid", "hostname"].iter().any(|end| key.ends_with(end))
    };
    let fields = ["spec", "status"].into_iter().filter_map(|part| object.at(part).as_object()).flatten();
    let fields = fields.filter_map(|(key, value)| Some((key, value.as_str()?)));
    let labels = object.meta.labels.iter().map(|(key, value)| (key, value.as_str()));
    let is_name = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
    let named = fields.chain(labels).find(|(key, value)| is_about_a_node(key) && is_name(value));
    named.map(|(_, node)| node).filter(|_| !object.ty.is_built_in())
}
