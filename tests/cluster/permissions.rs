//! RBAC forbids a read or the fix.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::gates::{bare_lab, in_turn, of_steps};
use crate::stage::{FINALIZER, config_map, pod, with};
use crate::support::{Fault, Lab, Outcome};

fn may(verbs: &[&str], resource: &str) -> Value {
    json!({"apiGroups": ["*"], "resources": [resource], "verbs": verbs})
}

#[test]
fn a_forbidden_fix_names_the_right_and_prints_commands_that_work_for_an_admin() {
    let lab = Lab::shared();
    let (namespace, object) = lab.held();
    let user = lab.limited_user();
    lab.grant(&user, None, json!([may(&["get", "list"], "*")]));
    let run = lab.unstick_old(&object, "--yes").as_user(&user).run();
    run.assert_code(3)
        .assert_no_writes()
        .assert_stdout(&format!("you may not patch configmaps in namespace {namespace}"));
    run.assert_stdout("kubectl patch configmap held");
    assert!(run.backup_files().is_empty());
    lab.paste_commands(&lab.unstick_old(&object, "--dry-run -o json").as_user(&user).run());
    assert!(!lab.exists(&object));
}

#[test]
fn with_rights_to_the_object_alone_the_gaps_are_named_and_priced_at_their_worst() {
    let lab = Lab::shared();
    let (namespace, object) = lab.held();
    let user = lab.limited_user();
    lab.grant(&user, Some(&namespace), json!([may(&["get", "patch"], "configmaps")]));
    let run = lab.unstick_old(&object, "--yes").as_user(&user).run();
    run.assert_code(3).assert_no_writes().assert_stdout("What it owns goes too, and may hold data");
    let run = lab.unstick_old(&object, "--yes --allow data-loss -o wide").as_user(&user).run();
    run.assert_code(0).assert_stdout("Could not check").assert_stdout(&format!("list events in namespace {namespace}"));
    assert!(!lab.exists(&object));
}

#[test]
fn an_object_that_may_not_be_read_is_an_error_and_never_missing() {
    let lab = Lab::shared();
    let (_, object) = lab.held();
    let run = lab.unstick_old(&object, "--yes --ignore-not-found -o json").as_limited().run();
    run.assert_code(1).assert_json("/items/0/verdict", "unknown").assert_json("/items/0/gone", false);
    run.assert_stderr("cannot get resource \"configmaps\"").assert_stderr("Ask an admin");
}

#[test]
fn someone_who_may_not_exempt_gets_the_whole_way_round_to_hand_on() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let blind = json!([may(&["*"], "configmaps")]);
        let run = lab.unstick_old(&object, "--yes --allow admission -o wide").with_rights(blind).run();
        run.assert_code(3).assert_no_writes().assert_stdout("dead.example.com does not answer");
        run.assert_stdout("list validatingwebhookconfigurations");

        let reader = json!([may(&["get", "list"], "*"), may(&["*"], "configmaps")]);
        let run = lab.unstick_old(&object, "--yes --allow admission -o json").with_rights(reader).run();
        run.assert_code(3).assert_no_writes().assert_says("you may not patch validatingwebhookconfigurations");
        assert_eq!(of_steps(&run, "action"), json!(["exempt-from-webhook", "remove-finalizer", "restore-webhook"]));
        if lab.can_exempt() {
            lab.paste_commands(&run);
        }
        assert_eq!(lab.exists(&object), !lab.can_exempt());
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn a_right_that_is_lost_after_the_dry_run_is_explained() {
    let lab = Lab::shared();
    let (_, object) = lab.held();
    let message = "configmaps \"held\" is forbidden: User \"x\" cannot patch resource \"configmaps\"";
    let proxy =
        lab.fault_proxy(move |it| if it.is_write() { Fault::status(403, "Forbidden", message) } else { Fault::Pass });
    let run = lab.unstick_old(&object, "--yes").via(proxy.endpoint()).run();
    run.assert_code(3).assert_stdout("is still there: you may not patch configmaps");
    assert_eq!(proxy.requests().iter().filter(|request| request.is_write()).count(), 1);
}

/// The risks of the steps on offer. None where no step is.
fn risks(run: &Outcome) -> Option<BTreeSet<String>> {
    let risks: Vec<Vec<String>> = serde_json::from_value(of_steps(run, "risks")).unwrap();
    (!risks.is_empty()).then(|| risks.concat().into_iter().collect())
}

/// Forbids, one at a time, each type that the diagnosis reads, of those in `only` if that is not empty.
#[track_caller]
fn assert_no_403_lowers(lab: &Lab, object: &Value, gravest: &str, only: &[&str]) {
    let informed = lab.unstick_old(object, "--dry-run=client -o json").run();
    assert!(risks(&informed).is_some_and(|risks| risks.contains(gravest)), "{informed}");
    let read: BTreeSet<String> = informed.requests().into_iter().map(|request| request.resource).collect();
    let chosen = read.into_iter().filter(|it| !it.is_empty() && (only.is_empty() || only.contains(&it.as_str())));
    for resource in chosen {
        let forbidden = resource.clone();
        let proxy = lab.fault_proxy(move |request| {
            if request.path().rsplit('/').take(2).any(|segment| segment == forbidden) {
                return Fault::status(403, "Forbidden", &format!("User \"x\" cannot list resource \"{forbidden}\""));
            }
            Fault::Pass
        });
        let run = lab.unstick_old(object, "--dry-run=client -o json").via(proxy.endpoint()).run();
        run.assert_json("/items/0/gone", false);
        assert!(risks(&run).is_none_or(|risks| risks.contains(gravest)), "without {resource}\n{run}");
    }
}

#[test]
fn a_403_on_any_read_never_lowers_a_risk() {
    let lab = bare_lab();
    let namespace = lab.namespace("db");
    let claim = lab.disk(json!({"namespace": namespace, "name": "data"}), "Delete").claim;
    let mount = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
    let writer = lab.stuck(with(pod(&namespace, "writer", &lab.node(false)), mount.clone()));
    assert_no_403_lowers(&lab, &writer, "data-loss", &[]);

    lab.delete_with_grace(&writer, 0);
    let user = lab.create(with(pod(&namespace, "user", &lab.node(true)), mount));
    lab.patch_status(&user, json!({"phase": "Running"}));
    lab.delete(&claim);
    assert_no_403_lowers(&lab, &claim, "data-loss", &[]);

    let owner = lab.create(config_map(&namespace, "owner", &[]));
    let reference = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"]});
    lab.merge_patch(&user, json!({"metadata": {"ownerReferences": [reference]}}));
    lab.delete_with_propagation(&owner, "Orphan");
    assert_no_403_lowers(&lab, &owner, "data-loss", &["pods", "events", "namespaces"]);

    let (_, stranded) =
        lab.stranded(&[with(config_map("", "kept", &[FINALIZER]), json!({"kind": "Secret", "data": null}))]);
    assert_no_403_lowers(&lab, &stranded, "interrupt", &["secrets", "events"]);
}

#[test]
fn a_namespace_that_cannot_be_listed_is_never_taken_for_empty() {
    let lab = bare_lab();
    let namespace = lab.namespace("opaque");
    lab.stuck(config_map(&namespace, "hidden", &[FINALIZER]));
    let target = lab.delete(format!("/api/v1/namespaces/{namespace}"));
    let rights = json!([may(&["*"], "namespaces"), may(&["*"], "namespaces/finalize")]);
    let run = lab.unstick_old(&target, "--yes --allow interrupt").with_rights(rights).run();
    run.assert_code(3)
        .assert_no_writes()
        .assert_stdout("unknown")
        .assert_stdout("data-loss")
        .assert_stdout("(forbidden)");
}
