//! Flags that choose or override what the kubeconfig says.

use serde_json::json;

use crate::servers::Server;
use crate::setup::{OTHER, SHOP, Setup};

#[test]
fn the_last_namespace_wins_and_an_empty_one_is_unset() {
    Setup::new().flags("-n default -n other").both_work_in(OTHER);
    Setup::new().flags("-n other --namespace=").both_work_in(SHOP);
}

#[test]
fn another_context() {
    let mut setup = Setup::new();
    let second = setup.lab.privileged_user();
    setup
        .define("user", "second", json!({"token": second.token}))
        .define("context", "second", json!({"cluster": "lab", "user": "second", "namespace": OTHER}))
        .flags("--context second")
        .both_reach(&second.name, OTHER)
        .plugin
        .assert_stdout("Context second,");
}

#[test]
fn another_cluster_and_user() {
    let decoy = Server::decoy();
    let mut setup = Setup::new();
    let second = setup.lab.privileged_user();
    let real = setup.config["clusters"][0]["cluster"].clone();
    setup
        .cluster(json!({"server": format!("https://{}", decoy.address())}))
        .define("cluster", "real", real)
        .define("user", "second", json!({"token": second.token}))
        .flags("--cluster real --user second")
        .both_reach(&second.name, SHOP);
    decoy.assert_unused();
}

#[test]
fn names_that_are_not_defined() {
    for kind in ["context", "cluster", "user"] {
        Setup::new().flags(format!("--{kind} gone")).both_fail(&format!("no {kind} named \"gone\""));
    }
}

#[test]
fn flags_alone_without_a_kubeconfig() {
    let mut setup = Setup::new();
    let flags = format!("-s {} --token {} --certificate-authority ca.crt", setup.url(), setup.token());
    let ca = setup.ca();
    setup.env("KUBECONFIG", "missing").file("ca.crt", ca).flags(flags).both_work_in("default");
}

#[test]
fn another_server_drops_the_files_tls_server_name() {
    let decoy = Server::decoy();
    let mut setup = Setup::new();
    let flags = format!("--server {}/", setup.url());
    let cluster = json!({"server": format!("https://{}", decoy.address()), "tls-server-name": "wrong.test"});
    setup.cluster(cluster).flags(flags).both_work();
    decoy.assert_unused();
}

#[test]
fn a_token_replaces_the_files_token() {
    let mut setup = Setup::new();
    let second = setup.lab.privileged_user();
    setup.flags(format!("--token {}", second.token)).both_reach(&second.name, SHOP);
}

/// A known difference: kubectl 1.34 ignores the flag, and acts as the user of the token file.
#[test]
fn the_plugin_prefers_the_token_flag_to_a_token_file() {
    let mut setup = Setup::new();
    let (token, second) = (setup.token(), setup.lab.privileged_user());
    setup.login(json!({"tokenFile": "token"})).file("conf/token", token).flags(format!("--token {}", second.token));
    setup.plugin().run().assert_code(0);
    assert!(setup.lab.requests_of(&setup.user).is_empty() && !setup.lab.requests_of(&second).is_empty());
}

#[test]
fn impersonation_by_flags() {
    Setup::new().flags("--as zoë --as-uid 42 --as-group system:masters --as-group a,b").both_reach("zoë", SHOP);
}

#[test]
fn impersonation_in_the_file_and_flags_on_top() {
    let mut setup = Setup::new();
    let extra = json!({"acme.test/Scope": ["a", "b"]});
    let user =
        json!({"token": setup.token(), "as": "bob", "as-groups": ["system:masters", "old"], "as-user-extra": extra});
    setup.login(user).both_reach("bob", SHOP);
    setup.flags("--as eve --as-group system:masters").both_reach("eve", SHOP);
}

#[test]
fn impersonating_someone_without_rights() {
    Setup::new().flags("--as nobody").both_fail("nobody");
}

#[test]
fn impersonating_a_group_without_a_user() {
    Setup::new().flags("--as-group system:masters").both_fail("--as USER");
}

#[test]
fn flags_that_change_nothing_here() {
    Setup::new().flags("--request-timeout 1m30s --disable-compression --cache-dir cache --vmodule a=1").both_work();
}
