//! Chains in which the danger is not on the branch that comes first, or cannot be seen at all.

use serde_json::json;

use crate::chain::*;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Fault, Lab};

#[test]
fn while_pods_cannot_be_listed_nothing_else_in_a_namespace_is_deleted() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("blind");
    lab.create(pod(&namespace, "web", "worker"));
    lab.create(config_map(&namespace, "settings", &[]));
    lab.delete(namespace_path(&namespace));
    let proxy = lab.fault_proxy(|request| match request.path().ends_with("/pods") {
        true => Fault::status(403, "Forbidden", "pods is forbidden"),
        false => Fault::Pass,
    });
    let run = lab.unstick(&format!("ns {namespace} --yes")).later(OLD).via(proxy.endpoint()).run();
    run.assert_code(3).assert_no_writes().assert_stdout("unknown state");
}

#[test]
fn a_recreated_child_does_not_hide_a_protected_one() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("late");
    let owner = lab.create(config_map(&namespace, "owner", &[]));
    let owned = json!({"metadata": {"ownerReferences": owned_by(&owner)}});
    lab.stuck(with(claim(&namespace, "data"), owned.clone()));
    lab.create(pod_using(&namespace, "database", "worker", "data"));
    let deleted = lab.delete_with_propagation(&owner, "Foreground");
    let began = deleted["metadata"]["deletionTimestamp"].as_str().unwrap().to_owned();
    crate::support::eventually("a second has passed", || crate::stage::time_in(0) > began);
    lab.create(with(config_map(&namespace, "late", &[]), owned));

    let run = lab.unstick(&format!("cm owner -n {namespace} --yes")).later(OLD).run();
    run.assert_code(3).assert_no_writes().assert_stdout("keeps recreating").assert_stdout("pod/database");
}

#[test]
fn deleting_a_job_for_its_namespace_does_not_orphan_its_pods() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("jobs");
    let template = json!({"spec": with(pod("", "", "")["spec"].take(), json!({"restartPolicy": "Never"}))});
    let metadata = json!({"name": "report", "namespace": namespace});
    let job = lab
        .create(json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": template}}));
    lab.delete(namespace_path(&namespace));
    lab.unstick(&format!("ns {namespace} --yes")).later(OLD).run().assert_code(0);
    assert!(!lab.exists(&job));
}

#[test]
fn a_proxys_own_404_does_not_pass_for_a_removed_type() {
    let lab = Lab::shared();
    let namespace = lab.namespace("lost");
    let object =
        lab.crd("lost.test", "Parcel").object(json!({"name": "a", "namespace": namespace, "finalizers": [FINALIZER]}));
    let object = lab.stuck(object);
    let mut is_lost = false;
    let proxy = lab.fault_proxy(move |request| {
        is_lost |= request.is_write();
        if is_lost { Fault::text(404, "404 page not found\n") } else { Fault::Pass }
    });
    let run =
        lab.unstick(&format!("parcel a -n {namespace} --yes --timeout 1s")).later(OLD).via(proxy.endpoint()).run();
    run.assert_code(1).assert_never_says("is gone");
    assert!(lab.exists(&object));
}
