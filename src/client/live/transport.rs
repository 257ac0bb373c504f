//! Sends requests: bounded in number, size and time, and retried only where that is safe.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use http::{HeaderMap, Method, Response, header};
use http_body_util::BodyExt;
use jiff::{SignedDuration, Timestamp};
use kube::client::Body;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::client::connect::{Connection, explain_transport_error};
use crate::client::{Failure, Read};

const IN_FLIGHT: usize = 16;
/// On a slow link, requests spend their time on the way. So that many more at a time are no more load on the server.
const MORE_IN_FLIGHT_EVERY: Duration = Duration::from_millis(10);
const MOST_IN_FLIGHT: usize = 96;
pub(super) const MAX_REPLY_BYTES: usize = 48 << 20;
const DEFAULT_DEADLINE: Duration = Duration::from_secs(15);
/// The server waits up to 30 s for a webhook, and only its answer names the webhook.
const DEFAULT_WRITE_DEADLINE: Duration = Duration::from_secs(35);
const LEAST_PATIENCE: Duration = Duration::from_millis(1500);
const MOST_EXTRA_PATIENCE: Duration = Duration::from_secs(5);
const MAX_ATTEMPTS: u32 = 6;
/// The most that one request waits, in all, because the server asks it to.
const MAX_BACKOFF: Duration = Duration::from_secs(35);
/// The Date header is rounded and late, so smaller differences between the clocks are noise.
const TOLERATED_SKEW: SignedDuration = SignedDuration::from_secs(5);

/// Hears what the user may want to know about the traffic.
pub trait Observer {
    fn request(&self, line: &str);
    fn warning(&self, text: &str);
    fn scanned(&self, done: usize, total: usize);
}

pub(super) struct Call {
    pub method: Method,
    pub path: String,
    pub accept: &'static str,
    pub body: Option<(&'static str, Vec<u8>)>,
    /// Give up early if the rest of the server is answering much faster: a dead API or kubelet hangs.
    pub impatient: bool,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self { method: Method::GET, path: path.into(), accept: "application/json", body: None, impatient: false }
    }
}

pub struct Transport {
    client: kube::Client,
    request_timeout: Option<Duration>,
    permits: Semaphore,
    in_flight: Cell<usize>,
    fastest_reply: Cell<Duration>,
    slowest_reply: Cell<Duration>,
    last_reply: Cell<Instant>,
    skew: OnceCell<SignedDuration>,
    warnings: RefCell<HashSet<String>>,
    pub observer: Rc<dyn Observer>,
}

impl Transport {
    pub fn new(connection: &Connection, observer: Rc<dyn Observer>) -> Self {
        Self {
            client: connection.client.clone(),
            request_timeout: connection.request_timeout,
            permits: Semaphore::new(IN_FLIGHT),
            in_flight: Cell::new(IN_FLIGHT),
            fastest_reply: Cell::new(Duration::MAX),
            slowest_reply: Cell::default(),
            last_reply: Cell::new(Instant::now()),
            skew: OnceCell::new(),
            warnings: RefCell::default(),
            observer,
        }
    }

    /// The time by the server's clock, which is the one that stamps deletions.
    pub fn server_time(&self) -> Timestamp {
        let now = Timestamp::now();
        self.skew.get().and_then(|skew| now.checked_add(*skew).ok()).unwrap_or(now)
    }

    pub(super) async fn send(&self, call: &Call) -> Read<Vec<u8>> {
        let mut waited = Duration::ZERO;
        let mut attempt = 1;
        loop {
            let started = Instant::now();
            let (failure, retry_after) = match self.attempt(call).await {
                Ok((200..300, _, body)) => return Ok(body),
                Ok((code, retry_after, body)) => (Failure::from_reply(code, &body), retry_after),
                Err(failure) => (failure, None),
            };
            let is_read = call.method == Method::GET;
            let pause = match (&failure, retry_after) {
                _ if failure.is_conversion() => None,
                // A 429 is refused before it has any effect, so even a write can be repeated.
                (Failure::Status { code: 429, .. }, pause) => pause.or(Some(Duration::from_secs(1))),
                (Failure::Status { code: 500.., .. }, pause) if is_read && attempt == 1 => pause,
                (Failure::Connection { .. } | Failure::Garbled(_), _)
                    if is_read && attempt < 3 && started.elapsed() < LEAST_PATIENCE =>
                {
                    Some(Duration::from_millis(50))
                }
                _ => None,
            };
            let budget = self.request_timeout.unwrap_or(MAX_BACKOFF);
            match pause {
                Some(pause) if attempt < MAX_ATTEMPTS && waited + pause <= budget => {
                    waited += pause;
                    sleep(pause).await;
                }
                _ => return Err(failure),
            }
            attempt += 1;
        }
    }

    /// Starts a request whose reply is a stream. The caller bounds the time that it reads for.
    pub(super) async fn stream(&self, call: &Call) -> Read<Body> {
        let deadline = self.deadline(call);
        let response = timeout(deadline, self.start(call)).await.map_err(|_| Failure::Timeout(deadline))??;
        self.observer.request(&format!("{} {} {}", call.method, call.path, response.status().as_u16()));
        match response.status().as_u16() {
            200 => Ok(response.into_body()),
            code => Err(Failure::from_reply(code, b"")),
        }
    }

    fn deadline(&self, call: &Call) -> Duration {
        self.request_timeout.unwrap_or(if call.method == Method::GET {
            DEFAULT_DEADLINE
        } else {
            DEFAULT_WRITE_DEADLINE
        })
    }

    async fn attempt(&self, call: &Call) -> Read<(u16, Option<Duration>, Vec<u8>)> {
        let _permit = self.permits.acquire().await;
        let started = Instant::now();
        let deadline = self.deadline(call);
        let exchange = async {
            let response = tokio::select! {
                biased;
                response = self.start(call) => response?,
                () = self.left_behind(), if call.impatient && self.request_timeout.is_none() => {
                    return Err(Failure::Timeout(started.elapsed()));
                }
            };
            self.slowest_reply.set(self.slowest_reply.get().max(started.elapsed()));
            self.last_reply.set(Instant::now());
            // Over HTTP/1.1, each would be a connection. Discovery pays for the handshakes, and says nothing of the link.
            if response.version() == http::Version::HTTP_2 && call.path.len() > "/apis".len() {
                self.fit_to_link(started.elapsed());
            }
            let retry_after =
                header_text(response.headers(), header::RETRY_AFTER).and_then(|text| text.parse::<u32>().ok());
            let code = response.status().as_u16();
            Ok((
                code,
                retry_after.map(|seconds| Duration::from_secs(seconds.into())),
                collect(response.into_body()).await?,
            ))
        };
        let result = timeout(deadline, exchange).await.unwrap_or(Err(Failure::Timeout(deadline)));
        let outcome = result.as_ref().map_or_else(ToString::to_string, |(code, ..)| code.to_string());
        self.observer.request(&format!(
            "{} {} {outcome} in {} ms",
            call.method,
            call.path,
            started.elapsed().as_millis()
        ));
        result
    }

    fn fit_to_link(&self, latency: Duration) {
        self.fastest_reply.set(self.fastest_reply.get().min(latency));
        let multiple = self.fastest_reply.get().div_duration_f64(MORE_IN_FLIGHT_EVERY) as usize;
        let (wanted, now) = (IN_FLIGHT.saturating_mul(multiple).clamp(IN_FLIGHT, MOST_IN_FLIGHT), self.in_flight.get());
        self.permits.add_permits(wanted.saturating_sub(now));
        self.in_flight.set(now.max(wanted) - self.permits.forget_permits(now.saturating_sub(wanted)));
    }

    /// Ends once no reply at all has come for far longer than the slowest one took.
    async fn left_behind(&self) {
        let started = Instant::now();
        loop {
            let slowest = self.slowest_reply.get();
            let patience = (slowest * 10).clamp(LEAST_PATIENCE, slowest + MOST_EXTRA_PATIENCE);
            match patience.checked_sub(self.last_reply.get().max(started).elapsed()) {
                Some(left) => sleep(left).await,
                None => return,
            }
        }
    }

    async fn start(&self, call: &Call) -> Read<Response<Body>> {
        let request = http::Request::builder().method(&call.method).uri(&call.path).header(header::ACCEPT, call.accept);
        let request = match &call.body {
            Some((content_type, bytes)) => {
                request.header(header::CONTENT_TYPE, *content_type).body(bytes.clone().into())
            }
            None => request.body(Body::empty()),
        };
        let request =
            request.map_err(|error| Failure::Garbled(format!("it names something unaddressable: {error}")))?;
        let response = self.client.send(request).await.map_err(|error| {
            let (cause, next_step) = explain_transport_error(&error);
            Failure::Connection { cause, next_step }
        })?;
        self.learn_from(call, response.headers());
        Ok(response)
    }

    fn learn_from(&self, call: &Call, headers: &HeaderMap) {
        self.skew.get_or_init(|| {
            let parser = jiff::fmt::rfc2822::DateTimeParser::new();
            let date = header_text(headers, header::DATE).and_then(|date| parser.parse_timestamp(date).ok());
            let skew = date.map(|date| date.duration_since(Timestamp::now()));
            skew.filter(|skew| skew.abs() > TOLERATED_SKEW).unwrap_or_default()
        });
        for warning in headers.get_all(header::WARNING) {
            let warning = String::from_utf8_lossy(warning.as_bytes());
            let quoted = warning.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
            let text = quoted.map_or(&*warning, |(text, _)| text).replace("\\\"", "\"");
            // A scan reads every type, deprecated or not, and the user asked for none of them by name.
            let is_noise = call.accept.contains("PartialObjectMetadataList") && text.contains("deprecated");
            if !is_noise && self.warnings.borrow_mut().insert(text.clone()) {
                self.observer.warning(&text);
            }
        }
    }
}

fn header_text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

async fn collect(mut body: Body) -> Read<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Failure::Garbled("the connection broke before its end".into()))?;
        let Some(data) = frame.data_ref() else { continue };
        if bytes.len() + data.len() > MAX_REPLY_BYTES {
            return Err(Failure::TooLarge);
        }
        bytes.extend_from_slice(data);
    }
    Ok(bytes)
}
