//! No credential reaches an output, a receipt or a recording, whatever it is called.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::gates::{MUTATING, hook, in_turn, rules};
use crate::mishap::Mishap;
use crate::stage::{FINALIZER, OLD, pod, with};
use crate::support::{Lab, Outcome, Webhook, eventually};

const CANARY: &str = "canary";
const FORMATS: [&str; 5] = ["", "-o wide -v", "-o json", "-o yaml", "-o markdown"];

/// Copies are whole, as they have to be.
#[track_caller]
fn assert_clean(lab: &Lab, run: &Outcome, canaries: &[&str]) {
    let history = lab.unstick(&format!("--history -o json --backup-dir {}", run.backup_dir().display())).run();
    let receipts = run.backup_files().into_iter().filter(|file| file.ends_with("receipt.json"));
    let stored = receipts.chain([run.home.path().join("case.json")]).flat_map(std::fs::read_to_string);
    for text in stored.chain([run.stdout.clone(), run.stderr.clone(), history.stdout]) {
        let leaks: Vec<&str> = text.lines().filter(|line| canaries.iter().any(|it| line.contains(it))).collect();
        assert!(leaks.is_empty(), "{leaks:#?}");
    }
}

#[test]
fn a_server_s_diff_is_reduced_to_its_paths() {
    in_turn(|lab| {
        let namespace = lab.namespace("diff");
        let container = json!({"name": "app", "image": "app", "env": [{"name": "MODE", "value": "canary"}]});
        let changes = json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {"containers": [container]}});
        let held = lab.stuck(with(pod(&namespace, "web", ""), changes));
        let variable = json!({"name": "INJECTED", "value": "canary"});
        let patch = json!([{"op": "add", "path": "/spec/containers/0/env/-", "value": variable}]);
        let stub = Webhook::start(move |_| Webhook::mutate(patch.clone()));
        let injector = hook("inject.acme.test", &namespace, stub.client_config());
        lab.register(MUTATING, json!([with(injector, json!({"rules": rules(&["UPDATE"], "pods")}))]));
        lab.wait_until_refused(&held, CANARY);
        for format in FORMATS {
            let run = lab.unstick_old(&held, &format!("--dry-run --record case.json {format}")).run();
            assert_clean(lab, run.assert_stdout("differs in"), &[CANARY]);
        }
    });
}

#[test]
fn no_command_of_a_rescue_has_an_object_s_body() {
    let options = json!({"spec": {"mountOptions": ["pw=canary"], "csi": {"volumeAttributes": {"login": "canary"}}}});
    let volume = Mishap::in_use(&Lab::shared()).with_csi_volume(options).volume_deleted();
    let namespace = Mishap::in_use(&Lab::shared());
    namespace.lab.merge_patch(namespace.home(), json!({"metadata": {"annotations": {"hook": CANARY}}}));
    let (labels, container) = (json!({"app": "web"}), json!({"name": "app", "image": "app", "args": [CANARY]}));
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    namespace.lab.create(json!({
        "apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": "web", "namespace": namespace.namespace},
        "spec": {"selector": {"matchLabels": labels}, "template": template},
    }));
    for it in [volume, namespace.namespace_deleted()] {
        for format in FORMATS {
            assert_clean(
                &it.lab,
                it.rescue(&format!("--dry-run --record case.json {format}")).run().assert_code(0),
                &[CANARY],
            );
        }
        assert_clean(&it.lab, it.rescue("--yes -o json").run().assert_code(0), &[CANARY]);
    }
}

#[test]
fn a_value_that_a_message_echoes_is_masked() {
    in_turn(|lab| {
        let namespace = lab.namespace("echo");
        let metadata = json!({"name": "orders", "namespace": namespace, "finalizers": [FINALIZER]});
        let spec = json!({"spec": {"adminPassword": "canary-one", "unheardOf": {"field": "canary/Two+2"}}});
        let database = lab.stuck(with(lab.crd("echo.test", "Database").object(metadata.clone()), spec));
        let secret =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"key": "canary-three"}});
        let secret = lab.stuck(secret);
        let encoded = secret["data"]["key"].as_str().unwrap();
        let words =
            "cannot log in with canary-one or canary/Two+2, DB_PASS=canary4; ALTER USER app PASSWORD 'canary 5' failed";
        lab.event(&database, "CleanupFailed", words, json!({}));
        lab.event(&secret, "CleanupFailed", "the vault rejects canary-three", json!({}));

        let stub = Webhook::start(|request| {
            Webhook::deny(&format!("refusing {} {}", request["oldObject"]["spec"], request["oldObject"]["data"]))
        });
        let echo =
            with(hook("echo.acme.test", &namespace, stub.client_config()), json!({"rules": rules(&["UPDATE"], "*")}));
        let configuration = lab.register(MUTATING, json!([echo]));
        lab.wait_until_refused(&secret, encoded);
        for (object, format) in [&database, &secret].into_iter().flat_map(|it| FORMATS.map(|format| (it, format))) {
            let run = lab.unstick_old(object, &format!("--yes --record case.json {format}")).run();
            assert_clean(lab, run.assert_code(3).assert_says("refusing"), &[CANARY, encoded]);
        }
        lab.delete(configuration);
        eventually("it is gone", || lab.try_release(&secret).is_ok());
        for object in [&database, &secret] {
            assert_clean(lab, lab.unstick_old(object, "--yes").run().assert_code(0), &[CANARY, encoded]);
        }
    });
}

#[test]
fn a_recording_keeps_no_string_that_a_diagnosis_cannot_use() {
    let lab = Lab::shared();
    let namespace = lab.namespace("case");
    let metadata =
        json!({"name": "orders", "namespace": namespace, "finalizers": [FINALIZER], "annotations": {"x": CANARY}});
    let spec = json!({
        "encryptionKey": CANARY, "sshKey": CANARY, "auth": CANARY, "secrets": {"a": CANARY}, "stringData": {"a": CANARY},
        "notify": "https://chat.example.com/hooks/canary", "command": ["sh", "-c", "mysql -pcanary"],
        "values": "a:\n  b: canary\n", "users": [{"name": CANARY}], "secretRef": {"name": "keys"},
    });
    let status = json!({"phase": "Deleting", "connection": {"uri": CANARY}});
    lab.stuck(with(lab.crd("case.test", "Ledger").object(metadata), json!({"spec": spec, "status": status})));
    let run = lab.unstick(&format!("ledger orders -n {namespace} --dry-run --record case.json")).later(OLD).run();
    assert_clean(&lab, run.assert_code(0).assert_stdout("secret/keys"), &[CANARY]);
    let replay = lab.unstick(&format!("--from {}", run.home.path().join("case.json").display())).run();
    assert_eq!(replay.stdout, run.stdout);
}

#[test]
fn a_recording_is_private_and_touches_no_other_file() {
    let lab = Lab::shared();
    let run = lab.unstick_old(&lab.held().1, "--dry-run --record case.json").file("case.json.partial", "mine").run();
    assert_eq!(std::fs::read_to_string(run.home.path().join("case.json.partial")).unwrap(), "mine");
    assert_eq!(run.home.path().join("case.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
