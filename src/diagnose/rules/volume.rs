//! A PersistentVolume is held while it is bound.

use super::claim::retain;
use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::storage::{self, ATTACHER_PREFIX, stores};
use crate::model::{Blocker, Cause, Hold, Json, Object, Source};

const STILL_USABLE: &str = "If it was deleted by accident, keep its claim, and get the volume back with --rescue.";
const UNATTACHABLE: &str = "If it was deleted by accident, keep its claim, and get the volume back with --rescue. Until then, do not let its pod move: \
    a CSI attacher refuses every new attach of such a volume, so the next reschedule is an outage.";

pub struct Binding {
    claim: Option<Object>,
    is_claim_gone: bool,
    /// Only where no finalizer of the attacher leads to them.
    attachments: Vec<Object>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Unbound,
    ClaimGone,
    Waits,
    Bound,
}

impl Rule for Binding {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let volume = case.object;
        let is_bound = volume.text("status.phase") == "Bound";
        let claim = if is_bound { stores::user_of(&case, volume).await } else { Ok(None) };
        let has_attacher = volume.meta.finalizers.iter().any(|name| name.starts_with(ATTACHER_PREFIX));
        let attachments = if has_attacher { Ok(Vec::new()) } else { storage::attachments_of(&case, volume).await };
        let is_claim_gone = matches!(claim, Ok(None));
        Self { claim: claim.ok().flatten(), is_claim_gone, attachments: attachments.unwrap_or_default() }
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.claim.iter().chain(&self.attachments).collect()
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        let is_claim_going = self.claim.as_ref().is_some_and(Object::is_deleting);
        Some(match context.object.text("status.phase") {
            _ if context.is_held_below() && (self.is_claim_gone || is_claim_going) => Finding::Waits,
            "Bound" if self.is_claim_gone => Finding::ClaimGone,
            "Bound" => Finding::Bound,
            _ => Finding::Unbound,
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::BoundVolume, finding);
        let claim = storage::claim_id(context.object).seen_from("");
        match finding {
            Finding::Unbound => context
                .stuck_unless_young(lock, "it is no longer bound, but Kubernetes has not removed its finalizer")
                .advise("Check that kube-controller-manager is running.", []),
            Finding::ClaimGone => context.stuck_unless_young(
                lock.in_general("it still counts as bound to a claim that is gone"),
                format!("it still counts as bound to {claim}, which is gone"),
            ),
            Finding::Waits if self.is_claim_gone => lock.is(Hold::Chain, "it waits to be detached"),
            Finding::Waits => lock.is(Hold::Chain, "it waits for its claim"),
            Finding::Bound => lock
                .in_general("it is still bound to its claim")
                .is(Hold::Protected, format!("it is still bound to {claim}"))
                .note(Source::Related, "The volume stays for as long as that claim exists.")
                .advise(if context.object.at("spec.csi").is_object() { UNATTACHABLE } else { STILL_USABLE }, [])
                .advice(retain(
                    context.object,
                    "Set it to Retain, so that the disk outlives the claim and a new volume can point to it:",
                ))
                .advise(format!("If it should go, stop the pods that use {claim} and delete that claim."), []),
        }
    }
}
