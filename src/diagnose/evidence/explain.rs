//! Puts a recognised error into plain words, with its proper fix.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Fault, cloud};
use crate::catalog::Entry;
use crate::diagnose::case::Case;
use crate::mask::pattern;
use crate::model::{Advice, Blocker, Hold};

static MISSING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([A-Za-z][\w.]*) \\?"([\w.:/-]+)\\?" not found"#));
static TERMINATING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"in namespace ([\w-]+) because it is being terminated"));

pub struct Explanation {
    /// Completes "… is stuck: ".
    pub summary: String,
    /// The gist of a long message.
    pub brief: Option<String>,
    pub advice: Advice,
    /// The message that was recognised.
    pub message: String,
}

impl Explanation {
    pub fn apply_to(self, blocker: &mut Blocker) {
        if let Some(evidence) = blocker.evidence.iter_mut().find(|evidence| evidence.message == self.message) {
            evidence.brief = self.brief;
        }
        if cloud::is_protection(&self.message) {
            blocker.hold = Hold::Protected;
        }
        blocker.advice.push(self.advice);
    }
}

pub fn first(case: &Case<'_>, faults: &[Fault], entry: Option<&Entry>) -> Option<Explanation> {
    let thing = entry.and_then(|entry| entry.leaks.as_deref()).unwrap_or("cloud resources");
    let mut quoted = faults.iter().filter(|fault| fault.summary.is_none()).map(|fault| fault.evidence.message.as_str());
    quoted.find_map(|message| cloud::explain(message, thing).or_else(|| dead_end(case, message)))
}

/// Errors that no amount of waiting cures.
fn dead_end(case: &Case<'_>, message: &str) -> Option<Explanation> {
    let explanation =
        |summary: String, advice: Advice| Some(Explanation { summary, brief: None, advice, message: message.into() });
    if let Some(found) = message.contains("being terminated").then(|| TERMINATING.captures(message)).flatten() {
        let summary = format!(
            "its cleanup must create something in namespace {}, which is being deleted, so it can never succeed",
            &found[1]
        );
        return explanation(
            summary,
            Advice::new("Do that cleanup by hand, then release the object. Waiting will not help.", []),
        );
    }
    let found = message.contains(" not found").then(|| MISSING.captures(message)).flatten()?;
    // Prose such as `bucket "x" not found` is about the outside world, where that may mean the work is done.
    let ty = case.reader.discovery.resolve(&found[1]).ok()?.into_iter().next()?;
    let missing = format!("{}/{}", ty.kind.to_lowercase(), &found[2]);
    if ty.kind == case.object.ty.kind && &found[2] == case.object.name() {
        return None;
    }
    explanation(
        format!("its cleanup needs {missing}, which is already gone"),
        recreate(case, &missing, case.object.namespace()),
    )
}

pub fn recreate(case: &Case<'_>, missing: &str, namespace: &str) -> Advice {
    let summary = if crate::diagnose::causes::debris::is_known_terminating(case, namespace) {
        format!(
            "Nothing can be created in namespace {namespace}, which is being deleted. Point the object at a copy of {missing} elsewhere, or clean up by hand and release it."
        )
    } else {
        format!("Recreate {missing}. The controller can then finish its cleanup and let go.")
    };
    Advice::new(summary, [])
}
