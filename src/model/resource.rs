//! A type of object, as the API server serves it.

use std::rc::Rc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const USUAL_PATH_BYTES: usize = 96;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ResourceType {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub singular: String,
    pub namespaced: bool,
    /// It can be listed and deleted, so it can be left behind.
    pub stored: bool,
    /// kubectl would pick another version, so commands must spell this one out.
    pub secondary: bool,
    /// No type in another group answers to its kind. False where that is not known.
    pub is_unique: bool,
    /// It is known only by its kind, from a dump.
    pub is_guessed: bool,
}

/// Whether a k8s-openapi scope marker means "in a namespace".
pub trait Scope {
    const NAMESPACED: bool;
}

impl Scope for k8s_openapi::NamespaceResourceScope {
    const NAMESPACED: bool = true;
}

impl Scope for k8s_openapi::ClusterResourceScope {
    const NAMESPACED: bool = false;
}

impl ResourceType {
    /// A type that every supported server has, so it needs no discovery.
    pub fn of<K: k8s_openapi::Resource<Scope: Scope>>() -> Rc<Self> {
        Rc::new(Self {
            group: K::GROUP.into(),
            version: K::VERSION.into(),
            kind: K::KIND.into(),
            plural: K::URL_PATH_SEGMENT.into(),
            singular: K::KIND.to_lowercase(),
            namespaced: K::Scope::NAMESPACED,
            stored: true,
            ..Self::default()
        })
    }

    pub fn is<K: k8s_openapi::Resource>(&self) -> bool {
        self.is_kind(K::GROUP, K::KIND)
    }

    pub fn is_kind(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    /// Whether `word` is its kind, plural or short name, alone or with its group.
    pub fn is_called(&self, word: &str) -> bool {
        let (name, group) = word.trim().split_once('.').unwrap_or((word.trim(), &self.group));
        let mut names = [&self.kind, &self.plural, &self.singular].into_iter().chain(&self.short_names);
        group.eq_ignore_ascii_case(&self.group) && names.any(|known| known.eq_ignore_ascii_case(name))
    }

    /// Part of Kubernetes itself, as opposed to a custom resource.
    pub fn is_built_in(&self) -> bool {
        // Add-ons use groups under k8s.io too.
        const UNDER_K8S_IO: &str = "admissionregistration apiextensions apiregistration authentication authorization \
            certificates coordination discovery events flowcontrol.apiserver internal.apiserver networking node \
            rbac.authorization resource scheduling storage storagemigration";
        let is_listed = |name: &str| UNDER_K8S_IO.split(' ').any(|known| known == name);
        !self.group.contains('.') || self.group.strip_suffix(".k8s.io").is_some_and(is_listed)
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    /// `pods`, `deployments.apps`: the name that RBAC uses.
    pub fn qualified(&self) -> String {
        if self.group.is_empty() { self.plural.clone() } else { format!("{}.{}", self.plural, self.group) }
    }

    /// The shortest name that a reader knows, and that leaves no doubt about the type.
    pub fn label(&self) -> String {
        let kind = self.kind.to_lowercase();
        match kind.as_str() {
            _ if !self.is_built_in() => self.without_doubt(kind),
            "persistentvolumeclaim" => "pvc".into(),
            "persistentvolume" => "pv".into(),
            "customresourcedefinition" => "crd".into(),
            _ => kind,
        }
    }

    pub fn plural_label(&self) -> String {
        match self.label() {
            _ if !self.is_built_in() => self.without_doubt(self.plural.clone()),
            short if short.len() < self.kind.len() => short + "s",
            _ => self.plural.clone(),
        }
    }

    fn without_doubt(&self, name: String) -> String {
        if self.is_unique { name } else { format!("{name}.{}", self.group) }
    }

    /// A name that kubectl resolves to this type and no other.
    pub fn kubectl_name(&self) -> String {
        match (self.group.is_empty(), self.secondary) {
            (true, _) => self.kind.to_lowercase(),
            _ if self.is_guessed => format!("{}.{}", self.singular, self.group),
            (false, false) => self.qualified(),
            (false, true) => format!("{}.{}.{}", self.plural, self.version, self.group),
        }
    }

    /// The collection's path. An empty namespace means all of them.
    pub fn path(&self, namespace: &str) -> String {
        let mut path = String::with_capacity(USUAL_PATH_BYTES);
        let root: &[&str] = if self.group.is_empty() { &["api"] } else { &["apis", &self.group] };
        let place: &[&str] = if self.namespaced && !namespace.is_empty() { &["namespaces", namespace] } else { &[] };
        for segment in [root, &[&self.version], place, &[&self.plural]].into_iter().flatten() {
            path.push('/');
            path.extend(utf8_percent_encode(segment, RESERVED));
        }
        path
    }

    pub fn object_path(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.path(namespace), escape(name))
    }
}

pub fn group_of(api_version: &str) -> &str {
    api_version.rsplit_once('/').map_or("", |(group, _)| group)
}

/// For a path segment or a query value.
pub fn escape(segment: &str) -> String {
    utf8_percent_encode(segment, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::{apps::v1::Deployment, core::v1::Node};

    use super::ResourceType;

    #[test]
    fn a_name_cannot_leave_its_path_segment() {
        let path = ResourceType::of::<Deployment>().object_path("a/b", "../x?y=1");
        assert_eq!(path, "/apis/apps/v1/namespaces/a%2Fb/deployments/..%2Fx%3Fy%3D1");
    }

    #[test]
    fn cluster_scoped_types_ignore_the_namespace() {
        assert_eq!(ResourceType::of::<Node>().object_path("shop", "n1"), "/api/v1/nodes/n1");
    }
}
