//! The signals in a bounded tail of a controller's log.

use std::cell::OnceCell;
use std::rc::Rc;

use futures::future::join_all;
use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp};

use super::denial;
use super::log_entry::{Entry, is_about};
use super::signal::{Severity, Signal, is_since_deletion};
use crate::client::{Access, Read};
use crate::inspect::{Case, View, why};
use crate::model::{Json, Object, Source};
use crate::text::words::span;

const MAX_PODS: usize = 4;
const MAX_CONTAINERS: usize = 6;
/// How far back the lines about an object are taken for its present state.
const MAX_LINES: usize = 60;
const MAX_SIGNALS: usize = 12;
const BURST: SignedDuration = SignedDuration::from_millis(500);
const SIDECARS: [&str; 4] = ["kube-rbac-proxy", "istio-proxy", "linkerd-proxy", "liveness-probe"];

pub struct Line {
    pub time: Option<Timestamp>,
    pub text: String,
    /// Most lines are about other objects, and are never parsed.
    entry: OnceCell<Entry>,
}

impl Line {
    pub fn of(line: &str) -> Self {
        let stamped = line.split_once(' ').and_then(|(time, text)| Some((time.parse().ok()?, text)));
        let (time, text) = stamped.map_or((None, line), |(time, text)| (Some(time), text));
        Self { time, text: console::strip_ansi_codes(text).into(), entry: OnceCell::new() }
    }

    fn entry(&self) -> &Entry {
        self.entry.get_or_init(|| Entry::parse(&self.text))
    }
}

pub async fn read(view: &View<'_>, pod: &Object, container: &str, previous: bool) -> Read<Rc<[Line]>> {
    let key = format!("{}/{container}/{previous}", pod.uid());
    let lines = view.once(&key, async |view| -> Read<Rc<[Line]>> {
        let log = view.reader.log(pod, container, previous).await?;
        Ok(log.lines().map(Line::of).collect())
    });
    (*lines.await).clone().inspect_err(|failure| {
        view.not_checked(format!("get pods/log of {}/{}", pod.namespace(), pod.name()), why(failure))
    })
}

/// Whether a line, with its time, can matter to an object that it does not name. Juju's agents log their hooks.
pub fn is_telling(line: &str) -> bool {
    Line::of(line).entry().is_failure != Some(false) || denial::find(line).is_some() || line.contains("hook")
}

/// What the controller's `pods` have logged about the object. None if no log could be read.
pub async fn signals(case: Case<'_>, pods: &[Object]) -> Option<Vec<Signal>> {
    let scheduled = pods.iter().filter(|pod| !pod.text("spec.nodeName").is_empty());
    let containers = scheduled.take(MAX_PODS).flat_map(|pod| {
        let names = pod.items("spec.containers").iter().map(|container| container.text("name"));
        names.filter(|name| !SIDECARS.contains(name)).take(MAX_CONTAINERS).map(move |name| (pod, name))
    });
    let searches = containers.map(async |(pod, container)| {
        let status = pod.items("status.containerStatuses").iter().find(|status| status.text("name") == container);
        let has_crashed = status.is_some_and(|status| status.text("state.waiting.reason") == "CrashLoopBackOff");
        let lines = read(&case, pod, container, has_crashed).await.ok()?;
        let log = Log { case, pod, lines: &lines };
        // That is the same for every object of a type, and there can be thousands of those.
        let key = format!("{}/{container}/{}", pod.uid(), case.object.ty.qualified());
        let general = case.once(&key, async |_| log.general(has_crashed)).await;
        let general = general.0.map(|at| log.signal(at, 1));
        let general = general.map(|it| Signal { severity: Severity::Failure, is_current: true, ..it });
        Some(Vec::from_iter(log.about_the_object().into_iter().chain(general)))
    });
    join_all(searches).await.into_iter().flatten().reduce(|all, more| [all, more].concat())
}

/// The position of a line that stops the controller, whichever object it is at.
struct General(Option<usize>);

struct Log<'a> {
    case: Case<'a>,
    pod: &'a Object,
    lines: &'a [Line],
}

impl Log<'_> {
    /// Newest first, with like lines counted. From before the deletion, only the last.
    fn about_the_object(&self) -> Vec<Signal> {
        let object = self.case.object;
        let is_ours = |line: &Line| {
            is_about(&line.text, object.name(), object.namespace())
                && ["", &object.ty.kind].contains(&line.entry().kind.as_str())
        };
        let mut alike: IndexMap<(&str, bool), (usize, u32)> = IndexMap::new();
        for (at, line) in self.lines.iter().enumerate().rev().filter(|(_, line)| is_ours(line)).take(MAX_LINES) {
            let is_current = line.time.is_none() || is_since_deletion(self.case, line.time);
            alike.entry((&line.entry().words, is_current)).or_insert((at, 0)).1 += 1;
            if !is_current {
                break;
            }
        }
        let (failures, others): (Vec<_>, Vec<_>) =
            alike.into_values().partition(|(at, _)| self.lines[*at].entry().is_failure == Some(true));
        let kept = failures.into_iter().take(MAX_SIGNALS).chain(others.into_iter().take(MAX_SIGNALS));
        kept.map(|(at, repeats)| self.signal(at, repeats)).collect()
    }

    /// The last words of a container that crashed, or a refusal to let it lead, or list or watch the object's type.
    fn general(&self, has_crashed: bool) -> General {
        let ty = self.case.object.ty.qualified();
        let is_denied = |line: &Line| {
            let is_blinding = |it: &Access| it.qualified() == ty && ["list", "watch"].contains(&&*it.verb);
            denial::find(&line.text).is_some_and(|it| is_blinding(&it) || denial::is_of_a_lease(&it))
        };
        let last = |is_it: &dyn Fn(&Line) -> bool| self.lines.iter().rposition(is_it);
        let crash = || {
            let (graded, plain) = (last(&|it| it.entry().is_failure == Some(true)), self.last_words());
            graded.max(plain.filter(|at| self.signal(*at, 1).may_be_an_error())).or(plain)
        };
        General(last(&is_denied).or_else(|| has_crashed.then(crash).flatten()))
    }

    /// Where no line has a level. A stack or a list of flags is indented, and the reason is its heading or comes before that.
    fn last_words(&self) -> Option<usize> {
        let is_indented = |at: &usize| self.lines[*at].text.starts_with(char::is_whitespace);
        let is_plain = |it: &Line| it.entry().is_failure.is_none() && !it.text.trim().is_empty();
        let plain = Vec::from_iter((0..self.lines.len()).filter(|at| is_plain(&self.lines[*at])));
        let end = plain.last()?;
        if !is_indented(end) {
            return Some(*end);
        }
        let times = |at: &usize| self.lines[*at].time.zip(self.lines[*end].time);
        let burst = plain.iter().copied().filter(|at| times(at).is_none_or(|(it, end)| end.duration_since(it) < BURST));
        let above = Vec::from_iter(burst.take_while(|at| !is_indented(at)));
        let error = above.iter().rfind(|at| self.signal(**at, 1).may_be_an_error());
        error.or(above.iter().nth_back(1)).or(above.last()).copied()
    }

    fn signal(&self, at: usize, repeats: u32) -> Signal {
        let (line, entry) = (&self.lines[at], self.lines[at].entry());
        let severity = match entry.is_failure {
            // Two writers collided, and the controller simply tries again.
            _ if entry.words.contains("the object has been modified") => Severity::Routine,
            Some(true) => Severity::Failure,
            _ => Severity::Statement,
        };
        // A traceback has its error on the first line that is not indented.
        let after = self.lines[at + 1..].iter().map(|it| it.text.as_str());
        let is_traced = after.clone().next().is_some_and(|it| it.starts_with("Traceback"));
        let error = after.skip(1).take_while(|_| is_traced).find(|it| !it.starts_with(' '));
        let [text, words] =
            [&entry.text, &entry.words].map(|it| error.map_or(it.clone(), |error| format!("{it} {error}")));
        let heading = format!("The log of pod {}/{} says:", self.pod.namespace(), self.pod.name());
        let mut signal = Signal::new(self.case, Source::Log, heading, &text, &words);
        let times = (repeats > 1).then(|| format!("{repeats} times"));
        let ago = line.time.map(|time| format!("{} ago", span(self.case.since(time))));
        signal.evidence.cite = Some(Vec::from_iter(times.into_iter().chain(ago)).join(", last "));
        Signal { severity, repeats, ..signal.at(self.case, line.time) }
    }
}
