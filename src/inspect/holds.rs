//! Signs that a finalizer stays on purpose.

use serde_json::Value;

use super::case::Case;
use super::related::dependents;
use super::signals::{mentions, quote, with_reason};
use crate::catalog::{Entry, fits};
use crate::model::{Evidence, Json, Object, Source};

#[derive(Debug, Clone, strum::IntoStaticStr)]
pub enum Deliberate {
    /// A label or an annotation that the catalogue knows.
    Marked {
        key: String,
        fix: String,
    },
    /// With the field or annotation that says so.
    Paused(String),
    /// The catalogue says what.
    Protects(String),
    Blocked(Evidence),
    InUse(Evidence),
}

impl Deliberate {
    pub fn of(object: &Object, entry: Option<&Entry>) -> Option<Self> {
        let held_by = entry.iter().flat_map(|entry| &entry.held_by);
        let marked = held_by.filter_map(|held| {
            let labels = object.meta.labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            let mut marks = object.annotations().chain(labels);
            let (key, _) = marks.find(|(key, value)| fits(&held.key, key) && value.contains(&held.contains))?;
            Some(Self::Marked { key: key.into(), fix: held.fix.clone() })
        });
        let is_blocked = |it: &Value| mentions(it.text("type"), &["blocked"]);
        let is_in_use = |it: &Value| it.text("reason") == "InUse" || it.text("type") == "InUse";
        { marked }
            .next()
            .or_else(|| pause(object, entry.is_none()).map(Self::Paused))
            .or_else(|| entry?.protects.clone().map(Self::Protects))
            .or_else(|| true_condition(object, is_blocked).map(Self::Blocked))
            .or_else(|| true_condition(object, is_in_use).map(Self::InUse))
    }
}

fn true_condition(object: &Object, is_it: impl Fn(&Value) -> bool) -> Option<Evidence> {
    let found = object.items("status.conditions").iter().find(|it| it.text("status") == "True" && is_it(it))?;
    let text = Some(with_reason(found.text("reason"), found.text("message"))).filter(|text| !text.is_empty());
    let heading = format!("Its condition {} says:", found.text("type"));
    Some(quote(Source::Condition, heading, text.as_deref().unwrap_or("True")))
}

/// A controller that is told to leave a parent alone usually leaves its children alone too.
/// `named` are the objects that this one's spec names.
pub async fn paused_above(case: Case<'_>, named: impl Iterator<Item = &Object>) -> Option<Deliberate> {
    let is_in_group = |group: &str| super::names::family(group) == super::names::family(&case.object.ty.group);
    let references = case.object.meta.owner_references.iter().filter(|_| !case.object.ty.is_built_in());
    let mut parents: Vec<Object> = named.filter(|it| is_in_group(&it.ty.group)).cloned().collect();
    for reference in references.filter(|it| is_in_group(crate::model::group_of(&it.api_version))).take(2) {
        let Ok(Some(owner)) = dependents::owner_of(&case, case.object, reference).await else { continue };
        parents.extend(case.whole(&owner).await.ok().flatten());
    }
    parents.iter().find_map(|parent| Some(Deliberate::Paused(format!("{} of {parent}", pause(parent, false)?))))
}

/// A paused Deployment is only about its rollout, so built-in types do not count. Some known controllers let a
/// suspended object go, so that counts only where the finalizer `is_unknown`.
fn pause(object: &Object, is_unknown: bool) -> Option<String> {
    if object.ty.is_built_in() {
        return None;
    }
    let is_pause = |(key, value): &(&str, &str)| {
        let mut words = key.rsplit('/').next().unwrap_or(key).split(['-', '_', '.']);
        let (value, name) = (value.to_lowercase(), key.rsplit('/').next().unwrap_or(key).to_lowercase());
        let is_about_reconciling = name.contains("reconcil") || name == "managed";
        match value.as_str() {
            "" | "true" if words.any(|word| ["pause", "paused"].contains(&word)) => true,
            "true" => {
                is_unknown && is_about_reconciling && mentions(&name, &["skip", "disable", "ignore", "stop", "suspend"])
            }
            "false" | "disabled" => is_unknown && ["reconcile", "reconciliation", "managed"].contains(&name.as_str()),
            _ => false,
        }
    };
    let fields = ["spec.paused", "spec.pause", "spec.suspend", "spec.suspended", "spec.unmanaged"];
    let by_field = fields[..if is_unknown { 5 } else { 2 }].iter().copied().find(|path| object.is_true(path));
    let unmanaged =
        object.text("spec.managementState").eq_ignore_ascii_case("unmanaged").then_some("spec.managementState");
    let by_field = by_field.or(unmanaged).map(str::to_owned);
    by_field
        .or_else(|| object.annotations().find(is_pause).map(|(key, _)| format!("the annotation {key}")))
        .or_else(|| (object.condition("Paused").text("status") == "True").then(|| "its condition Paused".into()))
}

/// Whether the name says that the finalizer is there to keep the object. The domain is only who made it.
pub fn is_protective(finalizer: &str) -> bool {
    let own = match finalizer.split_once('/') {
        Some((domain, "finalizer" | "finalizers")) if domain.matches('.').count() > 1 => domain.split('.').next(),
        Some((_, name)) => Some(name),
        None => finalizer.split('.').next(),
    };
    let letters: String = own.unwrap_or_default().chars().filter(char::is_ascii_alphabetic).collect();
    let words = || own.unwrap_or_default().split(['-', '_', '.', '/']);
    let is_barrier = |word: &str| ["guard", "lock", "block", "blocker"].contains(&word);
    mentions(
        &letters,
        &["protect", "prevent", "safeguard", "inuse", "lockedby", "heldby", "donotdelete", "dontdelete", "nodeletion"],
    ) || own.is_some_and(|own| own.ends_with("no-delete") || own.ends_with("never-delete"))
        || (mentions(&letters, &["delet"]) && words().any(is_barrier))
}

#[cfg(test)]
mod tests {
    use super::is_protective;

    #[test]
    fn a_name_can_say_that_it_protects() {
        for name in [
            "example.com/deletion-protection",
            "acme.io/preventDestroy",
            "acme.io/secret-in-use",
            "acme.io/do-not-delete",
            "acme.io/block-deletion",
            "protection.acme.io",
            "protect.storage.acme.io/finalizer",
        ] {
            assert!(is_protective(name), "{name}");
        }
        for name in ["example.com/hold", "protect.io/cleanup", "acme.io/node-delete", "acme.io/release-lock"] {
            assert!(!is_protective(name), "{name}");
        }
    }
}
