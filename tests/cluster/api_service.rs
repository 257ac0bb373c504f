//! Aggregated APIs that do not answer. They hold up every namespace, so each test has its own cluster.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{pod, with};
use crate::support::{Lab, eventually};

const API: &str = "v1beta1.metrics.example.com";

pub fn unavailable_api(lab: &Lab, namespace: &str) -> Value {
    let spec = json!({
        "group": "metrics.example.com", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "insecureSkipTLSVerify": true, "service": {"namespace": namespace, "name": "metrics"},
    });
    let api = json!({"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": API}});
    let api = lab.create(with(api, json!({"spec": spec})));
    eventually("it is unavailable", || lab.get(&api)["status"]["conditions"][0]["status"] == "False");
    api
}

fn service(namespace: &str) -> Value {
    let spec = json!({"selector": {"app": "metrics"}, "ports": [{"port": 443}]});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": {"namespace": namespace, "name": "metrics"}, "spec": spec})
}

#[test]
fn an_api_is_deleted_only_when_it_is_dead() {
    let lab = Lab::own();
    let api = unavailable_api(&lab, "default");
    let (ns, forced) = (lab.namespace("empty"), lab.namespace("forced"));
    lab.delete(namespace_path(&ns));
    lab.delete(namespace_path(&forced));
    wait_for_first_pass(&lab, &ns);
    let (target, delete) = (format!("ns {ns}"), format!("delete {API} [cluster-wide]"));

    explain(&lab, &target).is("stuck", &[&delete]).has_cause("api-service").says("default/metrics, does not exist");
    needs_allow(&lab, &target, "cluster-wide");

    lab.create(service("default"));
    explain(&lab, &target).is("stuck", &[&delete]).says("has no pods behind it");

    let labels = json!({"metadata": {"labels": {"app": "metrics"}}});
    let starting = lab.create(with(pod("default", "metrics", ""), labels));
    explain(&lab, &target).is("stuck", &[&format!("finalize-namespace {ns} [data-loss]")]).says("has no ready pod");
    needs_allow(&lab, &target, "data-loss");
    releases(&lab, &format!("ns {forced} --allow data-loss"), &[&format!("update namespaces/finalize {forced}")]);
    assert!(lab.exists(&api));

    lab.delete(&starting);
    releases(&lab, &format!("{target} --allow cluster-wide"), &[&format!("delete apiservices {API}")]);
}

#[test]
fn an_api_that_dies_with_its_namespace_is_dealt_with_in_the_same_run() {
    let lab = Lab::own();
    let ns = lab.namespace("monitoring");
    lab.create(service(&ns));
    lab.create(with(pod(&ns, "metrics", ""), json!({"metadata": {"labels": {"app": "metrics"}}})));
    unavailable_api(&lab, &ns);
    lab.delete(namespace_path(&ns));
    releases_now(&lab, &format!("ns {ns} --allow cluster-wide"), &[&format!("delete apiservices {API}")]);
}
