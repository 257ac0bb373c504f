//! Finds the last error about an object in a bounded tail of its controller's log.

use std::rc::Rc;

use futures::future::join_all;
use jiff::Timestamp;

use super::Fault;
use super::timing::{is_near_deletion, is_recent};
use super::wording::{is_about_deletion, is_conflict, is_error_like, mentions, quote};
use crate::cluster::Read;
use crate::facts::Case;
use crate::facts::{View, why};
use crate::model::{Json, Object, Source};

const MAX_PODS: usize = 2;
const MAX_CONTAINERS: usize = 6;
const SIDECARS: [&str; 4] = ["kube-rbac-proxy", "istio-proxy", "linkerd-proxy", "liveness-probe"];

pub struct Line {
    pub time: Option<Timestamp>,
    pub text: String,
}

/// The lines of a container's log that `keep` wants. Each log is read once for each named search.
pub async fn read(
    view: &View<'_>,
    pod: &Object,
    container: &str,
    previous: bool,
    (search, keep): (&str, fn(&str) -> bool),
) -> Read<Rc<[Line]>> {
    let key = format!("{}/{container}/{search}", pod.uid());
    let lines = view.once(&key, async |view| -> Read<Rc<[Line]>> {
        let log = view.reader.log(pod, container, previous).await?;
        let lines = log.lines().map(|line| {
            match line.split_once(' ').and_then(|(time, text)| Some((time.parse().ok()?, text))) {
                Some((time, text)) => (Some(time), text),
                None => (None, line),
            }
        });
        Ok(lines.filter(|(_, text)| keep(text)).map(|(time, text)| Line { time, text: text.to_owned() }).collect())
    });
    (*lines.await).clone().inspect_err(|failure| {
        view.not_checked(format!("get pods/log of {}/{}", pod.namespace(), pod.name()), why(failure))
    })
}

/// `pods` are the controller's.
pub async fn faults(case: Case<'_>, pods: &[Object]) -> Vec<Fault> {
    let scheduled = pods.iter().filter(|pod| !pod.text("spec.nodeName").is_empty());
    let containers = scheduled.take(MAX_PODS).flat_map(|pod| {
        let names = pod.items("spec.containers").iter().map(|container| container.text("name"));
        names.filter(|name| !SIDECARS.contains(name)).take(MAX_CONTAINERS).map(move |name| (pod, name))
    });
    let searches = containers.map(|(pod, container)| async move {
        let status = pod.items("status.containerStatuses").iter().find(|status| status.text("name") == container);
        let is_down = status.is_some_and(|status| status.text("state.waiting.reason") == "CrashLoopBackOff");
        let lines = read(&case, pod, container, is_down, ("errors", is_error_line)).await.ok()?;
        let (name, namespace) = (case.object.name(), case.object.namespace());
        let is_current =
            |line: &Line| line.time.is_none() || is_near_deletion(case, line.time) || is_about_deletion(&line.text);
        // An object called pg-failover must not make every line about it an error.
        let is_fault =
            |line: &Line| is_about(&line.text, name, namespace) && is_error_line(&line.text.replace(name, "X"));
        let line = lines.iter().rev().find(|line| is_fault(line) && is_current(line))?;
        let evidence = quote(
            Source::Log,
            format!("The log of pod {}/{} says:", pod.namespace(), pod.name()),
            &without_stack(&line.text),
        );
        Some(Fault { time: line.time, ..Fault::new(evidence, is_recent(case, &line.text, line.time)) })
    });
    let found = join_all(searches).await.into_iter().flatten();
    found.max_by_key(|fault| fault.time).into_iter().collect()
}

fn is_error_line(line: &str) -> bool {
    let klog_level = line
        .chars()
        .next()
        .filter(|_| line.get(1..5).is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit())));
    let mut words = line.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).take(8);
    let is_routine = klog_level == Some('I')
        || words.any(|word| ["info", "debug", "trace"].iter().any(|level| word.eq_ignore_ascii_case(level)));
    let admits_failure =
        || mentions(line, &["failed to", "unable to", "cannot ", "could not", "\"error\":", "error=", "err="]);
    !is_conflict(line) && if is_routine { admits_failure() } else { klog_level == Some('E') || is_error_like(line) }
}

/// Whether the line names this object, and not one with a longer name or a namesake in another namespace.
fn is_about(line: &str, name: &str, namespace: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let occurrences = |word: &str| -> Vec<usize> {
        let stands_alone = |start: &usize| {
            let after = &line[start + word.len()..];
            !line[..*start].ends_with(|c| is_part(c) || c == '.')
                && !after.strip_prefix('.').unwrap_or(after).starts_with(is_part)
        };
        line.match_indices(word).map(|(start, _)| start).filter(stands_alone).collect()
    };
    let starts = occurrences(name);
    if starts.is_empty() || namespace.is_empty() {
        return !starts.is_empty();
    }
    let names_a_namespace =
        line.to_lowercase().contains("namespace") || starts.iter().all(|start| line[..*start].ends_with('/'));
    !names_a_namespace || !occurrences(namespace).is_empty()
}

/// A structured line without its stack trace, which would bury the error.
fn without_stack(line: &str) -> String {
    match serde_json::from_str::<serde_json::Map<String, serde_json::Value>>(line) {
        Ok(mut fields) => {
            fields.retain(|key, _| !["stacktrace", "errorVerbose", "reconcileID"].contains(&key.as_str()));
            serde_json::Value::Object(fields).to_string()
        }
        Err(_) => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::{is_about, is_error_line};

    #[test]
    fn routine_lines_are_no_errors() {
        for line in ["E0101 sync.go:1] shop/db", "ERROR Reconciler error", r#"level=info msg="failed to delete""#] {
            assert!(is_error_line(line), "{line}");
        }
        for line in [
            r#"{"level":"info","msg":"waiting","timeout":"10m"}"#,
            "I0101 a.go:1] 0 failures",
            "ERROR the object has been modified",
        ] {
            assert!(!is_error_line(line), "{line}");
        }
    }

    #[test]
    fn takes_only_lines_about_this_object() {
        for line in ["cleanup of shop/db failed", r#"{"name":"db","namespace":"shop"}"#, "cannot delete db."] {
            assert!(is_about(line, "db", "shop"), "{line}");
        }
        for line in [
            "shop/db-2 failed",
            "other/db failed",
            r#"{"name":"db","namespace":"shop-2"}"#,
            "mydb failed",
            "db.acme.io is down",
        ] {
            assert!(!is_about(line, "db", "shop"), "{line}");
        }
    }
}
