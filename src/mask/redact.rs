//! Takes out of objects, for a recording, every string that a diagnosis cannot use.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::fields::{self, Place, Use, is_a_manifest, may_report_error, names_a_credential};
use super::text::{mask, mask_id};
use crate::model::ResourceType;

/// What the catalogue reads in objects.
pub struct Wanted {
    /// Parts of the values of annotations.
    pub marks: Vec<String>,
    /// The keys of annotations.
    pub annotations: HashSet<String>,
    /// Dotted, each with the kinds in which it is read. None stands for all.
    pub fields: Vec<(String, Vec<String>)>,
}

impl Wanted {
    fn has_field(&self, place: &Place<'_>) -> bool {
        let is_for_type = |kinds: &[String]| kinds.is_empty() || kinds.iter().any(|it| place.ty.is_called(it));
        self.fields.iter().any(|(field, kinds)| field.split('.').eq(place.path.iter().copied()) && is_for_type(kinds))
    }
}

pub struct Redactor<'a> {
    /// Those of the objects that were read, or asked for.
    names: HashSet<String>,
    wanted: &'a Wanted,
    /// Each withheld value gets a number, so that a replay still sees which are equal.
    numbers: HashMap<String, usize>,
}

impl<'a> Redactor<'a> {
    pub fn new(names: HashSet<String>, wanted: &'a Wanted) -> Self {
        Self { names, wanted, numbers: HashMap::new() }
    }

    pub fn object(&mut self, ty: &ResourceType, mut object: Value) -> Value {
        if let Some(annotations) = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
            annotations
                .retain(|key, value| !is_a_manifest(key) || may_report_error(key, value.as_str().unwrap_or_default()));
        }
        let entries = object.pointer_mut("/metadata/managedFields").and_then(Value::as_array_mut);
        entries.into_iter().flatten().filter_map(|it| it.get_mut("fieldsV1")).for_each(|fields| prune(fields, 0));
        fields::walk(ty, &object, &mut |place, value| self.replacement(place, value)).unwrap_or(object)
    }

    fn replacement(&mut self, place: &Place<'_>, value: &Value) -> Option<Value> {
        let Some(text) = value.as_str() else {
            return names_a_credential(place.label).then(|| self.placeholder(&value.to_string()).into());
        };
        let is_a_name = || text.splitn(2, '/').all(|part| self.names.contains(part));
        let kept = match place.use_of(text) {
            _ if text.is_empty() => return None,
            Use::Name => return None,
            Use::Id => mask_id(text),
            Use::Message => mask(text),
            Use::Unknown if is_a_name() => return None,
            Use::Unknown if self.wanted.has_field(place) => mask_id(text),
            Use::Setting if place.path[0] == "metadata" && self.wanted.annotations.contains(place.label) => {
                mask_id(text)
            }
            // `tlsSecret: web-tls` is a reference.
            Use::Credential
                if place.path[0] == "spec"
                    && !place.ty.is_built_in()
                    && is_a_name()
                    && place.label.ends_with("ecret") =>
            {
                return None;
            }
            Use::Setting if place.path[0] == "metadata" => {
                let marks = self.wanted.marks.iter().filter(|mark| text.contains(*mark));
                marks.fold(self.placeholder(text), |so_far, mark| format!("{so_far} {mark}"))
            }
            Use::Unknown | Use::Setting | Use::Credential => self.placeholder(text),
        };
        (kept != text).then(|| kept.into())
    }

    fn placeholder(&mut self, text: &str) -> String {
        let next = self.numbers.len() + 1;
        format!("[masked {}]", self.numbers.entry(text.into()).or_insert(next))
    }
}

/// The keys of managedFields spell out the values of sets. Only the finalizers, and the names of fields, are of use.
fn prune(fields: &mut Value, depth: usize) {
    for (key, inner) in fields.as_object_mut().into_iter().flatten() {
        match (depth, key.as_str()) {
            (0, _) => prune(inner, 1),
            (_, "f:finalizers") => {}
            _ => *inner = Value::Object(Default::default()),
        }
    }
    fields.as_object_mut().into_iter().for_each(|all| all.retain(|key, _| key.starts_with("f:")));
}
