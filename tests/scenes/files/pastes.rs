//! An object with all that surrounds it in a ticket.

use serde_json::Value;

use super::{Desk, Run, list, objects, yaml};

fn held() -> Value {
    objects("[{is: ConfigMap held, deleted: 1h, finalizers: [acme.test/x], data: {note: \"a\\n```\\nkind: b\\n\"}}]")
        .remove(0)
}

fn read(paste: impl AsRef<[u8]> + Send) -> Run {
    Desk::new().feed("--from - -o name", move |stdin| stdin.write_all(paste.as_ref()))
}

fn each_line(text: &str, start: &str) -> String {
    text.lines().map(|line| format!("{start}{line}\n")).collect()
}

#[test]
fn what_is_around_an_object_is_passed_over() {
    let (plain, json) = (yaml(&held()), format!("{:#}\n", held()));
    let table = "NAME   DATA   AGE\nheld   1      2d\n";
    let described = "Name:         other\nNamespace:    shop\nAnnotations:  last:\n                {\"apiVersion\":\"v1\",\"kind\":\"Pod\"\n";
    for object in [&plain, &json, &yaml(&list(&[held()])), &format!("{}\n", held())] {
        for paste in [
            format!("$ kubectl get cm held -o yaml\n{object}$ "),
            format!(
                "[root@master ~]# oc get cm\n{table}[root@master ~]# oc get cm held -o yaml\n{object}[root@master ~]#"
            ),
            format!("PS C:\\Users\\me> kubectl.exe get cm held -o yaml\n{object}").replace('\n', "\r\n"),
            format!("It hangs. Note: see below\n```yaml\n{object}```\nAny idea?\n"),
            format!("<details>\n\n~~~\n{table}\n{object}\n{table}~~~\n</details>"),
            format!("Warning: v1 is deprecated\n{object}error: the server is gone\n"),
            format!("me@box:~$ k describe pod other\n{described}me@box:~$ k get cm held -o yaml\n{object}"),
            format!("$ kubectl logs maker\n{{\"level\":\"error\"\nstatus: bad\n$ kubectl get cm held -oyaml\n{object}"),
            each_line(&format!("```\n{object}```"), "> "),
            each_line(object, "    "),
            object.replace("  ", "\u{a0}\u{a0}"),
        ] {
            assert_eq!(read(&paste).ends(0).stdout, "configmap/held\n", "{paste}");
        }
    }
    let utf16 = Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read(utf16).stdout, "configmap/held\n");
    let second = plain.replace("held", "next");
    for joint in ["---\n", "# kubectl get cm next -o yaml\n", "```\n```\n", "---\n\u{feff}"] {
        assert_eq!(read(format!("{plain}{joint}{second}")).stdout, "configmap/held\nconfigmap/next\n", "{joint}");
    }
}

#[test]
fn two_objects_without_a_separator_are_an_error_and_repeated_labels_are_not() {
    let (desk, plain) = (Desk::new(), yaml(&held()));
    let twice =
        plain.replace("  name: held\n", "  name: held\n  labels:\n    app: a\n    app: b\n  labels:\n    app: c\n");
    desk.put("good.yaml", twice).run("--from good.yaml -f good.yaml").ends(0);
    for second in [plain.replace("held", "next"), "metadata:\n  name: next\n".into()] {
        desk.put("in/joined.yaml", format!("{plain}\n{second}"));
        for line in ["--from in/joined.yaml", "--from in", "--from good.yaml -f in/joined.yaml"] {
            desk.run(line).ends(1).says("joined.yaml").says("---");
        }
    }
}

#[test]
fn what_cannot_be_read_gets_its_cause_and_the_command_to_run() {
    let plain = yaml(&held());
    let command = "kubectl get configmap held -n shop -o yaml";
    for (paste, cause, next) in [
        (
            "Name:  db-0\nNamespace:  shop\nNode:  a/10.0.0.1\nStatus:  Terminating\n".into(),
            "describe",
            "kubectl get pod db-0 -n shop -o yaml",
        ),
        (
            "Name: a\nLabels: <none>\nAPI Version:  acme.test/v1\nKind:  Widget\n".into(),
            "describe",
            "kubectl get widget a -o yaml",
        ),
        ("$ kubectl describe ns shop\nName: shop\nLabels: <none>\n".into(), "describe", "kubectl get ns shop -o yaml"),
        ("NAME   STATUS        AGE\nshop   Terminating   2d\n".into(), "table", "-o yaml"),
        (plain[plain.find("metadata:").unwrap()..].into(), "apiVersion and kind", "held -n shop -o yaml"),
        ("  finalizers:\n  - a/b\n  name: held\n".into(), "apiVersion and kind", "held -o yaml"),
        (plain.replace("  uid: configmap", "  uid: config\nmap"), "line 6", "kubectl get configmap held"),
        (plain.replace("\n  uid", "\n uid"), "damaged", command),
        (String::from_iter(plain.lines().take(9).map(|it| format!("{}\n", it.trim()))), "indentation", command),
        (format!("{:#}", held())[..300].into(), "ends", "kubectl get configmap"),
        ("PK\u{3}\u{4}".to_owned(), "zip", "Unpack"),
    ] {
        read(&paste).ends(1).says(cause).says(next);
    }
}

#[test]
fn no_cut_or_scramble_of_a_paste_is_a_crash() {
    let mut random = fastrand::Rng::with_seed(1);
    let whole = format!("$ kubectl get cm -A -o yaml\n```\n{}```\n{:#}\n", yaml(&list(&[held()])), list(&[held()]));
    for _ in 0..60 {
        let mut lines = Vec::from_iter(whole.lines());
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
            lines[at] =
                random.choice([lines[other], lines[at].trim(), &lines[at][..lines[at].len() / 2], "é\0"]).unwrap();
        }
        let run = read(lines.join("\n"));
        assert!(run.code == 0 || (run.code == 1 && run.all.contains("error: cannot read")), "{}", run.all);
    }
}

#[test]
fn standard_input_cannot_be_both_the_cluster_and_the_manifest() {
    let run = Desk::new().feed("--from - -f - --forecast", |_| Ok(()));
    run.ends(2).says("only once").says("Save it to a file");
}

#[test]
fn a_paste_at_a_terminal_is_asked_for_and_ends_at_the_first_ctrl_d() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_kubectl-unstick"));
    command.args(["--from", "-", "-o", "name"]).env_clear();
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    terminal.exp_string("Ctrl-D").unwrap();
    terminal.send_line(&yaml(&held())).unwrap();
    terminal.send_control('d').unwrap();
    assert!(terminal.exp_eof().unwrap().contains("configmap/held"));
}
