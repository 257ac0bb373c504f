//! The report for programs. `docs/report.schema.json` describes it.

use serde_json::{Value, json};

use super::at_risk::{rescue_command, warning};
use super::headline::summary;
use crate::model::{Blocker, Command, Evidence, Unchecked};
use crate::output::{Report, Style};
use crate::release::Item;
use crate::release::plan::{NAMES_IN_SENTENCE, Step, StepJson, commands};

pub fn report_of(
    style: &Style,
    context: &str,
    items: &[Item],
    gaps: &[Unchecked],
    backup: Option<&std::path::Path>,
) -> Report {
    let mut steps = StepJson::default();
    let items: Vec<Value> = items.iter().map(|item| item_json(style, item, &mut steps)).collect();
    let mut report =
        json!({"apiVersion": "unstick/v1", "kind": "Report", "context": context, "items": null, "unchecked": gaps});
    report["items"] = items.into();
    if let Some(folder) = backup {
        report["backup"] = folder.to_string_lossy().into();
    }
    Report::of(report)
}

fn spelled(style: &Style, commands: &[Command]) -> Value {
    commands.iter().map(|command| style.spell(command)).collect()
}

fn item_json(style: &Style, item: &Item, json: &mut StepJson) -> Value {
    let diagnosis = &item.diagnosis;
    let mut steps_json = |steps: &[Step]| -> Value {
        let entries = steps.iter().zip(commands(steps)).map(|(step, commands)| {
            let mut entry = json.of(step, |command| style.spell(command));
            entry["commands"] = spelled(style, &commands);
            entry
        });
        entries.collect()
    };
    let mut entry = json!({
        "object": diagnosis.object,
        "verdict": diagnosis.verdict,
        "summary": summary(diagnosis),
        "gone": item.is_gone(),
        "outcome": item.outcome,
        "ageSeconds": diagnosis.age.map(|age| age.as_secs()),
        "causeId": diagnosis.cause_id(),
        "notes": diagnosis.notes.iter().map(|note| &note.message).collect::<Vec<_>>(),
        "deletedNext": item.deleted_next().iter().map(|harm| harm.sentence("", NAMES_IN_SENTENCE)).collect::<Vec<_>>(),
        "leftovers": item.leftovers(),
        "unchecked": diagnosis.unchecked,
    });
    entry["blockers"] = diagnosis.blockers.iter().map(|blocker| blocker_json(style, blocker)).collect();
    if let Some(at_risk) = &diagnosis.at_risk {
        entry["rescuable"] = json!({"summary": warning(&[at_risk], diagnosis.home()), "commands": [style.spell(&rescue_command(&[at_risk]))]});
    }
    entry["steps"] = steps_json(&item.steps);
    entry["repairs"] = steps_json(&item.repairs);
    entry
}

fn blocker_json(style: &Style, blocker: &Blocker) -> Value {
    let evidence = |it: &Evidence| json!({"source": it.source, "message": it.in_full()});
    let summary = if blocker.summary == blocker.label {
        blocker.label.clone()
    } else {
        format!("{} ({})", crate::text::words::capitalize(&blocker.summary), blocker.label)
    };
    let mut entry = json!({"cause": blocker.cause(), "object": blocker.object, "summary": summary, "finalizer": blocker.finalizer()});
    entry["evidence"] = blocker.evidence.iter().map(evidence).collect();
    entry["advice"] = blocker
        .advice
        .iter()
        .map(|it| json!({"summary": it.summary, "commands": spelled(style, &it.commands)}))
        .collect();
    entry["blockers"] = blocker.below.iter().map(|below| blocker_json(style, below)).collect();
    entry
}
