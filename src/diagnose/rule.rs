//! What every rule is made of, and what its judgement gets to see.

use std::rc::Rc;
use std::time::Duration;

use crate::catalog::Entry;
use crate::inspect::Case;
use crate::model::{Action, Blocker, Cause, Hold, Lock, Object, Remedy, lead};

/// The time that a controller gets to show itself.
pub const YOUNG: Duration = Duration::from_secs(15);
pub const JUST_BEGUN: &str = "nothing looks wrong, and the deletion has only just begun";

/// The facts about one kind of lock. Only `gather` reads; the rest is pure.
pub trait Rule: Sized {
    type Finding;

    /// `name` is the finalizer's, or empty for a lock that is none.
    async fn gather(case: Case<'_>, name: &str) -> Self;

    /// The objects that it may be waiting for. The walker examines those that are being deleted.
    fn leads_to(&self, _around: &RuleContext<'_>) -> Vec<&Object> {
        Vec::new()
    }

    /// What belongs below it, given the blockers of those objects.
    fn below(&self, followed: Vec<Blocker>, _around: &RuleContext<'_>) -> Vec<Blocker> {
        followed
    }

    /// None where the rule has nothing to say. A finalizer is then judged as any other would be.
    fn judge(&self, context: &RuleContext<'_>) -> Option<Self::Finding>;

    fn describe(&self, finding: Self::Finding, context: &RuleContext<'_>) -> Blocker;
}

pub struct RuleContext<'a> {
    pub object: &'a Object,
    pub age: Duration,
    /// The finalizer that is being judged.
    pub name: &'a str,
    /// It is in a namespace's `spec.finalizers`.
    pub is_in_spec: bool,
    pub entry: Option<Rc<Entry>>,
    pub other_blockers: OtherBlockers,
    /// The UIDs of the objects that wait for this one, from the target down.
    pub waiting: &'a [String],
    pub below: Vec<Blocker>,
}

impl RuleContext<'_> {
    pub fn is_root(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether following `other` would lead in a circle.
    pub fn comes_from(&self, other: &Object) -> bool {
        other.uid() == self.object.uid() || self.waiting.iter().any(|uid| uid == other.uid())
    }

    pub fn is_held_below(&self) -> bool {
        self.below.iter().any(Blocker::is_at_fault)
    }

    /// The time left before the deletion is `age` old.
    pub fn until_age(&self, age: Duration) -> Option<Duration> {
        age.checked_sub(self.age).filter(|left| !left.is_zero())
    }

    /// The finalizer, with its removal as the remedy.
    pub fn lock(&self, cause: Cause, finding: impl Into<&'static str>) -> Lock {
        let mut remedy = Remedy::remove_finalizer(self.object, self.name);
        if self.is_in_spec {
            remedy.action = Action::Finalize(vec![self.name.to_owned()]);
        }
        remedy.together = self.entry.as_ref().map(|entry| entry.together.clone()).unwrap_or_default();
        Lock::finalizer(self.object, self.name, cause, finding).remedy(remedy)
    }

    pub fn stuck_unless_young(&self, lock: Lock, summary: impl Into<String>) -> Blocker {
        match self.until_age(YOUNG) {
            Some(left) => lock.is(Hold::Progressing { left }, JUST_BEGUN),
            None => lock.is(Hold::Stuck, summary),
        }
    }
}

/// The state of the object's other locks, which a finalizer's controller may be waiting for.
#[derive(Debug, Clone, Copy, Default)]
pub struct OtherBlockers {
    pub hold: Option<Hold>,
    pub is_on_dead_node: bool,
    /// This finalizer is all that keeps a namespace from stranding what is still going.
    pub goes_last: bool,
}

impl OtherBlockers {
    pub fn of(locks: &[Blocker]) -> Self {
        let is_chain = locks.iter().any(|lock| lock.hold == Hold::Chain);
        let is_deliberate = |hold: &Hold| matches!(hold, Hold::Protected | Hold::Progressing { .. });
        let hold = lead(locks).map(|leader| leader.hold);
        Self { hold: hold.filter(is_deliberate).or(if is_chain { Some(Hold::Chain) } else { hold }), ..Self::default() }
    }

    /// For a finalizer that is known to be handled only after the others.
    pub fn in_strict_order(self) -> Self {
        Self { hold: if self.hold == Some(Hold::Stuck) { Some(Hold::Chain) } else { self.hold }, ..self }
    }

    /// The hold of a lock that is deliberate, or under way.
    pub fn in_good_order(&self) -> Option<Hold> {
        self.hold.filter(|hold| matches!(hold, Hold::Protected | Hold::Progressing { .. }))
    }
}
