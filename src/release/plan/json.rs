//! Steps as both the report and the receipt have them.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::request::undo;
use super::step::Step;
use crate::impact::risk;
use crate::model::{Affected, Command, Harm};

pub const NAMES_IN_SENTENCE: usize = 10;

/// Writes the steps of one document. A long list that many steps share is given in full only the first time.
#[derive(Default)]
pub struct StepJson {
    spelled: HashSet<*const [Affected]>,
}

impl StepJson {
    pub fn of(&mut self, step: &Step, spell: impl Fn(&Command) -> String) -> Value {
        let object = step.object().id();
        let harms: Vec<Value> = step.harms().iter().map(|harm| self.harm(harm)).collect();
        let mut entry = json!({
            "action": step.action().name(),
            "object": object,
            "summary": step.action().describe(&object.to_string()),
            "finalizers": step.action().finalizers(),
            "risks": step.risks(),
            "price": harms.iter().map(|harm| &harm["summary"]).collect::<Vec<_>>(),
            "harms": null,
            "leftovers": Vec::from_iter(step.leftovers()),
            "status": step.status,
            "reason": step.reason.as_ref().or(step.remedy.refusal.as_ref()),
        });
        entry["harms"] = harms.into();
        if !step.why.is_empty() {
            entry["why"] = step.why.as_str().into();
        }
        if let Some(undo) = undo(step.action(), &object) {
            entry["undo"] =
                json!({"summary": undo.summary, "commands": Vec::from_iter(undo.commands.iter().map(spell))});
        }
        entry
    }

    fn harm(&mut self, harm: &Harm) -> Value {
        let is_repeat = harm.affected.len() > NAMES_IN_SENTENCE && !self.spelled.insert(Rc::as_ptr(&harm.affected));
        let listed = if is_repeat { &harm.affected[..NAMES_IN_SENTENCE] } else { &harm.affected };
        let mut entry = json!({
            "kind": <&str>::from(harm.kind),
            "risk": risk(harm),
            "summary": harm.sentence("", NAMES_IN_SENTENCE),
            "objects": listed.iter().flat_map(Affected::objects).collect::<Vec<_>>(),
        });
        let disks: Vec<&str> = listed.iter().filter_map(Affected::disk).collect();
        if !disks.is_empty() {
            entry["disks"] = disks.into();
        }
        if is_repeat {
            entry["more"] = (harm.affected.len() - listed.len()).into();
        }
        entry
    }
}
