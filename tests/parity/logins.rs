//! Tokens, passwords and client certificates.

use serde_json::{Value, json};

use crate::certificates::{ClientCertificate, ServerCertificate};
use crate::servers::Server;
use crate::setup::{SHOP, Setup, base64};

pub fn inline(issued: &ClientCertificate) -> Value {
    json!({"client-certificate-data": base64(&issued.certificate), "client-key-data": base64(&issued.key)})
}

#[test]
fn a_token_file_with_a_newline_beats_the_inline_token() {
    let mut setup = Setup::new();
    let (token, stale) = (setup.token(), setup.lab.privileged_user());
    setup.login(json!({"token": stale.token, "tokenFile": "token"})).file("conf/token", token + "\r\n").both_work();
}

#[test]
fn a_missing_token_file() {
    let mut setup = Setup::new();
    let token = setup.token();
    setup.login(json!({"tokenFile": "missing"})).both_fail("cannot read the token file");
    setup.login(json!({"tokenFile": "missing", "token": token})).both_work();
}

#[test]
fn an_inline_token_with_a_newline() {
    let mut setup = Setup::new();
    let token = setup.token() + "\n";
    setup.login(json!({"token": token})).both_fail("line break");
}

#[test]
fn a_token_that_the_server_rejects() {
    Setup::new().login(json!({"token": "hunter2"})).both_fail("credentials").plugin.assert_never_says("hunter2");
}

#[test]
fn a_token_together_with_a_password() {
    Setup::new().flags("--username me --password hunter2").both_fail("both").plugin.assert_never_says("hunter2");
}

#[test]
fn basic_authentication() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let front = Server::front(&setup, Some(&tls), "");
    setup
        .cluster(
            json!({"server": format!("https://{}", front.address()), "certificate-authority-data": base64(&tls.ca)}),
        )
        .login(json!({"username": "me", "password": "old"}))
        .flags("--password hunter2")
        .both_work();
    front.assert_always_saw(&format!("Basic {}", base64("me:hunter2")));
}

#[test]
fn a_password_in_the_servers_url_beats_the_token() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let front = Server::front(&setup, Some(&tls), "");
    let server = format!("https://me:hunter2@{}", front.address());
    let runs = setup.cluster(json!({"server": server, "certificate-authority-data": base64(&tls.ca)})).both_work();
    runs.plugin.assert_never_says("hunter2");
    front.assert_always_saw(&format!("Basic {}", base64("me:hunter2")));
}

#[test]
fn client_certificates_with_each_kind_of_key() {
    let mut setup = Setup::new();
    for key in ["genrsa 2048", "ecparam -name secp384r1 -genkey", "genpkey -algorithm ed25519"] {
        let issued = ClientCertificate::with_key(&setup.lab, key);
        setup.login(inline(&issued)).both_reach(&issued.user, SHOP);
    }
}

#[test]
fn a_version_1_certificate_as_microk8s_makes() {
    let mut setup = Setup::new();
    let issued = ClientCertificate::version_1(&setup.lab);
    setup.login(inline(&issued)).both_reach(&issued.user, SHOP);
}

#[test]
fn a_certificate_and_key_in_one_file_with_crlf() {
    let mut setup = Setup::new();
    let issued = ClientCertificate::new(&setup.lab);
    setup
        .login(json!({"client-certificate": "both.pem", "client-key": "both.pem"}))
        .file("conf/both.pem", format!("Bag Attributes\n{}{}", issued.key, issued.certificate).replace('\n', "\r\n"))
        .both_reach(&issued.user, SHOP);
}

#[test]
fn certificate_flags_replace_the_files_certificate() {
    let mut setup = Setup::new();
    let [old, new] = [(); 2].map(|()| ClientCertificate::new(&setup.lab));
    setup
        .login(json!({"client-certificate": "old.crt", "client-key": "old.key"}))
        .file("conf/old.crt", old.certificate)
        .file("conf/old.key", old.key)
        .file("new.crt", new.certificate)
        .file("new.key", new.key)
        .flags("--client-certificate new.crt --client-key new.key")
        .both_reach(&new.user, SHOP);
}

#[test]
fn a_certificate_without_its_key() {
    let mut setup = Setup::new();
    let [ours, theirs] = [(); 2].map(|()| ClientCertificate::new(&setup.lab));
    setup.login(json!({"client-certificate-data": base64(&ours.certificate)})).both_fail("has no key");
    setup.login(inline(&ClientCertificate { key: theirs.key, ..ours })).both_fail("does not belong");
}
