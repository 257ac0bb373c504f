//! Finds what a bounded tail of its controller's log says about an object.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;

use super::denial;
use super::fault::{Activity, Fault, Remark};
use super::log_line::{is_about, is_about_a_watch, is_crash, is_error, without_stack};
use super::timing::{is_near_deletion, is_recent, is_since_deletion};
use super::wording::{is_about_deletion, is_conflict, is_done, is_progress, is_waiting, mentions, quote};
use crate::client::Read;
use crate::inspect::{Case, View, why};
use crate::model::{Evidence, Json, Object, Source};

const MAX_PODS: usize = 4;
/// How far back the lines about an object are still taken for its current state.
const LAST_LINES: usize = 8;
/// controller-runtime retries at least every 1000 seconds.
const LONGEST_BACKOFF: Duration = Duration::from_secs(1020);
const MAX_CONTAINERS: usize = 6;
const SIDECARS: [&str; 4] = ["kube-rbac-proxy", "istio-proxy", "linkerd-proxy", "liveness-probe"];

pub struct Line {
    pub time: Option<Timestamp>,
    pub text: String,
}

impl Line {
    fn of(line: &str) -> Self {
        match line.split_once(' ').and_then(|(time, text)| Some((time.parse().ok()?, text))) {
            Some((time, text)) => Self { time: Some(time), text: text.into() },
            None => Self { time: None, text: line.into() },
        }
    }
}

#[derive(Default)]
pub struct Logged {
    pub faults: Vec<Fault>,
    pub remarks: Vec<Remark>,
    /// The last line about it, if that is from before the deletion.
    pub last_word: Option<Evidence>,
    pub is_going_round: bool,
    /// It has said the same again and again, and lately.
    pub repeats_itself: bool,
    pub activity: Option<Activity>,
    /// Some log was read.
    pub was_read: bool,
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
    is_error(&Line::of(line).text) || line.contains("hook")
}

/// `pods` are the controller's.
pub async fn about(case: Case<'_>, pods: &[Object]) -> Logged {
    let scheduled = pods.iter().filter(|pod| !pod.text("spec.nodeName").is_empty());
    let containers = scheduled.take(MAX_PODS).flat_map(|pod| {
        let names = pod.items("spec.containers").iter().map(|container| container.text("name"));
        names.filter(|name| !SIDECARS.contains(name)).take(MAX_CONTAINERS).map(move |name| (pod, name))
    });
    let searches = containers.map(|(pod, container)| async move {
        let status = pod.items("status.containerStatuses").iter().find(|status| status.text("name") == container);
        let is_down = status.is_some_and(|status| status.text("state.waiting.reason") == "CrashLoopBackOff");
        let lines = read(&case, pod, container, is_down).await.ok()?;
        // These are the same for every object, and there can be thousands of those.
        let errors = case.once(&format!("{}/{container}", pod.uid()), async |_| Errors::among(&lines)).await;
        Some(Log { case, pod, lines: &lines, errors: &errors, is_down }.search())
    });
    let found: Vec<Logged> = join_all(searches).await.into_iter().flatten().collect();
    let mut faults: Vec<Fault> = found.iter().flat_map(|it| it.faults.clone()).collect();
    faults.sort_by_key(|fault| (fault.is_doubtful, fault.is_general, std::cmp::Reverse(fault.time)));
    faults.truncate(if faults.first().is_some_and(|best| best.is_doubtful) { 1 } else { 2 });
    faults.dedup_by_key(|fault| fault.is_general);
    Logged {
        faults,
        remarks: found.iter().flat_map(|it| it.remarks.clone()).collect(),
        last_word: found.iter().find_map(|it| it.last_word.clone()),
        is_going_round: found.iter().any(|it| it.is_going_round),
        repeats_itself: found.iter().any(|it| it.repeats_itself),
        activity: found.iter().filter_map(|it| it.activity.clone()).max_by_key(|it| it.time),
        was_read: !found.is_empty(),
    }
}

/// The positions of the last errors, newest first.
struct Errors(Vec<usize>);

impl Errors {
    fn among(lines: &[Line]) -> Self {
        const KEPT: usize = 40;
        Self((0..lines.len()).rev().filter(|position| is_error(&lines[*position].text)).take(KEPT).collect())
    }
}

/// One failure is often logged at each level that it passes, and the last line may have lost the reason.
fn fullest<'a>(last: &'a Line, all: &[&'a Line]) -> &'a Line {
    let is_same_pass =
        |line: &&&Line| line.time.zip(last.time).is_some_and(|(at, end)| end.as_second() - at.as_second() < 2);
    let length = |line: &Line| without_stack(&line.text).len();
    let fuller = all.iter().take_while(is_same_pass).filter(|line| 2 * length(line) > 3 * length(last));
    fuller.max_by_key(|line| length(line)).unwrap_or(&last)
}

struct Log<'a> {
    case: Case<'a>,
    pod: &'a Object,
    lines: &'a [Line],
    errors: &'a Errors,
    /// It is the log of a container that has crashed.
    is_down: bool,
}

impl Log<'_> {
    fn search(&self) -> Logged {
        if let Some(line) = self.gave_up() {
            let remark =
                Remark { evidence: self.quote(line, "ends with"), time: line.time, is_waiting: false, is_open: true };
            return Logged { remarks: vec![remark], is_going_round: true, was_read: true, ..Logged::default() };
        }
        let (case, name) = (self.case, self.case.object.name());
        let is_new = |line: &Line| line.time.is_none() || is_since_deletion(case, line.time);
        let is_current =
            |line: &Line| is_new(line) || is_near_deletion(case, line.time) || is_about_deletion(&line.text);
        let is_ours = |line: &&Line| is_about(&line.text, name, case.object.namespace()) && !is_conflict(&line.text);
        let own: Vec<&Line> = self.lines.iter().rev().filter(is_ours).filter(|line| is_current(line)).collect();
        // An object called pg-failover must not make every line about it an error.
        let words = |line: &Line| line.text.replace(name, "X");

        let failures: Vec<&Line> = own.iter().copied().filter(|line| is_error(&words(line))).collect();
        let failure = failures.first().map(|last| fullest(last, &failures));
        let fault = failure.map(|line| self.fault(line, "says"));
        let general = self.general(&is_current).filter(|it| fault.is_none() || !it.is_doubtful);
        let general = general.filter(|it| fault.as_ref().is_none_or(|own| own.evidence != it.evidence));

        let routine = own.iter().filter(|line| is_new(line) && !is_error(&words(line)));
        // A pass of the controller logs several lines, and the last is often only that it has ended.
        let mut last: Vec<&&Line> = routine.clone().take(LAST_LINES).collect();
        let says_done = |line: &&&&Line| is_about_deletion(&words(line)) && is_done(&words(line));
        let is_going_round = last.iter().filter(says_done).count() > 1 && failure.is_none();
        last.sort_by_key(|line| (!is_waiting(&words(line)), !is_about_deletion(&words(line))));
        let (mut seen, said) = (HashSet::new(), last.len());
        last.retain(|line| seen.insert(without_stack(&line.text).replace(|c: char| c.is_ascii_digit(), "")));
        let is_late =
            routine.clone().next().and_then(|line| line.time).is_some_and(|time| case.since(time) < LONGEST_BACKOFF);
        let repeats_itself = is_late && last.len() < said;
        let remark = |line: &&&Line| Remark {
            evidence: self.quote(line, "says"),
            time: line.time,
            is_waiting: is_waiting(&words(line)),
            is_open: is_about_deletion(&words(line)),
        };
        let remarks = last.iter().take(2).map(remark).collect();
        let last_word = self.lines.iter().rev().find(is_ours).filter(|line| !is_new(line));
        let last_word = last_word.map(|line| self.quote(line, "last mentions it before its deletion"));
        let mut advances = routine.filter(|line| is_progress(&words(line)));
        let activity = advances.next().and_then(|line| {
            Some(Activity { evidence: self.quote(line, "says"), time: line.time?, is_news: true, is_waiting: false })
        });
        Logged {
            faults: fault.into_iter().chain(general).collect(),
            remarks,
            last_word,
            is_going_round,
            repeats_itself,
            activity,
            was_read: true,
        }
    }

    /// A conflict is routine, unless the controller lost one over its finalizer and has not tried again.
    fn gave_up(&self) -> Option<&Line> {
        let object = self.case.object;
        let mut own = self.lines.iter().rev().filter(|line| is_about(&line.text, object.name(), object.namespace()));
        let is_old = |line: &&Line| line.time.is_some_and(|time| self.case.since(time) > LONGEST_BACKOFF);
        let last = own.clone().next().filter(|line| is_conflict(&line.text) && is_since_deletion(self.case, line.time));
        last.filter(is_old).filter(|_| own.any(|line| is_conflict(&line.text) && mentions(&line.text, &["finalizer"])))
    }

    /// Trouble that does not name the object: it counts if it stops the whole controller, and is otherwise only shown.
    fn general(&self, is_current: &dyn Fn(&Line) -> bool) -> Option<Fault> {
        let errors = self.errors.0.iter().map(|position| &self.lines[*position]);
        let errors = errors.filter(|line| self.is_down || is_current(line));
        let ty = &self.case.object.ty;
        let is_denied_its_type = |line: &&Line| {
            let is_its_type = |qualified: String| qualified.split('/').next() == Some(&ty.qualified());
            denial::find(&line.text).is_some_and(|access| is_its_type(access.qualified()))
        };
        let stops_it = |line: &&Line| is_about_a_watch(&line.text) || (self.is_down && is_crash(&line.text));
        let decisive = errors.clone().find(is_denied_its_type).or_else(|| errors.clone().find(stops_it));
        if let Some(line) = decisive.or(errors.clone().next().filter(|_| self.is_down)) {
            return Some(Fault { is_general: true, ..self.fault(line, "says") });
        }
        // A line that names a namespace or an object is about some other object.
        let unaddressed = errors.filter(|line| !mentions(&line.text, &["namespace", "\"name\"", "name="]));
        let line = unaddressed.min_by_key(|line| !is_about_deletion(&line.text))?;
        Some(Fault {
            is_general: true,
            is_doubtful: true,
            ..self.fault(line, "has this error, which may be about something else")
        })
    }

    fn fault(&self, line: &Line, verb: &str) -> Fault {
        Fault { time: line.time, ..Fault::new(self.quote(line, verb), is_recent(self.case, &line.text, line.time)) }
    }

    fn quote(&self, line: &Line, verb: &str) -> Evidence {
        let heading = format!("The log of pod {}/{} {verb}:", self.pod.namespace(), self.pod.name());
        quote(Source::Log, heading, &without_stack(&line.text))
    }
}
