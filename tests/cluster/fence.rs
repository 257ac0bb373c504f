//! A dead node: what hangs on it, and the taint that lets Kubernetes clear it.

use serde_json::{Value, json};

use crate::repair::receipt;
use crate::stage::{pod, time_in, with};
use crate::support::Lab;

fn is_tainted(lab: &Lab, node: &str) -> bool {
    lab.get(format!("/api/v1/nodes/{node}"))["spec"]["taints"].to_string().contains("out-of-service")
}

fn hanging(lab: &Lab, node: &str, count: usize) -> Vec<Value> {
    let namespace = lab.namespace("fence");
    (0..count).map(|number| lab.stuck(pod(&namespace, &format!("web-{number}"), node))).collect()
}

#[test]
fn a_dead_node_shows_its_pods_and_is_fenced_only_on_request() {
    let lab = Lab::shared();
    let node = lab.node(false);
    let pods = hanging(&lab, &node, 12);
    let shown = lab.unstick(&format!("node {node} --yes --allow cluster-wide,data-loss -o json")).run();
    shown.assert_code(0).assert_json("/items/0/verdict", "not-deleting").assert_json("/items/0/steps", json!([]));
    shown.assert_stderr("12 pods are Terminating on it").assert_no_writes();
    lab.unstick(&format!("node {node}")).pty().wait().assert_code(0).assert_says("add --repair");
    lab.unstick(&format!("node {node} --repair --yes")).run().assert_code(3).assert_no_writes();

    let run = lab.unstick(&format!("node {node} --repair --yes --allow cluster-wide")).run();
    run.assert_code(0).assert_stdout("is fenced, and no pod waits").assert_stdout("out-of-service:NoExecute-");
    assert!(run.writes().iter().all(|write| write.resource == "nodes") && is_tainted(&lab, &node));
    assert!(pods.iter().all(|pod| !lab.exists(pod)));
    lab.bash(receipt(&run)["steps"][0]["undo"]["commands"][0].as_str().unwrap()).run().assert_code(0);
    assert!(!is_tainted(&lab, &node));
}

#[test]
fn a_stateful_pod_beside_the_target_makes_it_data_loss() {
    let lab = Lab::shared();
    let node = lab.node(false);
    let web = hanging(&lab, &node, 1).remove(0);
    let claim = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
    lab.create(with(pod(&lab.namespace("fence"), "db", &node), claim));
    let refused = lab.unstick_old(&web, "--repair --yes --allow cluster-wide").run();
    refused.assert_code(3).assert_no_writes().assert_stdout("may still run pod/db");
    let mut terminal = lab.unstick_old(&web, "").pty();
    terminal.expect("add --repair --allow data-loss").expect("(y/N)").send_line("n").wait().assert_no_writes();
    let run = lab.unstick_old(&web, "--repair --yes --allow cluster-wide,data-loss").run();
    assert!(run.assert_code(0).writes().len() == 1 && !lab.exists(&web));
}

#[test]
fn a_ready_node_is_never_fenced_even_if_it_returns_during_the_question() {
    let lab = Lab::shared();
    let node = lab.node(false);
    hanging(&lab, &node, 1);
    let mut terminal = lab.unstick(&format!("node {node} --repair")).pty();
    terminal.expect(&format!("type the name {node}"));
    let ready = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": time_in(0)});
    lab.patch_status(format!("/api/v1/nodes/{node}"), json!({"conditions": [ready]}));
    terminal.send_line(&node).wait().assert_code(3).assert_says("no longer the right fix").assert_no_writes();
    let again = lab.unstick(&format!("node {node} --repair --yes --allow cluster-wide,data-loss")).run();
    again.assert_code(0).assert_stdout("Nothing to repair").assert_no_writes();
}

#[test]
fn a_field_selector_narrows_a_release_and_a_listing() {
    let lab = Lab::shared();
    let (node, other) = (lab.node(false), lab.node(false));
    let (chosen, spared) = (hanging(&lab, &node, 2), hanging(&lab, &other, 1));
    let listing = lab.unstick(&format!("-A --field-selector spec.nodeName={node} --exit-code -o json")).run();
    assert_eq!(listing.assert_json("/unchecked", json!([])).json()["items"].as_array().unwrap().len(), 2);
    lab.unstick("pods -A --field-selector spec.nodename=x --yes").run().assert_code(1).assert_stderr("spec.nodename");
    lab.unstick("pods -A --yes --field-selector=").run().assert_code(2);
    lab.unstick(&format!("pods -A --field-selector spec.nodeName={node} --yes")).run().assert_code(0);
    assert!(chosen.iter().all(|pod| !lab.exists(pod)) && lab.exists(&spared[0]));
}
