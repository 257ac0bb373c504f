//! Measures the plugin beside kubectl on a real control plane: `cargo bench [-- ROW...]`.
//!
//! The rows are `service`, `latency`, `namespace`, `release`, `forecast`, `rescue`, `files`, `inventory`, `busy`, `claims`, `nodes`, `memory` and `scale`.
//! It fails if a target is missed.

#[path = "../support/mod.rs"]
mod support;

mod crowds;
mod files;
mod inventory;
mod measure;

use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};

use measure::{Usage, median, time, time_until, usage};
use support::{Crd, Invocation, Lab};

const ROUND_TRIP: Duration = Duration::from_millis(50);
const WRITERS: usize = 16;

type Row = (&'static str, fn(&mut Table));

struct Table {
    wanted: Vec<String>,
    has_missed: bool,
}

impl Table {
    fn wants(&self, rows: &[&str]) -> bool {
        self.wanted.is_empty() || rows.iter().any(|row| self.wanted.iter().any(|wanted| wanted == row))
    }

    fn row(&mut self, work: &str, figures: String, result: f64, at_most: f64) {
        self.has_missed |= result > at_most;
        println!("| {work} | {figures} | {result:.3} | {at_most} |{}", if result > at_most { " MISSED" } else { "" });
    }

    /// With `UNSTICK_HOLD` set to a file, keeps the cluster for a profiler until that file is removed.
    fn hold(&self, lab: &Lab, arguments: &str) {
        let Some(file) = std::env::var_os("UNSTICK_HOLD") else { return };
        std::fs::write(&file, format!("{arguments} --kubeconfig {}\n", lab.file("admin.kubeconfig").display()))
            .unwrap();
        while std::fs::exists(&file).unwrap() {
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    fn beside(&mut self, work: &str, own: Duration, other: Duration, at_most: f64) {
        self.row(work, format!("{own:.1?} beside {other:.1?}"), own.div_duration_f64(other), at_most);
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(command) = arguments.strip_prefix(&[measure::FLAG.to_owned()]) {
        return measure::run_child(command);
    }
    let mut table =
        Table { wanted: arguments.into_iter().filter(|it| !it.starts_with('-')).collect(), has_missed: false };
    println!("| Work | Measured | Result | At most |\n|---|---|---|---|");
    if table.wants(&["service", "latency"]) {
        one_service(&mut table);
    }
    if table.wants(&["namespace", "release"]) {
        a_thousand_objects(&mut table);
    }
    if table.wants(&["forecast"]) {
        a_manifest(&mut table);
    }
    if table.wants(&["rescue"]) {
        first_write_of_a_rescue(&mut table);
    }
    let crowds: [Row; 6] = [
        ("files", files::large_inputs),
        ("inventory", inventory::an_application),
        ("busy", crowds::one_among_many),
        ("claims", crowds::claims),
        ("nodes", crowds::dead_nodes),
        ("memory", crowds::full_namespace),
    ];
    for (name, measure) in crowds {
        if table.wants(&[name]) {
            measure(&mut table);
        }
    }
    if table.wants(&["scale"]) {
        whole_cluster(&mut table);
    }
    if table.has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn in_parallel(numbers: std::ops::Range<usize>, work: impl Fn(usize) + Sync) {
    std::thread::scope(|scope| {
        for writer in 0..WRITERS {
            let (numbers, work) = (numbers.clone(), &work);
            scope.spawn(move || numbers.skip(writer).step_by(WRITERS).for_each(work));
        }
    });
}

fn warn(lab: &Lab, object: &Value, reason: &str, message: &str) {
    let metadata = &object["metadata"];
    let about = json!({"kind": object["kind"], "namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]});
    let name = json!({"generateName": "event-", "namespace": metadata["namespace"]});
    lab.create(json!({"apiVersion": "v1", "kind": "Event", "metadata": name, "involvedObject": about, "type": "Warning", "reason": reason, "message": message}));
}

/// kubectl gets one discovery cache for all its runs, as it has on a user's machine.
fn shell(lab: &Lab, line: &str) -> Invocation {
    lab.bash(line).as_user(&lab.user("admin")).env("KUBECACHEDIR", lab.file("kubectl-cache")).later("20m")
}

fn plugin(lab: &Lab, arguments: &str) -> Invocation {
    lab.unstick(arguments).as_user(&lab.user("admin")).later("20m")
}

fn one_service(table: &mut Table) {
    let lab = Lab::own();
    let metadata =
        json!({"name": "web", "namespace": "default", "finalizers": ["service.kubernetes.io/load-balancer-cleanup"]});
    let service = lab.create(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}}));
    lab.delete(&service);
    let error = "failed to delete load balancer: LinkedAuthorizationFailed: The client 'c' does not have permission to perform action \
                 'Microsoft.Network/virtualNetworks/subnets/join/action' on the linked scope(s) '/subscriptions/s/subnets/apps'";
    warn(&lab, &service, "SyncLoadBalancerFailed", error);

    let explain = || plugin(&lab, "svc web --dry-run");
    let describe = || {
        lab.command("kubectl")
            .args(["describe", "svc", "web"])
            .as_user(&lab.user("admin"))
            .env("KUBECACHEDIR", lab.file("kubectl-cache"))
    };
    let (own, other): (Vec<Duration>, Vec<Duration>) = (0..31).map(|_| (time(explain()), time(describe()))).unzip();
    table.beside("explain one Service, beside `kubectl describe svc`", median(own), median(other), 0.33);

    let proxy = lab.delay_proxy(ROUND_TRIP);
    let delayed = median((0..11).map(|_| time(explain().via(proxy.endpoint()))).collect());
    table.beside("the same with 50 ms round trips, beside one round trip", delayed, ROUND_TRIP, 8.0);
}

/// At a terminal, from the start of the process until it says that the volume is retained.
fn first_write_of_a_rescue(table: &mut Table) {
    let lab = Lab::options().without_controller_manager().start();
    let round_trip = 4 * ROUND_TRIP;
    let proxy = lab.delay_proxy(round_trip);
    let run = |_| {
        let namespace = lab.namespace("rescue");
        lab.delete(&lab.disk(json!({"name": "data", "namespace": namespace}), "Delete").claim);
        let rescue = plugin(&lab, &format!("pvc data -n {namespace} --rescue")).via(proxy.endpoint());
        let (time, mut terminal) = time_until(rescue, "Done: Set");
        terminal.ctrl_c().wait();
        time
    };
    let work = "retain a deleted claim's volume with 200 ms round trips, beside one round trip";
    table.beside(work, median((0..5).map(run).collect()), round_trip, 6.0);
}

fn crds(lab: &Lab, count: usize) -> Vec<Crd> {
    (0..count).map(|number| lab.crd(&format!("group{}.bench.test", number / 10), &format!("Kind{number}x"))).collect()
}

fn create_stuck(lab: &Lab, crd: &Crd, namespace: &str, count: usize) {
    in_parallel(0..count, |number| {
        let mut object = crd.object(
            json!({"name": format!("stuck-{number}"), "namespace": namespace, "finalizers": ["bench.test/cleanup"]}),
        );
        let failing = json!({"type": "Synced", "status": "False", "message": format!("cannot delete bucket {number}: access denied")});
        object["status"] = json!({"conditions": [failing]});
        lab.delete(lab.create(object));
    });
}

fn a_thousand_objects(table: &mut Table) {
    // A namespace controller that keeps retrying would take its share of the machine from both sides, unevenly.
    let lab = Lab::options().without_controller_manager().start();
    let crd = &crds(&lab, 100)[0];
    let [dying, ours, theirs] = ["dying", "ours", "theirs"].map(|prefix| lab.namespace(prefix));
    for namespace in [&dying, &ours, &theirs] {
        create_stuck(&lab, crd, namespace, 1000);
    }
    lab.delete(format!("/api/v1/namespaces/{dying}"));

    let survey = format!(
        "kubectl api-resources --verbs=list --namespaced -o name | xargs -n 1 kubectl get --show-kind --ignore-not-found -n {dying}"
    );
    let other = median((0..3).map(|_| time(shell(&lab, &survey))).collect());
    let own = median((0..9).map(|_| time(plugin(&lab, &format!("ns {dying} --dry-run")))).collect());
    table.beside(
        "explain a namespace with 1,000 stuck objects, 100 CRDs, beside `api-resources` and `xargs kubectl get`",
        own,
        other,
        0.03,
    );
    table.hold(&lab, &format!("ns {dying} --dry-run"));

    if table.wants(&["release"]) {
        let patch = format!(
            r#"kubectl patch {} stuck-$n -n {theirs} --type=merge -p '{{"metadata":{{"finalizers":null}}}}'"#,
            crd.name
        );
        let other = time(shell(&lab, &format!("for n in $(seq 0 999); do {patch}; done")));
        let own = time(plugin(&lab, &format!("{} --all -n {ours} --yes", crd.name)));
        table.beside("release 1,000 objects, beside a loop of `kubectl patch`", own, other, 0.03);
    }
}

/// One of an application's objects, of five kinds in turn. `finalizers` are for its custom resources.
fn part(crds: &[Crd], namespace: &str, number: usize, finalizers: &[&str]) -> Value {
    let (name, labels) = (format!("{namespace}-{number}"), json!({"app": format!("part-{number}")}));
    let metadata = json!({"name": name, "namespace": namespace});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}});
    match number % 5 {
        0 => {
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"selector": {"matchLabels": labels}, "template": pod}})
        }
        1 => json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"clusterIP": "None"}}),
        2 => json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}),
        3 => json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": name}}),
        _ => crds[number / 5 % crds.len()]
            .object(json!({"name": name, "namespace": namespace, "finalizers": finalizers})),
    }
}

fn a_manifest(table: &mut Table) {
    let lab = Lab::options().without_controller_manager().start();
    let (crds, namespace) = (crds(&lab, 20), lab.namespace("app"));
    let object = |number: usize| part(&crds, &namespace, number, &["bench.test/cleanup"]);
    in_parallel(0..500, |number| drop(lab.create(object(number))));
    let manifest = lab.file("app.yaml");
    std::fs::write(&manifest, (0..500).map(|number| format!("---\n{}\n", object(number))).collect::<String>()).unwrap();
    let run = |program: &str| time(shell(&lab, &format!("{program} -f {}", manifest.display())));
    let (own, other) = (0..7).map(|_| (run("kubectl-unstick --forecast"), run("kubectl get"))).unzip();
    table.beside("forecast a manifest of 500 objects, beside `kubectl get -f`", median(own), median(other), 1.0);
}

fn whole_cluster(table: &mut Table) {
    let lab = Lab::options().without_controller_manager().start();
    let crds = crds(&lab, 300);
    let namespaces: Vec<String> = (0..20).map(|_| lab.namespace("team")).collect();
    create_stuck(&lab, &crds[0], &namespaces[0], 100);
    let grow = |numbers: std::ops::Range<usize>| -> Usage {
        // A third are of one type, so that some lists run to many pages.
        in_parallel(numbers, |number| {
            let metadata = json!({"name": format!("object-{number}"), "namespace": namespaces[number % 20], "labels": {"app": "bench"}});
            lab.create(crds[if number % 3 == 0 { 1 } else { number / 3 % 300 }].object(metadata));
        });
        let mut runs: Vec<Usage> = (0..3).map(|_| usage(&lab, "-A", "been stuck")).collect();
        runs.sort_by_key(|run| run.time);
        Usage { mebibytes: runs.iter().map(|run| run.mebibytes).fold(0.0, f64::max), ..runs[1] }
    };
    let small = grow(100..30_000);
    table.row("`-A` over 30,000 objects and 300 CRDs: MiB", format!("{:.1?}", small.time), small.mebibytes, 64.0);
    let large = grow(30_000..300_000);
    let [more, less] = [&large, &small].map(|usage| Duration::from_secs_f64(usage.processor_seconds));
    let work = format!("`-A` over 300,000 objects, in {:.1?}: the plugin's own processor time", large.time);
    table.beside(&work, more, less, 10.0);
    table.row(
        "the same: memory",
        format!("{:.1} MiB beside {:.1} MiB", large.mebibytes, small.mebibytes),
        large.mebibytes / small.mebibytes,
        1.5,
    );
}
