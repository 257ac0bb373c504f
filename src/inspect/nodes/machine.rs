//! A Node, or an object that stands for its machine, and what still runs there.

use k8s_openapi::api::core::v1::{Node, Pod};

use crate::client::{Query, Read};
use crate::inspect::{View, pods};
use crate::model::{Json, Object, ObjectRef, ResourceType};

pub struct Machine {
    pub node: Object,
    /// Those that have not finished.
    pub pods: Vec<Object>,
}

/// The Node that goes when this object does: Karpenter's NodeClaim and Cluster API's Machine name theirs.
pub fn node_name(object: &Object) -> Option<&str> {
    let name = match object.ty.kind.as_str() {
        _ if object.ty.is::<Node>() => object.name(),
        _ if object.ty.is_built_in() => "",
        "NodeClaim" | "Machine" => [object.text("status.nodeName"), object.text("status.nodeRef.name")]
            .into_iter()
            .find(|name| !name.is_empty())?,
        _ => "",
    };
    Some(name).filter(|name| !name.is_empty())
}

pub fn may_be_one(ty: &ResourceType) -> bool {
    ty.is::<Node>() || (!ty.is_built_in() && ["NodeClaim", "Machine"].contains(&ty.kind.as_str()))
}

impl Machine {
    pub async fn of(view: &View<'_>, object: &Object) -> Read<Option<Self>> {
        let Some(name) = node_name(object) else { return Ok(None) };
        let node = view.get(&ObjectRef::new(&ResourceType::of::<Node>(), "", name)).await?;
        // A management cluster holds the Machines of other clusters, whose nodes can have any name.
        let is_same = |node: &Object| {
            let ids = [node.text("spec.providerID"), object.text("spec.providerID")];
            ids.contains(&"") || ids[0] == ids[1]
        };
        let Some(node) = node.filter(is_same) else { return Ok(None) };
        let all = view.list(&ResourceType::of::<Pod>(), &Query::default().field("spec.nodeName", name)).await?;
        Ok(Some(Self { node, pods: all.iter().filter(|pod| !pods::is_finished(pod)).cloned().collect() }))
    }

    /// A drain leaves DaemonSet and static pods where they are.
    pub fn to_drain(&self) -> impl Iterator<Item = &Object> {
        self.pods.iter().filter(|pod| {
            !pod.controlling_owner().is_some_and(|owner| ["DaemonSet", "Node"].contains(&owner.kind.as_str()))
        })
    }

    pub fn undrained(&self) -> impl Iterator<Item = &Object> {
        self.to_drain().filter(|pod| !pod.is_deleting())
    }
}
