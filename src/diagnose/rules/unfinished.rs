//! A temporary change of another run, which is still going on or was killed half-way.

use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexSet;

use crate::change_lock::{self, Usage};
use crate::inspect::webhooks::configurations;
use crate::inspect::{ClusterContext, View};
use crate::model::{
    Action, Blocker, Cause, Command, EXEMPTION_PREFIX, Hold, Json, Lock, Object, RECREATED_ANNOTATION, Remedy, Source,
};
use crate::text::words::span;

/// No round of writes takes this long, so an older change from another machine has been abandoned.
const LONGEST_ROUND: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Finding {
    InUse,
    /// With the time until it counts as abandoned.
    MayBeInUse(Duration),
    Abandoned,
}

/// Exemptions anywhere, and those of `namespaces` that were recreated.
pub async fn leftovers<'a>(
    cluster: &ClusterContext<'_>,
    namespaces: impl IntoIterator<Item = &'a str>,
) -> Vec<Blocker> {
    // Someone who may not read these cannot have changed them, so a failure is not worth reporting.
    let view = View::new(cluster);
    let namespaces = join_all(namespaces.into_iter().map(|name| cluster.namespace(name)));
    let (configurations, namespaces) = tokio::join!(configurations::configurations(&view), namespaces);
    let mut blockers = Vec::new();
    for configuration in configurations.unwrap_or_default() {
        let conditions = configuration.items("webhooks").iter().flat_map(|webhook| webhook.items("matchConditions"));
        let ours = conditions.map(|it| it.text("name")).filter(|name| name.starts_with(EXEMPTION_PREFIX));
        for condition in IndexSet::<&str>::from_iter(ours) {
            let remedy = Remedy::new(Action::Restore { condition: condition.into() }, &configuration);
            blockers.push(describe(judge(cluster, &remedy), remedy, &format!("still has the exemption {condition}")));
        }
    }
    let is_recreated = |it: &Object| it.annotation(RECREATED_ANNOTATION).is_some() && !it.is_deleting();
    for namespace in namespaces.into_iter().flatten().flatten().filter(is_recreated) {
        let remedy = Remedy::new(Action::Delete, &namespace);
        let unmark = Command::kubectl("annotate", &namespace.id()).args([format!("{RECREATED_ANNOTATION}-")]);
        let label = "was recreated by an earlier run, which has not deleted it again";
        let blocker = describe(judge(cluster, &remedy), remedy, label);
        blockers.push(blocker.advise("To keep that namespace, remove its mark:", [unmark]));
    }
    blockers
}

fn judge(cluster: &ClusterContext<'_>, Remedy { action, object, .. }: &Remedy) -> Finding {
    let writes = object.items("metadata.managedFields").iter().filter_map(|entry| entry.time("time"));
    let changed = writes.chain(object.meta.creation_timestamp).max();
    let left = changed.and_then(|time| LONGEST_ROUND.checked_sub(cluster.since(time)));
    match (change_lock::usage(object.uid(), action.undoes()), left) {
        (Usage::InUse, _) => Finding::InUse,
        (Usage::Unknown, Some(left)) => Finding::MayBeInUse(left),
        (Usage::Abandoned | Usage::Unknown, _) => Finding::Abandoned,
    }
}

fn describe(finding: Finding, remedy: Remedy, label: &str) -> Blocker {
    let lock = Lock::new(remedy.object.id(), Cause::Leftover, finding, label);
    let (lock, state) = match finding {
        Finding::InUse => (lock, "Another run is using it, and will undo it.".into()),
        Finding::MayBeInUse(left) => {
            (lock, format!("A run elsewhere may be using it. If not, a run in {} offers to undo it.", span(left)))
        }
        Finding::Abandoned => (lock.remedy(remedy), "The run that made this change was stopped half-way.".into()),
    };
    lock.stands(Hold::Blameless).note(Source::Metadata, format!("It holds nothing up. {state}"))
}
