//! Finalizers that hold an object for as long as other objects use it.

use k8s_openapi::api::core::v1::Pod;

use super::{finalizer, pod};
use crate::catalog::Entry;
use crate::cluster::{Query, Read};
use crate::diagnose::case::Case;
use crate::model::{Blocker, Cause, Hold, Json, Object, ObjectRef, ResourceType, Source};
use crate::words::list;

/// The users that the catalogue says to look for.
pub async fn of_catalog_entry(case: &Case<'_>, entry: Option<&Entry>) -> Read<Vec<Object>> {
    let mut users = Vec::new();
    for used_by in entry.iter().flat_map(|entry| &entry.used_by) {
        users.extend(naming(case, &used_by.resource, &used_by.field).await?);
    }
    users.retain(|user| !(user.ty.is::<Pod>() && pod::is_finished(user)));
    Ok(users)
}

/// The objects of a type whose `field` holds this object's name.
pub async fn naming(case: &Case<'_>, resource: &str, field: &str) -> Read<Vec<Object>> {
    let all = case.list_named(resource, &Query::within(case.object.namespace())).await?;
    Ok(all.iter().filter(|user| user.text(field) == case.object.name()).cloned().collect())
}

/// Judges the blocker by its users. Returns false, and leaves it unjudged, if there are none.
pub async fn hold(case: &Case<'_>, blocker: &mut Blocker, users: Read<Vec<Object>>) -> bool {
    let Ok(users) = users else {
        case.undecided(blocker, "the objects that may still use it could not be listed");
        return true;
    };
    let standing: Vec<&Object> = users.iter().filter(|user| !user.is_deleting()).collect();
    let below = case.follow(&users).await;
    if standing.is_empty() {
        // A user that waits for this object in turn has its branch further up.
        let above: Vec<&Object> = users.iter().filter(|user| case.comes_from(user)).collect();
        match blocker.waits_for(below, "it waits for the objects that use it") {
            true => {}
            false if above.is_empty() => return false,
            false if above.iter().all(|user| user.grace_period().is_zero()) => {
                blocker.judge(Hold::Stuck, format!("it waits for {}, which waits for it in turn", list(above)));
            }
            false => blocker.judge(Hold::Chain, format!("it waits for {} to stop", list(above))),
        }
    } else {
        let names = standing.iter().map(|user| user.id().seen_from(case.object.namespace()));
        blocker.judge(Hold::Protected, format!("it is still used by {}", list(names)));
        blocker
            .blockers
            .extend(standing.iter().map(|user| Blocker::new(Cause::InUse, user.id(), "uses it")).chain(below));
    }
    blocker.cause = Cause::InUse;
    true
}

/// For a finalizer that Kubernetes itself removes once the last user has gone.
pub async fn built_in(case: &Case<'_>, name: &str, users: Read<Vec<Object>>) -> Blocker {
    let mut blocker = finalizer::priced(case, name);
    let entry = case.catalog.find(name, &case.object.ty.kind);
    blocker.note(Source::Catalog, finalizer::purpose(entry));
    if hold(case, &mut blocker, users).await {
        let fix = entry.and_then(|entry| entry.fix.as_ref());
        blocker
            .advice
            .extend(fix.filter(|_| blocker.hold == Hold::Protected).map(|fix| crate::model::Advice::new(fix, [])));
        return blocker;
    }
    let mut blocker =
        Blocker { evidence: blocker.evidence, ..Blocker::for_finalizer(Cause::InUse, &case.object, name) };
    case.stuck_unless_young(&mut blocker, "nothing uses it any more, but its finalizer has not been removed");
    blocker
}

pub async fn resource_claim(case: &Case<'_>, name: &str) -> Blocker {
    let reads = case.object.items("status.reservedFor").iter().map(|consumer| async {
        let qualified = format!("{}.{}", consumer.text("resource"), consumer.text("apiGroup"));
        let ty = case.reader.discovery.named(&qualified).cloned().unwrap_or_else(ResourceType::of::<Pod>);
        let found = case.get(&ObjectRef::new(&ty, case.object.namespace(), consumer.text("name"))).await?;
        Ok(found.filter(|user| user.uid() == consumer.text("uid") && !(user.ty.is::<Pod>() && pod::is_finished(user))))
    });
    let users: Read<Vec<Option<Object>>> = futures::future::join_all(reads).await.into_iter().collect();
    built_in(case, name, users.map(|users| users.into_iter().flatten().collect())).await
}
