//! Objects that are reached by several routes are explained, priced and asked about once.

use serde_json::{Value, json};

use crate::stack::Stack;
use crate::stage::{FINALIZER, config_map};
use crate::support::{Invocation, Lab, eventually};

/// A namespace, three CRDs, 27 objects and their operator, of which all but the operator are deleted.
fn torn_down() -> (Stack, Vec<Value>) {
    let stack = Stack::new(Lab::own(), &["Bucket", "Queue", "Topic"], 9).deleted();
    let mut all = vec![stack.lab.get(format!("/api/v1/namespaces/{}", stack.namespace))];
    all.extend(stack.crds.iter().map(|crd| crd.definition.clone()));
    all.iter().for_each(|object| drop(stack.lab.delete(object)));
    eventually("the namespace waits", || stack.lab.get(&all[0]).to_string().contains("SomeFinalizersRemain"));
    all.extend(stack.objects.iter().chain([&stack.operator]).cloned());
    (stack, all)
}

fn by_manifest(stack: &Stack, all: &[Value], flags: &str) -> Invocation {
    let manifest = json!({"apiVersion": "v1", "kind": "List", "items": all}).to_string();
    stack.lab.unstick(&format!("-f stack.json {flags}")).file("stack.json", manifest).later("1m")
}

#[test]
fn a_stack_of_32_objects_takes_40_lines_and_one_question() {
    let (stack, all) = torn_down();
    let plan = by_manifest(&stack, &all, "--dry-run").run();
    assert!(all.len() == 32 && plan.assert_code(0).stdout.lines().count() <= 40, "{plan}");
    plan.assert_never_says("kubectl patch").assert_stdout("Holds up");
    assert_eq!(by_manifest(&stack, &all, "--dry-run -o wide").run().stdout.matches("kubectl patch").count(), 27);

    let mut terminal = by_manifest(&stack, &all, "").pty_of(24, 80);
    terminal.expect("type the name");
    for part in ["have been stuck", "[cluster-wide]", "carries out 27 pending deletions"] {
        assert!(terminal.screen().contains(part), "{part}: {}", terminal.text());
    }
    let run =
        terminal.send_line("").expect("Remove the finalizers from 27 objects in lab? (y/N)").send_line("y").wait();
    run.assert_code(0).assert_says("Summary: 31 gone, 1 not being deleted").assert_says("and 22 more; all are in");
    assert_eq!((run.stdout.matches("(y/N)").count(), run.writes().len()), (1, 27));
}

#[test]
fn a_cause_is_released_across_types_and_nothing_else_is() {
    let stack = Stack::new(Lab::shared(), &["Bucket", "Queue"], 2).deleted();
    let other = stack.lab.stuck(config_map(&stack.namespace, "other", &[FINALIZER]));
    stack.lab.delete(format!("/api/v1/namespaces/{}", stack.namespace));
    let listing = stack.lab.unstick(&format!("-n {}", stack.namespace)).later("1m").run();
    let command = listing.stdout.lines().find(|line| line.contains("kubectl unstick --all --cause")).unwrap();
    let run = stack.lab.bash(&format!("{command} --yes")).later("1m").run();
    assert_eq!(run.assert_code(0).writes().len(), 4, "{run}");
    assert!(stack.objects.iter().all(|object| !stack.lab.exists(object)) && stack.lab.exists(&other));
    stack.lab.unstick("--all --yes").run().assert_code(2);
}
