//! What makes two blockers one cause, whichever objects they are on and however they are worded.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;

use super::grouping::short_hash;
use crate::mask::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Finalizer,
    HalfFinished,
    GracePeriod,
    NodeNotReady,
    NodeGone,
    Kubelet,
    NamespaceContent,
    ApiService,
    ConversionWebhook,
    CrdInstances,
    NotYetDeleted,
    Dependents,
    RecreatedDependents,
    OwnershipCycle,
    Orphan,
    InUse,
    BoundVolume,
    VolumeAttachment,
    NodeDrain,
    NodeContents,
    AdmissionWebhook,
    AdmissionDenial,
    InvalidObject,
    Forbidden,
    MissingNamespace,
    Leftover,
    JujuModel,
    HelmUninstall,
    Unreadable,
    Limit,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub cause: Cause,
    /// The variant of the rule's finding.
    pub(super) finding: &'static str,
    pub(super) finalizer: Option<String>,
    /// A digest of the one thing to repair that many objects share, such as a node. Two dead nodes are two causes.
    pub(super) culprit: String,
    /// A digest of the error, without what differs between two reports of it.
    pub(super) error: String,
    /// The culprit is a controller, and all its finalizers are one cause.
    pub(super) spans_finalizers: bool,
}

impl Key {
    /// An error tells this cause from others.
    pub fn has_error(&self) -> bool {
        !self.error.is_empty()
    }

    pub fn id(&self) -> String {
        let Self { cause, finding, culprit, error, .. } = self;
        let finalizer = self.finalizer.as_ref().filter(|_| !self.spans_finalizers);
        short_hash(&format!("{cause:?}|{finding}|{finalizer:?}|{culprit}|{error}"))
    }

    /// Equal for findings of one sort, whatever their error, culprit or finalizer.
    pub fn sort(&self) -> (Cause, &'static str) {
        (self.cause, self.finding)
    }

    pub fn controller(&self) -> Option<&str> {
        self.spans_finalizers.then_some(&self.culprit)
    }
}

/// Drops the object's name and words with digits in them, but for the codes that tell one failure from another.
pub(super) fn error_digest(message: &str, name: &str) -> String {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i:http(?:/[\d.]+)?|status|code|error|errno|response|returned|got)[\s:=\x22'(]{1,4}(\d{1,3})(?:$|[^\w.-]|\.(?:$|\s))|\b([A-Z]{3,}-?\d{4,7})\b",
        )
    });
    let words = message
        .split_whitespace()
        .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
        .filter(|word| !word.split(['/', '"', '\'', ':', ',', '=']).any(|part| part == name));
    let nameless = message.replace(name, "");
    let codes = CODE.captures_iter(&nameless).filter_map(|found| found.get(1).or(found.get(2))).map(|it| it.as_str());
    short_hash(&words.chain(codes).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::error_digest;

    #[test]
    fn a_code_tells_errors_apart_and_other_numbers_do_not() {
        let is_alike = |one: &str, other: &str| error_digest(one, "web") == error_digest(other, "web");
        for (one, other) in [
            ("delete failed: HTTP 403", "delete failed: HTTP 503"),
            ("StatusCode=403, try again", "StatusCode=429, try again"),
            (r#"{"code":401}"#, r#"{"code":500}"#),
            ("exit status 1.", "exit status 137."),
            ("AADSTS7000215: no", "AADSTS7000222: no"),
        ] {
            assert!(!is_alike(one, other), "{one}");
        }
        for (one, other) in [
            ("cannot delete bucket 403", "cannot delete bucket 503"),
            ("error: 10.0.0.1 is down", "error: 11.0.0.2 is down"),
            ("request 7f3a at 03:00:01: HTTP 403", "request 99c0 at 03:09:44: HTTP 403"),
        ] {
            assert!(is_alike(one, other), "{one}");
        }
    }
}
