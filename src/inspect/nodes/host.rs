//! The state of the node that something runs on.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Node;

use crate::inspect::View;
use crate::inspect::signals::with_reason;
use crate::model::{Json, OUT_OF_SERVICE, Object, ObjectRef, ResourceType};
use crate::text::words::span;

/// By now the node controller would have marked the node, if it were running itself.
const SILENT_KUBELET: Duration = Duration::from_secs(120);
/// A kubelet that runs renews its Lease well within this time.
const RENEWAL: Duration = Duration::from_secs(40);

pub enum Host {
    Unscheduled,
    Live,
    Down {
        node: Object,
        /// What shows it.
        sign: String,
        /// Its kubelet has reported since, so the machine is on. None if its Lease could not be read.
        is_switched_on: Option<bool>,
    },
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
        let id = ObjectRef::new(&ResourceType::of::<Lease>(), "kube-node-lease", name);
        let (node, lease) = tokio::join!(view.get(&node), view.reader.get(&id));
        let node = match node {
            Ok(Some(node)) => node,
            Ok(None) => return Self::Gone,
            Err(_) => return Self::Unreadable,
        };
        let ready = node.condition("Ready");
        let renewed = lease.as_ref().ok().and_then(Option::as_ref).and_then(|lease| lease.time("spec.renewTime"));
        let silence = renewed.map(|time| view.since(time));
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
        let is_switched_on = silence.is_some_and(|it| it < RENEWAL) && renewed > ready.time("lastTransitionTime");
        let read = lease.inspect_err(|failure| view.failed("get", &id.ty, &id.namespace, failure));
        Self::Down { node, sign, is_switched_on: read.ok().map(|_| is_switched_on) }
    }

    pub fn is_dead(&self) -> bool {
        matches!(self, Self::Down { .. } | Self::Gone)
    }

    /// Kubernetes heeds the out-of-service taint only on a node that is not Ready.
    pub fn can_be_fenced(&self) -> bool {
        matches!(self, Self::Down { node, is_switched_on: Some(false), .. } if !is_ready(node))
    }

    /// Nothing can be running there.
    pub fn is_fenced(&self) -> bool {
        match self {
            Self::Unscheduled | Self::Gone => true,
            Self::Down { node, .. } => is_fenced(node),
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
