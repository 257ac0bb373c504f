//! What an earlier run left in place because it was killed half-way.

use futures::future::join_all;

use super::{debris, webhooks};
use crate::diagnose::probe::{Probe, Survey};
use crate::model::{Action, Blocker, Cause, Command, EXEMPTION_PREFIX, Json, RECREATED_ANNOTATION, Remedy, Source};

/// Exemptions anywhere, and those of `namespaces` that were recreated.
pub async fn leftovers<'a>(survey: &Survey<'_>, namespaces: impl IntoIterator<Item = &'a str>) -> Vec<Blocker> {
    let namespaces = join_all(namespaces.into_iter().map(|name| recreated_namespace(survey, name)));
    let (exemptions, namespaces) = tokio::join!(exemptions(survey), namespaces);
    exemptions.into_iter().chain(namespaces.into_iter().flatten()).collect()
}

async fn exemptions(survey: &Survey<'_>) -> Vec<Blocker> {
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
                "It holds nothing up. An earlier run added it, and is either still going on or was stopped half-way.",
            );
            blocker.remedy = Some(Remedy::new(Action::Restore { condition: condition.into() }, &configuration));
            blockers.push(blocker);
        }
    }
    blockers
}

async fn recreated_namespace(survey: &Survey<'_>, name: &str) -> Option<Blocker> {
    let namespace = debris::read_namespace(survey, name).await.ok()?.filter(debris::is_recreated)?;
    let price = debris::Price::of(&Probe::new(survey), name).await;
    let mut blocker =
        Blocker::new(Cause::Leftover, namespace.id(), "was recreated by an earlier run, which did not delete it again");
    blocker.note(Source::Metadata, "It holds nothing up.");
    let unmark = Command::kubectl("annotate", &namespace.id()).args([format!("{RECREATED_ANNOTATION}-")]);
    blocker.advise("To keep that namespace, remove its mark:", [unmark]);
    blocker.remedy = Some(Remedy {
        risks: price.risks.clone(),
        price: price.lines.clone(),
        ..Remedy::new(Action::Delete, &namespace)
    });
    Some(blocker)
}
