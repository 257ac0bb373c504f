//! Nothing is looking after the finalizer.

use serde_json::json;

use super::finding::{Facts, Finding, Support, say};
use crate::catalog::Situation;
use crate::inspect::names::{domain_of, family};
use crate::inspect::signals::quoting;
use crate::model::{Advice, Cause, Command, Hold, Object, Source};
use crate::text::words::list;

/// It stands for one other object, which has gone.
pub fn stale(facts: &Facts<'_>) -> Option<Finding> {
    let (name, other) = (facts.context.name, facts.stale_for.as_ref()?);
    let lock = facts.lock("Stale").in_general("a finalizer stands for an object that no longer exists");
    let summary = format!("its finalizer {name} stands for {other}, which no longer exists");
    Support::Fact.when(facts.young().is_none()).of(lock.is(Hold::Stuck, summary))
}

/// Its controller looks after other objects of the type, and their finalizers are not like this one.
pub fn overlooked(facts: &Facts<'_>) -> Option<Finding> {
    let (object, name) = (facts.context.object, facts.context.name);
    let leads = facts.young().is_none() && facts.wait().is_none() && (facts.is_overdue() || !facts.is_alive);
    let copies = Vec::from_iter(object.meta.finalizers.iter().enumerate().filter(|(_, it)| *it == name));
    if let [_, .., (last, _)] = copies[..] {
        let patch = Command::kubectl("patch", &object.id()).json_patch(vec![
            json!({"op": "test", "path": "/metadata/finalizers", "value": object.meta.finalizers}),
            json!({"op": "remove", "path": format!("/metadata/finalizers/{last}")}),
        ]);
        let summary = format!("its finalizer {name} is listed twice, which few controllers expect");
        let fix = "Remove one copy, and take it out of the manifest. The controller then cleans up and lets go.";
        let blocker = facts.lock("ListedTwice").is(Hold::Stuck, summary).advise(fix, [patch]);
        return Support::Inference.when(leads && facts.is_alive).of(blocker);
    }
    let is_peer = |it: &&Object| !it.is_deleting() && it.ty.is_kind(&object.ty.group, &object.ty.kind);
    let peers = facts.group.found.objects.iter().filter(|_| leads).filter(is_peer);
    let newest = peers.max_by_key(|it| (it.meta.creation_timestamp, it.has_finalizer(name)))?;
    let instead = Vec::from_iter(newest.meta.finalizers.iter().filter(|it| !object.has_finalizer(it)));
    if newest.has_finalizer(name) || instead.is_empty() || !facts.controller.is_running() {
        return None;
    }
    let peer = newest.id().seen_from(object.namespace());
    let blocker = facts
        .lock("Overlooked")
        .is(Hold::Stuck, format!("its finalizer {name} is not one that {} gives to others, so it may not look for it", facts.who()))
        .note(Source::Related, format!("The newest object of its type, {peer}, has {} instead.", list(instead)))
        .advice(say("If it is an old name, or whatever added it has gone, only removing it helps. Check by hand what it would have cleaned up."));
    Support::Inference.of(blocker)
}

/// There is always this much to say.
pub fn unattended(facts: &Facts<'_>) -> Option<Finding> {
    let (context, controller, who, name) = (facts.context, &facts.controller, facts.who(), facts.context.name);
    let last_words = facts.signals.latest.as_ref().filter(|it| it.evidence.heading.is_some()).map(|it| it.words());
    if controller.is_running() {
        let summary = match facts.signals.latest {
            Some(_) => format!("{who} is running, but has gone quiet about it"),
            None => format!("{who} is running, but shows no sign of having acted since the deletion"),
        };
        let lock =
            facts.patient_lock(Cause::Finalizer, "Ignored").controller(&controller.identity()).in_general(&summary);
        let summary = last_words.map_or((&summary).into(), |words| quoting(&format!("{summary}; it last said"), words));
        let restart = "Restart the controller, which makes it look at every object again.";
        let advice = [controller.restart(restart, context.object.deletion_began())];
        let blocker = lock.vague().is(Hold::Stuck, summary).advice(advice);
        return Support::Fallback.of(blocker.advice(facts.catalog_advice(Situation::Silent)));
    }
    if facts.origin.is_some() && context.entry.is_none() && !controller.is_unreadable() {
        let summary = format!("its finalizer {name} came with a chart, and no controller is known to remove it");
        let advice = say("Take the finalizer out of the chart, or this happens at every uninstall.");
        return Support::Fallback.of(facts.lock("FromAChart").is(Hold::Stuck, summary).advice(advice));
    }
    let closed = format!(", outside namespace {}, where nothing can start any more", context.object.namespace());
    let place = if facts.is_in_dying_namespace { closed.as_str() } else { "" };
    let stock = match controller.is_hidden {
        true => format!("Check that {who} is running. On a managed cluster, ask the provider."),
        false => format!("If {who} should be running, start or reinstall it{place}. It then cleans up and lets go."),
    };
    // One operator usually serves all of a maker's types.
    let maker = Some(family(domain_of(name)))
        .filter(|it| !context.object.ty.is_built_in() && *it == family(&context.object.ty.group));
    let lock = facts.lock("Abandoned").controller(maker.unwrap_or_default());
    let unseen = if controller.is_unreadable() { "could not be looked for" } else { "is not visible" };
    let blocker = lock
        .in_general("nothing shows that its finalizer will be removed")
        .vague()
        .is(Hold::Stuck, format!("{who} {unseen}, and nothing shows that its finalizer {name} will be removed"))
        .advice([controller.repair.clone().unwrap_or_else(|| Advice::new(stock, []))]);
    Support::Fallback.of(blocker.advice(facts.catalog_advice(Situation::Down)))
}
