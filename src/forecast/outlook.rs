//! Judges a deletion that nobody has made yet: what would hang, and what has to come before what.

use k8s_openapi::api::core::v1::Namespace;

use super::findings::Findings;
use super::model::{Cure, Forecast, Precedence};
use super::{callers, finalizers, waits};
use crate::impact::DeletionImpact;
use crate::inspect::controller::holdings::cleanups;
use crate::inspect::{ClusterContext, View};
use crate::model::{Advice, Lineage, Object};
use crate::text::words::list;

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
    let DeletionImpact { lineage, destroys } = DeletionImpact::of(&view, &roots).await;
    let (mut found, by_callers, by_waits) = tokio::join!(
        Box::pin(finalizers::judge(&view, &lineage)),
        Box::pin(callers::judge(&view, &lineage)),
        Box::pin(waits::judge(&view, &lineage)),
    );
    found.extend(by_callers);
    found.extend(by_waits);
    for namespace in &refused {
        let advice = Advice::new(format!("Leave {namespace} out, and name what should go in it."), []);
        found.hang(namespace, Cure::Repair, "Kubernetes refuses to delete it at all", [advice]);
    }
    Box::pin(waits::add_stuck(&view, &lineage, &mut found)).await;
    waits::add_indirect(&lineage, &mut found);

    let kept = list(roots.iter().filter(|it| it.annotation("helm.sh/resource-policy") == Some("keep")));
    let note = format!("helm uninstall keeps {kept}. This forecast is of kubectl delete, which does not.");
    let Findings { hangs, precedences, additions } = found;
    let forecast = Forecast {
        targets: targets.iter().map(Object::id).collect(),
        hangs,
        deletes: lineage.objects().map(Object::id).collect(),
        destroys,
        cleanups: lineage.objects().filter(|it| cleanups(it).next().is_some()).count(),
        waves: Vec::new(),
        notes: Vec::from_iter((!kept.is_empty()).then_some(note)),
        unchecked: view.into_unchecked(),
    };
    Outlook { forecast, lineage, precedences: precedences.into_iter().collect(), additions }
}

fn is_permanent(object: &Object) -> bool {
    object.ty.is::<Namespace>() && ["default", "kube-system", "kube-public"].contains(&object.name())
}
