//! What is lost with the work of a finalizer that is removed.

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::catalog::{Danger, Entry};
use crate::inspect::job::{Count, TRACKING};
use crate::inspect::related::contents::{CRD_FINALIZER, NAMESPACE_FINALIZER};
use crate::inspect::related::dependents::{Dependents, FOREGROUND, ORPHAN};
use crate::inspect::related::users::Guard;
use crate::inspect::storage::{self, ATTACHER_PREFIX, CLAIM_PROTECTION, VOLUME_PROTECTION, stores};
use crate::inspect::{Case, leftovers};
use crate::model::{Action, Harm, HarmKind, Leftover, Object};
use crate::text::words::list;

pub async fn of(case: Case<'_>, action: &Action) -> Vec<Harm> {
    let names = action.finalizers();
    let mut harms = join_all(names.iter().map(|name| of_finalizer(case, name))).await.concat();
    for entry in names.iter().filter_map(|name| case.entry(name)) {
        let left_out = entry.together.iter().filter(|name| case.object.has_finalizer(name) && !names.contains(name));
        harms.extend(left_out.map(|partner| {
            Harm::new(
                HarmKind::SkipsSafeguard,
                format!("It should go together with {partner}: add --finalizer {partner}"),
            )
        }));
    }
    harms
}

async fn of_finalizer(case: Case<'_>, name: &str) -> Vec<Harm> {
    let ty = &case.object.ty;
    // These do no cleanup. What they guard is priced from the facts, whether or not they are still there.
    let only_waits = (ty.is::<Namespace>() && name == NAMESPACE_FINALIZER)
        || (ty.is::<CustomResourceDefinition>() && name == CRD_FINALIZER)
        || (ty.is::<PersistentVolumeClaim>() && name == CLAIM_PROTECTION)
        || (ty.is::<PersistentVolume>() && name == VOLUME_PROTECTION);
    match name {
        _ if only_waits => Vec::new(),
        FOREGROUND => Vec::from_iter(foreground(case).await),
        ORPHAN => Vec::from_iter(orphan(case).await),
        TRACKING if ty.is::<Pod>() => match Count::of(case).await {
            Count::Open { job, .. } => vec![Harm::new(
                HarmKind::SkipsCleanup,
                format!("Job {job} may still be running. It would not count this pod, and may repeat its work."),
            )],
            _ => Vec::new(),
        },
        _ if ty.is::<PersistentVolume>() && name.starts_with(ATTACHER_PREFIX) => {
            let is_detached = storage::attachments_of(&case, case.object).await.is_ok_and(|all| all.is_empty());
            let idle = "Kubernetes knows of no attachment, so the attacher has nothing left to wait for.";
            Vec::from_iter(is_detached.then(|| Harm::new(HarmKind::SkipsCleanup, idle)))
        }
        _ => match Guard::named(name) {
            Some(guard) if guard.users(case).await.is_ok_and(|users| users.is_empty()) => Vec::new(),
            _ => cleanup(case, name).await,
        },
    }
}

async fn cleanup(case: Case<'_>, name: &str) -> Vec<Harm> {
    const UNKNOWN: &str = "What it would have cleaned up may stay behind, also in a cloud.";
    let entry = case.entry(name);
    let mut skipped = entry.as_deref().map_or_else(|| Harm::new(HarmKind::SkipsCleanup, UNKNOWN), catalogued);
    if skipped.kind != HarmKind::SkipsFormality {
        skipped.leftovers = leftovers::identify(case.object, entry.as_deref());
        skipped.leftovers.extend(stored_snapshot(case).await);
    }
    let mut harms = vec![skipped];
    let is_a_type = |word: &String| case.reader.discovery.types.iter().any(|ty| ty.is_called(word));
    // A mistyped kind must not switch a safeguard off.
    let own = case.catalog.own_for(name).filter(|own| !own.kinds.is_empty() && !own.kinds.iter().any(is_a_type));
    harms.extend(own.filter(|own| own.risk == Danger::DataLoss).map(|own| {
        let kinds = list(&own.kinds);
        let doubt = format!("Your catalogue says so for the kind {kinds}, which this cluster does not have.");
        Harm::new(HarmKind::SkipsSafeguard, format!("{} {doubt}", own.loss))
    }));
    if let Some(entry) = entry.filter(|entry| !entry.disowns.is_empty()) {
        let owned = Dependents::to_price(&case, case.object).await.objects;
        let is_kept = |it: &&Object| !it.is_deleting() && entry.disowns.iter().any(|word| it.ty.is_called(word));
        let kept: Vec<&Object> = owned.iter().filter(is_kept).collect();
        let opening = "What this finalizer may have been there to keep gets deleted: ";
        harms.extend((!kept.is_empty()).then(|| Harm::to(HarmKind::DeletesKept, opening, kept, ".")));
    }
    harms
}

fn catalogued(entry: &Entry) -> Harm {
    let kind = match entry.risk {
        Danger::None => HarmKind::SkipsFormality,
        Danger::Leak => HarmKind::SkipsCleanup,
        Danger::DataLoss => HarmKind::SkipsSafeguard,
    };
    Harm::new(kind, &entry.loss)
}

/// A VolumeSnapshot's handle is on its content.
async fn stored_snapshot(case: Case<'_>) -> Vec<Leftover> {
    let content = if case.object.ty.is_built_in() { Ok(None) } else { stores::store_of(&case, case.object).await };
    content.ok().flatten().map(|content| leftovers::identify(&content, None)).unwrap_or_default()
}

async fn foreground(case: Case<'_>) -> Option<Harm> {
    let Dependents { objects, is_complete, .. } = Dependents::of(&case, case.object).await;
    let is_waiting_too = |it: &Object| it.has_finalizer(FOREGROUND) && case.object.blocks(it);
    let sentence = if objects.iter().any(|it| it.blocks(case.object) && !is_waiting_too(it)) {
        "It goes before the objects that it owns, which stay until their own deletion ends."
    } else if !is_complete {
        "It may go before objects that it owns, which would stay until their own deletion ends."
    } else {
        return None;
    };
    Some(Harm::new(HarmKind::LeavesDependents, sentence))
}

async fn orphan(case: Case<'_>) -> Option<Harm> {
    let Dependents { objects, is_complete, .. } = Dependents::of(&case, case.object).await;
    if objects.is_empty() {
        let unread = "Any object that was meant to be kept, and still names it as owner, gets deleted.";
        return (!is_complete).then(|| Harm::new(HarmKind::Unread, unread));
    }
    Some(Harm::to(HarmKind::DeletesKept, "What was meant to be kept gets deleted: ", &objects, "."))
}
