//! How a run of rescues ended, for people and for programs.

use serde_json::{Value, json};

use super::commands::{commands, step_json};
use super::run::Rescued;
use super::verify::{Ending, intended};
use super::{screen, way_back};
use crate::model::{Command, Outcome, Risks, Status};
use crate::output::{Page, ROWS, Style, named};
use crate::release::Options;
use crate::release::screen::review;

pub fn closing(style: &Style, done: &Rescued, has_gaps: bool, options: &Options) -> String {
    let mut page = Page::new(style);
    for (ids, state) in [(&done.live, "not being deleted, and left alone"), (&done.missing, "not there")] {
        if let Some(first) = ids.first() {
            let verb = if ids.len() == 1 { "is" } else { "are" };
            page.line("", &format!("{} {verb} {state}.", named(&page, &Vec::from_iter(ids), &first.namespace)));
        }
    }
    let changed = if done.backup.is_some() { "Only policies were changed" } else { "Nothing was changed" };
    if done.refusal == Some(Outcome::NoTerminal) {
        screen::by_hand(&mut page, &done.rescues);
    }
    match done.refusal {
        _ if done.rescues.is_empty() && has_gaps => {
            page.marked(false, "Not all could be read, so something may be left to rescue.")
        }
        _ if done.rescues.is_empty() => page.line("", "There is nothing to rescue."),
        Some(Outcome::Explained) => page.line("", "This was a dry run. Nothing was changed."),
        Some(Outcome::NoTerminal) => {
            page.marked(false, "Nothing was changed: there is no terminal to ask at. Run it in one, or add --yes.")
        }
        Some(Outcome::Declined) => page.marked(false, &format!("{changed}: you declined. The deletion goes on.")),
        Some(_) => page.marked(false, &format!("{changed}. The deletion goes on.")),
        None if done.endings.is_empty() => {
            page.marked(false, "What was kept could not be read back. Run the same command again.")
        }
        None => {}
    }
    let has_steps = done.rescues.iter().any(|it| it.due().next().is_some());
    review(&mut page, options, done.plan_id.as_deref(), has_steps.then(Risks::new));
    screen::endings(&mut page, &Vec::from_iter(done.rescues.iter().zip(&done.endings)), done.refusal.is_none());
    done.backup
        .iter()
        .for_each(|folder| page.line("", &format!("The copies and the receipt are in {}", folder.display())));
    page.fitted(ROWS)
}

/// The fields that each rescue adds to its item in the report.
pub fn report_fields<'a>(style: &'a Style, done: &'a Rescued) -> impl Iterator<Item = Value> + 'a {
    let spelled = |commands: &[Command]| Vec::from_iter(commands.iter().map(|it| style.spell(it)));
    done.rescues.iter().enumerate().map(move |(position, rescue)| {
        let shown = rescue.steps.iter().filter(|it| it.status != Status::Planned || rescue.obstacle.is_none() || it.act.is_protective());
        let steps = shown.map(|step| {
            let mut entry = step_json(step);
            entry["commands"] = spelled(&commands(rescue, step)).into();
            entry
        });
        let ending = done.endings.get(position);
        let planned = || json!({"verified": false, "kept": intended(rescue), "keptObjects": [], "lost": rescue.forfeits});
        let mut fields = ending.map_or_else(planned, Ending::json);
        fields["obstacle"] = ending.map_or(rescue.obstacle.as_deref(), Ending::setback).into();
        let advice = ending.into_iter().flat_map(|_| way_back::advice(rescue)).chain(rescue.next.clone()).chain(rescue.warnings.clone());
        fields["advice"] = advice.map(|it| json!({"summary": it.summary, "commands": spelled(&it.commands)})).collect();
        let state = match done.outcome(position) {
            Outcome::Rescued if rescue.revives() => "is back",
            Outcome::Rescued => "is kept, as far as it can be",
            _ => "is not rescued in full",
        };
        json!({"summary": format!("{} {state}.", rescue.target), "steps": Vec::from_iter(steps), "unchecked": rescue.unchecked, "rescue": fields})
    })
}
