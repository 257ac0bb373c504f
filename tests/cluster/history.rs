//! Past runs, from receipts of this release and of the first.

use std::path::Path;

use serde_json::json;

use crate::stack::Stack;
use crate::stage::{OLD, config_map};
use crate::support::{Lab, Outcome, files_under, repository};

/// Its receipt and its copy are as the first release wrote them.
const FIRST_RELEASE: &str = "tests/cluster/receipts";

fn history(lab: &Lab, folder: &Path, arguments: &str) -> Outcome {
    let run = lab
        .unstick(&format!("--backup-dir {} --history {arguments}", folder.display()))
        .env("KUBECONFIG", "/nowhere")
        .run();
    assert!(run.requests().is_empty());
    run
}

fn commands(run: &Outcome) -> String {
    run.stdout.lines().filter(|line| line.starts_with("    kubectl")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_run_is_listed_and_can_be_restored() {
    let lab = Lab::shared();
    let (namespace, object) = lab.held();
    let token = lab.privileged_user().token;
    let run = lab.unstick_old(&object, &format!("--yes --token {token}")).env("USER", "sam").run();
    let folder = run.assert_code(0).backup_dir();

    history(&lab, &folder, "").assert_code(0).assert_stdout(&format!("in lab: configmap/held in {namespace}: gone"));
    let report = history(&lab, &folder, "last -o json");
    report.assert_json("/runs/0/user", "lab").assert_json("/runs/0/login", "sam").assert_never_says(&token);
    report.assert_json("/runs/0/targets/0/cause", "finalizer").assert_json("/runs/0/targets/0/outcome", "gone");
    report.assert_json("/runs/0/steps/0/harms/0/kind", "skips-cleanup");
    history(&lab, &folder, "last -o markdown").assert_stdout("### To undo").assert_stdout("```\nkubectl create -f");

    let full = history(&lab, &folder, &report.json()["runs"][0]["run"].as_str().unwrap()[..12]);
    full.assert_code(0).assert_stdout("is not visible").assert_stdout("--token");
    lab.bash(&commands(&full)).run().assert_code(0);
    assert_eq!(lab.get(&object)["data"], object["data"]);
    history(&lab, &folder, "1999").assert_code(1).assert_stderr("there is no run 1999");
}

#[test]
fn a_repair_can_be_undone() {
    let stack = Stack::new(Lab::shared(), &["Bucket"], 1).deleted();
    let line =
        format!("{} --all -n {} --repair --yes --allow cluster-wide --timeout 1s", stack.crds[0].name, stack.namespace);
    let run = stack.lab.unstick(&line).later(OLD).run();
    history(&stack.lab, &run.backup_dir(), "").assert_stdout("timed-out").assert_stdout("Done: Scale deployment/");
    assert_eq!(stack.replicas(), 1);
    stack.lab.bash(&commands(&history(&stack.lab, &run.backup_dir(), "last"))).run().assert_code(0);
    assert_eq!(stack.replicas(), 0);
}

#[test]
fn the_first_release_s_receipt_opens_whole_beside_damaged_ones() {
    let (lab, folder) = (Lab::shared(), tempfile::tempdir().unwrap());
    history(&lab, &folder.path().join("none"), "").assert_code(0).assert_stdout("No runs");
    let put = |name: &Path, bytes: &[u8]| {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    };
    let fixtures = repository().join(FIRST_RELEASE);
    files_under(&fixtures)
        .iter()
        .for_each(|file| put(file.strip_prefix(&fixtures).unwrap(), &std::fs::read(file).unwrap()));
    let odd =
        json!({"apiVersion": "unstick/v1", "kind": "Receipt", "steps": [null, {"copy": [], "object": "\u{1b}[2J"}]});
    put(Path::new("2025-cut/receipt.json"), b"{\"apiVersion\": \"unst");
    put(Path::new("2025-later/receipt.json"), br#"{"apiVersion": "unstick/v9", "kind": "Receipt"}"#);
    put(Path::new("2025-mistyped/receipt.json"), br#"{"apiVersion": "unstick/v1", "kind": "Receipt", "started": 7}"#);
    put(Path::new("2025-empty/copy.json"), b"{}");
    put(Path::new("2025-odd/receipt.json"), odd.to_string().as_bytes());

    let listed = history(&lab, folder.path(), "");
    listed
        .assert_code(0)
        .assert_stdout("service/my-service in shop")
        .assert_stdout("Left to check: load balancer 203.0.113.7");
    listed
        .assert_stdout("2025-cut Its receipt is damaged")
        .assert_stdout("2025-empty Its")
        .assert_stdout("from a later release");
    for damaged in ["2025-cut", "2025-mistyped"] {
        history(&lab, folder.path(), damaged).assert_code(1).assert_stderr("cannot read the receipt");
    }
    history(&lab, folder.path(), "2025-odd").assert_code(0).assert_never_says("\u{1b}");
    history(&lab, folder.path(), "2026").assert_stdout("keeps billing").assert_stdout("kubectl create -f");

    let file = files_under(&fixtures).into_iter().find(|file| file.ends_with("receipt.json")).unwrap();
    let (written, shown): (serde_json::Value, _) = (
        serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap(),
        history(&lab, folder.path(), "2026 -o json").json(),
    );
    assert!(written.as_object().unwrap().iter().all(|(field, value)| shown["runs"][0][field] == *value));
}

#[test]
fn runs_are_found_by_namespace_and_object_with_their_writes_and_causes() {
    let (lab, folder) = (Lab::shared_without_controllers(), tempfile::tempdir().unwrap());
    let ((shop, _), (other, held)) = (lab.held(), lab.held());
    let owner = lab.create(config_map(&shop, "owner", &[]));
    let reference = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"], "blockOwnerDeletion": true});
    lab.merge_patch(config_map(&shop, "held", &[]), json!({"metadata": {"ownerReferences": [reference]}}));
    lab.delete_with_propagation(&owner, "Foreground");
    let flags = format!("--yes --backup-dir {}", folder.path().display());
    [&owner, &held].iter().for_each(|it| _ = lab.unstick_old(it, &flags).run().assert_code(0));

    for filter in [format!("-n {shop}"), "cm/owner".into(), format!("configmaps held -n {shop}"), format!("ns/{shop}")]
    {
        let listed = history(&lab, folder.path(), &filter);
        listed.assert_code(0).assert_stdout(&format!("from configmap/held in {shop}")).assert_never_says(&other);
    }
    history(&lab, folder.path(), "cm held -o json").assert_stdout(&shop).assert_stdout(&other);
    history(&lab, folder.path(), "secret/held").assert_code(0).assert_stdout("No run");
    history(&lab, folder.path(), "--context elsewhere").assert_code(0).assert_stdout("No run");
    for format in ["", "-o markdown"] {
        let full = history(&lab, folder.path(), &format!("last -n {shop} {format}"));
        full.assert_stdout(&format!("from configmap/held in {shop}")).assert_stdout("is not visible");
        full.assert_stdout("the garbage collector is not acting");
    }
    let reason = history(&lab, folder.path(), "last cm/owner -o json").json()["runs"][0]["targets"][0]["reason"].take();
    assert!(reason.as_str().unwrap().contains("garbage collector"), "{reason}");
}
