//! The copy and the receipt that come before every write.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, config_map, with};
use crate::support::{Lab, unique};

fn read(path: &std::path::Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn the_copy_is_private_and_kubectl_can_create_it_again() {
    let lab = Lab::shared();
    let namespace = lab.namespace("backup");
    let service = crate::service::load_balancer(&lab, &namespace);
    let run = lab.unstick(&format!("svc web -n {namespace} --yes")).later(OLD).run();
    let [receipt, copy] = &run.assert_code(0).backup_files()[..] else { panic!("{:?}", run.backup_files()) };
    for file in [receipt, copy] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let receipt = read(receipt);
    assert_eq!((&receipt["apiVersion"], &receipt["kind"]), (&json!("unstick/v1"), &json!("Receipt")));
    assert_eq!(receipt["steps"][0]["status"], "done");
    assert_eq!(receipt["steps"][0]["copy"], copy.file_name().unwrap().to_str().unwrap());
    assert_eq!(receipt["steps"][0]["leftovers"][0]["id"], "203.0.113.7");

    // The allocator frees the cluster IP a moment after the Service has gone.
    crate::support::eventually("the copy can be created", || {
        lab.command("kubectl").args(["create", "-f"]).arg(copy).run().code == 0
    });
    let restored = lab.get(&service);
    assert!(restored["metadata"]["deletionTimestamp"].is_null());
    assert_eq!(restored["spec"]["ports"], service["spec"]["ports"]);
}

#[test]
fn a_secrets_values_reach_neither_the_disk_nor_the_screen() {
    let lab = Lab::shared();
    let namespace = lab.namespace("backup");
    let annotations =
        json!({"kubectl.kubernetes.io/last-applied-configuration": r#"{"stringData":{"tls.key":"hunter2"}}"#});
    let metadata =
        json!({"name": "keys", "namespace": namespace, "finalizers": [FINALIZER], "annotations": annotations});
    let data = json!({"tls.key": "hunter2", "tls.crt": "hunter2"});
    lab.stuck(json!({"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/tls", "metadata": metadata, "stringData": data}));
    let run = lab.unstick(&format!("secret keys -n {namespace} --yes -v -o json --backup-dir kept")).later(OLD).run();
    run.assert_code(0).assert_stderr("The backup leaves out the Secret's values");
    let files = crate::support::files_under(&run.home.path().join("kept"));
    let everything = files.iter().map(|file| read(file).to_string()).collect::<String>() + &run.stdout + &run.stderr;
    assert!(!everything.contains("hunter2") && !everything.contains("aHVudGVyMg"), "{everything}");
    lab.command("kubectl").args(["create", "-f"]).arg(&files[1]).run().assert_code(0);
}

#[test]
fn an_object_that_was_found_by_its_metadata_is_copied_whole() {
    let lab = Lab::shared();
    let (namespace, crd) = (lab.namespace("backup"), lab.crd(&format!("{}.test", unique("stacks")), "Stack"));
    let finalizer = format!("{}/cleanup", crd.name);
    let stack = crd.object(json!({"name": "shop", "namespace": namespace, "finalizers": [finalizer]}));
    let inventory = json!([{"version": "v1", "kind": "ConfigMap", "namespace": namespace, "name": "settings"}]);
    let stack = lab.stuck(with(stack, json!({"status": {"resources": inventory}})));
    lab.event(&stack, "Deleting", "1 objects remaining for deletion", json!({"type": "Normal"}));
    lab.stuck(with(config_map(&namespace, "settings", &[FINALIZER]), json!({"data": {"theme": "dark"}})));

    let run = lab.unstick(&format!("{} shop -n {namespace} --yes --timeout 1s", crd.name)).later(OLD).run();
    run.assert_never_says("admission");
    let copy = run.backup_files().into_iter().find(|file| file.to_string_lossy().contains("settings"));
    assert_eq!(read(&copy.unwrap_or_else(|| panic!("{run}")))["data"]["theme"], "dark");
}
