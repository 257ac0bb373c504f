//! A proxy between the plugin and the real server misbehaves.

use serde_json::{Value, json};

use crate::gates::bare_lab;
use crate::stage::{FINALIZER, OLD, config_map};
use crate::support::{Fault, FaultProxy, Lab, ProxiedRequest};

fn is_about_held(request: &ProxiedRequest) -> bool {
    request.path().ends_with("/configmaps/held")
}

/// Applies the fault to the first `times` requests that match.
fn failing(lab: &Lab, mut times: usize, matches: fn(&ProxiedRequest) -> bool, fault: fn() -> Fault) -> FaultProxy {
    lab.fault_proxy(move |request| {
        if times == 0 || !matches(request) {
            return Fault::Pass;
        }
        times -= 1;
        fault()
    })
}

fn writes(proxy: &FaultProxy) -> usize {
    proxy.requests().iter().filter(|request| request.is_write()).count()
}

fn empty_namespace_in_deletion(lab: &Lab) -> Value {
    lab.delete(format!("/api/v1/namespaces/{}", lab.namespace("empty")))
}

type Case = (fn() -> Fault, &'static str);

#[test]
fn an_unusable_server_is_an_error_that_names_it_the_cause_and_the_next_step() {
    let lab = Lab::shared();
    let cases: [(Case, &str); 5] = [
        ((|| Fault::Hang, "timed out"), "--request-timeout"),
        ((|| Fault::Reset, "connection"), ""),
        ((|| Fault::status(401, "Unauthorized", "Unauthorized"), "401"), "Log in again"),
        ((|| Fault::text(200, "<html>Sign in</html>"), "not the expected JSON"), "no proxy is in the way"),
        ((|| Fault::text(429, "Too many requests").header("retry-after", "600"), "429"), "overloaded"),
    ];
    for ((fault, cause), next_step) in cases {
        let proxy = failing(&lab, usize::MAX, |_| true, fault);
        let run = lab.unstick("cm held --yes --ignore-not-found --request-timeout 2s").via(proxy.endpoint()).run();
        run.assert_code(1).assert_stderr(&proxy.endpoint().url).assert_stderr(cause).assert_stderr(next_step);
        assert_eq!(run.stderr.lines().count(), 2, "a cause and a next step\n{run}");
    }
    let closed = failing(&lab, 0, |_| true, || Fault::Pass).endpoint().clone();
    lab.unstick("cm held").via(&closed).run().assert_code(1).assert_stderr(&closed.url).assert_stderr("refused");
}

#[test]
fn a_passing_fault_on_a_read_is_retried() {
    let lab = Lab::shared();
    let faults: [fn() -> Fault; 3] =
        [|| Fault::Reset, || Fault::Truncate, || Fault::text(429, "Too many requests").header("retry-after", "1")];
    let (_, object) = lab.held();
    for fault in faults {
        let proxy = failing(&lab, 1, is_about_held, fault);
        let run = lab.unstick_old(&object, "--dry-run -o json").via(proxy.endpoint()).run();
        run.assert_code(0).assert_json("/items/0/verdict", "stuck").assert_json("/items/0/unchecked", json!([]));
    }
}

#[test]
fn an_object_that_cannot_be_read_is_never_taken_for_gone() {
    let lab = Lab::shared();
    let cases: [Case; 5] = [
        (|| Fault::Truncate, "before its end"),
        (|| Fault::Endless, "too large"),
        (|| Fault::text(503, "no healthy upstream"), "no healthy upstream"),
        (|| Fault::text(404, "default backend - 404"), "default backend"),
        (|| Fault::text(200, "{}"), "unusable"),
    ];
    let (_, object) = lab.held();
    for (fault, cause) in cases {
        let proxy = failing(&lab, usize::MAX, is_about_held, fault);
        let run = lab.unstick_old(&object, "--yes --ignore-not-found -o json").via(proxy.endpoint()).run();
        run.assert_code(1).assert_stderr(cause).assert_json("/items/0/gone", false).assert_no_writes();
    }
}

#[test]
fn one_broken_api_group_is_unchecked_and_makes_finalizing_a_namespace_data_loss() {
    let lab = bare_lab();
    let target = empty_namespace_in_deletion(&lab);
    lab.unstick_old(&target, "--dry-run -o json").run().assert_json("/items/0/steps/0/risks", json!([]));
    let cases: [Case; 4] = [
        (|| Fault::text(503, "service unavailable"), "503"),
        (|| Fault::text(404, "default backend - 404"), "404"),
        (|| Fault::Truncate, "before its end"),
        (|| Fault::text(200, r#"{"kind": "Status"}"#), "not a list"),
    ];
    for (fault, cause) in cases {
        let proxy = failing(&lab, usize::MAX, |request| request.path().starts_with("/apis/batch/v1/"), fault);
        let run = lab.unstick_old(&target, "--yes").via(proxy.endpoint()).run();
        run.assert_code(3)
            .assert_no_writes()
            .assert_stdout("jobs.batch")
            .assert_stdout(cause)
            .assert_stdout("data-loss");
    }
}

#[test]
fn a_mute_api_group_is_given_up_on_long_before_the_deadline_of_a_request() {
    let lab = Lab::shared();
    let (namespace, _) = lab.held();
    lab.crd("mute.test", "Echo");
    let proxy = failing(&lab, usize::MAX, |request| request.path().starts_with("/apis/mute.test/"), || Fault::Hang);
    let run = lab.unstick(&format!("-n {namespace}")).later(OLD).via(proxy.endpoint()).run();
    run.assert_code(0).assert_stdout("held").assert_stdout("mute.test").assert_stdout("timed out");
    run.assert_never_says("within 15s");
}

#[test]
fn an_expired_continue_token_starts_the_list_again() {
    let lab = Lab::shared();
    let (namespace, _) = lab.held();
    lab.stuck(config_map(&namespace, "second", &[FINALIZER]));
    for expiries in [1, usize::MAX] {
        let mut left = expiries;
        let proxy = lab.fault_proxy(move |request| {
            if request.uri.contains("continue=") {
                left -= 1;
                Fault::status(410, "Expired", "the continue parameter is too old")
            } else if left > 0 && request.path().ends_with("/configmaps") {
                Fault::rewrite(|list| list["metadata"]["continue"] = "stale".into())
            } else {
                Fault::Pass
            }
        });
        let run = lab.unstick(&format!("cm -n {namespace} -o json")).later(OLD).via(proxy.endpoint()).run();
        if expiries == 1 {
            assert_eq!(run.assert_code(0).json()["items"].as_array().unwrap().len(), 2);
        } else {
            run.assert_code(1).assert_stderr("too old").assert_stderr("Try again");
        }
    }
}

#[test]
fn a_write_that_meets_a_passing_fault_is_made_exactly_once() {
    let lab = Lab::shared();
    let cases: [(fn() -> Fault, usize); 4] = [
        (|| Fault::LoseReply, 1),
        (|| Fault::Truncate, 1),
        (|| Fault::Reset, 2),
        (|| Fault::text(429, "Too many requests").header("retry-after", "1"), 2),
    ];
    for (fault, sends) in cases {
        let (_, object) = lab.held();
        let proxy = failing(&lab, 1, ProxiedRequest::is_write, fault);
        let run = lab.unstick_old(&object, "--yes -o json").via(proxy.endpoint()).run();
        run.assert_code(0).assert_json("/items/0/steps/0/status", "done").assert_json("/items/0/gone", true);
        assert_eq!((writes(&proxy), run.writes().len()), (sends, 1), "{run}");
    }
}

#[test]
fn a_successor_that_appears_behind_a_lost_reply_is_not_touched() {
    let lab = Lab::shared();
    let (namespace, object) = lab.held();
    let (admin, mut has_written) = (lab.clone(), false);
    let proxy = lab.fault_proxy(move |request| {
        if std::mem::replace(&mut has_written, request.is_write()) {
            admin.stuck(config_map(&namespace, "held", &[FINALIZER]));
        }
        if request.is_write() { Fault::LoseReply } else { Fault::Pass }
    });
    lab.unstick_old(&object, "--yes").via(proxy.endpoint()).run().assert_code(0);
    assert_eq!((writes(&proxy), lab.finalizers(&object)), (1, vec![FINALIZER.to_owned()]));
}

#[test]
fn success_is_never_claimed_without_a_read_that_shows_it() {
    let lab = Lab::shared();
    let cases: [Case; 2] =
        [(|| Fault::LoseReply, "may or may not have been applied"), (|| Fault::Pass, "cannot check whether")];
    for (at_the_write, words) in cases {
        let (_, object) = lab.held();
        let mut is_down = false;
        let proxy = lab.fault_proxy(move |request| {
            let fault = if is_down {
                Fault::text(404, "default backend - 404")
            } else if request.is_write() {
                at_the_write()
            } else {
                Fault::Pass
            };
            is_down |= request.is_write();
            fault
        });
        let run = lab.unstick_old(&object, "--yes --timeout 1s").via(proxy.endpoint()).run();
        run.assert_code(1).assert_says(words).assert_stdout("may still be there").assert_stderr(&proxy.endpoint().url);
    }

    // Something answers for the server, and stores nothing.
    let (_, object) = lab.held();
    let proxy = failing(&lab, usize::MAX, ProxiedRequest::is_write, || Fault::text(200, "{}"));
    lab.unstick_old(&object, "--yes --timeout 1s").via(proxy.endpoint()).run().assert_code(1).assert_never_says("Done");
    let run = lab.unstick_old(&object, &format!("--yes --finalizer {FINALIZER}")).via(proxy.endpoint()).run();
    run.assert_code(1).assert_never_says("is removed");
}

#[test]
fn a_conflict_on_an_object_with_webhook_in_its_name_is_only_a_conflict() {
    let lab = Lab::shared();
    let object = lab.stuck(config_map(&lab.namespace("busy"), "webhook-ca", &[FINALIZER]));
    let (admin, mut busy) = (lab.clone(), Some(object.clone()));
    let proxy = lab.fault_proxy(move |request| {
        if let Some(object) = busy.take_if(|_| request.is_write()) {
            admin.merge_patch(object, json!({"data": {"key": "rotated"}}));
        }
        Fault::Pass
    });
    lab.unstick_old(&object, "--yes").via(proxy.endpoint()).run().assert_code(0).assert_never_says("Failed");
}

#[test]
fn warnings_are_shown_once_and_requests_are_logged_without_credentials() {
    let lab = Lab::shared();
    let (_, object) = lab.held();
    let warning = || Fault::text(503, "later").header("warning", "299 - \"this cluster is moving\"");
    let proxy = failing(&lab, usize::MAX, |request| request.path().ends_with("webhookconfigurations"), warning);
    let invocation = lab.unstick_old(&object, "--yes -v").via(proxy.endpoint());
    let token = invocation.user().token.clone();
    let run = invocation.run();
    run.assert_code(0).assert_stderr("PATCH /api/v1/namespaces/").assert_never_says(&token);
    assert_eq!(run.stderr.matches("Warning: this cluster is moving").count(), 1, "{run}");
    assert!(run.requests().iter().all(|request| request.user_agent.starts_with("kubectl-unstick/")));
}

#[test]
fn a_short_page_does_not_pass_for_the_whole_list() {
    let lab = Lab::shared();
    let (namespace, group) = (lab.namespace("pages"), format!("{}.test", crate::support::unique("pages")));
    let [stacks, parts] = ["Stack", "Part"].map(|kind| lab.crd(&group, kind));
    let stack = lab.stuck(stacks.object(json!({"name": "shop", "namespace": namespace, "finalizers": [FINALIZER]})));
    let owner =
        json!({"apiVersion": stack["apiVersion"], "kind": "Stack", "name": "shop", "uid": stack["metadata"]["uid"]});
    lab.create(parts.object(json!({"name": "ledger", "namespace": namespace, "ownerReferences": [owner]})));
    let mut is_first = true;
    let proxy = lab.fault_proxy(move |request| {
        if request.uri.contains("continue=") {
            Fault::status(410, "Expired", "the continue parameter is too old")
        } else if request.path().ends_with("/v1/parts") && std::mem::take(&mut is_first) {
            Fault::rewrite(|list| (list["items"], list["metadata"]["continue"]) = (json!([]), "more".into()))
        } else {
            Fault::Pass
        }
    });
    let run = lab.unstick(&format!("{} shop -n {namespace} --dry-run", stacks.name)).later(OLD).via(proxy.endpoint());
    run.run().assert_code(0).assert_stdout("ledger");
}
