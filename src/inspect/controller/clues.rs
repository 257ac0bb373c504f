//! What an object and its finalizer give away about the controller.

use std::collections::BTreeSet;

use crate::catalog::{Entry, Whereabouts};
use crate::inspect::leftovers;
use crate::inspect::managers::{finalizer_manager, is_tool, writes_status};
use crate::inspect::names::{domain_of, family, words_of};
use crate::inspect::signals::events;
use crate::model::{Json, Object};

#[derive(Debug)]
pub struct Clues {
    pub owner: Option<String>,
    /// From the catalogue, with its placeholders filled in.
    pub known: Whereabouts,
    /// The field manager that added the finalizer.
    pub manager: Option<String>,
    pub event_sources: BTreeSet<String>,
    pub domain: String,
    pub words: BTreeSet<String>,
    /// The finalizer came with a chart, and so need not have a controller at all.
    is_from_a_chart: bool,
}

impl Clues {
    pub fn gather(object: &Object, finalizer: &str, entry: Option<&Entry>, events: &[Object]) -> Self {
        let mut known = entry.and_then(|entry| entry.controller.clone()).unwrap_or_default();
        let driver = ["spec.csi.driver", "spec.attacher", "spec.driver"].map(|path| object.text(path)).concat();
        let driver = driver.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let group = &object.ty.group;
        let service = group.split('.').next().unwrap_or_default();
        for patterns in [&mut known.workloads, &mut known.leases] {
            patterns.retain(|pattern| !(driver.is_empty() && pattern.contains("{driver}")));
            patterns.retain(|pattern| {
                !(group.is_empty() && (pattern.contains("{group}") || pattern.contains("{service}")))
            });
            for pattern in patterns {
                *pattern = pattern.replace("{driver}", &driver).replace("{group}", group).replace("{service}", service);
            }
        }
        let mut words = words_of(finalizer);
        // Where the type's own controller has a finalizer of its own, one under another domain is someone else's.
        let is_own = |name: &str| family(domain_of(name)) == family(group);
        let is_foreign =
            finalizer.contains('/') && !is_own(finalizer) && object.meta.finalizers.iter().any(|name| is_own(name));
        if !object.ty.is_built_in() && !is_foreign {
            words.extend(words_of(&format!("{} {group}", object.ty.kind)));
        }
        let sources = events.iter().map(events::source).filter(|source| !is_tool(source) && !events::is_system(source));
        let reporters =
            object.items("metadata.managedFields").iter().filter(|entry| writes_status(entry) && !is_foreign);
        let reporters =
            reporters.map(|entry| entry.text("manager")).filter(|it| !is_tool(it) && !object.ty.is_built_in());
        let sources = sources.chain(reporters);
        Self {
            is_from_a_chart: leftovers::origin(object, finalizer).is_some(),
            owner: entry.map(|entry| entry.owner.clone()),
            known,
            manager: finalizer_manager(object, finalizer).filter(|manager| !is_tool(manager)).map(str::to_lowercase),
            event_sources: sources.map(str::to_lowercase).collect(),
            domain: domain_of(finalizer).to_lowercase(),
            words,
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
