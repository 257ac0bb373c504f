//! Finds every lock on an object, hands each to its rule, and follows the chain. Nothing else recurses.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use futures::future::{LocalBoxFuture, join_all};
use futures::{FutureExt, StreamExt, stream};
use indexmap::IndexSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim, Pod};
use k8s_openapi::api::storage::v1::VolumeAttachment;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::rule::{OtherBlockers, Rule, RuleContext};
use super::rules::conversion::Conversion;
use super::rules::stranded::Stranded;
use super::rules::{
    attachment, claim, crd, foreground, job, namespace, node, orphan, pod, snapshot, unexplained, users, volume,
};
use crate::client::FAN_OUT;
use crate::inspect::cleanup::Cleanup;
use crate::inspect::job::TRACKING;
use crate::inspect::nodes::host::Host;
use crate::inspect::nodes::machine;
use crate::inspect::related::contents::{CRD_FINALIZER, NAMESPACE_FINALIZER};
use crate::inspect::related::dependents::{FOREGROUND, ORPHAN};
use crate::inspect::related::users::Guard;
use crate::inspect::storage::{CLAIM_PROTECTION, VOLUME_PROTECTION};
use crate::inspect::{Case, View, why};
use crate::model::{Blocker, Hold, Json, Meta, Object, ObjectRef, lead};

const MAX_DEPTH: usize = 100;
const MAX_OBJECTS: usize = 50_000;
/// Shared owners multiply the paths to an object. Counting by depth lets one path always get round a cycle.
const MAX_VISITS_AT_ONE_DEPTH: usize = 4;

type Judging<'a> = LocalBoxFuture<'a, Option<Blocker>>;

/// The table of rules. Any other finalizer, and one that its rule has nothing to say about, is judged afterwards.
fn rule_for<'a>(walker: &'a Walker<'a>, name: &'a str) -> Option<Judging<'a>> {
    let (object, ty) = (walker.case.object, &walker.case.object.ty);
    Some(match name {
        FOREGROUND => walker.first::<foreground::Owned>(name),
        ORPHAN => walker.first::<orphan::Kept>(name),
        CRD_FINALIZER if ty.is::<CustomResourceDefinition>() => walker.first::<crd::Instances>(name),
        CLAIM_PROTECTION if ty.is::<PersistentVolumeClaim>() => walker.first::<claim::Mounts>(name),
        VOLUME_PROTECTION if ty.is::<PersistentVolume>() => walker.first::<volume::Binding>(name),
        _ if ty.is::<PersistentVolume>() => walker.first::<attachment::Attachments>(name),
        _ if ty.is::<VolumeAttachment>() => walker.first::<attachment::Detachment>(name),
        snapshot::BOUND_PROTECTION => walker.first::<snapshot::Content>(name),
        _ if Guard::named(name).is_some() => walker.guard(name),
        _ if machine::node_name(object).is_some() => walker.first::<node::Drain>(name),
        _ => return None,
    })
}

/// Never empty, and always has a blocker that decides the verdict.
pub async fn from(case: Case<'_>) -> Vec<Blocker> {
    let mut blockers = walk(case, async |walker| walker.blockers().await).await;
    // Reads are not one snapshot, so what a chain waits for can be gone by the time that it is followed.
    if lead(&blockers).is_none() {
        blockers.push(unexplained::moving(case.object));
    }
    blockers
}

/// What holds these other objects, which are being deleted.
pub async fn beside(view: &View<'_>, others: Vec<Object>) -> Vec<Blocker> {
    let Some(first) = others.first() else { return Vec::new() };
    // Nothing waits for them, so the walk starts from an object that none of them can lead back to.
    let case = Case { view, object: &Object::from_meta(&first.ty, Meta::default()) };
    walk(case, async |walker| walker.follow(others.clone()).await).await
}

/// Among branches that run side by side, the order of the server's answers decides which one explains an object that
/// they share. Such a walk is repeated branch by branch, on the reads that it has made.
async fn walk(case: Case<'_>, start: impl AsyncFn(&Walker<'_>) -> Vec<Blocker>) -> Vec<Blocker> {
    let visits = Visits::new(FAN_OUT);
    let blockers = start(&Walker { case, waiting: &[], visits: &visits }).await;
    if !visits.has_repeats() {
        return blockers;
    }
    drop(blockers);
    start(&Walker { case, waiting: &[], visits: &Visits::new(1) }).await
}

struct Visits {
    at_once: usize,
    total: Cell<usize>,
    by_uid_and_depth: RefCell<HashMap<(String, usize), usize>>,
}

impl Visits {
    fn new(at_once: usize) -> Self {
        Self { at_once, total: Cell::default(), by_uid_and_depth: RefCell::default() }
    }

    /// Counts a visit, and returns whether it is one too many.
    fn is_repeat(&self, object: &Object, depth: usize) -> bool {
        let mut counts = self.by_uid_and_depth.borrow_mut();
        let count = counts.entry((object.uid().to_owned(), depth)).or_default();
        *count += 1;
        *count > MAX_VISITS_AT_ONE_DEPTH
    }

    fn has_repeats(&self) -> bool {
        self.by_uid_and_depth.borrow().values().any(|count| *count > MAX_VISITS_AT_ONE_DEPTH)
    }
}

struct Walker<'a> {
    case: Case<'a>,
    waiting: &'a [String],
    visits: &'a Visits,
}

impl<'a> Walker<'a> {
    /// The object's locks, after what keeps any of them from being released.
    fn blockers(&'a self) -> LocalBoxFuture<'a, Vec<Blocker>> {
        let Case { view, object } = self.case;
        view.note_lack(object);
        async move {
            let (locks, stranded) = tokio::join!(self.locks(), Stranded::gather(view, object).boxed_local());
            let conversion = Conversion::gather(view, object).boxed_local().await;
            let obstacles =
                conversion.map(|it| it.obstacle()).into_iter().chain(stranded.map(|it| it.obstacle(&locks)));
            obstacles.collect::<Vec<_>>().into_iter().rev().fold(locks, |locks, obstacle| obstacle.before(locks))
        }
        .boxed_local()
    }

    async fn locks(&'a self) -> Vec<Blocker> {
        let object = self.case.object;
        let names: IndexSet<&str> = object.meta.finalizers.iter().map(String::as_str).collect();
        let ruled = join_all(names.iter().map(async |name| rule_for(self, name)?.await));
        let (inherent, ruled) = tokio::join!(self.inherent(), ruled);
        let unruled = names.iter().zip(&ruled).filter(|(_, judged)| judged.is_none()).map(|(name, _)| (*name, false));
        let in_spec = object.texts("spec.finalizers").into_iter().filter(|_| object.ty.is::<Namespace>());
        let rest: Vec<(&str, bool)> =
            in_spec.filter(|name| *name != NAMESPACE_FINALIZER).map(|name| (name, true)).chain(unruled).collect();
        let mut locks: Vec<Blocker> = inherent.into_iter().chain(ruled.into_iter().flatten()).collect();

        // Other controllers often wait for the locks above, so they are judged in the light of those.
        let host = if object.ty.is::<Pod>() { Host::of(&self.case, object).await } else { Host::Unscheduled };
        let is_forced = object.ty.is::<Namespace>() && !object.texts("spec.finalizers").contains(&NAMESPACE_FINALIZER);
        let goes_last = is_forced && locks.iter().any(|lock| lock.hold == Hold::Chain);
        let other_blockers = OtherBlockers { is_on_dead_node: host.is_dead(), goes_last, ..OtherBlockers::of(&locks) };
        let judged = rest.into_iter().map(|(name, is_in_spec)| match name {
            TRACKING if object.ty.is::<Pod>() => self.apply::<job::Tracking>(name, is_in_spec, other_blockers),
            // The snapshot controller does not start on this while another finalizer says that the snapshot is in use.
            snapshot::BOUND_PROTECTION => self.apply::<Cleanup>(name, is_in_spec, other_blockers.in_strict_order()),
            _ => self.apply::<Cleanup>(name, is_in_spec, other_blockers),
        });
        locks.extend(join_all(judged).await.into_iter().flatten());
        if locks.is_empty() {
            locks.push(unexplained::half_finished(object));
        }
        let mut remarks = pod::past_the_kubelet(self.case, &host).boxed_local().await;
        locks.into_iter().map(|lock| lock.evidence(std::mem::take(&mut remarks))).collect()
    }

    /// The lock that a kind has beside its finalizers.
    async fn inherent(&'a self) -> Option<Blocker> {
        let object = self.case.object;
        if object.ty.is::<Pod>() && !object.grace_period().is_zero() {
            self.first::<pod::Kubelet>("").await
        } else if object.ty.is::<Namespace>() {
            self.apply::<namespace::Emptying>(NAMESPACE_FINALIZER, true, OtherBlockers::default()).await
        } else {
            None
        }
    }

    /// Cleanups wait for a guard, so it is judged before them even where only its controller can explain it.
    fn guard(&'a self, name: &'a str) -> Judging<'a> {
        async move {
            match self.first::<users::Users>(name).await {
                None => self.first::<Cleanup>(name).await,
                judged => judged,
            }
        }
        .boxed_local()
    }

    fn first<R: Rule>(&'a self, name: &'a str) -> Judging<'a> {
        self.apply::<R>(name, false, OtherBlockers::default())
    }

    fn apply<R: Rule>(&'a self, name: &'a str, is_in_spec: bool, other_blockers: OtherBlockers) -> Judging<'a> {
        let Self { case, waiting, .. } = *self;
        async move {
            let facts = R::gather(case, name).await;
            let entry = if name.is_empty() { None } else { case.entry(name) };
            let (object, age) = (case.object, case.age());
            let context =
                RuleContext { object, age, name, is_in_spec, entry, other_blockers, waiting, below: Vec::new() };
            let others = facts.leads_to(&context).into_iter().filter(|it| it.is_deleting() && !context.comes_from(it));
            let followed = self.follow(others.cloned().collect()).await;
            let context = RuleContext { below: facts.below(followed, &context), ..context };
            let finding = facts.judge(&context)?;
            Some(facts.describe(finding, &context).above(context.below))
        }
        .boxed_local()
    }

    async fn follow(&self, others: Vec<Object>) -> Vec<Blocker> {
        if others.is_empty() {
            return Vec::new();
        }
        let (view, visits, depth) = (self.case.view, self.visits, self.waiting.len());
        let (repeats, others): (Vec<Object>, Vec<Object>) =
            others.into_iter().partition(|it| visits.is_repeat(it, depth));
        let room = if depth < MAX_DEPTH { MAX_OBJECTS.saturating_sub(visits.total.get()) } else { 0 };
        let (within, beyond) = others.split_at(room.min(others.len()));
        visits.total.set(visits.total.get() + within.len());

        view.reader.remember(within);
        let ids: Vec<ObjectRef> = within.iter().map(Object::id).collect();
        let waiting: &[String] = &[self.waiting, &[self.case.object.uid().to_owned()]].concat();
        let branches = ids.iter().zip(view.reader.get_all(&ids).await).map(async |(id, found)| {
            match view.reader.or_trimmed(id, found) {
                Ok(Some(object)) if object.uid() == id.uid => {
                    Walker { case: Case { view, object: &object }, waiting, visits }.blockers().await
                }
                Ok(_) => Vec::new(),
                Err(failure) => {
                    view.failed("get", &id.ty, &id.namespace, &failure);
                    vec![unexplained::unreadable(id, &why(&failure))]
                }
            }
        });
        // The work on one branch takes far more room than its result.
        let mut blockers: Vec<Blocker> = stream::iter(branches).buffered(visits.at_once).concat().await;
        blockers.extend(repeats.iter().map(unexplained::repeat));
        if let Some(first) = beyond.first() {
            let limit = format!("the search stops at {MAX_DEPTH} levels or {MAX_OBJECTS} objects");
            view.not_checked(format!("what holds {first}, and any beside it"), &limit);
            blockers.push(unexplained::beyond(first, &limit));
        }
        blockers
    }
}
