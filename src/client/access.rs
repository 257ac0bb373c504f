//! A question about someone else's rights.

use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub user: String,
    pub verb: String,
    pub group: String,
    /// With its subresource, as in `buckets/status`.
    pub resource: String,
    /// Empty for the whole cluster.
    pub namespace: String,
}

impl Access {
    /// `buckets.acme.io`, or `buckets.acme.io/status`.
    pub fn qualified(&self) -> String {
        let (plural, subresource) = self.resource.split_at(self.resource.find('/').unwrap_or(self.resource.len()));
        format!("{plural}{}{}{subresource}", if self.group.is_empty() { "" } else { "." }, self.group)
    }

    /// The namespace and the name, where the user is a service account.
    pub fn account(&self) -> Option<(&str, &str)> {
        self.user.strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    /// The server does not look up a user's groups for a review, so they are spelled out.
    pub(super) fn review(&self) -> Value {
        let own = self.account().map(|(namespace, _)| format!("system:serviceaccounts:{namespace}"));
        let groups = own.iter().flat_map(|own| [own, "system:serviceaccounts"]).chain(["system:authenticated"]);
        let (resource, subresource) = self.resource.split_once('/').unwrap_or((&self.resource, ""));
        let attributes = json!({
            "verb": self.verb, "group": self.group, "resource": resource, "subresource": subresource,
            "namespace": self.namespace,
        });
        json!({
            "apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview",
            "spec": {"user": self.user, "groups": Vec::from_iter(groups), "resourceAttributes": attributes},
        })
    }
}
