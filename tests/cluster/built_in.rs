//! The finalizers of Jobs, ResourceClaims, ServiceCIDRs and GatewayClasses.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{pod, with};
use crate::support::{Lab, eventually, unique};

/// On a server without the type, the plugin must say so rather than report success.
#[track_caller]
fn assert_unknown_type(lab: &Lab, name: &str) {
    lab.unstick(&format!("{name} any --yes")).run().assert_code(1).assert_stderr(name).assert_no_writes();
}

#[test]
fn job_tracking_is_free_to_remove_only_once_the_job_is_over() {
    let lab = Lab::shared_without_controllers();
    let template = json!({"spec": with(pod("", "", "")["spec"].take(), json!({"restartPolicy": "Never"}))});
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "report"}});
    let job = lab.create(with(job, json!({"spec": {"template": template}})));
    let metadata = json!({"finalizers": ["batch.kubernetes.io/job-tracking"], "ownerReferences": owned_by(&job)});
    lab.stuck(with(pod("default", "report-1", ""), json!({"metadata": metadata})));

    explain(&lab, "pod report-1").is("stuck", &["remove-finalizer report-1 [leak]"]).says("may repeat its work");
    lab.delete_with_propagation(&job, "Background");
    explain(&lab, "pod report-1").is("stuck", &["remove-finalizer report-1 []"]).says("Job report is gone");
    releases(&lab, "pod report-1", &["patch pods report-1"]);
}

#[test]
fn a_resource_claim_is_held_by_the_pod_that_reserved_it() {
    let lab = Lab::shared();
    if lab.minor_version() < 34 {
        return assert_unknown_type(&lab, "resourceclaims");
    }
    let ns = lab.namespace("devices");
    let user = lab.create(with(
        pod(&ns, "training", &lab.node(false)),
        json!({"spec": {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}}),
    ));
    let claim = lab.create(json!({
        "apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim",
        "metadata": {"namespace": ns, "name": "gpu", "finalizers": ["resource.kubernetes.io/delete-protection"]},
        "spec": {"devices": {}},
    }));
    let consumer = json!({"resource": "pods", "name": "training", "uid": user["metadata"]["uid"]});
    lab.patch_status(&claim, json!({"allocation": {"devices": {}}, "reservedFor": [consumer]}));
    lab.delete(&claim);

    let target = format!("resourceclaim gpu -n {ns}");
    explain(&lab, &target).is("protected", &["remove-finalizer gpu [leak,interrupt]"]).says("pod/training");
    needs_allow(&lab, &target, "interrupt");
    lab.delete(&user);
    releases_now(&lab, &target, &["delete pods training"]);
}

#[test]
fn a_service_cidr_is_held_by_addresses_that_nothing_else_covers() {
    if Lab::shared().minor_version() < 33 {
        return assert_unknown_type(&Lab::shared(), "servicecidrs");
    }
    // Other tests' Services could be given an address from the new range.
    let lab = Lab::own();
    let (ns, name) = (lab.namespace("range"), unique("range"));
    let range = json!({"apiVersion": "networking.k8s.io/v1", "kind": "ServiceCIDR", "metadata": {"name": name}});
    let range = lab.create(with(range, json!({"spec": {"cidrs": ["127.78.0.0/30"]}})));
    let service = json!({
        "apiVersion": "v1", "kind": "Service", "metadata": {"namespace": ns, "name": "legacy"},
        "spec": {"clusterIP": "127.78.0.1", "ports": [{"port": 80}]},
    });
    eventually("the range has its finalizer", || !lab.finalizers(&range).is_empty());
    eventually("the range is in use", || lab.try_create(service.clone()).is_ok());
    lab.delete(&range);

    let target = format!("servicecidr {name}");
    explain(&lab, &target)
        .is("protected", &[&format!("remove-finalizer {name} [leak,interrupt]")])
        .says(&format!("service/legacy in {ns}"));
    needs_allow(&lab, &target, "interrupt");
    releases_now(&lab, &format!("{target} --allow interrupt"), &[&format!("patch servicecidrs {name}")]);
    assert!(lab.exists(&service));
}

#[test]
fn a_gateway_class_is_protected_only_while_a_gateway_uses_it() {
    let lab = Lab::shared_without_controllers();
    let object = |kind: &str, scope: &str, metadata: Value| {
        approved_type(&lab, "gateway.networking.k8s.io", kind, scope, metadata)
    };
    let finalizers = ["gateway-exists-finalizer.gateway.networking.k8s.io"];
    lab.stuck(object("GatewayClass", "Cluster", json!({"name": "envoy", "finalizers": finalizers})));
    let gateway = object("Gateway", "Namespaced", json!({"name": "edge"}));
    let gateway = lab.create(with(gateway, json!({"spec": {"gatewayClassName": "envoy"}})));

    explain(&lab, "gatewayclass envoy").is("protected", &["remove-finalizer envoy [leak,interrupt]"]).says("/edge");
    needs_allow(&lab, "gatewayclass envoy", "interrupt");
    lab.delete(&gateway);
    releases(&lab, "gatewayclass envoy", &["patch gatewayclasses envoy"]);
}
