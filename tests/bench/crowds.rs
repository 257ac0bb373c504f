//! Big clusters: many types beside one object, and many stuck objects at once.

use serde_json::{Value, json};

use crate::measure::{median, time, time_until, usage};
use crate::support::Lab;
use crate::{ROUND_TRIP, Table, crds, create_stuck, in_parallel, plugin};

fn lab() -> Lab {
    Lab::options().without_controller_manager().start()
}

fn pod(namespace: &str, name: &str, node: &str) -> Value {
    let spec = json!({"nodeName": node, "containers": [{"name": "app", "image": "app"}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": namespace, "labels": {"app": name}}, "spec": spec})
}

fn node(lab: &Lab, name: &str, ready: &str) {
    let status = json!({"conditions": [{"type": "Ready", "status": ready}]});
    lab.create(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status}));
}

fn requests(lab: &Lab, arguments: &str) -> f64 {
    lab.unstick(arguments).later("20m").run().assert_code(0).assert_never_says("Could not check").requests().len()
        as f64
}

pub fn one_among_many(table: &mut Table) {
    let lab = lab();
    let (crd, namespace) = (&crds(&lab, 200)[0], lab.namespace("busy"));
    in_parallel(0..3000, |number| drop(lab.create(pod(&namespace, &format!("pod-{number}"), "worker"))));
    in_parallel(0..2000, |number| {
        let pod = pod(&namespace, &format!("app-{number}"), "");
        let template = json!({"metadata": {"labels": pod["metadata"]["labels"]}, "spec": pod["spec"]});
        let spec = json!({"selector": {"matchLabels": pod["metadata"]["labels"]}, "template": template});
        lab.create(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": pod["metadata"], "spec": spec}));
    });
    lab.delete(
        lab.create(crd.object(json!({"name": "held", "namespace": namespace, "finalizers": ["bench.test/cleanup"]}))),
    );
    let target = format!("{} held -n {namespace}", crd.name);
    let explain = || plugin(&lab, &format!("{target} --dry-run"));
    let describe = || {
        let kubectl = lab.command("kubectl").arg("describe").args(target.split(' '));
        kubectl.as_user(&lab.user("admin")).env("KUBECACHEDIR", lab.file("kubectl-cache"))
    };
    let (own, other) = (0..15).map(|_| (time(explain()), time(describe()))).unzip();
    table.beside(
        "explain one custom resource in a busy namespace, beside `kubectl describe`",
        median(own),
        median(other),
        2.5,
    );
    let until_the_verdict = || {
        let (time, mut terminal) = time_until(explain(), "is stuck");
        terminal.wait().assert_code(0);
        time
    };
    let (own, other) = (0..15).map(|_| (until_the_verdict(), time(describe()))).unzip();
    table.beside("the same at a terminal, until the verdict is on the screen", median(own), median(other), 1.0);
    let proxy = lab.delay_proxy(ROUND_TRIP);
    let delayed = median((0..9).map(|_| time(explain().via(proxy.endpoint()))).collect());
    table.beside("the same with 50 ms round trips, beside one round trip", delayed, ROUND_TRIP, 15.0);
    table.hold(&lab, &target);
}

pub fn claims(table: &mut Table) {
    let lab = lab();
    node(&lab, "worker", "True");
    let [few, many] = [300, 3000].map(|count| {
        let namespace = lab.namespace("claims");
        in_parallel(0..count, |number| {
            let (name, size, modes) = (format!("{namespace}-{number}"), json!({"storage": "1Gi"}), ["ReadWriteOnce"]);
            let (metadata, spec) = (json!({"name": name, "namespace": namespace}), json!({"accessModes": modes, "volumeName": name, "resources": {"requests": size}}));
            let claim = lab.create(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}));
            let disk = json!({"driver": "disk.test", "volumeHandle": name});
            let spec = json!({"accessModes": modes, "capacity": size, "persistentVolumeReclaimPolicy": "Delete", "csi": disk, "claimRef": metadata});
            lab.create(json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}));
            let mut user = pod(&namespace, &name, "worker");
            user["spec"]["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
            lab.create(user);
            lab.delete(claim);
        });
        let line = format!("pvc --all -n {namespace} --dry-run");
        let seconds = (0..5).map(|_| std::time::Duration::from_secs_f64(usage(&lab, &line, "are protected").processor_seconds));
        (median(seconds.collect()), line)
    });
    table.beside("3,000 deleted claims with a pod each, beside 300: processor time", many.0, few.0, 12.0);
    table.row("the same: requests", String::new(), requests(&lab, &many.1), 100.0);
    table.hold(&lab, &many.1);
}

pub fn dead_nodes(table: &mut Table) {
    let lab = lab();
    let namespace = lab.namespace("pods");
    in_parallel(0..500, |number| node(&lab, &format!("dead-{number}"), "Unknown"));
    in_parallel(0..5000, |number| {
        drop(lab.delete(lab.create(pod(&namespace, &format!("pod-{number}"), &format!("dead-{}", number % 500)))))
    });
    let line = format!("pods --all -n {namespace} --dry-run");
    let took = usage(&lab, &line, "5000 stuck").time;
    table.row("5,000 pods on 500 dead nodes: requests", format!("{took:.1?}"), requests(&lab, &line), 100.0);
    table.hold(&lab, &line);
}

pub fn full_namespace(table: &mut Table) {
    let lab = lab();
    let (crd, namespace) = (&crds(&lab, 1)[0], lab.namespace("full"));
    create_stuck(&lab, crd, &namespace, 10_000);
    lab.delete(format!("/api/v1/namespaces/{namespace}"));
    let line = format!("ns {namespace} --dry-run");
    let used = usage(&lab, &line, "has been stuck");
    table.row("a namespace with 10,000 stuck objects: MiB", format!("{:.1?}", used.time), used.mebibytes, 100.0);
    table.hold(&lab, &line);
}
