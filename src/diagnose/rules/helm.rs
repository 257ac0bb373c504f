//! A `helm uninstall` that hangs before it has deleted anything.

use k8s_openapi::api::core::v1::Namespace;

use crate::inspect::Case;
use crate::inspect::helm::{HOOK, Uninstall, is_delete_hook};
use crate::inspect::related::cleanup_job::{CleanupJob, Progress};
use crate::model::{Blocker, Cause, Command, Hold, Lock, Source};

#[derive(strum::IntoStaticStr)]
enum Finding {
    Hook,
    Unfinished,
}

/// For a namespace, a release's record or a hook.
pub async fn examine(case: Case<'_>) -> Vec<Blocker> {
    let object = case.object;
    let namespace = match object.ty.is::<Namespace>() {
        true => object.name(),
        false if is_delete_hook(object) || object.label("owner") == Some("helm") => object.namespace(),
        false => return Vec::new(),
    };
    let is_meant = |it: &&Uninstall| {
        let mut parts = it.hooks.iter().map(|hook| &hook.object).chain([&it.record]);
        object.ty.is::<Namespace>() || parts.any(|part| part.uid() == object.uid())
    };
    Uninstall::within(&case, namespace).await.iter().filter(is_meant).map(describe).collect()
}

fn describe(Uninstall { release, record, hooks }: &Uninstall) -> Blocker {
    let finding = if hooks.is_empty() { Finding::Unfinished } else { Finding::Hook };
    let label = format!("the Helm release {release} is being uninstalled");
    let lock = Lock::new(record.id(), Cause::HelmUninstall, finding, label).culprit(release);
    let Some(first) = hooks.first() else {
        return lock
            .is(Hold::Blameless, format!("the uninstall of the Helm release {release} has not finished"))
            .note(
                Source::Related,
                "No hook holds it. Helm is still waiting for what it has deleted, or was interrupted.",
            )
            .advise("See what is being deleted:", [Command::new(["kubectl", "unstick"]).within(record.namespace())])
            .advise(format!("If nothing is, run helm uninstall {release} again."), []);
    };
    let mut blocker = lock
        .is(
            Hold::Blameless,
            format!("helm uninstall {release} waits for {}, which {}", first.object, first.state.words()),
        )
        .above(hooks.iter().map(hook));
    if first.state == Progress::Running {
        return blocker.advise("See what the hook is doing:", [logs(first)]);
    }
    blocker = blocker.advise(
        "Put right what stops the hook, and run helm uninstall again. The hook's definition is stored in the release.",
        [Command::kubectl("describe", &first.object.id())],
    );
    let skip =
        format!("helm uninstall {release} --no-hooks goes past it, and skips whatever the hook was to clean up.");
    blocker.advise(skip, [])
}

fn hook(job: &CleanupJob) -> Blocker {
    let events = job.object.annotation(HOOK).unwrap_or_default();
    Lock::new(job.object.id(), Cause::HelmUninstall, job.state, format!("its {events} hook {}", job.state.words()))
        .stands(Hold::Blameless)
        .evidence(job.evidence.clone())
}

fn logs(job: &CleanupJob) -> Command {
    Command::new(["kubectl", "logs", &job.object.to_string()]).within(job.object.namespace())
}
