//! The finalizer stays on purpose.

use super::finding::{Facts, Finding, Support, say};
use crate::catalog::Situation;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::holds::{Deliberate, is_protective};
use crate::inspect::signals::quoting;
use crate::model::{Cause, Hold};

/// Its controller does not even begin, so nothing that belongs to the object is in the way.
pub fn is_left_alone(cleanup: &Cleanup) -> bool {
    matches!(cleanup.deliberate, Some(Deliberate::Marked { .. } | Deliberate::Paused(_) | Deliberate::Protects(_)))
}

/// A mark, a pause, a safeguard that the catalogue knows, or a condition whose type says so.
pub fn on_purpose(facts: &Facts<'_>) -> Option<Finding> {
    let (who, sign) = (facts.who(), facts.deliberate.as_ref()?);
    let lock = facts.patient_lock(Cause::Finalizer, sign.into());
    let advice = facts.catalog_advice(Situation::Waiting);
    let blocker = match sign {
        Deliberate::Marked { key, fix } => lock
            .culprit(key)
            .is(Hold::Protected, format!("{who} holds it on purpose, because it is marked {key}"))
            .advice(say(fix)),
        Deliberate::Paused(by) => {
            lock.culprit(by).is(Hold::Protected, format!("it is paused by {by}, so {who} leaves it alone")).advice(say(
                "Find out why it was paused. Once it is resumed, the controller carries out the deletion for real.",
            ))
        }
        Deliberate::Protects(what) => lock.is(Hold::Protected, format!("its finalizer protects {what}")).advice(advice),
        Deliberate::Blocked(_) | Deliberate::InUse(_) if facts.is_down() => return None,
        Deliberate::Blocked(words) | Deliberate::InUse(words) => {
            let is_in_use = matches!(sign, Deliberate::InUse(_));
            let summary = format!(
                "{who} {}",
                if is_in_use { "keeps it while it is in use" } else { "refuses to delete it for now" }
            );
            let stock = say("Clear what its condition names. The deletion then goes on by itself.");
            let blocker = lock.in_general(&summary).is(Hold::Protected, quoting(&summary, &words.message));
            // What it refuses for may be stuck itself, and is then the deeper cause.
            let support = if facts.context.is_held_below() { Support::Name } else { Support::Failure };
            return support.of(blocker.advice(if advice.is_empty() { stock.into() } else { advice }));
        }
    };
    Support::Fact.of(blocker)
}

/// Its controller says something that the catalogue knows for a hold.
pub fn by_its_word(facts: &Facts<'_>) -> Option<Finding> {
    let (hint, said) = facts.hints().find(|(hint, said)| hint.holds && said.is_some() && !facts.is_down())?;
    let summary = format!("{} holds it on purpose", facts.who());
    let lock = facts.patient_lock(Cause::Finalizer, "HeldByItsWord").culprit(&hint.says).in_general(&summary);
    Support::Failure.of(lock.is(Hold::Protected, quoting(&summary, said?.words())).advice(say(&hint.fix)))
}

pub fn has_protective_name(facts: &Facts<'_>) -> bool {
    facts.context.entry.is_none() && is_protective(facts.context.name)
}

/// It raises the price, and yields the headline to any real cause.
pub fn by_its_name(facts: &Facts<'_>) -> Option<Finding> {
    let lock = has_protective_name(facts).then(|| facts.patient_lock(Cause::Finalizer, "ProtectiveName"))?;
    let blocker = lock
        .is(Hold::Protected, format!("by its name, the finalizer {} is there to protect it", facts.context.name))
        .advice(say("Ask whoever added that finalizer whether the object may go."));
    Support::Name.when(!(facts.is_alive && facts.wait().is_some())).of(blocker)
}
