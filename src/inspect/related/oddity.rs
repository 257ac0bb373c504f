//! What sets a finalizer apart from those that its controller does look after.

use std::net::Ipv4Addr;

use k8s_openapi::api::core::v1::Node;

use super::group_objects::GroupObjects;
use crate::client::Query;
use crate::inspect::Case;
use crate::inspect::managers::{finalizer_manager, is_tool, writes_status};
use crate::inspect::names::{domain_of, family, words_of};
use crate::model::{Json, Object, ResourceType};

const MAX_NODES: usize = 1000;

#[derive(strum::IntoStaticStr)]
pub enum Oddity {
    ListedTwice,
    /// There is one of these for each node, and this is the name or address that no node has any more.
    OfALostNode(String),
    /// The newest object of its type has another in its place.
    Renamed {
        peer: Object,
        newer: String,
    },
    /// By this field manager, which does nothing else to objects of the type.
    AddedBy(String),
}

impl Oddity {
    pub async fn of(case: Case<'_>, finalizer: &str, group_objects: Option<&GroupObjects>) -> Option<Self> {
        let object = case.object;
        if object.meta.finalizers.iter().filter(|name| *name == finalizer).count() > 1 {
            return Some(Self::ListedTwice);
        }
        let is_peer = |it: &&Object| !it.is_deleting() && it.ty.is_kind(&object.ty.group, &object.ty.kind);
        let peers: Vec<&Object> =
            group_objects.iter().flat_map(|group_objects| &group_objects.found.objects).filter(is_peer).collect();
        let lost = lost_node(case, finalizer, &peers).await.map(Self::OfALostNode);
        lost.or_else(|| renamed(object, finalizer, &peers)).or_else(|| added_by(object, finalizer, &peers))
    }
}

async fn lost_node(case: Case<'_>, finalizer: &str, peers: &[&Object]) -> Option<String> {
    let others = peers.iter().copied().chain([case.object]).flat_map(|it| &it.meta.finalizers);
    let is_sibling = |other: &&String| {
        let is_numbered = |name: &str| name.contains(|c: char| c.is_ascii_digit() || c == '-');
        *other != finalizer && other.get(..6) == finalizer.get(..6) && is_numbered(other) && is_numbered(finalizer)
    };
    let siblings: Vec<&String> = others.filter(is_sibling).collect();
    if siblings.is_empty() {
        return None;
    }
    let nodes = case.reader.list(&ResourceType::of::<Node>(), &Query::default().at_most(MAX_NODES)).await.ok()?;
    let addresses = nodes.iter().flat_map(|node| node.items("status.addresses")).map(|it| it.text("address"));
    let known: Vec<&str> = nodes.iter().map(Object::name).chain(addresses).filter(|it| it.len() > 3).collect();
    if nodes.len() >= MAX_NODES || known.iter().any(|node| has_word(finalizer, node)) {
        return None;
    }
    let in_its_place = |sibling: &str, node: &str| {
        let (before, after) = sibling.split_once(node).filter(|_| has_word(sibling, node))?;
        let word = finalizer.strip_prefix(before)?.strip_suffix(after)?;
        let is_alike = [word, node].iter().all(|it| it.parse::<Ipv4Addr>().is_ok()) || word.get(..3) == node.get(..3);
        is_alike.then(|| word.to_owned())
    };
    siblings.iter().find_map(|sibling| known.iter().find_map(|node| in_its_place(sibling, node)))
}

/// `worker-1` is not in `worker-12`.
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| !text[start + word.len()..].starts_with(char::is_alphanumeric))
}

fn renamed(object: &Object, finalizer: &str, peers: &[&Object]) -> Option<Oddity> {
    let newest = *peers.iter().max_by_key(|it| (it.meta.creation_timestamp, it.has_finalizer(finalizer)))?;
    let last_part = |name: &str| words_of(name.rsplit('/').next().unwrap_or(name));
    let is_alike = |name: &&String| {
        let is_same_job = !last_part(name).is_empty() && last_part(name) == last_part(finalizer);
        !object.has_finalizer(name) && (family(domain_of(name)) == family(domain_of(finalizer)) || is_same_job)
    };
    let is_newer = newest.meta.creation_timestamp >= object.meta.creation_timestamp && !newest.has_finalizer(finalizer);
    let newer = newest.meta.finalizers.iter().find(is_alike).filter(|_| is_newer)?;
    Some(Oddity::Renamed { peer: newest.clone(), newer: newer.clone() })
}

fn added_by(object: &Object, finalizer: &str, peers: &[&Object]) -> Option<Oddity> {
    let manager = finalizer_manager(object, finalizer).filter(|manager| !is_tool(manager))?;
    let entries = object.items("metadata.managedFields").iter();
    let reporters: Vec<&str> = entries.filter(|it| writes_status(it)).map(|it| it.text("manager")).collect();
    let is_known_to = |peer: &&Object| {
        peer.has_finalizer(finalizer)
            || peer.items("metadata.managedFields").iter().any(|it| it.text("manager") == manager)
    };
    let is_stranger = !reporters.is_empty() && !reporters.contains(&manager) && !peers.iter().any(is_known_to);
    (is_stranger && peers.iter().any(|peer| !peer.meta.finalizers.is_empty())).then(|| Oddity::AddedBy(manager.into()))
}
