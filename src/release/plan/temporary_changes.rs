//! The temporary changes that writes need.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::moves::Move;
use crate::model::{Action, Cause, EXEMPTION_PREFIX, Object, Remedy, TemporaryChange, short_hash};

/// Keeps a match condition well below the size that the server accepts.
const UIDS_PER_CONDITION: usize = 1000;

/// A configuration's UID, and some of its webhooks.
type Gate<'a> = (&'a str, BTreeSet<&'a str>);

/// A temporary change, and the write that undoes it.
pub struct Bracket<T> {
    pub opening: T,
    pub closing: T,
    /// The objects that need it.
    pub uids: Vec<String>,
}

/// An exemption covers exactly the objects of these moves, each for just the webhooks that are in its own way.
pub fn brackets<'a>(moves: impl IntoIterator<Item = &'a Move>) -> Vec<Bracket<Move>> {
    let mut exemptions: IndexMap<Gate<'_>, (&Object, IndexSet<&str>)> = IndexMap::new();
    let mut namespaces: IndexMap<&str, (&Object, IndexSet<&str>)> = IndexMap::new();
    for it in moves {
        let uid = it.object().uid();
        let mut in_its_way: IndexMap<&str, (&Object, BTreeSet<&str>)> = IndexMap::new();
        for change in &it.remedy.temporary_changes {
            match change {
                TemporaryChange::Exemption { configuration, webhook } => {
                    in_its_way.entry(configuration.uid()).or_insert((configuration, BTreeSet::new())).1.insert(webhook);
                }
                TemporaryChange::Namespace(namespace) => {
                    namespaces.entry(namespace.name()).or_insert((namespace, IndexSet::new())).1.insert(uid);
                }
            }
        }
        for (configuration, webhooks) in in_its_way.into_values() {
            exemptions.entry((configuration.uid(), webhooks)).or_insert((configuration, IndexSet::new())).1.insert(uid);
        }
    }
    let mut brackets = Vec::new();
    for ((_, webhooks), (configuration, uids)) in exemptions {
        let chunks = owned(uids);
        brackets.extend(
            chunks.chunks(UIDS_PER_CONDITION).map(|uids| exemption(configuration, owned(webhooks.clone()), uids)),
        );
    }
    brackets.extend(namespaces.into_values().map(|(namespace, uids)| Bracket {
        opening: Move::new(Remedy::new(Action::CreateNamespace, namespace), Cause::MissingNamespace),
        closing: Move::new(Remedy::new(Action::Delete, namespace), Cause::MissingNamespace),
        uids: owned(uids),
    }));
    brackets
}

fn exemption(configuration: &Object, webhooks: Vec<String>, uids: &[String]) -> Bracket<Move> {
    // One that a killed run left has this name only if it does this very job.
    let condition = format!("{EXEMPTION_PREFIX}exempt-{}", short_hash(&(webhooks.concat() + &uids.concat())));
    let exempt = Action::Exempt { condition: condition.clone(), webhooks, uids: uids.to_vec() };
    Bracket {
        opening: Move::new(Remedy::new(exempt, configuration), Cause::AdmissionWebhook),
        closing: Move::new(Remedy::new(Action::Restore { condition }, configuration), Cause::AdmissionWebhook),
        uids: uids.to_vec(),
    }
}

fn owned<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    texts.into_iter().map(str::to_owned).collect()
}
