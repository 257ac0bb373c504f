//! Token users. Each run gets a fresh one, which keeps parallel tests apart in the audit log.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::fixtures::unique;
use super::lab::Lab;
use super::net::Endpoint;
use super::wait::eventually;

const RBAC: &str = "rbac.authorization.k8s.io";

#[derive(Clone, Debug)]
pub struct User {
    pub name: String,
    pub token: String,
}

impl User {
    /// A kubeconfig whose one context is `lab`.
    pub fn kubeconfig(&self, endpoint: &Endpoint) -> Value {
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [{
                "name": "lab",
                "cluster": {"server": endpoint.url, "certificate-authority-data": endpoint.ca_base64()},
            }],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "users": [{"name": "lab", "user": {"token": self.token}}],
        })
    }
}

impl Lab {
    /// `admin`, `plugin` or `limited`.
    pub fn user(&self, name: &str) -> User {
        let token = self.state.tokens.get(name).unwrap_or_else(|| panic!("tokens.csv has no user {name}"));
        User { name: name.into(), token: token.clone() }
    }

    /// A new user who may do everything.
    pub fn privileged_user(&self) -> User {
        self.pooled_user("plugin")
    }

    /// A new user who may do nothing but discovery.
    pub fn limited_user(&self) -> User {
        self.pooled_user("limited")
    }

    fn pooled_user(&self, pool: &str) -> User {
        self.user(&format!("{pool}-{}", self.state.users_taken.fetch_add(1, Ordering::Relaxed)))
    }

    /// A new user with the built-in `admin` role in these namespaces. The controller manager fills that role in.
    pub fn tenant(&self, namespaces: &[&str]) -> User {
        let user = self.limited_user();
        for namespace in namespaces {
            self.bind(&user, Some(namespace), "admin");
            self.wait_until_allowed(&user, json!({"namespace": namespace, "resource": "configmaps", "verb": "patch"}));
        }
        user
    }

    /// Grants RBAC `rules` in one namespace or everywhere, and waits until they hold.
    pub fn grant(&self, user: &User, namespace: Option<&str>, mut rules: Value) {
        let name = unique("grant");
        // A right to a resource of this name shows when the role and its binding have both been noticed.
        rules.as_array_mut().unwrap().push(json!({"apiGroups": ["lab.test"], "resources": [name], "verbs": ["get"]}));
        let api_version = format!("{RBAC}/v1");
        self.create(
            json!({"apiVersion": api_version, "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules}),
        );
        self.bind(user, namespace, &name);
        self.wait_until_allowed(
            user,
            json!({"namespace": namespace, "group": "lab.test", "resource": name, "verb": "get"}),
        );
    }

    pub fn bind(&self, user: &User, namespace: Option<&str>, cluster_role: &str) {
        self.create(json!({
            "apiVersion": format!("{RBAC}/v1"),
            "kind": if namespace.is_some() { "RoleBinding" } else { "ClusterRoleBinding" },
            "metadata": {"name": unique("binding"), "namespace": namespace},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": cluster_role},
            "subjects": [{"apiGroup": RBAC, "kind": "User", "name": user.name}],
        }));
    }

    /// `request` is the `resourceAttributes` of a review.
    pub fn is_allowed(&self, user: &User, request: &Value) -> bool {
        let spec = json!({"user": user.name, "resourceAttributes": request});
        let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec});
        self.create(review)["status"]["allowed"] == true
    }

    pub fn wait_until_allowed(&self, user: &User, request: Value) {
        eventually("the rights hold", || self.is_allowed(user, &request));
    }
}
