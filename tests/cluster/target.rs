//! Naming an object, and the answers for one that is absent or not being deleted.

use serde_json::json;

use crate::stage::{FINALIZER, OLD, config_map};
use crate::support::{Fault, Lab};

#[test]
fn it_resolves_a_type_exactly_when_kubectl_does() {
    let lab = Lab::shared();
    let namespace = lab.namespace("target");
    crate::service::load_balancer(&lab, &namespace);
    let crd = lab.crd("names.test", "Gadget");
    lab.create(crd.object(json!({"name": "web", "namespace": namespace})));
    for word in [
        "svc",
        "Service",
        "SERVICES",
        "svc.v1.",
        "SVC",
        "services.v1",
        "gadget",
        "gadgets.names",
        "Gadget.v1.names.test",
        "gadgets.other",
    ] {
        let arguments = format!("{word}/web -n {namespace} -o json");
        let kubectl = lab.command("kubectl").arg("get").args(arguments.split(' ')).run();
        let plugin = lab.unstick(&format!("{arguments} --dry-run")).run();
        plugin.assert_code(kubectl.code);
        if kubectl.code == 0 {
            plugin.assert_json("/items/0/object/uid", kubectl.json()["metadata"]["uid"].clone());
        }
    }
}

#[test]
fn a_typo_gets_a_suggestion_and_never_looks_like_success() {
    let lab = Lab::shared();
    let (namespace, other) = (lab.namespace("target"), lab.namespace("target"));
    let name = crate::support::unique("settings");
    lab.create(config_map(&namespace, &name, &[]));
    lab.unstick("servcie web").run().assert_code(1).assert_stderr("Did you mean service");
    lab.unstick(&format!("cm {name}x -n {namespace}"))
        .run()
        .assert_code(1)
        .assert_stdout(&format!("Did you mean {name}?"));
    lab.unstick(&format!("cm {name} -n {other}")).run().assert_code(1).assert_stdout(&format!("Try -n {namespace}"));
    let ignored = lab.unstick(&format!("cm {name} -n {other} --ignore-not-found -o json")).run();
    ignored.assert_code(0).assert_json("/items/0/verdict", "not-found");
}

#[test]
fn a_wrong_command_line_is_a_usage_error_before_any_request() {
    let lab = Lab::shared();
    for arguments in [
        "pod/a b",
        "pod a/b",
        "a/b/c",
        "--all",
        "pod a --all",
        "pod a -A",
        "pod a --allow everything",
        "pod a --timeout soon",
        "pod -l=",
    ] {
        assert!(lab.unstick(arguments).run().assert_code(2).requests().is_empty());
    }
}

#[test]
fn an_object_that_nobody_deleted_is_explained_and_never_touched() {
    let lab = Lab::shared();
    let namespace = lab.namespace("target");
    lab.create(config_map(&namespace, "settings", &[FINALIZER]));
    for flags in ["", &format!("--finalizer {FINALIZER}")] {
        let run = lab.unstick(&format!("cm settings -n {namespace} --yes --allow data-loss,interrupt {flags}")).run();
        run.assert_code(0)
            .assert_stdout("is not being deleted")
            .assert_stdout("what would hold a deletion")
            .assert_stdout(FINALIZER);
        assert!(run.requests().iter().all(|request| request.is_read()));
    }
}

/// No request leaves an object with a deletion timestamp and no lock, so the proxy shows the plugin one.
#[test]
fn a_half_finished_deletion_is_completed_without_risk() {
    let lab = Lab::shared();
    let namespace = lab.namespace("target");
    let object = lab.create(config_map(&namespace, "settings", &[]));
    let proxy = lab.fault_proxy(|request| match request.path().ends_with("/settings") && request.method == "GET" {
        true => Fault::rewrite(|object| object["metadata"]["deletionTimestamp"] = crate::stage::time_in(0).into()),
        false => Fault::Pass,
    });
    let run = lab.unstick(&format!("cm settings -n {namespace} --yes -o json")).later(OLD).via(proxy.endpoint()).run();
    run.assert_code(0)
        .assert_json("/items/0/blockers/0/cause", "half-finished")
        .assert_json("/items/0/steps/0/risks", json!([]));
    assert!(!lab.exists(&object));
}

#[test]
fn the_help_has_the_forms_and_examples() {
    Lab::shared()
        .unstick("--help")
        .run()
        .assert_code(0)
        .assert_stdout("Usage: kubectl unstick")
        .assert_stdout("Examples:");
}
