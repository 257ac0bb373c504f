//! Where the walk ends without a lock to judge.

use crate::diagnose::rule::YOUNG;
use crate::model::{Action, Blocker, Cause, Command, Hold, Lock, Object, ObjectRef, Remedy, Source};

#[derive(strum::IntoStaticStr)]
enum Finding {
    NoLock,
    Moving,
    Repeat,
    Unreadable,
    Beyond,
}

pub fn half_finished(object: &Object) -> Blocker {
    Lock::new(object.id(), Cause::HalfFinished, Finding::NoLock, "no finalizer and no grace period")
        .remedy(Remedy::new(Action::Delete, object))
        .is(Hold::Stuck, "its deletion was left half finished")
        .note(
            Source::Metadata,
            "Nothing holds it, but the API server never took the last step. Deleting it again does.",
        )
}

pub fn moving(object: &Object) -> Blocker {
    Lock::new(object.id(), Cause::Dependents, Finding::Moving, "what it waits for is going")
        .stands(Hold::Progressing { left: YOUNG })
}

pub fn repeat(object: &Object) -> Blocker {
    Lock::new(object.id(), Cause::Dependents, Finding::Repeat, "explained on another branch").stands(Hold::Chain)
}

pub fn unreadable(id: &ObjectRef, why: &str) -> Blocker {
    Lock::new(id.clone(), Cause::Unreadable, Finding::Unreadable, format!("it could not be read: {why}"))
        .stands(Hold::Unknown)
}

pub fn beyond(object: &Object, limit: &str) -> Blocker {
    Lock::new(object.id(), Cause::Limit, Finding::Beyond, limit)
        .stands(Hold::Unknown)
        .advise("Go on from there:", [Command::unstick(&object.id())])
}
