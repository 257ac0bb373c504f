//! Several names, `--all`, `-l` and `-f`.

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, config_map, with};
use crate::support::{Fault, Lab};

fn stuck_maps(lab: &Lab, namespace: &str, prefix: &str, count: usize, finalizer: &str) -> Vec<Value> {
    let labelled = |number| {
        with(
            config_map(namespace, &format!("{prefix}-{number}"), &[finalizer]),
            json!({"metadata": {"labels": {"set": prefix}}}),
        )
    };
    (0..count).map(|number| lab.stuck(labelled(number))).collect()
}

#[test]
fn one_question_for_each_cause_and_a_count_of_each_outcome() {
    let lab = Lab::shared();
    let namespace = lab.namespace("many");
    let accepted = stuck_maps(&lab, &namespace, "a", 30, FINALIZER);
    let declined = stuck_maps(&lab, &namespace, "b", 2, "example.com/other");
    let standing = lab.create(config_map(&namespace, "standing", &[FINALIZER]));
    let mut terminal = lab.unstick(&format!("cm --all -n {namespace}")).later(OLD).pty();
    terminal
        .expect("30 configmaps (a-0, a-1, a-10 and 27 more) have been stuck")
        .expect("from 30 configmaps in lab? (y/N)")
        .send_line("y");
    terminal.expect("from 2 configmaps in lab? (y/N)").send_line("n");
    let run = terminal.wait();
    run.assert_code(3).assert_says("Summary: 30 gone, 2 declined");
    assert_eq!((run.writes().len(), run.backup_files().len()), (30, 31));
    assert!(accepted.iter().all(|it| !lab.exists(it)) && declined.iter().chain([&standing]).all(|it| lab.exists(it)));
}

#[test]
fn a_selector_narrows_it() {
    let lab = Lab::shared();
    let namespace = lab.namespace("many");
    stuck_maps(&lab, &namespace, "a", 2, FINALIZER);
    let other = stuck_maps(&lab, &namespace, "b", 1, FINALIZER);
    let unstick = |selector: &str| lab.unstick(&format!("cm -l {selector} -n {namespace} --yes")).later(OLD).run();
    unstick("set=a").assert_code(0).assert_stdout("2 configmaps (a-0 and a-1) are gone");
    unstick("set=a").assert_code(0).assert_stdout("Nothing that matches");
    unstick("set=(").assert_code(1).assert_no_writes();
    assert!(lab.exists(&other[0]));
}

#[test]
fn one_failure_does_not_stop_the_rest_and_the_worst_exit_code_wins() {
    let lab = Lab::shared();
    let namespace = lab.namespace("many");
    let maps = stuck_maps(&lab, &namespace, "a", 3, FINALIZER);
    stuck_maps(&lab, &namespace, "guarded", 1, "tigera.io/cni-protector");
    let proxy = lab.fault_proxy(|request| match request.is_write() && request.path().ends_with("/a-1") {
        true => Fault::status(500, "InternalError", "etcd is unwell"),
        false => Fault::Pass,
    });
    let run = lab
        .unstick(&format!("cm a-0 a-1 a-2 a-2 guarded-0 typo -n {namespace} --yes"))
        .later(OLD)
        .via(proxy.endpoint())
        .run();
    run.assert_code(1)
        .assert_says("etcd is unwell")
        .assert_stdout("Summary: 2 gone, 1 failed, 1 not allowed, 1 not found");
    assert_eq!(maps.iter().map(|it| lab.exists(it)).collect::<Vec<_>>(), [false, true, false]);
    lab.unstick(&format!("cm/a-1 cm/guarded-0 -n {namespace} --yes")).later(OLD).run().assert_code(3);
}

#[test]
fn a_manifest_finishes_a_hanging_delete() {
    let lab = Lab::shared();
    let namespace = lab.namespace("many");
    let maps = stuck_maps(&lab, &namespace, "a", 3, FINALIZER);
    let named = |name: &str| format!("apiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: {name}\r\n");
    let of_removed_crd = "apiVersion: removed.test/v1\nkind: Thing\nmetadata: {name: x}\n";
    let windows: Vec<u8> = format!("\u{feff}{}---\r\n{}---\n{of_removed_crd}", named("a-0"), named("gone"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [maps[1]]}).to_string();
    let folder = lab
        .unstick(&format!("-f app -n {namespace} --yes"))
        .file("app/a.yaml", windows)
        .file("app/b.json", list)
        .file("app/notes.txt", "{");
    folder
        .file("app/deeper/c.yaml", named("a-2"))
        .later(OLD)
        .run()
        .assert_code(0)
        .assert_stdout("Summary: 2 gone, 2 not found");
    assert!(lab.exists(&maps[2]));

    let piped = || lab.unstick("-f - --yes").stdin(maps[2].to_string()).later(OLD);
    piped().args(["-n", "default"]).run().assert_code(0);
    assert!(!lab.exists(&maps[2]));
    lab.unstick("-f -")
        .stdin(named("x").replace("ConfigMap", "ConfgMap"))
        .run()
        .assert_code(1)
        .assert_stderr("no kind ConfgMap");
    let huge = lab.unstick("-f big.yaml").file("big.yaml", vec![b'#'; 33 << 20]).run();
    assert!(huge.assert_code(1).assert_stderr("limit of 32 MiB").requests().is_empty());
}

#[test]
fn a_piped_manifest_still_gets_its_question() {
    let lab = Lab::shared();
    let maps = stuck_maps(&lab, &lab.namespace("many"), "a", 1, FINALIZER);
    let mut terminal =
        lab.bash("cat app.json | kubectl unstick -f -").file("app.json", maps[0].to_string()).later(OLD).pty();
    terminal.expect("(y/N)").send_line("y").wait().assert_code(0);
    assert!(!lab.exists(&maps[0]));
}

#[test]
fn many_named_secrets_are_read_one_by_one_so_that_no_other_leaves_the_server() {
    let lab = Lab::shared();
    let namespace = lab.namespace("many");
    let names: Vec<String> = (0..20).map(|number| format!("key-{number}")).collect();
    for name in &names {
        let metadata = json!({"name": name, "namespace": namespace, "finalizers": [FINALIZER]});
        lab.stuck(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}));
    }
    let run = lab.unstick(&format!("secret {} -n {namespace} --dry-run=client", names.join(" "))).later(OLD).run();
    run.assert_code(0).assert_stdout("20 secrets (key-0, key-1, key-2 and 17 more) have been stuck");
    let gets = run.requests().into_iter().filter(|it| it.resource == "secrets" && it.verb == "get");
    assert_eq!(gets.count(), 20);
}
