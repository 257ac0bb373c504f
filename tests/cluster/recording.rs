//! `--record` and `--from`. `chain::explain` also replays every diagnosis that it makes.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::stack::Stack;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Fault, Invocation, Lab, eventually, unique};

fn offline(lab: &Lab, arguments: &str) -> Invocation {
    lab.unstick(arguments).env("KUBECONFIG", "/nowhere")
}

#[test]
fn a_recording_has_no_secret_and_needs_no_target() {
    let lab = Lab::shared();
    let namespace = lab.namespace("case");
    let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": "{\"password\": \"hunter2\"}"});
    let metadata =
        json!({"name": "key", "namespace": namespace, "finalizers": [FINALIZER], "annotations": annotations});
    lab.stuck(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"key": "hunter2"}}));
    let settings =
        lab.stuck(with(config_map(&namespace, "settings", &[FINALIZER]), json!({"data": {"key": "hunter2"}})));
    lab.event(&settings, "CleanupFailed", "dial postgres://app:hunter2@db failed", json!({}));
    let container = json!({"name": "app", "image": "app", "env": [{"name": "MODE", "value": "hunter2"}], "args": ["--token", "hunter2"]});
    lab.stuck(with(pod(&namespace, "web", &lab.node(false)), json!({"spec": {"containers": [container]}})));

    let line = format!("secret/key cm/settings pod/web -n {namespace} --yes --record case.json");
    let run = lab.unstick(&line).later(OLD).run();
    run.assert_code(0).assert_stderr("It holds names");
    let file = run.home.path().join("case.json");
    let text = std::fs::read_to_string(&file).unwrap();
    assert!(!text.contains("hunter2") && !text.contains("aHVudGVyMg") && !text.contains("127.0.0.1"), "{text}");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let replay = offline(&lab, &format!("--from {} --yes", file.display())).run();
    replay
        .assert_code(0)
        .assert_stdout("secret/key has been stuck")
        .assert_stdout("pod/web has been stuck")
        .assert_stdout("postgres://app:");
    assert!(replay.assert_never_says("not in the file").requests().is_empty() && replay.backup_files().is_empty());
    offline(&lab, &format!("svc web -n other --from {}", file.display()))
        .run()
        .assert_code(1)
        .assert_stderr("not in the file");
}

#[test]
fn a_listing_and_a_forecast_replay() {
    let stack = Stack::new(Lab::shared(), &["Bucket"], 12).deleted();
    for line in [format!("-n {}", stack.namespace), format!("ns {} --forecast", stack.namespace)] {
        let run = stack.lab.unstick(&format!("{line} --record case.json")).later(OLD).run();
        let replay =
            offline(&stack.lab, &format!("{line} --from {}", run.home.path().join("case.json").display())).run();
        assert_eq!(run.assert_stdout("scaled to zero").without_places(), replay.without_places());
    }
}

#[test]
fn a_type_that_is_removed_during_the_diagnosis_is_gone_in_the_replay_too() {
    let lab = Lab::shared();
    let (namespace, _) = lab.held();
    let routes = ["cm held --dry-run", "", "cm held --forecast", "TYPE logs --dry-run"];
    for route in routes {
        let crd = lab.crd(&format!("{}.test", unique("fleeting")), "Bucket");
        let (admin, prefix) = (lab.clone(), format!("/apis/{}/", crd.api_version));
        let (line, mut definition) =
            (format!("-n {namespace} {}", route.replace("TYPE", &crd.name)), Some(crd.definition));
        let proxy = lab.fault_proxy(move |request| {
            if let Some(definition) = definition.take_if(|_| request.path().starts_with(&prefix)) {
                admin.wait_until_gone(admin.delete(definition));
                eventually("it is no longer served", || !admin.exists(format!("{prefix}buckets")));
            }
            Fault::Pass
        });
        let run = lab.unstick(&format!("{line} --record case.json")).later(OLD).via(proxy.endpoint()).run();
        assert!(!lab.exists(format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{}", crd.name)), "{run}");
        let replay = offline(&lab, &format!("{line} --from {}", run.home.path().join("case.json").display())).run();
        replay.assert_code(run.code).assert_never_says("404 Not Found").assert_never_says("not in the file");
    }
}

#[test]
fn a_dump_is_diagnosed_and_what_it_lacks_is_not_taken_for_absent() {
    let stack = Stack::new(Lab::shared(), &["Bucket"], 1).deleted();
    let (lab, namespace) = (&stack.lab, &stack.namespace);
    lab.stuck(pod(namespace, "web", &lab.node(false)));
    let buckets = lab.kubectl(&format!("get {},pods -n {namespace} -o yaml", stack.crds[0].name)).stdout;
    let operator = lab
        .kubectl(&format!("get deploy -n {} -o json", stack.operator["metadata"]["namespace"].as_str().unwrap()))
        .stdout;
    // As PowerShell's `>` saves it.
    let utf16: Vec<u8> =
        format!("\u{feff}{}", buckets.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let from = |line: &str| {
        let run = offline(lab, &format!("{line} -n {namespace} --from dump")).later(OLD);
        run.file("dump/a.yaml", &utf16).file("dump/system/b.json", &operator).run()
    };
    from("bucket bucket-0").assert_code(0).assert_stdout("has been stuck").assert_stdout("is scaled to zero");
    from("pod web").assert_stdout("get nodes").assert_stdout("not in the file").assert_never_says("no longer exists");
    from("").assert_code(0).assert_stdout("bucket-0").assert_never_says("stranded");
}

#[test]
fn a_bad_file_or_place_is_named() {
    let lab = Lab::shared();
    let cases = [
        ("", "it has no objects"),
        ("just words", "it has no objects"),
        ("{apiVersion: v1, kind: List, items: [7]}", "it has no objects"),
        ("{apiVersion: v1, kind: Pod, metadata: {name: a, finalizers: 7}}", "the metadata of a Pod is wrong"),
        ("{apiVersion: unstick/v2, kind: Recording}", "from a later release"),
    ];
    for (text, words) in cases {
        offline(&lab, "--from bad.yaml")
            .file("bad.yaml", text)
            .run()
            .assert_code(1)
            .assert_stderr("bad.yaml")
            .assert_stderr(words);
    }
    let (_, object) = lab.held();
    for place in ["missing/case.json", "app.yaml", "."] {
        let run = lab.unstick_old(&object, &format!("--yes --record {place}")).file("app.yaml", "precious").run();
        run.assert_code(1).assert_stderr("cannot write the recording").assert_no_writes();
    }
}

#[test]
fn a_crowd_in_a_dying_namespace_is_listed_once_and_replays() {
    let lab = Lab::options().without_controller_manager().start();
    let (crd, namespace) = (lab.crd("crowd.test", "Bucket"), lab.namespace("crowd"));
    for number in 0..520 {
        let metadata =
            json!({"name": format!("bucket-{number}"), "namespace": namespace, "finalizers": ["crowd.test/cleanup"]});
        let failing = json!({"type": "Synced", "status": "False", "message": "cannot delete it: access denied"});
        lab.delete(lab.create(with(crd.object(metadata), json!({"status": {"conditions": [failing]}}))));
    }
    lab.delete(format!("/api/v1/namespaces/{namespace}"));
    let run = lab.unstick(&format!("ns {namespace} --dry-run --record case.json")).later(OLD).run();
    run.assert_code(0).assert_stdout("520 buckets").assert_stdout("access denied");
    let reads = run.requests().into_iter().filter(|it| it.resource == "buckets" && it.is_read());
    let (inside, everywhere): (Vec<_>, Vec<_>) = reads.partition(|it| it.namespace == namespace);
    assert_eq!(inside.len(), 2, "a sample and one page: {inside:#?}");
    assert_eq!(everywhere.len(), 2, "two pages, for what the namespace owns: {everywhere:#?}");
    let replay = offline(&lab, &format!("--from {}", run.home.path().join("case.json").display())).run();
    assert_eq!(run.stdout.split("Or release").next(), replay.stdout.split("Or release").next());
}
