//! Objects whose namespace was forced away.

use serde_json::{Value, json};

use crate::gates::{bare_lab, of_steps};
use crate::stage::{FINALIZER, OLD, config_map};
use crate::support::{Fault, Lab};

fn claim() -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec})
}

#[test]
fn the_namespace_is_recreated_for_the_release_and_deleted_again() {
    let lab = Lab::shared();
    let (namespace, object) = lab.stranded(&[]);
    let explained = lab.unstick_old(&object, "--dry-run").run();
    explained.assert_no_writes().assert_stdout(&format!("stuck for 20m: its namespace {namespace} was forced away"));
    let run = lab.unstick_old(&object, "--yes -o json").run();
    run.assert_code(0).assert_json("/items/0/gone", true);
    assert_eq!(of_steps(&run, "action"), json!(["create-namespace", "remove-finalizer", "delete"]));
    assert_eq!(of_steps(&run, "risks"), json!([[], ["leak"], []]));
    assert_eq!(of_steps(&run, "status"), json!(["done", "done", "done"]));
    assert!(!lab.exists(&object));
    lab.wait_until_gone(format!("/api/v1/namespaces/{namespace}"));
}

#[test]
fn what_else_is_stranded_sets_the_risk() {
    let lab = bare_lab();
    for (other, name, flag) in [
        (config_map("", "settings", &[]), "configmap/settings", "--allow interrupt"),
        (claim(), "pvc/data", "--allow interrupt,data-loss"),
    ] {
        let (namespace, object) = lab.stranded(&[other]);
        let refused = lab.unstick_old(&object, "--yes").run();
        refused
            .assert_code(3)
            .assert_no_writes()
            .assert_stdout(&format!("asked to delete: {name}"))
            .assert_stdout(flag);
        lab.unstick_old(&object, &format!("--yes {flag}")).run().assert_code(0);
        assert!(!lab.exists(&object) && lab.is_terminating(&namespace));
    }
}

#[test]
fn others_that_are_being_deleted_add_no_risk_and_share_the_detour() {
    let lab = bare_lab();
    let (namespace, object) = lab.stranded(&[config_map("", "second", &[FINALIZER])]);
    lab.delete(config_map(&namespace, "second", &[]));
    lab.unstick_old(&object, "--dry-run").run().assert_stdout("configmap/second").assert_never_says("interrupt");
    lab.unstick(&format!("-n {namespace}")).later(OLD).run().assert_stdout("second").assert_stdout("forced away");
    let run = lab.unstick(&format!("cm --all -n {namespace} --yes")).later(OLD).run();
    let verbs: Vec<String> = run.assert_code(0).writes().into_iter().map(|write| write.verb).collect();
    assert_eq!(verbs, ["create", "patch", "patch", "delete"]);
}

#[test]
fn the_printed_commands_recreate_and_delete_each_namespace() {
    let lab = bare_lab();
    let label = json!({"metadata": {"labels": {"scene": "pasted"}}});
    let stranded = [(); 2].map(|()| {
        let (namespace, object) = lab.held();
        lab.merge_patch(&object, label.clone());
        lab.force_away(&namespace);
        (namespace, object)
    });
    let explained = lab.unstick("cm -A -l scene=pasted --dry-run").later(OLD).run();
    // Steps are indented further than advice.
    let commands: Vec<&str> = explained.stdout.lines().filter(|line| line.starts_with("     kubectl ")).collect();
    lab.bash(&commands.join("\n")).run().assert_code(0);
    for (namespace, object) in stranded {
        assert!(!lab.exists(&object) && lab.is_terminating(&namespace), "{explained}");
    }
}

#[test]
fn nothing_is_recreated_for_someone_who_could_not_finish() {
    let lab = bare_lab();
    let (_, object) = lab.stranded(&[]);
    let rule = |resource: &str, verbs: &[&str]| json!({"apiGroups": ["*"], "resources": [resource], "verbs": verbs});
    for (on_namespaces, on_object, missing) in [
        ("delete", "patch", "create namespaces"),
        ("create", "patch", "delete namespaces"),
        ("*", "get", "patch configmaps"),
    ] {
        let rights = json!([
            rule("*", &["get", "list"]),
            rule("namespaces", &[on_namespaces]),
            rule("configmaps", &[on_object])
        ]);
        let run = lab.unstick_old(&object, "--yes").with_rights(rights).run();
        run.assert_code(3).assert_no_writes().assert_stdout(&format!("you may not {missing}"));
        run.assert_stdout("kubectl annotate namespace").assert_stdout("kubectl delete namespace");
    }
}

#[test]
fn what_cannot_be_listed_counts_as_claims_and_a_refused_patch_is_not_taken_for_gone() {
    let lab = bare_lab();
    let (_, object) = lab.stranded(&[]);
    let rights = json!([
        {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]},
        {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["create", "delete"]},
    ]);
    let run = lab.unstick_old(&object, "--yes -o wide").with_rights(rights).run();
    run.assert_code(3)
        .assert_no_writes()
        .assert_stdout("no longer exists")
        .assert_stdout("--allow interrupt,data-loss");
}

#[test]
fn a_namespace_is_deleted_again_even_if_its_creation_was_never_confirmed() {
    let lab = bare_lab();
    let (namespace, object) = lab.stranded(&[]);
    let mut outage = 0;
    let proxy = lab.fault_proxy(move |request| match request.method.as_str() {
        "POST" if request.is_write() => {
            outage = 2;
            Fault::LoseReply
        }
        _ if outage > 0 => {
            outage -= 1;
            Fault::text(502, "bad gateway")
        }
        _ => Fault::Pass,
    });
    lab.unstick_old(&object, "--yes").via(proxy.endpoint()).run().assert_code(1).assert_stdout("may or may not");
    assert!(lab.exists(&object) && lab.is_terminating(&namespace));
}

#[test]
fn a_recreated_namespace_that_is_in_use_again_does_not_hold_up_a_release() {
    let lab = bare_lab();
    let (namespace, object) = lab.held();
    lab.create(config_map(&namespace, "in-use", &[]));
    let mark = json!({"metadata": {"annotations": {"kubectl-unstick/recreated": "true"}}});
    lab.merge_patch(format!("/api/v1/namespaces/{namespace}"), mark);
    let run = lab.unstick_old(&object, "--yes -o wide").run();
    run.assert_code(0)
        .assert_stdout("remove its mark")
        .assert_stdout(&format!("Did not tidy up namespace/{namespace}"));
    assert!(!lab.exists(&object) && !lab.is_terminating(&namespace));
}
