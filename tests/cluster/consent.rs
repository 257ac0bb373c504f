//! Nothing is written without consent, and only to what was shown.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, config_map};
use crate::support::{Fault, Invocation, Lab};

const GUARDS_DATA: &str = "tigera.io/cni-protector";

fn scene(finalizers: &[&str]) -> (Lab, Value) {
    let lab = Lab::shared();
    let object = lab.stuck(config_map(&lab.namespace("consent"), "settings", finalizers));
    (lab, object)
}

fn unstick(lab: &Lab, object: &Value, flags: &str) -> Invocation {
    lab.unstick(&format!("cm settings -n {} {flags}", object["metadata"]["namespace"].as_str().unwrap())).later(OLD)
}

#[test]
fn dry_runs_and_a_missing_terminal_write_nothing() {
    let (lab, object) = scene(&[FINALIZER]);
    let server = unstick(&lab, &object, "--dry-run --yes").run();
    server.assert_code(0).assert_no_writes().assert_stdout("This was a dry run");
    assert!(server.requests().iter().any(|request| request.is_dry_run()) && server.backup_files().is_empty());
    let client = unstick(&lab, &object, "--dry-run=client --exit-code").run();
    assert!(client.assert_code(3).requests().iter().all(|request| request.is_read()));
    unstick(&lab, &object, "--allow leak")
        .stdin("y\n")
        .run()
        .assert_code(3)
        .assert_no_writes()
        .assert_stdout("run again with --yes");
    unstick(&lab, &object, "--dry-run=none -y").run().assert_code(0);
}

#[test]
fn only_a_yes_is_a_yes() {
    let (lab, object) = scene(&[FINALIZER]);
    for keys in ["n\r", "\r", "no way\r"] {
        let mut terminal = unstick(&lab, &object, "").pty();
        terminal
            .expect("lab, namespace consent")
            .expect("Remove the finalizer from configmap/settings in lab? (y/N)")
            .send(keys);
        terminal.wait().assert_code(3).assert_no_writes().assert_says("you declined");
    }
    unstick(&lab, &object, "")
        .pty()
        .expect("(y/N)")
        .send_line("Yes")
        .wait()
        .assert_code(0)
        .assert_says("configmap/settings is gone");
}

#[test]
fn what_was_typed_before_the_question_is_no_answer() {
    let (lab, object) = scene(&[FINALIZER]);
    let proxy = lab.fault_proxy(|_| Fault::after(|| std::thread::sleep(std::time::Duration::from_millis(5))));
    let mut terminal = unstick(&lab, &object, "").via(proxy.endpoint()).pty();
    terminal.send_line("y").expect("(y/N)").send_line("n").wait().assert_code(3).assert_no_writes();
}

#[test]
fn data_loss_takes_the_flag_and_then_the_name() {
    let (lab, object) = scene(&[GUARDS_DATA, FINALIZER]);
    unstick(&lab, &object, "--yes").run().assert_code(3).assert_no_writes().assert_stdout("--yes --allow data-loss");
    unstick(&lab, &object, "").pty().wait().assert_code(3).assert_no_writes().assert_says("--allow data-loss");
    let ask = || unstick(&lab, &object, "--allow data-loss").pty();
    ask().expect("type the name settings").send_line("y").wait().assert_code(3).assert_no_writes();
    ask().expect("type the name settings").send_line("settings").wait().assert_code(0);
}

#[test]
fn ctrl_c_at_the_question_restores_the_terminal() {
    let (lab, object) = scene(&[FINALIZER]);
    let mut terminal = unstick(&lab, &object, "").pty();
    terminal.expect("(y/N)").ctrl_c().wait().assert_code(130).assert_says("Nothing was changed").assert_no_writes();
    assert!(terminal.is_restored());
}

#[test]
fn a_signal_at_the_question_restores_the_terminal_too() {
    let (lab, object) = scene(&[FINALIZER]);
    let line = format!("echo $$ > pid; exec kubectl-unstick cm settings -n {}", object["metadata"]["namespace"]);
    let invocation = lab.bash(&line).later(OLD);
    let pid_file = invocation.home().path().join("pid");
    let mut terminal = invocation.pty();
    terminal.expect("(y/N)");
    crate::support::eventually("the keyboard is in raw mode", || !terminal.is_restored());
    lab.bash(&format!("kill {}", std::fs::read_to_string(pid_file).unwrap())).run().assert_code(0);
    terminal.wait().assert_code(130).assert_no_writes();
    assert!(terminal.is_restored());
}

#[test]
fn ctrl_c_while_it_waits_says_what_was_done() {
    let (lab, object) = scene(&[FINALIZER]);
    let mut has_written = false;
    let proxy = lab.fault_proxy(move |request| {
        let is_late = has_written;
        has_written |= request.is_write();
        if is_late { Fault::Hang } else { Fault::Pass }
    });
    let mut terminal = unstick(&lab, &object, "--yes").via(proxy.endpoint()).pty();
    terminal.expect("Done: Remove finalizer").expect("Waiting for configmap/settings to go").ctrl_c();
    terminal
        .wait()
        .assert_code(130)
        .assert_says("may still be there")
        .assert_says("Saved a copy")
        .assert_never_says("Nothing was changed");
    assert!(terminal.is_restored());
}

#[test]
fn an_object_that_takes_over_the_name_is_never_touched() {
    let (lab, object) = scene(&[FINALIZER]);
    let mut terminal = unstick(&lab, &object, "").pty();
    terminal.expect("(y/N)");
    lab.merge_patch(&object, json!({"metadata": {"finalizers": []}}));
    let successor = lab.stuck(config_map(object["metadata"]["namespace"].as_str().unwrap(), "settings", &[FINALIZER]));
    terminal.send_line("y").wait().assert_code(0).assert_says("was not touched").assert_no_writes();
    assert_eq!(lab.finalizers(&successor), [FINALIZER]);
}

#[test]
fn a_replacement_just_before_the_write_is_safe_too() {
    let (lab, object) = scene(&[FINALIZER]);
    let (inner, old) = (lab.clone(), object.clone());
    let proxy = lab.fault_proxy(move |request| {
        if request.is_write() {
            inner.merge_patch(&old, json!({"metadata": {"finalizers": []}}));
            inner.stuck(config_map(old["metadata"]["namespace"].as_str().unwrap(), "settings", &[FINALIZER]));
        }
        Fault::Pass
    });
    unstick(&lab, &object, "--yes").via(proxy.endpoint()).run().assert_code(0);
    assert_eq!(lab.finalizers(&object), [FINALIZER]);
}

#[test]
fn a_finalizer_that_moves_in_the_list_is_still_removed_by_name() {
    let (lab, object) = scene(&["example.com/first", FINALIZER, "example.com/last"]);
    let mut terminal = unstick(&lab, &object, &format!("--finalizer {FINALIZER}")).pty();
    terminal.expect("(y/N)");
    lab.merge_patch(&object, json!({"metadata": {"finalizers": [FINALIZER, "example.com/last"]}}));
    terminal.send_line("y").wait().assert_code(0).assert_says("still held by something else");
    assert_eq!(lab.finalizers(&object), ["example.com/last"]);
}

#[test]
fn a_mistyped_finalizer_is_an_error_and_risks_still_apply() {
    let (lab, object) = scene(&[GUARDS_DATA]);
    unstick(&lab, &object, "--yes --finalizer tigera.io")
        .run()
        .assert_code(1)
        .assert_stderr(GUARDS_DATA)
        .assert_no_writes();
    unstick(&lab, &object, &format!("--yes --finalizer {GUARDS_DATA}")).run().assert_code(3).assert_no_writes();
}

#[test]
fn a_controller_that_writes_before_every_attempt_does_not_starve_it() {
    let (lab, object) = scene(&[FINALIZER]);
    let (inner, busy) = (lab.clone(), object.clone());
    static HAS_COLLIDED: AtomicBool = AtomicBool::new(false);
    let proxy = lab.fault_proxy(move |request| {
        if request.is_write() {
            HAS_COLLIDED.store(true, Ordering::Relaxed);
            inner.merge_patch(&busy, json!({"metadata": {"annotations": {"beat": crate::support::unique("beat")}}}));
        }
        Fault::Pass
    });
    unstick(&lab, &object, "--yes").via(proxy.endpoint()).run().assert_code(0);
    assert!(HAS_COLLIDED.load(Ordering::Relaxed) && !lab.exists(&object));
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let (lab, object) = scene(&[FINALIZER]);
    let is_coloured = |invocation: Invocation| {
        let mut terminal = invocation.pty();
        terminal.wait().assert_code(0);
        terminal.raw().contains("\x1b[1;31m")
    };
    assert!(is_coloured(unstick(&lab, &object, "--dry-run").env_remove("NO_COLOR")));
    assert!(!is_coloured(unstick(&lab, &object, "--dry-run")));
    let piped = unstick(&lab, &object, "--dry-run").env_remove("NO_COLOR").env("LANG", "C").run();
    assert!(piped.stdout.is_ascii() && !piped.stdout.contains('\x1b'), "{piped}");
}
