//! What kubectl really prints, read with `--from`.

use std::path::Path;

use serde_json::{Value, json};

use crate::gates::of_steps;
use crate::stack::Stack;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Invocation, Lab, Outcome, User};

const MOST_ROUNDS: usize = 5;

fn from(lab: &Lab, folder: &Path, line: &str) -> Outcome {
    let run = lab.unstick(&format!("{line} --from {} -o json", folder.display())).later(OLD).run();
    assert!(run.assert_code(0).requests().is_empty());
    run
}

fn within(lab: &Lab, folder: &Path, script: &str) -> Invocation {
    lab.bash(&format!("cd {}; set +e\n{script}\ntrue", folder.display()))
}

/// Starts from a paste, and adds what is asked for until nothing is.
fn settle(lab: &Lab, user: &User, target: &str) -> (Outcome, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut script = format!("kubectl get {target} -o yaml >paste.yaml");
    for _ in 0..=MOST_ROUNDS {
        within(lab, folder.path(), &script).as_user(user).run();
        let run = from(lab, folder.path(), target);
        let Value::Array(commands) = run.json()["toSettle"].take() else { return (run, folder) };
        script = Vec::from_iter(commands.iter().map(|it| it.as_str().unwrap())).join("\n");
    }
    panic!("it still asks for {script}");
}

#[track_caller]
fn assert_settles_as_live(lab: &Lab, target: &str) -> tempfile::TempDir {
    let (settled, folder) = settle(lab, &lab.privileged_user(), target);
    let live = lab.unstick(&format!("{target} --dry-run -o json")).later(OLD).run();
    let gist = |run: &Outcome| {
        let item = run.json()["items"][0].take();
        json!([item["verdict"], item["summary"], of_steps(run, "action"), of_steps(run, "risks")])
    };
    assert_eq!(gist(&settled), gist(&live), "{settled}\n{live}");
    folder
}

#[test]
fn the_commands_that_it_asks_for_lead_to_the_live_verdict_and_price() {
    // Other tests would change what is in the cluster between one command and the next.
    let stack = Stack::new(Lab::options().controllers("*,-podgc").start(), &["Bucket"], 1).deleted();
    let (lab, namespace) = (&stack.lab, &stack.namespace);
    let disk = lab.disk(json!({"namespace": namespace, "name": "data"}), "Delete");
    let mount = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
    lab.create(with(pod(namespace, "db", &lab.node(false)), mount));
    lab.stuck(pod(namespace, "ghost", "vanished"));
    lab.delete(&disk.claim);
    for target in ["bucket bucket-0", "pvc data", "pod ghost"] {
        assert_settles_as_live(lab, &format!("{target} -n {namespace}"));
    }

    let dying = lab.namespace("dump");
    let metadata =
        json!({"namespace": dying, "name": "key", "finalizers": [FINALIZER], "annotations": {"a": "hunter2"}});
    lab.create(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"key": "hunter2"}}));
    lab.delete(format!("/api/v1/namespaces/{dying}"));
    lab.kubectl(&format!("wait ns {dying} --for condition=NamespaceFinalizersRemaining --timeout 120s"));
    let folder = assert_settles_as_live(lab, &format!("ns {dying}"));
    within(lab, folder.path(), "grep -rlE 'hunter2|aHVudGVyMg' . | wc -l").run().assert_stdout("0");
}

#[test]
fn a_list_that_was_refused_is_not_taken_for_an_empty_one() {
    let lab = Lab::shared();
    let namespace = lab.namespace("dump");
    let user = lab.tenant(&[&namespace]);
    lab.stuck(pod(&namespace, "web", &lab.node(true)));
    let (settled, _) = settle(&lab, &user, &format!("pod web -n {namespace}"));
    settled.assert_json("/items/0/verdict", "unknown").assert_stdout("Forbidden").assert_never_says("no longer exists");
}

#[test]
fn a_cluster_info_dump_is_read_in_each_of_its_forms() {
    let lab = Lab::shared();
    let (namespace, folder) = (lab.namespace("dump"), tempfile::tempdir().unwrap());
    let node = lab.node(false);
    lab.stuck(pod(&namespace, "web", &node));
    lab.create(config_map(&namespace, "other", &[]));
    let dump = format!("kubectl cluster-info dump --namespaces {namespace} --request-timeout 10s");
    let script =
        format!("{dump} >json; {dump} -o yaml >yaml; {dump} --output-directory folder; tar czf archive folder");
    within(&lab, folder.path(), &script).run();
    for form in ["json", "yaml", "folder", "archive"] {
        let run = from(&lab, &folder.path().join(form), &format!("pod web -n {namespace}"));
        run.assert_json("/items/0/verdict", "stuck").assert_stdout(&format!("node {node} is NotReady"));
    }
}
