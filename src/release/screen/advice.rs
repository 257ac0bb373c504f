//! The proper fixes that are left to a person.

use indexmap::IndexSet;

use crate::model::{Advice, Blocker, Hold, group_by, lead};
use crate::output::{Page, Tone};
use crate::release::Topic;

const ADVICE_SHOWN: usize = 6;
const COMMANDS_SHOWN: usize = 5;

/// The deciding blocker's advice first. Like advice for many objects is given once, with each distinct command.
/// Returns whether there was any.
pub fn advice(page: &mut Page<'_>, topic: &Topic, home: &str) -> bool {
    let alike = &topic.alike;
    let is_a_step = |advice: &Advice| {
        let mut shown = topic.repairs.iter();
        advice.repair.as_ref().is_some_and(|own| shown.any(|step| step.object().uid() == own.object.uid()))
    };
    let all = lead(&alike[0].blockers).into_iter().chain(alike.iter().flat_map(|diagnosis| diagnosis.all_blockers()));
    let pairs = all.flat_map(|blocker| blocker.advice.iter().map(move |advice| (blocker, advice)));
    let pairs = pairs.filter(|(_, advice)| !is_a_step(advice));
    let most = page.style.at_most((ADVICE_SHOWN / (topic.neighbours + 1)).max(3));
    let groups: Vec<Vec<(&Blocker, &Advice)>> = group_by(pairs, |(_, advice)| &advice.summary);
    let mut previous: Option<&Blocker> = None;
    for group in groups.iter().take(most) {
        let (blocker, advice) = group[0];
        // Where its first advice is shown as a repair, that is the best fix.
        let is_fix =
            matches!(blocker.hold, Hold::Stuck | Hold::Protected) && !blocker.advice.first().is_some_and(is_a_step);
        let (opening, tone) = match previous {
            None if is_fix => ("Best fix: ".to_owned(), Tone::Strong),
            Some(previous) if previous.object.uid != blocker.object.uid => {
                (format!("For {}: ", blocker.object.seen_from(home)), Tone::Plain)
            }
            _ => (String::new(), Tone::Plain),
        };
        if previous.replace(blocker).is_none() {
            page.blank();
        }
        page.write("", "", tone, &format!("{opening}{}", advice.summary));
        let commands = group.iter().flat_map(|(_, advice)| &advice.commands);
        let commands: IndexSet<String> = commands.map(|command| page.style.spell(command)).collect();
        let shown = page.style.at_most(COMMANDS_SHOWN);
        commands.iter().take(shown).for_each(|command| page.verbatim("  ", Tone::Command, command));
        if commands.len() > shown {
            page.line("  ", &format!("and {} more; -o wide prints them all", commands.len() - shown));
        }
    }
    if groups.len() > most {
        page.line("", &format!("And {} more pieces of advice; -o wide shows them.", groups.len() - most));
    }
    !groups.is_empty()
}
