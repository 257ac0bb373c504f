//! The `oidc` auth-provider, against a stub of an identity provider.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::Response;
use serde_json::{Value, json};

use crate::certificates::ServerCertificate;
use crate::servers::Server;
use crate::setup::{SHOP, Setup, base64};

/// Trades the refresh token `first` for this ID token and the refresh token `second`. Logs each trade.
fn provider(tls: &ServerCertificate, id_token: &str) -> Server {
    let id_token = id_token.to_owned();
    Server::http(Some(tls), move |request, log| {
        let form = String::from_utf8_lossy(request.body());
        let has = |field| form.split('&').any(|sent| sent == field);
        let (status, reply) = if request.uri() == "/realm/.well-known/openid-configuration" {
            (200, json!({"token_endpoint": format!("https://{}/token", request.headers()["host"].to_str().unwrap())}))
        } else if ["grant_type=refresh_token", "refresh_token=first", "client_secret=s%26t"].into_iter().all(has) {
            log.add("refresh");
            (200, json!({"access_token": "unused", "id_token": id_token, "refresh_token": "second"}))
        } else {
            (400, json!({"error": "invalid_grant"}))
        };
        let response = Response::builder().status(status).header("content-type", "application/json");
        std::future::ready(response.body(reply.to_string().into()).unwrap())
    })
}

fn login(provider: &Server, tls: &ServerCertificate, id_token: &str, refresh_token: &str) -> Value {
    json!({"auth-provider": {"name": "oidc", "config": {
        "idp-issuer-url": format!("https://{}/realm", provider.address()),
        "idp-certificate-authority-data": base64(&tls.ca),
        "client-id": "kubernetes", "client-secret": "s&t", "id-token": id_token, "refresh-token": refresh_token,
    }}})
}

fn expired_token() -> String {
    format!("e30.{}.e30", BASE64_URL_SAFE_NO_PAD.encode(r#"{"exp": 1000}"#))
}

#[test]
fn a_valid_token_is_used_and_the_file_is_left_alone() {
    let (mut setup, tls, decoy) = (Setup::new(), ServerCertificate::new(), Server::decoy());
    let account = setup.service_account();
    let runs = setup.login(login(&decoy, &tls, &account.token, "first")).both_reach(&account.name, SHOP);
    assert_eq!(runs.files("conf/main"), [setup.yaml(), setup.yaml()]);
    decoy.assert_unused();
}

#[test]
fn an_expired_token_is_refreshed_and_saved_for_kubectl() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let account = setup.service_account();
    let provider = provider(&tls, &account.token);
    // Names that YAML 1.1, which kubectl reads, would take for a boolean or a number if they lost their quotes.
    for name in ["on", "y", "0123", "1_000", "1e3", "0x1f"] {
        setup.define("context", name, json!({"cluster": "lab"}));
    }
    setup.login(login(&provider, &tls, &expired_token(), "first"));
    let as_json = setup.config.to_string();
    let saved = setup.file("conf/main", as_json).both_reach(&account.name, SHOP).files("conf/main");
    let [by_kubectl, by_plugin] = saved.each_ref().map(|yaml| serde_saphyr::from_str::<Value>(yaml).unwrap());
    assert_eq!(by_plugin["users"], by_kubectl["users"]);
    assert_eq!(by_plugin["users"][0]["user"], login(&provider, &tls, &account.token, "second"));

    setup.file("conf/main", saved[1].clone()).both_reach(&account.name, SHOP);
    assert_eq!(provider.seen(), ["refresh"; 2]);
}

#[test]
fn a_revoked_refresh_token() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let provider = provider(&tls, "unused");
    let runs = setup.login(login(&provider, &tls, &expired_token(), "hunter2")).both_fail("Log in again");
    runs.plugin.assert_stderr("revoked").assert_never_says("hunter2");
    assert_eq!(runs.files("conf/main")[1], setup.yaml());
}

#[test]
fn the_plugin_spends_no_refresh_token_that_it_could_not_replace() {
    let (mut setup, tls) = (Setup::new(), ServerCertificate::new());
    let provider = provider(&tls, "unused");
    setup.login(login(&provider, &tls, &expired_token(), "first")).file("conf/main.lock", "");
    setup.plugin().run().assert_code(1).assert_stderr("could not be saved");
    provider.assert_unused();
}

#[test]
fn a_provider_that_kubectl_has_dropped() {
    Setup::new().login(json!({"auth-provider": {"name": "azure"}})).both_fail("kubelogin");
}

#[test]
fn no_refresh_token_goes_to_a_plain_http_endpoint() {
    let (mut setup, tls, decoy) = (Setup::new(), ServerCertificate::new(), Server::decoy());
    let reply = json!({"token_endpoint": format!("http://{}/token", decoy.address())}).to_string();
    let provider = Server::http(Some(&tls), move |_, _| std::future::ready(Response::new(reply.clone().into())));
    setup.login(login(&provider, &tls, &expired_token(), "first"));
    setup.plugin().run().assert_code(1).assert_stderr("is not https");
    decoy.assert_unused();
}
