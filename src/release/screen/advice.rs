//! The proper fixes that are left to a person.

use indexmap::IndexSet;

use crate::model::{Advice, Blocker, Hold, group_by, lead};
use crate::output::{Page, Tone, Worth};
use crate::release::Topic;

const ADVICE_TRIED: usize = 8;
const COMMANDS_SHOWN: usize = 3;

fn is_a_step(topic: &Topic, advice: &Advice) -> bool {
    let mut shown = topic.repairs.iter();
    advice.repair.as_ref().is_some_and(|own| shown.any(|step| step.object().uid() == own.object.uid()))
}

/// The deciding blocker's first.
fn all(topic: &Topic) -> impl Iterator<Item = (&Blocker, &Advice)> {
    let blockers = topic.alike.iter().flat_map(|diagnosis| diagnosis.all_blockers());
    let blockers = lead(&topic.alike[0].blockers).into_iter().chain(blockers);
    let pairs = blockers.flat_map(|blocker| blocker.advice.iter().map(move |advice| (blocker, advice)));
    pairs.filter(|(_, advice)| !is_a_step(topic, advice))
}

pub fn has_advice(topic: &Topic) -> bool {
    all(topic).next().is_some()
}

/// Like advice for many objects is given once, with each distinct command.
pub fn advice(page: &mut Page<'_>, topic: &Topic, home: &str) {
    let groups = group_by(all(topic), |(_, advice)| &advice.summary);
    let Some((first, _)) = groups.first().map(|group| group[0]) else { return };
    // Where its first advice is shown as a repair, that is the best fix.
    let is_fix = matches!(first.hold, Hold::Stuck | Hold::Protected) && !is_a_step(topic, &first.advice[0]);
    for (position, group) in groups.iter().enumerate().take(page.style.at_most(ADVICE_TRIED)) {
        let (blocker, advice) = group[0];
        let is_own = blocker.object.uid == first.object.uid;
        let (opening, tone) = match position {
            0 if is_fix => ("Best fix: ".to_owned(), Tone::Strong),
            _ if is_own => (String::new(), Tone::Plain),
            _ => (format!("For {}: ", blocker.object.seen_from(home)), Tone::Plain),
        };
        let words = |page: &mut Page<'_>| page.write("", "", tone, &format!("{opening}{}", advice.summary));
        if position == 0 {
            page.blank();
        }
        if position == 0 && (is_fix || topic.repairs.is_empty()) {
            words(page);
            page.optional(Worth::Important, |page| commands(page, group));
            continue;
        }
        // Advice without a command is mostly a warning about the fix above it.
        page.optional(if is_own && advice.commands.is_empty() { Worth::Useful } else { Worth::Context }, |page| {
            words(page);
            commands(page, group);
        });
    }
}

fn commands(page: &mut Page<'_>, alike: &[(&Blocker, &Advice)]) {
    let all = alike.iter().flat_map(|(_, advice)| &advice.commands);
    let all: IndexSet<String> = all.map(|command| page.style.spell(command)).collect();
    let shown = page.style.at_most(COMMANDS_SHOWN);
    all.iter().take(shown).for_each(|command| page.verbatim("  ", Tone::Command, command));
    if all.len() > shown {
        page.line("  ", &format!("and {} more; -o wide prints them all", all.len() - shown));
    }
}
