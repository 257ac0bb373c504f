//! A small operator, on kopf and on kube's runtime. It can be slow, and its backend can fail.

use std::path::Path;

use serde_json::{Value, json};

use crate::rig::{Outage, Rig};
use crate::support::{Invocation, PLUGIN, eventually, repository};

pub const HOME: &str = "acme-system";
const NAME: &str = "bucket-operator";
const BUCKETS: (&str, &str) = ("storage.acme.test", "buckets");

pub struct Operator {
    pub rig: Rig,
    pub deployment: Value,
}

impl Operator {
    pub fn on_kopf() -> Self {
        let script = repository().join("tests/operators/kopf_operator.py");
        let kopf = crate::installed("UNSTICK_PYTHON_BIN");
        Self::install(&format!("{kopf}/kopf run --standalone --all-namespaces {}", script.display()))
    }

    pub fn on_kube() -> Self {
        Self::install(Path::new(PLUGIN).with_file_name("examples").join("kube-operator").to_str().unwrap())
    }

    fn install(entrypoint: &str) -> Self {
        let rig = Rig::start(&[(NAME, entrypoint)]);
        rig.lab.crd(BUCKETS.0, "Bucket");
        rig.apply(include_str!("buckets.yaml"));
        Self { deployment: rig.workload("deployments", HOME, NAME), rig }
    }

    /// Returns once the operator has put its finalizer on it.
    pub fn bucket(&self, name: &str, cleanup: &str) -> Value {
        let (lab, metadata) = (&self.rig.lab, json!({"name": name, "namespace": "shop"}));
        let bucket = lab.create(
            json!({"apiVersion": "storage.acme.test/v1", "kind": "Bucket", "metadata": metadata, "spec": {"cleanup": cleanup}}),
        );
        eventually("the operator has seen the bucket", || !lab.finalizers(&bucket).is_empty());
        bucket
    }

    pub fn wait_for_log(&self, words: &str) {
        self.rig.wait_for_log(&self.deployment, words);
    }

    fn unstick(&self, name: &str, flags: &str) -> Invocation {
        self.rig.unstick(&format!("bucket {name} -n shop {flags}"))
    }
}

fn healthy(operator @ Operator { rig, .. }: &Operator) {
    let bucket = operator.bucket("photos", "quick");
    rig.delete(&bucket);
    operator
        .unstick("photos", "--yes --timeout 11m")
        .run()
        .assert_code(0)
        .assert_never_says("has been stuck")
        .assert_no_writes();
    assert!(!rig.lab.exists(&bucket));
    operator.wait_for_log("3 of 100000");
}

fn failing(operator @ Operator { rig, .. }: &Operator) {
    let bucket = operator.bucket("invoices", "fails");
    rig.delete(&bucket);
    operator.wait_for_log("maintenance window");
    operator
        .unstick("invoices", "--yes --timeout 2s")
        .run()
        .assert_code(3)
        .assert_stdout("interrupt")
        .assert_no_writes();
    rig.pass(20);
    operator.wait_for_log("maintenance window");
    let run = operator.unstick("invoices", "--yes -o json").run();
    crate::assert_headline(&run, "stuck", &[NAME, "503: maintenance window"], &["leak"]);
    run.assert_code(0);
    assert!(!rig.lab.exists(&bucket));
}

fn scaled_to_zero(operator @ Operator { rig, .. }: &Operator) {
    let bucket = operator.bucket("letters", "quick");
    rig.inject(&operator.deployment, Outage::ScaledToZero);
    rig.delete(&bucket);
    rig.pass(1);
    let run = operator.unstick("letters", "--dry-run").run();
    run.assert_stdout("has been stuck").assert_stdout("is scaled to zero").assert_stdout("--replicas=1");
    let run = operator.unstick("letters", "--repair --yes --allow cluster-wide").run();
    assert!(run.assert_code(0).writes().iter().all(|write| write.resource == "deployments"));
    assert!(!rig.lab.exists(&bucket));
    operator.wait_for_log("3 of 100000");
}

fn frozen(operator @ Operator { rig, .. }: &Operator) {
    let bucket = operator.bucket("notes", "quick");
    rig.inject(&operator.deployment, Outage::Frozen);
    rig.delete(&bucket);
    rig.pass(20);
    let run = operator.unstick("notes", "--dry-run -o json").run();
    crate::assert_headline(&run, "stuck", &[NAME, "no sign of having acted since the deletion"], &["leak"]);
    operator.unstick("notes", "--repair --yes").run().assert_code(3).assert_says("cluster-wide").assert_no_writes();
    let run = operator.unstick("notes", "--repair --yes --allow cluster-wide").run();
    assert_eq!(Vec::from_iter(run.assert_code(0).writes().iter().map(|write| write.resource.clone())), ["deployments"]);
    assert!(!rig.lab.exists(&bucket));
    operator.wait_for_log("3 of 100000");
}

fn without_a_right(operator @ Operator { rig, .. }: &Operator) {
    let bucket = operator.bucket("films", "quick");
    let role = rig.revoke(&operator.deployment, NAME, BUCKETS);
    rig.delete(&bucket);
    operator.wait_for_log("cannot patch resource");
    rig.pass(20);
    operator.wait_for_log("cannot patch resource");
    let run = operator.unstick("films", "--dry-run -o wide").run();
    run.assert_stdout("has been stuck").assert_stdout("By a SubjectAccessReview");
    run.assert_stdout("update or patch buckets.storage.acme.test");

    let may_only_read = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let run = operator.unstick("films", "--dry-run=client -o wide").with_rights(may_only_read).run();
    run.assert_stdout("may not patch buckets.storage.acme.test").assert_never_says("By a SubjectAccessReview");
    rig.give_back(&operator.deployment, &role, BUCKETS);
    rig.restore(&operator.deployment);
    rig.lab.wait_until_gone(&bucket);
}

fn slow(operator @ Operator { rig, .. }: &Operator) {
    rig.delete(&operator.bucket("archive", "slow"));
    for minutes in [1, 90] {
        rig.pass(minutes);
        operator.wait_for_log("of 100000");
        let run = operator.unstick("archive", "--yes --timeout 2s").run();
        run.assert_code(3).assert_stdout("is progressing").assert_stdout("of 100000 objects").assert_no_writes();
    }
}

fn without_its_account(operator @ Operator { rig, .. }: &Operator) {
    let bucket = operator.bucket("maps", "quick");
    rig.inject(&operator.deployment, Outage::Frozen);
    rig.lab.delete(format!("/api/v1/namespaces/{HOME}/serviceaccounts/{NAME}"));
    rig.delete(&bucket);
    rig.pass(20);
    let run = operator.unstick("maps", "--dry-run -o json").run();
    crate::assert_headline(&run, "stuck", &["has lost its service account"], &["leak"]);
    let create = format!("kubectl create serviceaccount {NAME} -n {HOME}");
    run.assert_stdout(&create);
    rig.lab.bash(&create).run().assert_code(0);
    rig.restore(&operator.deployment);
    rig.lab.wait_until_gone(&bucket);
}

fn goes_through_every_fault(operator: Operator) {
    for fault in [healthy, failing, scaled_to_zero, frozen, without_a_right, without_its_account, slow] {
        fault(&operator);
    }
}

#[test]
fn on_kopf() {
    goes_through_every_fault(Operator::on_kopf());
}

#[test]
fn on_kube() {
    goes_through_every_fault(Operator::on_kube());
}
