//! Claims and snapshots that something is being copied from.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::with;
use crate::support::{Lab, eventually, unique};

const SOURCE: &str = "snapshot.storage.kubernetes.io/pvc-as-source-protection";
const BOUND: &str = "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection";
const RESTORING: &str = "provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection";

fn snapshot_object(lab: &Lab, kind: &str, metadata: Value) -> Value {
    let scope = if kind == "VolumeSnapshot" { "Namespaced" } else { "Cluster" };
    approved_type(lab, "snapshot.storage.k8s.io", kind, scope, metadata)
}

fn stuck_claim(lab: &Lab, namespace: &str, finalizer: &str) {
    let claim = lab.stuck(with(claim(namespace, "data"), json!({"metadata": {"finalizers": [finalizer]}})));
    eventually("only that finalizer is left", || lab.finalizers(&claim) == [finalizer]);
}

#[test]
fn a_snapshot_holds_its_claim_until_it_is_ready_or_never_will_be() {
    let lab = Lab::shared();
    let ns = lab.namespace("source");
    snapshot_object(&lab, "VolumeSnapshotClass", json!({}));
    let snapshot = snapshot_object(&lab, "VolumeSnapshot", json!({"namespace": ns, "name": "nightly"}));
    let snapshot = lab.create(with(snapshot, json!({"spec": {"source": {"persistentVolumeClaimName": "data"}}})));
    stuck_claim(&lab, &ns, SOURCE);

    let target = format!("pvc data -n {ns}");
    explain(&lab, &target).is("protected", &["remove-finalizer data [leak,interrupt]"]).says("nightly");
    needs_allow(&lab, &target, "interrupt");

    lab.merge_patch(&snapshot, json!({"spec": {"volumeSnapshotClassName": "missing"}}));
    let explanation = explain(&lab, &target);
    explanation
        .is("stuck", &["remove-finalizer data [leak]"])
        .says("VolumeSnapshotClass missing, which does not exist");
    lab.bash(&explanation.advised()).run().assert_code(0);
    assert!(!lab.exists(&snapshot));
    explain(&lab, &target).is("stuck", &["remove-finalizer data []"]);
    releases(&lab, &target, &["patch persistentvolumeclaims data"]);
}

#[test]
fn a_clone_protects_its_source() {
    let lab = Lab::shared();
    let ns = lab.namespace("clone");
    let source = json!({"spec": {"dataSource": {"kind": "PersistentVolumeClaim", "name": "data"}}});
    let copy = lab.create(with(claim(&ns, "copy"), source));
    stuck_claim(&lab, &ns, "provisioner.storage.kubernetes.io/cloning-protection");

    let target = format!("pvc data -n {ns}");
    explain(&lab, &target).is("protected", &["remove-finalizer data [leak,interrupt]"]).says("pvc/copy");
    needs_allow(&lab, &target, "interrupt");
    releases_now(&lab, &format!("{target} --allow interrupt"), &["patch persistentvolumeclaims data"]);
    assert!(lab.exists(&copy));
}

#[test]
fn a_forgotten_restore_finalizer_goes_alone() {
    let lab = Lab::shared();
    let ns = lab.namespace("restore");
    let metadata = json!({"namespace": ns, "name": "nightly", "finalizers": [RESTORING, BOUND]});
    let snapshot = lab.stuck(snapshot_object(&lab, "VolumeSnapshot", metadata));

    let target = format!("volumesnapshot nightly -n {ns}");
    let explanation = explain(&lab, &target);
    lab.bash(&explanation.is("stuck", &["remove-finalizer nightly []"]).script()).run().assert_code(0);
    assert_eq!(lab.finalizers(&snapshot), [BOUND]);
}

#[test]
fn follows_a_snapshot_to_its_content() {
    let lab = Lab::shared();
    let (ns, name) = (lab.namespace("content"), unique("content"));
    let finalizers = ["snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection"];
    let content = snapshot_object(&lab, "VolumeSnapshotContent", json!({"name": name, "finalizers": finalizers}));
    lab.stuck(with(content, json!({"spec": {"driver": "disk.test"}, "status": {"snapshotHandle": "snap-0a1b"}})));
    let metadata = json!({"namespace": ns, "name": "nightly", "finalizers": [BOUND]});
    let status = json!({"status": {"boundVolumeSnapshotContentName": name}});
    lab.stuck(with(snapshot_object(&lab, "VolumeSnapshot", metadata), status));

    explain(&lab, &format!("volumesnapshot nightly -n {ns}"))
        .is("stuck", &[&format!("remove-finalizer {name} [leak]")])
        .says("snap-0a1b");
}
