use serde_json::json;

use crate::support::{Lab, PwshArguments};

#[test]
fn the_audit_log_tells_writes_from_dry_runs_and_users_apart() {
    let lab = Lab::shared();
    let namespace = lab.namespace("audit");
    let real = lab.bash(&format!("kubectl create configmap kept -n {namespace}")).run();
    let rehearsal = lab
        .bash(&format!(
            "kubectl delete configmap kept -n {namespace} --dry-run=server
             kubectl label configmap kept a=b -n {namespace} --dry-run=server
             kubectl auth can-i get pods"
        ))
        .run();
    rehearsal.assert_code(0).assert_no_writes();
    assert_eq!(rehearsal.requests().iter().filter(|request| request.is_dry_run()).count(), 2);
    let writes = real.writes();
    let seen: Vec<_> = writes.iter().map(|write| (&*write.verb, &*write.resource, write.code)).collect();
    assert_eq!(seen, [("create", "configmaps", Some(201))]);
}

#[test]
fn a_limited_user_has_only_what_is_granted() {
    let lab = Lab::shared();
    lab.bash("kubectl get pods").as_limited().run().assert_code(1).assert_stderr("forbidden");
    let rules = json!([{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]);
    lab.bash("kubectl get pods").with_rights(rules).run().assert_code(0);
}

#[test]
fn a_run_sees_only_its_own_environment() {
    let script = r#"echo "$(cat) ${CARGO_MANIFEST_DIR-unset} $KUBECTL_UNSTICK_CLOCK_OFFSET $HOME""#;
    let outcome = Lab::shared().bash(script).stdin("typed").later("20m").run();
    outcome.assert_stdout(&format!("typed unset 20m {}", outcome.home.path().display()));
}

#[test]
fn kubectl_finds_the_plugin() {
    let outcome = Lab::shared().command("kubectl").args(["plugin", "list"]).run();
    outcome.assert_stdout(outcome.home.path().join("bin/kubectl-unstick").to_str().unwrap());
}

#[test]
fn a_terminal_carries_answers_and_ctrl_c() {
    // Not a bash trap: that cannot catch a signal which was ignored when the tests started, as in a background job.
    let script = r#"test -t 0; read -rp 'name? ' name; exec perl -e '$SIG{INT} = sub { exit 130 }; print "✔ @ARGV\n"; sleep' "$name""#;
    let mut terminal = Lab::shared().bash(script).pty();
    terminal.expect("name?").send_line("web").expect("✔ web").ctrl_c().wait().assert_code(130);
    assert!(terminal.is_restored());

    let mut careless = Lab::shared().bash("stty raw").pty();
    careless.wait().assert_code(0);
    assert!(!careless.is_restored());
}

#[test]
fn a_background_run_takes_signals() {
    let running = Lab::shared().bash("echo started; exec sleep 100").spawn();
    running.expect("started").signal("KILL");
    running.wait().assert_code(-9);
}

#[test]
fn pwsh_passes_arguments_both_ways() {
    let echo = |passing| Lab::shared().pwsh(passing, r#"printf '%s' '{"a":1}'"#).run();
    echo(PwshArguments::Legacy).assert_code(0).assert_stdout("{a:1}");
    echo(PwshArguments::Standard).assert_code(0).assert_stdout(r#"{"a":1}"#);
}
