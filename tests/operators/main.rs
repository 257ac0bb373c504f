//! The plugin against real operator processes: healthy, slow, failing, stopped, and without their rights.

mod helm;
mod operator;
mod prometheus;
#[path = "../support/mod.rs"]
mod support;

use operator::{Operator, binding};
use serde_json::json;

fn healthy(operator: Operator) {
    let bucket = operator.bucket("quick");
    operator.lab.delete(&bucket);
    operator.unstick("--yes --timeout 11m", 0).run().assert_code(0).assert_never_says("is stuck").assert_no_writes();
    assert!(!operator.lab.exists(&bucket));
    operator.wait_for_log("3 of 100000");
}

fn slow(operator: Operator) {
    operator.lab.delete(operator.bucket("slow"));
    operator.wait_for_log("2 of 100000");
    for minutes in [1, 90] {
        let run = operator.unstick("--yes --timeout 2s", minutes).run();
        run.assert_code(3).assert_stdout("is progressing").assert_stdout("of 100000 objects").assert_no_writes();
    }
}

fn failing(operator: Operator) {
    let bucket = operator.bucket("fails");
    operator.lab.delete(&bucket);
    operator.wait_for_log("maintenance window");
    let run = operator.unstick("--yes", 20).run();
    run.assert_code(0).assert_stdout("is stuck").assert_stdout("fails to clean up").assert_stdout("[leak]");
    run.assert_stdout("503: maintenance window").assert_stdout("deployment/bucket-operator");
    assert!(!operator.lab.exists(&bucket));
}

fn stopped(mut operator: Operator) {
    let bucket = operator.bucket("quick");
    operator.stop();
    operator.lab.delete(&bucket);
    let run = operator.unstick("--dry-run", 1).run();
    run.assert_stdout("is stuck").assert_stdout("is scaled to zero").assert_stdout("--replicas=1");
    let repair = operator.unstick("--repair --yes --allow cluster-wide", 1).spawn();
    support::eventually("it is scaled up", || operator.lab.get(operator::deployment())["spec"]["replicas"] == 1);
    operator.start();
    let run = repair.wait();
    assert!(run.assert_code(0).writes().iter().all(|write| write.resource == "deployments"));
    assert!(!operator.lab.exists(&bucket));
    operator.wait_for_log("3 of 100000");
}

fn without_its_rights(operator: Operator) {
    let bucket = operator.bucket("quick");
    operator.lab.delete(binding());
    operator.lab.delete(&bucket);
    operator.wait_for_log("cannot patch resource");
    let run = operator.unstick("--dry-run", 20).run();
    run.assert_stdout("is stuck")
        .assert_stdout("By a SubjectAccessReview")
        .assert_stdout("update or patch buckets.storage.acme.test");

    let may_only_read = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let run = operator.unstick("--dry-run=client", 20).with_rights(may_only_read).run();
    run.assert_stdout("its controller may not patch buckets.storage.acme.test")
        .assert_never_says("By a SubjectAccessReview");
}

macro_rules! on_both {
    ($($state:ident),*) => {
        mod kopf {
            $(#[test] fn $state() { super::$state(super::Operator::install(super::operator::Framework::Kopf)) })*
        }
        mod kube {
            $(#[test] fn $state() { super::$state(super::Operator::install(super::operator::Framework::Kube)) })*
        }
    };
}

on_both!(healthy, slow, failing, stopped, without_its_rights);
