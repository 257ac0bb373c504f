//! The verdict and its reason, in the words of whoever gave that.

use std::collections::HashSet;
use std::time::Duration;

use crate::model::{Blocker, Cause, Diagnosis, Evidence, ObjectRef, Source, Verdict, lead};
use crate::output::sections::shorten;
use crate::output::{Page, Tone, names};
use crate::text::words::{excerpt, span};

const EVIDENCE_CHARS: usize = 240;

fn verdict_words(verdict: Verdict, is_plural: bool) -> &'static str {
    let (one, many) = match verdict {
        Verdict::Stuck => ("is stuck", "are stuck"),
        Verdict::Progressing => ("is progressing", "are progressing"),
        Verdict::Protected => ("is protected", "are protected"),
        Verdict::Unknown => ("is in an unknown state", "are in an unknown state"),
        Verdict::NotDeleting => ("is not being deleted", "are not being deleted"),
        Verdict::NotFound => ("was not found", "were not found"),
    };
    if is_plural { many } else { one }
}

/// The verdict on one object, in one sentence.
pub fn summary(diagnosis: &Diagnosis) -> String {
    let Diagnosis { object, reason, .. } = diagnosis;
    let verdict = verdict_words(diagnosis.verdict, false);
    let place = if object.namespace.is_empty() { String::new() } else { format!(" in namespace {}", object.namespace) };
    match diagnosis.verdict {
        Verdict::NotFound => format!("{object} {verdict}{place}. {reason}").trim_end().to_owned(),
        _ if reason.is_empty() => format!("{object} {verdict}."),
        Verdict::NotDeleting => format!("{object} {verdict}, but {reason}."),
        _ => format!("{object} {verdict}: {reason}."),
    }
}

/// One or more objects with one verdict.
pub struct Headline<'a> {
    alike: &'a [&'a Diagnosis],
    /// The namespace that goes without saying.
    home: &'a str,
    /// All the locks that have their root cause, the deciding one first. Empty if they have no cause in common.
    pub locks: Vec<&'a Blocker>,
}

impl<'a> Headline<'a> {
    pub fn of(alike: &'a [&'a Diagnosis], home: &'a str) -> Self {
        let first = alike[0].root_cause().filter(|_| causes(alike) == 1);
        let is_like = |it: &&Blocker| first.is_some_and(|first| it.key == first.key && !std::ptr::eq(*it, first));
        let others = alike.iter().flat_map(|it| it.all_blockers()).filter(|it| it.is_at_fault()).filter(is_like);
        Self { alike, home, locks: first.into_iter().chain(others).collect() }
    }

    /// `subject` names the objects. `shown` is a finalizer that is named elsewhere.
    pub fn sentence(&self, page: &Page<'_>, subject: &str, shown: Option<&String>) -> String {
        let (first, is_plural) = (self.alike[0], self.alike.len() > 1);
        let opening = format!("{subject} {}", self.state());
        if self.locks.is_empty() && causes(self.alike) > 1 && lead(&first.blockers).is_some() {
            return format!("{opening}, for {} different reasons.", causes(self.alike));
        } else if !first.is_deleting() && !is_plural {
            return summary(first).replacen(&first.object.to_string(), subject, 1);
        }
        let Some(root) = self.locks.first() else {
            let is_common = !first.reason.is_empty() && first.is_deleting();
            return if is_common { format!("{opening}: {}.", first.reason) } else { format!("{opening}.") };
        };
        let is_same = self.locks.iter().all(|it| it.gist() == root.gist());
        let gist = root.in_general.as_deref().filter(|_| !is_same).unwrap_or(root.gist());
        let gist = shown.map_or(gist.into(), |name| gist.replace(&format!("its finalizer {name} "), "its finalizer "));
        let end = if root.words().is_some() { ':' } else { '.' };
        match (&self.awaited()[..], is_plural) {
            ([], false) => format!("{opening}: {gist}{end}"),
            ([], true) => format!("{opening}, each since {gist}{end}"),
            (awaited, _) => {
                let waits = if is_plural { "they wait" } else { "it waits" };
                let each = if awaited.len() > 1 { "for each, " } else { "" };
                format!("{opening}: {waits} for {}; {each}{gist}{end}", names::named(page, awaited, self.home))
            }
        }
    }

    /// The objects at the end of the chain, where those are not the ones that were asked about.
    fn awaited(&self) -> Vec<&'a ObjectRef> {
        let own: HashSet<&str> = self.alike.iter().map(|it| it.object.uid.as_str()).collect();
        names::distinct(self.locks.iter().map(|it| &it.object).filter(|it| !own.contains(it.uid.as_str())))
    }

    fn state(&self) -> String {
        let (verdict, is_plural) = (self.alike[0].verdict, self.alike.len() > 1);
        let ages = Vec::from_iter(self.alike.iter().filter_map(|it| it.age));
        let Some(oldest) = ages.iter().copied().max() else { return verdict_words(verdict, is_plural).into() };
        let age =
            format!("{}{}", if ages.iter().all(|it| span(*it) == span(oldest)) { "" } else { "up to " }, span(oldest));
        match self.alike.iter().filter_map(|it| it.time_left()).max() {
            _ if verdict == Verdict::Stuck => {
                format!("{} been stuck for {age}", if is_plural { "have" } else { "has" })
            }
            Some(left) => {
                let left = span(left + Duration::from_millis(999));
                format!("{} ({age} so far, stuck in {left})", verdict_words(verdict, is_plural))
            }
            None => format!("{} (Terminating for {age})", verdict_words(verdict, is_plural)),
        }
    }

    /// What has the words that give the reason. What a controller has said need not be why it is down.
    pub fn witness(&self) -> Option<&'a Evidence> {
        let root = self.locks.first().filter(|_| self.alike[0].is_deleting())?;
        let mut quotes = root.evidence.iter().filter(|it| it.heading.is_some());
        match root.words() {
            Some(words) => quotes.find(|it| it.message.contains(words) || it.in_brief() == words),
            None => quotes.next().filter(|_| root.cause() != Cause::Finalizer || root.key.has_error()),
        }
    }

    /// The line below the sentence.
    pub fn quote(&self, page: &mut Page<'_>) {
        let Some(root) = self.locks.first().filter(|_| self.alike[0].is_deleting()) else { return };
        let words = match (root.words(), self.witness()) {
            (Some(words), _) => format!("\"{}\"", excerpt(words)),
            (None, Some(evidence)) => excerpt(evidence.in_brief()),
            (None, None) => return,
        };
        let source = self.witness().filter(|it| it.source != Source::Related);
        let mut about = Vec::from_iter(source.map(|it| source_name(it.source).to_lowercase()));
        about.extend(source.and_then(|it| it.cite.clone()).filter(|it| !it.is_empty()));
        about
            .extend(self.locks.iter().any(|it| it.summary != root.summary).then(|| format!("of {}", root.object.name)));
        let about = if about.is_empty() { String::new() } else { format!(" ({})", about.join(", ")) };
        page.write("  ", "  ", Tone::Plain, &format!("{words}{about}"));
    }
}

fn causes(alike: &[&Diagnosis]) -> usize {
    HashSet::<String>::from_iter(alike.iter().map(|it| it.cause_id())).len()
}

pub fn source_name(source: Source) -> &'static str {
    match source {
        Source::Event => "Event",
        Source::Condition => "Condition",
        Source::Status => "Status",
        Source::Log => "Log",
        Source::Controller => "Controller",
        Source::Lease => "Lease",
        Source::DryRun => "Dry run",
        Source::Spec | Source::Metadata | Source::Related | Source::Catalog => "Note",
    }
}

/// For a line that begins with the name of its source.
pub fn in_short(evidence: &Evidence) -> String {
    let words = shorten(evidence.in_brief(), EVIDENCE_CHARS);
    match (&evidence.cite, &evidence.heading) {
        (Some(cite), _) if !cite.is_empty() => format!("{words} ({cite})"),
        (None, Some(heading)) => format!("{heading} {words}"),
        _ => words,
    }
}
