//! An owner that waits until the objects that are to outlive it have been detached.

use serde_json::json;

use crate::diagnose::rule::{Rule, RuleContext};
use crate::inspect::Case;
use crate::inspect::related::dependents::Dependents;
use crate::model::{Advice, Blocker, Cause, Command, Evidence, Hold, Lock, Object};

const ADVISED_PATCHES: usize = 5;

pub struct Kept(Dependents);

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Attached,
    NoneLeft,
    Unreadable,
}

impl Rule for Kept {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        Self(Dependents::of(&case, case.object).await)
    }

    fn judge(&self, _: &RuleContext<'_>) -> Option<Finding> {
        Some(match (self.0.objects.is_empty(), self.0.is_complete) {
            (false, _) => Finding::Attached,
            (true, true) => Finding::NoneLeft,
            (true, false) => Finding::Unreadable,
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::Orphan, finding);
        let attached =
            |it: &Object| Lock::new(it.id(), Cause::Orphan, finding, "still names it as owner").stands(Hold::Blameless);
        let blocker = match finding {
            Finding::Attached => context
                .stuck_unless_young(
                    lock,
                    "the garbage collector has not detached the objects that were meant to be kept",
                )
                .above(self.0.objects.iter().map(attached))
                .advice([self.by_hand(context.object)]),
            Finding::NoneLeft => context.stuck_unless_young(
                lock,
                "it has no dependents left to detach, but the garbage collector has not let go",
            ),
            Finding::Unreadable => {
                lock.is(Hold::Undecided, "some types could not be searched for objects that were meant to be kept")
            }
        };
        blocker.evidence([Evidence::purpose("detaches the objects that it owns, so that they outlive it")])
    }
}

impl Kept {
    fn by_hand(&self, owner: &Object) -> Advice {
        let objects = &self.0.objects;
        let detach = objects.iter().take(ADVISED_PATCHES).filter_map(|dependent| {
            let position = dependent.meta.owner_references.iter().position(|it| it.uid == owner.uid())?;
            let path = format!("/metadata/ownerReferences/{position}");
            let operations = vec![
                json!({"op": "test", "path": format!("{path}/uid"), "value": owner.uid()}),
                json!({"op": "remove", "path": path}),
            ];
            Some(Command::kubectl("patch", &dependent.id()).json_patch(operations))
        });
        let rest =
            if objects.len() > ADVISED_PATCHES { " These are the first few; run again for the rest." } else { "" };
        let how = "Detach them yourself; an error here shows what stops the garbage collector. Do not delete the owner \
            again, which drops this finalizer.";
        Advice::new(format!("{how}{rest}"), detach)
    }
}
