//! What an object and its finalizer give away about the controller.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::catalog::{Entry, Whereabouts};
use crate::diagnose::evidence::events;
use crate::model::{Json, Object};

/// Words that turn up in the names of unrelated controllers.
const COMMON_WORDS: &str = "com org net dev app apps api www example test local internal invalid cloud k8s kubernetes \
    kube sig finalizer finalize finalizing cleanup clean delete deletion protection protect hold block guard keep lock \
    controller operator manager system resource service cluster node pod the and custom external object leader \
    election storage networking infra infrastructure github main core v1alpha1 v1beta1";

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
        if !object.ty.is_built_in() {
            words.extend(words_of(&format!("{} {group}", object.ty.kind)));
        }
        let sources = events.iter().map(events::source).filter(|source| !is_tool(source) && !events::is_system(source));
        Self {
            owner: entry.map(|entry| entry.owner.clone()),
            known,
            manager: finalizer_manager(object, finalizer).filter(|manager| !is_tool(manager)).map(str::to_lowercase),
            event_sources: sources.map(str::to_lowercase).collect(),
            domain: finalizer.split('/').next().unwrap_or_default().to_lowercase(),
            words,
        }
    }

    /// The catalogue says where to look, so whatever else is running is innocent.
    pub fn is_catalogued(&self) -> bool {
        !(self.known.workloads.is_empty() && self.known.labels.is_empty() && self.known.leases.is_empty())
    }
}

pub fn finalizer_manager<'a>(object: &'a Object, finalizer: &str) -> Option<&'a str> {
    let key = format!("v:{}", serde_json::Value::from(finalizer));
    let mut entries = object.items("metadata.managedFields").iter();
    entries
        .find(|entry| !entry["fieldsV1"]["f:metadata"]["f:finalizers"][&key].is_null())
        .map(|entry| entry.text("manager"))
}

/// A client that applies manifests, or a name too common to identify anything.
pub fn is_tool(manager: &str) -> bool {
    const NAMES: &str = "helm manager controller operator main unknown before-first-apply go-http-client openapi-generator \
        argocd-controller argocd-application-controller kustomize-controller helm-controller kube-apiserver curl kopf app";
    let manager = manager.to_lowercase();
    manager.is_empty()
        || NAMES.split(' ').any(|name| name == manager)
        || ["kubectl", "python", "terraform", "pulumi"].iter().any(|prefix| manager.starts_with(prefix))
}

/// The telling words of a name, in the singular.
pub fn words_of(name: &str) -> BTreeSet<String> {
    static COMMON: LazyLock<BTreeSet<&str>> = LazyLock::new(|| COMMON_WORDS.split(' ').collect());
    let is_common = |word: &str| COMMON.contains(word);
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() >= 3 && !is_common(word));
    let singular = words.map(|word| word.strip_suffix('s').filter(|stem| stem.len() >= 3).unwrap_or(word));
    singular.filter(|word| !is_common(word)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::words_of;

    #[test]
    fn only_telling_words_count() {
        assert_eq!(Vec::from_iter(words_of("widgets.acme.io/cleanup")), ["acme", "widget"]);
        assert!(words_of("finalizers.example.com/protection").is_empty());
    }
}
