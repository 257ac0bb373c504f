//! The ID that ties a plan that was reviewed to the one that runs.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::json;

use super::sequence::priced_brackets;
use super::step::Step;
use crate::impact::risk;
use crate::model::{Action, Affected, Harm, digest};

/// Of what each step writes, to which UID, and at what harm to whom. Order, wording and the user's rights have no part.
pub fn plan_id(steps: &[&Step]) -> String {
    let unique: IndexMap<_, &Step> = steps.iter().map(|step| (step.key(), *step)).collect();
    let brackets = priced_brackets(&Vec::from_iter(unique.into_values()));
    // Thousands of steps can share one list of thousands of objects.
    let mut lists: HashMap<*const [Affected], String> = HashMap::new();
    let mut of_harm = |harm: &Harm| {
        let victim =
            |it: &Affected| json!([Vec::from_iter(it.objects().map(|id| [id.path(), id.uid.clone()])), it.disk()]);
        let all = || digest(harm.affected.iter().map(|it| victim(it).to_string()));
        let victims = lists.entry(Rc::as_ptr(&harm.affected)).or_insert_with(all);
        let leftovers = digest(harm.leftovers.iter().map(|it| json!(it).to_string()));
        json!([<&str>::from(harm.kind), risk(harm), victims, leftovers]).to_string()
    };
    let of_step = |step: &Step| {
        let (action, object) = (step.action(), step.object());
        let names = if let Action::Exempt { webhooks, .. } = action { webhooks } else { action.finalizers() };
        let harms = digest(step.harms().iter().map(&mut of_harm));
        json!([action.name(), names, object.id().path(), object.uid(), step.risks(), harms]).to_string()
    };
    digest(steps.iter().copied().chain(brackets.iter().flat_map(|it| [&it.opening, &it.closing])).map(of_step))
}
