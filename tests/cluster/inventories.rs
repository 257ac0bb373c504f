//! Objects that a controller deletes without owner references. The test stands in for Flux and the other controllers.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::helm_release::record;
use crate::mishap::{advised, let_go, owned_by, policy};
use crate::stage::{OLD, pod, with};
use crate::support::{Crd, Disk, Lab, eventually};

const FLUX: &str = "finalizers.fluxcd.io";

struct Flux {
    lab: Lab,
    kustomizations: Crd,
    releases: Crd,
}

/// Its types would show in the requests of other tests, so it has a cluster of its own.
static CLUSTER: LazyLock<Flux> = LazyLock::new(|| {
    let lab = Lab::options().start_for_process();
    let kustomizations = lab.crd("kustomize.toolkit.fluxcd.io", "Kustomization");
    Flux { kustomizations, releases: lab.crd("helm.toolkit.fluxcd.io", "HelmRelease"), lab }
});

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn disk(namespace: &str, name: &str) -> Disk {
    CLUSTER.lab.disk(json!({"name": name, "namespace": namespace}), "Delete")
}

fn kustomization(namespace: &str, objects: &[&Value]) -> Value {
    let entries = objects.iter().map(|it| {
        let (place, name) = (text(&it["metadata"]["namespace"]), text(&it["metadata"]["name"]));
        json!({"id": format!("{place}_{name}__{}", text(&it["kind"])), "v": "v1"})
    });
    let object = CLUSTER.kustomizations.object(json!({"name": "apps", "namespace": namespace, "finalizers": [FLUX]}));
    let fields = json!({"spec": {"prune": true}, "status": {"inventory": {"entries": Vec::from_iter(entries)}}});
    CLUSTER.lab.create(with(object, fields))
}

#[test]
fn a_namespace_in_an_inventory_is_rescued_from_either_end_and_rebuilt() {
    let lab = &CLUSTER.lab;
    let (home, prod) = (lab.namespace("flux"), lab.namespace("prod"));
    let (orders, carts, namespace) =
        (disk(&prod, "orders"), disk(&prod, "carts"), lab.get(format!("/api/v1/namespaces/{prod}")));
    let manager = kustomization(&home, &[&namespace]);
    let run = lab.unstick(&format!("kustomization apps -n {home} --forecast --exit-code")).run();
    run.assert_code(3).assert_stdout("would destroy 2 disks").assert_never_says("external resource");
    lab.unstick(&format!("pvc orders -n {prod} --rescue --yes")).run().assert_code(0).assert_no_writes();

    lab.delete(&manager);
    let run = lab.unstick(&format!("pvc orders -n {prod} --rescue --yes")).run();
    run.assert_code(3).assert_stdout("/apps is being deleted, and takes it along");
    assert_eq!([policy(lab, &orders.volume), policy(lab, &carts.volume)], ["Retain"; 2]);
    let run = lab.unstick(&format!("kustomization apps -n {home} --rescue --yes -o json")).run();
    run.assert_code(0);

    lab.delete(&namespace);
    let_go(lab, [&manager]);
    lab.bash(&advised(&run, "To rebuild")).run().assert_code(0);
    eventually("both are bound", || {
        [&orders, &carts].iter().all(|it| lab.get(&it.claim)["status"]["phase"] == "Bound")
    });
    assert!(orders.has_data() && carts.has_data());
}

#[test]
fn the_disk_of_a_claim_that_was_pruned_already_is_retained() {
    let lab = Lab::options().without_controller_manager().start();
    let (crd, home) = (lab.crd("argoproj.io", "Application"), lab.namespace("argo"));
    let orders = lab.disk(json!({"name": "orders", "namespace": home}), "Delete");
    let metadata = json!({"name": "shop", "namespace": home, "finalizers": ["resources-finalizer.argocd.argoproj.io"]});
    let resources = json!([{"kind": "PersistentVolumeClaim", "namespace": home, "name": "orders"}]);
    lab.stuck(with(crd.object(metadata), json!({"status": {"resources": resources}})));
    lab.delete(&orders.claim);
    let_go(&lab, [&orders.claim]);
    lab.unstick(&format!("application shop -n {home} --rescue --yes")).run().assert_code(0).assert_stdout("To rebuild");
    assert_eq!(policy(&lab, &orders.volume), "Retain");
}

#[test]
fn the_printed_patch_switches_the_pruning_off() {
    let lab = &CLUSTER.lab;
    let home = lab.namespace("flux");
    kustomization(&home, &[&disk(&home, "orders").claim]);
    let forecast =
        || lab.unstick(&format!("kustomization apps -n {home} --forecast -o json")).run().json()["forecast"].take();
    let before = forecast();
    lab.bash(text(&before["keep"][0]["commands"][0])).run().assert_code(0);
    assert_eq!([before, forecast()].map(|it| it["deletes"].as_array().unwrap().len()), [3, 1]);
}

#[test]
fn a_helm_release_object_goes_by_helms_record() {
    let lab = &CLUSTER.lab;
    let (home, target) = (lab.namespace("flux"), lab.namespace("target"));
    let (_orders, _kept) = (disk(&target, "orders"), disk(&target, "kept"));
    let claim = |metadata: Value| json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata});
    let kept = claim(json!({"name": "kept", "annotations": {"helm.sh/resource-policy": "keep"}}));
    lab.create(record(&home, "target-db", &target, &[claim(json!({"name": "orders"})), kept]));
    let status = json!({"status": {"storageNamespace": home, "history": [{"name": "target-db"}]}});
    lab.create(with(CLUSTER.releases.object(json!({"name": "db", "namespace": home, "finalizers": [FLUX]})), status));

    let line = format!("helmrelease db -n {home} --forecast");
    let replay = format!(
        "kubectl unstick {line} --record rec.json >live; kubectl unstick --from rec.json --forecast | diff live -; cat live rec.json"
    );
    let run = lab.bash(&replay).run();
    run.assert_code(0).assert_stdout("would destroy 1 disk").assert_stdout("pvc/orders").assert_never_says("hunter2");
    let rights = json!([{"apiGroups": ["helm.toolkit.fluxcd.io"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let run = lab.unstick(&format!("{line} --exit-code -o wide")).with_rights(rights).run();
    run.assert_code(3).assert_stdout("read the Helm release target-db").assert_never_says("destroys no disk");
}

#[test]
fn what_the_pods_of_an_unknown_operator_mount_is_retained_and_prices_its_start() {
    let lab = &CLUSTER.lab;
    let home = lab.namespace("queues");
    let (crd, spool) = (lab.crd(&format!("{home}.test"), "Queue"), disk(&home, "spool"));
    let queue =
        lab.create(crd.object(json!({"name": "jobs", "namespace": home, "finalizers": [format!("{home}.test/tidy")]})));
    let mount = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "spool"}}]}});
    lab.create(with(with(pod(&home, "jobs-0", ""), mount), owned_by(&queue)));
    let labels = json!({"app": "queue-operator"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod(&home, "any", "")["spec"]});
    let spec = json!({"replicas": 0, "selector": {"matchLabels": labels}, "template": template});
    lab.create(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "queue-operator", "namespace": home}, "spec": spec}));
    lab.delete(&queue);

    let target = format!("{} jobs -n {home}", crd.name);
    let run = lab.unstick(&format!("{target} --repair --yes --allow cluster-wide --deny data-loss")).later(OLD).run();
    run.assert_code(3).assert_no_writes().assert_stdout("This may destroy");
    let run = lab.unstick(&format!("{target} --rescue --yes")).run();
    run.assert_code(0).assert_stdout("/tidy deletes is not known").assert_never_says("All that can be kept");
    assert_eq!(policy(lab, &spool.volume), "Retain");
}
