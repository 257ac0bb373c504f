//! The printed commands, run in real shells, do what the steps do.

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Invocation, Lab, PwshArguments, unique};

type Shell = (&'static str, fn(&Lab, &str) -> Invocation);

const SHELLS: [Shell; 3] = [
    ("posix", |lab, line| lab.bash(line)),
    ("powershell", |lab, line| lab.pwsh(PwshArguments::Legacy, line)),
    ("powershell", |lab, line| lab.pwsh(PwshArguments::Standard, line)),
];

fn commands(invocation: Invocation, shell: &str) -> String {
    let run = invocation.args(["--dry-run", "-o", "json", "--shell", shell]).later(OLD).run();
    let report = run.assert_code(0).json();
    let steps = report["items"].as_array().unwrap().iter().flat_map(|item| item["steps"].as_array().unwrap());
    let lines: Vec<&str> =
        steps.flat_map(|step| step["commands"].as_array().unwrap()).map(|line| line.as_str().unwrap()).collect();
    assert!(!lines.is_empty(), "{run}");
    lines.join("\n")
}

#[test]
fn a_pod_with_both_locks_goes_in_every_shell() {
    let lab = Lab::shared();
    let (namespace, node) = (lab.namespace("shells"), lab.node(false));
    for (name, shell) in SHELLS {
        let pod = lab.stuck(with(
            pod(&namespace, "web", &node),
            json!({"metadata": {"finalizers": [FINALIZER, "example.com/other"]}}),
        ));
        shell(&lab, &commands(lab.unstick(&format!("pod web -n {namespace}")), name)).run().assert_code(0);
        assert!(!lab.exists(&pod));
    }
}

#[test]
fn hostile_names_arrive_whole_and_run_nothing() {
    let lab = Lab::shared();
    let names = [
        "$(touch pwned); `touch pwned` 'x' \"y z\" & !a \\",
        "-n",
        "a\u{1b}[2J\u{202e}\nb",
        "\u{2018}é\u{201d} @(1) #",
    ];
    for (name, shell) in SHELLS {
        let role = |name: &&str| {
            let metadata = json!({"name": format!("{name}{}", if name.ends_with('\\') { String::new() } else { unique("") }), "finalizers": [FINALIZER]});
            lab.stuck(
                json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": metadata}),
            )
        };
        let roles: Vec<Value> = names.iter().map(role).collect();
        let targets = || roles.iter().map(|role| format!("clusterrole/{}", role["metadata"]["name"].as_str().unwrap()));
        let text = lab.unstick("--dry-run -o wide").args(targets()).later(OLD).run();
        assert!(!text.stdout.contains(['\u{1b}', '\u{202e}']), "{text}");

        let run = shell(&lab, &commands(lab.unstick("").args(targets()), name)).run();
        run.assert_code(0);
        assert!(roles.iter().all(|role| !lab.exists(role)) && !run.home.path().join("pwned").exists(), "{run}");
    }
}

#[test]
fn a_printed_patch_leaves_a_successor_alone() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shells");
    let first = lab.stuck(config_map(&namespace, "settings", &[FINALIZER]));
    let line = commands(lab.unstick(&format!("cm settings -n {namespace}")), "posix");
    lab.bash(&line).run().assert_code(0);
    let second = lab.stuck(config_map(&namespace, "settings", &[FINALIZER]));
    assert_ne!(first["metadata"]["uid"], second["metadata"]["uid"]);
    lab.bash(&line).run().assert_code(1);
    assert_eq!(lab.finalizers(&second), [FINALIZER]);
}

#[test]
fn commands_carry_the_connection_but_no_credential() {
    let lab = Lab::shared();
    let namespace = lab.namespace("shells");
    lab.stuck(config_map(&namespace, "settings", &[FINALIZER]));
    let (token, server) = (lab.privileged_user().token, &lab.endpoint().url);
    let flags =
        format!("--kubeconfig kubeconfig --server {server} --token {token} --as jo --as-group system:masters -v");
    let run = lab.unstick(&format!("cm settings -n {namespace} --dry-run {flags}")).later(OLD).run();
    for part in ["--context lab", "--kubeconfig", &format!("--server {server}"), "--as jo", "--as-group system:masters"]
    {
        run.assert_code(0).assert_stdout(part).assert_never_says(&token);
    }
}
