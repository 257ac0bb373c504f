//! Finds what a bounded tail of its controller's log says about an object.

use std::rc::Rc;

use futures::future::join_all;
use jiff::Timestamp;

use super::log_line::{is_about, is_about_a_watch, is_crash, is_error, without_stack};
use super::timing::{is_near_deletion, is_recent, is_since_deletion};
use super::wording::{is_about_deletion, is_conflict, is_progress, is_waiting, mentions, quote};
use super::{Activity, Fault, Remark, denial};
use crate::cluster::Read;
use crate::facts::{Case, View, why};
use crate::model::{Evidence, Json, Object, Source};

const MAX_PODS: usize = 2;
const MAX_CONTAINERS: usize = 6;
const SIDECARS: [&str; 4] = ["kube-rbac-proxy", "istio-proxy", "linkerd-proxy", "liveness-probe"];

pub struct Line {
    pub time: Option<Timestamp>,
    pub text: String,
}

#[derive(Default)]
pub struct Logged {
    pub faults: Vec<Fault>,
    pub remark: Option<Remark>,
    pub activity: Option<Activity>,
    /// Some log was read.
    pub was_read: bool,
}

pub async fn read(view: &View<'_>, pod: &Object, container: &str, previous: bool) -> Read<Rc<[Line]>> {
    let key = format!("{}/{container}/{previous}", pod.uid());
    let lines = view.once(&key, async |view| -> Read<Rc<[Line]>> {
        let log = view.reader.log(pod, container, previous).await?;
        let line = |line: &str| match line.split_once(' ').and_then(|(time, text)| Some((time.parse().ok()?, text))) {
            Some((time, text)) => Line { time: Some(time), text: text.into() },
            None => Line { time: None, text: line.into() },
        };
        Ok(log.lines().map(line).collect())
    });
    (*lines.await).clone().inspect_err(|failure| {
        view.not_checked(format!("get pods/log of {}/{}", pod.namespace(), pod.name()), why(failure))
    })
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
        remark: found.iter().filter_map(|it| it.remark.clone()).max_by_key(|it| (it.is_waiting, it.time)),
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
        let (case, name) = (self.case, self.case.object.name());
        let is_new = |line: &Line| line.time.is_none() || is_since_deletion(case, line.time);
        let is_current =
            |line: &Line| is_new(line) || is_near_deletion(case, line.time) || is_about_deletion(&line.text);
        let is_ours = |line: &&Line| is_about(&line.text, name, case.object.namespace()) && !is_conflict(&line.text);
        let own: Vec<&Line> = self.lines.iter().rev().filter(is_ours).filter(|line| is_current(line)).collect();
        // An object called pg-failover must not make every line about it an error.
        let words = |line: &Line| line.text.replace(name, "X");

        let failure = own.iter().find(|line| is_error(&words(line)));
        let fault = failure.map(|line| self.fault(line, "says"));
        let general = self.general(&is_current).filter(|it| fault.is_none() || !it.is_doubtful);
        let general = general.filter(|it| fault.as_ref().is_none_or(|own| own.evidence != it.evidence));

        let routine = own.iter().filter(|line| is_new(line) && !is_error(&words(line)));
        // A pass of the controller logs several lines, and the last is often only that it has ended.
        let rank = |line: &&&Line| (!is_waiting(&words(line)), !is_about_deletion(&words(line)));
        let remark = routine.clone().take(8).min_by_key(rank).map(|line| Remark {
            evidence: self.quote(line, "says"),
            time: line.time,
            is_waiting: is_waiting(&words(line)),
            is_open: is_about_deletion(&words(line)),
        });
        let mut advances = routine.filter(|line| is_progress(&words(line)));
        let activity = advances.next().and_then(|line| {
            Some(Activity { evidence: self.quote(line, "says"), time: line.time?, is_news: true, is_waiting: false })
        });
        Logged { faults: fault.into_iter().chain(general).collect(), remark, activity, was_read: true }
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
