//! Nodes whose finalizer waits for a drain.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{pod, with};
use crate::support::Lab;

fn draining(lab: &Lab, node: &str, finalizers: &[&str]) {
    let path = format!("/api/v1/nodes/{node}");
    lab.merge_patch(&path, json!({"metadata": {"finalizers": finalizers}}));
    lab.delete(&path);
}

fn running(lab: &Lab, pod: Value) -> Value {
    lab.patch_status(lab.create(pod), json!({"phase": "Running"}))
}

#[test]
fn a_draining_node_names_its_pods_and_what_keeps_them() {
    let lab = Lab::shared();
    let (ns, node) = (lab.namespace("drain"), lab.node(true));
    let web = running(&lab, with(pod(&ns, "web", &node), json!({"metadata": {"labels": {"app": "web"}}})));
    lab.create(json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"namespace": ns, "name": "keep-one"},
        "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}},
    }));
    let pinned = json!({"metadata": {"annotations": {"karpenter.sh/do-not-disrupt": "true"}}});
    running(&lab, with(pod(&ns, "training", &node), pinned));
    lab.patch_status(lab.create(pod(&ns, "finished", &node)), json!({"phase": "Succeeded"}));
    let owners = owned_by(&lab.get(format!("/api/v1/nodes/{node}")));
    running(&lab, with(pod(&ns, "static-proxy", &node), json!({"metadata": {"ownerReferences": owners}})));
    draining(&lab, &node, &["karpenter.sh/termination"]);

    let target = format!("node {node}");
    explain(&lab, &target)
        .is("protected", &[&format!("remove-finalizer {node} [leak,interrupt]")])
        .has_cause("node-drain")
        .says("PodDisruptionBudget keep-one allows no disruption")
        .says("karpenter.sh/do-not-disrupt forbids eviction")
        .never_says("pod/finished")
        .never_says(&format!("static-proxy in {ns}: still runs"));
    needs_allow(&lab, &target, "interrupt");

    running(&lab, pod_using(&ns, "database", &node, "data"));
    needs_allow(&lab, &format!("{target} --allow interrupt"), "interrupt,data-loss");
    releases_now(&lab, &format!("{target} --allow interrupt,data-loss"), &[&format!("patch nodes {node}")]);
    assert!(lab.exists(&web));
}

#[test]
fn a_lost_node_waits_for_pods_that_cannot_stop() {
    let lab = Lab::shared();
    let (ns, node) = (lab.namespace("lost"), lab.node(false));
    lab.stuck(pod(&ns, "web", &node));
    draining(&lab, &node, &["karpenter.sh/termination"]);
    explain(&lab, &format!("node {node}")).is("stuck", &["force-delete web [leak]"]);
    releases(&lab, &format!("node {node}"), &["delete pods web", &format!("patch nodes {node}")]);
}

#[test]
fn an_etcd_member_is_not_released_lightly() {
    let lab = Lab::shared();
    let node = lab.node(false);
    draining(&lab, &node, &["wrangler.cattle.io/managed-etcd-controller", "wrangler.cattle.io/node"]);
    let target = format!("node {node}");
    let straggler = running(&lab, pod(&lab.namespace("etcd"), "web", &node));
    explain(&lab, &target).says("pods still run on it").says(&format!("kubectl drain {node}"));
    lab.delete_with_grace(&straggler, 0);
    explain(&lab, &target).is("stuck", &[&format!("remove-finalizer {node} [leak,data-loss]")]).says("quorum");
    needs_allow(&lab, &target, "data-loss");
    releases(&lab, &format!("{target} --allow data-loss"), &[&format!("patch nodes {node}")]);
}
