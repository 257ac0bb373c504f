//! What a receipt says of a run's targets.

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::model::{Diagnosis, lead};

const MAX_EVIDENCE: usize = 12;

/// Its `outcome` is null until the run ends.
pub fn receipt_target(diagnosis: &Diagnosis) -> Value {
    let blockers = lead(&diagnosis.blockers).into_iter().chain(diagnosis.all_blockers().filter(|it| it.is_at_fault()));
    let telling = blockers.flat_map(|blocker| &blocker.evidence).filter(|evidence| !evidence.is_primer);
    let evidence: IndexSet<String> = telling.take(MAX_EVIDENCE).map(|evidence| evidence.in_full()).collect();
    json!({
        "object": diagnosis.object,
        "verdict": diagnosis.verdict,
        "cause": diagnosis.root_cause().map(|root| root.cause()),
        "reason": diagnosis.reason,
        "evidence": Vec::from_iter(evidence),
        "outcome": null,
    })
}
