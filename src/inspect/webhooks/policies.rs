//! Works out which validating admission policies can deny a write.

use serde_json::Value;

use super::configurations::{covers, selects_object};
use crate::client::{Query, Read};
use crate::inspect::View;
use crate::model::{Action, Json, Object};

/// A policy, with one binding that enforces it.
pub struct Policy {
    policy: Object,
    binding: Object,
}

pub async fn denying(view: &View<'_>) -> Read<Vec<Policy>> {
    let all = Query::default();
    let (policies, bindings) = tokio::try_join!(
        view.list_named("validatingadmissionpolicies.admissionregistration.k8s.io", &all),
        view.list_named("validatingadmissionpolicybindings.admissionregistration.k8s.io", &all),
    )?;
    let enforced = bindings.iter().filter(|it| it.texts("spec.validationActions").contains(&"Deny"));
    let bound = enforced.filter_map(|binding| {
        let policy = policies.iter().find(|it| it.name() == binding.text("spec.policyName"))?;
        Some(Policy { policy: policy.clone(), binding: binding.clone() })
    });
    Ok(bound.collect())
}

impl Policy {
    pub fn name(&self) -> &str {
        self.policy.name()
    }

    /// Match conditions are not evaluated, so this can name too many but never too few.
    pub async fn matches(&self, view: &View<'_>, object: &Object, action: &Action) -> bool {
        let fits = |rule: &Value| {
            let names = rule.texts("resourceNames");
            covers(rule, &object.ty, action) && (names.is_empty() || names.contains(&object.name()))
        };
        for constraints in [self.policy.at("spec.matchConstraints"), self.binding.at("spec.matchResources")] {
            let rules = constraints.items("resourceRules");
            let is_covered = (rules.is_empty() || rules.iter().any(fits))
                && !constraints.items("excludeResourceRules").iter().any(fits);
            if !is_covered || !selects_object(view, constraints, object).await {
                return false;
            }
        }
        true
    }
}
