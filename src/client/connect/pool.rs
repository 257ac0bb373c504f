//! Sends requests over as few connections as the server allows: one with HTTP/2, one for each in flight with HTTP/1.1.
//!
//! hyper-util's pool does not fit: it dials once for every request that starts before the first handshake has ended.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use http::header::{HOST, PROXY_AUTHORIZATION, USER_AGENT};
use http::{Request, Response, Uri};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::client::Body;
use tower::BoxError;

use super::dial::{Dialed, Dialer};
use super::explain::explain;
use super::pem::Identity;
use super::wire::user_agent;
use crate::error::Result;

/// Load balancers drop idle connections without a word, and a write sent into one has an unknown outcome.
const LONGEST_IDLE: Duration = Duration::from_secs(20);
/// How often an HTTP/2 connection is asked for a sign of life, and how long it has to give one.
const PING: Duration = Duration::from_secs(15);
/// Large enough that a long list never waits for a window update.
const STREAM_WINDOW: u32 = 8 << 20;
const CONNECTION_WINDOW: u32 = 64 << 20;

pub(super) struct Pool {
    dialer: Arc<Dialer>,
    current: Mutex<Option<Generation>>,
}

/// The connections made with one client certificate since the last pause or failure.
struct Generation {
    /// The first connection, which shows the server's protocol. Requests that start together all wait for it.
    link: Shared<BoxFuture<'static, Result<Link>>>,
    identity: Option<Identity>,
    last_used: Instant,
}

#[derive(Clone)]
enum Link {
    Http2(http2::SendRequest<Body>),
    /// The connections that no request holds. One may still be delivering a body.
    Http1(Arc<Mutex<Vec<http1::SendRequest<Body>>>>),
}

impl Pool {
    pub fn new(dialer: Dialer) -> Self {
        Self { dialer: Arc::new(dialer), current: Mutex::default() }
    }

    /// Sends a request that has an absolute URI. It is sent again only if it never left this process.
    pub async fn send(
        &self,
        mut request: Request<Body>,
        identity: Option<Identity>,
    ) -> Result<Response<Incoming>, BoxError> {
        request.headers_mut().insert(USER_AGENT, user_agent().try_into()?);
        let mut attempts_left = 2;
        loop {
            let uri = request.uri().clone();
            let outcome = match self.link(&identity).await? {
                Link::Http2(mut sender) => sender.try_send_request(request).await,
                Link::Http1(spare) => {
                    let mut sender = match take_ready(&spare) {
                        Some(sender) => sender,
                        None => start_http1(self.dialer.dial(identity.clone()).await?).await?,
                    };
                    self.address_for_http1(&mut request)?;
                    let outcome = sender.try_send_request(request).await;
                    lock(&spare).push(sender);
                    outcome
                }
            };
            let mut error = match outcome {
                Ok(response) => return Ok(response),
                Err(error) => error,
            };
            request = error.take_message().filter(|_| attempts_left > 0).ok_or_else(|| error.into_error())?;
            *request.uri_mut() = uri;
            attempts_left -= 1;
        }
    }

    fn link(&self, identity: &Option<Identity>) -> Shared<BoxFuture<'static, Result<Link>>> {
        let mut current = lock(&self.current);
        let generation = current.take().filter(|generation| generation.serves(identity));
        let generation = current.insert(generation.unwrap_or_else(|| Generation {
            link: open(self.dialer.clone(), identity.clone()).boxed().shared(),
            identity: identity.clone(),
            last_used: Instant::now(),
        }));
        generation.last_used = Instant::now();
        generation.link.clone()
    }

    fn address_for_http1(&self, request: &mut Request<Body>) -> Result<(), BoxError> {
        let host = request.uri().authority().ok_or("the request names no host")?.as_str().parse()?;
        request.headers_mut().insert(HOST, host);
        if let Some(authorization) = self.dialer.forwarder_authorization() {
            request.headers_mut().insert(PROXY_AUTHORIZATION, authorization);
        }
        if !self.dialer.is_forwarded() {
            *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
        }
        Ok(())
    }
}

impl Generation {
    fn serves(&self, identity: &Option<Identity>) -> bool {
        let is_alive = match self.link.peek() {
            None | Some(Ok(Link::Http1(_))) => true,
            Some(Ok(Link::Http2(sender))) => !sender.is_closed(),
            Some(Err(_)) => false,
        };
        let same_identity = self.identity.as_ref().map(Arc::as_ptr) == identity.as_ref().map(Arc::as_ptr);
        is_alive && same_identity && self.last_used.elapsed() < LONGEST_IDLE
    }
}

async fn open(dialer: Arc<Dialer>, identity: Option<Identity>) -> Result<Link> {
    let dialed = dialer.dial(identity).await?;
    if !dialed.is_http2 {
        return Ok(Link::Http1(Arc::new(Mutex::new(vec![start_http1(dialed).await?]))));
    }
    let (sender, connection) = http2::Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        // The default of 16 KiB is soon filled by warnings, which are headers.
        .max_header_list_size(1 << 20)
        .keep_alive_interval(PING)
        .keep_alive_timeout(PING)
        .keep_alive_while_idle(true)
        .handshake(TokioIo::new(dialed.stream))
        .await
        .map_err(|error| explain(&error))?;
    tokio::spawn(connection);
    Ok(Link::Http2(sender))
}

async fn start_http1(dialed: Dialed) -> Result<http1::SendRequest<Body>> {
    let (mut sender, connection) =
        http1::handshake(TokioIo::new(dialed.stream)).await.map_err(|error| explain(&error))?;
    tokio::spawn(connection);
    sender.ready().await.map_err(|error| explain(&error))?;
    Ok(sender)
}

fn take_ready(spare: &Mutex<Vec<http1::SendRequest<Body>>>) -> Option<http1::SendRequest<Body>> {
    let mut spare = lock(spare);
    spare.retain(|sender| !sender.is_closed());
    let index = spare.iter().position(http1::SendRequest::is_ready)?;
    Some(spare.swap_remove(index))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
