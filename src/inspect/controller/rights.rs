//! Who was given which rights: those of one service account, and the workloads that have those of a controller.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding};
use serde_json::Value;

use super::state::Sign;
use crate::client::Query;
use crate::inspect::{Purpose, View};
use crate::model::{Json, Lineage, Object, ObjectRef, ResourceType};

pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
pub const WRITE: &[&str] = &["update", "patch"];
const MAX_ROLES: usize = 3000;
/// Holders in more namespaces than this are users of the type, not its controller.
const MAX_NAMESPACES: usize = 4;

/// A role, and the binding that gives it to the account.
pub struct Grant {
    pub binding: Object,
    pub role: Object,
}

impl Grant {
    pub async fn all(view: &View<'_>, account: &ObjectRef) -> Vec<Self> {
        let (types, everywhere) =
            ([ResourceType::of::<ClusterRoleBinding>(), ResourceType::of::<RoleBinding>()], Query::default());
        let (wide, narrow) = tokio::join!(view.list(&types[0], &everywhere), view.list(&types[1], &everywhere));
        let bindings = [wide, narrow].map(Result::unwrap_or_default);
        let own = bindings.iter().flat_map(|all| all.iter());
        let own: Vec<&Object> =
            own.filter(|it| it.items("subjects").iter().any(|who| means(it, who, account))).collect();
        let ids: Vec<ObjectRef> = own.iter().map(|it| role_of(it)).collect();
        let roles = join_all(ids.iter().map(|id| view.get(id))).await;
        own.into_iter()
            .zip(roles)
            .filter_map(|(it, role)| Some(Self { binding: it.clone(), role: role.ok()?? }))
            .collect()
    }

    pub fn parts(&self) -> [&Object; 2] {
        [&self.binding, &self.role]
    }

    pub fn goes(&self, lineage: &Lineage) -> bool {
        self.parts().into_iter().any(|part| lineage.has(part))
    }

    /// Whether it allows one of these verbs.
    pub fn allows(&self, verbs: &[&str], ty: &ResourceType, namespace: &str) -> bool {
        ["", namespace].contains(&self.binding.namespace()) && self.has_rule(verbs, &["*", &ty.group], &ty.plural)
    }

    fn has_rule(&self, verbs: &[&str], groups: &[&str], resource: &str) -> bool {
        let any_of_its_sort = resource.split_once('/').map_or("*".into(), |(_, part)| format!("*/{part}"));
        self.role.items("rules").iter().any(|rule| {
            rule.texts("apiGroups").iter().any(|it| groups.contains(it))
                && rule.texts("verbs").iter().any(|it| *it == "*" || verbs.contains(it))
                && rule.texts("resources").iter().any(|it| ["*", resource, &any_of_its_sort].contains(it))
        })
    }

    /// All that hold across the cluster, and those in `place`. A user who may not read them is not told of it, since
    /// there are other ways to find a controller.
    async fn within(view: &View<'_>, place: Option<&str>) -> Vec<Self> {
        let read = async |ty: Rc<ResourceType>| {
            let Some(place) = place.or((!ty.namespaced).then_some("")) else { return Rc::default() };
            let query = Query::within(if ty.namespaced { place } else { "" }).at_most(MAX_ROLES);
            let found = view.reader.list(&ty, &query).await.unwrap_or_default();
            if found.len() >= MAX_ROLES {
                view.not_checked(format!("list all {}", ty.qualified()), format!("the search stops at {MAX_ROLES}"));
            }
            found
        };
        let (roles, bindings) = tokio::join!(
            join_all([ResourceType::of::<ClusterRole>(), ResourceType::of::<Role>()].map(&read)),
            join_all([ResourceType::of::<ClusterRoleBinding>(), ResourceType::of::<RoleBinding>()].map(&read)),
        );
        let roles: HashMap<_, _> = roles.iter().flat_map(|all| all.iter()).map(|it| (it.id().path(), it)).collect();
        let grant = |it: &Object| Some(Self { binding: it.clone(), role: (*roles.get(&role_of(it).path())?).clone() });
        bindings.iter().flat_map(|all| all.iter()).filter_map(grant).collect()
    }
}

pub async fn can_be_read(view: &View<'_>) -> bool {
    let (types, query) = (
        [ResourceType::of::<ClusterRole>(), ResourceType::of::<ClusterRoleBinding>()],
        Query::default().at_most(MAX_ROLES),
    );
    join_all(types.iter().map(|ty| view.reader.list(ty, &query))).await.iter().all(Result::is_ok)
}

fn role_of(binding: &Object) -> ObjectRef {
    let is_wide = binding.text("roleRef.kind") == "ClusterRole";
    let ty = if is_wide { ResourceType::of::<ClusterRole>() } else { ResourceType::of::<Role>() };
    ObjectRef::new(&ty, binding.namespace(), binding.text("roleRef.name"))
}

/// The workloads that may change one of the types that a controller `runs`, by a rule that names its group.
/// The finalizer is on an object of type `ty` in namespace `home`.
pub async fn holders(view: &View<'_>, runs: &[Rc<ResourceType>], ty: &ResourceType, home: &str) -> Vec<(Sign, Object)> {
    if runs.is_empty() {
        return Vec::new();
    }
    let place = if view.purpose == Purpose::Listing { Some("") } else { Some(home).filter(|it| !it.is_empty()) };
    let grants = view.once(&format!("{place:?}"), async |view| Grant::within(view, place).await).await;
    let mut by_account: BTreeMap<(&str, &str), Vec<&Grant>> = BTreeMap::new();
    for grant in grants.iter().filter(|it| ["", home].contains(&it.binding.namespace())) {
        for subject in grant.binding.items("subjects").iter().filter(|it| it.text("kind") == "ServiceAccount") {
            by_account.entry((home_of(subject, &grant.binding), subject.text("name"))).or_default().push(grant);
        }
    }
    let sign = |own: &[&Grant], run: &ResourceType| {
        let may = |verbs: &[&str], part: &str| {
            own.iter().any(|it| it.has_rule(verbs, &[&run.group], &format!("{}{part}", run.plural)))
        };
        let is_in_charge = ["/status", "/finalizers"].iter().any(|part| may(WRITE, part));
        let can_release = || run.qualified() == ty.qualified() || own.iter().any(|it| it.allows(WRITE, ty, home));
        let is_user = || may(WRITE, "") && may(&["watch"], "");
        if is_in_charge && can_release() { Some(Sign::Rights) } else { is_user().then_some(Sign::SomeRights) }
    };
    let signs =
        by_account.iter().filter_map(|(who, own)| Some((*who, runs.iter().filter_map(|it| sign(own, it)).max()?)));
    let mut accounts: BTreeMap<(&str, &str), Sign> = signs.collect();
    for weakest in [Sign::SomeRights, Sign::Rights] {
        if BTreeSet::from_iter(accounts.keys().map(|(place, _)| place)).len() > MAX_NAMESPACES {
            accounts.retain(|_, sign| *sign > weakest);
        }
    }
    let namespaces = BTreeSet::from_iter(accounts.keys().map(|(place, _)| *place));
    let kinds = [ResourceType::of::<Deployment>(), ResourceType::of::<StatefulSet>(), ResourceType::of::<DaemonSet>()];
    let places = namespaces.iter().flat_map(|namespace| kinds.iter().map(move |kind| (kind, *namespace)));
    let lists = join_all(places.map(async |(kind, place)| view.reader.list(kind, &Query::within(place)).await)).await;
    let holder = |it: &Object| {
        Some((*accounts.get(&(it.namespace(), it.text("spec.template.spec.serviceAccountName")))?, it.clone()))
    };
    lists.iter().flatten().flat_map(|found| found.iter()).filter_map(holder).collect()
}

fn home_of<'a>(subject: &'a Value, binding: &'a Object) -> &'a str {
    Some(subject.text("namespace")).filter(|it| !it.is_empty()).unwrap_or(binding.namespace())
}

fn means(binding: &Object, subject: &Value, account: &ObjectRef) -> bool {
    let (name, home) = (subject.text("name"), account.namespace.as_str());
    match subject.text("kind") {
        "ServiceAccount" => name == account.name && home_of(subject, binding) == home,
        "User" => name == format!("system:serviceaccount:{home}:{}", account.name),
        _ => name == "system:serviceaccounts" || name.strip_prefix("system:serviceaccounts:") == Some(home),
    }
}
