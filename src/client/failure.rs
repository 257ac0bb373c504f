//! The ways in which a request fails.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::error::Error;
use crate::mask::mask;
use crate::model::{Json, ResourceType, Unchecked};
use crate::text::words::span;

pub type Read<T> = Result<T, Failure>;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Failure {
    /// The server said no. `subject` is the resource that its message is about.
    Status {
        code: u16,
        message: String,
        subject: String,
    },
    Connection {
        cause: String,
        next_step: String,
    },
    Timeout(Duration),
    /// The reply was cut short, or is not what was asked for.
    Garbled(String),
    TooLarge,
    /// The snapshot does not say.
    Unrecorded,
    /// A dump cannot say, for this reason.
    Unavailable(String),
}

/// How a dump has failed its reads, least first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shortfall {
    #[default]
    None,
    /// As a cluster may, too.
    Refused,
    /// Someone could add it.
    Missing,
}

impl Failure {
    pub(super) fn shortfall(&self) -> Shortfall {
        match self {
            Self::Unrecorded => Shortfall::Missing,
            Self::Unavailable(_) => Shortfall::Refused,
            _ => Shortfall::None,
        }
    }

    pub(super) fn from_reply(code: u16, body: &[u8]) -> Self {
        let status: Value = serde_json::from_slice(body).unwrap_or_default();
        let message = match status.text("message") {
            "" => String::from_utf8_lossy(body).trim().chars().take(200).collect(),
            message => message.to_owned(),
        };
        Self::Status { code, message, subject: status.text("details.kind").to_owned() }
    }

    pub(super) fn not_found(ty: &ResourceType) -> Self {
        Self::Status { code: 404, message: "not found".into(), subject: ty.plural.clone() }
    }

    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Status { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Status { message, .. } => message,
            _ => "",
        }
    }

    /// Denied by authorization, as opposed to admission, which uses the same code.
    pub fn is_forbidden(&self) -> bool {
        let is_admission = ["admission webhook", "AdmissionPolicy", "' with binding '"]
            .iter()
            .any(|word| self.message().contains(word));
        self.code() == Some(403) && !is_admission
    }

    /// A 404 that is about the object's namespace says nothing about the object.
    pub fn is_missing_namespace(&self) -> bool {
        matches!(self, Self::Status { code: 404, subject, .. } if subject == "namespaces")
    }

    /// The API server's own word that there is no such object.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Status { code: 404, subject, .. } if !subject.is_empty())
    }

    /// The answer for a path that is not served. A proxy that has lost its way to the server gives it too.
    pub fn is_unserved(&self) -> bool {
        let message = self.message();
        self.code() == Some(404)
            && (message == "404 page not found" || message.contains("could not find the requested resource"))
    }

    /// No server answered, or only a proxy in front of it.
    pub fn is_silence(&self) -> bool {
        matches!(self, Self::Connection { .. } | Self::Timeout(_) | Self::Status { code: 502..=504, .. })
    }

    pub fn is_conversion(&self) -> bool {
        self.message().contains("conversion webhook")
    }

    /// The error for a request that the run cannot do without. `task` completes "cannot …".
    pub fn into_error(self, task: &str, server: &str) -> Error {
        let next_step = match &self {
            Self::Connection { next_step, .. } => next_step,
            Self::Timeout(_) => "Check your network or VPN. For a slow server, raise --request-timeout.",
            Self::Status { code: 401, .. } => "The server rejected your credentials. Log in again, or check --context.",
            Self::Status { code: 403, .. } => "Ask an admin for that permission, or use another --context.",
            Self::Unrecorded | Self::Unavailable(_) => {
                "Check the name and -n. --from alone shows what the file is about."
            }
            _ if self.is_unserved() => {
                "The server does not serve this type right now. Check its CRD or APIService, and any proxy, then try again."
            }
            Self::Status { code: 400, .. } => "Check the name and the selector that you gave.",
            Self::Status { code: 410, .. } => "The list expired while it was being read. Try again, with -n or -l.",
            Self::Status { code: 429, .. } => "The server is overloaded. Try again in a minute.",
            Self::Status { message, .. } if message.contains("StorageError") => {
                "The stored object may be corrupt, or its encryption key missing. Ask whoever runs the control plane."
            }
            Self::Status { code: 500.., .. } => {
                "The server, or an API behind it, is unwell. Try again, or tell its admin."
            }
            _ => "Check that the address is a Kubernetes API server and that no proxy is in the way, then try again.",
        };
        Error::new(format!("cannot {task} at {server}: {self}")).hint(next_step)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status { code, message, .. } => {
                let reason = http::StatusCode::from_u16(*code).ok().and_then(|code| code.canonical_reason());
                match reason.unwrap_or("error") {
                    reason if message.is_empty() || message.eq_ignore_ascii_case(reason) => {
                        write!(formatter, "{code} {reason}")
                    }
                    reason => write!(formatter, "{} ({code} {reason})", mask(message)),
                }
            }
            Self::Connection { cause, .. } => formatter.write_str(cause),
            Self::Timeout(waited) if waited.as_secs() == 0 => {
                write!(formatter, "timed out: no answer within {waited:?}")
            }
            Self::Timeout(waited) => write!(formatter, "timed out: no answer within {}", span(*waited)),
            Self::Garbled(why) => write!(formatter, "the reply is unusable: {why}"),
            Self::TooLarge => formatter.write_str("the reply is too large"),
            Self::Unrecorded => formatter.write_str(Unchecked::NOT_IN_FILE),
            Self::Unavailable(why) => formatter.write_str(why),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        // serde's own text can quote the reply, which may hold a Secret's value.
        Self::Garbled(if error.is_eof() { "it is cut short" } else { "it is not the expected JSON" }.into())
    }
}
