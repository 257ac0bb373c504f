//! Finds the names of other objects in an object's fields, and works out what they name.

use std::rc::Rc;

use serde_json::Value;

use crate::inspect::Case;
use crate::inspect::names::{family, is_generated, kind_fits, stem_of};
use crate::inspect::signals::mentions;
use crate::model::{Json, Object, ObjectRef, ResourceType, group_of};

const MAX_DEPTH: usize = 8;

/// A word that may be an object's name.
#[derive(Debug, Default)]
pub struct Reference {
    pub path: String,
    pub name: String,
    /// The key that says what is named: `secretRef` for `secretRef.name`.
    key: String,
    /// These three are empty unless they are stated beside the name.
    group: String,
    kind: String,
    namespace: String,
    is_in_a_list: bool,
    is_optional: bool,
}

/// `part` is `spec` or `status`.
pub fn scan(object: &Object, part: &str) -> Vec<Reference> {
    let mut found = Vec::new();
    visit(object.at(part), &Value::Null, part, (0, false), &mut found);
    found
}

/// Those by which it may use another object. A list in a status is of what it has made or seen.
pub fn of_use(object: &Object) -> impl Iterator<Item = Reference> {
    let in_status = scan(object, "status").into_iter().filter(|it| !it.is_in_a_list);
    scan(object, "spec").into_iter().chain(in_status).chain(in_labels(object))
}

fn in_labels(object: &Object) -> impl Iterator<Item = Reference> {
    let reference = |(label, value): (&String, &String)| {
        let key = label.rsplit('/').next().unwrap_or(label).into();
        Reference { path: format!("the label {label}"), name: value.clone(), key, ..Reference::default() }
    };
    object.meta.labels.iter().map(reference).filter(|it| !stem_of(&it.key).is_empty())
}

fn visit(value: &Value, parent: &Value, path: &str, (depth, is_in_a_list): (usize, bool), found: &mut Vec<Reference>) {
    match value {
        _ if depth > MAX_DEPTH => {}
        Value::Object(fields) => {
            for (key, inner) in fields {
                visit(inner, value, &format!("{path}.{key}"), (depth + 1, is_in_a_list), found);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| visit(item, parent, path, (depth + 1, true), found)),
        Value::String(text) if let Some([namespace, name, group, kind]) = split_id(text).filter(|_| is_in_a_list) => {
            found.push(Reference {
                path: path.into(),
                name,
                group,
                kind,
                namespace,
                is_in_a_list,
                ..Reference::default()
            });
        }
        Value::String(text) if !text.is_empty() && !text.contains(' ') => {
            let (path, beside) = path.strip_suffix(".name").map_or((path, &Value::Null), |outer| (outer, parent));
            let key = path.rsplit('.').next().unwrap_or(path);
            let first = |texts: &[&str]| texts.iter().find(|it| !it.is_empty()).copied().unwrap_or_default().to_owned();
            let (namespace, name) = text.split_once('/').unwrap_or(("", text));
            let own_namespace = parent.text(&format!("{}Namespace", key.trim_end_matches("Name")));
            found.push(Reference {
                path: path.into(),
                name: name.into(),
                key: key.into(),
                group: first(&[group_of(beside.text("apiVersion")), beside.text("apiGroup"), beside.text("group")]),
                kind: beside.text("kind").into(),
                namespace: first(&[namespace, own_namespace, parent.text("namespace")]),
                is_in_a_list,
                is_optional: beside.is_true("optional"),
            });
        }
        _ => {}
    }
}

/// The parts of `NAMESPACE_NAME_GROUP_KIND`, in which Flux and kpt list objects. A colon in the name is doubled `_`.
pub fn split_id(id: &str) -> Option<[String; 4]> {
    let (namespace, rest) = id.split_once('_')?;
    let [kind, group, name] = Vec::from_iter(rest.rsplitn(3, '_'))[..] else { return None };
    let is_a_kind = kind.starts_with(|c: char| c.is_ascii_uppercase()) && kind.chars().all(char::is_alphanumeric);
    is_a_kind.then(|| [namespace.into(), name.replace("__", ":"), group.into(), kind.into()])
}

impl Reference {
    /// Whether, in the object `from`, it means `target`, whose name it has.
    pub fn means(&self, target: &Object, from: &Object) -> bool {
        let is_bare = stem_of(&self.key).is_empty() && from.ty.group == target.ty.group;
        let is_its_kind = match self.kind.as_str() {
            "" => kind_fits(&self.key, &target.ty.kind) || is_bare || is_generated(target.name()),
            stated => stated.eq_ignore_ascii_case(&target.ty.kind),
        };
        is_its_kind && (!target.ty.namespaced || ["", target.namespace()].contains(&self.place(from)))
    }

    /// Only its key says what it names, and such a name may be that of something outside the cluster.
    pub fn is_doubtful(&self) -> bool {
        self.kind.is_empty() && self.key.ends_with("Name") && self.built_in_kind().is_none()
    }

    fn place<'a>(&'a self, from: &'a Object) -> &'a str {
        if self.namespace.is_empty() { from.namespace() } else { &self.namespace }
    }

    fn built_in_kind(&self) -> Option<(&'static str, &'static str)> {
        let stem = stem_of(&self.key);
        let kinds =
            [("", "Secret"), ("", "ServiceAccount"), ("", "ConfigMap"), ("gateway.networking.k8s.io", "GatewayClass")];
        kinds.into_iter().find(|(_, kind)| stem.ends_with(&kind.to_lowercase()))
    }

    fn id(&self, case: Case<'_>) -> Option<ObjectRef> {
        let (ty, namespace) = (self.type_of(case)?, self.place(case.object));
        (!ty.namespaced || !namespace.is_empty()).then(|| ObjectRef::new(ty, namespace, &self.name))
    }

    fn type_of<'a>(&self, case: Case<'a>) -> Option<&'a Rc<ResourceType>> {
        let (discovery, own) = (&case.view.cluster.reader.discovery, &case.object.ty);
        if !self.kind.is_empty() {
            let beside = || discovery.of_kind(&own.group, &self.kind).filter(|_| self.group.is_empty());
            return discovery.of_kind(&self.group, &self.kind).or_else(beside);
        }
        if let Some((group, kind)) = self.built_in_kind() {
            return discovery.of_kind(group, kind);
        }
        // `clusterRef` means a type of the same maker, if there is just one that fits. A Database's `databaseName` is its own.
        let fits = |ty: &&Rc<ResourceType>| family(&ty.group) == family(&own.group) && kind_fits(&self.key, &ty.kind);
        let all: Vec<&Rc<ResourceType>> = discovery.stored().filter(fits).collect();
        let exact = all.iter().copied().find(|ty| ty.kind.eq_ignore_ascii_case(&stem_of(&self.key)));
        exact.or(all.first().copied().filter(|_| all.len() == 1)).filter(|_| !kind_fits(&self.key, &own.kind))
    }

    fn is_prerequisite(&self) -> bool {
        // Templates describe other objects, and these others are written by the controller rather than needed by it.
        let is_output = mentions(&self.path, &["template", "write", "target", "publish", "consumer", "claimref"]);
        let says_so = ["ref", "reference", "name"].iter().any(|end| self.key.to_lowercase().ends_with(end));
        says_so && !(is_output || self.is_optional || self.is_in_a_list || stem_of(&self.key).is_empty())
    }
}

/// What a custom object's spec names. Nothing is read.
pub fn prerequisites(case: Case<'_>) -> Vec<(Reference, ObjectRef)> {
    resolved(case, "spec", Reference::is_prerequisite)
}

/// Whether its status gives this name alone in a field, as it does for what it is bound to.
pub fn is_bound_to(object: &Object, other: &Object) -> bool {
    scan(object, "status").iter().any(|it| !it.is_in_a_list && it.name == other.name() && it.means(other, object))
}

/// What its status lists by kind and name.
pub fn inventory(case: Case<'_>) -> Vec<(Reference, ObjectRef)> {
    resolved(case, "status", |it| it.is_in_a_list && !it.kind.is_empty())
}

fn resolved(case: Case<'_>, part: &str, is_wanted: impl Fn(&Reference) -> bool) -> Vec<(Reference, ObjectRef)> {
    let all = if case.object.ty.is_built_in() { Vec::new() } else { scan(case.object, part) };
    all.into_iter().filter(is_wanted).filter_map(|it| it.id(case).map(|id| (it, id))).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::{split_id, visit};
    use crate::model::fixtures;

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn an_id_gives_back_its_parts(name in "[a-z][a-z:.-]{0,20}", group in "[a-z.]{0,9}", junk in fixtures::hostile()) {
            let id = format!("shop_{}_{group}_Role", name.replace(':', "__"));
            prop_assert_eq!(split_id(&id).unwrap(), ["shop", &name, &group, "Role"]);
            prop_assert!(split_id(&junk).is_none() || junk.matches('_').count() > 2);
        }
    }

    #[test]
    fn finds_prerequisites_but_not_outputs() {
        let spec = json!({
            "serviceAccountName": "deployer",
            "credentials": {"secretRef": {"name": "keys", "namespace": "vault"}},
            "clusterRef": {"apiVersion": "acme.test/v1", "kind": "Cluster", "name": "main"},
            "writeConnectionSecretToRef": {"name": "out"},
            "template": {"secretName": "later"},
        });
        let mut found = Vec::new();
        visit(&spec, &Value::Null, "spec", (0, false), &mut found);
        let needed = found.iter().filter(|it| it.is_prerequisite());
        let needed = Vec::from_iter(needed.map(|it| format!("{}/{}/{}/{}", it.group, it.kind, it.namespace, it.name)));
        assert_eq!(needed, ["///deployer", "//vault/keys", "acme.test/Cluster//main"]);
    }
}
