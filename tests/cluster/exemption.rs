//! An exemption is undone whatever happens while it is in place.

use serde_json::{Value, json};

use crate::gates::{assert_too_old, in_turn, name_of};
use crate::support::{Fault, Lab, Outcome, ProxiedRequest, eventually};

const CONSENT: &str = "--yes --allow admission";

fn is_release(request: &ProxiedRequest) -> bool {
    request.is_write() && request.path().ends_with("/held")
}

fn is_restore(request: &ProxiedRequest) -> bool {
    request.is_write() && request.path().contains("webhookconfigurations") && request.body.contains("remove")
}

/// Returns the run where the server can exempt at all.
fn disturbed(
    lab: &Lab,
    object: &Value,
    choose: impl FnMut(&ProxiedRequest) -> Fault + Send + 'static,
) -> Option<Outcome> {
    let proxy = lab.fault_proxy(choose);
    let run = lab.unstick_old(object, CONSENT).via(proxy.endpoint()).run();
    if !lab.can_exempt() {
        assert_too_old(&run);
    }
    lab.can_exempt().then_some(run)
}

#[test]
fn it_is_undone_after_an_error() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let broken = |request: &ProxiedRequest| {
            if is_release(request) { Fault::status(500, "InternalError", "etcd is unwell") } else { Fault::Pass }
        };
        if let Some(run) = disturbed(lab, &object, broken) {
            run.assert_code(1).assert_stderr("etcd is unwell").assert_stdout("Done: Remove the exemption");
        }
        lab.assert_unchanged(&configuration);
        assert!(lab.exists(&object));
    });
}

#[test]
fn it_is_undone_after_ctrl_c() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let proxy = lab.fault_proxy(|request| if is_release(request) { Fault::Hang } else { Fault::Pass });
        let running = lab.unstick_old(&object, CONSENT).via(proxy.endpoint()).spawn();
        if !lab.can_exempt() {
            return assert_too_old(&running.wait());
        }
        eventually("the write hangs", || proxy.requests().iter().any(is_release));
        running.signal("INT");
        running.signal("INT");
        running.wait().assert_code(130).assert_stdout("may have been applied").assert_never_says("Nothing was changed");
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn it_is_undone_around_the_writes_of_others_and_through_lost_replies() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let (admin, edited, mut writes) = (lab.clone(), configuration.clone(), 0);
        let busy = move |request: &ProxiedRequest| {
            if !request.is_write() || is_release(request) {
                return Fault::Pass;
            }
            writes += 1;
            admin.merge_patch(&edited, json!({"metadata": {"labels": {"sync": writes.to_string()}}}));
            // The third try of each write is the first that a new version does not stop.
            if writes % 3 == 0 { Fault::LoseReply } else { Fault::Pass }
        };
        if let Some(run) = disturbed(lab, &object, busy) {
            run.assert_code(0).assert_never_says("Failed");
        }
        assert_eq!(lab.get(&configuration)["webhooks"], configuration["webhooks"]);
    });
}

#[test]
fn one_that_cannot_be_undone_is_an_error_and_the_next_run_removes_it() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let unrestorable = |request: &ProxiedRequest| {
            if is_restore(request) { Fault::status(401, "Unauthorized", "Unauthorized") } else { Fault::Pass }
        };
        if let Some(run) = disturbed(lab, &object, unrestorable) {
            run.assert_code(1).assert_stdout("configmap/held is gone").assert_stderr(name_of(&configuration));
            run.assert_stderr("Run the same command again");
            let unasked = lab.unstick_old(&object, "--ignore-not-found").run();
            unasked.assert_no_writes().assert_stdout("still has the exemption").assert_stdout("run again with --yes");
            let namespace = object["metadata"]["namespace"].as_str().unwrap();
            lab.unstick(&format!("cm --all -n {namespace} --yes")).run().assert_code(0);
        }
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn at_a_terminal_it_takes_the_name_and_is_not_made_before_the_answer() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let mut terminal = lab.unstick_old(&object, "").pty();
        terminal.expect("Enter skips to the release").send_line("");
        if !lab.can_exempt() {
            return assert_too_old(&terminal.wait());
        }
        terminal.expect("type the name held");
        assert_eq!(lab.get(&configuration), configuration);
        terminal.send_line("held").wait().assert_code(0);
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn one_that_another_run_is_using_is_left_alone() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let (admin, bystander) = (lab.clone(), lab.held().1);
        let (sender, other_runs) = std::sync::mpsc::channel();
        let meanwhile = move |request: &ProxiedRequest| {
            if is_release(request) {
                // The second stands for a run on another machine, which can go only by the exemption's age.
                let elsewhere = admin.unstick("cm --all -n default --yes");
                let folder = elsewhere.home().path().to_owned();
                sender.send(admin.unstick_old(&bystander, "--yes").run()).unwrap();
                sender.send(elsewhere.env("TMPDIR", folder).run()).unwrap();
            }
            Fault::Pass
        };
        if let Some(run) = disturbed(lab, &object, meanwhile) {
            run.assert_code(0);
            for words in ["Another run is using it", "A run elsewhere may be using it"] {
                let other = other_runs.try_recv().unwrap();
                other.assert_code(0).assert_stdout(words);
                assert!(other.writes().iter().all(|write| write.resource == "configmaps"), "{other}");
            }
        }
        lab.assert_unchanged(&configuration);
    });
}
