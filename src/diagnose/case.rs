//! One object under examination, and the chain that led to it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use k8s_openapi::api::core::v1::Event;

use super::locks;
use super::probe::{Probe, why};
use crate::cluster::Read;
use crate::model::{Blocker, Cause, Command, Hold, Object, ObjectRef, ResourceType, Risk};

/// The time that a controller gets to show itself.
pub const YOUNG: Duration = Duration::from_secs(15);
pub const JUST_BEGUN: &str = "nothing looks wrong, and the deletion has only just begun";
const MAX_DEPTH: usize = 100;
const MAX_OBJECTS: usize = 50_000;
/// Shared owners multiply the paths to an object. Counting by depth lets one path always get round a cycle.
const MAX_VISITS_AT_ONE_DEPTH: usize = 4;

#[derive(Default)]
struct Visits {
    total: Cell<usize>,
    by_uid_and_depth: RefCell<HashMap<(String, usize), usize>>,
}

impl Visits {
    /// Counts a visit, and returns whether it is one too many.
    fn is_repeat(&self, object: &Object, depth: usize) -> bool {
        let mut counts = self.by_uid_and_depth.borrow_mut();
        let count = counts.entry((object.uid().to_owned(), depth)).or_default();
        *count += 1;
        *count > MAX_VISITS_AT_ONE_DEPTH
    }
}

pub struct Case<'a> {
    pub probe: &'a Probe<'a>,
    pub object: Object,
    /// The UIDs of the objects that wait for this one, from the target down.
    waiting: Rc<[String]>,
    visits: Rc<Visits>,
}

impl<'a> std::ops::Deref for Case<'a> {
    type Target = Probe<'a>;

    fn deref(&self) -> &Self::Target {
        self.probe
    }
}

impl<'a> Case<'a> {
    pub fn root(probe: &'a Probe<'a>, object: Object) -> Self {
        Self { probe, object, waiting: Rc::default(), visits: Rc::default() }
    }

    pub fn is_root(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether following `other` would lead in a circle.
    pub fn comes_from(&self, other: &Object) -> bool {
        other.uid() == self.object.uid() || self.waiting.iter().any(|uid| uid == other.uid())
    }

    pub fn age(&self) -> Duration {
        self.object.deletion_began().map(|began| self.since(began)).unwrap_or_default()
    }

    /// The time left before the deletion is `age` old.
    pub fn until_age(&self, age: Duration) -> Option<Duration> {
        age.checked_sub(self.age()).filter(|left| !left.is_zero())
    }

    pub fn stuck_unless_young(&self, blocker: &mut Blocker, summary: impl Into<String>) {
        match self.until_age(YOUNG) {
            Some(left) => blocker.judge(Hold::Progressing { left }, JUST_BEGUN),
            None => blocker.judge(Hold::Stuck, summary),
        }
    }

    /// What could not be read might be a deliberate hold, so bypassing it counts as interrupting one.
    pub fn undecided(&self, blocker: &mut Blocker, summary: impl Into<String>) {
        blocker.judge(Hold::Unknown, summary);
        blocker.costs(Risk::Interrupt, "");
    }

    pub async fn events(&self) -> Read<Rc<[Object]>> {
        let events = self.reader.events_of(&self.object).await;
        events
            .inspect_err(|failure| self.failed("list", &ResourceType::of::<Event>(), self.object.namespace(), failure))
    }

    /// The blockers of those of `others` that are being deleted.
    pub async fn follow(&self, others: impl IntoIterator<Item = &Object>) -> Vec<Blocker> {
        let depth = self.waiting.len();
        let others = others.into_iter().filter(|other| other.is_deleting() && !self.comes_from(other)).cloned();
        let (repeats, others): (Vec<Object>, Vec<Object>) = others.partition(|it| self.visits.is_repeat(it, depth));
        let total = &self.visits.total;
        let room = if depth < MAX_DEPTH { MAX_OBJECTS.saturating_sub(total.get()) } else { 0 };
        let (within, beyond) = others.split_at(room.min(others.len()));
        total.set(total.get() + within.len());

        self.reader.remember(within);
        let ids: Vec<ObjectRef> = within.iter().map(Object::id).collect();
        let waiting: Rc<[String]> = self.waiting.iter().cloned().chain([self.object.uid().to_owned()]).collect();
        let branches = ids.iter().zip(self.reader.get_all(&ids).await).map(|(id, found)| {
            let waiting = waiting.clone();
            async move {
                match found {
                    Ok(Some(object)) if object.uid() == id.uid => {
                        locks::of(&Case { probe: self.probe, object, waiting, visits: self.visits.clone() }).await
                    }
                    Ok(_) => Vec::new(),
                    Err(failure) => {
                        self.failed("get", &id.ty, &id.namespace, &failure);
                        vec![unexamined(
                            Cause::Unreadable,
                            id.clone(),
                            format!("it could not be read: {}", why(&failure)),
                        )]
                    }
                }
            }
            .boxed_local()
        });
        let mut blockers: Vec<Blocker> = join_all(branches).await.into_iter().flatten().collect();
        blockers.extend(repeats.iter().map(|repeat| Blocker {
            hold: Hold::Chain,
            ..Blocker::new(Cause::Dependents, repeat.id(), "explained on another branch")
        }));
        if let Some(first) = beyond.first() {
            let limit = format!("the search stops at {MAX_DEPTH} levels or {MAX_OBJECTS} objects");
            self.not_checked(format!("what holds {first}, and any beside it"), &limit);
            let mut blocker = unexamined(Cause::Limit, first.id(), limit);
            blocker.advise("Go on from there:", [Command::kubectl("unstick", &first.id())]);
            blockers.push(blocker);
        }
        blockers
    }
}

fn unexamined(cause: Cause, object: ObjectRef, summary: String) -> Blocker {
    Blocker { hold: Hold::Unknown, ..Blocker::new(cause, object, summary) }
}
