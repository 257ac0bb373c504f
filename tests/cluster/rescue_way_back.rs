//! What cannot be taken back is saved, and the printed commands rebuild it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::chain::approved_type;
use crate::mishap::{HOLD, Mishap, advised, is_back, let_go, owned_by, policy};
use crate::stage::{config_map, with};
use crate::support::{Lab, Outcome, eventually, unique};

fn rebuild(lab: &Lab, run: &Outcome) {
    lab.bash(&advised(run, "To rebuild")).run().assert_code(0);
}

#[test]
fn a_namespace_that_is_further_gone_is_rebuilt_with_what_its_operators_own() {
    let it = Mishap::unused(&Lab::shared(), &[HOLD]);
    let crd = it.lab.crd(&format!("{}.test", it.namespace), "Database");
    let database =
        it.lab.create(crd.object(json!({"name": "orders", "namespace": it.namespace, "finalizers": [HOLD]})));
    it.own(&database);
    it.lab.merge_patch(&it.secret, owned_by(&database));
    let settings = it.lab.create(with(config_map(&it.namespace, "settings", &[HOLD]), owned_by(&database)));
    let it = it.namespace_deleted();
    eventually("the pass is over", || it.lab.get(it.home())["status"]["conditions"].is_array());
    let run = it.rescue("--yes -o json").run();
    run.assert_code(0).assert_stderr("cannot be taken back").assert_stderr("the values of 1 Secret");
    run.assert_never_says("aHVudGVyMg==");
    assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
    assert!(run.backup_files().iter().all(|file| file.metadata().unwrap().permissions().mode() & 0o777 == 0o600));

    let_go(&it.lab, [&it.disk.claim, &it.secret, &settings, &database]);
    rebuild(&it.lab, &run);
    it.wait_until_bound();
    assert!(it.disk.has_data() && it.lab.exists(&database));
    for object in [&it.secret, &settings] {
        assert_eq!(it.lab.get(object)["data"], object["data"]);
    }
    // An operator that found no password would make a new one.
    let version = |object: &Value| it.lab.get(object)["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>();
    assert!(version(&it.secret).unwrap() < version(&database).unwrap());
    it.lab.bash(&advised(&run, "policy")).run().assert_code(0);
    assert_eq!(policy(&it.lab, &it.disk.volume), "Delete");
}

#[test]
fn an_owner_is_rebuilt_with_the_claim_and_the_secret_that_went_with_it() {
    let it = Mishap::unused(&Lab::shared(), &[HOLD]);
    let owner = it.lab.create(config_map(&it.namespace, "owner", &[]));
    it.own(&owner);
    it.lab.merge_patch(&it.secret, owned_by(&owner));
    it.lab.delete_with_propagation(&owner, "Foreground");
    eventually("both are going", || !is_back(&it.lab, &it.disk.claim) && !is_back(&it.lab, &it.secret));
    let run = it.lab.unstick(&format!("cm owner -n {} --rescue --yes -o json", it.namespace)).run();
    let_go(&it.lab, [&it.disk.claim, &it.secret]);
    rebuild(&it.lab, run.assert_code(0));
    it.wait_until_bound();
    assert!(it.disk.has_data() && it.lab.exists(&owner) && it.lab.get(&it.secret)["data"] == it.secret["data"]);
}

/// A snapshot or a group of them, bound to its content. Finalizers stand for their controllers.
struct Pair {
    snapshot: Value,
    content: Value,
}

fn pair(lab: &Lab, namespace: &str, kind: &str, source: Value, status: Value) -> Pair {
    let group = if kind == "VolumeSnapshot" { "snapshot.storage.k8s.io" } else { "groupsnapshot.storage.k8s.io" };
    let (name, content_name) = (unique("nightly"), unique("content"));
    let metadata = json!({"name": name, "namespace": namespace, "finalizers": [HOLD]});
    let bound = json!({format!("bound{kind}ContentName"): content_name, "readyToUse": true});
    let snapshot = approved_type(lab, group, kind, "Namespaced", metadata);
    let snapshot = lab.create(with(snapshot, json!({"spec": {"source": source}, "status": bound})));
    let reference = json!({"namespace": namespace, "name": name, "uid": snapshot["metadata"]["uid"]});
    let spec = json!({
        "deletionPolicy": "Delete", "driver": "disk.test", "source": {"volumeHandle": "disk-1"},
        format!("v{}Ref", &kind[1..]): reference,
    });
    let metadata = json!({"name": content_name, "finalizers": [HOLD]});
    let content = approved_type(lab, group, &format!("{kind}Content"), "Cluster", metadata);
    Pair { snapshot, content: lab.create(with(content, json!({"spec": spec, "status": status}))) }
}

fn snapshot(lab: &Lab, namespace: &str) -> Pair {
    pair(
        lab,
        namespace,
        "VolumeSnapshot",
        json!({"persistentVolumeClaimName": "data"}),
        json!({"snapshotHandle": "snap-1"}),
    )
}

impl Pair {
    fn is_retained(&self, lab: &Lab) -> bool {
        lab.get(&self.content)["spec"]["deletionPolicy"] == "Retain"
    }

    /// Checks that the rebuilt snapshot takes no new one, and returns the source of its content.
    fn rebuilt_source(&self, lab: &Lab) -> Value {
        let kind = &self.snapshot["kind"].as_str().unwrap()[1..];
        let source = lab.get(&self.snapshot)["spec"]["source"].take();
        assert_eq!(source.as_object().unwrap().len(), 1, "{source}");
        let name = &source[format!("v{kind}ContentName")];
        let mut spec = lab.get(with(self.content.clone(), json!({"metadata": {"name": name}})))["spec"].take();
        let metadata = &self.snapshot["metadata"];
        assert_eq!(spec[format!("v{kind}Ref")], json!({"namespace": metadata["namespace"], "name": metadata["name"]}));
        assert_eq!(spec["deletionPolicy"], "Retain");
        spec["source"].take()
    }
}

fn target(object: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("default").to_owned();
    let metadata = &object["metadata"];
    format!("{} {} -n {}", text(&object["kind"]), text(&metadata["name"]), text(&metadata["namespace"]))
}

#[test]
fn a_snapshot_comes_back_by_its_handle() {
    let lab = Lab::shared();
    for route in ["snapshot", "content", "gone", "namespace"] {
        let namespace = lab.namespace("snapshots");
        let (it, home) = (snapshot(&lab, &namespace), lab.get(format!("/api/v1/namespaces/{namespace}")));
        lab.delete(if route == "namespace" { &home } else { &it.snapshot });
        eventually("it is going", || !is_back(&lab, &it.snapshot));
        if route == "gone" {
            lab.delete(&it.content);
            let_go(&lab, [&it.snapshot]);
        }
        let named = [("content", &it.content), ("namespace", &home)].into_iter().find(|it| it.0 == route);
        let run =
            lab.unstick(&format!("{} --rescue --yes -o json", target(named.map_or(&it.snapshot, |it| it.1)))).run();
        assert!(it.is_retained(&lab), "{run}");
        let_go(&lab, [if route == "gone" { &it.content } else { &it.snapshot }]);
        rebuild(&lab, run.assert_code(0));
        assert_eq!(it.rebuilt_source(&lab), json!({"snapshotHandle": "snap-1"}));
    }
}

#[test]
fn a_content_that_is_going_is_kept_only_by_its_handle() {
    let lab = Lab::shared();
    let it = snapshot(&lab, &lab.namespace("snapshots"));
    lab.delete(&it.snapshot);
    lab.delete(&it.content);
    let run = lab.unstick(&format!("{} --rescue --yes -o json", target(&it.snapshot))).run();
    let rescue = run.assert_code(0).json()["items"][0]["rescue"].take();
    assert!(rescue["kept"].to_string().contains("snap-1") && rescue["keptObjects"] == json!([]), "{run}");
    let_go(&lab, [&it.snapshot, &it.content]);
    rebuild(&lab, &run);
    assert_eq!(it.rebuilt_source(&lab), json!({"snapshotHandle": "snap-1"}));
}

#[test]
fn a_group_of_snapshots_is_retained_as_a_whole_and_comes_back() {
    let lab = Lab::shared();
    for route in ["group", "member", "namespace"] {
        let namespace = lab.namespace("groups");
        let home = lab.get(format!("/api/v1/namespaces/{namespace}"));
        let status =
            json!({"volumeGroupSnapshotHandle": "group-1", "volumeSnapshotInfoList": [{"snapshotHandle": "snap-1"}]});
        let group = pair(&lab, &namespace, "VolumeGroupSnapshot", json!({"selector": {}}), status);
        let member = snapshot(&lab, &namespace);
        lab.merge_patch(&member.snapshot, owned_by(&group.snapshot));
        let forecast = lab.unstick(&format!("{} --forecast --exit-code", target(&group.snapshot))).run();
        forecast.assert_code(3).assert_stdout("group-1");

        lab.delete(if route == "namespace" { &home } else { &group.snapshot });
        eventually("it is going", || !is_back(&lab, &group.snapshot));
        let named = [("member", &member.snapshot), ("namespace", &home)].into_iter().find(|it| it.0 == route);
        let run =
            lab.unstick(&format!("{} --rescue --yes -o json", target(named.map_or(&group.snapshot, |it| it.1)))).run();
        assert!(group.is_retained(&lab) && member.is_retained(&lab), "{run}");
        lab.delete(&member.snapshot);
        let_go(&lab, [&member.snapshot, &group.snapshot]);
        rebuild(&lab, &run);
        assert_eq!(member.rebuilt_source(&lab), json!({"snapshotHandle": "snap-1"}));
        if route != "member" {
            let handles = json!({"volumeGroupSnapshotHandle": "group-1", "volumeSnapshotHandles": ["snap-1"]});
            assert_eq!(group.rebuilt_source(&lab), json!({"groupSnapshotHandles": handles}));
        }
    }
}

#[test]
fn what_goes_while_the_question_is_open_is_rebuilt_too() {
    let it = Mishap::unused(&Lab::shared(), &[]);
    let owner = it.lab.create(config_map(&it.namespace, "owner", &[HOLD]));
    it.own(&owner);
    it.lab.merge_patch(&it.secret, owned_by(&owner));
    it.lab.delete(&owner);
    let mut terminal = it.lab.unstick(&format!("cm owner -n {} --rescue", it.namespace)).pty();
    terminal.expect("(y/N)");
    let_go(&it.lab, [&owner]);
    [&it.secret, &it.disk.claim].into_iter().for_each(|object| it.lab.wait_until_gone(object));
    let run = terminal.send_line("y").wait();
    let commands =
        run.assert_code(3).stdout.lines().filter(|it| it.starts_with("  kubectl") && !it.contains("'Delete'"));
    it.lab.bash(&Vec::from_iter(commands).join("\n")).run().assert_code(0);
    it.wait_until_bound();
    assert!(it.disk.has_data() && it.lab.get(&it.secret)["data"] == it.secret["data"]);
}
