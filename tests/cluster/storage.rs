//! Claims, volumes and attachments, against the real protection controllers.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{OLD, pod, with};
use crate::support::{Lab, eventually, unique};

const ATTACHER: &str = "external-attacher/disk-test";

fn user(lab: &Lab, namespace: &str, name: &str, phase: &str) -> Value {
    let pod = lab.create(pod_using(namespace, name, &lab.node(true), "data"));
    lab.patch_status(&pod, json!({"phase": phase}))
}

fn attachment(volume: &str) -> Value {
    json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "VolumeAttachment",
        "metadata": {"name": format!("csi-{volume}"), "finalizers": [ATTACHER]},
        "spec": {"attacher": "disk.test", "nodeName": "worker", "source": {"persistentVolumeName": volume}},
    })
}

#[test]
fn finished_pods_that_pin_a_claim_go_without_a_risk() {
    let lab = Lab::shared();
    let ns = lab.namespace("finished");
    let (claim, volume) = bound_claim(&lab, &ns, "Delete");
    user(&lab, &ns, "import", "Succeeded");
    let unscheduled = lab.create(pod_using(&ns, "unscheduled", "", "data"));
    lab.delete(&claim);

    let target = format!("pvc data -n {ns}");
    explain(&lab, &target)
        .is("stuck", &["delete import []"])
        .says(&format!("disk disk-{})", name_of(&volume)))
        .never_says("unscheduled");
    releases_now(&lab, &target, &["delete pods import"]);
    assert!(lab.exists(&unscheduled));
}

#[test]
fn a_running_pod_protects_its_claim() {
    let lab = Lab::shared();
    let ns = lab.namespace("running");
    let (claim, volume) = bound_claim(&lab, &ns, "Delete");
    let database = user(&lab, &ns, "database", "Running");
    lab.delete(&claim);

    let target = format!("pvc data -n {ns}");
    let explanation = explain(&lab, &target);
    explanation.is("protected", &["delete database [interrupt,data-loss]"]).has_cause("in-use");
    needs_allow(&lab, &target, "interrupt,data-loss");
    needs_allow(&lab, &format!("{target} --allow interrupt"), "interrupt,data-loss");
    needs_allow(&lab, &format!("{target} --finalizer kubernetes.io/pvc-protection"), "interrupt,data-loss");

    lab.bash(&explanation.advised()).run().assert_code(0);
    assert_eq!(lab.get(&volume)["spec"]["persistentVolumeReclaimPolicy"], "Retain");
    explain(&lab, &target).is("protected", &["delete database [interrupt]"]).never_says("and all data");

    // Allowing the pod to be stopped is no reason to cut its shutdown short, so the test plays the kubelet.
    let run = lab.unstick(&format!("{target} --yes --allow interrupt,data-loss")).spawn();
    wait_until_deleting(&lab, &database);
    run.expect("Waiting");
    lab.delete_with_grace(&database, 0);
    assert_wrote(run.wait().assert_code(0), &["delete pods database"]);
}

#[test]
fn finished_pods_are_kept_while_a_running_one_holds_the_claim_anyway() {
    let lab = Lab::shared();
    let ns = lab.namespace("mixed");
    let (claim, _) = bound_claim(&lab, &ns, "Retain");
    user(&lab, &ns, "backup", "Succeeded");
    user(&lab, &ns, "database", "Running");
    lab.delete(&claim);
    explain(&lab, &format!("pvc data -n {ns}")).is("protected", &["delete database [interrupt]"]).says("pod/backup");
    needs_allow(&lab, &format!("pvc data -n {ns}"), "interrupt");
}

#[test]
fn a_writer_on_a_lost_node_is_data_loss() {
    let lab = Lab::shared();
    let ns = lab.namespace("lost");
    let (claim, _) = bound_claim(&lab, &ns, "Retain");
    lab.stuck(pod_using(&ns, "database", &lab.node(false), "data"));
    lab.delete(&claim);

    let target = format!("pvc data -n {ns}");
    explain(&lab, &target).is("stuck", &["force-delete database [leak,data-loss]"]);
    needs_allow(&lab, &target, "data-loss");
    let rights = json!([{"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["*"]}]);
    explain_with(&lab, &target, |run| run.later(OLD).with_rights(rights.clone()))
        .is("unknown", &["remove-finalizer data [interrupt,data-loss]"]);
    releases_now(&lab, &format!("{target} --allow data-loss"), &["delete pods database"]);
}

#[test]
fn an_ephemeral_volume_pins_its_claim() {
    let lab = Lab::shared();
    let ns = lab.namespace("ephemeral");
    let template = json!({"volumeClaimTemplate": {"spec": claim(&ns, "")["spec"]}});
    let volumes = json!({"spec": {"volumes": [{"name": "scratch", "ephemeral": template}]}});
    lab.create(with(pod(&ns, "build", &lab.node(true)), volumes));
    let scratch = claim(&ns, "build-scratch");
    eventually("the claim is there", || lab.exists(&scratch));
    lab.delete(&scratch);
    let explanation = explain(&lab, &format!("pvc build-scratch -n {ns}"));
    assert_eq!(explanation.says("pod/build").item["verdict"], "protected");
}

#[test]
fn a_bound_volume_that_was_deleted_by_accident_is_protected() {
    let lab = Lab::shared();
    let ns = lab.namespace("accident");
    let (claim, volume) = bound_claim(&lab, &ns, "Delete");
    lab.delete(&volume);

    let (target, name) = (format!("pv {}", name_of(&volume)), name_of(&volume));
    let explanation = explain(&lab, &target);
    explanation.is("protected", &[&format!("remove-finalizer {name} [interrupt,data-loss]")]).says("by accident");
    needs_allow(&lab, &target, "interrupt,data-loss");
    lab.bash(&explanation.advised()).run().assert_code(0);
    assert_eq!(lab.get(&volume)["spec"]["persistentVolumeReclaimPolicy"], "Retain");
    assert_eq!(explain(&lab, &target).advised(), "");
    releases_now(&lab, &format!("{target} --allow interrupt,data-loss"), &[&format!("patch persistentvolumes {name}")]);
    assert!(lab.exists(&claim));
}

#[test]
fn follows_a_volume_through_its_claim_to_a_finished_pod() {
    let lab = Lab::shared();
    let ns = lab.namespace("through");
    let (claim, volume) = bound_claim(&lab, &ns, "Retain");
    user(&lab, &ns, "import", "Failed");
    lab.delete(&claim);
    lab.delete(&volume);
    let target = format!("pv {}", name_of(&volume));
    explain(&lab, &target).is("stuck", &["delete import []"]);
    releases_now(&lab, &target, &["delete pods import"]);
}

#[test]
fn releasing_what_may_be_attached_is_data_loss() {
    // The attach-detach controller would delete attachments that no pod asks for.
    let lab = Lab::shared_without_controllers();
    let name = unique("volume");
    let attached = lab.create(attachment(&name));
    let volume = lab.create(volume(&name, "Retain"));
    lab.merge_patch(&volume, json!({"metadata": {"finalizers": [ATTACHER]}}));
    lab.delete(&volume);

    let target = format!("pv {name}");
    explain(&lab, &target).is("protected", &[&format!("remove-finalizer {name} [interrupt,data-loss]")]).says("worker");
    needs_allow(&lab, &target, "interrupt,data-loss");

    lab.delete(&attached);
    lab.patch_status(&attached, json!({"attached": true, "detachError": {"message": "rpc error: disk is busy"}}));
    explain(&lab, &target).is("stuck", &[&format!("remove-finalizer csi-{name} [data-loss]")]).says("disk is busy");
    needs_allow(&lab, &target, "data-loss");
    let writes = [format!("patch volumeattachments csi-{name}"), format!("patch persistentvolumes {name}")];
    releases(&lab, &format!("{target} --allow data-loss"), &[&writes[0], &writes[1]]);

    lab.stuck(attachment("vanished"));
    explain(&lab, "volumeattachment csi-vanished")
        .is("stuck", &["remove-finalizer csi-vanished [data-loss]"])
        .says("pv/vanished, which is already gone");
    releases_now(&lab, "volumeattachment csi-vanished --allow data-loss", &["patch volumeattachments csi-vanished"]);
}
