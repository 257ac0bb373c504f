//! The Events that tell the rest of the team what was written, and by whom.

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, config_map};
use crate::support::{Fault, Lab, eventually, unique};

fn trail(lab: &Lab, object: &Value) -> Vec<Value> {
    let uid = object["metadata"]["uid"].as_str().unwrap();
    let all = lab.get(format!("/apis/events.k8s.io/v1/events?fieldSelector=regarding.uid%3D{uid}"));
    all["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["reportingController"] == "kubectl-unstick")
        .cloned()
        .collect()
}

#[track_caller]
fn only_event(lab: &Lab, object: &Value) -> Value {
    let mut all = trail(lab, object);
    assert_eq!(all.len(), 1, "{all:#?}");
    all.remove(0)
}

#[test]
fn an_event_says_who_did_what_and_what_leaked_also_for_a_tenant() {
    let lab = Lab::shared();
    let namespace = lab.namespace("trail");
    for user in [lab.privileged_user(), lab.tenant(&[&namespace])] {
        let metadata = json!({"namespace": namespace, "name": unique("web"), "finalizers": ["trail.test/hold"]});
        let spec = json!({"type": "LoadBalancer", "ports": [{"port": 80}]});
        let web = lab.stuck(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}));
        lab.patch_status(&web, json!({"loadBalancer": {"ingress": [{"ip": "203.0.113.7"}]}}));
        lab.unstick_old(&web, "--dry-run").as_user(&user).run().assert_no_writes();
        lab.unstick_old(&web, "--yes").as_user(&user).env("USER", "sam").run().assert_code(0);
        let event = only_event(&lab, &web);
        let who = if lab.minor_version() >= 28 { &user.name } else { "lab" };
        for fact in [who, "sam", "trail.test/hold", "203.0.113.7", "Why: its controller"] {
            assert!(event["note"].as_str().unwrap().contains(fact), "{fact}: {event:#}");
        }
        assert_eq!(event["metadata"]["namespace"], namespace);
    }
}

#[test]
fn the_event_outlives_a_terminating_namespace() {
    let lab = Lab::shared();
    let (namespace, held) = lab.held();
    let metadata = json!({"name": format!("a:B_{}", "c".repeat(240)), "finalizers": [FINALIZER]});
    let role =
        lab.stuck(json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": metadata}));
    lab.delete(format!("/api/v1/namespaces/{namespace}"));
    let probe = || lab.try_create(config_map(&namespace, &unique("probe"), &[]));
    eventually("the namespace takes nothing new", || probe().is_err());
    for object in [&held, &role] {
        lab.unstick_old(object, "--yes").run().assert_code(0);
        let event = only_event(&lab, object);
        assert_eq!(event["metadata"]["namespace"], "default");
        assert_eq!(event["regarding"]["namespace"], object["metadata"]["namespace"]);
    }
}

#[test]
fn an_event_that_fails_or_hangs_fails_nothing() {
    let lab = Lab::shared();
    for fault in
        [|| Fault::status(403, "Forbidden", "no"), || Fault::status(500, "InternalError", "no"), || Fault::Hang]
    {
        let (_, held) = lab.held();
        let proxy = lab.fault_proxy(move |it| match it.method == "POST" && it.path().ends_with("/events") {
            true => fault(),
            false => Fault::Pass,
        });
        let run = lab.unstick_old(&held, "--yes --request-timeout 1h").via(proxy.endpoint()).run();
        run.assert_code(0).assert_stdout("is gone").assert_stderr("no Event");
    }
}

#[test]
fn a_rescue_leaves_events_and_none_of_them_becomes_evidence() {
    let lab = Lab::shared();
    let namespace = lab.namespace("trail");
    let disk = lab.disk(json!({"namespace": namespace, "name": "data", "finalizers": [FINALIZER]}), "Delete");
    lab.delete(&disk.claim);
    lab.unstick_old(&disk.claim, "--rescue --yes").run().assert_code(0);
    assert!(only_event(&lab, &disk.volume)["note"].as_str().unwrap().contains("Retain"));
    assert!(only_event(&lab, &lab.get(&disk.claim))["note"].as_str().unwrap().contains("again"));

    let held = lab.stuck(config_map(&namespace, "held", &["kubectl.test/unstick", FINALIZER]));
    let look = || lab.unstick(&format!("cm held -n {namespace} --dry-run -o json")).later(OLD).run().json();
    let before = look()["items"][0]["blockers"][0].take();
    lab.unstick_old(&held, &format!("--yes --finalizer {FINALIZER}")).run().assert_code(0);
    only_event(&lab, &held);
    assert_eq!(look()["items"][0]["blockers"][0], before);
}
