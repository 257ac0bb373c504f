//! A rescue that is killed, or that something else gets in the way of.

use std::sync::mpsc;

use serde_json::{Value, json};

use crate::mishap::{Mishap, policy};
use crate::stage::{config_map, with};
use crate::support::{Fault, Lab, Outcome, ProxiedRequest, Webhook, eventually, eventually_some, unique};

/// Kills it at its `number`th write, and runs the same command again.
fn survives(it: Mishap, number: usize, is_stored: bool) {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--yes --backup-dir {}", folder.path().display());
    let ((reached, has_reached), (killed, was_killed)) = (mpsc::channel(), mpsc::channel::<()>());
    let mut pause = Some(move || {
        reached.send(()).unwrap();
        let _ = was_killed.recv();
    });
    let mut writes = 0;
    let proxy = it.lab.fault_proxy(move |request| {
        writes += usize::from(request.is_write());
        match pause.take_if(|_| writes == number) {
            Some(pause) if is_stored => Fault::after(pause),
            Some(pause) => {
                pause();
                Fault::Reset
            }
            None => Fault::Pass,
        }
    });
    let running = it.rescue(&flags).via(proxy.endpoint()).spawn();
    eventually_some("it gets there", || has_reached.try_recv().ok());
    running.signal("KILL");
    running.wait().assert_code(-9);
    drop(killed);
    // Whatever the controllers would do to a half-finished rescue, they get the time for.
    let marker = Mishap::unused(&it.lab, &[]);
    it.lab.delete(&marker.disk.claim);
    eventually("another disk has been wiped", || !marker.disk.has_data());
    it.rescue(&flags).run().assert_code(0);
    it.assert_whole();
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
    survives(Mishap { target: format!("pvc --all -n {}", it.namespace), ..it }, 2, true);
}

#[test]
fn a_claim_whose_disk_was_wiped_meanwhile_is_not_reported_as_back() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let claims = json!([{"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["*"]}]);
    let first = it.rescue("--yes").with_rights(claims).run();
    it.lab.delete_with_grace(&it.pod, 0);
    eventually("it is wiped", || !it.disk.has_data());
    let again = it.rescue(&format!("--yes --backup-dir {}", first.assert_code(3).backup_dir().display())).run();
    again.assert_code(1).assert_never_says("is back").assert_no_writes();
}

/// Rescues it, and runs `meanwhile` once the first write that fits has been stored.
fn with_race(it: &Mishap, fits: fn(&ProxiedRequest) -> bool, meanwhile: impl FnOnce() + Send + 'static) -> Outcome {
    let mut meanwhile = Some(meanwhile);
    let proxy = it.lab.fault_proxy(move |request| {
        meanwhile.take_if(|_| request.is_write() && fits(request)).map_or(Fault::Pass, Fault::after)
    });
    it.rescue("--yes").via(proxy.endpoint()).run()
}

fn is_the_release(request: &ProxiedRequest) -> bool {
    request.path().contains("/persistentvolumeclaims/")
}

#[test]
fn a_claim_that_its_stateful_set_makes_again_gets_the_old_volume() {
    let it = Mishap::in_use_as(&Lab::shared(), "data-web-0").claim_deleted();
    let (lab, claim, labels) = (it.lab.clone(), it.disk.claim.clone(), json!({"app": "web"}));
    let template =
        json!({"metadata": {"name": "data"}, "spec": with(claim["spec"].clone(), json!({"volumeName": null}))});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}});
    let set = json!({
        "apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "web", "namespace": it.namespace},
        "spec": {"selector": {"matchLabels": labels}, "template": pod, "volumeClaimTemplates": [template]},
    });
    let run = with_race(&it, is_the_release, move || {
        lab.create(set);
        eventually("the StatefulSet has made the claim", || lab.exists(&claim));
    });
    run.assert_code(0);
    it.assert_whole();
}

#[test]
fn a_new_claim_on_another_volume_stops_it_with_the_data_safe() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let (lab, namespace, (sender, other)) = (it.lab.clone(), it.namespace.clone(), mpsc::channel());
    let run = with_race(&it, is_the_release, move || {
        sender.send(lab.disk(json!({"name": "data", "namespace": namespace}), "Delete")).unwrap()
    });
    run.assert_code(3).assert_stdout("again, on the volume").assert_stdout("The data is safe");
    assert!(it.disk.has_data() && other.recv().unwrap().has_data() && policy(&it.lab, &it.disk.volume) == "Retain");
}

#[test]
fn a_provisioner_s_finalizer_that_goes_meanwhile_does_not_matter() {
    const FINALIZERS: [&str; 3] = [
        "external-provisioner.volume.kubernetes.io/finalizer",
        "kubernetes.io/pv-protection",
        "external-attacher/disk-test",
    ];
    let it = Mishap::in_use(&Lab::shared());
    it.lab.merge_patch(&it.disk.volume, json!({"metadata": {"finalizers": FINALIZERS}}));
    let it = it.volume_deleted();
    let (lab, volume) = (it.lab.clone(), it.disk.volume.clone());
    // That is what a provisioner does when the policy turns to Retain.
    let run = with_race(
        &it,
        |_| true,
        move || drop(lab.merge_patch(&volume, json!({"metadata": {"finalizers": FINALIZERS[1..]}}))),
    );
    run.assert_code(0);
    it.assert_whole();
    assert!(it.lab.finalizers(&it.disk.volume).contains(&FINALIZERS[2].to_owned()));
}

#[test]
fn an_owner_is_kept_unless_it_is_going_too() {
    for when in ["never", "before", "meanwhile"] {
        let it = Mishap::in_use(&Lab::shared());
        let owner = it.lab.create(config_map(&it.namespace, "owner", &["example.com/hold"]));
        it.own(&owner);
        let it = it.claim_deleted();
        let (lab, doomed) = (it.lab.clone(), owner.clone());
        if when == "before" {
            lab.delete(&owner);
        }
        let run = with_race(&it, is_the_release, move || drop((when == "meanwhile").then(|| lab.delete(&doomed))));
        assert_eq!(run.assert_code(0).stdout.contains("loses its owner ConfigMap owner"), when == "before", "{run}");
        it.assert_whole();
        let owners = it.lab.get(&it.disk.claim)["metadata"]["ownerReferences"].take();
        assert_eq!(owners[0]["uid"] == owner["metadata"]["uid"], when == "never");
    }
}

fn webhook(lab: &Lab, namespace: &str, stub: &Webhook, operation: &str, resource: &str) -> Value {
    lab.create(json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": unique("gate")},
        "webhooks": [{
            "name": "gate.acme.test", "sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 30,
            "clientConfig": stub.client_config(), "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "rules": [{"operations": [operation], "apiGroups": [""], "apiVersions": ["v1"], "resources": [resource]}],
        }],
    }))
}

#[test]
fn what_would_refuse_the_new_claim_is_found_before_the_old_one_goes() {
    let stub = Webhook::start(|_| Webhook::deny("no new claims"));
    for words in ["quota", "no new claims"] {
        let it = Mishap::in_use(&Lab::shared()).claim_deleted();
        let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none", "namespace": it.namespace}});
        let obstacle = match words {
            "quota" => it.lab.create(with(quota, json!({"spec": {"hard": {"persistentvolumeclaims": "0"}}}))),
            _ => webhook(&it.lab, &it.namespace, &stub, "CREATE", "persistentvolumeclaims"),
        };
        let is_refused = || it.rescue("--dry-run").run().stdout.contains("would refuse the new");
        eventually("it is in force", is_refused);
        let folder = tempfile::tempdir().unwrap();
        let flags = format!("--yes --backup-dir {}", folder.path().display());
        let run = it.rescue(&flags).run();
        run.assert_code(3).assert_stdout(words).assert_stdout("The data is safe");
        assert!(run.writes().iter().all(|write| write.resource == "persistentvolumes"));

        it.lab.delete(&obstacle);
        eventually("it is out of the way", || !is_refused());
        it.rescue(&flags).run().assert_code(0);
        it.assert_whole();
    }
}

#[test]
fn a_pass_of_the_namespace_controller_that_goes_on_cannot_destroy_the_data() {
    let it = Mishap::in_use(&Lab::shared());
    let ((entered, has_entered), (open, is_open)) = (mpsc::channel(), mpsc::channel::<()>());
    // The controller is held while it deletes the pod, and goes on only once the namespace is back.
    let stub = Webhook::start(move |request| {
        if request["dryRun"] != true {
            let _ = entered.send(());
            let _ = is_open.recv();
        }
        Webhook::allow()
    });
    let configuration = webhook(&it.lab, &it.namespace, &stub, "DELETE", "pods");
    eventually("it is in force", || {
        it.lab.delete_with(&it.pod, json!({"dryRun": ["All"]}));
        !stub.requests().is_empty()
    });
    it.lab.patch_status(&it.pod, json!({"phase": "Succeeded"}));
    it.lab.delete(it.home());
    eventually_some("the pass has begun", || has_entered.try_recv().ok());
    let it = Mishap { target: format!("ns {}", it.namespace), ..it };
    let run = with_race(&it, |request| request.method == "POST", move || drop(open));
    it.lab.delete(&configuration);

    run.assert_code(3)
        .assert_stdout("in the middle of a pass")
        .assert_stdout("The data is safe")
        .assert_stdout("rebuild.json");
    // The pass takes the types in no fixed order.
    it.lab.wait_until_gone(&it.secret);
    it.lab.wait_until_gone(&it.disk.claim);
    assert!(it.disk.has_data());
    assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
}
