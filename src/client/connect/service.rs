//! What happens to every request: it gets the server's address, the user's credentials and any impersonation.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{HeaderMap, Request, Response, StatusCode};
use hyper::body::Incoming;
use kube::client::Body;
use tower::BoxError;
use tower_http::decompression::Decompression;

use super::credential::Credential;
use super::credentials::Credentials;
use super::pool::Pool;
use super::url::Url;

pub(super) struct ApiService {
    pub server: Url,
    pub pool: Pool,
    pub credentials: Credentials,
    pub headers: HeaderMap,
}

impl ApiService {
    pub fn into_client(self, namespace: &str, compress: bool) -> kube::Client {
        let shared = Arc::new(self);
        let service = tower::service_fn(move |request| {
            let shared = shared.clone();
            async move { shared.send(request).await }
        });
        if compress {
            kube::Client::new(Decompression::new(service), namespace)
        } else {
            kube::Client::new(service, namespace)
        }
    }

    async fn send(&self, request: Request<Body>) -> Result<Response<Incoming>, BoxError> {
        let (mut head, body) = request.into_parts();
        head.uri = self.server.join(&head.uri)?;
        head.headers.extend(self.headers.clone());

        let spare_body = body.try_clone();
        let credential = self.credentials.current().await?;
        let response = self.send_as(&credential, head.clone(), body).await?;
        // A 401 comes before the server acts, so even a write is safe to repeat.
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(body) = spare_body
            && let Some(renewed) = self.credentials.replace_rejected(&credential).await?
        {
            return self.send_as(&renewed, head, body).await;
        }
        Ok(response)
    }

    async fn send_as(
        &self,
        credential: &Credential,
        mut head: Parts,
        body: Body,
    ) -> Result<Response<Incoming>, BoxError> {
        if let Some(authorization) = &credential.authorization {
            head.headers.insert(AUTHORIZATION, authorization.clone());
        }
        let response = self.pool.send(Request::from_parts(head, body), credential.identity.clone()).await?;
        if response.status() != StatusCode::UNAUTHORIZED {
            credential.note_accepted();
        }
        Ok(response)
    }
}
