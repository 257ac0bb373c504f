//! The process is killed, or cannot write its backup or its output.

use std::process::Stdio;
use std::sync::mpsc;

use serde_json::Value;

use crate::gates::{assert_too_old, bare_lab, in_turn, name_of};
use crate::stage::OLD;
use crate::support::{Fault, Invocation, Lab, Outcome, eventually_some};

/// Kills the plugin once the server has stored its `number`th write, before the plugin hears of that.
fn killed_at(lab: &Lab, invocation: Invocation, number: usize) -> Outcome {
    let (stored, has_stored) = mpsc::channel();
    let (killed, was_killed) = mpsc::channel::<()>();
    let mut pause = Some(move || {
        stored.send(()).unwrap();
        let _ = was_killed.recv();
    });
    let mut writes = 0;
    let proxy = lab.fault_proxy(move |request| {
        writes += usize::from(request.is_write());
        pause.take_if(|_| writes == number).map_or(Fault::Pass, Fault::after)
    });
    let running = invocation.via(proxy.endpoint()).spawn();
    eventually_some("the write is stored", || has_stored.try_recv().ok());
    running.signal("KILL");
    let outcome = running.wait();
    drop(killed);
    outcome.assert_code(-9);
    outcome
}

#[track_caller]
fn assert_copies(run: &Outcome, objects: &[&Value]) {
    let files: Vec<Value> =
        run.backup_files().iter().map(|file| serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()).collect();
    assert!(files.iter().any(|file| file["kind"] == "Receipt"));
    for object in objects {
        let copy = files.iter().find(|file| file["metadata"]["uid"] == object["metadata"]["uid"]);
        let copy = copy.unwrap_or_else(|| panic!("no copy of {}", name_of(object)));
        assert_eq!((&copy["data"], &copy["webhooks"]), (&object["data"], &object["webhooks"]));
    }
}

#[test]
fn a_second_run_finishes_after_a_kill_at_each_write_round_a_webhook() {
    const FLAGS: &str = "--yes --allow admission --ignore-not-found";
    in_turn(|lab| {
        for number in 1..=3 {
            let (object, configuration) = lab.held_behind_dead_webhook();
            if !lab.can_exempt() {
                return assert_too_old(&lab.unstick_old(&object, FLAGS).run());
            }
            assert_copies(&killed_at(lab, lab.unstick_old(&object, FLAGS), number), &[&object, &configuration]);
            assert_eq!(lab.exists(&object), number == 1);
            let second = lab.unstick_old(&object, FLAGS).run();
            assert_eq!(second.assert_code(0).stdout.contains("still has the exemption"), number < 3, "{second}");
            assert!(!lab.exists(&object));
            lab.assert_unchanged(&configuration);
        }
    });
}

#[test]
fn a_second_run_finishes_after_a_kill_at_each_write_in_a_recreated_namespace() {
    let lab = bare_lab();
    for (number, selection) in [(1, "held"), (2, "held --ignore-not-found"), (2, "--all"), (3, "--all")] {
        let (namespace, object) = lab.stranded(&[]);
        let invocation = || lab.unstick(&format!("cm {selection} -n {namespace} --yes")).later(OLD);
        assert_copies(&killed_at(&lab, invocation(), number), &[&object]);
        let second = invocation().run();
        assert_eq!(second.assert_code(0).stdout.contains("recreated by an earlier run"), number < 3, "{second}");
        assert!(!lab.exists(&object) && lab.is_terminating(&namespace), "{second}");
    }
}

#[test]
fn a_backup_folder_that_cannot_be_written_stops_it_before_any_write() {
    let lab = Lab::shared();
    let (namespace, object) = lab.held();
    // Permissions do not stop root, but nobody can make a folder below a file, or in /proc.
    let below_a_file = lab.unstick_old(&object, "--yes --backup-dir taken/backups").file("taken", "");
    let read_only = lab.unstick_old(&object, "--yes --backup-dir /proc");
    // With this limit a file can be made but not filled, as on a full disk.
    let command = format!("trap '' XFSZ; ulimit -f 0; kubectl-unstick cm held -n {namespace} --yes");
    for invocation in [below_a_file, read_only, lab.bash(&command).later(OLD)] {
        let run = invocation.run();
        run.assert_code(1).assert_no_writes().assert_stderr("cannot write the backup").assert_stderr("--backup-dir");
        run.assert_stdout("Nothing was changed").assert_never_says("Saved a copy");
        assert!(run.backup_files().is_empty(), "half a copy is left\n{run}");
    }
    assert!(lab.exists(&object));
}

#[test]
fn a_closed_stdout_is_no_panic_and_does_not_stop_a_fix() {
    let lab = Lab::shared();
    let (_, object) = lab.held();
    for flags in ["--help", "--dry-run", "--dry-run -o json", "--yes"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let (mut command, _home) = lab.unstick_old(&object, flags).prepare();
        let output = command.stdin(Stdio::null()).stdout(writer).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !stderr.contains("panicked"), "{flags}: {stderr}");
    }
    assert!(!lab.exists(&object));
}
