//! How an entry says what its finalizer deletes in the cluster. `docs/catalog.md` describes each field.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::model::{Json, Object};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Deletes {
    pub lists: Vec<String>,
    pub selects: Vec<Selection>,
    pub helm_release: Option<HelmRelease>,
    pub unless: Vec<Condition>,
    pub local: Vec<Condition>,
    pub tracking: Option<Tracking>,
    pub spares: Vec<Spared>,
    pub order: String,
    pub waits: bool,
    pub wipes_volumes: bool,
    pub kept_by: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    pub resource: String,
    pub namespace: Option<Template>,
    #[serde(default)]
    pub labels: BTreeMap<String, Template>,
    #[serde(default)]
    pub fields: BTreeMap<String, Template>,
}

/// Of each list, the first that can be filled in counts.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HelmRelease {
    name: Vec<Template>,
    namespace: Vec<Template>,
}

/// By dotted field, the value that it must have. Null stands for none.
#[derive(Debug, Clone, Deserialize)]
pub struct Condition(BTreeMap<String, Value>);

/// The annotation or label with which a manager marks an object as its own.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tracking {
    key: String,
    /// A label that does the same under other settings, in which case the mark may be stale.
    label: Option<String>,
    values: Vec<Template>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spared {
    resource: Option<String>,
    annotations: BTreeMap<String, String>,
    labels: BTreeMap<String, String>,
}

/// Text in which `{a.b}` stands for that field of the manager.
#[derive(Debug, Clone, Deserialize)]
pub struct Template(String);

impl Deletes {
    pub(super) fn problem(&self) -> Option<&'static str> {
        let is_blank = |it: &Spared| it.resource.is_none() && it.annotations.is_empty() && it.labels.is_empty();
        if self.lists.is_empty() && self.selects.is_empty() && self.helm_release.is_none() {
            Some("`deletes` needs `lists`, `selects` or `helmRelease`")
        } else if self.spares.iter().any(is_blank) || self.unless.iter().any(|it| it.0.is_empty()) {
            Some("an empty item of `spares` or `unless` would spare everything")
        } else if self.selects.iter().any(|it| it.labels.is_empty() && it.fields.is_empty()) {
            Some("an item of `selects` needs `labels` or `fields`")
        } else {
            None
        }
    }

    /// The dotted fields of the manager that it reads.
    pub(super) fn fields(&self) -> Vec<String> {
        let listed = self.lists.iter().flat_map(|list| ["namespace", "name"].map(|key| format!("{list}.{key}")));
        let conditions = self.unless.iter().chain(&self.local).flat_map(|it| it.0.keys().cloned());
        let selected =
            self.selects.iter().flat_map(|it| it.labels.values().chain(it.fields.values()).chain(&it.namespace));
        let released = self.helm_release.iter().flat_map(|it| it.name.iter().chain(&it.namespace));
        let templates = selected.chain(released).chain(self.tracking.iter().flat_map(|it| &it.values));
        let filled = templates.flat_map(|it| it.parts().filter_map(|(_, field)| field.map(str::to_owned)));
        listed.chain(conditions).chain(filled).collect()
    }

    /// The keys of the annotations that it reads.
    pub(super) fn annotations(&self) -> impl Iterator<Item = &String> {
        self.spares.iter().flat_map(|it| it.annotations.keys()).chain(self.tracking.iter().map(|it| &it.key))
    }
}

impl HelmRelease {
    /// The namespace of its record, and its name.
    pub fn of(&self, manager: &Object) -> Option<(String, String)> {
        let first = |all: &[Template]| all.iter().find_map(|it| it.fill(&manager.body));
        first(&self.namespace).zip(first(&self.name))
    }
}

impl Tracking {
    /// Whether the mark makes the object this manager's. None where it does not tell.
    pub fn claims(&self, object: &Object, manager: &Object) -> Option<bool> {
        let mark = object.annotation(&self.key).or(object.label(&self.key))?;
        let mut own = self.values.iter().filter_map(|it| it.fill(&manager.body));
        let is_own = own.any(|pattern| WildMatch::new(&pattern).matches(mark));
        let is_labelled = self.label.as_ref().is_some_and(|key| object.label(key) == Some(manager.name()));
        (is_own || !is_labelled).then_some(is_own)
    }
}

impl Condition {
    pub fn holds_for(&self, manager: &Object) -> bool {
        self.0.iter().all(|(field, wanted)| manager.at(field) == wanted)
    }
}

impl Spared {
    pub fn covers(&self, object: &Object) -> bool {
        let has = |options: Option<&str>, wanted: &str| {
            options.is_some_and(|all| all.split(',').any(|it| it.trim() == wanted))
        };
        self.resource.iter().all(|word| object.ty.is_called(word))
            && self.annotations.iter().all(|(key, value)| has(object.annotation(key), value))
            && self.labels.iter().all(|(key, value)| has(object.label(key), value))
    }
}

impl Template {
    /// Each piece of plain text, with the field that follows it.
    fn parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.split_inclusive('}').map(|part| match part.strip_suffix('}').and_then(|it| it.split_once('{')) {
            Some((text, field)) => (text, Some(field)),
            None => (part, None),
        })
    }

    /// None if a field is missing or empty. Of a list, the first item is meant.
    pub fn fill(&self, manager: &Value) -> Option<String> {
        let text_at = |field: &str| {
            let found = field.split('.').fold(manager, |value, key| &value.get(0).unwrap_or(value)[key]);
            found.as_str().filter(|it| !it.is_empty())
        };
        self.parts().map(|(text, field)| Some(format!("{text}{}", field.map_or(Some(""), text_at)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::Template;
    use crate::model::fixtures;

    #[test]
    fn a_template_needs_all_its_fields() {
        let manager =
            json!({"metadata": {"name": "web", "namespace": ""}, "history": [{"name": "new"}, {"name": "old"}]});
        let fill = |text: &str| Template(text.into()).fill(&manager);
        assert_eq!(fill("{history.name}-{metadata.name}:*").as_deref(), Some("new-web:*"));
        assert_eq!([fill("{metadata.namespace}_x"), fill("{spec.name}")], [None, None]);
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn a_value_is_never_read_as_a_template(value in fixtures::hostile(), junk in fixtures::hostile()) {
            let manager = json!({"name": format!("{{name}}{value}")});
            prop_assert_eq!(Template("a{name}b".into()).fill(&manager), Some(format!("a{{name}}{value}b")));
            let may_have_a_field = junk.contains('{');
            prop_assert!(may_have_a_field || Template(junk.clone()).fill(&manager) == Some(junk));
        }
    }
}
