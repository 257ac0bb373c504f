//! An aggregated API that does not answer keeps every namespace from being declared empty.

use futures::future::join_all;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;

use super::backend::Backend;
use crate::cluster::{Query, Scan};
use crate::diagnose::case::Case;
use crate::diagnose::evidence::{quote, with_reason};
use crate::model::{Action, Blocker, Cause, Command, Hold, Json, Object, Remedy, ResourceType, Risk, Source};

pub async fn examine(case: &Case<'_>, scan: &Scan) -> Vec<Blocker> {
    let discovery = &case.reader.discovery;
    let condition = case.object.condition("NamespaceDeletionDiscoveryFailure");
    let complaint = if condition.text("status") == "True" { condition.text("message") } else { "" };
    if discovery.failed.is_empty() && scan.failures.is_empty() && complaint.is_empty() {
        return Vec::new();
    }
    let all = case.list(&ResourceType::of::<APIService>(), &Query::default()).await.unwrap_or_default();
    let is_failing = |api: &&Object| {
        let (group, version) = (api.text("spec.group"), api.text("spec.version"));
        api.condition("Available").text("status") == "False"
            || discovery.failed.iter().any(|failed| failed.group == group && failed.version == version)
            || scan.failures.iter().any(|(ty, failure)| ty.group == group && !failure.is_forbidden())
            || complaint.contains(&format!("{group}/{version}"))
    };
    join_all(all.iter().filter(|api| api.at("spec.service").is_object()).filter(is_failing).map(|api| judge(case, api)))
        .await
}

async fn judge(case: &Case<'_>, api: &Object) -> Blocker {
    let service = api.at("spec.service");
    let backend = Backend::of(case, service).await;
    let available = api.condition("Available");
    let mut blocker = Blocker::new(Cause::ApiService, api.id(), "does not answer");
    blocker.note(
        Source::Related,
        "Kubernetes asks every API what is left in a namespace, so this one holds up every namespace deletion.",
    );
    if let Some(state) = backend.describe(service) {
        blocker.note(Source::Related, state);
    }
    if available.text("status") == "False" {
        blocker.evidence.push(quote(
            Source::Condition,
            "Its condition Available says:",
            &with_reason(available.text("reason"), available.text("message")),
        ));
    }
    let place = format!("{}/{}", service.text("namespace"), service.text("name"));
    if available.text("status") == "False" && matches!(backend, Backend::Missing | Backend::Deserted) {
        blocker.judge(Hold::Stuck, format!("that API is dead: nothing is behind its Service {place}"));
        blocker.advise(format!("If you still need that API, reinstall what served it at {place}."), []);
        let mut remedy = Remedy::new(Action::Delete, api);
        let price = format!(
            "The API {}/{} leaves the whole cluster. Anything that it stored for this namespace is not cleaned up.",
            api.text("spec.group"),
            api.text("spec.version")
        );
        remedy.costs(Risk::ClusterWide, price);
        blocker.remedy = Some(remedy);
    } else if service.text("namespace") == case.object.name() {
        blocker.label += ", and its backend is being deleted with this namespace";
    } else {
        blocker.judge(Hold::Stuck, format!("that API does not answer, although its Service {place} may come back"));
        let pods = Command::new(["kubectl", "get", "pods"]).within(service.text("namespace"));
        blocker.advise(
            format!("Repair or restart the pods behind Service {place}. Do not delete the APIService: it is not dead."),
            [pods],
        );
    }
    blocker
}
