//! Starting a controller, and removing a webhook configuration whose product is gone.

use serde_json::{Value, json};

use crate::gates::{VALIDATING, hook, in_turn, name_of};
use crate::stack::Stack;
use crate::stage::{FINALIZER, config_map, pod, with};
use crate::support::{Invocation, Lab, Outcome};

const REPAIR: &str = "--repair --yes --allow cluster-wide";

fn stack() -> Stack {
    Stack::new(Lab::shared(), &["Gizmo"], 2).deleted()
}

fn unstick(stack: &Stack, flags: &str) -> Invocation {
    stack.lab.unstick(&format!("{} gizmo-0 -n {} {flags}", stack.crds[0].name, stack.namespace)).later("1m")
}

fn written(run: &Outcome) -> Vec<String> {
    run.writes().iter().map(|write| format!("{} {}", write.verb, write.resource)).collect()
}

pub fn receipt(run: &Outcome) -> Value {
    let file = run.backup_files().into_iter().find(|file| file.ends_with("receipt.json")).unwrap();
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

#[test]
fn a_controller_is_started_with_consent_a_copy_and_a_receipt() {
    let stack = stack();
    unstick(&stack, "--repair --yes").run().assert_code(3).assert_no_writes().assert_says("--allow cluster-wide");
    unstick(&stack, "--repair").run().assert_code(3).assert_no_writes();
    let denied = unstick(&stack, &format!("{REPAIR} --deny data-loss")).run();
    denied.assert_code(3).assert_no_writes().assert_says("gizmo-1. That may destroy data");
    let running = unstick(&stack, &format!("{REPAIR},data-loss -o json")).spawn();
    stack.work_when_started();
    let run = running.wait();
    run.assert_code(0).assert_json("/items/0/gone", true).assert_json("/items/0/steps/0/action", "start-controller");
    run.assert_stderr("1 pending deletion that you did not name").assert_stderr("gizmo-1");
    crate::support::schema::assert_valid(&run.json());
    assert_eq!((written(&run), run.backup_files().len()), (vec!["patch deployments".into()], 2));
    assert_eq!(run.writes()[0].body[0]["value"], stack.operator["metadata"]["uid"]);
    assert!(receipt(&run)["steps"][0]["undo"]["commands"][0].as_str().unwrap().ends_with("--replicas=0"));
}

#[test]
fn plain_yes_releases_as_before_and_the_printed_repair_works_by_hand() {
    let stack = stack();
    let plan = unstick(&stack, "--repair --dry-run -o json").run();
    let run = unstick(&stack, "--yes --allow cluster-wide").run();
    assert_eq!((written(run.assert_code(0)), stack.replicas()), (vec!["patch gizmos".into()], 0));
    stack.lab.paste_commands(plan.assert_no_writes());
    assert_eq!(stack.replicas(), 1);
}

#[test]
fn a_repair_that_does_not_work_says_what_it_saw_and_bypasses_nothing() {
    let stack = stack();
    let run = unstick(&stack, &format!("{REPAIR},interrupt,data-loss --timeout 3s")).run();
    run.assert_code(3).assert_stdout("timed out after the repair").assert_stdout("has no ready pod");
    assert_eq!(written(&run), ["patch deployments"]);
    unstick(&stack, REPAIR).run().assert_code(3).assert_stdout("has no repair for that cause").assert_no_writes();

    let stack = self::stack();
    let mut terminal = unstick(&stack, "--timeout 3s --allow data-loss").pty();
    terminal.expect("type the name").send_line(stack.operator_name());
    assert_eq!(written(terminal.wait().assert_code(3).assert_never_says("(y/N)")), ["patch deployments"]);
}

#[test]
fn a_terminal_is_offered_the_repair_and_then_the_release() {
    let stack = stack();
    let question = format!("Enter skips to the release. To confirm, type the name {}:", stack.operator_name());
    let mut mistyped = unstick(&stack, "--allow data-loss").pty();
    mistyped.expect(&question).send_line("y").wait().assert_code(3).assert_never_says("(y/N)").assert_no_writes();
    let mut ended = unstick(&stack, "--allow data-loss").pty();
    ended.expect(&question).send("\x04").wait().assert_code(3).assert_says("you declined").assert_no_writes();
    assert!(ended.is_restored());
    let mut skipped = unstick(&stack, "--allow data-loss").pty();
    let run = skipped.expect(&question).send_line("").expect("(y/N)").send_line("y").wait();
    assert_eq!(written(run.assert_code(0)), ["patch gizmos"]);
}

#[test]
fn a_deletion_that_comes_during_the_question_is_asked_about_anew() {
    let stack = Stack::new(Lab::shared(), &["Gizmo"], 2);
    stack.lab.delete(&stack.objects[0]);
    let mut terminal = unstick(&stack, "--repair --allow data-loss").pty();
    terminal.expect("type the name");
    stack.lab.delete(&stack.objects[1]);
    terminal.send_line(stack.operator_name()).expect("it now carries the risk").expect("gizmo-1");
    terminal.expect("type the name").send_line("").wait().assert_code(3).assert_no_writes();
}

#[test]
fn what_has_no_repair_is_left_once_the_repair_has_worked() {
    let stack = stack();
    let other = stack.lab.create(config_map(&stack.namespace, "other", &[FINALIZER]));
    stack.lab.delete(format!("/api/v1/namespaces/{}", stack.namespace));
    crate::support::eventually("it is deleted", || stack.lab.get(&other)["metadata"]["deletionTimestamp"].is_string());
    let running = stack.lab.unstick(&format!("ns {} {REPAIR} --timeout 10m", stack.namespace)).later("1m").spawn();
    stack.work_when_started();
    let run = running.wait();
    run.assert_code(3).assert_stdout("the repair is made, but it waits for configmap/other");
    assert_eq!(written(&run), ["patch deployments"]);
}

/// A stuck ConfigMap, the dead webhook before it, and the namespace that its Service was in.
fn behind_a_webhook(lab: &Lab) -> (Value, Value, String) {
    let ((namespace, object), home) = (lab.held(), lab.namespace("policy"));
    let client = json!({"service": {"namespace": home, "name": "warden"}});
    let configuration = lab.register(VALIDATING, json!([hook("warden.example.com", &namespace, client)]));
    lab.wait_until_refused(&object, "warden.example.com");
    (object, configuration, home)
}

#[test]
fn a_dead_webhook_is_removed_only_by_the_repair() {
    in_turn(|lab| {
        let (object, configuration, _) = behind_a_webhook(lab);
        lab.unstick_old(&object, REPAIR).run().assert_code(3).assert_no_writes().assert_says("cluster-wide,admission");
        let running = lab.unstick_old(&object, &format!("{REPAIR},admission")).spawn();
        lab.wait_until_gone(&configuration);
        crate::support::eventually("its controller lets go", || {
            lab.try_merge_patch(&object, json!({"metadata": {"finalizers": null}})).is_ok()
        });
        let run = running.wait();
        assert_eq!(written(run.assert_code(0)), ["delete validatingwebhookconfigurations"]);
        lab.kubectl(&format!("create -f {}", run.backup_files()[1].display()));
        assert_eq!(lab.get(&configuration)["webhooks"], configuration["webhooks"]);

        let (object, configuration, _) = behind_a_webhook(lab);
        let run = lab.unstick_old(&object, "--yes --allow admission,cluster-wide").run();
        run.assert_stdout(&format!("{} has no Service or workload left", name_of(&configuration)));
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn a_webhook_whose_workload_is_there_or_comes_back_is_kept() {
    in_turn(|lab| {
        let (object, configuration, home) = behind_a_webhook(lab);
        let mut terminal = lab.unstick_old(&object, "--repair").pty();
        terminal.expect("type the name");
        lab.create(with(pod(&home, "x7", ""), json!({"metadata": {"labels": {"app": "warden"}}})));
        terminal.send_line(name_of(&configuration)).wait().assert_code(3).assert_no_writes();
        lab.unstick_old(&object, &format!("{REPAIR},admission")).run().assert_code(3).assert_no_writes();
    });
}
