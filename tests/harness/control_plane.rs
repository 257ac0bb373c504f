use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Lab, Webhook, assets, eventually, repository};

#[test]
fn the_garbage_collector_and_finalizers_are_real() {
    let lab = Lab::shared();
    let namespace = lab.namespace("gc");
    let config_map = |metadata| lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    let owner = config_map(json!({"name": "owner", "namespace": namespace}));
    let reference = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"]});
    let child = config_map(json!({
        "name": "child", "namespace": namespace, "finalizers": ["lab.test/hold"], "ownerReferences": [reference],
    }));
    lab.delete(&owner);
    eventually("the child is being deleted", || lab.get(&child)["metadata"]["deletionTimestamp"].is_string());
    assert_eq!(lab.finalizers(&child), ["lab.test/hold"]);
    lab.merge_patch(&child, json!({"metadata": {"finalizers": []}}));
    assert!(!lab.exists(&child));
    assert!(lab.minor_version() >= 25);
}

#[test]
fn a_new_type_can_be_used_at_once() {
    let lab = Lab::shared();
    let crd = lab.crd_with("harness.test", "Gadget", json!({"scope": "Cluster"}));
    lab.create(crd.object(json!({"name": "first"})));
    lab.kubectl("get gadgets -o name").assert_stdout("gadget.harness.test/first");
}

#[test]
fn a_webhook_decides_and_an_own_lab_leaves_nothing_behind() {
    let lab = Lab::options().without_controller_manager().start();
    let webhook = Webhook::start(|request| match request["name"].as_str() {
        Some("unwanted") => Webhook::deny("not this one"),
        _ => Webhook::allow(),
    });
    lab.create(json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "stub"},
        "webhooks": [{
            "name": "stub.harness.test",
            "clientConfig": webhook.client_config(),
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["CREATE"]}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }],
    }));
    let create = |name| lab.try_create(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}}));
    eventually("the webhook denies", || create("unwanted").is_err_and(|error| error.message.contains("not this one")));
    create("wanted").unwrap();
    assert_eq!(webhook.requests().last().unwrap()["name"], "wanted");

    let (address, folder) = (lab.endpoint().address().to_owned(), lab.file(""));
    drop(lab);
    assert!(TcpStream::connect(address).is_err());
    assert!(!folder.exists());
}

#[test]
fn a_port_clash_is_retried_and_a_signal_stops_everything() {
    let real = assets("kubernetes");
    let script = r#"
        mkdir assets && ln -s "$REAL"/kube* assets && cp clashing-etcd assets/etcd && chmod +x assets/etcd
        KUBEBUILDER_ASSETS=assets exec "$CONTROL_PLANE" --no-controller-manager cluster
    "#;
    let clashing_etcd = r#"#!/bin/sh
        if mkdir clashed; then echo 'bind: address already in use'; exit 1; fi
        exec "$REAL/etcd" "$@"
    "#;
    let (mut command, outcome) = Lab::shared()
        .bash(script)
        .file("clashing-etcd", clashing_etcd)
        .env("REAL", real)
        .env("CONTROL_PLANE", repository().join("tests/lab/control-plane.sh"))
        .prepare();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _still_open = child.stdin.take();
    let said = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = said.strip_prefix("ready https://").unwrap();
    assert!(outcome.home.path().join("clashed").exists());
    assert!(TcpStream::connect(address).is_ok());

    Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    assert!(child.wait().unwrap().success());
    assert!(TcpStream::connect(address).is_err());
}
