//! Who holds a finalizer, whether it is alive, why it fails and what would leak.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::stage::{OLD, config_map, pod, time_in, with};
use crate::support::{Fault, Lab, Outcome, eventually};

/// Controllers are searched for across the cluster, and their status must stay as the tests write it.
fn quiet_lab() -> Lab {
    Lab::options().without_controller_manager().start()
}

fn deployment(lab: &Lab, namespace: &str, name: &str) -> Value {
    let labels = json!({"run": name});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}});
    let spec = json!({"selector": {"matchLabels": labels}, "template": template});
    let deployment = lab.create(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": namespace}, "spec": spec}));
    lab.patch_status(&deployment, json!({"replicas": 1, "readyReplicas": 1}));
    deployment
}

fn renew(lab: &Lab, namespace: &str, name: &str, holder: &str, in_seconds: i64) {
    let spec = json!({"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": time_in(in_seconds).replace('Z', ".000000Z")});
    let lease = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name, "namespace": namespace}, "spec": spec});
    if lab.try_create(lease.clone()).is_err() {
        lab.merge_patch(&lease, json!({"spec": spec}));
    }
}

fn explain(lab: &Lab, object: &Value, later: &str) -> Outcome {
    let metadata = &object["metadata"];
    let [kind, name, namespace] =
        [&object["kind"], &metadata["name"], &metadata["namespace"]].map(|text| text.as_str().unwrap());
    let run = lab.unstick(&format!("{kind} {name} -n {namespace} --dry-run")).later(later).run();
    run.assert_code(0);
    run
}

#[test]
fn a_live_controller_that_fails_its_cleanup_and_is_then_stopped() {
    let lab = quiet_lab();
    let crd = lab.crd("storage.acme.test", "Bucket");
    let namespace = lab.namespace("acme");
    let operator = deployment(&lab, &namespace, "manager");
    let bucket = lab.stuck(
        crd.object(json!({"name": "logs", "namespace": namespace, "finalizers": ["storage.acme.test/cleanup"]})),
    );
    lab.merge_patch(&bucket, json!({"status": {"arn": "arn:aws:s3:::logs"}}));
    let is_stopped = AtomicBool::new(false);
    let while_running = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_stopped.load(Ordering::Relaxed) {
                renew(&lab, &namespace, "5c1e.acme.test", "manager-7d9f-x2x_1", 0);
                let message = format!("cannot empty the bucket at {}: token=hunter2 was refused", time_in(0));
                let failing =
                    json!({"type": "Synced", "status": "False", "message": message, "lastTransitionTime": time_in(0)});
                lab.merge_patch(&bucket, json!({"status": {"conditions": [failing]}}));
                std::thread::sleep(std::time::Duration::from_millis(100));
            }
        });
        eventually("the controller has failed", || !lab.get(&bucket)["status"]["conditions"].is_null());
        let run = lab.unstick(&format!("bucket logs -n {namespace} --dry-run")).run();
        is_stopped.store(true, Ordering::Relaxed);
        run
    });
    while_running
        .assert_stdout("its controller (manager) fails to clean up")
        .assert_stdout(&format!("deployment/manager in {namespace}, running"));
    while_running
        .assert_stdout("cannot empty the bucket")
        .assert_never_says("hunter2")
        .assert_stdout("arn:aws:s3:::logs");
    while_running.assert_stdout("kubectl logs deployment/manager");
    assert!(while_running.requests().iter().all(|request| request.resource != "pods" || !request.namespace.is_empty()));

    lab.merge_patch(&operator, json!({"spec": {"replicas": 0}}));
    let stopped = explain(&lab, &bucket, "1m");
    stopped
        .assert_stdout("(manager) is scaled to zero")
        .assert_stdout("Repair: Scale deployment/manager to 1  [cluster-wide]")
        .assert_stdout("--replicas=1");
    lab.delete(&operator);
    explain(&lab, &bucket, "1m").assert_stdout("not visible").assert_stdout("Lease").assert_stdout("was last renewed");
}

#[test]
fn it_tells_a_controllers_states_apart_and_admits_a_guess() {
    let lab = quiet_lab();
    let namespace = lab.namespace("ops");
    let object = lab.stuck(config_map(&namespace, "a", &["sprocket.io/cleanup"]));
    deployment(&lab, &namespace, "sprocket-shop");
    explain(&lab, &object, "1m").assert_stdout("has been stuck").assert_stdout("is not visible");

    let operator = deployment(&lab, &namespace, "sprocket-operator");
    explain(&lab, &object, "1m").assert_stdout("is progressing").assert_stdout("a guess");
    explain(&lab, &object, OLD).assert_stdout("is running, but shows no sign of having acted");

    let crashing = lab.create(with(
        pod(&namespace, "sprocket-operator-1", ""),
        json!({"metadata": {"labels": {"run": "sprocket-operator"}}}),
    ));
    let status = json!({"name": "app", "image": "app", "imageID": "", "ready": false, "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
    lab.patch_status(&crashing, json!({"containerStatuses": [status]}));
    explain(&lab, &object, "1m")
        .assert_stdout("is crash-looping")
        .assert_stdout("9 restarts")
        .assert_stdout("--previous");

    lab.delete_with_propagation(&operator, "Foreground");
    explain(&lab, &object, "1m").assert_stdout("is being deleted");

    // The catalogue knows better than a similar name, and a live Lease counts where no pod is visible.
    let topic = lab.stuck(config_map(&namespace, "b", &["strimzi.io/topic-operator"]));
    deployment(&lab, "default", "strimzi-cluster-operator");
    explain(&lab, &topic, "1m").assert_stdout("is not visible").assert_never_says("strimzi-cluster-operator");
    let service = crate::service::load_balancer(&lab, &namespace);
    renew(&lab, "kube-system", "cloud-controller-manager", "hidden_1", 60);
    explain(&lab, &service, "1m").assert_stdout("is progressing").assert_stdout("running, by its Lease");
}

#[test]
fn it_recognises_dead_ends() {
    let lab = Lab::shared();
    let crd = lab.crd("ends.test", "Release");
    let namespace = lab.namespace("ends");
    let release = |name: &str, fields: Value| {
        lab.stuck(with(
            crd.object(json!({"name": name, "namespace": namespace, "finalizers": ["ends.test/uninstall"]})),
            fields,
        ))
    };
    let failing =
        |message: &str| json!({"status": {"conditions": [{"type": "Ready", "status": "False", "message": message}]}});

    let account = release("a", json!({"spec": {"serviceAccountName": "deployer"}}));
    explain(&lab, &account, OLD)
        .assert_stdout("may need serviceaccount/deployer, which is already gone")
        .assert_stdout("Recreate serviceaccount/deployer");
    let secret = release("b", failing(r#"cannot get credentials: Secret "cloud" not found"#));
    explain(&lab, &secret, OLD).assert_stdout("its cleanup needs secret/cloud, which is already gone");
    let job = release(
        "c",
        failing(
            "jobs.batch is forbidden: unable to create new content in namespace old because it is being terminated",
        ),
    );
    explain(&lab, &job, OLD).assert_stdout("can never succeed");
    let annotated = release(
        "d",
        json!({"metadata": {"annotations": {"ends.test/last-error": "the vault is sealed", "argocd.argoproj.io/tracking-id": "shop:x"}}}),
    );
    explain(&lab, &annotated, OLD)
        .assert_stdout("the vault is sealed")
        .assert_stdout("Argo CD application shop, which may put it back");
}

#[test]
fn a_deliberate_hold_is_protected_and_noise_does_not_make_a_young_deletion_stuck() {
    let lab = Lab::shared();
    let crd = lab.crd("holds.test", "Hold");
    let namespace = lab.namespace("holds");
    let held = |name: &str, finalizer: &str, fields: Value| {
        lab.stuck(with(crd.object(json!({"name": name, "namespace": namespace, "finalizers": [finalizer]})), fields))
    };
    let condition = |kind: &str, reason: &str, message: &str| json!({"status": {"conditions": [{"type": kind, "status": "True", "reason": reason, "message": message}]}});
    for object in [
        held("a", "in-use.crossplane.io", condition("Terminating", "InUse", "")),
        held("b", "cephcluster.ceph.rook.io", condition("DeletionIsBlocked", "ObjectHasDependents", "")),
        held("c", "kueue.x-k8s.io/managed", json!({"metadata": {"labels": {"kueue.x-k8s.io/pod-group-name": "g"}}})),
        held(
            "d",
            "finalizers.rds.services.k8s.aws/DBInstance",
            condition("ACK.Terminal", "", "please disable deletion protection"),
        ),
    ] {
        explain(&lab, &object, OLD).assert_stdout("is protected").assert_stdout("interrupt");
    }
    let young = held("e", "holds.test/cleanup", json!({}));
    lab.event(&young, "MemberError", "failed to remove member", json!({"lastTimestamp": time_in(-3000)}));
    lab.event(&young, "UpdateError", "the object has been modified; please apply your changes", json!({}));
    explain(&lab, &young, "0").assert_stdout("is progressing");

    let bucket = held("f", "finalizers.s3.services.k8s.aws/Bucket", condition("ACK.Recoverable", "", "BucketNotEmpty"));
    explain(&lab, &bucket, OLD).assert_stdout("destroys its data").assert_stdout("deletion-policy=retain");
}

#[test]
fn an_error_on_a_sibling_explains_a_shared_load_balancer() {
    let lab = Lab::shared();
    let group = format!("group.ingress.k8s.aws/{}", crate::support::unique("g"));
    let ingress = || {
        let metadata = json!({"name": "web", "namespace": lab.namespace("alb"), "finalizers": [group]});
        let backend = json!({"service": {"name": "web", "port": {"number": 80}}});
        lab.create(json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": {"defaultBackend": backend}}))
    };
    let (doomed, sibling) = (ingress(), ingress());
    lab.delete(&doomed);
    lab.event(&sibling, "FailedBuildModel", "conflicting scheme", json!({}));
    explain(&lab, &doomed, OLD)
        .assert_stdout("conflicting scheme")
        .assert_stdout("Do not delete what the group shares");
}

#[test]
fn finalizers_that_must_go_together_go_in_one_patch() {
    let lab = Lab::shared();
    let namespace = lab.namespace("cnrm");
    lab.stuck(config_map(
        &namespace,
        "db",
        &["cnrm.cloud.google.com/finalizer", "cnrm.cloud.google.com/deletion-defender"],
    ));
    let unstick = |flags: &str| lab.unstick(&format!("cm db -n {namespace} --yes {flags}")).later(OLD).run();
    unstick("--finalizer cnrm.cloud.google.com/deletion-defender")
        .assert_code(3)
        .assert_stdout("should go together with")
        .assert_no_writes();
    assert_eq!(unstick("--allow data-loss").assert_code(0).writes().len(), 1);
}

#[test]
fn the_users_catalogue_adds_finalizers_and_a_bad_one_is_an_error() {
    let lab = Lab::shared();
    let namespace = lab.namespace("own");
    lab.stuck(config_map(&namespace, "db", &["corp.test/ledger"]));
    let entry = "finalizers:\n- {name: corp.test/*, owner: the ledger, purpose: archives the books, loss: The books are lost., risk: data-loss}\n";
    let unstick = || lab.unstick(&format!("cm db -n {namespace} --yes")).later(OLD);
    unstick()
        .file(".config/kubectl-unstick/finalizers.yaml", entry)
        .run()
        .assert_code(3)
        .assert_stdout("The books are lost.");
    let bad = unstick().file("own.yaml", entry.replace("data-loss", "high")).args(["--catalog", "own.yaml"]).run();
    bad.assert_code(1).assert_stderr("own.yaml").assert_stderr("line 2").assert_no_writes();
    unstick()
        .env("KUBECTL_UNSTICK_CATALOG", "absent.yaml")
        .run()
        .assert_code(1)
        .assert_stderr("absent.yaml")
        .assert_no_writes();
}

/// The log comes from the proxy here; the kubelet tests read a real one.
#[test]
fn a_juju_model_is_handed_over_to_juju() {
    let lab = Lab::shared();
    let model = lab.namespace("model");
    lab.merge_patch(
        format!("/api/v1/namespaces/{model}"),
        json!({"metadata": {"labels": {"model.juju.is/name": model}}}),
    );
    lab.create(with(
        pod(&model, "db-0", &lab.node(true)),
        json!({"spec": {"containers": [{"name": "charm", "image": "charm"}]}}),
    ));
    let proxy = lab.fault_proxy(|request| match request.path().ends_with("/log") {
        true => Fault::text(200, "ERROR hook \"config-changed\" (via dispatch) failed: exit status 1\n"),
        false => Fault::Pass,
    });
    for target in [format!("ns {model}"), format!("pod db-0 -n {model}")] {
        let run = lab.unstick(&format!("{target} --yes")).via(proxy.endpoint()).run();
        run.assert_code(0).assert_no_writes().assert_stdout("the failed config-changed hook of unit db/0");
        run.assert_stdout("juju resolved db/0").assert_stdout(&format!("juju destroy-model {model} --force"));
    }
}
