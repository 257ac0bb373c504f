//! What the receipt and the Events say of a run.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::plan::Step;
use super::setting::Session;
use super::target::Target;
use crate::history::{Backup, Change, Receipt, announce};
use crate::model::{Diagnosis, TemporaryChange, lead};

const MAX_EVIDENCE: usize = 12;

/// Gives each target the diagnosis that these steps act on.
pub fn note_targets(receipt: &mut Receipt, targets: &[Target], steps: &[Step]) {
    targets.iter().for_each(|it| receipt.note_type(&it.diagnosis.object.ty));
    let written: HashSet<&str> =
        steps.iter().flat_map(|it| it.cures.iter().map(String::as_str).chain([it.object().uid()])).collect();
    let entries = receipt.targets.get_or_insert_with(|| vec![Value::Null; targets.len()]);
    for (entry, Target { diagnosis, .. }) in entries.iter_mut().zip(targets) {
        if entry.is_null() || diagnosis.all_blockers().any(|it| written.contains(it.object.uid.as_str())) {
            *entry = receipt_target(diagnosis);
        }
    }
}

pub fn change(step: &Step) -> Change {
    let object = step.object().id();
    Change {
        action: step.action().name(),
        summary: step.action().describe(&object.to_string()),
        why: step.why.clone(),
        leftovers: step.leftovers().into_iter().cloned().collect(),
        is_homeless: step.remedy.temporary_changes.iter().any(|it| matches!(it, TemporaryChange::Namespace(_))),
        object,
    }
}

impl Session<'_> {
    /// Never fails a run.
    pub async fn announce(&self, backup: &Backup, changes: Vec<Change>) {
        let sent = self.interrupt.with_grace(announce(self.writer, self.provenance, backup.folder(), changes)).await;
        if let Err(why) = sent.unwrap_or(Err("interrupted".into())) {
            self.ui.warn(&format!("no Event records some of this ({why}). The receipt has it all."));
        }
    }
}

/// Its `outcome` is null until the run ends.
fn receipt_target(diagnosis: &Diagnosis) -> Value {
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
