//! A rescue that was killed, and the run that finishes it.

use std::path::Path;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::mishap::{Mishap, is_back, let_go};
use crate::stage::with;
use crate::support::{Fault, Invocation, Lab, ProxiedRequest, eventually, eventually_some, repository};

/// Kills the run at the first write that fits, before or after that is stored.
fn kill(it: &Mishap, run: Invocation, is_stored: bool, mut fits: impl FnMut(&ProxiedRequest) -> bool + Send + 'static) {
    let ((reached, has_reached), (killed, was_killed)) = (mpsc::channel(), mpsc::channel::<()>());
    let mut pause = Some(move || {
        reached.send(()).unwrap();
        let _ = was_killed.recv();
    });
    let proxy = it.lab.fault_proxy(move |request| match pause.take_if(|_| request.is_write() && fits(request)) {
        Some(pause) if is_stored => Fault::after(pause),
        Some(pause) => {
            pause();
            Fault::Reset
        }
        None => Fault::Pass,
    });
    let running = run.via(proxy.endpoint()).spawn();
    eventually_some("it gets there", || has_reached.try_recv().ok());
    running.signal("KILL");
    running.wait().assert_code(-9);
    drop(killed);
}

fn in_folder(folder: &Path) -> String {
    format!("--yes --backup-dir {}", folder.display())
}

/// Whether a plan for it is still in the cluster.
fn has_checkpoint(it: &Mishap) -> bool {
    let all = it.lab.get("/api/v1/namespaces/kube-system/secrets");
    let names = [&it.namespace[..], it.volume_name()];
    let is_about_it =
        |secret: &Value| names.iter().any(|name| secret["metadata"]["annotations"].to_string().contains(name));
    all["items"].as_array().unwrap().iter().any(is_about_it)
}

/// Kills it at its `number`th write, and runs the same command on another machine.
fn survives(it: Mishap, number: usize, is_stored: bool) {
    let mut writes = 0;
    kill(&it, it.rescue("--yes"), is_stored, move |_| {
        writes += 1;
        writes == number
    });
    if number > 1 || is_stored {
        // Whatever the controllers would do to a half-finished rescue, they get the time for.
        let marker = Mishap::unused(&it.lab, &[]);
        it.lab.delete(&marker.disk.claim);
        eventually("another disk has been wiped", || !marker.disk.has_data());
    }
    it.rescue("--yes").run().assert_code(0);
    it.assert_whole();
    assert!(!has_checkpoint(&it));
}

fn killed_at_each_write(build: impl Fn() -> Mishap + Sync) {
    let writes = build().rescue("--yes").run().assert_code(0).writes().len();
    assert!(writes >= 4);
    std::thread::scope(|scope| {
        for (number, is_stored) in (1..=writes).flat_map(|number| [(number, false), (number, true)]) {
            let build = &build;
            scope.spawn(move || survives(build(), number, is_stored));
        }
    });
}

#[test]
fn a_claim_survives_a_kill_before_and_after_every_write() {
    killed_at_each_write(|| Mishap::in_use(&Lab::shared()).claim_deleted());
}

#[test]
fn a_volume_survives_a_kill_before_and_after_every_write() {
    killed_at_each_write(|| Mishap::in_use(&Lab::shared()).volume_deleted());
}

#[test]
fn a_namespace_survives_a_kill_before_and_after_every_write() {
    killed_at_each_write(|| Mishap::in_use(&Lab::shared()).namespace_deleted());
}

#[test]
fn a_selection_resumes_a_claim_that_is_not_there_to_be_selected() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    survives(Mishap { target: format!("pvc --all -n {}", it.namespace), ..it }, 3, true);
}

#[test]
fn without_the_right_to_a_checkpoint_the_receipt_is_enough() {
    let (it, folder) = (Mishap::in_use(&Lab::shared()).volume_deleted(), tempfile::tempdir().unwrap());
    let rules = json!([
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]},
        {"apiGroups": [""], "resources": ["persistentvolumes"], "verbs": ["*"]},
    ]);
    let run = || it.rescue(&in_folder(folder.path())).with_rights(rules.clone());
    kill(&it, run(), false, |request| request.path() == "/api/v1/persistentvolumes");
    assert!(!it.lab.exists(&it.disk.volume) && !has_checkpoint(&it));
    run().run().assert_code(0).assert_stdout("was cut short");
    it.assert_whole();
}

#[test]
fn without_any_record_a_namespace_comes_back_for_what_is_stranded() {
    let it = Mishap::in_use(&Lab::shared()).namespace_deleted();
    it.lab.force_away(&it.namespace);
    it.rescue("--yes").run().assert_code(0).assert_stdout("is back").assert_stdout("labels and annotations");
    it.assert_in_order();
}

#[test]
fn a_claim_whose_disk_was_wiped_meanwhile_is_not_reported_as_back() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let claims = json!([{"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["*"]}]);
    let first = it.rescue("--yes").with_rights(claims).run();
    it.stop_the_pod();
    eventually("it is wiped", || !it.disk.has_data() && !it.lab.exists(&it.disk.volume));
    let again = it.rescue(&in_folder(&first.assert_code(3).backup_dir())).run();
    again.assert_code(1).assert_never_says("is back").assert_no_writes();
}

#[test]
fn a_receipt_resumes_only_its_own_deletion() {
    let (it, folder) = (Mishap::in_use(&Lab::shared()), tempfile::tempdir().unwrap());
    let (labels, metadata) = (json!({"app": "web"}), json!({"name": "web", "namespace": it.namespace}));
    let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": it.pod["spec"]}});
    let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata});
    let quota = it.lab.create(with(quota, json!({"spec": {"hard": {"pods": "0"}}})));
    eventually("it is in force", || it.lab.get(&quota)["status"]["hard"].is_object());
    it.lab.create(json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": metadata, "spec": spec}));
    let it = it.namespace_deleted();
    it.rescue(&in_folder(folder.path())).run().assert_code(3).assert_stdout("quota");
    it.lab.delete(&quota);

    let (namespace, it) = (it.target.clone(), it.volume_deleted());
    let run = it.lab.unstick(&format!("{namespace} --rescue {}", in_folder(folder.path()))).run();
    run.assert_code(3).assert_never_says("is back").assert_stdout("kubectl unstick pv/");
    it.rescue(&in_folder(folder.path())).run().assert_code(0).assert_never_says("namespace/");
    it.assert_whole();
}

#[test]
fn an_old_plan_is_not_applied_to_a_later_claim_of_that_name() {
    let (it, folder) = (Mishap::in_use(&Lab::shared()).claim_deleted(), tempfile::tempdir().unwrap());
    let flags = in_folder(folder.path());
    kill(&it, it.rescue(&flags), true, |request| request.method == "POST" && request.path().ends_with("claims"));
    it.wait_until_bound();
    let it = it.claim_gone();
    it.rescue(&format!("{flags} --timeout 40s")).run().assert_code(0).assert_never_says("was cut short");
    it.assert_in_order();
}

#[test]
fn an_unfinished_receipt_of_the_previous_release_resumes() {
    let (it, folder) = (Mishap::in_use(&Lab::shared()).claim_deleted(), tempfile::tempdir().unwrap());
    it.lab.merge_patch(&it.disk.volume, json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}));
    let_go(&it.lab, [&it.disk.claim]);
    // That release wrote it, and was killed just after the old claim had gone. Names and UIDs are put in here.
    let mut text = std::fs::read_to_string(repository().join("tests/cluster/unfinished-receipt.json")).unwrap();
    let system = it.lab.get("/api/v1/namespaces/kube-system");
    for (word, object) in [("CLAIM_UID", &it.disk.claim), ("VOLUME_UID", &it.disk.volume), ("CLUSTER_UID", &system)] {
        text = text.replace(word, object["metadata"]["uid"].as_str().unwrap());
    }
    std::fs::create_dir(folder.path().join("20260101")).unwrap();
    let text = text.replace("NAMESPACE", &it.namespace).replace("VOLUME", it.volume_name());
    std::fs::write(folder.path().join("20260101/receipt.json"), text).unwrap();

    let run = it.rescue(&in_folder(folder.path())).run();
    run.assert_code(0).assert_stdout("was cut short").assert_stdout("'value': 'Delete'");
    it.assert_whole();
    assert!(is_back(&it.lab, &it.disk.volume));
    it.rescue(&in_folder(folder.path())).run().assert_code(0).assert_no_writes();
}

#[test]
fn a_plan_that_was_left_behind_brings_back_no_wiped_disk() {
    for is_finished_elsewhere in [false, true] {
        let (it, folder) =
            (Mishap::in_use(&Lab::shared()).claim_deleted().volume_deleted(), tempfile::tempdir().unwrap());
        let flags = in_folder(folder.path());
        // Before the objects are made again, or before the checkpoint is removed.
        let (method, path) = if is_finished_elsewhere { ("POST", "persistentvolume") } else { ("DELETE", "secrets") };
        kill(&it, it.rescue(&flags), false, move |request| request.method == method && request.path().contains(path));
        if is_finished_elsewhere {
            it.rescue("--yes").run().assert_code(0);
        }
        it.lab.merge_patch(&it.disk.volume, json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}}));
        it.stop_the_pod();
        it.lab.delete(&it.disk.claim);
        eventually("it is wiped", || !it.disk.has_data() && !it.lab.exists(&it.disk.volume));
        for flags in [&flags[..], "--yes"] {
            it.rescue(flags).run().assert_code(1).assert_no_writes();
        }
    }
}
