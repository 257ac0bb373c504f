//! A live admission or conversion webhook whose answers come from a closure.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};

use super::net::{BoxError, Callbacks, Endpoint, Listener, tls_for};

/// Dropping it closes its port, which makes it a dead webhook.
pub struct Webhook {
    endpoint: Endpoint,
    stub: Arc<Stub>,
    _listener: Listener,
}

type Answer = dyn FnMut(&Value) -> Value + Send;

struct Stub {
    answer: Mutex<Box<Answer>>,
    requests: Mutex<Vec<Value>>,
    callbacks: Callbacks,
}

impl Webhook {
    /// `answer` turns a review's `request` into its `response`, such as `Webhook::deny("no")`.
    pub fn start(answer: impl FnMut(&Value) -> Value + Send + 'static) -> Webhook {
        Webhook::start_as("127.0.0.1", answer)
    }

    /// With a certificate for a Service's name, for a Service whose ExternalName is `localhost`.
    pub fn start_as(host: &str, answer: impl FnMut(&Value) -> Value + Send + 'static) -> Webhook {
        let (tls, ca_pem) = tls_for(host);
        let stub = Arc::new(Stub {
            answer: Mutex::new(Box::new(answer)),
            requests: Mutex::default(),
            callbacks: Callbacks::default(),
        });
        let shared = stub.clone();
        let listener = Listener::start(move |stream| {
            let (tls, stub) = (tls.clone(), shared.clone());
            async move {
                let service = service_fn(|request| review(stub.clone(), request));
                Ok(http1::Builder::new().serve_connection(TokioIo::new(tls.accept(stream).await?), service).await?)
            }
        });
        let endpoint = Endpoint { url: format!("https://127.0.0.1:{}", listener.port), ca_pem };
        Webhook { endpoint, stub, _listener: listener }
    }

    /// The `clientConfig` of a webhook configuration or of a CRD's conversion: `url` and `caBundle`.
    pub fn client_config(&self) -> Value {
        json!({"url": self.endpoint.url, "caBundle": self.endpoint.ca_base64()})
    }

    /// The `request` of every review so far.
    pub fn requests(&self) -> Vec<Value> {
        self.stub.requests.lock().unwrap().clone()
    }

    pub fn allow() -> Value {
        json!({"allowed": true})
    }

    pub fn deny(message: &str) -> Value {
        json!({"allowed": false, "status": {"code": 403, "message": message}})
    }

    pub fn mutate(json_patch: Value) -> Value {
        json!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(json_patch.to_string())})
    }

    /// A conversion that changes only `apiVersion`.
    pub fn convert(request: &Value) -> Value {
        let mut objects = request["objects"].as_array().unwrap().clone();
        for object in &mut objects {
            object["apiVersion"] = request["desiredAPIVersion"].clone();
        }
        json!({"result": {"status": "Success"}, "convertedObjects": objects})
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.stub.callbacks.assert_none_panicked();
    }
}

async fn review(stub: Arc<Stub>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, BoxError> {
    let review: Value = serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
    let request = review["request"].clone();
    stub.requests.lock().unwrap().push(request.clone());
    let mut response = stub.callbacks.clone().run(move || stub.answer.lock().unwrap()(&request)).await?;
    response["uid"] = review["request"]["uid"].clone();
    let reply = json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response});
    Ok(Response::builder().header("content-type", "application/json").body(reply.to_string().into())?)
}
