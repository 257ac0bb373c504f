//! `--helm-release` on records that the test writes. `tests/operators/helm.rs` has those of the real Helm.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::mishap::{commands_of, policy};
use crate::stage::{FINALIZER, OLD, config_map, with};
use crate::support::{Lab, eventually};

fn packed(release: &[u8]) -> String {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(release).unwrap();
    BASE64_STANDARD.encode(packer.finish().unwrap())
}

/// Of a release in `home`, whose objects are in `target` unless they say otherwise.
pub fn record(home: &str, name: &str, target: &str, objects: &[Value]) -> Value {
    let manifest = String::from_iter(objects.iter().map(|it| format!("---\n# Source: all.yaml\n{it}\n")));
    let release = json!({"namespace": target, "manifest": manifest, "config": {"password": "hunter2"}});
    let labels = json!({"owner": "helm", "name": name, "version": "9", "status": "deployed"});
    let metadata = json!({"name": format!("sh.helm.release.v1.{name}.v9"), "namespace": home, "labels": labels});
    let data = json!({"release": packed(release.to_string().as_bytes())});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
}

#[test]
fn its_objects_are_released_and_rescued_in_any_namespace() {
    let lab = Lab::shared();
    let (home, other) = (lab.namespace("release"), lab.namespace("other"));
    let (held, live) =
        (lab.stuck(config_map(&other, "held", &[FINALIZER])), lab.create(config_map(&home, "live", &[])));
    let disk = lab.disk(json!({"name": "data", "namespace": home, "finalizers": [FINALIZER]}), "Delete");
    let claim = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}});
    lab.create(record(&home, "app", &home, &[]));
    let newer = json!({"metadata": {"name": "sh.helm.release.v1.app.v10", "labels": {"version": "10"}}});
    lab.create(with(record(&home, "app", &home, &[config_map(&other, "held", &[]), live.clone(), claim]), newer));

    let line = format!("--helm-release app -n {home} --yes");
    lab.unstick(&line).later(OLD).run().assert_code(0).assert_never_says("hunter2");
    assert!(!lab.exists(&held) && lab.exists(&live));
    lab.delete(&disk.claim);
    lab.unstick(&format!("{line} --rescue")).run().assert_code(0).assert_stdout("pvc/data is back");
    assert_eq!(policy(&lab, &disk.volume), "Retain");
}

#[test]
fn what_an_uninstall_has_yet_to_delete_is_rescued_from_either_end() {
    let lab = Lab::shared();
    let home = lab.namespace("release");
    let [orders, carts, kept] =
        ["orders", "carts", "kept"].map(|name| lab.disk(json!({"name": name, "namespace": home}), "Delete"));
    let keep = json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}});
    let objects = [orders.claim.clone(), carts.claim.clone(), with(kept.claim.clone(), keep)];
    let record = lab.create(with(
        record(&home, "app", &home, &objects),
        json!({"metadata": {"labels": {"status": "uninstalling"}}}),
    ));

    let run = lab.unstick(&format!("pvc orders -n {home} --rescue --yes")).run();
    run.assert_code(3).assert_stdout("helm uninstall app is under way, and takes it along");
    assert_eq!([&orders, &carts, &kept].map(|it| policy(&lab, &it.volume)), ["Retain", "Retain", "Delete"]);
    let run = lab.unstick(&format!("--helm-release app -n {home} --rescue --yes -o json")).run();
    run.assert_code(3).assert_stderr("Interrupt helm uninstall app").assert_never_says("hunter2");

    [&orders.claim, &carts.claim, &record].into_iter().for_each(|it| drop(lab.delete(it)));
    let report = run.json();
    let advice =
        report["items"].as_array().unwrap().iter().filter_map(|it| it["rescue"]["advice"].as_array()).flatten();
    let rebuilding = advice.filter(|it| it["summary"].as_str().unwrap().starts_with("To rebuild"));
    lab.bash(&commands_of(&rebuilding.cloned().collect())).run().assert_code(0);
    eventually("both are bound", || {
        [&orders, &carts].iter().all(|it| lab.get(&it.claim)["status"]["phase"] == "Bound")
    });
    assert!(orders.has_data() && carts.has_data());
}

#[test]
fn a_record_that_is_missing_damaged_or_too_large_gets_a_clear_error() {
    let lab = Lab::shared();
    let home = lab.namespace("release");
    for (name, content, cause) in [
        ("text", "hunter2!".to_owned(), "its data is not base64"),
        ("cut", packed(&[b' '; 99])[..20].to_owned(), "it cannot be unpacked"),
        ("bomb", packed(&vec![b' '; 33 << 20]), "limit of 32 MiB"),
        ("other", packed(b"[\"hunter2\"]"), "not a Helm release"),
    ] {
        lab.create(with(record(&home, name, &home, &[]), json!({"stringData": {"release": content}})));
        let run = lab.unstick(&format!("--helm-release {name} -n {home} --forecast")).run();
        run.assert_code(1).assert_stderr(cause).assert_stderr("secret/sh.helm.release").assert_never_says("hunter2");
    }
    let line = format!("--helm-release bom -n {home}");
    lab.unstick(&line).run().assert_code(1).assert_stderr("It has bomb, cut, other and text.");
    lab.unstick(&format!("{line} --ignore-not-found")).run().assert_code(0);
    lab.unstick(&line).as_limited().run().assert_code(1).assert_stderr("forbidden").assert_never_says("not found");
    lab.unstick("--helm-release a,status=x").run().assert_code(2);
}
