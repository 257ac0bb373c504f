//! The real Dask operator, from its own chart. It is built on kopf, so its finalizer says nothing about whose it is.

use serde_json::{Value, json};

use crate::assert_headline;
use crate::rig::{Outage, Rig};
use crate::support::{assets, eventually};

const NAME: &str = "dask-kubernetes-operator";
const CLUSTERS: (&str, &str) = ("kubernetes.dask.org", "daskclusters");

fn install() -> (Rig, Value) {
    let bin = crate::installed("UNSTICK_PYTHON_BIN");
    let rig = Rig::start(&[(NAME, &format!("{bin}/kopf run -m dask_kubernetes.operator.controller"))]);
    let chart = format!("{bin}/../lib/python3*/site-packages/dask_kubernetes/operator/deployment/helm/{NAME}");
    let line = format!("{}/helm install {NAME} {chart} -n compute --create-namespace", assets("helm4").display());
    rig.lab.bash(&line).run().assert_code(0);
    let operator = rig.workload("deployments", "compute", NAME);
    (rig, operator)
}

/// Returns once the operator has set it up. Its pods stay Pending.
fn cluster(rig: &Rig, name: &str) -> Value {
    let pods = json!({"spec": {"containers": [{"name": "main", "image": "dask"}]}});
    let mut spec = json!({"scheduler": pods, "worker": pods});
    spec["scheduler"]["service"] = json!({"ports": [{"name": "tcp-comm", "port": 8786}]});
    spec["worker"]["replicas"] = 1.into();
    let cluster = rig.lab.create(
        json!({"apiVersion": "kubernetes.dask.org/v1", "kind": "DaskCluster", "metadata": {"name": name}, "spec": spec}),
    );
    // Two of its handlers set the phase, in either order.
    eventually("it is set up", || {
        let phase = rig.lab.get(&cluster)["status"]["phase"].take();
        (phase == "Pending" || phase == "Running") && !rig.lab.finalizers(&cluster).is_empty()
    });
    cluster
}

#[test]
fn goes_through_every_fault() {
    let (rig, operator) = install();
    let [first, second] = ["nightly", "weekly"].map(|name| cluster(&rig, name));
    let expect = |name: &str, words: &[&str]| {
        rig.pass(20);
        let run = rig.unstick(&format!("daskcluster {name} --dry-run -o json")).run();
        assert_headline(&run, "stuck", words, &["leak"]);
    };

    let role = rig.revoke(&operator, &format!("{NAME}-role-cluster"), CLUSTERS);
    rig.delete(&first);
    rig.wait_for_log(&operator, "cannot patch resource");
    expect("nightly", &[NAME, "may not", "daskclusters"]);
    rig.inject(&operator, Outage::Crashing);
    rig.give_back(&operator, &role, CLUSTERS);
    expect("nightly", &[NAME, "crash-looping", "--retired-flag"]);
    rig.inject(&operator, Outage::ScaledToZero);
    expect("nightly", &[NAME, "scaled to zero"]);
    rig.inject(&operator, Outage::Uninstalled);
    expect("nightly", &["is not visible"]);
    rig.restore(&operator);
    rig.lab.wait_until_gone(&first);

    rig.inject(&operator, Outage::Frozen);
    rig.delete(&second);
    expect("weekly", &[NAME, "no sign of having acted"]);
    let run = rig.unstick("daskcluster weekly --repair --yes --allow cluster-wide").run();
    assert!(run.assert_code(0).writes().iter().all(|write| write.resource == "deployments"), "{run}");
    assert!(!rig.lab.exists(&second));
}
