//! A proxy in front of the real API server that misbehaves on request.
//!
//! It speaks TLS, since clients send no token without it, and only HTTP/1.1, so that a fault hits one request.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use http::{HeaderMap, Request, Response};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::fixtures::unique;
use super::lab::Lab;
use super::net::{BoxError, Callbacks, Endpoint, HttpsClient, Listener, loopback_tls};

#[derive(Clone, Debug)]
pub struct ProxiedRequest {
    pub method: String,
    /// The path and the query.
    pub uri: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl ProxiedRequest {
    pub fn path(&self) -> &str {
        self.uri.split('?').next().unwrap()
    }

    /// Whether it is meant to change something: no read, dry run, access review or Event.
    pub fn is_write(&self) -> bool {
        let dry_run = self.uri.contains("dryRun=All") || self.body.contains(r#""dryRun":["All"]"#);
        self.method != "GET" && !dry_run && !self.path().ends_with("reviews") && !self.path().ends_with("/events")
    }
}

/// What to do with a request. Code that must run before it is forwarded goes in the closure that chooses.
pub enum Fault {
    /// Forward it, and stream the reply.
    Pass,
    /// Answer without forwarding.
    Reply { code: u16, headers: Vec<(String, String)>, body: String },
    /// Never answer.
    Hang,
    /// Reset the connection without forwarding.
    Reset,
    /// Forward it, and close the connection halfway through the reply.
    Truncate,
    /// Answer with a JSON list that never ends.
    Endless,
    /// Forward it, then reset the connection in place of the reply.
    LoseReply,
    /// Forward it, run this, then reply.
    After(Box<dyn FnOnce() + Send>),
    /// Forward it, and edit the JSON reply.
    Rewrite(Box<dyn FnOnce(&mut Value) + Send>),
}

impl Fault {
    /// A failure as the API server words it: `Fault::status(410, "Expired", "too old")`.
    pub fn status(code: u16, reason: &str, message: &str) -> Fault {
        let status = json!({
            "apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message,
        });
        Fault::Reply { code, headers: Vec::new(), body: status.to_string() }.header("content-type", "application/json")
    }

    pub fn text(code: u16, body: &str) -> Fault {
        Fault::Reply { code, headers: Vec::new(), body: body.into() }.header("content-type", "text/plain")
    }

    /// Adds a header to a `Reply`.
    pub fn header(mut self, name: &str, value: &str) -> Fault {
        let Fault::Reply { headers, .. } = &mut self else { panic!("only a reply has headers") };
        headers.push((name.into(), value.into()));
        self
    }

    pub fn after(action: impl FnOnce() + Send + 'static) -> Fault {
        Fault::After(Box::new(action))
    }

    pub fn rewrite(edit: impl FnOnce(&mut Value) + Send + 'static) -> Fault {
        Fault::Rewrite(Box::new(edit))
    }
}

pub struct FaultProxy {
    endpoint: Endpoint,
    relay: Arc<Relay>,
    _listener: Listener,
    lab: Lab,
}

type Choose = dyn FnMut(&ProxiedRequest) -> Fault + Send;
type Body = UnsyncBoxBody<Bytes, BoxError>;

struct Relay {
    choose: Mutex<Box<Choose>>,
    requests: Mutex<Vec<ProxiedRequest>>,
    callbacks: Callbacks,
    client: HttpsClient,
    upstream: String,
}

impl Lab {
    /// `choose` sees one request at a time. It may block, and may use a clone of the lab.
    pub fn fault_proxy(&self, choose: impl FnMut(&ProxiedRequest) -> Fault + Send + 'static) -> FaultProxy {
        let (tls, ca_pem) = loopback_tls();
        let relay = Arc::new(Relay {
            choose: Mutex::new(Box::new(choose)),
            requests: Mutex::default(),
            callbacks: Callbacks::default(),
            client: self.state.client.clone(),
            upstream: self.endpoint().url.clone(),
        });
        let shared = relay.clone();
        let listener = Listener::start(move |stream| {
            let (tls, relay) = (tls.clone(), shared.clone());
            async move {
                let stream = stream.into_std()?;
                let socket = stream.try_clone()?;
                let stream = tls.accept(TcpStream::from_std(stream)?).await?;
                let service = service_fn(|request| relay.clone().handle(request, &socket));
                Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
            }
        });
        let endpoint = Endpoint { url: format!("https://127.0.0.1:{}", listener.port), ca_pem };
        FaultProxy { endpoint, relay, _listener: listener, lab: self.clone() }
    }
}

impl FaultProxy {
    /// For `Invocation::via`. Once the proxy is dropped, connections to it are refused.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Writes a kubeconfig that leads through the proxy, for a new user who may do everything.
    pub fn kubeconfig(&self) -> PathBuf {
        let path = self.lab.file(&unique("proxy.kubeconfig"));
        std::fs::write(&path, self.lab.privileged_user().kubeconfig(&self.endpoint).to_string()).unwrap();
        path
    }

    pub fn requests(&self) -> Vec<ProxiedRequest> {
        self.relay.requests.lock().unwrap().clone()
    }
}

impl Drop for FaultProxy {
    fn drop(&mut self) {
        self.relay.callbacks.assert_none_panicked();
    }
}

impl Relay {
    async fn handle(
        self: Arc<Self>,
        request: Request<Incoming>,
        socket: &std::net::TcpStream,
    ) -> Result<Response<Body>, BoxError> {
        let (head, body) = request.into_parts();
        let request = ProxiedRequest {
            method: head.method.to_string(),
            uri: head.uri.to_string(),
            headers: head.headers,
            body: String::from_utf8(body.collect().await?.to_bytes().into())?,
        };
        self.requests.lock().unwrap().push(request.clone());
        let (relay, seen) = (self.clone(), request.clone());
        match self.callbacks.run(move || relay.choose.lock().unwrap()(&seen)).await? {
            Fault::Pass => Ok(self.forward(request).await?.map(|body| body.map_err(BoxError::from).boxed_unsync())),
            Fault::Reply { code, headers, body } => {
                let reply = headers.iter().fold(Response::builder(), |reply, (name, value)| reply.header(name, value));
                Ok(reply.status(code).body(whole(body))?)
            }
            Fault::Hang => std::future::pending().await,
            Fault::Reset => reset(socket),
            Fault::Truncate => {
                let (mut head, body) = self.fetch(request).await?.into_parts();
                head.headers.insert("content-length", body.len().into());
                // The pause lets the first half be flushed before the error closes the connection.
                let cut = stream::once(async {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    Err(io::Error::other("truncated on purpose"))
                });
                Ok(Response::from_parts(head, streamed(stream::iter([Ok(body.slice(..body.len() / 2))]).chain(cut))))
            }
            Fault::Endless => {
                let item = Bytes::from(format!(r#"{{"padding":"{}"}},"#, "x".repeat(64 * 1024)));
                let chunks = stream::iter([Bytes::from(r#"{"items":["#)]).chain(stream::repeat(item));
                Ok(Response::builder().header("content-type", "application/json").body(streamed(chunks.map(Ok)))?)
            }
            Fault::LoseReply => {
                self.fetch(request).await?;
                reset(socket)
            }
            Fault::After(action) => {
                let reply = self.forward(request).await?;
                self.callbacks.run(action).await?;
                Ok(reply.map(|body| body.map_err(BoxError::from).boxed_unsync()))
            }
            Fault::Rewrite(edit) => {
                let (head, body) = self.fetch(request).await?.into_parts();
                let edited = self.callbacks.run(move || {
                    let mut reply = serde_json::from_slice(&body).unwrap();
                    edit(&mut reply);
                    reply.to_string()
                });
                Ok(Response::from_parts(head, whole(edited.await?)))
            }
        }
    }

    async fn forward(&self, request: ProxiedRequest) -> Result<Response<Incoming>, BoxError> {
        let mut outgoing = Request::builder()
            .method(request.method.as_str())
            .uri(format!("{}{}", self.upstream, request.uri))
            .body(request.body.into())?;
        *outgoing.headers_mut() = request.headers;
        for name in ["host", "accept-encoding", "transfer-encoding"] {
            outgoing.headers_mut().remove(name);
        }
        let mut reply = self.client.request(outgoing).await?;
        for name in ["content-length", "transfer-encoding"] {
            reply.headers_mut().remove(name);
        }
        Ok(reply)
    }

    async fn fetch(&self, request: ProxiedRequest) -> Result<Response<Bytes>, BoxError> {
        let (head, body) = self.forward(request).await?.into_parts();
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }
}

/// The error makes hyper close the socket, and without lingering that is a reset.
fn reset(socket: &std::net::TcpStream) -> Result<Response<Body>, BoxError> {
    TcpStream::from_std(socket.try_clone()?)?.set_zero_linger()?;
    Err("reset on purpose".into())
}

fn whole(body: String) -> Body {
    Full::from(body).map_err(BoxError::from).boxed_unsync()
}

fn streamed(chunks: impl Stream<Item = io::Result<Bytes>> + Send + 'static) -> Body {
    StreamBody::new(chunks.map_ok(Frame::data).map_err(BoxError::from)).boxed_unsync()
}
