//! A Juju model can hang on a failed hook while nothing in Kubernetes is Terminating. Juju alone can end that.

use std::sync::LazyLock;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Pod};
use regex_lite::Regex;

use crate::client::Query;
use crate::inspect::signals::logs::{self, Line};
use crate::inspect::signals::quote;
use crate::inspect::{Case, Purpose};
use crate::mask::pattern;
use crate::model::{Blocker, Cause, Command, Hold, Json, Lock, Object, ResourceType, Source, group_by};
use crate::text::words::list;

pub const MODEL_LABELS: [&str; 2] = ["model.juju.is/name", "juju-model"];
const AGENT_CONTAINERS: [&str; 2] = ["charm", "juju-operator"];
const MAX_UNITS: usize = 100;

static FAILED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"hook "([\w-]+)".* failed|awaiting error resolution for "([\w-]+)" hook"#));
static UNIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\bunit-([a-z][a-z0-9-]*)-|uniter\.([a-z][a-z0-9-]*)/)(\d+)\b"));

struct Failed {
    unit: String,
    hook: String,
    line: String,
}

struct Model {
    name: String,
    failures: Vec<Failed>,
    is_fully_read: bool,
    has_storage: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
enum Finding {
    HookFailed,
    /// Nothing points to a hook, so nothing drastic is suggested.
    Quiet,
    Unread,
}

pub async fn examine(case: Case<'_>) -> Option<Blocker> {
    let model = gather(case).await?;
    Some(describe(&model, judge(&model, case.object), case.object))
}

async fn gather(case: Case<'_>) -> Option<Model> {
    let object = case.object;
    let namespace = match &object.ty {
        _ if case.purpose == Purpose::Listing => return None,
        ty if ty.is::<Namespace>() => Some(object.clone()),
        ty if ty.is::<Pod>() => case.namespace(object.namespace()).await.ok().flatten(),
        _ => return None,
    };
    let labelled = namespace.as_ref().and_then(|namespace| MODEL_LABELS.iter().find_map(|key| namespace.label(key)));
    let place = namespace.as_ref().map_or(object.namespace(), Object::name);
    let model = labelled.or(Some(place).filter(|_| object.label("app.kubernetes.io/managed-by") == Some("juju")))?;

    let (types, query) =
        ((ResourceType::of::<Pod>(), ResourceType::of::<PersistentVolumeClaim>()), Query::within(place));
    let (pods, claims) = tokio::join!(case.list(&types.0, &query), case.reader.list(&types.1, &query));
    let (pods, has_storage) = (pods.unwrap_or_default(), !claims.is_ok_and(|claims| claims.is_empty()));
    let agents = pods.iter().filter(|pod| !pod.text("spec.nodeName").is_empty()).filter_map(|pod| {
        let mut containers = pod.items("spec.containers").iter().map(|container| container.text("name"));
        Some((pod, containers.find(|name| AGENT_CONTAINERS.contains(name))?))
    });
    let reads = agents.take(MAX_UNITS).map(|(pod, container)| async move {
        Some(unresolved(pod, &logs::read(&case, pod, container, false).await.ok()?))
    });
    let reads: Vec<Option<Vec<Failed>>> = join_all(reads).await;
    let is_fully_read = !reads.is_empty() && reads.iter().all(Option::is_some);
    Some(Model {
        name: model.into(),
        failures: reads.into_iter().flatten().flatten().collect(),
        is_fully_read,
        has_storage,
    })
}

fn judge(model: &Model, object: &Object) -> Finding {
    match model.failures.as_slice() {
        [] if model.is_fully_read || object.is_deleting() => Finding::Quiet,
        [] => Finding::Unread,
        _ => Finding::HookFailed,
    }
}

fn describe(Model { name: model, failures, has_storage, .. }: &Model, finding: Finding, object: &Object) -> Blocker {
    let lock =
        Lock::new(object.id(), Cause::JujuModel, finding, format!("is part of the Juju model {model}")).culprit(model);
    let blocker = if finding == Finding::HookFailed {
        let hooks = list(failures.iter().map(|it| format!("the failed {} hook of unit {}", it.hook, it.unit)));
        let logged =
            failures.iter().map(|it| quote(Source::Log, format!("The agent of unit {} logged:", it.unit), &it.line));
        lock.is(Hold::Blameless, format!("the Juju model {model} is held up by {hooks}")).evidence(logged)
    } else {
        lock.is(Hold::Blameless, format!("it is part of the Juju model {model}, whose removal is up to Juju")).advise(
            "If juju destroy-model hangs, look for a unit in error:",
            [Command::new(["juju", "status", "--model", model])],
        )
    };
    if finding == Finding::Quiet {
        return blocker;
    }
    let resolved = |flags: &[&str]| -> Vec<Command> {
        let units = failures.iter().map(|it| it.unit.as_str()).collect::<Vec<_>>();
        let units = if units.is_empty() { vec!["--all"] } else { units };
        units.into_iter().map(|unit| Command::new(["juju", "resolved", unit, "--model", model]).args(flags)).collect()
    };
    let storage = match has_storage {
        true => " The model has storage, which --release-storage keeps; --destroy-storage in its place wipes it.",
        false => "",
    };
    blocker
        .advise("Have Juju run a failed hook again:", resolved(&[]))
        .advise("Or skip the hook, which leaves its work undone:", resolved(&["--no-retry"]))
        .advise(
            format!("As a last resort, destroy the whole model regardless of errors. Cleanup is skipped, so cloud resources may be left behind.{storage}"),
            [Command::new(["juju", "destroy-model", model, "--force", "--no-wait"]).args(has_storage.then_some("--release-storage"))],
        )
}

/// For each unit that the pod logs for, the last hook that failed, unless one has run since.
fn unresolved(pod: &Object, lines: &[Line]) -> Vec<Failed> {
    let by_name = || {
        pod.name()
            .rsplit_once('-')
            .map(|(application, number)| format!("{}/{number}", application.trim_end_matches("-operator")))
    };
    let own_unit = pod.annotation("unit.juju.is/id").map(str::to_owned).or_else(by_name).unwrap_or_default();
    let unit_of = |line: &Line| {
        let logged = UNIT
            .captures(&line.text)
            .and_then(|unit| Some(format!("{}/{}", unit.get(1).or(unit.get(2))?.as_str(), &unit[3])));
        logged.unwrap_or_else(|| own_unit.clone())
    };
    let last_failure = |lines: Vec<&Line>| {
        let since_success = lines.iter().rev().take_while(|line| !line.text.contains("ran \""));
        // The line that reports the failure has the hook's full name; the one that awaits resolution only its kind.
        let matches = since_success.filter_map(|line| Some((FAILED.captures(&line.text)?, line)));
        let (found, line) = matches.min_by_key(|(found, _)| found.get(1).is_none())?;
        Some(Failed {
            unit: unit_of(line),
            hook: found.get(1).or(found.get(2))?.as_str().into(),
            line: line.text.clone(),
        })
    };
    group_by(lines.iter().filter(|line| line.text.contains("hook")), |line| unit_of(line))
        .into_iter()
        .filter_map(last_failure)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Meta;

    fn failure(pod: &str, lines: &[&str]) -> Option<(String, String)> {
        let pod = Object::from_meta(&ResourceType::of::<Pod>(), Meta { name: pod.into(), ..Meta::default() });
        let lines: Vec<Line> = lines.iter().map(|text| Line::of(text)).collect();
        unresolved(&pod, &lines).pop().map(|failed| (failed.unit, failed.hook))
    }

    #[test]
    fn names_the_unit_and_the_full_hook_until_one_succeeds() {
        let failed = r#"ERROR hook "db-relation-broken" (via dispatch) failed: exit status 1"#;
        let awaiting = r#"INFO awaiting error resolution for "relation-broken" hook"#;
        assert_eq!(failure("my-app-2", &[failed, awaiting]), Some(("my-app/2".into(), "db-relation-broken".into())));
        assert_eq!(
            failure("db-operator-0", &[&format!("unit-db-3: {failed}"), r#"unit-db-4: ran "start" hook"#]).unwrap().0,
            "db/3"
        );
        assert_eq!(failure("my-app-2", &[failed, r#"INFO ran "db-relation-broken" hook"#]), None);
    }
}
