//! Which runs, and which of their objects, someone has asked about.

use serde_json::Value;

use super::receipt::Receipt;
use crate::client::offline::guess_type;
use crate::model::{Json, group_of};

#[derive(Default)]
pub struct Filter {
    pub context: Option<String>,
    pub namespace: Option<String>,
    /// Types as they were typed, each with a name or for any.
    pub objects: Vec<(String, Option<String>)>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.context.is_none() && self.namespace.is_none() && self.objects.is_empty()
    }

    /// Whether the run was about such an object, or wrote to one.
    pub fn admits(&self, receipt: &Receipt) -> bool {
        let mut entries = receipt.targets.iter().flatten().chain(&receipt.steps);
        self.context.as_ref().is_none_or(|name| *name == receipt.context)
            && (self.namespace.is_none() && self.objects.is_empty()
                || entries.any(|it| self.fits(receipt, &it["object"])))
    }

    /// Leaves out what else a run did, unless all of it was for the sake of such objects.
    pub fn narrow(&self, receipt: &mut Receipt) {
        let fitting =
            |all: &[Value]| Vec::from_iter(all.iter().filter(|it| self.fits(receipt, &it["object"])).cloned());
        let all = receipt.targets.as_deref().unwrap_or_default();
        let (targets, steps) = (fitting(all), fitting(&receipt.steps));
        if targets.len() < all.len() {
            receipt.targets = Some(targets).filter(|it| !it.is_empty()).or(receipt.targets.take());
            receipt.steps = if steps.is_empty() { std::mem::take(&mut receipt.steps) } else { steps };
        }
    }

    fn fits(&self, receipt: &Receipt, object: &Value) -> bool {
        let (api_version, kind, namespace) = (object.text("apiVersion"), object.text("kind"), object.text("namespace"));
        let home = if kind == "Namespace" { object.text("name") } else { namespace };
        let mut ty = guess_type(api_version, kind);
        ty.short_names.extend(
            receipt.type_names.get(&format!("{kind}.{}", group_of(api_version))).into_iter().flatten().cloned(),
        );
        let is_named = |(word, name): &(String, Option<String>)| match name {
            // What was done inside a namespace was done to it.
            Some(name) if *name == home && guess_type("v1", "Namespace").is_called(word) => true,
            _ => ty.is_called(word) && name.as_ref().is_none_or(|name| name == object.text("name")),
        };
        // As with kubectl, -n has no bearing on a cluster-scoped object that is named.
        let is_anywhere = namespace.is_empty() && !self.objects.is_empty();
        self.namespace.as_ref().is_none_or(|name| name == home || is_anywhere)
            && (self.objects.is_empty() || self.objects.iter().any(is_named))
    }
}
