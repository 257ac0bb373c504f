//! Loopback servers that stand between a client and the lab. Whatever a client asks for, they reach only the lab.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_ENCODING, HOST};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::service::service_fn;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tower::BoxError;

use crate::certificates::ServerCertificate;
use crate::setup::{Setup, base64};
use crate::support::crypto;

trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
type Stream = BufReader<Box<dyn Duplex>>;

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn add(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }
}

/// Dropping it closes the port and every connection.
pub struct Server {
    pub port: u16,
    log: Log,
    _runtime: Runtime,
}

impl Server {
    fn start<F>(tls: Option<&ServerCertificate>, serve: impl Fn(Stream, Log) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let log = Log::default();
        let shared = (Arc::new(serve), tls.map(|tls| tls.acceptor.clone()), log.clone());
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (serve, acceptor, log) = shared.clone();
                tokio::spawn(async move {
                    let stream: Box<dyn Duplex> = match acceptor {
                        Some(acceptor) => Box::new(acceptor.accept(stream).await?),
                        None => Box::new(stream),
                    };
                    serve(BufReader::new(stream), log).await
                });
            }
        });
        Self { port, log, _runtime: runtime }
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn seen(&self) -> Vec<String> {
        self.log.0.lock().unwrap().clone()
    }

    /// Stands for a cluster or proxy that must not be used: it hangs up at once.
    pub fn decoy() -> Self {
        Self::start(None, |_, log| async move {
            log.add("connection");
            Ok(())
        })
    }

    /// Passes bytes on, and logs each connection.
    pub fn relay(setup: &Setup) -> Self {
        let lab = setup.lab.endpoint().address().to_owned();
        Self::start(None, move |stream, log| {
            log.add("connection");
            splice(stream, lab.clone())
        })
    }

    /// An HTTP proxy that wants this `user:password`, if any. It logs each tunnel's target.
    pub fn connect_proxy(setup: &Setup, tls: Option<&ServerCertificate>, login: Option<&str>) -> Self {
        let lab = setup.lab.endpoint().address().to_owned();
        let required = login.map(|login| format!(": Basic {}\r\n", base64(login))).unwrap_or_default();
        Self::start(tls, move |mut stream, log| {
            let (lab, required) = (lab.clone(), required.clone());
            async move {
                let mut head = String::new();
                while stream.read_line(&mut head).await? > "\r\n".len() {}
                if !head.contains(&required) {
                    stream
                        .write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
                        .await?;
                    return Ok(());
                }
                log.add(head.strip_prefix("CONNECT ").and_then(|rest| rest.split(' ').next()).ok_or("no CONNECT")?);
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                splice(stream, lab).await
            }
        })
    }

    /// A SOCKS5 proxy that wants a password and a host name. It logs `user:password@host`.
    pub fn socks_proxy(setup: &Setup) -> Self {
        async fn counted(stream: &mut Stream, skip: usize) -> Result<String, BoxError> {
            stream.read_exact(&mut vec![0; skip]).await?;
            let mut bytes = vec![0; stream.read_u8().await?.into()];
            stream.read_exact(&mut bytes).await?;
            Ok(String::from_utf8(bytes)?)
        }
        let lab = setup.lab.endpoint().address().to_owned();
        Self::start(None, move |mut stream, log| {
            let lab = lab.clone();
            async move {
                let _methods = counted(&mut stream, 1).await?;
                stream.write_all(&[5, 2]).await?;
                let (user, password) = (counted(&mut stream, 1).await?, counted(&mut stream, 0).await?);
                stream.write_all(&[1, 0]).await?;
                let (host, _port) = (counted(&mut stream, 4).await?, stream.read_u16().await?);
                log.add(format!("{user}:{password}@{host}"));
                stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
                splice(stream, lab).await
            }
        })
    }

    /// An HTTP/1.1 server.
    pub fn http<F>(
        tls: Option<&ServerCertificate>,
        answer: impl Fn(Request<Bytes>, Log) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        let answer = Arc::new(answer);
        Self::start(tls, move |stream, log| {
            let answer = answer.clone();
            let service = service_fn(move |request: Request<hyper::body::Incoming>| {
                let (answer, log) = (answer.clone(), log.clone());
                async move {
                    let (head, body) = request.into_parts();
                    let request = Request::from_parts(head, body.collect().await?.to_bytes());
                    Ok::<_, hyper::Error>(answer(request, log).await.map(Full::new))
                }
            });
            let connection = hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service);
            async move { Ok(connection.await?) }
        })
    }

    /// Serves the lab's API under a path prefix, as Rancher or `kubectl proxy` do, always as the set-up's user.
    ///
    /// For each read of the probe, it logs the target's host, the client's `Authorization` and the reply's encoding.
    pub fn front(setup: &Setup, tls: Option<&ServerCertificate>, prefix: &'static str) -> Self {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(setup.ca().as_bytes()).flatten());
        let trust = rustls::ClientConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let connector = hyper_rustls::HttpsConnectorBuilder::new().with_tls_config(trust).https_only().enable_http1();
        let client = Client::builder(TokioExecutor::new()).build::<_, Full<Bytes>>(connector.build());
        let shared = (client, setup.url(), format!("Bearer {}", setup.token()), setup.probe.clone());
        Self::http(tls, move |mut request, log| {
            let (client, lab, bearer, probe) = shared.clone();
            async move {
                let target = request.uri().clone();
                let Some(path) = target.path_and_query().and_then(|path| path.as_str().strip_prefix(prefix)) else {
                    return Response::builder().status(404).body(Bytes::new()).unwrap();
                };
                *request.uri_mut() = format!("{lab}{path}").parse().unwrap();
                request.headers_mut().remove(HOST).expect("HTTP/1.1 needs a Host header");
                let sent = request.headers_mut().insert(AUTHORIZATION, bearer.parse().unwrap());
                let (head, body) = client.request(request.map(Full::new)).await.unwrap().into_parts();
                if target.path().ends_with(&probe) {
                    let headers = [sent.as_ref(), head.headers.get(CONTENT_ENCODING)];
                    let headers = headers.into_iter().flatten().map(|value| value.to_str().unwrap());
                    log.add(target.host().into_iter().chain(headers).collect::<Vec<_>>().join(" "));
                }
                Response::from_parts(head, body.collect().await.unwrap().to_bytes())
            }
        })
    }

    /// It was used at least twice, so by more than one run, and always in this way.
    #[track_caller]
    pub fn assert_always_saw(&self, line: &str) {
        let seen = self.seen();
        assert!(seen.len() >= 2 && seen.iter().all(|seen| seen == line), "expected {line:?}, saw {seen:?}");
    }

    #[track_caller]
    pub fn assert_unused(&self) {
        assert_eq!(self.seen(), [""; 0]);
    }
}

async fn splice(mut client: Stream, lab: String) -> Result<(), BoxError> {
    copy_bidirectional(&mut client, &mut TcpStream::connect(lab).await?).await?;
    Ok(())
}
