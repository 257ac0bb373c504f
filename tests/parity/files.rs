//! Finding, reading and merging kubeconfig files.

use serde_json::json;

use crate::servers::Server;
use crate::setup::{OTHER, Setup, base64};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[test]
fn the_file_at_home_when_kubeconfig_is_empty() {
    let mut setup = Setup::new();
    let yaml = setup.yaml();
    setup.file(".kube/config", yaml).env("KUBECONFIG", "").both_work().plugin.assert_stdout("Context lab,");
}

#[test]
fn a_list_with_missing_empty_and_repeated_entries() {
    Setup::new().file("empty", "").env("KUBECONFIG", ":missing::empty:conf/main:conf/main:").both_work();
}

#[test]
fn an_empty_current_context_yields_to_the_next_file() {
    Setup::new().file("first", "current-context: ''").env("KUBECONFIG", "first:conf/main").both_work();
}

#[test]
fn the_first_definition_of_a_name_wins_whole() {
    let decoy = Server::decoy();
    Setup::new()
        .file("first", "contexts: [{name: lab, context: {cluster: lab, user: lab}}]")
        .file("last", format!("clusters: [{{name: lab, cluster: {{server: 'https://{}'}}}}]", decoy.address()))
        .env("KUBECONFIG", "first:conf/main:last")
        .both_work_in("default");
    decoy.assert_unused();
}

#[test]
fn paths_are_relative_to_the_file_that_holds_them() {
    let mut setup = Setup::new();
    let (ca, token) = (setup.ca(), setup.token());
    setup
        .cluster(json!({"certificate-authority-data": null, "certificate-authority": "../pki/ca.crt"}))
        .file("pki/ca.crt", ca)
        .file("users/config", "users: [{name: lab, user: {tokenFile: token}}]")
        .file("users/token", token)
        .env("KUBECONFIG", "users/config:conf/main")
        .both_work();
}

#[test]
fn the_flag_replaces_the_list() {
    Setup::new().file("broken", "{").env("KUBECONFIG", "broken").flags("--kubeconfig conf/main").both_work();
}

#[test]
fn a_missing_file_named_by_the_flag() {
    Setup::new().flags("--kubeconfig missing").both_fail("cannot read the kubeconfig missing");
}

#[test]
fn a_broken_file_in_the_list_is_fatal_and_is_not_quoted() {
    let mut setup = Setup::new();
    let broken = format!("users:\n- name: lab\n  user:\n    token: \"{}\n", setup.token());
    setup.file("broken", broken).env("KUBECONFIG", "conf/main:broken").both_fail("line 4");
}

#[test]
fn a_manifest_in_the_list() {
    Setup::new().file("pod", "apiVersion: v1\nkind: Pod").env("KUBECONFIG", "conf/main:pod").both_fail("kind: Config");
}

#[test]
fn files_saved_on_windows() {
    let mut setup = Setup::new();
    let crlf = setup.yaml().replace('\n', "\r\n");
    for bytes in [format!("\u{feff}{crlf}").into(), utf16(&crlf, u16::to_le_bytes), utf16(&crlf, u16::to_be_bytes)] {
        setup.file("conf/main", bytes).both_work();
    }
}

#[test]
fn utf16_cut_in_half() {
    let mut setup = Setup::new();
    let mut bytes = utf16(&setup.yaml(), u16::to_le_bytes);
    bytes.pop();
    setup.file("conf/main", bytes).both_fail("UTF-16");
}

#[test]
fn json_with_tabs() {
    let mut setup = Setup::new();
    let json = format!("{:#}", setup.config).replace("  ", "\t");
    setup.file("conf/main", json).both_work();
}

#[test]
fn yaml_anchors_repeated_keys_and_a_second_document() {
    let mut setup = Setup::new();
    let entries = setup.config.as_object_mut().unwrap();
    entries.remove("contexts");
    let yaml = setup.yaml()
        + "base: &base {cluster: lab, user: lab}\n\
           contexts: [{name: second, context: {<<: *base, namespace: other}}]\n\
           current-context: second\n\
           ---\ncurrent-context: third\n";
    setup.file("conf/main", yaml).both_work_in(OTHER);
}

#[test]
fn empty_values_are_unset() {
    let mut setup = Setup::new();
    let token = setup.token();
    setup.config["contexts"][0]["context"]["namespace"] = "".into();
    setup
        .cluster(json!({"certificate-authority": "", "tls-server-name": "", "proxy-url": ""}))
        .login(json!({"token": token, "tokenFile": "", "as": "", "username": "", "client-certificate-data": ""}))
        .both_work_in("default");
}

#[test]
fn unused_entries_may_be_incomplete() {
    Setup::new()
        .define("context", "half", json!({"namespace": OTHER}))
        .define("cluster", "none", json!(null))
        .define("user", "old", json!({"auth-provider": {"name": "gcp", "config": null}}))
        .both_work();
}

#[test]
fn wrapped_base64() {
    let mut setup = Setup::new();
    let wrapped = textwrap::fill(&base64(setup.ca()), 64) + "\n";
    setup.cluster(json!({"certificate-authority-data": wrapped})).both_work();
}

#[test]
fn one_name_twice_in_a_file() {
    Setup::new().define("user", "lab", json!({})).both_fail("twice");
}

#[test]
fn a_current_context_that_is_not_defined() {
    let mut setup = Setup::new();
    setup.config["current-context"] = "gone".into();
    setup.both_fail("no context named \"gone\"");
}

#[test]
fn a_context_whose_cluster_is_not_defined() {
    let mut setup = Setup::new();
    // kubectl goes on to this server, which answers 404. Without the variable, it would try localhost:8080.
    let decoy = Server::front(&setup, None, "/elsewhere");
    setup.config["contexts"][0]["context"]["cluster"] = "gone".into();
    setup.env("KUBERNETES_MASTER", decoy.address()).both_fail("no cluster named \"gone\"");
}
