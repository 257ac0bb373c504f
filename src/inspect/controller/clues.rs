//! What an object and its finalizer give away about the controller.

use std::collections::BTreeSet;

use crate::catalog::{Entry, Whereabouts};
use crate::inspect::leftovers;
use crate::inspect::managers::{finalizer_manager, is_generic, is_tool, writes_status};
use crate::inspect::names::{domain_of, family, words_of};
use crate::model::{Json, Object};

#[derive(Debug)]
pub struct Clues {
    pub owner: Option<String>,
    /// From the catalogue, with its placeholders filled in.
    pub known: Whereabouts,
    /// The object's CSI driver.
    pub driver: String,
    /// The field manager that added the finalizer.
    pub manager: Option<String>,
    pub status_writers: BTreeSet<String>,
    pub domain: String,
    pub words: BTreeSet<String>,
    /// It is under another domain, and the type's own controller has another finalizer, or did not add this one.
    pub is_foreign: bool,
    /// The finalizer came with a chart, and so need not have a controller at all.
    is_from_a_chart: bool,
}

impl Clues {
    pub fn gather(object: &Object, finalizer: &str, entry: Option<&Entry>) -> Self {
        let mut known = entry.and_then(|entry| entry.controller.clone()).unwrap_or_default();
        let driver = ["spec.csi.driver", "spec.attacher", "spec.driver"].map(|path| object.text(path)).concat();
        let group = &object.ty.group;
        let values = [
            ("{driver}", &*driver.replace(|c: char| !c.is_ascii_alphanumeric(), "-")),
            ("{group}", group),
            ("{service}", group.split('.').next().unwrap_or_default()),
        ];
        for patterns in [&mut known.workloads, &mut known.leases] {
            for (placeholder, value) in values {
                patterns.retain(|it| !(value.is_empty() && it.contains(placeholder)));
                patterns.iter_mut().for_each(|it| *it = it.replace(placeholder, value));
            }
        }
        let is_own = |name: &str| family(domain_of(name)) == family(group);
        let manager = finalizer_manager(object, finalizer).filter(|manager| !is_tool(manager)).map(str::to_lowercase);
        let writes = object.items("metadata.managedFields").iter().filter(|it| writes_status(it));
        let mut status_writers = BTreeSet::from_iter(writes.map(|it| it.text("manager").to_lowercase()));
        let is_by_another =
            manager.as_ref().is_some_and(|it| !status_writers.is_empty() && !status_writers.contains(it));
        let has_another =
            object.meta.finalizers.iter().any(|name| is_own(name)) || (is_by_another && known.workloads.is_empty());
        let is_foreign = finalizer.contains('/') && !is_own(finalizer) && has_another;
        let runs_the_type = !object.ty.is_built_in() && !is_foreign;
        let type_words = if runs_the_type { format!("{} {group}", object.ty.kind) } else { String::new() };
        status_writers.retain(|it| runs_the_type && !is_generic(it));
        Self {
            is_from_a_chart: leftovers::origin(object, finalizer).is_some(),
            owner: entry.map(|entry| entry.owner.clone()),
            known,
            driver,
            manager,
            status_writers,
            domain: domain_of(finalizer).to_lowercase(),
            words: words_of(&format!("{finalizer} {type_words}")),
            is_foreign,
        }
    }

    pub fn allows_a_guess(&self) -> bool {
        !self.is_catalogued() && !self.is_from_a_chart
    }

    /// The catalogue says where to look, so whatever else is running is innocent.
    pub fn is_catalogued(&self) -> bool {
        !(self.known.workloads.is_empty() && self.known.labels.is_empty() && self.known.leases.is_empty())
    }
}
