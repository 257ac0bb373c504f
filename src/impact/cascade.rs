//! Follows the links from a set of writes until nothing more goes, and says what each write has a part in.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures::{StreamExt, stream};
use indexmap::{IndexMap, IndexSet};
use k8s_openapi::api::core::v1::{Namespace, Node, PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::VolumeAttachment;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::direct;
use super::disk::Disk;
use super::links::{self, Link};
use super::pruning;
use super::scope::Scope;
use super::tally::{Going, tally};
use crate::client::FAN_OUT;
use crate::inspect::nodes::machine;
use crate::inspect::related::contents;
use crate::inspect::related::dependents::{FOREGROUND, ORPHAN};
use crate::inspect::storage::{self, SNAPSHOT_GROUP, stores};
use crate::inspect::{Case, ClusterContext, View};
use crate::model::{
    Action, Grade, Harm, HarmKind, Intent, Json, Lineage, Managed, Object, ObjectRef, Stake, Unchecked,
};

/// What lies beyond a link that more objects than this have is worked out once for them all.
const CROWD: usize = 8;

type LinkId = *const Link;
/// The finalizers that do not get to do their work, each after the UID of its object.
pub type Skipped<'a> = HashSet<(&'a str, &'a str)>;

#[derive(Clone, Default)]
pub struct Further {
    pub harms: Vec<Harm>,
    pub unchecked: Vec<Unchecked>,
}

struct Reached {
    going: Going,
    links: Vec<Rc<Link>>,
    unchecked: Vec<Unchecked>,
}

/// What lies beyond a link, and the UIDs in it.
type Beyond = (Further, HashSet<String>);

pub struct Cascade<'a> {
    scope: &'a Scope,
    reached: IndexMap<String, Reached>,
    /// For each link that opened, how many objects have it.
    open: HashMap<LinkId, usize>,
    shared: RefCell<HashMap<LinkId, Rc<Beyond>>>,
}

impl<'a> Cascade<'a> {
    /// An object that is written to is taken to go, since whatever else holds it may let go at any time.
    pub async fn of(cluster: &ClusterContext<'_>, intents: &[Intent], scope: &'a Scope, down_to: Grade) -> Self {
        let releasing = intents.iter().filter(|intent| lets_go(intent));
        let skipped =
            releasing.clone().flat_map(|it| it.action.finalizers().iter().map(|name| (it.object.uid(), name.as_str())));
        let starts = releasing.map(|intent| intent.object.clone()).collect();
        Self::from(cluster, starts, &skipped.collect(), scope, down_to).await
    }

    /// All that will go is followed first, so that a guess only adds what nothing else takes.
    pub async fn from(
        cluster: &ClusterContext<'_>,
        starts: Vec<Object>,
        skipped: &Skipped<'_>,
        scope: &'a Scope,
        down_to: Grade,
    ) -> Self {
        let mut cascade = Self { scope, reached: IndexMap::new(), open: HashMap::new(), shared: RefCell::default() };
        let mut shut: IndexMap<LinkId, Rc<Link>> = IndexMap::new();
        let mut holders: HashMap<LinkId, usize> = HashMap::new();
        // With whether each is in an inventory.
        let mut frontier = Vec::from_iter(starts.into_iter().map(|object| (object, false)));
        let mut grade = Grade::Will;
        loop {
            let fresh = frontier.drain(..).filter(|(object, _)| !cascade.reached.contains_key(object.uid()));
            let fresh: IndexMap<String, (Object, bool)> = fresh.map(|it| (it.0.uid().to_owned(), it)).collect();
            read_ahead(cluster, fresh.values().map(|(object, _)| object)).await;
            let visits = stream::iter(fresh.values())
                .map(|(object, _)| Box::pin(visit(cluster, object, scope, skipped, down_to)));
            let visited = visits.buffered(FAN_OUT).collect::<Vec<Reached>>().await;
            for ((uid, (_, is_listed)), mut reached) in fresh.into_iter().zip(visited) {
                for link in &reached.links {
                    let count = holders.entry(Rc::as_ptr(link)).or_default();
                    shut.extend((*count == 0).then(|| (Rc::as_ptr(link), link.clone())));
                    *count += 1;
                }
                (reached.going.grade, reached.going.is_listed) = (grade, is_listed);
                cascade.reached.insert(uid, reached);
            }
            shut.retain(|_, link| {
                let opens = link.grade <= grade && link.needs.iter().all(|uid| cascade.reached.contains_key(uid));
                frontier.extend(link.opens.iter().filter(|_| opens).map(|it| (it.clone(), link.inventory.is_some())));
                !opens
            });
            match frontier.is_empty() {
                true if grade == down_to => break,
                true => grade = down_to,
                false => {}
            }
        }
        holders.retain(|link, _| !shut.contains_key(link));
        Self { open: holders, ..cascade }
    }

    pub fn going(&self) -> impl Iterator<Item = &Going> {
        self.reached.values().map(|it| &it.going)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = &Unchecked> {
        self.reached.values().flat_map(|it| &it.unchecked)
    }

    /// Each with an object that has it.
    pub fn links(&self) -> impl Iterator<Item = (&Object, &Link)> {
        self.reached.values().flat_map(|it| it.links.iter().map(|link| (&it.going.object, &**link)))
    }

    /// The `given` objects and each that goes, below the first object of each link that leads to it.
    pub fn traced(&self, given: &Lineage, down_to: Grade) -> Lineage {
        let mut lineage = given.clone();
        let mut seen: HashSet<LinkId> = HashSet::new();
        let counts = |object: &Object| self.reached[object.uid()].going.grade <= down_to;
        for (from, link) in self.links().filter(|(from, link)| counts(from) && link.grade <= down_to) {
            if !self.open.contains_key(&(link as LinkId)) || !seen.insert(link) {
                continue;
            }
            if let Some(inventory) = &link.inventory {
                for (object, order) in &inventory.objects {
                    let is_awaited = inventory.rules.waits;
                    lineage.add_managed(object, Managed { manager: from.uid().into(), order: *order, is_awaited });
                }
                continue;
            }
            // What is being deleted already may well be above this object. A claim is not, and brings its volume.
            let is_below = |it: &&Object| counts(it) && (!it.is_deleting() || it.ty.is::<PersistentVolumeClaim>());
            link.opens.iter().filter(is_below).for_each(|object| lineage.add(object, Some(from.uid())));
        }
        lineage
    }

    pub fn after(&self, intent: &Intent) -> Further {
        let Some(start) = self.reached.get(intent.object.uid()).filter(|_| lets_go(intent)) else {
            return Further::default();
        };
        let mut crowded: IndexMap<LinkId, &Rc<Link>> = IndexMap::new();
        let (mut own, links) = self.follow(&start.links, |link| {
            let is_crowded = self.open[&Rc::as_ptr(link)] > CROWD;
            crowded.extend(is_crowded.then_some((Rc::as_ptr(link), link)));
            !is_crowded
        });
        let shared: Vec<Rc<Beyond>> = crowded.values().map(|link| self.beyond(link)).collect();
        own.retain(|uid, _| *uid != intent.object.uid() && shared.iter().all(|beyond| !beyond.1.contains(*uid)));
        let mut further = self.sum(Some((intent, start)), own.into_values().collect(), &links);
        for beyond in shared {
            further.harms.extend_from_slice(&beyond.0.harms);
            further.unchecked.extend_from_slice(&beyond.0.unchecked);
        }
        further
    }

    fn beyond(&self, link: &Rc<Link>) -> Rc<Beyond> {
        let work_out = || {
            let (reached, links) = self.follow(std::slice::from_ref(link), |_| true);
            let uids = reached.keys().map(|uid| (*uid).to_owned()).collect();
            Rc::new((self.sum(None, reached.into_values().collect(), &links), uids))
        };
        self.shared.borrow_mut().entry(Rc::as_ptr(link)).or_insert_with(work_out).clone()
    }

    /// The objects and the links that are reached through those open links which `may_pass`, nearest first.
    fn follow<'s>(
        &'s self,
        first: &'s [Rc<Link>],
        mut may_pass: impl FnMut(&'s Rc<Link>) -> bool,
    ) -> (IndexMap<&'s str, &'s Reached>, Vec<&'s Link>) {
        let (mut reached, mut passed) = (IndexMap::<&str, &Reached>::new(), IndexMap::<LinkId, &Link>::new());
        let (mut links, mut position) = (first, 0);
        loop {
            for link in links.iter().filter(|link| self.open.contains_key(&Rc::as_ptr(link))) {
                if may_pass(link) && passed.insert(Rc::as_ptr(link), link).is_none() {
                    reached.extend(link.opens.iter().map(|object| (object.uid(), &self.reached[object.uid()])));
                }
            }
            let Some((_, next)) = reached.get_index(position) else { return (reached, passed.into_values().collect()) };
            (links, position) = (&next.links, position + 1);
        }
    }

    fn sum(&self, start: Option<(&Intent, &Reached)>, others: Vec<&Reached>, links: &[&Link]) -> Further {
        let all = start.iter().map(|(_, start)| start).chain(&others);
        let unchecked: IndexSet<&Unchecked> = all.flat_map(|it| &it.unchecked).collect();
        let mut harms: Vec<Harm> = links.iter().flat_map(|link| &link.harms).cloned().collect();
        let start = start.map(|(intent, start)| (&intent.action, &start.going));
        harms.extend(tally(start, &others.iter().map(|it| &it.going).collect::<Vec<_>>(), self.scope));
        Further { harms, unchecked: unchecked.into_iter().cloned().collect() }
    }
}

/// A recreated namespace is priced by its contents alone, and the other actions delete nothing.
fn lets_go(Intent { action, object }: &Intent) -> bool {
    match action {
        Action::Delete => object.is_deleting() || !object.ty.is::<Namespace>(),
        Action::RemoveFinalizers(_) | Action::Finalize(_) | Action::ForceDelete => true,
        Action::Exempt { .. } | Action::Restore { .. } | Action::CreateNamespace => false,
        Action::Start | Action::Restart { .. } | Action::Fence | Action::DropWebhooks => false,
    }
}

/// Whether its links depend on more than its metadata.
fn needs_body(object: &Object) -> bool {
    let ty = &object.ty;
    ty.is::<PersistentVolumeClaim>()
        || ty.is::<PersistentVolume>()
        || ty.is::<VolumeAttachment>()
        || ty.is_kind(SNAPSHOT_GROUP, "VolumeSnapshot")
        || machine::may_be_one(ty)
}

/// Turns many single reads into a few lists.
async fn read_ahead(cluster: &ClusterContext<'_>, objects: impl Iterator<Item = &Object>) {
    let (whole, partial): (Vec<&Object>, Vec<&Object>) =
        objects.filter(|it| needs_body(it)).partition(|it| it.is_whole());
    let read = cluster.reader.get_all(&partial.iter().map(|it| it.id()).collect::<Vec<_>>()).await;
    let all = whole.into_iter().chain(read.iter().flatten().flatten());
    let claims = all.filter(|it| it.ty.is::<PersistentVolumeClaim>());
    let volumes: Vec<ObjectRef> = claims.map(|claim| storage::volume_id(claim.text("spec.volumeName"))).collect();
    cluster.reader.get_all(&volumes).await;
}

async fn visit(
    cluster: &ClusterContext<'_>,
    object: &Object,
    scope: &Scope,
    skipped: &Skipped<'_>,
    down_to: Grade,
) -> Reached {
    let view = View::new(cluster);
    let whole = if needs_body(object) { view.whole(object).await } else { Ok(None) };
    let object = whole.as_ref().ok().and_then(Option::as_ref).unwrap_or(object);
    let case = Case { view: &view, object };
    let is_run = |name: &str| !skipped.contains(&(object.uid(), name));
    let (links, pruning, disk) = tokio::join!(
        links::of(case, scope, object.has_finalizer(ORPHAN) && is_run(ORPHAN)),
        Box::pin(pruning::links(case, is_run, down_to)),
        Disk::of(case, scope)
    );
    let mut disks = Vec::from_iter(disk.clone().ok().flatten());
    for volume in pruning.iter().flat_map(|link| &link.inventory).flat_map(|it| it.wiped_volumes()) {
        let claim = stores::user_of(&view, volume).await.ok().flatten();
        disks.push(Disk::new(case, volume.clone(), claim, scope).await);
    }
    let unread = (whole.is_err() || disk.is_err()).then(|| {
        let what = object.id().seen_from("");
        Harm::new(HarmKind::Unread, format!("A disk may be destroyed with {what}: what would tell could not be read."))
    });
    let if_set_off = if object.ty.is::<Node>() { direct::of_machine(case).await } else { Vec::new() };
    let (stake, object) = (stake(case).await, object.clone());
    let going = Going { stake, object, disks, unread, if_set_off, grade: Grade::Will, is_listed: false };
    Reached { going, links: [links, pruning].concat(), unchecked: view.into_unchecked() }
}

async fn stake(case: Case<'_>) -> Stake {
    let (object, ty) = (case.object, &case.object.ty);
    let has_cleanup = object.meta.finalizers.iter().any(|name| ![FOREGROUND, ORPHAN].contains(&name.as_str()));
    let has_instances = async || contents::instances(&case, object).await.is_none_or(|all| !all.is_empty());
    if object.is_deleting() {
        Stake::Nothing
    } else if ty.is::<Namespace>() || (ty.is::<CustomResourceDefinition>() && has_instances().await) {
        Stake::Contents
    } else if !ty.is_built_in() && has_cleanup {
        Stake::Cleanup
    } else {
        Stake::Nothing
    }
}
