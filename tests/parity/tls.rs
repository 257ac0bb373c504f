//! Which server certificates are believed.

use serde_json::json;

use crate::certificates::ServerCertificate;
use crate::servers::Server;
use crate::setup::{Setup, base64};

/// The lab behind a server with this certificate, and a kubeconfig that trusts `trusted`.
fn behind(tls: &ServerCertificate, trusted: &str) -> (Setup, Server) {
    let mut setup = Setup::new();
    let front = Server::front(&setup, Some(tls), "");
    let server = format!("https://{}", front.address());
    setup.cluster(json!({"server": server, "certificate-authority-data": base64(trusted)}));
    (setup, front)
}

#[test]
fn another_clusters_authority() {
    let mut setup = Setup::new();
    let ca = setup.ca();
    setup.cluster(json!({"certificate-authority-data": base64(ServerCertificate::new().ca)}));
    setup.both_fail("trusted authority");
    setup.flags("--insecure-skip-tls-verify=false").both_fail("trusted authority");
    setup.file("ca.crt", ca).flags("--certificate-authority ca.crt").both_work();
}

#[test]
fn the_insecure_flag_drops_the_files_authority() {
    let wrong = base64(ServerCertificate::new().ca);
    Setup::new().cluster(json!({"certificate-authority-data": wrong})).flags("--insecure-skip-tls-verify").both_work();
}

#[test]
fn the_authority_flag_ends_the_files_insecurity() {
    let mut setup = Setup::new();
    setup.cluster(json!({"certificate-authority-data": null, "insecure-skip-tls-verify": true})).both_work();
    setup.file("wrong.crt", ServerCertificate::new().ca).flags("--certificate-authority wrong.crt");
    setup.both_fail("trusted authority");
}

#[test]
fn an_authority_together_with_insecurity() {
    Setup::new().cluster(json!({"insecure-skip-tls-verify": true})).both_fail("together with");
}

#[test]
fn an_authority_as_both_file_and_data() {
    let mut setup = Setup::new();
    let ca = setup.ca();
    setup.cluster(json!({"certificate-authority": "ca.crt"})).file("conf/ca.crt", ca).both_fail("sets both");
}

#[test]
fn an_authority_that_is_no_certificate() {
    Setup::new().cluster(json!({"certificate-authority-data": base64("text")})).both_fail("no PEM certificate");
}

#[test]
fn a_bundle_with_a_damaged_certificate() {
    let tls = ServerCertificate::new();
    let damaged = "-----BEGIN CERTIFICATE-----\n!!!!\n-----END CERTIFICATE-----\n";
    let (setup, _front) = behind(&tls, &format!("{}{damaged}{}", ServerCertificate::new().ca, tls.ca));
    setup.both_work();
}

#[cfg(target_os = "linux")]
#[test]
fn the_systems_roots_count_only_without_an_authority() {
    let tls = ServerCertificate::new();
    let (mut setup, _front) = behind(&tls, &ServerCertificate::new().ca);
    setup.file("roots.pem", tls.ca).env("SSL_CERT_FILE", "roots.pem").both_fail("trusted authority");
    setup.cluster(json!({"certificate-authority-data": null})).both_work();
}

#[test]
fn a_server_name_to_expect() {
    let mut setup = Setup::new();
    setup.cluster(json!({"tls-server-name": "wrong.test"})).both_fail("not valid for the name wrong.test");
    setup.flags("--tls-server-name kubernetes.default.svc").both_work();
}

#[test]
fn the_servers_own_certificate_as_the_authority() {
    let tls = ServerCertificate::new();
    let (mut setup, _front) = behind(&tls, &tls.leaf);
    setup.both_work();
    setup.flags("--tls-server-name wrong.test").both_fail("not valid for the name");
}

#[test]
fn an_expired_certificate_even_if_it_is_the_authority() {
    let tls = ServerCertificate::with(|leaf| leaf.not_after = rcgen::date_time_ymd(2001, 1, 1));
    for trusted in [&tls.ca, &tls.leaf] {
        let (setup, front) = behind(&tls, trusted);
        setup.both_fail("has expired");
        front.assert_unused();
    }
}
