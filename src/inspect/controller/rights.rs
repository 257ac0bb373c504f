//! Finds a controller by the rights that it was given, where no name leads to it.

use std::collections::{BTreeSet, HashSet};

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{Deployment, StatefulSet};
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding};
use serde_json::Value;

use crate::client::Query;
use crate::inspect::View;
use crate::model::{Json, Object, ResourceType};

const MAX_ROLES: usize = 3000;
const MAX_NAMESPACES: usize = 3;

/// The workloads whose service accounts may change this type by a rule that names its group.
pub async fn holders(view: &View<'_>, ty: &ResourceType) -> Vec<Object> {
    let (all, types) = (
        Query::default().at_most(MAX_ROLES),
        [ResourceType::of::<ClusterRole>(), ResourceType::of::<ClusterRoleBinding>()],
    );
    // It is a last resort, so a user who may not read roles is not told of it.
    let (Ok(roles), Ok(bindings)) = tokio::join!(view.reader.list(&types[0], &all), view.reader.list(&types[1], &all))
    else {
        return Vec::new();
    };
    if roles.len().max(bindings.len()) >= MAX_ROLES {
        view.not_checked("all cluster roles and their bindings", format!("the search stops at {MAX_ROLES}"));
    }
    let fit = |role: &Object| role.items("rules").iter().filter_map(|rule| fit(rule, ty)).max();
    let best = roles.iter().filter_map(fit).max();
    let names: HashSet<&str> = roles.iter().filter(|it| best.is_some() && fit(it) == best).map(Object::name).collect();
    let subjects =
        bindings.iter().filter(|it| names.contains(it.text("roleRef.name"))).flat_map(|it| it.items("subjects"));
    let accounts: BTreeSet<(&str, &str)> = subjects
        .filter(|it| it.text("kind") == "ServiceAccount")
        .map(|it| (it.text("namespace"), it.text("name")))
        .collect();
    let namespaces: BTreeSet<&str> = accounts.iter().map(|(namespace, _)| *namespace).collect();
    // So many holders are users of the type, not its controller.
    if namespaces.len() > MAX_NAMESPACES {
        return Vec::new();
    }
    let kinds = [ResourceType::of::<Deployment>(), ResourceType::of::<StatefulSet>()];
    let places = namespaces.iter().flat_map(|namespace| kinds.iter().map(move |kind| (kind, *namespace)));
    let lists = join_all(places.map(async |(kind, namespace)| view.list(kind, &Query::within(namespace)).await)).await;
    let is_holder =
        |it: &&Object| accounts.contains(&(it.namespace(), it.text("spec.template.spec.serviceAccountName")));
    lists.iter().flatten().flat_map(|found| found.iter()).filter(is_holder).cloned().collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    MayEdit,
    /// Only the type's own controller needs to.
    MayReport,
}

fn fit(rule: &Value, ty: &ResourceType) -> Option<Fit> {
    let may_write = rule.texts("verbs").iter().any(|verb| ["update", "patch", "*"].contains(verb));
    let resources = rule
        .texts("resources")
        .into_iter()
        .filter(|_| may_write && rule.texts("apiGroups").contains(&ty.group.as_str()));
    let fits = resources.filter_map(|resource| match resource.split_once('/') {
        Some((plural, "status" | "finalizers")) => [&ty.plural, "*"].contains(&plural).then_some(Fit::MayReport),
        _ => [&ty.plural, "*"].contains(&resource).then_some(Fit::MayEdit),
    });
    fits.max()
}
