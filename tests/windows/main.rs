//! The Windows build under Wine. `tests/windows/run` builds it and prepares Wine.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use support::{Invocation, Lab, Outcome, files_under, unique};

fn prefix() -> PathBuf {
    std::env::var_os("UNSTICK_WINE_PREFIX").expect("run these tests with tests/windows/run").into()
}

fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

fn wine(lab: &Lab, command_line: &str) -> Invocation {
    let command = lab.command("wine").args(command_line.split_whitespace()).later("20m");
    let kubeconfig = windows_path(&command.home().kubeconfig());
    command
        .env("WINEPREFIX", prefix())
        .env("WINEDEBUG", "-all")
        .env("KUBECONFIG", kubeconfig)
        .env_remove("XDG_STATE_HOME")
}

fn unstick(lab: &Lab, arguments: &str) -> Invocation {
    wine(lab, &format!("kubectl-unstick.exe {arguments}"))
}

/// Runs lines in cmd. At the prompt, unlike in a batch file, `%%` is not an escape, so they go in through stdin.
fn cmd(lab: &Lab, lines: &[String]) -> Invocation {
    wine(lab, "cmd /q").stdin(format!("{}\r\nexit\r\n", lines.join("\r\n")))
}

fn stuck(lab: &Lab, api_version: &str, kind: &str, name: &str) -> Value {
    let metadata = json!({"name": name, "finalizers": ["acme.test/cleanup"]});
    let object = lab.create(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}));
    lab.delete(&object);
    object
}

fn stuck_config_map(lab: &Lab) -> (String, Value) {
    let name = unique("held");
    let object = stuck(lab, "v1", "ConfigMap", &name);
    (name, object)
}

fn stuck_role(lab: &Lab, name: &str) -> Value {
    stuck(lab, "rbac.authorization.k8s.io/v1", "ClusterRole", name)
}

fn commands(report: &Value) -> Vec<String> {
    let steps = report["items"][0]["steps"].as_array().unwrap();
    let commands = steps.iter().flat_map(|step| step["commands"].as_array().unwrap());
    let commands: Vec<_> = commands.map(|command| command.as_str().unwrap().to_owned()).collect();
    assert!(!commands.is_empty(), "no commands in {report:#}");
    commands
}

/// Asserts that something under `folder` is a copy of the object, and returns all the files there.
fn assert_backed_up(folder: &Path, object: &Value, outcome: &Outcome) -> Vec<PathBuf> {
    let uid = object["metadata"]["uid"].as_str().unwrap();
    let files = files_under(folder);
    let found = files.iter().any(|file| fs::read_to_string(file).is_ok_and(|text| text.contains(uid)));
    assert!(found, "nothing about {uid} in {files:?}\n{outcome}");
    files
}

#[test]
fn releases_an_object_and_saves_it_under_app_data() {
    let lab = Lab::shared();
    let (name, object) = stuck_config_map(&lab);
    unstick(&lab, &format!("configmap {name}")).run().assert_code(3).assert_no_writes();
    let outcome = unstick(&lab, &format!("configmap {name} --yes")).run();
    outcome.assert_code(0).assert_says(r"\AppData\");
    assert!(!lab.exists(&object));
    let mut users = fs::read_dir(prefix().join("drive_c/users")).unwrap().map(|entry| entry.unwrap().path());
    assert_backed_up(&users.find(|user| !user.ends_with("Public")).unwrap().join("AppData"), &object, &outcome);
}

#[test]
fn kubeconfig_is_a_list_split_at_semicolons() {
    let lab = Lab::shared();
    let (name, _) = stuck_config_map(&lab);
    let first = json!({"current-context": "first", "contexts": [{"name": "first", "context": {"cluster": "lab", "user": "lab"}}]});
    let run = unstick(&lab, &format!("configmap {name} --dry-run -o json")).file("My Files/first", first.to_string());
    let list = ["missing", "My Files/first", "kubeconfig"].map(|file| windows_path(&run.home().path().join(file)));
    let outcome = run.env("KUBECONFIG", list.join(";")).run();
    outcome.assert_code(0).assert_json("/context", "first").assert_json("/items/0/verdict", "stuck");
}

#[test]
fn backups_have_names_that_windows_allows() {
    let lab = Lab::shared();
    for name in ["system:controller:x", r#"a<b>c"d|e?f*g\h."#, "nul"] {
        let role = stuck_role(&lab, name);
        let outcome = unstick(&lab, r"clusterrole --yes --backup-dir saved\here").arg(name).run();
        outcome.assert_code(0);
        let folder = outcome.home.path().join("saved/here");
        for file in assert_backed_up(&folder, &role, &outcome) {
            for part in file.strip_prefix(&folder).unwrap().iter().map(|part| part.to_str().unwrap()) {
                let reserved = part.split('.').next() == Some("nul");
                assert!(!part.contains(|c| r#"<>:"|?*\"#.contains(c)) && !part.ends_with('.') && !reserved, "{part}");
            }
        }
        assert!(!lab.exists(&role));
    }
}

#[test]
fn the_shell_is_told_from_the_environment() {
    let lab = Lab::shared();
    // Each shell needs this name quoted differently.
    let name = "it's-$HOME^&";
    stuck_role(&lab, name);
    let plan = || unstick(&lab, "clusterrole --dry-run -o json").arg(name);
    let printed = |run: Invocation| commands(&run.run().assert_code(0).json());
    let [posix, powershell, cmd] = ["posix", "powershell", "cmd"].map(|shell| printed(plan().args(["--shell", shell])));
    assert!(posix != powershell && powershell != cmd && cmd != posix, "{posix:?} {powershell:?} {cmd:?}");
    assert_eq!(printed(plan()), powershell);
    assert_eq!(printed(plan().env("PROMPT", "$P$G")), cmd);
    assert_eq!(printed(plan().env("PROMPT", "$P$G").env("MSYSTEM", "MINGW64")), posix);
    assert_eq!(printed(plan().env("SHELL", "/usr/bin/bash")), posix);
}

#[test]
fn printed_commands_work_in_cmd() {
    let lab = Lab::shared();
    for name in ["system:controller:y", "two words & it's (1)", "a|b<c>d^e", r#"say "hi""#] {
        let role = stuck_role(&lab, name);
        let report = unstick(&lab, "clusterrole --dry-run -o json --shell cmd").arg(name).run().assert_code(0).json();
        let pasted = cmd(&lab, &commands(&report)).run();
        let recorded = fs::read_to_string(pasted.home.path().join("arguments"));
        for call in recorded.unwrap_or_else(|_| panic!("cmd ran no kubectl for {report:#}\n{pasted}")).lines() {
            lab.command("kubectl").args(call.split_terminator('\0')).run().assert_code(0);
        }
        assert!(!lab.exists(&role), "{name} survived {report:#}");
    }
}

#[test]
fn redirected_output_has_no_escape_sequences() {
    let lab = Lab::shared();
    let (name, _) = stuck_config_map(&lab);
    let outcome = unstick(&lab, &format!("configmap {name} --yes")).env_remove("NO_COLOR").env_remove("TERM").run();
    outcome.assert_code(0).assert_stdout("has been stuck").assert_never_says("\x1b");
}

/// Wine's console is an old one: it shows escape sequences as text instead of obeying them.
#[test]
fn an_old_console_gets_a_working_prompt_and_plain_symbols() {
    let lab = Lab::shared();
    let (name, object) = stuck_config_map(&lab);
    let ask = || unstick(&lab, &format!("configmap {name}")).env_remove("NO_COLOR").env_remove("TERM").pty();
    ask().expect("y/N").until_raw().send_line("n").wait().assert_code(3).assert_no_writes();
    let outcome = ask().expect("y/N").until_raw().send_line("y").wait();
    outcome.assert_code(0).assert_stdout("gone").assert_never_says("[0m").assert_never_says("✔");
    assert!(!lab.exists(&object));
}

#[test]
fn keys_that_are_typed_ahead_answer_nothing() {
    let lab = Lab::shared();
    let (name, _) = stuck_config_map(&lab);
    // Another finalizer is another cause, with a question of its own.
    let metadata = json!({"name": unique("other"), "finalizers": ["other.test/cleanup"]});
    lab.delete(&lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})));
    let mut terminal = unstick(&lab, &format!("configmap {name} {}", metadata["name"].as_str().unwrap())).pty();
    terminal
        .expect("y/N")
        .until_raw()
        .send("n\ry\r")
        .expect("other.test/cleanup")
        .expect("y/N")
        .until_raw()
        .send_line("n");
    terminal.wait().assert_code(3).assert_no_writes();
}
