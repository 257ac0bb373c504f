//! Chooses the proxy for a server, and opens a tunnel through it.

use futures::FutureExt;
use http::header::{HOST, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Request, StatusCode, Uri};
use hyper_util::client::legacy::connect::proxy::SocksV5;
use hyper_util::rt::TokioIo;
use kube::client::Body;
use tower::{BoxError, ServiceExt};

use super::credential::basic_authorization;
use super::environment::Environment;
use super::no_proxy;
use super::url::Url;
use super::wire::{Stream, user_agent};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Proxy {
    pub url: Url,
    /// The setting that named it, for messages.
    pub setting: &'static str,
}

impl Proxy {
    /// The kubeconfig's `proxy-url` always applies. The environment's proxy spares loopback and `NO_PROXY`.
    pub fn choose(server: &Url, proxy_url: &str, environment: &Environment) -> Result<Option<Self>> {
        let first_set =
            |names: [&'static str; 2]| names.into_iter().find_map(|name| Some((name, environment.text(name)?)));
        let is_exempt = server.is_loopback()
            || first_set(["NO_PROXY", "no_proxy"]).is_some_and(|(_, list)| no_proxy::exempts(&list, server));
        let chosen = if !proxy_url.is_empty() {
            Some(("the kubeconfig's proxy-url", proxy_url.to_owned()))
        } else if is_exempt {
            None
        } else if server.is_https() {
            first_set(["HTTPS_PROXY", "https_proxy"])
        } else {
            first_set(["HTTP_PROXY", "http_proxy"])
        };
        let Some((setting, text)) = chosen else { return Ok(None) };
        match Url::parse(&text).filter(|url| matches!(url.scheme.as_str(), "http" | "https" | "socks5" | "socks5h")) {
            Some(url) => Ok(Some(Self { url, setting })),
            None => Err(Error::new(format!("{setting} is not a valid proxy address")).hint(
                "Write it as http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT, and percent-encode any password.",
            )),
        }
    }

    pub fn is_socks(&self) -> bool {
        self.url.scheme.starts_with("socks")
    }

    pub fn authorization(&self) -> Option<HeaderValue> {
        self.url.login.as_ref().and_then(|(name, password)| basic_authorization(name, password).ok())
    }

    /// Turns a connection to the proxy into one to the server. The proxy resolves the server's name.
    pub async fn tunnel(&self, stream: Stream, server: &Url) -> Result<Stream, BoxError> {
        if self.is_socks() { self.socks_tunnel(stream, server).await } else { self.http_tunnel(stream, server).await }
    }

    async fn socks_tunnel(&self, stream: Stream, server: &Url) -> Result<Stream, BoxError> {
        let mut stream = Some(TokioIo::new(stream));
        let connected =
            tower::service_fn(move |_| std::future::ready(stream.take().ok_or(std::io::ErrorKind::NotConnected)));
        let mut socks = SocksV5::new(Uri::default(), connected);
        if let Some((name, password)) = &self.url.login {
            socks = socks.with_auth(name.clone(), password.0.clone());
        }
        // Boxed, or the compiler cannot prove the future to be `Send`.
        let handshake = socks.oneshot(server.host_and_port().parse()?).boxed();
        Ok(handshake.await?.into_inner())
    }

    async fn http_tunnel(&self, stream: Stream, server: &Url) -> Result<Stream, BoxError> {
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection.with_upgrades());
        let target = server.host_and_port();
        let mut request = Request::connect(&target).header(HOST, &target).header(USER_AGENT, user_agent());
        if let Some(authorization) = self.authorization() {
            request = request.header(PROXY_AUTHORIZATION, authorization);
        }
        let response = sender.send_request(request.body(Body::empty())?).await?;
        match response.status() {
            StatusCode::OK => Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?))),
            status => Err(format!("it answered {status}").into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(server: &str, proxy_url: &str, variables: &[(&'static str, &str)]) -> Result<Option<String>> {
        let proxy = Proxy::choose(&Url::parse(server).unwrap(), proxy_url, &Environment::with(variables))?;
        Ok(proxy.map(|proxy| proxy.url.to_string()))
    }

    #[test]
    fn each_scheme_has_its_variable_and_loopback_has_none() {
        let variables = [("HTTPS_PROXY", ""), ("https_proxy", "secure.test:1"), ("HTTP_PROXY", "http://plain.test")];
        assert_eq!(chosen("https://a.test", "", &variables), Ok(Some("http://secure.test:1".into())));
        assert_eq!(chosen("http://a.test", "", &variables), Ok(Some("http://plain.test".into())));
        for server in ["https://localhost:6443", "https://127.0.0.2", "https://[::1]"] {
            assert_eq!(chosen(server, "", &variables), Ok(None));
        }
    }

    #[test]
    fn no_proxy_spares_a_server_from_the_environment_only() {
        let variables = [("HTTPS_PROXY", "not a url"), ("no_proxy", "a.test,")];
        assert_eq!(chosen("https://a.test", "", &variables), Ok(None));
        assert_eq!(chosen("https://a.test", "socks5://p.test", &variables), Ok(Some("socks5://p.test".into())));
    }

    #[test]
    fn a_bad_address_is_named_by_its_setting_and_not_quoted() {
        let error = chosen("https://a.test", "", &[("HTTPS_PROXY", "ftp://me:hunter2@p.test")]).unwrap_err();
        assert_eq!(error.message, "HTTPS_PROXY is not a valid proxy address");
    }
}
