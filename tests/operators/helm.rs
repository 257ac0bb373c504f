//! Real helm: on a release that holds a real operator and the object that needs it, and on disks that are really wiped.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::buckets::{HOME, Operator};
use crate::support::{Disk, Invocation, Lab, assets, eventually_some};

fn shell(lab: &Lab, line: &str) -> Invocation {
    lab.bash(&format!("PATH=$PATH:{}\n{line}", assets("helm4").display()))
}

fn install(lab: &Lab, objects: &[Value]) {
    let template: String = objects.iter().map(|it| format!("---\n{it}\n")).collect();
    shell(lab, &format!("helm install app chart -n {HOME} --take-ownership --server-side=false"))
        .file("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
        .file("chart/templates/all.yaml", template)
        .run()
        .assert_code(0);
}

fn binding() -> Value {
    let documents: Vec<Value> = serde_saphyr::from_multiple(include_str!("buckets.yaml")).unwrap();
    documents.into_iter().find(|it| it["kind"] == "ClusterRoleBinding").unwrap()
}

fn assert_uninstalled(operator: &Operator) {
    assert!(!operator.rig.lab.exists(&operator.deployment) && !operator.rig.lab.exists(binding()));
}

fn released() -> (Operator, Value, Value) {
    let operator = Operator::on_kube();
    let bucket = operator.bucket("photos", "quick");
    let plain = json!({"apiVersion": bucket["apiVersion"], "kind": "Bucket", "metadata": {"name": "photos", "namespace": "shop"}});
    install(&operator.rig.lab, &[binding(), operator.deployment.clone(), plain]);
    let line = format!("kubectl unstick --helm-release app -n {HOME} --forecast --exit-code -o json");
    let run = shell(&operator.rig.lab, &line).run();
    run.assert_code(3).assert_no_writes().assert_json("/forecast/hangs/0/object/name", "photos");
    (operator, bucket, run.json()["forecast"].take())
}

#[test]
fn an_uninstall_hangs_as_forecast() {
    let (operator, bucket, forecast) = released();
    let run = shell(&operator.rig.lab, &format!("helm uninstall app -n {HOME} --wait --timeout 10s")).run();
    run.assert_code(1).assert_stderr("photos");
    assert!(operator.rig.lab.exists(&bucket));
    assert_uninstalled(&operator);
    assert_eq!((forecast["hangs"].as_array().unwrap().len(), forecast["deletes"].as_array().unwrap().len()), (1, 5));
}

#[test]
fn the_printed_order_gets_through() {
    let (operator, bucket, forecast) = released();
    let waves = forecast["order"].as_array().unwrap().iter();
    let commands = waves.flat_map(|wave| wave["commands"].as_array().unwrap()).map(|it| it.as_str().unwrap());
    let script = commands.collect::<Vec<_>>().join("\n");
    shell(&operator.rig.lab, &script).run().assert_code(0).assert_stdout("release \"app\" uninstalled");
    assert!(!operator.rig.lab.exists(&bucket));
    assert_uninstalled(&operator);
}

#[test]
fn a_hook_that_cannot_pull_its_image_is_named() {
    let lab = Lab::own();
    lab.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": HOME}}));
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "tools:gone"}]});
    let metadata = json!({"name": "app-cleanup", "annotations": {"helm.sh/hook": "pre-delete"}});
    install(
        &lab,
        &[json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": {"spec": pod}}})],
    );
    let _helm = shell(&lab, &format!("exec helm uninstall app -n {HOME}")).spawn();
    let pods = format!("/api/v1/namespaces/{HOME}/pods");
    let name = eventually_some("the hook has a pod", || {
        lab.get(&pods)["items"][0]["metadata"]["name"].as_str().map(str::to_owned)
    });
    let state = json!({"name": "app", "image": "tools:gone", "state": {"waiting": {"reason": "ImagePullBackOff"}}});
    lab.patch_status(format!("{pods}/{name}"), json!({"containerStatuses": [state]}));

    for target in [format!("ns {HOME}"), format!("--helm-release app -n {HOME}")] {
        let run = lab.unstick(&format!("{target} --yes")).run();
        run.assert_code(0)
            .assert_stdout("helm uninstall app waits for job/app-cleanup")
            .assert_stdout("ImagePullBackOff");
        run.assert_no_writes();
    }
}

/// Of a release in two namespaces, in its second revision.
fn the_forecast_names_what_an_uninstall_removes(helm: &str, driver: &str) {
    const PASSWORD: &str = "only-in-the-values-77";
    let lab = Lab::shared();
    let (home, other) = (lab.namespace("release"), lab.namespace("other"));
    let shell =
        |line: &str| lab.bash(&format!("PATH=$PATH:{}\n{line}", assets(helm).display())).env("HELM_DRIVER", driver);
    let owned = json!({"meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": home});
    let disk = |name: &str, namespace: &str| {
        let labels = json!({"app.kubernetes.io/managed-by": "Helm"});
        lab.disk(json!({"name": name, "namespace": namespace, "labels": labels, "annotations": owned}), "Delete")
    };
    let [kept, too_late, elsewhere] = [disk("kept", &home), disk("too-late", &home), disk("elsewhere", &other)];
    let claim = |disk: &Disk, metadata: Value| json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": disk.claim["spec"]});
    let keep = json!({"helm.sh/resource-policy": "keep"});
    let hook = json!({"name": "farewell", "annotations": {"helm.sh/hook": "post-delete"}});
    let first = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}, "stringData": {"a": "{{ .Values.pin }}"}});
    let second = [
        first.clone(),
        claim(&kept, json!({"name": "kept", "annotations": keep})),
        claim(&too_late, json!({"name": "too-late"})),
        claim(&elsewhere, json!({"name": "elsewhere", "namespace": other})),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": hook}),
    ];
    for objects in [&[first][..], &second] {
        shell(&format!("helm upgrade --install app chart -n {home} --set pin={PASSWORD}"))
            .file("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
            .file("chart/templates/all.yaml", String::from_iter(objects.iter().map(|it| format!("---\n{it}\n"))))
            .run()
            .assert_code(0);
    }
    lab.merge_patch(&too_late.claim, json!({"metadata": {"annotations": keep}}));
    lab.merge_patch(&kept.claim, json!({"metadata": {"annotations": {"helm.sh/resource-policy": null}}}));

    let line = format!("kubectl unstick --helm-release app -n {home} --forecast");
    let run = shell(&format!(
        "{line} --record rec.json >live; kubectl unstick --from rec.json --forecast | diff live -; cat live rec.json"
    ))
    .run();
    run.assert_code(0).assert_no_writes().assert_stdout("helm uninstall app would destroy 2 disks");
    run.assert_stdout("Helm keeps pvc/kept.").assert_stdout("Helm deletes pvc/too-late");
    run.assert_stdout("post-delete hook configmap/farewell")
        .assert_never_says(PASSWORD)
        .assert_never_says("H4sI")
        .assert_never_says("SDRzSU");
    let forecast = shell(&format!("{line} --exit-code -o json")).run().assert_code(3).json()["forecast"].take();
    let named =
        BTreeSet::from_iter(forecast["deletes"].as_array().unwrap().iter().map(|it| it["object"]["uid"].to_string()));
    let secret = lab.get(format!("/api/v1/namespaces/{home}/secrets/keys"));
    let gone = [&secret, &too_late.claim, &too_late.volume, &elsewhere.claim, &elsewhere.volume];
    assert_eq!(named, gone.iter().map(|it| it["metadata"]["uid"].to_string()).collect());

    let piped = format!("helm get manifest app -n {home} | kubectl unstick -f - -n {home} --forecast");
    shell(&piped).run().assert_code(0).assert_stdout("deleting 4 objects would not hang, but would destroy 3 disks");
    shell(forecast["order"][0]["commands"][0].as_str().unwrap()).env_remove("HELM_DRIVER").run().assert_code(0);
    gone.into_iter().for_each(|it| lab.wait_until_gone(it));
    assert_eq!([&kept, &too_late, &elsewhere].map(Disk::has_data), [true, false, false]);
    shell(&line).run().assert_code(1).assert_stderr("not found: the Helm release app");
}

#[test]
fn helm_4_with_secrets() {
    the_forecast_names_what_an_uninstall_removes("helm4", "secret");
}

#[test]
fn helm_3_with_config_maps() {
    the_forecast_names_what_an_uninstall_removes("helm3", "configmap");
}
