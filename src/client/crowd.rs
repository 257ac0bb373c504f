//! Turns many like reads into one list, where their callers cannot know of each other.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::memo::Memo;
use crate::model::{Object, group_by};

/// So many reads are made one by one, since a list can be far larger than what is wanted of it.
const SINGLE_READS: usize = 12;

type Index = HashMap<String, Rc<[Object]>>;

#[derive(Default)]
pub struct Crowds {
    reads: RefCell<HashMap<String, usize>>,
    /// None where the list failed: someone may be allowed to get, but not to list.
    lists: Memo<Option<Rc<Index>>>,
}

impl Crowds {
    /// Those objects of the `place` whose `key_of` is `wanted`, or none if this read is to be made by itself.
    pub async fn serve(
        &self,
        place: String,
        wanted: &str,
        key_of: impl Fn(&Object) -> &str,
        list: impl AsyncFnOnce() -> Option<Vec<Object>>,
    ) -> Option<Rc<[Object]>> {
        let reads = *self.reads.borrow_mut().entry(place.clone()).and_modify(|reads| *reads += 1).or_insert(1);
        if reads <= SINGLE_READS {
            return None;
        }
        let index = self.lists.get(place, || async {
            let groups = group_by(list().await?, |object| key_of(object).to_owned());
            Some(Rc::new(groups.into_iter().map(|same| (key_of(&same[0]).to_owned(), same.into())).collect()))
        });
        Some(index.await?.get(wanted).cloned().unwrap_or_default())
    }
}
