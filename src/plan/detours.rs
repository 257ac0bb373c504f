//! Brackets steps with the temporary changes that they need.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::model::{Action, Cause, Detour, EXEMPTION_PREFIX, Object, Remedy, Risk, Step, short_hash};

/// Keeps a match condition well below the size that the server accepts.
const UIDS_PER_CONDITION: usize = 1000;

/// A configuration's UID, and some of its webhooks.
type Gate<'a> = (&'a str, BTreeSet<&'a str>);

/// A temporary change, and the step that undoes it.
pub struct Bracket {
    pub opening: Step,
    pub closing: Step,
    /// The objects that need it.
    pub uids: Vec<String>,
}

/// The steps in the order in which they run, with those that open and close their detours.
pub fn with_detours(steps: Vec<Step>) -> Vec<Step> {
    let (opening, closing): (Vec<Step>, Vec<Step>) =
        brackets(&steps).into_iter().map(|it| (it.opening, it.closing)).unzip();
    opening.into_iter().chain(steps).chain(closing).collect()
}

/// An exemption covers exactly the objects of these steps, each for just the webhooks that are in its own way.
pub fn brackets<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Bracket> {
    let mut exemptions: IndexMap<Gate<'_>, (&Object, IndexSet<&str>)> = IndexMap::new();
    let mut namespaces: IndexMap<&str, (Remedy, IndexSet<&str>)> = IndexMap::new();
    for step in steps {
        let uid = step.object().uid();
        let mut in_its_way: IndexMap<&str, (&Object, BTreeSet<&str>)> = IndexMap::new();
        for detour in &step.remedy.detours {
            match detour {
                Detour::Exemption { configuration, webhook } => {
                    in_its_way.entry(configuration.uid()).or_insert((configuration, BTreeSet::new())).1.insert(webhook);
                }
                Detour::Namespace { namespace, risks, price } => {
                    let delete = || Remedy {
                        risks: risks.clone(),
                        price: price.clone(),
                        ..Remedy::new(Action::Delete, namespace)
                    };
                    namespaces.entry(namespace.name()).or_insert_with(|| (delete(), IndexSet::new())).1.insert(uid);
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
    brackets.extend(namespaces.into_values().map(|(delete, uids)| Bracket {
        opening: Step::new(Remedy::new(Action::CreateNamespace, &delete.object), Cause::MissingNamespace),
        closing: Step::new(delete, Cause::MissingNamespace),
        uids: owned(uids),
    }));
    brackets
}

fn exemption(configuration: &Object, webhooks: Vec<String>, uids: &[String]) -> Bracket {
    // One that a killed run left has this name only if it does this very job.
    let condition = format!("{EXEMPTION_PREFIX}exempt-{}", short_hash(&(webhooks.concat() + &uids.concat())));
    let mut exempt =
        Remedy::new(Action::Exempt { condition: condition.clone(), webhooks, uids: uids.to_vec() }, configuration);
    exempt.costs(
        Risk::Admission,
        "For a moment, the webhook does not see what is being released. It sees everything else as before.",
    );
    Bracket {
        opening: Step::new(exempt, Cause::AdmissionWebhook),
        closing: Step::new(Remedy::new(Action::Restore { condition }, configuration), Cause::AdmissionWebhook),
        uids: uids.to_vec(),
    }
}

fn owned<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    texts.into_iter().map(str::to_owned).collect()
}
