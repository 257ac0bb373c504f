//! A rescue that something else gets in the way of.

use std::sync::mpsc;

use serde_json::{Value, json};

use crate::mishap::{HOLD, Mishap, let_go, owned_by, policy};
use crate::stage::{config_map, with};
use crate::support::{Fault, Lab, Outcome, ProxiedRequest, Webhook, eventually, eventually_some, unique};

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
    run.assert_code(3).assert_stdout("again, on the volume").assert_stdout("is safe");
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
        run.assert_code(3).assert_stdout(words).assert_stdout("is safe");
        assert!(run.writes().iter().all(|write| write.resource == "persistentvolumes"));

        it.lab.delete(&obstacle);
        eventually("it is out of the way", || !is_refused());
        it.rescue(&flags).run().assert_code(0);
        it.assert_whole();
    }
}

#[test]
fn a_policy_that_refuses_any_later_write_stops_it_before_the_old_claim_goes() {
    for operation in ["CREATE", "UPDATE"] {
        let it = Mishap::in_use(&Lab::shared()).claim_deleted();
        it.forbid(operation, "persistentvolumeclaims");
        let new = with(it.disk.claim.clone(), json!({"metadata": {"name": "new", "resourceVersion": null}}));
        let claims = format!("/api/v1/namespaces/{}/persistentvolumeclaims", it.namespace);
        eventually("it is in force", || match operation {
            "CREATE" => {
                let json = [("content-type", "application/json")];
                it.lab.request("POST", &format!("{claims}?dryRun=All"), &json, Some(&new)).is_err()
            }
            _ => it.lab.try_release(&it.disk.claim).is_err(),
        });
        let run = it.rescue("--yes --timeout 5s").run();
        run.assert_code(3).assert_stdout("not on a Friday");
        assert!(run.writes().iter().all(|write| write.resource == "persistentvolumes"), "{run}");
        assert_eq!(it.lab.get(&it.disk.claim)["metadata"]["uid"], it.disk.claim["metadata"]["uid"]);
    }
}

#[test]
fn a_namespace_that_was_swept_past_a_pod_is_not_called_whole() {
    let it = Mishap::in_use(&Lab::shared());
    // A claim that its pod holds would give the sweep away.
    it.lab.merge_patch(&it.disk.claim, owned_by(&it.pod));
    it.forbid("DELETE", "pods");
    let options = json!({"dryRun": ["All"]});
    let (path, json) = (format!("{}/pods/db", it.home()), [("content-type", "application/json")]);
    eventually("it is in force", || it.lab.request("DELETE", &path, &json, Some(&options)).is_err());
    it.lab.delete(it.home());
    it.lab.wait_until_gone(&it.secret);
    eventually("the pass is over", || it.lab.get(it.home())["status"]["conditions"].is_array());
    let run = it.lab.unstick(&format!("ns {} --rescue --yes", it.namespace)).run();
    run.assert_never_says("can still be taken back").assert_never_says("is back").assert_stdout("deleted it already");
    assert!(it.lab.is_terminating(&it.namespace));
    it.assert_data_lasts();
}

#[test]
fn an_api_that_does_not_answer_leaves_a_namespace_whole() {
    let lab = Lab::own();
    crate::api_service::unavailable_api(&lab, "default");
    let it = Mishap::in_use(&lab).namespace_deleted();
    eventually("it reports that", || lab.get(it.home())["status"]["conditions"][0]["status"] == "True");
    it.rescue("--yes").run().assert_code(0).assert_stdout("is back");
    it.assert_whole();
}

#[test]
fn a_claim_that_is_deleted_again_is_not_called_back() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let (lab, claim) = (it.lab.clone(), it.disk.claim.clone());
    let is_the_return = |request: &ProxiedRequest| request.method == "POST" && request.path().ends_with("claims");
    let run = with_race(&it, is_the_return, move || drop(lab.delete(&claim)));
    run.assert_code(3).assert_never_says("is back").assert_stdout("again");
    it.stop_the_pod();
    it.lab.wait_until_gone(&it.disk.claim);
    it.assert_data_lasts();
}

#[test]
fn a_policy_that_something_sets_back_is_not_called_safe() {
    let it = Mishap::unused(&Lab::shared(), &[HOLD]);
    let target = it.delete_namespace();
    let (it, back) = (Mishap { target, ..it }, json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}}));
    let (lab, volume) = (it.lab.clone(), it.disk.volume.clone());
    let proxy = it.lab.fault_proxy(move |request| {
        let (lab, volume, back) = (lab.clone(), volume.clone(), back.clone());
        if request.is_write() { Fault::after(move || drop(lab.merge_patch(&volume, back))) } else { Fault::Pass }
    });
    let run = it.rescue("--yes").via(proxy.endpoint()).run();
    run.assert_code(3).assert_stdout("has the policy Delete").assert_never_says("All that can be kept");
}

#[test]
fn a_pass_of_the_namespace_controller_that_goes_on_cannot_destroy_the_data() {
    let it = Mishap::in_use(&Lab::shared());
    // A pod that is being deleted already makes the namespace look whole.
    it.lab.merge_patch(&it.pod, json!({"metadata": {"finalizers": [HOLD]}}));
    it.stop_the_pod();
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
    it.lab.delete(it.home());
    eventually_some("the pass has begun", || has_entered.try_recv().ok());
    let it = Mishap { target: format!("ns {}", it.namespace), ..it };
    let (lab, pod) = (it.lab.clone(), it.pod.clone());
    let run = with_race(
        &it,
        |request| request.path() == "/api/v1/namespaces",
        move || {
            let_go(&lab, [&pod]);
            drop(open);
        },
    );
    it.lab.delete(&configuration);

    run.assert_code(3).assert_stdout("in the middle of a pass").assert_stdout("is safe").assert_stdout("rebuild.json");
    // The pass takes the types in no fixed order.
    it.lab.wait_until_gone(&it.secret);
    it.lab.wait_until_gone(&it.disk.claim);
    assert!(it.disk.has_data());
    assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
}
