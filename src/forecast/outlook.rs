//! Judges a deletion that nobody has made yet: what would hang, and what has to come before what.

use k8s_openapi::api::core::v1::Namespace;

use super::findings::Findings;
use super::model::{Cure, Forecast, Precedence};
use super::{callers, denials, finalizers, keep, waits};
use crate::impact::Walk;
use crate::inspect::{ClusterContext, View};
use crate::model::{Advice, Lineage, Object};

/// All of a forecast but its order, and what that order has to respect.
pub struct Outlook {
    pub forecast: Forecast,
    pub lineage: Lineage,
    pub precedences: Vec<Precedence>,
    /// Nobody named them, but they would outlive their backend.
    pub additions: Vec<Object>,
}

pub async fn outlook(cluster: &ClusterContext<'_>, targets: &[Object]) -> Outlook {
    let view = View::new(cluster);
    let (refused, roots): (Vec<Object>, Vec<Object>) = targets.iter().cloned().partition(is_permanent);
    let walk = Walk::of_deleting(&view, &roots).await;
    let lineage = &walk.lineage;
    let (destroys, (), mut found, by_callers, by_waits) = tokio::join!(
        Box::pin(walk.destroys(&view)),
        Box::pin(denials::note(&view, lineage)),
        Box::pin(finalizers::judge(&view, lineage)),
        Box::pin(callers::judge(&view, lineage)),
        Box::pin(waits::judge(&view, lineage)),
    );
    found.extend(by_callers);
    found.extend(by_waits);
    for namespace in &refused {
        let advice = Advice::new(format!("Leave {namespace} out, and name what should go in it."), []);
        found.hang(namespace, Cure::Repair, "Kubernetes refuses to delete it at all", [advice]);
    }
    Box::pin(waits::add_stuck(&view, lineage, &mut found)).await;
    waits::add_indirect(lineage, &mut found);

    let Findings { hangs, precedences, additions } = found;
    let forecast = Forecast {
        targets: targets.iter().map(Object::id).collect(),
        hangs,
        deletes: lineage.objects().map(Object::id).collect(),
        may_delete: walk.may_go().map(Object::id).collect(),
        destroys,
        keep: keep::advice(&walk),
        unknown: walk.unknown,
        unchecked: view.into_unchecked(),
        ..Forecast::default()
    };
    Outlook { forecast, lineage: walk.lineage, precedences: precedences.into_iter().collect(), additions }
}

fn is_permanent(object: &Object) -> bool {
    object.ty.is::<Namespace>() && ["default", "kube-system", "kube-public"].contains(&object.name())
}
