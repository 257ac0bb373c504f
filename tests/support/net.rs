//! The plumbing under the lab's clients and loopback servers.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::Response;
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

pub static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());

pub type HttpsClient = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Where a TLS server listens, and what verifies it.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub url: String,
    pub ca_pem: String,
}

impl Endpoint {
    pub fn ca_base64(&self) -> String {
        BASE64_STANDARD.encode(&self.ca_pem)
    }

    /// `127.0.0.1:PORT`
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("https://")
    }
}

// rustls deprecates ring for having no post-quantum key exchange, which loopback tests do not need.
#[allow(deprecated)]
pub fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

pub fn https_client(ca_pem: &str) -> HttpsClient {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(ca_pem.as_bytes()).map(Result::unwrap));
    let tls = rustls::ClientConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_only().enable_http1().wrap_connector(tcp);
    Client::builder(TokioExecutor::new()).build(connector)
}

/// A TLS identity for 127.0.0.1, and the CA that signed it.
pub fn loopback_tls() -> (TlsAcceptor, String) {
    tls_for("127.0.0.1")
}

pub fn tls_for(host: &str) -> (TlsAcceptor, String) {
    let mut ca = rcgen::CertificateParams::default();
    ca.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    ca.distinguished_name.push(rcgen::DnType::CommonName, "lab-stub-ca");
    let ca = rcgen::CertifiedIssuer::self_signed(ca, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let leaf = rcgen::CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, &ca).unwrap();
    (acceptor(&leaf, &key), ca.pem())
}

/// Serves TLS with this certificate, and asks for none from the client.
pub fn acceptor(leaf: &rcgen::Certificate, key: &rcgen::KeyPair) -> TlsAcceptor {
    let config = rustls::ServerConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![leaf.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())
        .unwrap();
    Arc::new(config).into()
}

/// Accepts connections on a free loopback port. Dropping it closes the port and every connection.
pub struct Listener {
    pub port: u16,
    task: JoinHandle<()>,
}

impl Listener {
    pub fn start<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> Listener
    where
        F: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        let socket = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = socket.local_addr().unwrap().port();
        let task = RUNTIME.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = socket.accept().await {
                let _ = stream.set_nodelay(true);
                connections.spawn(serve(stream));
            }
        });
        Listener { port, task }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
        let _ = RUNTIME.block_on(&mut self.task);
    }
}

/// Runs a test's closures for a server. They may block, and a panic in one fails the test in the end.
#[derive(Clone, Default)]
pub struct Callbacks {
    panic: Arc<Mutex<Option<String>>>,
}

impl Callbacks {
    pub async fn run<T: Send + 'static>(&self, closure: impl FnOnce() -> T + Send + 'static) -> Result<T, BoxError> {
        tokio::task::spawn_blocking(closure).await.map_err(|error| {
            self.panic.lock().unwrap().get_or_insert(error.to_string());
            error.into()
        })
    }

    pub fn assert_none_panicked(&self) {
        let panic = self.panic.lock().unwrap().take();
        if let Some(message) = panic.filter(|_| !std::thread::panicking()) {
            panic!("a server's closure failed: {message}");
        }
    }
}

/// Serves a folder over plain HTTP.
pub struct FileServer {
    pub url: String,
    _listener: Listener,
}

impl FileServer {
    pub fn start(root: impl Into<PathBuf>) -> FileServer {
        let root = root.into();
        let listener = Listener::start(move |stream| {
            let root = root.clone();
            let service = service_fn(move |request| {
                let file = std::fs::read(root.join(request.uri().path().trim_start_matches('/')));
                let status = if file.is_ok() { 200 } else { 404 };
                std::future::ready(
                    Response::builder().status(status).body(Full::<Bytes>::from(file.unwrap_or_default())),
                )
            });
            async move { Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?) }
        });
        FileServer { url: format!("http://127.0.0.1:{}", listener.port), _listener: listener }
    }
}
