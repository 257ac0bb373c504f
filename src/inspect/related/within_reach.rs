//! What a finalizer of unknown effect may well delete, though nothing says that it does.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod};

use super::dependents::{Dependents, is_worth_searching};
use super::references;
use crate::client::{Query, Read};
use crate::inspect::{Case, pods};
use crate::model::{Json, Object, ObjectRef, ResourceType, group_by};

/// The claims that its pods mount or that its status names, and the objects that its status lists.
pub async fn of(case: Case<'_>) -> Read<Vec<Object>> {
    if case.object.ty.is_built_in() && !case.object.at("spec.template").is_object() && case.object.is_whole() {
        return Ok(Vec::new());
    }
    let Some(object) = &case.whole(case.object).await? else { return Ok(Vec::new()) };
    let case = Case { object, ..case };
    let ids = Vec::from_iter(references::inventory(case).into_iter().map(|(_, id)| id));
    let (listed, users) = tokio::join!(join_all(ids.iter().map(|id| case.get_metadata(id))), claim_users(case));
    let mut found = listed.into_iter().filter_map(Result::transpose).collect::<Read<Vec<Object>>>()?;

    let named = Vec::from_iter(references::scan(object, "status").into_iter().map(|it| it.name));
    let ty = ResourceType::of::<PersistentVolumeClaim>();
    let own = (object.ty.namespaced && !named.is_empty()).then_some(object);
    for near in group_by(users.iter().chain(own), |it| it.namespace()) {
        let claims = case.list(&ty, &Query::within(near[0].namespace()).metadata()).await?;
        let is_meant = |claim: &&Object| {
            near.iter().any(|user| uses(user, &claim.id()))
                || (claim.namespace() == object.namespace() && named.iter().any(|it| it == claim.name()))
        };
        found.extend(claims.iter().filter(is_meant).cloned());
    }
    Ok(found)
}

/// Its pods, and the workloads that make them, since the pods themselves may have gone.
async fn claim_users(case: Case<'_>) -> Vec<Object> {
    let (mut all, mut level) = (Vec::new(), vec![case.object.clone()]);
    let mut seen = HashSet::new();
    while !level.is_empty() {
        level.retain(|it| seen.insert(it.uid().to_owned()));
        let owners = level.iter().filter(|it| is_worth_searching(&case, it));
        let owned = join_all(owners.map(|it| Dependents::to_price(&case, it))).await;
        all.extend(std::mem::replace(&mut level, owned.into_iter().flat_map(|it| it.objects).collect()));
    }
    case.all_whole(all.iter().filter(|it| it.ty.is::<Pod>() || ["apps", "batch"].contains(&&*it.ty.group))).await
}

fn uses(user: &Object, claim: &ObjectRef) -> bool {
    let mut mounts =
        user.items("spec.template.spec.volumes").iter().map(|it| it.text("persistentVolumeClaim.claimName"));
    let stem = claim.name.rsplit_once('-').filter(|(_, ordinal)| ordinal.parse::<u32>().is_ok()).map(|it| it.0);
    let mut templates = user.items("spec.volumeClaimTemplates").iter().filter(|_| user.ty.is::<StatefulSet>());
    mounts.any(|name| name == claim.name)
        || (user.ty.is::<Pod>() && pods::claim_names(user).any(|name| name == claim.name))
        || templates.any(|it| stem == Some(&format!("{}-{}", it.text("metadata.name"), user.name())))
}
