//! `--forecast --exit-code` opens only on a proof.

use serde_json::json;

use crate::stage::{config_map, with};
use crate::support::{Lab, eventually};

#[test]
fn a_policy_that_matches_a_delete_shuts_it() {
    let lab = Lab::shared();
    let namespace = lab.namespace("guarded");
    let guarded = lab.create(config_map(&namespace, "guarded", &[]));
    lab.create(config_map(&namespace, "free", &[]));
    let gate = |target: &str| lab.unstick(&format!("{target} --forecast --exit-code --allow data-loss")).run();
    if lab.minor_version() < 30 {
        // It has no policies, and their absence is no gap.
        gate(&format!("ns {namespace}")).assert_code(0);
        return;
    }
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["configmaps"], "resourceNames": ["guarded"]});
    let place = json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}});
    for (kind, spec) in [
        (
            "ValidatingAdmissionPolicy",
            json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}),
        ),
        (
            "ValidatingAdmissionPolicyBinding",
            json!({"policyName": namespace, "validationActions": ["Deny"], "matchResources": place}),
        ),
    ] {
        lab.create(json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": namespace}, "spec": spec}));
    }
    let path = format!("/api/v1/namespaces/{namespace}/configmaps/guarded?dryRun=All");
    eventually("the policy denies", || lab.request("DELETE", &path, &[], None).is_err());

    gate(&format!("ns {namespace}")).assert_code(3).assert_stdout(&format!("whether the policy {namespace} allows"));
    gate(&format!("cm free -n {namespace}")).assert_code(0).assert_stdout("would not hang");
    assert!(lab.exists(&guarded));
}

#[test]
fn custom_resources_that_may_not_be_listed_shut_it() {
    let lab = Lab::shared();
    let namespace = lab.namespace("hidden");
    let crd = lab.crd(&format!("{namespace}.test"), "Database");
    lab.create(crd.object(json!({"name": "orders", "namespace": namespace})));
    let rights = json!([{"apiGroups": ["", "apps", "admissionregistration.k8s.io"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let run = lab.unstick(&format!("ns {namespace} --forecast --exit-code")).with_rights(rights).run();
    run.assert_code(3).assert_never_says("would not hang").assert_never_says("destroys no disk");
}

#[test]
fn a_manifest_of_which_nothing_is_found_is_an_error_and_a_part_is_named() {
    let lab = Lab::shared();
    let (home, other) = (lab.namespace("home"), lab.namespace("other"));
    let unplaced = with(config_map("", "first", &[]), json!({"metadata": {"namespace": null}}));
    let manifest = format!("{unplaced}\n{}", config_map(&other, "second", &[]));
    let gate =
        |flags: &str| lab.unstick(&format!("-f - --forecast --exit-code {flags}")).stdin(manifest.as_str()).run();
    gate("").assert_code(1).assert_stderr("--ignore-not-found");
    gate("--ignore-not-found").assert_code(0);
    lab.create(config_map(&home, "first", &[]));
    lab.create(config_map(&other, "second", &[]));
    gate("").assert_code(0).assert_stdout("Not found, and left out: configmap/first in default");
    gate(&format!("-n {home}")).assert_code(0).assert_stdout("deleting 2 objects would not hang");
}
