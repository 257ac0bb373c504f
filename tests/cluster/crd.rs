//! CustomResourceDefinitions, against the API server's own cleanup.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{FINALIZER, OLD};
use crate::support::{Crd, Lab, unique};

const CLEANUP: &str = "customresourcecleanup.apiextensions.k8s.io";

/// A CRD that is being deleted, with a held instance in each of so many namespaces.
fn stuck_crd(lab: &Lab, namespaces: usize) -> (Crd, Vec<Value>) {
    let crd = lab.crd(&format!("{}.test", unique("provider")), "Bucket");
    let instance = |_| {
        lab.create(crd.object(json!({"namespace": lab.namespace("team"), "name": "logs", "finalizers": [FINALIZER]})))
    };
    let instances: Vec<Value> = (0..namespaces).map(instance).collect();
    lab.delete(&crd.definition);
    instances.iter().for_each(|instance| wait_until_deleting(lab, instance));
    (crd, instances)
}

fn reinstall(lab: &Lab, crd: &Crd) {
    lab.crd(crd.definition["spec"]["group"].as_str().unwrap(), &crd.kind);
}

#[test]
fn releases_the_instances_in_every_namespace_and_strands_none() {
    let lab = Lab::shared();
    let (crd, instances) = stuck_crd(&lab, 3);
    let target = format!("crd {}", crd.name);
    let explanation = explain(&lab, &target);
    explanation.is("stuck", &["remove-finalizer logs [leak]"; 3]).has_cause("crd-instances");
    for instance in &instances {
        explanation.says(&format!("{}/logs", instance["metadata"]["namespace"].as_str().unwrap()));
    }
    releases(&lab, &target, &["patch buckets logs"; 3]);
    reinstall(&lab, &crd);
    assert!(instances.iter().all(|instance| !lab.exists(instance)));
}

#[test]
fn one_run_right_after_the_deletion_gets_through() {
    let lab = Lab::shared();
    let crd = lab.crd(&format!("{}.test", unique("fresh")), "Bucket");
    lab.create(crd.object(json!({"name": "logs", "finalizers": [FINALIZER]})));
    lab.delete(&crd.definition);
    releases_now(&lab, &format!("crd {} --allow interrupt", crd.name), &["patch buckets logs"]);
}

#[test]
fn removing_its_own_finalizer_strands_the_instances() {
    let lab = Lab::shared();
    let (crd, instances) = stuck_crd(&lab, 1);
    let target = format!("crd {}", crd.name);
    let own = format!("remove-finalizer {} [data-loss]", crd.name);
    let rights = json!([{"apiGroups": ["apiextensions.k8s.io"], "resources": ["*"], "verbs": ["*"]}]);
    explain_with(&lab, &target, |run| run.later(OLD).with_rights(rights.clone())).is("unknown", &[&own]);

    let target = format!("{target} --finalizer {CLEANUP}");
    explain(&lab, &target).is("stuck", &[&own]).says("stranded in storage");
    needs_allow(&lab, &target, "data-loss");
    releases(&lab, &format!("{target} --allow data-loss"), &[&format!("patch customresourcedefinitions {}", crd.name)]);
    reinstall(&lab, &crd);
    assert!(lab.exists(&instances[0]));
}
