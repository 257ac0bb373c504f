//! Namespaces, against the real namespace controller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Lab, PwshArguments, Webhook, eventually, unique};

fn namespace(name: &str, finalizers: &[&str], spec_finalizers: &[&str]) -> Value {
    let metadata = json!({"name": name, "finalizers": finalizers});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata, "spec": {"finalizers": spec_finalizers}})
}

#[test]
fn releases_a_custom_resource_whose_operator_went_with_the_namespace() {
    let lab = Lab::shared();
    let topics = lab.crd("kafka.strimzi.io", "KafkaTopic");
    let ns = lab.namespace("kafka");
    let metadata = json!({"namespace": ns, "name": "orders", "finalizers": ["strimzi.io/topic-operator"]});
    let topic = lab.create(topics.object(metadata));
    lab.delete(namespace_path(&ns));
    wait_until_deleting(&lab, &topic);
    wait_for_first_pass(&lab, &ns);

    let target = format!("ns {ns}");
    explain(&lab, &target).is("stuck", &["remove-finalizer orders [leak]"]).says("kafkatopic/orders");
    needs_allow(&lab, &format!("{target} --finalizer kubernetes"), "data-loss");
    releases(&lab, &target, &["patch kafkatopics orders"]);
    assert!(!lab.exists(namespace_path(&ns)) && !lab.exists(&topic));
}

#[test]
fn a_healthy_namespace_is_left_to_its_controller_even_with_every_risk_allowed() {
    let lab = Lab::shared();
    let ns = lab.namespace("healthy");
    lab.create(config_map(&ns, "settings", &[]));
    bound_claim(&lab, &ns, "Retain");
    lab.delete(namespace_path(&ns));
    releases_now(&lab, &format!("ns {ns} --allow interrupt,cluster-wide,data-loss"), &[]);
}

#[test]
fn one_run_right_after_the_deletion_frees_a_pod_and_then_what_waited_behind_it() {
    let lab = Lab::shared();
    let ns = lab.namespace("fresh");
    lab.create(pod(&ns, "web", &lab.node(false)));
    let held = lab.create(config_map(&ns, "held", &[FINALIZER]));
    lab.delete(namespace_path(&ns));

    let run = lab.unstick(&format!("ns {ns} --yes")).run();
    println!("{run}");
    let mut written: Vec<String> = run.assert_code(0).writes().into_iter().map(|write| write.name).collect();
    written.sort();
    written.dedup();
    assert_eq!(written, ["held", "web"], "{run}");
    assert!(!lab.exists(&held));
}

#[test]
fn names_the_pod_that_the_conditions_leave_out_and_does_not_blame_the_rest() {
    let lab = Lab::shared();
    let ns = lab.namespace("ordered");
    let web = lab.create(pod(&ns, "web", &lab.node(false)));
    lab.create(config_map(&ns, "plain", &[]));
    lab.create(config_map(&ns, "held", &[FINALIZER]));
    let (_, volume) = bound_claim(&lab, &ns, "Delete");
    lab.delete(namespace_path(&ns));
    wait_until_deleting(&lab, &web);
    wait_for_first_pass(&lab, &ns);

    let explanation = explain(&lab, &format!("ns {ns}"));
    explanation.says("its kubelet cannot confirm");
    if lab.minor_version() >= 33 {
        explanation
            .is("stuck", &["force-delete web [leak]"])
            .says("it waits for pod/web")
            .says("Kubernetes then deletes configmap/held")
            .never_says("pvc-protection")
            .says(&format!("disk disk-{})", name_of(&volume)));
    } else {
        explanation.is("stuck", &["remove-finalizer held [leak]", "force-delete web [leak]"]);
    }
}

#[test]
fn an_object_that_a_chain_leads_to_is_shown_once() {
    let lab = Lab::shared_without_controllers();
    let ns = lab.namespace("once");
    let owner = lab.create(config_map(&ns, "owner", &["foregroundDeletion"]));
    lab.stuck(with(config_map(&ns, "child", &[FINALIZER]), json!({"metadata": {"ownerReferences": owned_by(&owner)}})));
    lab.delete(&owner);
    lab.delete(namespace_path(&ns));
    let explanation = explain(&lab, &format!("ns {ns}"));
    explanation.is("stuck", &["remove-finalizer child [leak]"]);
    assert_eq!(explanation.text.stdout.matches("example.com/hold\n").count(), 1, "{}", explanation.text);
}

#[test]
fn removes_foreign_finalizers_from_the_metadata_and_from_the_spec() {
    let lab = Lab::shared();
    let ns = unique("both");
    let created = lab.stuck(namespace(&ns, &[FINALIZER], &["example.com/legacy"]));
    eventually("it has been emptied", || lab.get(&created)["spec"]["finalizers"] == json!(["example.com/legacy"]));

    let steps = [format!("finalize-namespace {ns} [leak]"), format!("remove-finalizer {ns} [leak]")];
    explain(&lab, &format!("ns {ns}")).is("stuck", &[&steps[0], &steps[1]]).says("example.com/legacy");
    let writes = [format!("update namespaces/finalize {ns}"), format!("patch namespaces {ns}")];
    releases(&lab, &format!("ns {ns}"), &[&writes[0], &writes[1]]);
}

#[test]
fn a_policy_that_denies_the_namespace_controller_is_quoted_and_obeyed() {
    let lab = Lab::shared();
    let ns = lab.namespace("policy");
    let kept = lab.create(with(config_map(&ns, "kept", &[]), json!({"metadata": {"labels": {"guard": ns}}})));
    let admits_people = Arc::new(AtomicBool::new(false));
    let switch = admits_people.clone();
    let webhook = Webhook::start(move |request| {
        let is_person = !request["userInfo"]["username"].as_str().unwrap().starts_with("system:");
        if is_person && switch.load(Ordering::SeqCst) {
            Webhook::allow()
        } else {
            Webhook::deny("only the operator may delete this")
        }
    });
    let configuration = lab.create(json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": ns},
        "webhooks": [{
            "name": "guard.example.com", "clientConfig": webhook.client_config(), "sideEffects": "None",
            "admissionReviewVersions": ["v1"], "objectSelector": {"matchLabels": {"guard": ns}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["DELETE"]}],
        }],
    }));
    lab.delete(namespace_path(&ns));
    wait_for_first_pass(&lab, &ns);

    // The controller gives up on a type at the first refusal, so it may have left this one too.
    let _ = lab.request("DELETE", &format!("{}/configmaps/kube-root-ca.crt", namespace_path(&ns)), &[], None);

    let target = format!("ns {ns}");
    explain(&lab, &target)
        .is("protected", &["delete kept [interrupt]"])
        .says("only the operator may delete this")
        .says("configmap/kept");
    lab.unstick(&format!("{target} --yes --allow interrupt,data-loss"))
        .later(OLD)
        .run()
        .assert_code(3)
        .assert_no_writes();
    assert!(lab.exists(&kept));

    admits_people.store(true, Ordering::SeqCst);
    needs_allow(&lab, &target, "interrupt");
    releases(&lab, &format!("{target} --allow interrupt"), &["delete configmaps kept"]);
    lab.delete(&configuration);
}

#[test]
fn without_a_namespace_controller_finalize_is_the_last_resort() {
    let lab = Lab::shared_without_controllers();
    let stuck = |finalizers: &[&str]| name_of(&lab.stuck(namespace(&unique("idle"), finalizers, &[]))).to_owned();

    let empty = stuck(&[]);
    let (target, finalize) = (format!("ns {empty}"), format!("update namespaces/finalize {empty}"));
    explain(&lab, &target).is("stuck", &[&format!("finalize-namespace {empty} []")]).says("nothing is left inside");
    let rights = json!([{"apiGroups": [""], "resources": ["namespaces", "namespaces/finalize"], "verbs": ["*"]}]);
    explain_with(&lab, &target, |run| run.later(OLD).with_rights(rights.clone()))
        .is("unknown", &[&format!("finalize-namespace {empty} [data-loss]")])
        .never_says("nothing is left inside");
    releases(&lab, &target, &[&finalize]);

    // The subresource replaces the metadata too, so a careless body would drop the other finalizer.
    for passing in [None, Some(PwshArguments::Legacy), Some(PwshArguments::Standard)] {
        let ns = stuck(&[FINALIZER]);
        let shell = if passing.is_some() { "powershell" } else { "posix" };
        let script = explain(&lab, &format!("ns {ns} --finalizer kubernetes --shell {shell}")).script();
        passing.map_or_else(|| lab.bash(&script), |passing| lab.pwsh(passing, &script)).run().assert_code(0);
        assert_eq!(lab.get(namespace_path(&ns))["spec"], json!({}), "{script}");
        assert_eq!(lab.finalizers(namespace_path(&ns)), [FINALIZER]);
    }
    let ns = stuck(&[FINALIZER]);
    lab.bash(&explain(&lab, &format!("ns {ns}")).script()).run().assert_code(0);
    assert!(!lab.exists(namespace_path(&ns)));

    // A third party's finalizer is all that keeps these from being stranded, since someone has forced the other.
    let ns = unique("forced");
    lab.create(namespace(&ns, &[FINALIZER], &[]));
    lab.stuck(config_map(&ns, "inside", &[FINALIZER]));
    let forced = with(lab.delete(namespace_path(&ns)), json!({"spec": {"finalizers": []}}));
    let json = [("content-type", "application/json")];
    lab.request("PUT", &format!("{}/finalize", namespace_path(&ns)), &json, Some(&forced)).unwrap();
    needs_allow(&lab, &format!("ns {ns} --finalizer {FINALIZER}"), "interrupt,data-loss");
    explain(&lab, &format!("ns {ns}")).is("stuck", &["remove-finalizer inside [leak]"]);
    releases(&lab, &format!("ns {ns} --timeout 20s"), &["patch configmaps inside", &format!("patch namespaces {ns}")]);
}

#[test]
fn without_a_namespace_controller_one_run_empties_and_finalizes() {
    let lab = Lab::shared_without_controllers();
    let ns = lab.namespace("full");
    let held = lab.create(config_map(&ns, "held", &[FINALIZER]));
    lab.delete(namespace_path(&ns));
    explain(&lab, &format!("ns {ns}")).is("stuck", &["delete held []"]);
    let finalize = format!("update namespaces/finalize {ns}");
    releases(&lab, &format!("ns {ns}"), &["delete configmaps held", "patch configmaps held", &finalize]);
    assert!(!lab.exists(&held));
}
