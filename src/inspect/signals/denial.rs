//! A request that RBAC refused a controller.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::client::Access;
use crate::mask::pattern;
use crate::model::{Advice, Command};

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"User "([^"]+)" cannot (\w+) resource "([\w/-]+)" in API group "([\w.-]*)"(?: in the namespace "([\w-]+)")?"#,
    )
});

/// By the API server's own words, however often they were escaped on the way.
pub fn find(text: &str) -> Option<Access> {
    let text = text.contains(" cannot ").then(|| text.replace('\\', ""))?;
    let found = DENIAL.captures(&text)?;
    let [user, verb, resource, group, namespace] =
        [1, 2, 3, 4, 5].map(|part| found.get(part).map_or("", |it| it.as_str()).to_owned());
    Some(Access { user, verb, group, resource, namespace })
}

pub fn is_of_a_lease(access: &Access) -> bool {
    access.qualified() == "leases.coordination.k8s.io"
}

pub fn who(access: &Access) -> String {
    access
        .account()
        .map_or(format!("user {}", access.user), |(namespace, name)| format!("service account {namespace}/{name}"))
}

/// `verbs` completes "may not …".
pub fn summary(verbs: &str, access: &Access) -> String {
    format!("its controller may not {verbs} {}", access.qualified())
}

/// It prints no grant: which role should hold the right is for the controller's own installer to say.
pub fn advice(access: &Access) -> Advice {
    let qualified = access.qualified();
    let (resource, subresource) = qualified.split_once('/').unwrap_or((&qualified, ""));
    let check = Command::new(["kubectl", "auth", "can-i", &access.verb, resource])
        .args((!subresource.is_empty()).then(|| format!("--subresource={subresource}")))
        .args(access.namespace.is_empty().then_some("-A"))
        .within(&access.namespace)
        .args([format!("--as={}", access.user)]);
    let summary = format!(
        "Give {} that right back, usually by applying the controller's roles and bindings again. It then cleans up and lets go. To check:",
        who(access)
    );
    Advice::new(summary, [check])
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn reads_a_denial_however_it_is_escaped() {
        let plain = r#"User "system:serviceaccount:a:b" cannot update resource "buckets/status" in API group "acme.io" in the namespace "shop""#;
        for text in [plain.to_owned(), format!("{plain:?}"), format!("{:?}", format!("{plain:?}"))] {
            let access = find(&text).unwrap();
            assert_eq!((access.qualified().as_str(), access.account()), ("buckets.acme.io/status", Some(("a", "b"))));
            assert_eq!((access.verb.as_str(), access.namespace.as_str()), ("update", "shop"));
        }
        assert_eq!(find("AWS cannot delete resource x"), None);
    }
}
