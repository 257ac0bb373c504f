//! The objects that name another in their spec or their labels.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::group_objects::GroupObjects;
use crate::inspect::Case;
use crate::inspect::names::{is_generated, kind_fits, stem_of};
use crate::model::{Json, Object};

const MAX_DEPTH: usize = 8;

#[derive(Clone)]
pub struct Referrer {
    pub object: Object,
    /// Where it has the name.
    pub path: String,
}

struct Naming {
    /// In `GroupObjects::found`.
    position: usize,
    path: String,
    /// The key that says what is named, or a kind that is stated beside the name.
    key: String,
    stated_kind: String,
    namespace: String,
}

/// By the name that is given.
struct Index(HashMap<String, Vec<Naming>>);

/// What it owns, and what owns it, are left out: those are followed as such.
pub async fn of(case: Case<'_>, group_objects: &Rc<GroupObjects>) -> Vec<Referrer> {
    let target = case.object;
    let index =
        case.once(&format!("{:p}", Rc::as_ptr(group_objects)), async |_| Index::of(&group_objects.found.objects)).await;
    let mut found: Vec<Referrer> = Vec::new();
    for naming in index.0.get(target.name()).into_iter().flatten() {
        let object = &group_objects.found.objects[naming.position];
        let is_bare = stem_of(&naming.key).is_empty() && object.ty.group == target.ty.group;
        let is_its_kind = match naming.stated_kind.as_str() {
            "" => kind_fits(&naming.key, &target.ty.kind) || is_bare || is_generated(target.name()),
            stated => stated.eq_ignore_ascii_case(&target.ty.kind),
        };
        let is_its_place = !target.ty.namespaced || ["", target.namespace()].contains(&naming.namespace.as_str());
        let is_family = object.uid() == target.uid() || object.is_owned_by(target) || target.is_owned_by(object);
        if is_its_kind
            && is_its_place
            && !is_family
            && found.last().is_none_or(|last| last.object.uid() != object.uid())
        {
            found.push(Referrer { object: object.clone(), path: naming.path.clone() });
        }
    }
    found
}

impl Index {
    fn of(objects: &[Object]) -> Self {
        let mut index = Self(HashMap::new());
        for (position, object) in objects.iter().enumerate() {
            let namespace = object.namespace();
            index.add(object.at("spec"), &Value::Null, "spec", position, namespace, 0);
            for (key, value) in &object.meta.labels {
                let (path, stated_kind) = (format!("the label {key}"), String::new());
                let key = key.rsplit('/').next().unwrap_or(key).to_owned();
                if !stem_of(&key).is_empty() {
                    let naming = Naming { position, path, key, stated_kind, namespace: namespace.into() };
                    index.0.entry(value.clone()).or_default().push(naming);
                }
            }
        }
        index
    }

    fn add(&mut self, value: &Value, parent: &Value, path: &str, position: usize, home: &str, depth: usize) {
        match value {
            _ if depth > MAX_DEPTH => {}
            Value::Object(fields) => fields.iter().for_each(|(key, inner)| {
                self.add(inner, value, &format!("{path}.{key}"), position, home, depth + 1);
            }),
            Value::Array(items) => {
                items.iter().for_each(|item| self.add(item, parent, path, position, home, depth + 1))
            }
            Value::String(text) if !text.contains(' ') => {
                // `secretRef.name` says in its outer key what it names.
                let (path, is_inner) = path.strip_suffix(".name").map_or((path, false), |outer| (outer, true));
                let key = path.rsplit('.').next().unwrap_or(path);
                let stated_kind = if is_inner { parent.text("kind") } else { "" };
                let beside =
                    [parent.text("namespace"), parent.text(&format!("{}Namespace", key.trim_end_matches("Name")))];
                let usual = beside.into_iter().find(|it| !it.is_empty()).unwrap_or(home);
                let (namespace, name) = text.split_once('/').unwrap_or((usual, text));
                let naming = Naming {
                    position,
                    path: path.into(),
                    key: key.into(),
                    stated_kind: stated_kind.into(),
                    namespace: namespace.into(),
                };
                self.0.entry(name.into()).or_default().push(naming);
            }
            _ => {}
        }
    }
}
