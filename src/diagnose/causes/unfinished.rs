//! What an earlier run left in place because it was killed half-way.

use super::{debris, webhooks};
use crate::diagnose::probe::{Probe, Survey};
use crate::model::{Action, Blocker, Cause, EXEMPTION_PREFIX, Json, Remedy, Source};

pub async fn leftover_exemptions(survey: &Survey<'_>) -> Vec<Blocker> {
    // Someone who may not read these cannot have changed them, so a failure is not worth reporting.
    let configurations = webhooks::configurations(&Probe::new(survey)).await.unwrap_or_default();
    let mut blockers = Vec::new();
    for configuration in configurations {
        let conditions = configuration.items("webhooks").iter().flat_map(|webhook| webhook.items("matchConditions"));
        let ours: indexmap::IndexSet<&str> =
            conditions.map(|it| it.text("name")).filter(|name| name.starts_with(EXEMPTION_PREFIX)).collect();
        for condition in ours {
            let mut blocker =
                Blocker::new(Cause::Leftover, configuration.id(), format!("still has the exemption {condition}"));
            blocker.note(
                Source::Spec,
                "An earlier run added this match condition, and was stopped before it could remove it.",
            );
            blocker.remedy = Some(Remedy::new(Action::Restore { condition: condition.into() }, &configuration));
            blockers.push(blocker);
        }
    }
    blockers
}

pub async fn leftover_namespace(probe: &Probe<'_>, name: &str) -> Option<Blocker> {
    let namespace = debris::read_namespace(probe, name).await.ok()?.filter(debris::is_recreated)?;
    let (_, risks, price) = debris::price_of_deleting(probe, name).await;
    let mut blocker =
        Blocker::new(Cause::Leftover, namespace.id(), "was recreated by an earlier run, which did not finish");
    blocker.remedy = Some(Remedy { risks, price, ..Remedy::new(Action::Delete, &namespace) });
    Some(blocker)
}
