//! The state of the node that something runs on.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Node;

use super::View;
use super::evidence::with_reason;
use crate::model::{Json, Object, ObjectRef, ResourceType};
use crate::words::span;

pub const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";
/// By now the node controller would have marked the node, if it were running itself.
const SILENT_KUBELET: Duration = Duration::from_secs(120);

pub enum Host {
    Unscheduled,
    Live,
    /// With what shows it to be down.
    Down(Object, String),
    Gone,
    Unreadable,
}

impl Host {
    pub async fn of(view: &View<'_>, pod: &Object) -> Self {
        Self::named(view, pod.text("spec.nodeName")).await
    }

    pub async fn named(view: &View<'_>, name: &str) -> Self {
        if name.is_empty() {
            return Self::Unscheduled;
        }
        let node = ObjectRef::new(&ResourceType::of::<Node>(), "", name);
        let lease = ObjectRef::new(&ResourceType::of::<Lease>(), "kube-node-lease", name);
        let (node, lease) = tokio::join!(view.get(&node), view.reader.get(&lease));
        let node = match node {
            Ok(Some(node)) => node,
            Ok(None) => return Self::Gone,
            Err(_) => return Self::Unreadable,
        };
        let ready = node.condition("Ready");
        let silence = lease.ok().flatten().and_then(|lease| lease.time("spec.renewTime")).map(|time| view.since(time));
        let sign = if !is_ready(&node) {
            let since = ready.time("lastTransitionTime").map(|time| format!(" for {}", span(view.since(time))));
            let why = with_reason(ready.text("reason"), ready.text("message"));
            let stop = if why.is_empty() { "." } else { ". " };
            format!("Node {name} has been NotReady{}{stop}{why}", since.unwrap_or_default())
        } else if let Some(silence) = silence.filter(|silence| *silence > SILENT_KUBELET) {
            format!("Node {name} still says Ready, but its kubelet last reported {} ago.", span(silence))
        } else {
            return Self::Live;
        };
        Self::Down(node, sign)
    }

    pub fn is_dead(&self) -> bool {
        matches!(self, Self::Down(..) | Self::Gone)
    }

    /// Kubernetes heeds the out-of-service taint only on a node that is not Ready.
    pub fn can_be_fenced(&self) -> bool {
        matches!(self, Self::Down(node, _) if !is_ready(node))
    }

    /// Nothing can be running there.
    pub fn is_fenced(&self) -> bool {
        match self {
            Self::Unscheduled | Self::Gone => true,
            Self::Down(node, _) => is_fenced(node),
            Self::Live | Self::Unreadable => false,
        }
    }
}

fn is_ready(node: &Object) -> bool {
    node.condition("Ready").text("status") == "True"
}

/// Kubernetes ignores the taint on a node that is Ready: its machine is plainly not off.
pub fn is_fenced(node: &Object) -> bool {
    !is_ready(node) && node.items("spec.taints").iter().any(|taint| taint.text("key") == OUT_OF_SERVICE)
}
