//! The `oidc` auth-provider: uses the stored ID token, and refreshes it once it has expired.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, StatusCode, Uri};
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use kube::client::Body;
use serde_json::Value;
use tower::BoxError;

use super::credential::basic_authorization;
use super::dial::Dialer;
use super::environment::Environment;
use super::explain::explain;
use super::kubeconfig_schema::{AuthProvider, Secret};
use super::oidc_store::TokenStore;
use super::pem;
use super::pool::Pool;
use super::proxy::Proxy;
use super::selection::Selection;
use super::trust::Trust;
use super::url::Url;
use crate::error::{Error, Result};

/// A token with less time left might expire on its way.
const MARGIN_SECONDS: i64 = 10;
const REFRESH_DEADLINE: Duration = Duration::from_secs(30);
const LARGEST_REPLY: usize = 1 << 20;
const LOG_IN_AGAIN: &str = "Log in again with the tool that wrote this kubeconfig.";

pub(super) struct Oidc {
    provider: AuthProvider,
    store: TokenStore,
    environment: Environment,
}

impl Oidc {
    pub fn new(provider: &AuthProvider, selection: &Selection, environment: Environment) -> Result<Self> {
        if provider.name != "oidc" {
            let hint = match provider.name.as_str() {
                "gcp" => "Install gke-gcloud-auth-plugin, then run `gcloud container clusters get-credentials` again.",
                "azure" => "Install kubelogin, then run `kubelogin convert-kubeconfig`.",
                _ => "Use an exec plugin instead.",
            };
            return Err(Error::new(format!("the auth-provider {:?} is not supported", provider.name)).hint(hint));
        }
        if let Some(key) = ["idp-issuer-url", "client-id"].into_iter().find(|key| setting(provider, key).is_empty()) {
            return Err(Error::new(format!("the kubeconfig's OIDC login has no {key}")).hint(LOG_IN_AGAIN));
        }
        let store = TokenStore::new(&selection.user_file, &selection.user_name);
        Ok(Self { provider: provider.clone(), store, environment })
    }

    /// A token, and when to ask for the next.
    pub async fn id_token(&self) -> Result<(Secret, Option<Timestamp>)> {
        // kubectl may have refreshed the tokens since this process read them.
        let stored = self.store.read().unwrap_or_else(|| self.provider.clone());
        let mut token = Secret::from(setting(&stored, "id-token"));
        if use_until(&token).is_none_or(|limit| limit <= Timestamp::now()) {
            token = self.refresh(setting(&stored, "refresh-token")).await?;
        }
        let limit = use_until(&token);
        Ok((token, limit))
    }

    async fn refresh(&self, refresh_token: &str) -> Result<Secret> {
        if refresh_token.is_empty() {
            return Err(Error::new("the OIDC login has expired, and it has no refresh token").hint(LOG_IN_AGAIN));
        }
        // Many providers accept a refresh token only once, so it is not spent unless its successor can be kept.
        let _lock = self.store.reserve()?;
        let reply = tokio::time::timeout(REFRESH_DEADLINE, self.exchange(refresh_token)).await;
        let reply = reply.unwrap_or_else(|elapsed| Err(std::io::Error::from(elapsed).into())).map_err(|error| {
            Error::new(format!("cannot refresh the OIDC login: {}", explain(&*error).message))
                .hint("Check that the kubeconfig's idp-issuer-url can be reached.")
                .hint(LOG_IN_AGAIN)
        })?;
        let [id_token, refresh_token] =
            ["id_token", "refresh_token"].map(|key| reply[key].as_str().filter(|token| !token.is_empty()));
        self.store.save(&[("id-token", id_token), ("refresh-token", refresh_token)])?;
        id_token.map(Secret::from).ok_or_else(|| Error::new("the OIDC provider sent no ID token").hint(LOG_IN_AGAIN))
    }

    async fn exchange(&self, refresh_token: &str) -> Result<Value, BoxError> {
        let issuer = setting(&self.provider, "idp-issuer-url").trim_end_matches('/');
        let discovery = Request::get(format!("{issuer}/.well-known/openid-configuration")).body(Body::empty())?;
        let (status, metadata) = self.fetch(discovery).await?;
        let endpoint = metadata["token_endpoint"].as_str();
        let endpoint = endpoint.ok_or_else(|| format!("the provider names no token endpoint ({status})"))?;

        // Providers take the client's name and secret in a header or in the form, and do not say which.
        let (mut status, mut reply) = self.fetch(self.token_request(endpoint, refresh_token, true)?).await?;
        if !status.is_success() {
            (status, reply) = self.fetch(self.token_request(endpoint, refresh_token, false)?).await?;
        }
        match reply["error"].as_str() {
            Some("invalid_grant") => Err("the refresh token has expired or was revoked".into()),
            _ if !status.is_success() => Err(format!("the provider answered {status}").into()),
            _ => Ok(reply),
        }
    }

    fn token_request(&self, endpoint: &str, refresh_token: &str, in_header: bool) -> Result<Request<Body>, BoxError> {
        let [id, secret] = ["client-id", "client-secret"].map(|key| setting(&self.provider, key));
        let mut request = Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "refresh_token").append_pair("refresh_token", refresh_token);
        if in_header {
            let [id, secret] =
                [id, secret].map(|text| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes())));
            request = request.header(AUTHORIZATION, basic_authorization(&id, &Secret(secret))?);
        } else {
            form.extend_pairs([("client_id", id), ("client_secret", secret)].iter().filter(|pair| !pair.1.is_empty()));
        }
        Ok(request.body(form.finish().into_bytes().into())?)
    }

    async fn fetch(&self, request: Request<Body>) -> Result<(StatusCode, Value), BoxError> {
        let response = self.pool_for(request.uri())?.send(request, None).await?;
        let status = response.status();
        let body = Limited::new(response.into_body(), LARGEST_REPLY).collect().await?.to_bytes();
        Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
    }

    fn pool_for(&self, uri: &Uri) -> Result<Pool, BoxError> {
        let url = Url::parse(&uri.to_string()).ok_or("the provider's address is not a valid URL")?;
        if !url.is_https() {
            return Err(format!("the provider's address {url} is not https, so no token is sent there").into());
        }
        let [file, data] =
            ["idp-certificate-authority", "idp-certificate-authority-data"].map(|key| setting(&self.provider, key));
        let file = if data.is_empty() { file } else { "" };
        let authorities = pem::load("idp-certificate-authority", file.as_ref(), data)?;
        let proxy = Proxy::choose(&url, "", &self.environment)?;
        Ok(Pool::new(Dialer::new(url, proxy, &authorities.map_or(Trust::SystemRoots, Trust::Authorities), "")?))
    }
}

fn setting<'a>(provider: &'a AuthProvider, key: &str) -> &'a str {
    provider.config.get(key).and_then(Option::as_deref).unwrap_or_default()
}

/// Shortly before the expiry that a JWT states.
fn use_until(token: &Secret) -> Option<Timestamp> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.0.split('.').nth(1)?).ok()?;
    let expiry = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    Timestamp::from_second((expiry as i64).saturating_sub(MARGIN_SECONDS).min(Timestamp::MAX.as_second())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_tokens_expiry() {
        let jwt = |claims: &str| Secret(format!("head.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(claims)));
        assert_eq!(use_until(&jwt(r#"{"exp": 1010}"#)), Timestamp::from_second(1000).ok());
        assert!(use_until(&jwt(r#"{"exp": 253402300799}"#)) > Some(Timestamp::now()));
        for token in [jwt("[]"), jwt(r#"{"exp": -1e99}"#), jwt(r#"{"exp": "soon"}"#), "opaque".into()] {
            assert_eq!(use_until(&token), None);
        }
    }
}
