//! A Node whose finalizer waits for a drain: the pods still on it, and what keeps them there.

use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;

use super::{pod, webhooks};
use crate::cluster::Query;
use crate::diagnose::case::Case;
use crate::model::{Advice, Blocker, Cause, Command, Hold, Json, Object, ResourceType, Risk};
use crate::words::list;

const NOT_EVICTED: &str = "still runs, and has not been evicted";
const DO_NOT_EVICT: [(&str, &str); 3] = [
    ("karpenter.sh/do-not-disrupt", "true"),
    ("karpenter.sh/do-not-evict", "true"),
    ("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"),
];

pub async fn guard(case: &Case<'_>, blockers: &mut [Blocker]) {
    let node = &case.object;
    let Ok(pods) = case.list(&ResourceType::of::<Pod>(), &Query::default().field("spec.nodeName", node.name())).await
    else {
        for blocker in blockers {
            case.undecided(blocker, "the pods on it could not be listed");
            blocker.costs(
                Risk::DataLoss,
                "Pods that still run on it, stateful ones included, would be replaced while they run.",
            );
        }
        return;
    };
    // A drain leaves DaemonSet and static pods where they are.
    let stays = |pod: &Object| {
        pod.controlling_owner().is_some_and(|owner| ["DaemonSet", "Node"].contains(&owner.kind.as_str()))
    };
    let pods: Vec<&Object> = pods.iter().filter(|pod| !stays(pod) && !pod::is_finished(pod)).collect();
    let running: Vec<&Object> = pods.iter().copied().filter(|pod| !pod.is_deleting()).collect();
    let stateful: Vec<String> =
        pods.iter().filter(|pod| pod::state_at_stake(pod).is_some()).map(|pod| pod.id().seen_from("")).collect();
    let mut below = futures::future::join_all(running.iter().map(|pod| still_running(case, pod))).await;
    below.extend(case.follow(pods.iter().copied()).await);

    for blocker in blockers.iter_mut() {
        // A missing Node counts as fenced, so Kubernetes would start the replacements at once.
        if !stateful.is_empty() && !pod::is_out_of_service(node) {
            blocker.costs(
                Risk::DataLoss,
                format!("Replacements start while the machine may still run {}.", list(&stateful)),
            );
        }
        if !running.is_empty() {
            blocker.costs(
                Risk::Interrupt,
                "The pods still on it are removed without a drain, whatever their disruption budgets say.",
            );
            blocker.judge(Hold::Protected, "pods still run on it");
        }
    }
    let Some(first) = blockers.first_mut().filter(|_| !below.is_empty()) else { return };
    first.cause = Cause::NodeDrain;
    if running.is_empty() {
        if first.waits_for(below, "it waits for its pods to stop") {
            first.advice.clear();
        }
        return;
    }
    let is_pinned = below.iter().any(|pod| pod.cause == Cause::InUse && pod.label != NOT_EVICTED);
    first.blockers.extend(below);
    if !is_pinned {
        let drain = Command::new(["kubectl", "drain", node.name(), "--ignore-daemonsets"]).within("");
        first.advice.insert(
            0,
            Advice::new(
                "No budget or annotation holds those pods. If nothing is draining the node, do that first:",
                [drain],
            ),
        );
    } else {
        first.advice.clear();
        first.advise("Let those pods move: give each disruption budget room, or lift the annotation that pins the pod. The drain then goes on.", []);
    }
}

async fn still_running(case: &Case<'_>, pod: &Object) -> Blocker {
    let budgets = case
        .list(&ResourceType::of::<PodDisruptionBudget>(), &Query::within(pod.namespace()))
        .await
        .unwrap_or_default();
    let budget = budgets.iter().find(|budget| {
        let selector = budget.at("spec.selector");
        !selector.is_null()
            && webhooks::selects(selector, &pod.meta.labels)
            && budget.number("status.disruptionsAllowed") < Some(1)
    });
    let pin = DO_NOT_EVICT.iter().find(|(key, value)| pod.annotation(key) == Some(value));
    let reasons: Vec<String> = budget
        .map(|budget| format!("PodDisruptionBudget {} allows no disruption", budget.name()))
        .into_iter()
        .chain(pin.map(|(key, _)| format!("its annotation {key} forbids eviction")))
        .collect();
    let label = if reasons.is_empty() { NOT_EVICTED.into() } else { format!("still runs: {}", list(reasons)) };
    Blocker::new(Cause::InUse, pod.id(), label)
}
