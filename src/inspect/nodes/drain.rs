//! What keeps a pod from being evicted.

use k8s_openapi::api::policy::v1::PodDisruptionBudget;

use crate::client::Query;
use crate::inspect::View;
use crate::inspect::webhooks::configurations;
use crate::model::{Json, Object, ResourceType};
use crate::text::words::list;

const DO_NOT_EVICT: [&str; 2] = ["karpenter.sh/do-not-disrupt", "karpenter.sh/do-not-evict"];

/// Each reason in words, or none if it can be evicted.
pub async fn pins(view: &View<'_>, pod: &Object) -> Vec<String> {
    let (ty, query) = (ResourceType::of::<PodDisruptionBudget>(), Query::within(pod.namespace()));
    let all = view.list(&ty, &query).await.unwrap_or_default();
    let covers = |budget: &&Object| {
        let selector = budget.at("spec.selector");
        !selector.is_null() && configurations::selects(selector, &pod.meta.labels)
    };
    let budgets: Vec<&Object> = all.iter().filter(covers).collect();
    let by_budget = match budgets[..] {
        [] => None,
        [only] => (only.number("status.disruptionsAllowed") < Some(1))
            .then(|| format!("PodDisruptionBudget {} allows no disruption", only.name())),
        _ => Some(format!(
            "the PodDisruptionBudgets {} all select it, and Kubernetes evicts no pod that has more than one",
            list(budgets.iter().map(|budget| budget.name()))
        )),
    };
    // In place of "true", the annotation can give the time since its start for which the pod is to be left alone.
    let age = pod.time("status.startTime").map(|time| view.since(time)).unwrap_or_default();
    let holds = |value: &str| {
        value == "true"
            || (value.ends_with(['s', 'm', 'h'])
                && crate::text::duration::parse(value).is_ok_and(|period| age < period))
    };
    let pin = DO_NOT_EVICT.iter().find(|key| pod.annotation(key).is_some_and(holds));
    by_budget.into_iter().chain(pin.map(|key| format!("its annotation {key} forbids eviction"))).collect()
}
