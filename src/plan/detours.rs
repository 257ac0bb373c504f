//! Brackets steps with the temporary changes that they need.

use indexmap::{IndexMap, IndexSet};

use crate::model::{Action, Cause, Detour, EXEMPTION_PREFIX, Object, Remedy, Risk, Step, short_hash};

/// Keeps a match condition well below the size that the server accepts.
const UIDS_PER_CONDITION: usize = 1000;

pub struct Bracketed {
    pub before: Vec<Step>,
    pub steps: Vec<Step>,
    /// `after[i]` undoes `before[i]`. Any beyond those undo what an earlier run left.
    pub after: Vec<Step>,
}

impl Bracketed {
    pub fn into_vec(self) -> Vec<Step> {
        self.before.into_iter().chain(self.steps).chain(self.after).collect()
    }
}

/// An exemption covers exactly the objects of these steps.
pub fn with_detours(steps: Vec<Step>) -> Bracketed {
    let mut exemptions: IndexMap<&str, (&Object, IndexSet<String>, IndexSet<String>)> = IndexMap::new();
    let mut namespaces: IndexMap<&str, Step> = IndexMap::new();
    for step in steps.iter().filter(|step| step.remedy.refusal.is_none()) {
        for detour in &step.remedy.detours {
            match detour {
                Detour::Exemption { configuration, webhook } => {
                    let (_, webhooks, uids) = exemptions.entry(configuration.uid()).or_insert((
                        configuration,
                        IndexSet::new(),
                        IndexSet::new(),
                    ));
                    webhooks.insert(webhook.clone());
                    uids.insert(step.object().uid().to_owned());
                }
                Detour::Namespace { namespace, risks, price } => {
                    let remedy = || Remedy {
                        risks: risks.clone(),
                        price: price.clone(),
                        ..Remedy::new(Action::Delete, namespace)
                    };
                    namespaces.entry(namespace.name()).or_insert_with(|| Step::new(remedy(), Cause::MissingNamespace));
                }
            }
        }
    }

    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (configuration, webhooks, uids) in exemptions.into_values() {
        for uids in Vec::from_iter(uids).chunks(UIDS_PER_CONDITION) {
            let condition = format!("{EXEMPTION_PREFIX}exempt-{}", short_hash(&uids.concat()));
            let action = Action::Exempt {
                condition: condition.clone(),
                webhooks: webhooks.iter().cloned().collect(),
                uids: uids.to_vec(),
            };
            let mut exempt = Remedy::new(action, configuration);
            exempt.costs(Risk::Admission, "For a moment, that webhook does not see changes to what is being released. Everything else is checked as before.");
            before.push(Step::new(exempt, Cause::AdmissionWebhook));
            after.push(Step::new(Remedy::new(Action::Restore { condition }, configuration), Cause::AdmissionWebhook));
        }
    }
    let (missing, recreated): (Vec<Step>, Vec<Step>) =
        namespaces.into_values().partition(|delete| delete.object().uid().is_empty());
    before.extend(
        missing
            .iter()
            .map(|delete| Step::new(Remedy::new(Action::CreateNamespace, delete.object()), Cause::MissingNamespace)),
    );
    after.extend(missing.into_iter().chain(recreated));
    Bracketed { before, steps, after }
}
