//! What a tired reader sees in 80 by 24 characters, and what the last lines say.

use serde_json::json;

use crate::mishap::Mishap;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Fault, Lab};

#[test]
fn the_verdict_the_price_and_the_question_share_the_last_screen() {
    let lab = Lab::shared();
    let namespace = lab.namespace("screen");
    let finalizers = json!({"metadata": {"finalizers": [FINALIZER, "example.com/second", "example.com/third"]}});
    let web = lab.stuck(with(pod(&namespace, "web", &lab.node(false)), finalizers));
    lab.event(&web, "CleanupFailed", &"the backend is unwell, ".repeat(20), json!({}));
    let mut terminal = lab.unstick_old(&web, "").pty_of(24, 80);
    for (question, price) in [
        ("type the name", "The machine must be switched off"),
        ("Remove the finalizers from pod/web and force-delete it in lab? (y/N)", "may keep running on node"),
    ] {
        let screen = terminal.expect(question).screen();
        assert!(screen.contains("pod/web has been stuck") && screen.contains(price), "{}", terminal.text());
        terminal.send_line("");
    }
    terminal.wait().assert_code(3).assert_says("kubectl patch pod web").assert_no_writes();
}

#[test]
fn ctrl_d_declines_every_question() {
    let lab = Lab::shared();
    let namespace = lab.namespace("screen");
    for name in ["a", "b"] {
        lab.stuck(config_map(&namespace, name, &[&format!("example.com/{name}")]));
    }
    let mut terminal = lab.unstick(&format!("cm --all -n {namespace}")).later(OLD).pty();
    let run = terminal.expect("(y/N)").send("y\x04").wait();
    run.assert_code(3).assert_says("Summary: 2 declined").assert_no_writes();
    assert!(terminal.is_restored());
}

#[test]
fn a_refusal_ends_with_the_safe_way_and_no_terminal_with_a_way_to_be_asked() {
    let lab = Lab::shared();
    let claim = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
    let db = lab.stuck(with(pod(&lab.namespace("screen"), "db", &lab.node(false)), claim));
    let refused = lab.unstick_old(&db, "--yes").run();
    let last = refused.assert_code(3).stdout.lines().last().unwrap();
    assert!(last.starts_with("The safe way: Bring node") && last.ends_with("--allow data-loss"), "{refused}");

    let unasked = lab.unstick_old(&lab.held().1, "").run();
    assert!((1..unasked.stdout.find("--yes").unwrap()).contains(&unasked.stdout.find("xargs -o").unwrap()));
}

#[test]
fn a_thousand_different_errors_fit_200_lines() {
    let lab = Lab::shared_without_controllers();
    let namespace = lab.namespace("screen");
    let word = |number: u32| number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    for number in 0..1000 {
        let object = lab.stuck(config_map(&namespace, &format!("c-{number}"), &[FINALIZER]));
        lab.event(&object, "CleanupFailed", &format!("cannot delete it: the {} is locked", word(number)), json!({}));
    }
    lab.delete(format!("/api/v1/namespaces/{namespace}"));
    let proxy = lab.fault_proxy(move |request| match request.is_write() {
        true => Fault::status(400, "BadRequest", &format!("no: {}", request.path())),
        false => Fault::Pass,
    });
    for line in [String::new(), "cm --all".into(), format!("ns {namespace}"), "cm --all --yes".into()] {
        let run = lab.unstick(&format!("{line} -n {namespace}")).later("1m").via(proxy.endpoint()).run();
        assert!(run.stdout.lines().count() + run.stderr.lines().count() <= 200, "{run}");
        run.assert_stdout("-o wide");
    }
}

#[test]
fn a_refusal_at_a_terminal_shares_its_screen_with_the_verdict() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let mut terminal = it.lab.unstick(&format!("pvc data -n {}", it.namespace)).later(OLD).pty_of(24, 80);
    let screen = terminal.expect("The safe way").screen();
    assert!(screen.contains("pvc/data is protected") && screen.contains("--rescue"), "{screen}");
    terminal.wait().assert_code(3).assert_no_writes();
}
