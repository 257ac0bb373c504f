//! Server addresses and proxies.

use serde_json::json;

use crate::certificates::ServerCertificate;
use crate::servers::Server;
use crate::setup::{Setup, base64};

/// Resolves to loopback, yet is not the `localhost` that proxies are spared. So no case can dial off this machine.
const FAR_HOST: &str = "LOCALHOST";

/// A set-up whose server looks remote, and that server's `host:port`.
fn far_away() -> (Setup, String) {
    let mut setup = Setup::new();
    let target = setup.lab.endpoint().address().replace("127.0.0.1", FAR_HOST);
    setup.cluster(json!({"server": format!("https://{target}"), "tls-server-name": "kubernetes"}));
    (setup, target)
}

#[test]
fn a_path_prefix_as_rancher_uses() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let front = Server::front(&setup, Some(&tls), "/k8s/clusters/c-m-1");
    for end in ["", "/"] {
        let server = format!("https://{}/k8s/clusters/c-m-1{end}", front.address());
        setup.cluster(json!({"server": server, "certificate-authority-data": base64(&tls.ca)})).both_work();
    }
    front.assert_always_saw(&format!("Bearer {}", setup.token()));
}

#[test]
fn plain_http_gets_no_credentials() {
    let mut setup = Setup::new();
    let front = Server::front(&setup, None, "");
    for scheme in ["http://", ""] {
        setup.cluster(json!({"server": format!("{scheme}{}", front.address())})).both_work();
    }
    front.assert_always_saw("");
}

#[test]
fn kubernetes_master_without_a_kubeconfig() {
    let mut setup = Setup::new();
    let front = Server::front(&setup, None, "");
    setup.env("KUBECONFIG", "missing").env("KUBERNETES_MASTER", front.address()).both_work_in("default");
}

#[test]
fn https_to_a_plain_port() {
    let mut setup = Setup::new();
    let front = Server::front(&setup, None, "");
    setup.cluster(json!({"server": format!("https://{}", front.address())})).both_fail("not TLS");
}

#[test]
fn the_plugin_names_a_server_that_hangs_up() {
    // kubectl fails too, but only after retrying for most of a minute.
    let decoy = Server::decoy();
    let server = format!("https://{}", decoy.address());
    let outcome = Setup::new().cluster(json!({"server": server})).plugin().run();
    outcome.assert_code(1).assert_stderr("closed or reset").assert_stderr(&server);
}

#[test]
fn a_port_where_nothing_listens() {
    // Bound but not listening, so that nobody else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    Setup::new().cluster(json!({"server": format!("https://{address}")})).both_fail("refused");
    Setup::new().cluster(json!({"proxy-url": format!("http://{address}")})).both_fail("through the proxy");
}

#[test]
fn https_proxy_however_it_is_spelled() {
    for (variable, scheme) in [("HTTPS_PROXY", "http://"), ("https_proxy", "")] {
        let (mut setup, target) = far_away();
        let proxy = Server::connect_proxy(&setup, None, None);
        setup.env(variable, format!("{scheme}{}", proxy.address())).env("NO_PROXY", "a.test,,.localhost,").both_work();
        proxy.assert_always_saw(&target);
    }
}

#[test]
fn what_spares_a_server_from_the_proxy() {
    let decoy = Server::decoy();
    Setup::new().env("HTTPS_PROXY", decoy.address()).both_work();
    far_away().0.env("HTTP_PROXY", decoy.address()).env("ALL_PROXY", decoy.address()).both_work();
    for list in ["a.test, localhost ,", "*"] {
        far_away().0.env("HTTPS_PROXY", decoy.address()).env("no_proxy", list).both_work();
    }
    decoy.assert_unused();
}

#[test]
fn proxy_url_beats_the_environment_and_covers_loopback() {
    let mut setup = Setup::new();
    let (proxy, decoy) = (Server::connect_proxy(&setup, None, None), Server::decoy());
    setup.cluster(json!({"proxy-url": format!("http://{}", proxy.address())}));
    setup.env("HTTPS_PROXY", decoy.address()).env("NO_PROXY", "*").both_work();
    proxy.assert_always_saw(setup.lab.endpoint().address());
}

#[test]
fn a_proxy_with_a_password() {
    let (mut setup, target) = far_away();
    let proxy = Server::connect_proxy(&setup, None, Some("me:p@ss:word"));
    setup.env("HTTPS_PROXY", format!("http://me:p%40ss%3Aword@{}", proxy.address())).both_work();
    proxy.assert_always_saw(&target);
    let runs = setup.env("HTTPS_PROXY", format!("http://me:hunter2@{}", proxy.address())).both_fail("407");
    runs.plugin.assert_stderr("HTTPS_PROXY").assert_never_says("hunter2");
}

#[test]
fn a_tls_proxy_is_checked_against_the_clusters_authorities() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let proxy = Server::connect_proxy(&setup, Some(&tls), None);
    setup.cluster(json!({"proxy-url": format!("https://{}", proxy.address())}));
    setup.file("roots.pem", tls.ca.clone()).env("SSL_CERT_FILE", "roots.pem").both_fail("through the proxy");
    let both = base64(setup.ca() + &tls.ca);
    setup.cluster(json!({"certificate-authority-data": both})).both_work();
    proxy.assert_always_saw(setup.lab.endpoint().address());
}

#[test]
fn a_socks_proxy_gets_the_password_and_resolves_the_name() {
    let (mut setup, _) = far_away();
    let proxy = Server::socks_proxy(&setup);
    setup.cluster(json!({"proxy-url": format!("socks5://me:hunter2@{}", proxy.address())})).both_work();
    proxy.assert_always_saw(&format!("me:hunter2@{FAR_HOST}"));
}

#[test]
fn a_proxy_of_an_unknown_kind() {
    let decoy = Server::decoy();
    Setup::new().cluster(json!({"proxy-url": format!("ftp://{}", decoy.address())})).both_fail("proxy-url");
}

#[test]
fn http_proxy_is_handed_whole_requests() {
    let mut setup = Setup::new();
    let (proxy, decoy) = (Server::front(&setup, None, ""), Server::decoy());
    setup.cluster(json!({"server": format!("http://{FAR_HOST}:{}", decoy.port)}));
    setup.env("HTTP_PROXY", proxy.address()).both_work();
    proxy.assert_always_saw(FAR_HOST);
}

#[test]
fn large_replies_are_compressed_unless_that_is_turned_off() {
    for (disabled, encoding) in [(false, " gzip"), (true, "")] {
        let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
        let front = Server::front(&setup, Some(&tls), "");
        // The server compresses nothing below 128 KiB.
        let padding = json!({"metadata": {"annotations": {"padding": "x".repeat(200_000)}}});
        setup.lab.merge_patch(format!("/api/v1/namespaces/shop/configmaps/{}", setup.probe), padding);
        let server = format!("https://{FAR_HOST}:{}", front.port);
        setup.cluster(json!({"server": server, "certificate-authority-data": base64(&tls.ca)}));
        setup.cluster(json!({"disable-compression": disabled})).both_work();
        front.assert_always_saw(&format!("Bearer {}{encoding}", setup.token()));
    }
}

#[test]
fn the_plugins_parallel_requests_share_one_connection() {
    let mut setup = Setup::new();
    let relay = Server::relay(&setup);
    setup.cluster(json!({"server": format!("https://{}", relay.address())}));
    setup.plugin().run().assert_code(0);
    let requests = setup.lab.requests_of(&setup.user);
    assert!(requests.len() > 1 && requests.iter().all(|request| request.user_agent.starts_with("kubectl-unstick/")));
    assert_eq!(relay.seen(), ["connection"]);
}
