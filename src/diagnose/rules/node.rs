//! A Node, or its machine, whose finalizer waits for a drain: the pods still on it, and what keeps them there.

use futures::future::join_all;

use super::finalizer;
use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::nodes::drain;
use crate::inspect::nodes::machine::{self, Machine};
use crate::model::{Advice, Blocker, Cause, Command, Hold, Lock, Object};
use crate::text::words::list;

pub struct Drain {
    /// None if they could not be listed.
    pods: Option<Vec<Object>>,
    /// Those that nobody has deleted, each with what forbids its eviction.
    running: Vec<(Object, Vec<String>)>,
    cleanup: Cleanup,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Unreadable,
    Pinned,
    Undrained,
    Stopping,
}

impl Rule for Drain {
    type Finding = Finding;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        let (machine, cleanup) = tokio::join!(Machine::of(&case, case.object), Cleanup::of(case, name));
        let pods: Option<Vec<Object>> =
            machine.ok().map(|machine| machine.iter().flat_map(Machine::to_drain).cloned().collect());
        let running = pods.iter().flatten().filter(|pod| !pod.is_deleting());
        let running = join_all(running.map(async |pod| (pod.clone(), drain::pins(&case, pod).await))).await;
        Self { pods, running, cleanup }
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.pods.iter().flatten().collect()
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        if self.pods.is_none() {
            Some(Finding::Unreadable)
        } else if self.running.iter().any(|(_, pins)| !pins.is_empty()) {
            Some(Finding::Pinned)
        } else if !self.running.is_empty() {
            Some(Finding::Undrained)
        } else {
            context.is_held_below().then_some(Finding::Stopping)
        }
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let node = machine::node_name(context.object).unwrap_or_default();
        let place = if context.object.ty.is_built_in() { "it" } else { "its node" };
        let lock = context.lock(Cause::NodeDrain, finding);
        let still_running = |(pod, pins): &(Object, Vec<String>)| {
            let why = if pins.is_empty() { ", and has not been evicted".into() } else { format!(": {}", list(pins)) };
            Lock::new(pod.id(), Cause::InUse, finding, format!("still runs{why}")).culprit(&why).stands(Hold::Blameless)
        };
        let advice = match finding {
            Finding::Pinned => Some(Advice::new(
                "Let those pods move: leave each with one disruption budget that has room, or lift the annotation that pins the pod. The drain then goes on.",
                [],
            )),
            Finding::Undrained => Some(Advice::new(
                "No budget or annotation holds those pods. If nothing is draining the node, do that first:",
                [Command::new(["kubectl", "drain", node, "--ignore-daemonsets"]).within("")],
            )),
            Finding::Unreadable | Finding::Stopping => None,
        };
        let blocker = match finding {
            Finding::Unreadable => lock.is(Hold::Undecided, format!("the pods on {place} could not be listed")),
            Finding::Stopping => lock.is(Hold::Chain, "it waits for its pods to stop"),
            Finding::Pinned | Finding::Undrained => lock.is(Hold::Protected, format!("pods still run on {place}")),
        };
        blocker
            .evidence(finalizer::evidence(&self.cleanup, context))
            .above(self.running.iter().map(still_running))
            .advice(advice)
    }
}
