//! What a dump has where a read fails on it. That can bear out a cause, but what it lacks proves nothing.

use std::rc::Rc;

use super::failure::{Read, Shortfall};
use super::offline::Want;
use super::query::Query;
use super::reader::Reader;
use crate::model::{Meta, Object, ObjectRef, ResourceType};

impl Reader {
    /// Whether it reads a dump, or a recording of one.
    pub fn is_partial(&self) -> bool {
        self.source.doubts().is_some()
    }

    /// The worst of this view's reads so far, also of those whose failure a rule passes over.
    pub fn shortfall(&self) -> Shortfall {
        self.shortfall.get()
    }

    pub fn is_timeless(&self) -> bool {
        self.source.doubts().is_some_and(|it| it.is_timeless)
    }

    /// Of an object that was trimmed: "its spec".
    pub fn lack_of(&self, uid: &str) -> Option<&str> {
        self.source.doubts()?.lacks.get(uid).map(String::as_str)
    }

    /// Some of what a list that has failed would have found.
    pub fn in_hand(&self, ty: &Rc<ResourceType>, query: &Query) -> Vec<Object> {
        self.in_hand_where(ty, query, &|_| true)
    }

    pub(super) fn in_hand_where(
        &self,
        ty: &Rc<ResourceType>,
        query: &Query,
        keep: &dyn Fn(&Meta) -> bool,
    ) -> Vec<Object> {
        let keep = |meta: &Meta| (!query.deleting_only || meta.deletion_timestamp.is_some()) && keep(meta);
        let found = self.source.snapshot().map(|it| it.in_hand(ty, query, &keep)).unwrap_or_default();
        self.source.recorder().inspect(|recorder| found.iter().for_each(|it| recorder.object(it, it.is_whole())));
        found
    }

    /// Only for an object that is itself to be diagnosed. To all others, one that was trimmed cannot be read.
    pub fn or_trimmed(&self, id: &ObjectRef, read: Read<Option<Object>>) -> Read<Option<Object>> {
        let Some(found) = self.source.snapshot().filter(|_| read.is_err()).and_then(|it| it.trimmed(id)) else {
            return read;
        };
        self.source.recorder().inspect(|recorder| recorder.object(&found, true));
        Ok(Some(found))
    }

    /// All objects of this type, unless those have been asked for already.
    pub fn want(&self, ty: &ResourceType) {
        self.source.snapshot().inspect(|it| _ = it.missed(ty, ""));
    }

    /// What a dump has been asked for in vain, since this was last called.
    pub fn take_wants(&self) -> Vec<Want> {
        self.source.snapshot().map(|it| it.take_wants()).unwrap_or_default()
    }
}
