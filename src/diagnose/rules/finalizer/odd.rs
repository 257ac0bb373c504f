//! A finalizer that its controller overlooks, for a reason that shows in the finalizer itself.

use serde_json::json;

use crate::diagnose::rule::RuleContext;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::related::oddity::Oddity;
use crate::inspect::signals::is_about_deletion;
use crate::model::{Advice, Blocker, Cause, Command, Hold, Source};

/// The oddity that is taken for the cause, once nothing is visibly at work.
pub fn decisive<'a>(facts: &'a Cleanup, context: &RuleContext<'_>) -> Option<&'a Oddity> {
    let is_running = facts.controller.is_running();
    facts.oddity.as_ref().filter(|oddity| match oddity {
        Oddity::ListedTwice => is_running && facts.wait().is_none(),
        Oddity::OfALostNode(_) => true,
        Oddity::Renamed { .. } => (is_running || context.entry.is_none()) && facts.wait().is_none(),
        Oddity::AddedBy(_) => {
            let is_unclaimed = context.entry.is_none() && (facts.controller.is_guess || !is_running);
            is_unclaimed && facts.wait().is_none_or(|words| !is_about_deletion(&words.message))
        }
    })
}

pub fn describe(oddity: &Oddity, context: &RuleContext<'_>) -> Blocker {
    let (name, object) = (context.name, context.object);
    let lock = context.lock(Cause::Finalizer, oddity);
    let say = |summary: &str| [Advice::new(summary, [])];
    match oddity {
        Oddity::ListedTwice => {
            let path = object.meta.finalizers.iter().rposition(|it| it == name).unwrap_or_default();
            let path = format!("/metadata/finalizers/{path}");
            let patch = Command::kubectl("patch", &object.id()).json_patch(vec![
                json!({"op": "test", "path": "/metadata/finalizers", "value": object.meta.finalizers}),
                json!({"op": "remove", "path": path}),
            ]);
            let fix = "Remove one copy, and take it out of the manifest. The controller then cleans up and lets go.";
            lock.is(Hold::Stuck, format!("its finalizer {name} is listed twice, which few controllers expect"))
                .advice([Advice::new(fix, [patch])])
        }
        Oddity::OfALostNode(node) => lock
            .in_general("a finalizer belongs to a node that has left the cluster")
            .is(Hold::Stuck, format!("its finalizer {name} belongs to node {node}, which has left the cluster"))
            .note(Source::Related, format!("Other nodes have finalizers of this form. No node is {node} any more."))
            .advice(say("Only removing it helps. What it would have cleaned up was probably on that node.")),
        Oddity::Renamed { peer, newer } => {
            let peer = peer.id().seen_from(object.namespace());
            lock.is(Hold::Stuck, format!("its finalizer {name} seems to be an old name, which no controller looks for any more"))
                .note(Source::Related, format!("The newest object of its type, {peer}, has {newer} instead."))
                .advice(say("Only removing it helps: a restart does not. Check by hand what it would have cleaned up."))
        }
        Oddity::AddedBy(manager) => lock
            .culprit(manager)
            .is(Hold::Stuck, format!("its finalizer {name} was added by \"{manager}\", which is not seen in this cluster"))
            .note(Source::Metadata, "Another program writes its status, and no live object of its type has this finalizer.")
            .advice(say(&format!(
                "If \"{manager}\" is a command-line tool, run its delete command again. If it is a controller, start it."
            ))),
    }
}
