//! Puts a recognised error into plain words, with its proper fix.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::signal::{Author, Signal};
use super::wording::mentions;
use super::{cloud, denial};
use crate::inspect::Case;
use crate::mask::pattern;
use crate::model::{Advice, Source};

static MISSING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([A-Za-z][\w.]*) \\?"([\w.:/-]+)\\?" not found"#));
static UNSERVED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"no matches for kind \\*"(\w+)"#));
static TERMINATING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"in namespace ([\w-]+) because it is being terminated"));

pub struct Explanation {
    /// Completes "… is stuck: ".
    pub summary: String,
    /// The gist of a long message.
    pub brief: Option<String>,
    pub advice: Advice,
    /// Someone wanted it so.
    pub is_deliberate: bool,
}

impl Explanation {
    fn new(summary: String, advice: Advice) -> Self {
        Self { summary, brief: None, advice, is_deliberate: false }
    }

    /// `is_closed`: the object's namespace is being deleted.
    pub fn of(case: Case<'_>, signal: &Signal, finalizer: &str, is_closed: bool) -> Option<Self> {
        let (entry, words) = (case.entry(finalizer), signal.words());
        let thing = entry.as_ref().and_then(|entry| entry.leaks.as_deref()).unwrap_or("cloud resources");
        if let Some((summary, brief, mut advice)) = cloud::recognise(words) {
            // Whoever may edit the object can put any words there, and must not get to dictate a grant.
            if signal.author != Author::Controller || ![Source::Event, Source::Log].contains(&signal.evidence.source) {
                advice.commands.clear();
            }
            return Some(Self { brief, ..Self::new(summary.replace("{thing}", thing), advice) });
        }
        let names = format!("{words} {finalizer} {}", case.object.ty.group);
        let known = case.catalog.errors().find(|known| {
            let is_vendor = || known.vendor.is_empty() || known.vendor.iter().any(|it| mentions(&names, &[it]));
            known.says.iter().any(|it| words.contains(it)) && is_vendor()
        });
        let Some(known) = known else { return dead_end(case, words, is_closed) };
        let advice = Advice::new(known.fix.replace("{thing}", thing), []);
        Some(Self { is_deliberate: known.holds, ..Self::new(known.means.replace("{thing}", thing), advice) })
    }
}

/// Errors that no amount of waiting cures.
fn dead_end(case: Case<'_>, message: &str, is_closed: bool) -> Option<Explanation> {
    let explanation = |summary: String, advice: Advice| Some(Explanation::new(summary, advice));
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
    if let Some(access) = denial::find(message) {
        return explanation(denial::summary(&access.verb, &access), denial::advice(&access));
    }
    if let Some(kind) = message.contains("no matches for kind").then(|| UNSERVED.captures(message)).flatten() {
        let fix = format!(
            "Install the CRD of {} again, at the version that the error names. The controller can then finish.",
            &kind[1]
        );
        return explanation(
            format!("its controller needs the kind {}, which the server does not have", &kind[1]),
            Advice::new(fix, []),
        );
    }
    let found = message.contains(" not found").then(|| MISSING.captures(message)).flatten()?;
    // Prose such as `bucket "x" not found` is about the outside world, where that may mean the work is done.
    let ty = case.reader.discovery.resolve(&found[1]).ok()?.into_iter().next()?;
    let missing = format!("{}/{}", ty.kind.to_lowercase(), &found[2]);
    if case.object.ty.is_kind(&ty.group, &ty.kind) && &found[2] == case.object.name() {
        return None;
    }
    explanation(
        format!("its cleanup needs {missing}, which is already gone"),
        recreate(&missing, case.object.namespace(), is_closed),
    )
}

pub fn recreate(missing: &str, namespace: &str, is_closed: bool) -> Advice {
    let summary = if is_closed {
        format!(
            "Nothing can be created in namespace {namespace}, which is being deleted. Point the object at a copy of {missing} elsewhere, or clean up by hand and release it."
        )
    } else {
        format!("Recreate {missing}. The controller can then finish its cleanup and let go.")
    };
    Advice::new(summary, [])
}
