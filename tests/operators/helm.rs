//! Real helm, on a release that holds a real operator and the object that needs it.

use serde_json::{Value, json};

use crate::buckets::{HOME, Operator};
use crate::support::{Invocation, Lab, assets, eventually_some};

fn shell(lab: &Lab, line: &str) -> Invocation {
    lab.bash(&format!("PATH=$PATH:{}\n{line}", assets("helm").display()))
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
    let line = format!("helm get manifest app -n {HOME} | kubectl unstick -f - --forecast --exit-code -o json");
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
    operator.rig.lab.bash(&commands.collect::<Vec<_>>().join("\n")).run().assert_code(0);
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

    let run = lab.unstick(&format!("ns {HOME} --yes")).run();
    run.assert_code(0).assert_stdout("helm uninstall app waits for job/app-cleanup").assert_stdout("ImagePullBackOff");
    run.assert_no_writes();
}
