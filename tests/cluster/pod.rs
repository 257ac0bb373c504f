//! A pod's two locks: its finalizers, and the kubelet's confirmation.

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, pod, with};
use crate::support::{Lab, Outcome};

fn unstick(lab: &Lab, pod: &Value, flags: &str, later: &str) -> Outcome {
    lab.unstick(&format!("pod web -n {} {flags}", pod["metadata"]["namespace"].as_str().unwrap())).later(later).run()
}

fn stuck_pod(lab: &Lab, node: &str, changes: Value) -> Value {
    lab.stuck(with(pod(&lab.namespace("pods"), "web", node), changes))
}

fn with_claim(is_read_only: bool) -> Value {
    json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data", "readOnly": is_read_only}}]}})
}

#[test]
fn on_a_lost_node_it_explains_terminating_and_lifts_both_locks_in_one_run() {
    let lab = Lab::shared();
    let node = lab.node(false);
    let pod = stuck_pod(&lab, &node, json!({"metadata": {"finalizers": [FINALIZER]}}));
    let plan = unstick(&lab, &pod, "--dry-run -o json", "0");
    plan.assert_json("/items/0/verdict", "stuck").assert_json("/items/0/blockers/0/cause", "node-not-ready");
    plan.assert_json("/items/0/steps/0/action", "remove-finalizer")
        .assert_json("/items/0/steps/1/action", "force-delete");
    plan.assert_json("/items/0/steps/0/risks", json!(["leak"]))
        .assert_json("/items/0/steps/1/risks", json!(["leak"]))
        .assert_no_writes();

    let run = unstick(&lab, &pod, "--yes -o wide", "0");
    run.assert_code(0).assert_stdout("only means that the pod has a deletion timestamp");
    run.assert_stdout(&format!("Best fix: Bring node {node} back"))
        .assert_stdout(&format!("Left to check: processes on node {node}"));
    let writes = run.writes();
    assert_eq!(writes.iter().map(|write| write.verb.as_str()).collect::<Vec<_>>(), ["patch", "delete"]);
    assert_eq!(writes[1].body["preconditions"]["uid"], pod["metadata"]["uid"]);
    assert!(writes[1].body["propagationPolicy"].is_null() && !lab.exists(&pod));
}

#[test]
fn a_possible_second_writer_is_data_loss_and_nothing_at_all_is_written_without_that_flag() {
    let lab = Lab::shared();
    let node = lab.node(false);
    let pod = stuck_pod(&lab, &node, with(with_claim(false), json!({"metadata": {"finalizers": [FINALIZER]}})));
    let refused = unstick(&lab, &pod, "--yes --allow interrupt", OLD);
    refused
        .assert_code(3)
        .assert_no_writes()
        .assert_stdout("data-loss")
        .assert_stdout("node.kubernetes.io/out-of-service");

    // Forcing it by hand leaves the finalizer as the only thing between it and its replacement.
    lab.delete_with_grace(&pod, 0);
    unstick(&lab, &pod, "--yes", OLD).assert_code(3).assert_no_writes().assert_stdout("--yes --allow data-loss");
    unstick(&lab, &pod, "--yes --allow data-loss", OLD).assert_code(0);
}

#[test]
fn only_state_on_an_unfenced_node_is_data_loss() {
    let lab = Lab::options().without_controller_manager().start();
    let (lost, fenced) = (lab.node(false), lab.node(false));
    let taint = json!({"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"});
    lab.merge_patch(format!("/api/v1/nodes/{fenced}"), json!({"spec": {"taints": [taint]}}));
    let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "1", "controller": true});
    let of_stateful_set = json!({"metadata": {"ownerReferences": [owner]}});
    for (node, changes, cause, risks) in [
        (lost.as_str(), of_stateful_set.clone(), "node-not-ready", json!(["leak", "data-loss"])),
        (lost.as_str(), with_claim(true), "node-not-ready", json!(["leak"])),
        (fenced.as_str(), of_stateful_set.clone(), "node-not-ready", json!(["leak"])),
        ("vanished", of_stateful_set, "node-gone", json!(["leak"])),
    ] {
        let run = unstick(&lab, &stuck_pod(&lab, node, changes), "--dry-run -o json", "0");
        run.assert_json("/items/0/blockers/0/cause", cause).assert_json("/items/0/steps/0/risks", risks);
    }
}

#[test]
fn a_ghost_pod_past_the_kubelets_lock_needs_only_its_finalizer_removed() {
    let lab = Lab::shared();
    let pod = stuck_pod(&lab, "vanished", json!({"metadata": {"finalizers": ["actions.summerwind.dev/runner-pod"]}}));
    lab.delete_with_grace(&pod, 0);
    let run = unstick(&lab, &pod, "--yes", "0");
    run.assert_code(0).assert_stdout("node vanished no longer exists").assert_never_says("Force-delete");
    assert_eq!(run.writes().len(), 1);
}

#[test]
fn inside_its_grace_period_it_is_progressing() {
    let lab = Lab::shared();
    let container = json!({"name": "app", "image": "app", "lifecycle": {"preStop": {"exec": {"command": ["drain"]}}}});
    let pod = stuck_pod(
        &lab,
        &lab.node(true),
        json!({"spec": {"terminationGracePeriodSeconds": 604800, "containers": [container]}}),
    );
    lab.event(&pod, "FailedPreStopHook", "PreStopHook failed", json!({}));
    let run = unstick(&lab, &pod, "--yes", OLD);
    run.assert_code(3)
        .assert_no_writes()
        .assert_stdout("is progressing")
        .assert_stdout("6d of its 7d grace period are left");
    run.assert_stdout("preStop hook").assert_stdout("FailedPreStopHook").assert_stdout("20m so far");
    unstick(&lab, &pod, "--yes --allow interrupt", "0").assert_code(0);
}

#[test]
fn past_its_deadline_on_a_live_node_it_shows_what_the_kubelet_is_stuck_on() {
    let lab = Lab::shared();
    let pod = stuck_pod(
        &lab,
        &lab.node(true),
        json!({"spec": {"volumes": [{"name": "keys", "secret": {"secretName": "never"}}]}}),
    );
    lab.event(&pod, "FailedKillPod", "error killing pod: plugin type=calico failed", json!({"count": 90}));
    let run = unstick(&lab, &pod, "--yes", OLD);
    run.assert_code(0)
        .assert_stdout("is Ready, but its kubelet has not confirmed")
        .assert_stdout("plugin type=calico failed");
    run.assert_stdout("Secret never, which does not exist").assert_stdout("restart the kubelet");
}

#[test]
fn a_node_that_comes_back_between_question_and_answer_stops_the_force() {
    let lab = Lab::shared();
    let node = lab.node(false);
    let pod = stuck_pod(&lab, &node, json!({"spec": {"terminationGracePeriodSeconds": 3600}}));
    let mut terminal = lab.unstick(&format!("pod web -n {}", pod["metadata"]["namespace"].as_str().unwrap())).pty();
    terminal.expect("Enter skips to the release").send_line("").expect("(y/N)");
    let ready = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": crate::stage::time_in(0)});
    lab.patch_status(format!("/api/v1/nodes/{node}"), json!({"conditions": [ready]}));
    terminal.send_line("y").wait().assert_code(3).assert_says("now carries the risk interrupt").assert_no_writes();
}
