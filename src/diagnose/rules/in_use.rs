//! How a finalizer stands to the objects for whose sake it is there.

use crate::diagnose::rule::RuleContext;
use crate::model::{Advice, Blocker, Cause, Hold, Lock, Object};
use crate::text::words::list;

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Use {
    UsersUnreadable,
    Used,
    UsersGoing,
    /// Its users wait for it, and have their branch further up.
    UsersWaitInTurn,
    UsersStopping,
}

impl Use {
    /// `users` is None if they could not be listed. Gives None if there are none.
    pub fn judge(users: Option<&[Object]>, context: &RuleContext<'_>) -> Option<Self> {
        let Some(users) = users else { return Some(Self::UsersUnreadable) };
        let above: Vec<&Object> = users.iter().filter(|user| context.comes_from(user)).collect();
        if !users.iter().all(Object::is_deleting) {
            Some(Self::Used)
        } else if !users.is_empty() && context.is_held_below() {
            Some(Self::UsersGoing)
        } else if above.is_empty() {
            None
        } else if above.iter().all(|user| user.grace_period().is_zero()) {
            Some(Self::UsersWaitInTurn)
        } else {
            Some(Self::UsersStopping)
        }
    }

    pub fn describe(self, users: Option<&[Object]>, context: &RuleContext<'_>) -> Blocker {
        let lock = context.lock(Cause::InUse, self);
        let users = users.unwrap_or_default().iter();
        let above = list(users.clone().filter(|user| context.comes_from(user)));
        match self {
            Self::UsersUnreadable => lock.is(Hold::Undecided, "the objects that may still use it could not be listed"),
            Self::UsersGoing => lock.is(Hold::Chain, "it waits for the objects that use it"),
            Self::UsersStopping => lock.is(Hold::Chain, format!("it waits for {above} to stop")),
            Self::UsersWaitInTurn => lock
                .in_general("it waits for an object that uses it, which waits for it in turn")
                .is(Hold::Stuck, format!("it waits for {above}, which waits for it in turn")),
            Self::Used => {
                let standing = users.filter(|user| !user.is_deleting());
                let names = list(standing.clone().map(|user| user.id().seen_from(context.object.namespace())));
                let fix = context.entry.as_ref().and_then(|entry| entry.fix.as_ref());
                lock.in_general("it is still in use")
                    .is(Hold::Protected, format!("it is still used by {names}"))
                    .above(
                        standing
                            .map(|user| Lock::new(user.id(), Cause::InUse, self, "uses it").stands(Hold::Blameless)),
                    )
                    .advice(fix.map(|fix| Advice::new(fix, [])))
            }
        }
    }
}
