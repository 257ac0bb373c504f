//! The webhooks and policies that get a say in the deletion. Only a DELETE would show what they answer.

use crate::inspect::View;
use crate::inspect::webhooks::backend::Backend;
use crate::inspect::webhooks::{configurations, policies};
use crate::model::{Action, Lineage, Object};
use crate::text::words::list_up_to;

const NAMES_SHOWN: usize = 2;

pub async fn note(view: &View<'_>, lineage: &Lineage) {
    let (webhooks, policies) = tokio::join!(configurations::all(view), policies::denying(view));
    let live = || lineage.objects().filter(|it| !it.is_deleting());
    let note = |who: String, asked: Vec<&Object>| {
        if !asked.is_empty() {
            let what = format!("whether {who} allows the deletion of {}", list_up_to(NAMES_SHOWN, asked));
            view.not_checked(what, "kubectl delete --dry-run=server asks it about the objects that you name");
        }
    };
    for webhook in webhooks.unwrap_or_default() {
        let mut asked = Vec::new();
        for object in live().filter(|it| webhook.covers(it, &Action::Delete)) {
            asked.extend(webhook.selects(view, object).await.then_some(object));
        }
        // One that is down gives no answer of its own.
        if !asked.is_empty() && Backend::of(view, webhook.service()).await == Backend::PossiblyUp {
            note(format!("the webhook {}", webhook.name()), asked);
        }
    }
    for policy in policies.unwrap_or_default() {
        let mut asked = Vec::new();
        for object in live() {
            asked.extend(policy.matches(view, object, &Action::Delete).await.then_some(object));
        }
        note(format!("the policy {}", policy.name()), asked);
    }
}
