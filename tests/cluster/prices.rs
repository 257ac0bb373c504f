//! What a write sets off, with disks that are really wiped.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Disk, Fault, Lab, eventually, unique};

fn owned_disk(lab: &Lab, namespace: &str, owner: &Value, policy: &str) -> Disk {
    lab.disk(json!({"namespace": namespace, "name": "data", "ownerReferences": owned_by(owner)}), policy)
}

/// A stuck ConfigMap `owner`, and the disk that it owns.
fn stuck_owner(lab: &Lab, policy: &str) -> (String, Disk) {
    let ns = lab.namespace("owner");
    let disk = owned_disk(lab, &ns, &lab.stuck(config_map(&ns, "owner", &[FINALIZER])), policy);
    (format!("cm owner -n {ns}"), disk)
}

#[test]
fn an_owned_disk_is_wiped_only_with_consent_and_the_receipt_says_so() {
    let lab = Lab::shared();
    let (target, disk) = stuck_owner(&lab, "Delete");
    needs_allow(&lab, &target, "data-loss");
    assert!(disk.has_data());

    let run = releases(&lab, &format!("{target} --allow data-loss"), &["patch configmaps owner"]);
    eventually("the disk is wiped", || !disk.has_data());
    let receipt = run.backup_files().into_iter().find(|path| path.ends_with("receipt.json")).unwrap();
    let receipt: Value = serde_json::from_slice(&std::fs::read(receipt).unwrap()).unwrap();
    let harm =
        receipt["steps"][0]["harms"].as_array().unwrap().iter().find(|it| it["kind"] == "destroys-disk").unwrap();
    assert_eq!(
        (&harm["risk"], &harm["disks"]),
        (&json!("data-loss"), &json!([disk.volume["spec"]["hostPath"]["path"]]))
    );
}

#[test]
fn a_retained_disk_does_not_stand_in_the_way() {
    let lab = Lab::shared();
    let (target, disk) = stuck_owner(&lab, "Retain");
    releases(&lab, &target, &["patch configmaps owner"]).assert_stdout("then deletes pvc/data");
    eventually("the volume is released", || lab.get(&disk.volume)["status"]["phase"] == "Released");
    assert!(disk.has_data());
}

#[test]
fn a_disk_costs_the_same_through_the_crd_of_its_owner() {
    let lab = Lab::shared();
    let (ns, crd) = (lab.namespace("route"), lab.crd(&format!("{}.test", unique("acme")), "Database"));
    let owner = lab.create(crd.object(json!({"namespace": ns, "name": "orders", "finalizers": [FINALIZER]})));
    let disk = owned_disk(&lab, &ns, &owner, "Delete");
    lab.delete(&crd.definition);
    wait_until_deleting(&lab, &owner);
    for target in [format!("crd {}", crd.name), format!("{} orders -n {ns}", crd.name)] {
        explain(&lab, &target).is("stuck", &["remove-finalizer orders [leak,data-loss]"]).says(name_of(&disk.volume));
        needs_allow(&lab, &target, "data-loss");
    }
    assert!(disk.has_data());
}

#[test]
fn the_last_pod_of_a_namespace_answers_for_its_disks_unless_the_namespace_is_named() {
    let lab = Lab::shared();
    let ns = lab.namespace("last");
    let disk = lab.disk(json!({"namespace": ns, "name": "data"}), "Delete");
    // Servers without ordered deletion go on to the claim at once, so there the pod has to hold it.
    let is_ordered = lab.minor_version() >= 33;
    let reader = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data", "readOnly": true}}]);
    let spec = json!({"terminationGracePeriodSeconds": 2, "volumes": (!is_ordered).then_some(reader)});
    lab.create(with(pod(&ns, "web", &lab.node(false)), json!({"spec": spec})));
    lab.delete(namespace_path(&ns));
    wait_for_first_pass(&lab, &ns);

    let target = format!("pod web -n {ns}");
    explain(&lab, &target).is("stuck", &["force-delete web [leak,data-loss]"]).says(&format!("namespace/{ns}"));
    needs_allow(&lab, &target, "data-loss");
    assert!(disk.has_data());
    lab.unstick(&format!("ns {ns} --yes")).later(OLD).run().assert_code(0).assert_stdout(name_of(&disk.volume));
    eventually("the disk is wiped", || !disk.has_data());
}

#[test]
fn a_claim_whose_safeguard_was_stripped_is_still_not_taken_from_its_pod() {
    let lab = Lab::shared();
    let ns = lab.namespace("stripped");
    let disk = lab.disk(json!({"namespace": ns, "name": "data", "finalizers": [FINALIZER]}), "Delete");
    lab.patch_status(lab.create(pod_using(&ns, "database", &lab.node(true), "data")), json!({"phase": "Running"}));
    lab.delete(&disk.claim);
    lab.merge_patch(&disk.claim, json!({"metadata": {"finalizers": [FINALIZER]}}));
    explain(&lab, &format!("pvc data -n {ns}")).says("pod/database");
    needs_allow(&lab, &format!("pvc data -n {ns}"), "data-loss");
    assert!(disk.has_data());
}

#[test]
fn a_policy_that_turns_to_delete_during_the_question_is_asked_about_anew() {
    let lab = Lab::shared();
    let to_delete = json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}});
    let (target, disk) = stuck_owner(&lab, "Retain");
    let mut terminal = lab.unstick(&target).later(OLD).pty();
    terminal.expect("(y/N)");
    lab.merge_patch(&disk.volume, to_delete.clone());
    terminal.send_line("y").expect("things have changed").expect("This destroys");
    terminal.wait().assert_code(3).assert_no_writes().assert_stdout("--allow data-loss");
    assert!(disk.has_data());

    // A named disk carries no risk, but the answer was given without knowing of it.
    let ns = lab.namespace("named");
    let disk = lab.disk(json!({"namespace": ns, "name": "data"}), "Retain");
    lab.patch_status(lab.create(pod_using(&ns, "import", &lab.node(true), "data")), json!({"phase": "Succeeded"}));
    lab.delete(&disk.claim);
    let mut terminal = lab.unstick(&format!("pvc data -n {ns}")).later(OLD).pty();
    terminal.expect("(y/N)");
    lab.merge_patch(&disk.volume, to_delete);
    terminal.send_line("y").expect("This destroys").expect("(y/N)");
    assert!(disk.has_data());
    assert_wrote(terminal.send_line("y").wait().assert_code(0), &["delete pods import"]);
}

#[test]
fn a_disk_that_is_adopted_before_a_conflicting_write_stops_an_unattended_run() {
    let lab = Lab::shared();
    let ns = lab.namespace("adopted");
    let owner = lab.stuck(config_map(&ns, "owner", &[FINALIZER]));
    let disk = lab.disk(json!({"namespace": ns, "name": "data"}), "Delete");
    let (admin, claim) = (lab.clone(), disk.claim.clone());
    let proxy = lab.fault_proxy(move |request| {
        if request.is_write() {
            admin.merge_patch(&claim, json!({"metadata": {"ownerReferences": owned_by(&owner)}}));
            admin.merge_patch(&owner, json!({"data": {"adopted": "yes"}}));
        }
        Fault::Pass
    });
    let run = lab.unstick(&format!("cm owner -n {ns} --yes")).later(OLD).via(proxy.endpoint()).run();
    run.assert_code(3).assert_stdout("now carries the risk data-loss");
    assert!(disk.has_data());
}

#[test]
fn a_namespace_that_is_no_longer_empty_after_the_question_is_not_finalized() {
    let lab = Lab::shared_without_controllers();
    let ns = lab.namespace("refilled");
    let proxy_state = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(true));
    lab.stuck(config_map(&ns, "unseen", &[FINALIZER]));
    lab.delete(namespace_path(&ns));
    // Nothing can be created in a terminating namespace, so the first look is made to miss it.
    let is_hidden = proxy_state.clone();
    let proxy = lab.fault_proxy(move |request| {
        if request.path().ends_with("/configmaps") && is_hidden.load(std::sync::atomic::Ordering::SeqCst) {
            return Fault::rewrite(|list| list["items"] = json!([]));
        }
        Fault::Pass
    });
    let mut terminal = lab.unstick(&format!("ns {ns}")).later(OLD).via(proxy.endpoint()).pty();
    terminal.expect("/finalize").expect("(y/N)");
    proxy_state.store(false, std::sync::atomic::Ordering::SeqCst);
    terminal.send_line("y").expect("no longer the right fix");
    terminal.wait().assert_code(3).assert_no_writes();
}
