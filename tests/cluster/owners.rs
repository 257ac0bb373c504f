//! Owners and their dependents, against the real garbage collector.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{FINALIZER, OLD, config_map, pod, time_in, with};
use crate::support::{Lab, eventually, unique};

fn dependent(owner: &Value, object: Value) -> Value {
    with(object, json!({"metadata": {"ownerReferences": owned_by(owner)}}))
}

/// Lets the garbage collector hear of the ConfigMaps so far: it would not wait for dependents that it has not seen.
fn let_the_collector_catch_up(lab: &Lab, namespace: &str) {
    let absent = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "absent", "uid": unique("uid")}});
    lab.wait_until_gone(lab.create(dependent(&absent, config_map(namespace, "canary", &[]))));
}

/// `link-0` owns `link-1` and so on. Only the last has a finalizer of its own.
fn chain(lab: &Lab, namespace: &str, length: usize, finalizers: &[&str]) -> Vec<Value> {
    let mut links: Vec<Value> = Vec::new();
    for position in 0..length {
        let finalizers = if position + 1 == length { &[FINALIZER] } else { finalizers };
        let link = config_map(namespace, &format!("link-{position}"), finalizers);
        links.push(lab.create(links.last().map_or(link.clone(), |owner| dependent(owner, link))));
    }
    links
}

#[test]
fn follows_a_deployment_down_to_the_pod_on_a_lost_node() {
    let lab = Lab::shared();
    let ns = lab.namespace("deploy");
    let labels = json!({"app": "web"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod(&ns, "", &lab.node(false))["spec"]});
    let deployment = lab.create(json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": ns, "name": "web"},
        "spec": {"selector": {"matchLabels": labels}, "template": template},
    }));
    let first_pod = || lab.get(format!("{}/pods", namespace_path(&ns)))["items"][0].clone();
    eventually("it has a pod", || first_pod().is_object());
    let_the_collector_catch_up(&lab, &ns);
    lab.delete_with_propagation(&deployment, "Foreground");
    eventually("the pod is left to its kubelet", || {
        let pod = first_pod();
        pod["metadata"]["deletionTimestamp"].is_string() && pod["metadata"]["finalizers"].is_null()
    });

    let (target, pod) = (format!("deploy web -n {ns}"), name_of(&first_pod()).to_owned());
    explain(&lab, &target).is("stuck", &[&format!("force-delete {pod} [leak]")]).says("replicaset/web-");
    releases_now(&lab, &target, &[&format!("delete pods {pod}")]);
}

#[test]
fn only_the_leaf_that_blocks_is_touched() {
    let lab = Lab::shared();
    let ns = lab.namespace("deep");
    let links = chain(&lab, &ns, 6, &[]);
    let mut bystander = dependent(&links[0], config_map(&ns, "bystander", &[FINALIZER]));
    bystander["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = false.into();
    let bystander = lab.create(bystander);
    let_the_collector_catch_up(&lab, &ns);
    lab.delete_with_propagation(&links[0], "Foreground");
    wait_until_deleting(&lab, &links[5]);

    let target = format!("cm link-0 -n {ns}");
    explain(&lab, &target).is("stuck", &["remove-finalizer link-5 [leak]"]).never_says("bystander");
    releases(&lab, &target, &["patch configmaps link-5"]);
    assert_eq!(lab.finalizers(&bystander), [FINALIZER]);
}

#[test]
fn follows_a_cluster_scoped_owner_into_a_namespace() {
    let lab = Lab::shared();
    let ns = lab.namespace("scoped");
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": ns}});
    let owner = lab.create(role);
    let child = lab.create(dependent(&owner, config_map(&ns, "child", &[FINALIZER])));
    let_the_collector_catch_up(&lab, &ns);
    lab.delete_with_propagation(&owner, "Foreground");
    wait_until_deleting(&lab, &child);

    explain(&lab, &format!("clusterrole {ns}")).says(&format!("configmap/child in {ns}"));
    releases_now(&lab, &format!("clusterrole {ns} --allow interrupt"), &["patch configmaps child"]);
}

#[test]
fn breaks_an_ownership_cycle_in_one_place() {
    let lab = Lab::shared();
    let ns = lab.namespace("cycle");
    let [hen, egg] = ["hen", "egg"].map(|name| lab.stuck(config_map(&ns, name, &[FINALIZER])));
    lab.merge_patch(&hen, json!({"metadata": {"ownerReferences": owned_by(&egg)}}));
    lab.merge_patch(&egg, json!({"metadata": {"ownerReferences": owned_by(&hen)}}));
    let_the_collector_catch_up(&lab, &ns);
    for object in [&hen, &egg] {
        lab.delete_with_propagation(object, "Foreground");
        lab.merge_patch(object, json!({"metadata": {"finalizers": ["foregroundDeletion"]}}));
    }

    let target = format!("cm hen -n {ns}");
    explain(&lab, &target).is("stuck", &["remove-finalizer egg []"]).has_cause("ownership-cycle");
    releases_now(&lab, &target, &["patch configmaps egg"]);
    assert!(!lab.exists(&egg));
}

#[test]
fn a_pod_and_the_claim_that_it_owns_can_wait_for_each_other() {
    let lab = Lab::shared();
    let ns = lab.namespace("deadlock");
    let pod = lab.create(pod_using(&ns, "job", &lab.node(true), "data"));
    lab.patch_status(&pod, json!({"phase": "Succeeded"}));
    lab.merge_patch(&pod, json!({"metadata": {"finalizers": [FINALIZER]}}));
    let claim = lab.stuck(dependent(&pod, claim(&ns, "data")));
    let_the_collector_catch_up(&lab, &ns);
    lab.delete_with_propagation(&pod, "Foreground");
    lab.merge_patch(&pod, json!({"metadata": {"finalizers": ["foregroundDeletion"]}}));

    explain(&lab, &format!("pod job -n {ns}")).is("stuck", &["remove-finalizer data []"]).has_cause("ownership-cycle");
    releases(&lab, &format!("pvc data -n {ns}"), &["patch pods job"]);
    assert!(!lab.exists(&claim));
}

#[test]
fn releases_the_owner_when_an_operator_keeps_recreating_its_children() {
    let lab = Lab::shared();
    let ns = lab.namespace("recreate");
    let owner = lab.create(config_map(&ns, "owner", &[]));
    lab.create(dependent(&owner, config_map(&ns, "first", &[FINALIZER])));
    let_the_collector_catch_up(&lab, &ns);
    let deleted = lab.delete_with_propagation(&owner, "Foreground");
    eventually("a second has passed", || Some(time_in(0).as_str()) > deleted["metadata"]["deletionTimestamp"].as_str());
    let second = lab.create(dependent(&owner, config_map(&ns, "second", &[FINALIZER])));

    let target = format!("cm owner -n {ns}");
    explain(&lab, &target).is("stuck", &["remove-finalizer owner [leak]"]).has_cause("recreated-dependents");
    releases(&lab, &target, &["patch configmaps owner"]);
    assert_eq!(lab.finalizers(&second), [FINALIZER]);
}

#[test]
fn says_what_goes_with_an_owner() {
    let lab = Lab::shared();
    let ns = lab.namespace("ceph");
    let clusters = lab.crd("ceph.rook.io", "CephCluster");
    let metadata = json!({"namespace": ns, "name": "main", "finalizers": ["cephcluster.ceph.rook.io"]});
    let blocked = json!({"type": "DeletionIsBlocked", "status": "True", "message": "pool replicapool depends on it"});
    let cluster = lab.create(with(clusters.object(metadata), json!({"status": {"conditions": [blocked]}})));
    let monitors = lab.create(dependent(&cluster, config_map(&ns, "monitors", &[])));
    lab.create(dependent(&monitors, config_map(&ns, "grandchild", &[])));
    let (claim, volume) = bound_claim(&lab, &ns, "Delete");
    lab.merge_patch(&claim, json!({"metadata": {"ownerReferences": owned_by(&monitors)}}));
    lab.delete(&cluster);

    let target = format!("cephcluster main -n {ns}");
    explain(&lab, &target)
        .is("protected", &["remove-finalizer main [interrupt,data-loss]"])
        .says("configmap/monitors")
        .says("configmap/grandchild")
        .says(&format!("disk disk-{})", name_of(&volume)));
    needs_allow(&lab, &target, "interrupt,data-loss");
}

#[test]
fn without_a_garbage_collector() {
    let lab = Lab::shared_without_controllers();
    let ns = lab.namespace("idle");
    let owner_of = |name: &str, child: Option<&str>, policy: &str| {
        let owner = lab.create(config_map(&ns, name, &[]));
        let child = child.map(|child| lab.create(dependent(&owner, config_map(&ns, child, &[]))));
        lab.delete_with_propagation(&owner, policy);
        (format!("cm {name} -n {ns}"), child.unwrap_or_default())
    };

    let (target, _) = owner_of("childless", None, "Foreground");
    explain(&lab, &target).is("stuck", &["remove-finalizer childless []"]).says("none is left");
    let rights = json!([{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]}]);
    explain_with(&lab, &target, |run| run.later(OLD).with_rights(rights.clone()))
        .is("unknown", &["remove-finalizer childless [leak,interrupt,data-loss]"]);
    releases(&lab, &target, &["patch configmaps childless"]);

    let (target, child) = owner_of("parent", Some("child"), "Foreground");
    explain(&lab, &target).is("stuck", &["remove-finalizer parent [leak]"]).says("kube-controller-manager");
    releases(&lab, &target, &["patch configmaps parent"]);
    assert!(lab.exists(&child));

    let (target, kept) = owner_of("keeper", Some("kept"), "Orphan");
    let explanation = explain(&lab, &target);
    explanation.is("stuck", &["remove-finalizer keeper [data-loss]"]).says("gets deleted: configmap/kept");
    needs_allow(&lab, &target, "data-loss");
    lab.bash(&explanation.advised()).run().assert_code(0);
    assert!(lab.get(&kept)["metadata"]["ownerReferences"].is_null());
    explain_with(&lab, &target, |run| run.later(OLD).with_rights(rights.clone()))
        .is("unknown", &["remove-finalizer keeper [interrupt,data-loss]"]);
    releases(&lab, &target, &["patch configmaps keeper"]);

    let (target, _) = owner_of("careless", Some("lost"), "Orphan");
    releases_now(&lab, &format!("{target} --allow interrupt,data-loss"), &["patch configmaps careless"]);

    // Forcing a pod is a second DELETE, which must keep the policy of the first.
    for name in ["by-tool", "by-hand"] {
        let pod = lab.create(pod(&ns, name, "gone"));
        lab.stuck(dependent(&pod, config_map(&ns, name, &[FINALIZER])));
        lab.delete_with_propagation(&pod, "Foreground");
        let target = format!("pod {name} -n {ns}");
        if name == "by-hand" {
            lab.bash(&explain(&lab, &target).script()).run().assert_code(0);
        } else {
            let run = lab.unstick(&format!("{target} --yes --timeout 1s")).later(OLD).run();
            assert_wrote(run.assert_code(3), &["patch configmaps by-tool", "delete pods by-tool"]);
        }
        assert_eq!(lab.get(&pod)["metadata"]["deletionGracePeriodSeconds"], 0);
        assert_eq!(lab.finalizers(&pod), ["foregroundDeletion"]);
    }
}

#[test]
fn says_where_it_stops_in_a_very_deep_chain() {
    let lab = Lab::shared_without_controllers();
    let links = chain(&lab, "default", 104, &["foregroundDeletion"]);
    links.iter().for_each(|link| drop(lab.delete(link)));

    let text = lab.unstick("cm link-0 --dry-run").later(OLD).run();
    text.assert_code(0).assert_stdout("is in an unknown state").assert_stdout("the search stops at 100 levels");
    text.assert_stdout("configmap/link-101");
    lab.unstick("cm link-0 --yes").later(OLD).run().assert_code(3).assert_no_writes();
    lab.unstick("cm link-3 --dry-run").later(OLD).run().assert_stdout("stuck for 20m: it waits for configmap/link-103");
    releases(&lab, "cm link-0 --finalizer foregroundDeletion --allow interrupt", &["patch configmaps link-0"]);
}

#[test]
fn objects_that_share_owners_are_not_examined_once_for_each_path() {
    let lab = Lab::shared_without_controllers();
    let root = lab.create(config_map("default", "root", &["foregroundDeletion"]));
    let mut layer = vec![root.clone()];
    let mut all = vec![root];
    for depth in 0..20 {
        let mut owners: Vec<Value> = layer.iter().map(|owner| owned_by(owner)[0].take()).collect();
        owners.iter_mut().for_each(|owner| owner["controller"] = false.into());
        let finalizer = if depth == 19 { FINALIZER } else { "foregroundDeletion" };
        let object = |side| config_map("default", &format!("{side}-{depth}"), &[finalizer]);
        let create = |side| lab.create(with(object(side), json!({"metadata": {"ownerReferences": owners}})));
        layer = ["left", "right"].map(create).into();
        all.extend(layer.clone());
    }
    all.iter().for_each(|object| drop(lab.delete(object)));
    explain(&lab, "cm root")
        .is("stuck", &["remove-finalizer left-19 [leak]", "remove-finalizer right-19 [leak]"])
        .never_says("the search stops");
}
