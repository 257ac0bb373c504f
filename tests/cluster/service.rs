//! A LoadBalancer Service held by its cleanup finalizer: the main job, end to end.

use serde_json::{Value, json};

use crate::stage::{OLD, OLD_SECONDS, time_in, with};
use crate::support::{Fault, Lab};

const CLEANUP: &str = "service.kubernetes.io/load-balancer-cleanup";
const SUBNET: &str =
    "/subscriptions/1/resourceGroups/net/providers/Microsoft.Network/virtualNetworks/main/subnets/apps";

pub fn load_balancer(lab: &Lab, namespace: &str) -> Value {
    let service = lab.create(json!({
        "apiVersion": "v1", "kind": "Service",
        "metadata": {"name": "web", "namespace": namespace, "finalizers": [CLEANUP]},
        "spec": {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": false, "ports": [{"port": 80}]},
    }));
    lab.patch_status(&service, json!({"loadBalancer": {"ingress": [{"ip": "203.0.113.7"}]}}));
    lab.delete(&service);
    service
}

fn refused_by_azure(lab: &Lab, namespace: &str) -> Value {
    let service = load_balancer(lab, namespace);
    let message = format!(
        "Error syncing load balancer: failed to delete load balancer: Code=\"LinkedAuthorizationFailed\" Message=\"The client \
         'c0ffee' with object id 'decaf' has permission to perform action 'Microsoft.Network/loadBalancers/write' on scope \
         '/subscriptions/1/lb'; however, it does not have permission to perform action \
         'Microsoft.Network/virtualNetworks/subnets/join/action' on the linked scope(s) '{SUBNET}' or they are invalid.\""
    );
    lab.event(&service, "Decoy", "an old warning about something else", json!({"lastTimestamp": time_in(-3000)}));
    lab.event(
        &service,
        "SyncLoadBalancerFailed",
        &message,
        json!({"source": {"component": "service-controller"}, "count": 212, "lastTimestamp": time_in(OLD_SECONDS - 150)}),
    );
    service
}

#[test]
fn explains_the_azure_error_and_releases_the_service_through_kubectl() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    let service = refused_by_azure(&lab, &namespace);
    let run = lab.unstick(&format!("svc web -n {namespace} --yes")).later(OLD).through_kubectl().run();
    run.assert_code(0);
    let stable = run
        .stdout
        .replace(&namespace, "shop")
        .replace(service["metadata"]["uid"].as_str().unwrap(), "UID")
        .replace(run.backup_files()[0].parent().unwrap().to_str().unwrap(), "FOLDER");
    insta::assert_snapshot!(stable);
    assert!(!lab.exists(&service));
    assert_eq!(run.writes().len(), 1);
}

#[test]
fn the_report_has_the_contracted_fields() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    let service = refused_by_azure(&lab, &namespace);
    let run = lab.unstick(&format!("svc web -n {namespace} --dry-run -o json")).later(OLD).run();
    run.assert_code(0).assert_no_writes();
    run.assert_json("/apiVersion", "unstick/v1").assert_json("/kind", "Report").assert_json("/context", "lab");
    let object = json!({"apiVersion": "v1", "kind": "Service", "namespace": namespace, "name": "web", "uid": service["metadata"]["uid"]});
    run.assert_json("/items/0/object", object)
        .assert_json("/items/0/verdict", "stuck")
        .assert_json("/items/0/gone", false);
    run.assert_json("/items/0/blockers/0/cause", "finalizer");
    run.assert_json("/items/0/steps/0/action", "remove-finalizer").assert_json("/items/0/steps/0/status", "planned");
    run.assert_json("/items/0/steps/0/risks", json!(["leak"]));
    run.assert_json("/items/0/leftovers", json!([{"what": "load balancer", "id": "203.0.113.7"}]));
    run.assert_json("/items/0/unchecked", json!([])).assert_never_says("Decoy");
    assert_eq!(run.stderr, "");
    crate::support::schema::assert_valid(&run.json());

    let yaml = lab.unstick(&format!("svc web -n {namespace} --dry-run -o yaml")).later(OLD).run();
    let parsed: Value = serde_saphyr::from_str(&yaml.stdout).unwrap();
    assert_eq!(parsed["items"][0]["steps"], run.json()["items"][0]["steps"]);

    let done = lab.unstick(&format!("svc web -n {namespace} --yes -o json")).later(OLD).run();
    done.assert_code(0).assert_json("/items/0/gone", true).assert_json("/items/0/steps/0/status", "done");
    done.assert_stderr("May stay behind: load balancer 203.0.113.7");
    crate::support::schema::assert_valid(&done.json());
}

#[test]
fn a_young_deletion_is_progressing_and_interrupting_it_needs_consent() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    let service = load_balancer(&lab, &namespace);
    lab.event(&service, "DeletingLoadBalancer", "Deleting load balancer", json!({"type": "Normal"}));
    let unstick = |flags: &str| lab.unstick(&format!("svc web -n {namespace} {flags}")).later("1m").run();
    unstick("--dry-run -o json")
        .assert_json("/items/0/verdict", "progressing")
        .assert_json("/items/0/steps/0/risks", json!(["leak", "interrupt"]));
    unstick("--yes")
        .assert_code(3)
        .assert_stdout("so far, stuck in")
        .assert_stdout("--allow interrupt")
        .assert_no_writes();
    unstick("--yes --allow interrupt").assert_code(0);
    assert!(!lab.exists(&service));
}

#[test]
fn it_waits_for_a_silent_young_deletion_to_turn_stuck_and_carries_on() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    let service = load_balancer(&lab, &namespace);
    let run = lab.unstick(&format!("svc web -n {namespace} --yes")).later("5s").run();
    run.assert_code(0)
        .assert_stdout("service/web has been stuck")
        .assert_stdout("service/web is gone")
        .assert_never_says("interrupt");
    assert!(!lab.exists(&service));
}

#[test]
fn a_controller_that_finishes_while_it_waits_needs_no_write() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    let service = load_balancer(&lab, &namespace);
    lab.event(&service, "DeletingLoadBalancer", "Deleting load balancer", json!({"type": "Normal"}));
    let running = lab.unstick(&format!("svc web -n {namespace} --yes --timeout 15m")).spawn();
    running.expect("Waiting for service/web to go");
    lab.merge_patch(&service, json!({"metadata": {"finalizers": []}}));
    running.wait().assert_code(0).assert_stdout("service/web is gone").assert_no_writes();
}

#[test]
fn a_chart_that_hard_codes_the_finalizer_is_named() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    let service = json!({"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 80}]}});
    let annotations = json!({"meta.helm.sh/release-name": "aqua"});
    let service = with(
        service,
        json!({"metadata": {"name": "web", "namespace": namespace, "finalizers": [CLEANUP], "annotations": annotations}}),
    );
    lab.request("POST", &format!("/api/v1/namespaces/{namespace}/services?fieldManager=helm"), &[], Some(&service))
        .unwrap();
    lab.delete(&service);
    let run = lab.unstick(&format!("svc web -n {namespace} --dry-run")).later(OLD).run();
    run.assert_stdout("it came with the chart")
        .assert_stdout("Helm release aqua, which no longer exists")
        .assert_stdout("[leak]");
}

#[test]
fn the_requests_for_one_service_do_not_grow_with_other_namespaces() {
    let lab = Lab::options().without_controller_manager().start();
    refused_by_azure(&lab, "default");
    let requests = || {
        let run = lab.unstick("svc web --dry-run").run();
        run.assert_code(0).assert_stdout("Azure refuses");
        // Without aggregated discovery, each API group costs a request, as it does for kubectl.
        let mut uris: Vec<String> = run
            .requests()
            .into_iter()
            .filter(|it| !it.resource.is_empty() || lab.minor_version() >= 27)
            .map(|it| it.uri)
            .collect();
        uris.sort();
        uris
    };
    let before = requests();
    assert!(before.len() <= 13 && before.windows(2).all(|pair| pair[0] != pair[1]), "{before:#?}");
    for number in 0..600 {
        let name = format!("filler-{number}");
        lab.create(json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name, "namespace": "kube-system"}}));
        lab.create(crate::stage::pod("kube-system", &name, ""));
    }
    assert_eq!(requests(), before);
}

#[test]
fn a_dry_run_has_the_risks_of_the_real_run() {
    let lab = Lab::shared_without_controllers();
    let (crd, namespace) = (lab.crd("edge.test", "EndpointGroup"), lab.namespace("shop"));
    let finalizers = ["acme.test/cleanup"];
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": namespace, "finalizers": finalizers}});
    let owners =
        [("svc web".to_owned(), load_balancer(&lab, &namespace)), (format!("node {namespace}"), lab.stuck(node))];
    for (number, (target, owner)) in owners.iter().enumerate() {
        let below = |it: &Value| {
            let reference = json!({"apiVersion": it["apiVersion"], "kind": it["kind"], "name": it["metadata"]["name"], "uid": it["metadata"]["uid"]});
            json!({"name": format!("part-{number}"), "namespace": namespace, "ownerReferences": [reference]})
        };
        let between = lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": below(owner)}));
        lab.create(crd.object(with(below(&between), json!({"finalizers": finalizers}))));
        for flag in ["--dry-run", "--yes"] {
            let run = lab.unstick(&format!("{target} -n {namespace} {flag} -o json")).later(OLD).run();
            run.assert_json("/items/0/steps/0/risks", json!(["leak", "data-loss"])).assert_no_writes();
        }
    }
}

#[test]
fn a_terminal_has_the_verdict_while_the_price_is_still_being_worked_out() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shop");
    refused_by_azure(&lab, &namespace);
    let proxy =
        lab.fault_proxy(|it| if it.path().ends_with("/persistentvolumeclaims") { Fault::Hang } else { Fault::Pass });
    let mut terminal = lab.unstick(&format!("svc web -n {namespace}")).later(OLD).via(proxy.endpoint()).pty();
    terminal.expect("service/web is stuck: Azure refuses to delete its load balancer.");
    terminal.ctrl_c().wait().assert_never_says("[leak]").assert_no_writes();
}
