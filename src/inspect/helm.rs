//! A `helm uninstall` that has begun and not ended.

use futures::future::join_all;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Secret};

use super::related::cleanup_job::CleanupJob;
use super::view::View;
use crate::client::Query;
use crate::model::{Object, ResourceType, group_by};

pub const HOOK: &str = "helm.sh/hook";

pub struct Uninstall {
    pub release: String,
    /// The Secret or ConfigMap in which Helm keeps the release.
    pub record: Object,
    /// The delete hooks that have not done their work, the worst first.
    pub hooks: Vec<CleanupJob>,
}

impl Uninstall {
    pub async fn within(view: &View<'_>, namespace: &str) -> Vec<Self> {
        let query = Query::within(namespace).labels("owner=helm,status=uninstalling").metadata();
        let records = list(view, [ResourceType::of::<Secret>(), ResourceType::of::<ConfigMap>()], &query).await;
        if records.is_empty() {
            return Vec::new();
        }
        let mut hooks =
            list(view, [ResourceType::of::<Job>(), ResourceType::of::<Pod>()], &Query::within(namespace)).await;
        hooks.retain(|it| is_delete_hook(it) && it.controlling_owner().is_none());
        let releases = group_by(records, |record| record.label("name").map(str::to_owned));
        let uninstalls = releases.into_iter().map(async |mut records| {
            let record = records.swap_remove(0);
            let release = record.label("name").unwrap_or(record.name()).to_owned();
            let own = hooks.iter().filter(|hook| release_of(hook).is_none_or(|name| name == release));
            let jobs = join_all(own.map(|hook| CleanupJob::of(view, hook))).await;
            let mut hooks: Vec<CleanupJob> = jobs.into_iter().flatten().collect();
            hooks.sort_by_key(|hook| hook.state);
            Self { release, record, hooks }
        });
        join_all(uninstalls).await
    }
}

async fn list(view: &View<'_>, types: [std::rc::Rc<ResourceType>; 2], query: &Query) -> Vec<Object> {
    let lists = join_all(types.iter().map(|ty| view.list(ty, query))).await;
    lists.iter().flatten().flat_map(|found| found.iter()).cloned().collect()
}

/// The name of the release, if this is the record of one that is being uninstalled.
pub fn uninstalling(object: &Object) -> Option<&str> {
    object
        .label("name")
        .filter(|_| object.label("owner") == Some("helm") && object.label("status") == Some("uninstalling"))
}

pub fn is_delete_hook(object: &Object) -> bool {
    object.annotation(HOOK).is_some_and(|events| events.contains("-delete"))
}

/// Helm does not mark a hook with its release, but most charts do.
fn release_of(hook: &Object) -> Option<&str> {
    let labelled = hook.label("app.kubernetes.io/instance").or(hook.label("release"));
    hook.annotation("meta.helm.sh/release-name").or(labelled)
}
