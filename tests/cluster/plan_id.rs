//! A pipeline applies exactly the plan that was reviewed, or nothing.

use serde_json::{Value, json};

use crate::gates::{in_turn, of_steps};
use crate::stack::Stack;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Lab, Outcome};

fn run(lab: &Lab, line: &str) -> Outcome {
    lab.unstick(line).later(OLD).run()
}

fn review(lab: &Lab, line: &str) -> String {
    run(lab, &format!("{line} --dry-run -o json")).json()["planId"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_is_outdated(lab: &Lab, line: &str, id: &str) {
    let refused = run(lab, &format!("{line} --yes --allow interrupt,data-loss --plan {id}"));
    refused.assert_code(3).assert_no_writes().assert_says(&format!("is not the plan {id}"));
}

fn owned(owner: &Value, name: &str) -> Value {
    let it = &owner["metadata"];
    let reference = json!({"apiVersion": "v1", "kind": owner["kind"], "name": it["name"], "uid": it["uid"]});
    with(
        config_map(it["namespace"].as_str().unwrap(), name, &[]),
        json!({"metadata": {"ownerReferences": [reference]}}),
    )
}

#[test]
fn any_change_to_the_steps_or_their_harms_stops_the_whole_plan() {
    let lab = Lab::shared();
    let (namespace, held) = lab.held();
    let line = format!("cm --all -n {namespace}");
    let mut id = review(&lab, &line);
    run(&lab, &format!("{line} --dry-run")).assert_stdout(&format!("--yes --plan {id}"));
    let changes: [&dyn Fn(); 4] = [
        &|| drop(lab.stuck(config_map(&namespace, "late", &[FINALIZER]))),
        &|| drop(lab.create(owned(&held, "first"))),
        &|| drop(lab.create(owned(&held, "second"))),
        &|| {
            lab.merge_patch(config_map(&namespace, "late", &[]), json!({"metadata": {"finalizers": null}}));
            lab.stuck(config_map(&namespace, "late", &[FINALIZER]));
        },
    ];
    for change in changes {
        change();
        assert_is_outdated(&lab, &line, &id);
        run(&lab, &format!("{line} --dry-run --plan {id}")).assert_code(3);
        id = review(&lab, &line);
    }

    lab.merge_patch(&held, json!({"metadata": {"labels": {"has": "no-bearing"}}}));
    assert_eq!(review(&lab, &format!("cm late held -n {namespace} --shell cmd")), id);
    run(&lab, &format!("{line} --yes --plan {id} -o json")).assert_code(0).assert_json("/planId", &*id);
    assert!(!lab.exists(&held));
    assert_is_outdated(&lab, &line, &id);
    run(&lab, &format!("{line} --plan 12")).assert_code(2).assert_stderr("--dry-run");
    run(&lab, &format!("-n {namespace} --plan {id}")).assert_code(2);
}

#[test]
fn a_risk_that_is_not_allowed_stops_the_whole_plan_and_a_dry_run_says_so() {
    let lab = Lab::shared();
    let (namespace, _) = lab.held();
    let claim = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
    lab.stuck(with(pod(&namespace, "db", &lab.node(false)), claim));
    let line = format!("pod/db cm/held -n {namespace}");
    let id = review(&lab, &line);
    run(&lab, &format!("{line} --dry-run")).assert_stdout(&format!("--yes --plan {id} --allow data-loss"));
    let tried = run(&lab, &format!("{line} --dry-run --allow interrupt -o json"));
    assert!(of_steps(&tried, "reason").to_string().contains("data-loss"), "{tried}");
    tried.assert_code(0).assert_json("/items/1/steps/0/reason", Value::Null).assert_json("/planId", &*id);

    run(&lab, &format!("{line} --yes --plan {id}")).assert_code(3).assert_no_writes();
    run(&lab, &format!("{line} --yes --plan {id} --allow data-loss")).assert_code(0);
}

#[test]
fn a_service_is_priced_alike_by_the_review_and_the_run() {
    let lab = Lab::shared();
    let namespace = lab.namespace("plan");
    let metadata = json!({"namespace": namespace, "name": "web", "finalizers": [FINALIZER]});
    let web =
        lab.stuck(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"clusterIP": "None"}}));
    lab.create(owned(&web, "routes"));
    let line = format!("svc web -n {namespace}");
    let mut terminal = lab.unstick(&format!("{line} --plan {}", review(&lab, &line))).later(OLD).pty();
    terminal.expect("(y/N)").send_line("y").wait().assert_code(0);
}

#[test]
fn a_step_that_comes_up_later_is_not_in_the_plan() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("plan");
    let owner = lab.create(config_map(&namespace, "owner", &[]));
    let mut part = with(owned(&owner, "part"), json!({"metadata": {"finalizers": [FINALIZER]}}));
    part["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = true.into();
    let part = lab.stuck(part);
    lab.delete_with_propagation(&owner, "Foreground");
    let line = format!("cm owner -n {namespace}");
    let applied = run(&lab, &format!("{line} --yes --plan {}", review(&lab, &line)));
    applied.assert_code(3).assert_stdout("not in the plan");
    assert!(applied.writes().len() == 1 && !lab.exists(&part) && lab.exists(&owner), "{applied}");
}

#[test]
fn a_repair_and_a_rescue_have_plans_too() {
    let stack = Stack::new(Lab::shared(), &["Bucket"], 1).deleted();
    let (lab, line) = (&stack.lab, format!("{} --all -n {}", stack.crds[0].name, stack.namespace));
    let repair = format!("{line} --repair --timeout 1s");
    assert_is_outdated(lab, &repair, &review(lab, &line));
    run(lab, &format!("{repair} --yes --allow cluster-wide --plan {}", review(lab, &repair)));
    assert_eq!(stack.replicas(), 1);

    let namespace = lab.namespace("plan");
    let claim = |name| json!({"namespace": namespace, "name": name, "finalizers": [FINALIZER]});
    let (first, line) = (lab.disk(claim("a"), "Delete"), format!("pvc --all -n {namespace} --rescue"));
    lab.delete(&first.claim);
    let (id, second) = (review(lab, &line), lab.disk(claim("b"), "Delete"));
    lab.delete(&second.claim);
    assert_is_outdated(lab, &line, &id);
    run(lab, &format!("{line} --yes --plan {}", review(lab, &line))).assert_code(0).assert_stdout("are back");
}

#[test]
fn an_exemption_is_part_of_the_plan() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let line = format!("cm held -n {} --allow admission", object["metadata"]["namespace"].as_str().unwrap());
        let blind = run(lab, &format!("{line} --dry-run=client -o json")).json()["planId"].take();
        run(lab, &format!("{line} --yes --plan {}", blind.as_str().unwrap())).assert_code(3).assert_no_writes();
        run(lab, &format!("{line} --yes --plan {}", review(lab, &line)));
        assert_eq!(lab.exists(&object), !lab.can_exempt());
        lab.assert_unchanged(&configuration);
    });
}
