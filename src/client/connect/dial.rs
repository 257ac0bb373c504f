//! Opens one connection to a server: TCP, then any proxy, then TLS.

use std::sync::Arc;
use std::time::Duration;

use http::HeaderValue;
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::ClientConfig;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::ServerName;
use rustls::sign::SingleCertAndKey;
use tokio_rustls::TlsConnector;
use tower::{BoxError, ServiceExt};

use super::explain::{explain, explain_proxy};
use super::pem::Identity;
use super::proxy::Proxy;
use super::trust::{Trust, crypto_provider};
use super::url::Url;
use super::wire::Stream;
use crate::error::{Error, Result};

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const HTTP2: &[u8] = b"h2";

pub(super) struct Dialed {
    pub stream: Stream,
    pub is_http2: bool,
}

pub(super) struct Dialer {
    server: Url,
    proxy: Option<Proxy>,
    /// Absent where nothing on the way speaks TLS, which spares loading the system's roots.
    verifier: Option<Arc<dyn ServerCertVerifier>>,
    expected_name: Option<ServerName<'static>>,
}

impl Dialer {
    pub fn new(server: Url, proxy: Option<Proxy>, trust: &Trust, tls_server_name: &str) -> Result<Self> {
        let verifier = if server.is_https() {
            Some(trust.verifier()?)
        } else if proxy.as_ref().is_some_and(|proxy| proxy.url.is_https()) {
            Some(Trust::SystemRoots.verifier()?)
        } else {
            None
        };
        let expected_name = Some(tls_server_name).filter(|name| !name.is_empty()).map(|name| {
            ServerName::try_from(name.to_owned()).map_err(|_| {
                Error::new(format!("the TLS server name {name:?} is not a host name or IP address"))
                    .hint("Give the name alone, without a scheme or port.")
            })
        });
        Ok(Self { server, proxy, verifier, expected_name: expected_name.transpose()? })
    }

    /// The proxy that is handed whole requests. Plain HTTP is not tunnelled, as many proxies would refuse that.
    fn forwarder(&self) -> Option<&Proxy> {
        self.proxy.as_ref().filter(|proxy| !proxy.is_socks() && !self.server.is_https())
    }

    pub fn is_forwarded(&self) -> bool {
        self.forwarder().is_some()
    }

    pub fn forwarder_authorization(&self) -> Option<HeaderValue> {
        self.forwarder()?.authorization()
    }

    pub async fn dial(&self, identity: Option<Identity>) -> Result<Dialed> {
        let deadline = tokio::time::Instant::now() + CONNECT_DEADLINE;
        let stream = match &self.proxy {
            None => before(deadline, tcp(&self.server)).await.map_err(|error| explain(&*error))?,
            Some(proxy) => before(deadline, self.through(proxy, identity.clone()))
                .await
                .map_err(|error| explain_proxy(proxy, &*error))?,
        };
        let secured = self.secure(stream, &self.server, identity, &[HTTP2, b"http/1.1"]);
        before(deadline, secured).await.map_err(|error| explain(&*error))
    }

    async fn through(&self, proxy: &Proxy, identity: Option<Identity>) -> Result<Stream, BoxError> {
        // Like kubectl, this checks an HTTPS proxy by the cluster's TLS settings.
        let stream = self.secure(tcp(&proxy.url).await?, &proxy.url, identity, &[]).await?.stream;
        if self.is_forwarded() { Ok(stream) } else { proxy.tunnel(stream, &self.server).await }
    }

    /// Adds TLS if the peer's URL asks for it.
    async fn secure(
        &self,
        stream: Stream,
        peer: &Url,
        identity: Option<Identity>,
        protocols: &[&[u8]],
    ) -> Result<Dialed, BoxError> {
        if !peer.is_https() {
            return Ok(Dialed { stream, is_http2: false });
        }
        let builder = ClientConfig::builder_with_provider(crypto_provider().into())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(self.verifier.clone().ok_or("TLS is not set up")?);
        let mut config = match identity {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = protocols.iter().map(|protocol| protocol.to_vec()).collect();
        let name = self.expected_name.clone().map_or_else(|| peer.host().to_owned().try_into(), Ok)?;
        let stream = TlsConnector::from(Arc::new(config)).connect(name, stream).await?;
        Ok(Dialed { is_http2: stream.get_ref().1.alpn_protocol() == Some(HTTP2), stream: Box::new(stream) })
    }
}

async fn tcp(peer: &Url) -> Result<Stream, BoxError> {
    let mut connector = HttpConnector::new();
    // Nagle's algorithm would hold the first request back for about 40 ms.
    connector.set_nodelay(true);
    let stream = connector.oneshot(format!("http://{}", peer.host_and_port()).parse()?).await?;
    Ok(Box::new(stream.into_inner()))
}

async fn before<T>(
    deadline: tokio::time::Instant,
    step: impl Future<Output = Result<T, BoxError>>,
) -> Result<T, BoxError> {
    tokio::time::timeout_at(deadline, step).await.map_err(std::io::Error::from)?
}
