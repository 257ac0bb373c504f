//! Exec plugins, played by shell scripts.

use serde_json::{Value, json};

use crate::certificates::ClientCertificate;
use crate::logins::inline;
use crate::setup::{SHOP, Setup};

const V1: &str = "client.authentication.k8s.io/v1";
const V1BETA1: &str = "client.authentication.k8s.io/v1beta1";

/// A shell command that prints an ExecCredential.
fn reply(status: Value) -> String {
    format!("printf %s '{}'", json!({"apiVersion": V1BETA1, "kind": "ExecCredential", "status": status}))
}

/// Makes the user's login a script beside the kubeconfig. Each run adds a line to the file `runs`.
fn log_in_by(setup: &mut Setup, script: &str) {
    setup.file("conf/login", format!("#!/bin/sh\necho run >>runs\n{script}\n"));
    setup.login(json!({"exec": {"apiVersion": V1BETA1, "command": "./login"}}));
}

/// A set-up whose plugin runs these commands, and then prints a good token.
fn working_after(commands: &str) -> Setup {
    let mut setup = Setup::new();
    let script = format!("{commands}\n{}", reply(json!({"token": setup.token()})));
    log_in_by(&mut setup, &script);
    setup
}

fn exec(setup: &mut Setup) -> &mut Value {
    &mut setup.config["users"][0]["user"]["exec"]
}

#[test]
fn it_runs_once_and_its_messages_are_shown() {
    let runs = working_after("echo 'Open the login page' >&2").both_work();
    assert_eq!(runs.files("runs"), ["run\n"; 2]);
    runs.plugin.assert_stderr("Open the login page");
}

#[test]
fn it_runs_once_even_if_its_token_is_about_to_expire() {
    let mut setup = Setup::new();
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(55);
    let script = reply(json!({"token": setup.token(), "expirationTimestamp": soon}));
    log_in_by(&mut setup, &script);
    assert_eq!(setup.both_work().files("runs"), ["run\n"; 2]);
}

#[test]
fn it_is_found_in_path_and_told_the_same() {
    let mut setup = Setup::new();
    let output = reply(json!({"token": setup.token()})).replace(V1BETA1, V1);
    let script = format!("#!/bin/sh\necho \"$1|$2|$REGION\" >told\necho \"$KUBERNETES_EXEC_INFO\" >info\n{output}\n");
    let extension = json!({"name": "client.authentication.k8s.io/exec", "extension": {"audience": "lab"}});
    setup.file("bin/login", script).cluster(json!({"tls-server-name": "kubernetes", "extensions": [extension]}));
    let exec = json!({
        "apiVersion": V1, "command": "login", "args": ["get token", "$HOME"], "env": [{"name": "REGION", "value": "eu"}],
        "interactiveMode": "IfAvailable", "provideClusterInfo": true,
    });
    let runs = setup.login(json!({"exec": exec})).env("REGION", "us").both_work();
    assert_eq!(runs.files("told"), ["get token|$HOME|eu\n"; 2]);
    let [kubectl, plugin] = runs.files("info").map(|info| serde_json::from_str::<Value>(&info).unwrap());
    assert_eq!(plugin, kubectl);
}

#[test]
fn it_returns_a_client_certificate() {
    let mut setup = Setup::new();
    let issued = ClientCertificate::new(&setup.lab);
    log_in_by(&mut setup, &reply(json!({"clientCertificateData": issued.certificate, "clientKeyData": issued.key})));
    assert_eq!(setup.both_reach(&issued.user, SHOP).files("runs"), ["run\n"; 2]);
}

#[test]
fn a_token_or_certificate_makes_it_needless() {
    let mut setup = working_after("exit 1");
    let issued = ClientCertificate::new(&setup.lab);
    let mut user = inline(&issued);
    user["exec"] = exec(&mut setup).clone();
    assert_eq!(setup.login(user).both_reach(&issued.user, SHOP).files("runs"), [""; 2]);

    let mut setup = working_after("exit 1");
    let flags = format!("--token {}", setup.token());
    assert_eq!(setup.flags(flags).both_work().files("runs"), [""; 2]);
}

#[test]
fn a_rejected_token_is_replaced() {
    let setup = working_after(&format!("[ -e tried ] || {{ touch tried; {}; exit; }}", reply(json!({"token": "old"}))));
    assert_eq!(setup.both_work().files("runs"), ["run\nrun\n"; 2]);
}

#[test]
fn tokens_that_are_always_rejected_cost_two_runs() {
    let runs = working_after(&format!("{}; exit", reply(json!({"token": "bad"})))).both_fail("credentials");
    assert_eq!(runs.files("runs")[1], "run\nrun\n");
}

#[test]
fn it_is_not_installed() {
    let exec = json!({"apiVersion": V1BETA1, "command": "no-such-login", "installHint": "Get it from Acme."});
    let runs = Setup::new().login(json!({"exec": exec})).both_fail("Get it from Acme.");
    runs.kubectl.assert_stderr("Get it from Acme.");
}

#[test]
fn it_fails_and_only_its_stderr_is_shown() {
    let runs = working_after("echo hunter2; echo 'Session expired' >&2; exit 3").both_fail("Session expired");
    runs.plugin.assert_never_says("hunter2");
}

#[test]
fn it_answers_in_another_version() {
    let mut setup = working_after("");
    *exec(&mut setup) = json!({"apiVersion": V1, "command": "./login", "interactiveMode": "Never"});
    setup.both_fail("apiVersion");
}

#[test]
fn it_insists_on_a_terminal() {
    let mut setup = working_after("");
    exec(&mut setup)["interactiveMode"] = "Always".into();
    setup.both_fail("needs a terminal");
}

#[test]
fn it_does_not_get_piped_input() {
    let setup = working_after("if read -r line; then exit 1; fi");
    for program in [setup.kubectl(), setup.plugin()] {
        program.stdin("not for the login\n").run().assert_code(0);
    }
}

#[test]
fn it_prompts_at_a_terminal() {
    let setup = working_after("printf 'Code: ' >&2; read -r code; [ \"$code\" = 1234 ] || exit 1");
    for program in [setup.kubectl(), setup.plugin()] {
        program.pty().expect("Code: ").send_line("1234").wait().assert_code(0);
    }
}

#[test]
fn ctrl_c_at_its_prompt_ends_the_plugin() {
    let setup = working_after("printf 'Code: ' >&2; read -r code");
    setup.plugin().pty().expect("Code: ").ctrl_c().wait().assert_code(130);
}

#[test]
fn a_token_that_never_expires() {
    let mut setup = Setup::new();
    let script = reply(json!({"token": setup.token(), "expirationTimestamp": "9999-12-31T23:59:59Z"}));
    log_in_by(&mut setup, &script);
    setup.both_work();
}

/// The lab's kubectl is older than this setting, so only the plugin is run.
#[test]
fn a_kuberc_says_which_plugins_may_run() {
    let run = |policy: &str, variable: &str| {
        let mut setup = working_after("");
        setup.file("prefs", format!("apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n{policy}\n"));
        let plugin = setup.env("KUBERC", variable).plugin();
        let home = plugin.home().clone();
        (plugin.run(), home.path().join("runs").exists())
    };
    let allowing =
        |command: &str| format!("credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [{{name: {command}}}]");
    for (policy, words) in [
        ("credentialPluginPolicy: DenyAll", "is DenyAll"),
        (&allowing("sh"), "not on the allowlist"),
        ("credentialPluginPolicy: Sometimes", "must be AllowAll"),
    ] {
        let (outcome, has_run) = run(policy, "prefs");
        outcome.assert_code(1).assert_stderr(words);
        assert!(!has_run);
    }
    for (policy, variable) in [("credentialPluginPolicy: DenyAll", "off"), (&allowing("./conf/login"), "prefs")] {
        let (outcome, has_run) = run(policy, variable);
        outcome.assert_code(0);
        assert!(has_run);
    }
}
