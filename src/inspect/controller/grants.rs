//! The rights of a service account, and which of them go with a deletion.

use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding};
use serde_json::Value;

use crate::client::Query;
use crate::inspect::View;
use crate::model::{Json, Lineage, Object, ObjectRef, ResourceType};

pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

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
        let role_of = |binding: &&Object| {
            let is_wide = binding.text("roleRef.kind") == "ClusterRole";
            let ty = if is_wide { ResourceType::of::<ClusterRole>() } else { ResourceType::of::<Role>() };
            ObjectRef::new(&ty, binding.namespace(), binding.text("roleRef.name"))
        };
        let ids: Vec<ObjectRef> = own.iter().map(role_of).collect();
        let roles = futures::future::join_all(ids.iter().map(|id| view.get(id))).await;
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
        let has = |rule: &Value, field: &str, wanted: &[&str]| {
            rule.texts(field).iter().any(|given| *given == "*" || wanted.contains(given))
        };
        let fits = |rule: &Value| {
            has(rule, "verbs", verbs) && has(rule, "apiGroups", &[&ty.group]) && has(rule, "resources", &[&ty.plural])
        };
        ["", namespace].contains(&self.binding.namespace()) && self.role.items("rules").iter().any(fits)
    }
}

fn means(binding: &Object, subject: &Value, account: &ObjectRef) -> bool {
    let (name, home) = (subject.text("name"), account.namespace.as_str());
    match subject.text("kind") {
        "ServiceAccount" => {
            let place = Some(subject.text("namespace")).filter(|it| !it.is_empty()).unwrap_or(binding.namespace());
            name == account.name && place == home
        }
        "User" => name == format!("system:serviceaccount:{home}:{}", account.name),
        _ => name == "system:serviceaccounts" || name.strip_prefix("system:serviceaccounts:") == Some(home),
    }
}
