//! What follows from writes, to the end of the cascade. It is the same whatever led to them.

pub mod at_risk;
mod cascade;
mod deletion_impact;
mod destroyed;
mod direct;
mod disk;
mod links;
mod outside;
mod pruning;
mod repair;
mod risk;
mod scope;
mod skipped;
mod tally;

use std::collections::HashSet;

use futures::{StreamExt, stream};

use crate::client::FAN_OUT;
use crate::inspect::related::dependents::Dependents;
use crate::inspect::related::managers::Managers;
use crate::inspect::{Case, ClusterContext, View};
use crate::model::{Affected, Grade, Harm, HarmKind, Harms, Intent, Object, Stake, Unchecked};
use cascade::Cascade;
pub use deletion_impact::{Unknown, Walk};
pub use destroyed::{Certainty, Destroyed};
pub use risk::{overruling, risk};
pub use scope::Scope;

/// The writes are considered together, since two of them can bring about what neither does alone.
pub async fn of(cluster: &ClusterContext<'_>, intents: Vec<Intent>, scope: &Scope) -> Harms {
    // A repair stands in for the other writes, so what it sets off has no part in their price.
    let (repairs, intents): (Vec<Intent>, Vec<Intent>) = intents.into_iter().partition(|it| it.action.is_repair());
    let of_repairs = stream::iter(&repairs).map(|intent| Box::pin(repair::of(cluster, intent, scope)));
    let (mut harms, of_repairs) =
        tokio::join!(of_releases(cluster, intents, scope), of_repairs.buffered(FAN_OUT).collect::<Vec<_>>());
    for (intent, further) in repairs.iter().zip(of_repairs) {
        harms.insert(intent, at_worst(cluster, further.harms, &further.unchecked), further.unchecked);
    }
    harms
}

async fn of_releases(cluster: &ClusterContext<'_>, intents: Vec<Intent>, scope: &Scope) -> Harms {
    let ids: Vec<_> = intents.iter().filter(|it| !it.object.is_whole()).map(|it| it.object.id()).collect();
    cluster.reader.get_all(&ids).await;
    let direct = stream::iter(&intents).map(|Intent { action, object }| async move {
        let view = View::new(cluster);
        let whole = view.whole(object).await.ok().flatten();
        let case = Case { view: &view, object: whole.as_ref().unwrap_or(object) };
        view.note_lack(object);
        let (skipped, direct) = tokio::join!(skipped::of(case, action), direct::of(case, action));
        ([skipped, direct].concat(), view.into_unchecked())
    });
    let direct = direct.map(Box::pin).buffered(FAN_OUT).collect::<Vec<_>>();
    let (direct, cascade) = tokio::join!(direct, Cascade::of(cluster, &intents, scope, Grade::Will));
    let mut harms = Harms::default();
    for (intent, (mut own, mut unchecked)) in intents.iter().zip(direct) {
        let further = cascade.after(intent);
        let news = unsaid(further.harms, &own);
        own.extend(news);
        unchecked.extend(further.unchecked);
        harms.insert(intent, at_worst(cluster, own, &unchecked), unchecked);
    }
    harms
}

/// What a dump lacks could be anything, so it must not make a step look cheaper than it is.
fn at_worst(cluster: &ClusterContext<'_>, mut harms: Vec<Harm>, gaps: &[Unchecked]) -> Vec<Harm> {
    if cluster.reader.is_partial() && gaps.iter().any(Unchecked::may_hide_a_risk) {
        harms.retain(|it| it.kind != HarmKind::Unread);
        harms
            .push(Harm::new(HarmKind::Unread, "The files do not show all that this sets off, which may destroy data."));
    }
    harms
}

/// Leaves out the plain deletions that a graver harm names already.
fn unsaid(further: Vec<Harm>, said: &[Harm]) -> Vec<Harm> {
    let deletions = said.iter().filter(|harm| harm.kind.is_deletion()).flat_map(|harm| harm.affected.iter());
    let named: HashSet<&str> = deletions.flat_map(Affected::objects).map(|object| object.uid.as_str()).collect();
    let narrowed = |harm: Harm| {
        if named.is_empty() || !matches!(harm.kind, HarmKind::Deletes { stake: Stake::Nothing, .. }) {
            return Some(harm);
        }
        let rest = harm.affected.iter().filter(|it| it.objects().any(|object| !named.contains(object.uid.as_str())));
        Some(Harm { affected: rest.cloned().collect(), ..harm }).filter(|harm| !harm.affected.is_empty())
    };
    further.into_iter().filter_map(narrowed).collect()
}

/// Starts the reads that every price needs, so that they run beside the diagnosis.
pub async fn look_ahead(cluster: &ClusterContext<'_>, object: &Object) {
    let view = View::new(cluster);
    tokio::join!(links::definition(&view, &object.ty), Dependents::to_price(&view, object), Managers::of(&view));
}
