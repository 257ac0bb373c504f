//! Decides which signals count: those that are the controller's, about this deletion, and not outdated by another.

use std::cmp::Reverse;
use std::time::Duration;

use futures::future::join_all;

use super::denial;
use super::signal::{Author, CLOCK_SLACK, FRESH, Severity, Signal};
use super::wording::Tone;
use crate::inspect::Case;
use crate::model::Source;

/// controller-runtime retries at least every 1000 seconds.
const LONGEST_BACKOFF: Duration = Duration::from_secs(1020);
/// After this long, an event or a line of a log no longer says what the controller is doing.
const SILENCE: Duration = Duration::from_mins(30);

pub struct Signals {
    /// Best first.
    pub counted: Vec<Signal>,
    /// A statement that is new, and for how much longer.
    pub progress: Option<(Signal, Duration)>,
    /// The controller's last word during this deletion, whether or not it counts.
    pub latest: Option<Signal>,
    /// From before the deletion, or from others. They are shown where nothing else explains it.
    pub background: Vec<Signal>,
}

impl Signals {
    pub async fn weigh(case: Case<'_>, mut all: Vec<Signal>) -> Self {
        // A condition keeps its old time while one error goes on, which the same words elsewhere then show.
        let now = Vec::from_iter(all.iter().filter(|it| it.is_current && it.author == Author::Controller).cloned());
        for old in all.iter_mut().filter(|it| it.stands && !it.is_current) {
            let Some(echo) = now.iter().filter(|said| old.is_echo_of(said)).max_by_key(|it| it.time) else { continue };
            old.is_current = true;
            // That error then lasts only as long as its echo does.
            if old.severity == Severity::Failure {
                (old.stands, old.time, old.repeats) = (echo.stands, echo.time, echo.repeats);
            }
        }
        // A collision of two writers is routine, unless it is the last that was ever heard.
        let last = now.iter().filter_map(|it| it.time).max().filter(|time| case.since(*time) > FRESH);
        for signal in all.iter_mut().filter(|it| it.severity == Severity::Routine && last.is_some() && it.time == last)
        {
            signal.severity = Severity::Failure;
        }
        let (own, mut background): (Vec<Signal>, Vec<Signal>) =
            all.into_iter().partition(|it| it.is_current && it.author != Author::Stranger);
        background.sort_by_key(|it| (it.author, !it.reads_as_failure(), Reverse(it.time)));
        let latest = own.iter().max_by_key(|it| (it.time, it.evidence.heading.is_some())).cloned();
        let granted = join_all(own.iter().map(|it| is_granted_again(case, it))).await;
        let own: Vec<&Signal> = own.iter().zip(granted).filter(|(_, is)| !is).map(|(it, _)| it).collect();
        let scales = Scales { case, all: &own };
        let statements: Vec<&Signal> =
            own.iter().copied().filter(|it| it.severity == Severity::Statement && scales.still_holds(it)).collect();
        let failures = own.iter().filter(|it| it.severity == Severity::Failure && !scales.is_over(it, &statements));
        let said = statements.iter().filter(|it| !(it.reads_as_failure() && scales.is_over(it, &statements)));
        let mut counted: Vec<Signal> = failures.chain(said).map(|it| (*it).clone()).collect();
        // One failure is often reported at each level that it passes, and some of those lose the reason.
        let newest = counted.iter().filter_map(|it| it.time).max();
        let is_outdated = |it: &Signal| {
            !it.stands && newest.zip(it.time).is_some_and(|(a, b)| a.duration_since(b).unsigned_abs() > FRESH)
        };
        counted.sort_by_key(|it| {
            let is_bare = it.evidence.heading.is_none() || !it.words().contains(' ');
            (
                is_bare,
                it.tone != Tone::Waiting,
                is_outdated(it),
                it.author,
                !it.stands && it.severity != Severity::Failure,
                Reverse(it.words().len().min(120) / 40),
                !it.stands,
                Reverse(it.time),
            )
        });
        let news = statements.iter().filter(|it| scales.is_new(it) && it.tone == Tone::Plain).max_by_key(|it| it.time);
        let progress = news.map(|it| ((*it).clone(), FRESH.saturating_sub(scales.age(it))));
        Self { counted, progress, latest, background }
    }

    /// What a person would take for the controller's error.
    pub fn error(&self) -> Option<&Signal> {
        self.counted.iter().find(|it| it.reads_as_failure())
    }

    /// What it says that is no failure, or is one that speaks of waiting.
    pub fn statement(&self) -> Option<&Signal> {
        self.counted.iter().find(|it| it.severity == Severity::Statement || it.tone == Tone::Waiting)
    }

    pub fn surely_fails(&self) -> bool {
        self.counted.iter().any(is_sure_failure)
    }
}

fn is_sure_failure(signal: &Signal) -> bool {
    signal.severity == Severity::Failure && signal.author == Author::Controller
}

/// A log keeps a denial long after the right has been given back.
async fn is_granted_again(case: Case<'_>, signal: &Signal) -> bool {
    let Some(access) = denial::find(&signal.evidence.message).filter(|_| !signal.stands) else { return false };
    case.reader.is_allowed(&access).await == Ok(true)
}

struct Scales<'a> {
    case: Case<'a>,
    all: &'a [&'a Signal],
}

impl Scales<'_> {
    fn age(&self, signal: &Signal) -> Duration {
        signal.time.map(|time| self.case.since(time)).unwrap_or_default()
    }

    /// Progress is a statement that is new, where a loop repeats itself.
    fn is_new(&self, signal: &Signal) -> bool {
        let is_repeated = |other: &&Signal| other.repeats > 1 && signal.is_echo_of(other);
        signal.repeats == 1 && signal.time.is_some() && self.age(signal) < FRESH && !self.all.iter().any(is_repeated)
    }

    fn goes_on(&self, failure: &Signal) -> bool {
        failure.repeats > 1 && self.age(failure) < LONGEST_BACKOFF
    }

    /// A controller that only fails still announces each try, and still has a phase.
    fn still_holds(&self, statement: &Signal) -> bool {
        let mut failures = self.all.iter().copied().filter(|it| is_sure_failure(it));
        if statement.tone == Tone::Waiting {
            return true;
        }
        if statement.tone == Tone::Error && failures.clone().any(|it| statement.is_echo_of(it)) {
            return false;
        }
        if statement.stands {
            return true;
        }
        if ![Source::Event, Source::Log].contains(&statement.evidence.source) {
            return self.age(statement) < SILENCE && failures.next().is_none();
        }
        let tries = failures.clone().map(|it| it.repeats).fold(0, u32::saturating_add);
        let is_its_try = |failure: &Signal| {
            let after = failure.time.zip(statement.time).map(|(failed, said)| failed.duration_since(said));
            let is_same_pass = after.is_some_and(|it| it.abs() <= CLOCK_SLACK);
            is_same_pass
                || (!self.is_new(statement) && (self.goes_on(failure) || after.is_some_and(|it| it.is_positive())))
        };
        self.age(statement) < SILENCE && !(tries >= statement.repeats / 2 && failures.any(is_its_try))
    }

    /// It happened once, or long ago, and the controller has moved on.
    fn is_over(&self, failure: &Signal, statements: &[&Signal]) -> bool {
        let is_later = |it: &&Signal| {
            it.repeats > 0
                && it.time.zip(failure.time).is_some_and(|(said, failed)| said.duration_since(failed) > CLOCK_SLACK)
        };
        !failure.stands && !self.goes_on(failure) && failure.tone != Tone::Waiting && statements.iter().any(is_later)
    }
}
