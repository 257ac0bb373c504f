//! What the API server says that it was sent.

use std::io::{Read, Seek, SeekFrom};

use serde_json::Value;

use super::lab::Lab;
use super::users::User;
use super::wait::eventually_some;

#[derive(Clone, Debug)]
pub struct AuditedRequest {
    /// `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    /// The path and the query.
    pub uri: String,
    /// `pods`, or `pods/log`. Empty for discovery.
    pub resource: String,
    pub namespace: String,
    pub name: String,
    pub user_agent: String,
    /// What a write sent; null for a read.
    pub body: Value,
    /// Missing for a read that is still being answered.
    pub code: Option<u64>,
    id: String,
}

impl AuditedRequest {
    fn from_event(event: &Value) -> AuditedRequest {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let object = &event["objectRef"];
        let parts = [&object["resource"], &object["subresource"]];
        AuditedRequest {
            verb: text(&event["verb"]),
            uri: text(&event["requestURI"]),
            resource: parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("/"),
            namespace: text(&object["namespace"]),
            name: text(&object["name"]),
            user_agent: text(&event["userAgent"]),
            body: event["requestObject"].clone(),
            code: event["responseStatus"]["code"].as_u64(),
            id: text(&event["auditID"]),
        }
    }

    pub fn is_read(&self) -> bool {
        matches!(self.verb.as_str(), "get" | "list" | "watch")
    }

    pub fn is_dry_run(&self) -> bool {
        // The server ignores the query of a DELETE that has a body.
        if self.verb.starts_with("delete") && self.body.is_object() {
            return self.body["dryRun"][0] == "All";
        }
        self.uri.split(['?', '&']).any(|parameter| parameter == "dryRun=All")
    }

    /// Whether it was meant to change something, even if it was refused. Access reviews store nothing.
    pub fn is_write(&self) -> bool {
        let review = ["/apis/authorization.k8s.io/", "/apis/authentication.k8s.io/"];
        !self.is_read() && !self.is_dry_run() && !review.iter().any(|prefix| self.uri.starts_with(prefix))
    }
}

/// One user's part of the audit log, from a moment on.
#[derive(Clone)]
pub struct AuditTrail {
    lab: Lab,
    user: String,
    offset: u64,
}

impl AuditTrail {
    pub fn from_now(lab: &Lab, user: &User) -> AuditTrail {
        let offset = lab.file("audit.log").metadata().map_or(0, |file| file.len());
        AuditTrail { lab: lab.clone(), user: user.name.clone(), offset }
    }

    /// A request is logged before it is handled, but its body and status only after the reply.
    pub fn requests(&self) -> Vec<AuditedRequest> {
        eventually_some("the audit log has the end of every write", || {
            Some(self.read()).filter(|all| all.iter().all(|request| request.is_read() || request.code.is_some()))
        })
    }

    fn read(&self) -> Vec<AuditedRequest> {
        let mut log = Vec::new();
        let mut file = std::fs::File::open(self.lab.file("audit.log")).unwrap();
        file.seek(SeekFrom::Start(self.offset)).unwrap();
        file.read_to_end(&mut log).unwrap();
        let marker = format!(r#""user":{{"username":"{}""#, self.user);
        let mut requests = Vec::<AuditedRequest>::new();
        // The first and last lines may be cut, and then do not parse.
        for line in String::from_utf8_lossy(&log).lines().filter(|line| line.contains(&marker)) {
            let Ok(event) = serde_json::from_str::<Value>(line) else { continue };
            let request = AuditedRequest::from_event(&event);
            if event["stage"] == "RequestReceived" {
                requests.push(request);
            } else if let Some(received) = requests.iter_mut().rfind(|received| received.id == request.id) {
                *received = request;
            }
        }
        requests
    }
}

impl Lab {
    /// Every request of this user so far, in order of arrival.
    pub fn requests_of(&self, user: &User) -> Vec<AuditedRequest> {
        AuditTrail { lab: self.clone(), user: user.name.clone(), offset: 0 }.requests()
    }
}
