//! The search for a cause that is in no catalogue, where it rests on the real server: RBAC, managedFields, conditions.

use serde_json::{Value, json};

use crate::stage::{OLD, config_map, pod, time_in, with};
use crate::support::{Lab, eventually};

const RBAC: &str = "rbac.authorization.k8s.io";

/// A running Deployment with a service account of the same name.
pub fn operator(lab: &Lab, namespace: &str, name: &str) -> Value {
    let labels = json!({"run": name});
    let pod = json!({"serviceAccountName": name, "containers": [{"name": "app", "image": "app"}]});
    let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
    let metadata = json!({"name": name, "namespace": namespace});
    let deployment =
        lab.create(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}));
    lab.patch_status(&deployment, json!({"replicas": 1, "readyReplicas": 1}));
    deployment
}

/// Gives the service account these verbs on a whole API group.
fn empower(lab: &Lab, namespace: &str, name: &str, group: &str, verbs: &[&str]) {
    let (api_version, metadata) = (format!("{RBAC}/v1"), json!({"name": namespace}));
    let rules = json!([{"apiGroups": [group], "resources": ["*"], "verbs": verbs}]);
    lab.create(json!({"apiVersion": api_version, "kind": "ClusterRole", "metadata": metadata, "rules": rules}));
    lab.create(json!({
        "apiVersion": api_version, "kind": "ClusterRoleBinding", "metadata": metadata,
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": namespace},
        "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
    }));
    let asked = json!({"group": group, "resource": "any", "verb": verbs[0]});
    let spec = json!({"user": format!("system:serviceaccount:{namespace}:{name}"), "resourceAttributes": asked});
    let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec});
    eventually("the rights hold", || lab.create(review.clone())["status"]["allowed"] == true);
}

#[test]
fn it_names_the_right_that_a_controller_lacks() {
    let lab = Lab::shared_without_controllers();
    let (crd, namespace) = (lab.crd("kiln.test", "Firing"), lab.namespace("kiln"));
    operator(&lab, &namespace, "kiln-operator");
    empower(&lab, &namespace, "kiln-operator", "kiln.test", &["get", "list", "watch"]);
    lab.stuck(crd.object(json!({"name": "a", "namespace": namespace, "finalizers": ["kiln.test/cool"]})));

    let run = lab.unstick(&format!("firing a -n {namespace} --dry-run")).later("1m").run();
    run.assert_stdout("has been stuck").assert_stdout("may not update or patch firings.kiln.test").assert_no_writes();
    run.assert_never_says("Waiting is the best fix").assert_never_says("restart");
    let check = run.stdout.lines().find(|line| line.contains("kubectl auth can-i")).unwrap();
    lab.bash(check).run().assert_code(1).assert_stdout("no");
}

#[test]
fn it_finds_a_controller_by_its_rights_alone() {
    let lab = Lab::shared_without_controllers();
    let (crd, namespace) = (lab.crd("loom.test", "Weave"), lab.namespace("platform"));
    lab.merge_patch(operator(&lab, &namespace, "arachne"), json!({"spec": {"replicas": 0}}));
    empower(&lab, &namespace, "arachne", "loom.test", &["*"]);
    lab.stuck(crd.object(json!({"name": "a", "namespace": namespace, "finalizers": ["loom.test/unpick"]})));
    let run = lab.unstick(&format!("weave a -n {namespace} --dry-run")).later(OLD).run();
    run.assert_stdout("(arachne) is scaled to zero");
}

#[test]
fn the_stale_finalizer_goes_and_the_live_controller_does_its_own_cleanup() {
    let lab = Lab::shared_without_controllers();
    let (crd, namespace) = (lab.crd("plans.test", "Blueprint"), lab.namespace("plans"));
    operator(&lab, &namespace, "blueprint-controller");
    empower(&lab, &namespace, "blueprint-controller", "plans.test", &["*"]);
    let finalizers = ["plans.test/destroy", "tf.dependency.of.orders-db"];
    let blocked = json!({"type": "Ready", "status": "False", "reason": "DeletionBlockedByDependants", "lastTransitionTime": time_in(1)});
    let object = crd.object(json!({"name": "network", "namespace": namespace, "finalizers": finalizers}));
    let object = lab.stuck(with(object, json!({"status": {"conditions": [blocked]}})));

    let running = lab.unstick(&format!("blueprint network -n {namespace} --yes --allow interrupt")).later(OLD).spawn();
    running.expect("Done: Remove finalizer tf.dependency.of.orders-db");
    assert_eq!(lab.finalizers(&object), ["plans.test/destroy"]);
    lab.merge_patch(&object, json!({"metadata": {"finalizers": null}}));
    let run = running.wait();
    run.assert_code(0).assert_stdout("DeletionBlockedByDependants");
    assert_eq!(run.writes().len(), 1);
}

#[test]
fn a_secret_that_a_live_object_names_is_kept() {
    let lab = Lab::shared_without_controllers();
    let (crd, namespace) = (lab.crd("konnect.gate.test", "Auth"), lab.namespace("gate"));
    lab.create(with(
        crd.object(json!({"name": "main", "namespace": namespace})),
        json!({"spec": {"secretRef": {"name": "key"}}}),
    ));
    let metadata = json!({"name": "key", "namespace": namespace, "finalizers": ["gateway.gate.test/secret"]});
    lab.stuck(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}));
    let run = lab.unstick(&format!("secret key -n {namespace} --yes")).later(OLD).run();
    run.assert_code(3).assert_stdout("is protected").assert_stdout("used by auth/main").assert_no_writes();
}

#[test]
fn a_pod_that_the_collector_ignores_shows_its_missing_secret() {
    let lab = Lab::shared_without_controllers();
    let (namespace, node) = (lab.namespace("mounts"), lab.node(true));
    let volumes = json!([{"name": "keys", "secret": {"secretName": "never-made"}}]);
    let pod = lab.create(with(pod(&namespace, "web", &node), json!({"spec": {"volumes": volumes}})));
    let message = r#"MountVolume.SetUp failed for volume "keys" : secret "never-made" not found"#;
    lab.event(&pod, "FailedMount", message, json!({"source": {"component": "kubelet"}}));
    lab.delete_with(&pod, json!({"gracePeriodSeconds": 0, "propagationPolicy": "Foreground"}));
    let run = lab.unstick(&format!("pod web -n {namespace} --yes")).later(OLD).run();
    run.assert_code(0).assert_stdout("never-made").assert_stdout("garbage collector");
    assert!(!lab.exists(&pod));
}

#[test]
fn a_tenant_sees_their_own_stopped_operator() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("tenant");
    lab.merge_patch(operator(&lab, &namespace, "trellis-operator"), json!({"spec": {"replicas": 0}}));
    lab.stuck(config_map(&namespace, "a", &["trellis.test/cleanup"]));
    let tenant = lab.limited_user();
    lab.grant(&tenant, Some(&namespace), json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
    let run = lab.unstick(&format!("cm a -n {namespace} --dry-run")).as_user(&tenant).later(OLD).run();
    run.assert_stdout("(trellis-operator) is scaled to zero").assert_stdout("in all namespaces");
}

#[test]
fn who_may_only_get_a_namespace_is_told_what_its_conditions_say() {
    let lab = Lab::shared();
    let namespace = lab.namespace("opaque");
    lab.create(config_map(&namespace, "a", &["opaque.test/hold"]));
    let path = format!("/api/v1/namespaces/{namespace}");
    lab.delete(&path);
    eventually("the controller has reported", || lab.get(&path).to_string().contains("opaque.test/hold"));
    let rights = json!([{"apiGroups": [""], "resources": ["namespaces"], "verbs": ["get"]}]);
    let run = lab.unstick(&format!("ns {namespace} --dry-run")).with_rights(rights).later(OLD).run();
    run.assert_stdout("opaque.test/hold").assert_stdout("configmaps").assert_never_says("/finalize");
}

#[test]
fn one_copy_of_a_doubled_finalizer_goes_with_the_printed_command() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("twice");
    operator(&lab, &namespace, "echoes-operator");
    empower(&lab, &namespace, "echoes-operator", "", &["*"]);
    let object = lab.stuck(config_map(&namespace, "a", &["echoes.test/a", "echoes.test/a"]));
    let run = lab.unstick(&format!("cm a -n {namespace} --dry-run")).later(OLD).run();
    run.assert_stdout("is listed twice");
    lab.bash(run.stdout.lines().find(|line| line.contains("kubectl patch")).unwrap()).run().assert_code(0);
    assert_eq!(lab.finalizers(&object), ["echoes.test/a"]);
}
