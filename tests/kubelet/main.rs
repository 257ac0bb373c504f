//! The plugin against real kubelets and containers. `tests/kubelet/run` sets the stage, as root.

#[path = "../support/mod.rs"]
mod support;

mod node;

use node::Node;
use serde_json::{Value, json};
use support::{Lab, eventually, eventually_some};

fn pods(lab: &Lab, namespace: &str) -> Vec<Value> {
    lab.get(format!("/api/v1/namespaces/{namespace}/pods"))["items"].as_array().unwrap().clone()
}

/// Waits until the namespace's one pod is ready and has logged `text`.
fn pod_that_logged(lab: &Lab, namespace: &str, text: &str) -> Value {
    eventually_some(&format!("a pod in {namespace} has logged {text:?}"), || {
        let pod = pods(lab, namespace).pop().filter(|pod| pod["status"]["containerStatuses"][0]["ready"] == true)?;
        let log = lab.try_get(format!("/api/v1/namespaces/{namespace}/pods/{}/log", pod["metadata"]["name"].as_str()?));
        log.ok()?.as_str()?.contains(text).then_some(pod)
    })
}

fn running_pod(lab: &Lab, namespace: &str, spec: Value) -> Value {
    let metadata = json!({"name": "web", "namespace": namespace});
    let pod = lab.create(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}));
    pod_that_logged(lab, namespace, "serving");
    pod
}

fn workload(kind: &str, namespace: &str, name: &str, labels: Value, pod_spec: Value) -> Value {
    json!({
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod_spec}},
    })
}

#[test]
fn a_pod_with_a_failing_pre_stop_hook_is_left_its_grace_period() {
    let (node, lab) = (Node::start(), Lab::shared());
    let namespace = lab.namespace("hook");
    let mut spec = node.pod_spec("web", &["serving"]);
    spec["terminationGracePeriodSeconds"] = json!(3600);
    spec["containers"][0]["lifecycle"] = json!({"preStop": {"exec": {"command": ["sh", "-c", "exit 7"]}}});
    let pod = running_pod(&lab, &namespace, spec);
    lab.delete(&pod);
    eventually("the kubelet reports the hook", || {
        lab.get(format!("/api/v1/namespaces/{namespace}/events")).to_string().contains("FailedPreStopHook")
    });

    let unstick = |flags| lab.unstick(&format!("pod web -n {namespace} {flags}")).run();
    unstick("--dry-run -o json").assert_code(0).assert_json("/items/0/verdict", "progressing");
    unstick("--yes")
        .assert_code(3)
        .assert_stdout("FailedPreStopHook")
        .assert_says("--allow interrupt")
        .assert_no_writes();
    unstick("--yes --allow interrupt").assert_code(0);
    assert!(!lab.exists(&pod));
}

#[test]
fn a_pod_on_a_node_that_died_is_released() {
    let (mut node, lab) = (Node::start(), Lab::shared());
    let namespace = lab.namespace("dead");
    let pod = running_pod(&lab, &namespace, node.pod_spec("web", &["serving"]));
    node.kill_kubelet();
    node.wait_for_readiness("Unknown");
    lab.delete(&pod);

    let unstick = |flags| lab.unstick(&format!("pod web -n {namespace} {flags}")).later("2m").run();
    unstick("--dry-run -o json")
        .assert_json("/items/0/verdict", "stuck")
        .assert_json("/items/0/steps/0/risks", json!(["leak"]));
    assert!(lab.exists(&pod));
    unstick("--yes").assert_code(0).assert_stdout(&node.name);
    assert!(!lab.exists(&pod));
}

#[test]
fn a_controllers_error_is_quoted_from_its_log_until_it_is_scaled_to_zero() {
    let (node, lab) = (Node::start(), Lab::shared());
    let (namespace, system) = (lab.namespace("shop"), lab.namespace("acme-system"));
    let error = |name: &str, reason: &str| {
        format!(r#"level=error msg="Reconciler error" kind=Widget namespace={namespace} name={name} error="{reason}""#)
    };
    let log = [
        &error("green", "quota exceeded"),
        &error("blue", "bucket is not empty (password=correct-horse-battery)"),
        &error("blue-2", "bucket is locked"),
        "level=info msg=idle",
    ];
    let labels = json!({"app.kubernetes.io/name": "widget-operator"});
    let operator =
        lab.create(workload("Deployment", &system, "widget-operator", labels, node.pod_spec("manager", &log)));
    let metadata = json!({"name": "blue", "namespace": namespace, "finalizers": ["widgets.acme.test/cleanup"]});
    let widget = lab.create(lab.crd("acme.test", "Widget").object(metadata));
    pod_that_logged(&lab, &system, "idle");
    eventually("the operator is available", || lab.get(&operator)["status"]["availableReplicas"] == 1);
    lab.delete(&widget);

    let explain = |flags| lab.unstick(&format!("widget blue -n {namespace} --dry-run {flags}")).later("1m").run();
    let (text, report) = (explain(""), explain("-o json"));
    report.assert_json("/items/0/verdict", "stuck");
    for outcome in [&text, &report] {
        outcome.assert_code(0).assert_stdout("widget-operator").assert_stdout("bucket is not empty");
        outcome.assert_never_says("correct-horse").assert_never_says("quota exceeded").assert_never_says("is locked");
    }
    let command = text.stdout.lines().find_map(|line| line.find("kubectl logs").map(|start| &line[start..]));
    lab.bash(command.unwrap_or_else(|| panic!("no kubectl logs command\n{text}")))
        .run()
        .assert_code(0)
        .assert_stdout("name=blue ");

    lab.merge_patch(&operator, json!({"spec": {"replicas": 0}}));
    eventually("the operator's pod is gone", || pods(&lab, &system).is_empty());
    explain("").assert_stdout("widget-operator").assert_stdout("scaled to zero").assert_stdout("kubectl scale");
}

#[test]
fn a_pod_writes_through_the_rescue_of_its_claim_and_its_replacement_finds_the_data() {
    let (node, lab) = (Node::start(), Lab::shared());
    let namespace = lab.namespace("rescue");
    let disk = lab.disk(json!({"name": "data", "namespace": namespace}), "Delete");
    let mounting = |script: &str| {
        let mut spec = node.pod_spec("web", &[]);
        spec["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
        spec["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
        spec["containers"][0]["command"] = json!(["sh", "-c", script]);
        running_pod(&lab, &namespace, spec)
    };
    let writer =
        mounting("echo serving; while echo line >>/data/log; do echo wrote $(wc -l </data/log); sleep 0.2; done");
    let written = || {
        let log = lab.get(format!("/api/v1/namespaces/{namespace}/pods/web/log"));
        log.as_str().unwrap().matches("wrote").count()
    };
    lab.delete(&disk.claim);

    lab.unstick(&format!("pvc data -n {namespace} --rescue --yes")).run().assert_code(0).assert_stdout("is back");
    let enough = written() + 5;
    let pod = pod_that_logged(&lab, &namespace, &format!("wrote {enough}"));
    assert!(
        pod["metadata"]["uid"] == writer["metadata"]["uid"]
            && pod["status"]["containerStatuses"][0]["restartCount"] == 0
    );

    lab.delete(&writer);
    lab.wait_until_gone(&writer);
    mounting(&format!("test $(wc -l </data/log) -ge {enough} && cat /data/data && echo serving; exec sleep 86400"));
    pod_that_logged(&lab, &namespace, "precious");
}

#[test]
fn a_failed_juju_hook_is_named_and_left_to_juju() {
    let (node, lab) = (Node::start(), Lab::shared());
    let model = lab.namespace("model");
    let labels = json!({"app.kubernetes.io/managed-by": "juju", "model.juju.is/name": model});
    lab.merge_patch(format!("/api/v1/namespaces/{model}"), json!({"metadata": {"labels": labels}}));
    let log = [
        r#"INFO juju.worker.uniter.operation runhook.go:186 ran "install" hook (via hook dispatching script: dispatch)"#,
        r#"ERROR juju.worker.uniter.operation runhook.go:180 hook "config-changed" (via hook dispatching script: dispatch) failed: exit status 1"#,
        r#"INFO juju.worker.uniter resolver.go:180 awaiting error resolution for "config-changed" hook"#,
    ];
    let labels = json!({"app.kubernetes.io/name": "grafana"});
    let mut application = workload("StatefulSet", &model, "grafana", labels, node.pod_spec("charm", &log));
    application["metadata"]["labels"]["app.kubernetes.io/managed-by"] = json!("juju");
    application["spec"]["serviceName"] = json!("grafana-endpoints");
    application["spec"]["template"]["metadata"]["annotations"] = json!({"unit.juju.is/id": "grafana/0"});
    lab.create(application);
    pod_that_logged(&lab, &model, "awaiting error resolution");

    for target in [format!("namespace {model}"), format!("pod grafana-0 -n {model}")] {
        let outcome = lab.unstick(&format!("{target} --yes")).run();
        outcome.assert_stdout("grafana/0").assert_stdout("config-changed").assert_no_writes();
        outcome.assert_stdout("juju resolved").assert_stdout("juju destroy-model").assert_stdout("--force");
    }
}
