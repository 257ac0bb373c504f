//! All that can be learnt about one finalizer that a controller must remove.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexMap;

use super::case::Case;
use super::controller::{self, Controller};
use super::holds::{self, Deliberate};
use super::leftovers;
use super::nodes::machine;
use super::related::dependents::{FOREGROUND, ORPHAN};
use super::related::descendants::Descendants;
use super::related::group_objects::GroupObjects;
use super::related::leads::{self, Standing};
use super::related::marker::Marker;
use super::related::oddity::Oddity;
use super::related::referrers::{self, Referrer};
use super::related::{references, users};
use super::signals::{
    Activity, Explanation, Fault, Remark, denial, events, explain, is_waiting, logs, remarks, status,
};
use super::view::Purpose;
use crate::model::{Evidence, Object, Source};

/// The time that a controller which shows signs of life gets to finish.
pub const WORKING: Duration = Duration::from_secs(600);
/// How long a report of progress holds, however old the deletion is.
const FRESH: Duration = Duration::from_secs(300);

/// What the object's other finalizers are, which this one's controller may be waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Beside {
    Nothing,
    /// One that nothing will remove.
    Stale,
    /// One that stands for an object which is still there.
    Guard,
}

pub struct Cleanup {
    pub controller: Rc<Controller>,
    /// Its pod on the node that the object belongs to.
    pub agent: Option<Object>,
    /// Why it cannot act, although it runs.
    pub missing_access: Option<Fault>,
    /// Best first, as are the remarks.
    pub faults: Vec<Fault>,
    pub remarks: Vec<Remark>,
    pub explanation: Option<Explanation>,
    pub activity: Option<Activity>,
    /// The time for which `activity` still counts.
    pub fresh_for: Option<Duration>,
    pub deliberate: Option<Deliberate>,
    /// Those that the catalogue or the finalizer's name says it waits for. None if they could not be listed.
    pub users: Option<Vec<Object>>,
    pub referrers: Vec<Referrer>,
    pub group_objects: Option<Rc<GroupObjects>>,
    /// What it owns, has had deleted, or says that it waits for.
    pub parts: Descendants,
    /// What its controller's words name, and nobody has deleted.
    pub mentioned: Vec<Standing>,
    /// Its controller's words name one of the parts that are being deleted.
    pub names_a_part: bool,
    /// Pods in trouble: its own, or else those beside its controller.
    pub ailing: Vec<Standing>,
    pub oddity: Option<Oddity>,
    /// By its log the cleanup is done, and only the removal of the finalizer is not.
    pub is_going_round: bool,
    pub repeats_itself: bool,
    /// What its spec names, its controller complains of, and is being deleted in the foreground, parts first.
    pub torn_down: Option<Object>,
    /// From before the deletion, for when nothing newer explains it.
    pub last_words: Vec<Evidence>,
    /// The name of the object that this finalizer stands for, where that is gone.
    pub stale_for: Option<String>,
    pub beside: Beside,
    pub origin: Option<Evidence>,
    pub changes: Evidence,
    /// A listing does not search among other objects.
    pub is_thorough: bool,
    pub was_log_read: bool,
    pub is_drained: bool,
    pub is_fully_read: bool,
    pub is_in_dying_namespace: bool,
    /// Whether the words of `fault` are those of a wait. Many rules ask, and the pattern is slow.
    is_fault_a_wait: OnceCell<bool>,
}

impl Cleanup {
    pub async fn of(case: Case<'_>, name: &str) -> Self {
        let entry = case.entry(name);
        let entry = entry.as_deref();
        let is_thorough = case.purpose != Purpose::Listing;
        let of_controller = async {
            let controller = controller::find(case, name, entry).await;
            let logged = async {
                let agents = if is_thorough { controller::agents(case, &controller).await } else { Vec::new() };
                let others = controller.log_sources.iter().filter(|pod| agents.iter().all(|it| it.uid() != pod.uid()));
                let logged = logs::about(case, &Vec::from_iter(agents.iter().chain(others).cloned())).await;
                (logged, agents.into_iter().next())
            };
            let (missing_access, (logged, agent)) = tokio::join!(controller::missing_access(case, &controller), logged);
            (controller, agent, missing_access, logged)
        };
        let early_group_objects = async {
            if entry.is_some() || !is_thorough {
                return None;
            }
            Some(tokio::join!(GroupObjects::of(case, name), leads::dying_namespaces(case)).0)
        };
        let (
            events,
            (controller, agent, missing_access, logged),
            related,
            users,
            mut parts,
            group_objects,
            marker,
            beside,
            is_drained,
            is_closed,
        ) = tokio::join!(
            case.events(),
            Box::pin(of_controller),
            Box::pin(references::examine(case, name, entry)),
            Box::pin(users::before_cleanup(case, name, entry)),
            Box::pin(Descendants::of(case)),
            Box::pin(early_group_objects),
            Box::pin(Marker::of(case, name)),
            Box::pin(beside(case, name)),
            Box::pin(machine::is_drained(&case, case.object)),
            case.is_terminating(case.object.namespace()),
        );
        let seen_events = events.as_deref().unwrap_or_default();
        let mut faults = events::faults(case, seen_events, name, entry);
        faults.extend(status::faults(case));
        faults.retain(|fault| !fault.belongs_to_another(case, name));
        faults.extend(still_denied(case, logged.faults).await.into_iter().chain(related.faults));
        faults.sort_by_key(|fault| (fault.is_doubtful, !fault.is_recent));

        let of_events = events::activity(case, seen_events, name, entry);
        let mut remarks = remarks::in_status(case);
        remarks.extend(events::remarks(case, seen_events, name, entry).into_iter().chain(logged.remarks));
        let activities = of_events.into_iter().chain(logged.activity).chain(status::activity(case));
        let activity = activities.rev().max_by_key(|activity| activity.time);
        // Saying again and again that it waits is a sign of life, but not of progress.
        let progress = activity.as_ref().filter(|it| it.is_news || !it.is_waiting);
        let fresh_for = progress.and_then(|it| FRESH.checked_sub(case.since(it.time))).filter(|it| !it.is_zero());
        if let Some(activity) = progress.filter(|_| fresh_for.is_some() || case.age() < WORKING) {
            // Trouble from before the deletion, or before the latest progress, says little about a cleanup under way.
            let is_overtaken = |fault: &Fault| activity.is_news && fault.time.is_some_and(|time| time < activity.time);
            faults.retain(|fault| fault.is_recent && !is_overtaken(fault));
        }
        remarks.sort_by_key(|remark| (!remark.is_waiting, !remark.is_open, std::cmp::Reverse(remark.time)));

        let explanation = explain::first(case, &faults, entry, is_closed);
        let group_objects = match group_objects {
            None if is_thorough && explanation.is_none() && controller.outage().is_none() => {
                Some(GroupObjects::of(case, name).await)
            }
            group_objects => group_objects,
        };
        let referrers = match &group_objects {
            Some(group_objects) => referrers::of(case, group_objects).await,
            None => Vec::new(),
        };
        let mut cleanup = Self {
            deliberate: Deliberate::of(case.object, name, entry, &faults)
                .or(holds::paused_above(case, &related.named).await),
            users: users.ok(),
            origin: leftovers::origin(case.object, name),
            changes: remarks::changes(case),
            was_log_read: logged.was_read,
            is_fully_read: events.is_ok() && !controller.is_unreadable(),
            is_in_dying_namespace: is_closed,
            is_fault_a_wait: OnceCell::new(),
            parts: Descendants::default(),
            mentioned: Vec::new(),
            names_a_part: false,
            ailing: Vec::new(),
            oddity: None,
            is_going_round: logged.is_going_round,
            repeats_itself: logged.repeats_itself,
            torn_down: torn_down(&related.named, &faults),
            last_words: remarks::from_before(case).into_iter().chain(logged.last_word).collect(),
            stale_for: None,
            controller,
            agent,
            missing_access,
            faults,
            remarks,
            explanation,
            activity,
            fresh_for,
            referrers,
            group_objects,
            beside,
            is_drained,
            is_thorough,
        };
        match marker {
            Some(Marker::Stale(other)) => cleanup.stale_for = Some(other),
            Some(Marker::StandsFor(objects)) => (cleanup.users, cleanup.deliberate) = (Some(objects), None),
            None => {}
        }
        parts.deleting.extend(related.deleting);
        let cleanup = Self { parts, ..cleanup };
        if is_thorough && cleanup.explanation.is_none() {
            Box::pin(cleanup.with_leads(case, name)).await
        } else {
            cleanup
        }
    }

    /// Follows up what was found so far.
    async fn with_leads(mut self, case: Case<'_>, name: &str) -> Self {
        let said = self.fault().map(|it| &it.evidence).into_iter().chain(self.remarks.iter().map(|it| &it.evidence));
        let words = Vec::from_iter(said.take(3).map(|evidence| evidence.message.as_str())).join("\n");
        let is_overdue = self.controller.is_running() && self.fresh_for.is_none();
        let ailing = async {
            let own = |pod: &Object| self.parts.pods.contains(pod.uid());
            let found = if self.parts.pods.is_empty() {
                Vec::new()
            } else {
                leads::ailing_pods(&case, case.object.namespace(), own).await
            };
            let found = if found.is_empty() { leads::podless(&case, &self.parts.workloads).await } else { found };
            // Where a whole cluster's add-ons share a namespace, its other pods are no more likely than any.
            let beside = self
                .controller
                .pods
                .first()
                .map(Object::namespace)
                .filter(|it| !["kube-system", "default"].contains(it));
            match beside.filter(|place| found.is_empty() && is_overdue && *place != case.object.namespace()) {
                Some(place) => leads::ailing_pods(&case, place, |_| true).await,
                None => found,
            }
        };
        let group_objects = self.group_objects.as_deref();
        let (named, along, ailing, oddity) = tokio::join!(
            leads::named_in(case, &words, group_objects),
            leads::going_along(case, group_objects),
            ailing,
            Oddity::of(case, name, group_objects)
        );
        let (going, standing): (Vec<Object>, Vec<Object>) = named.into_iter().partition(Object::is_deleting);
        self.names_a_part = !going.is_empty();
        // What a Service or the like owns is not searched for, but may have turned up among its kin.
        let owned = group_objects.iter().flat_map(|group_objects| group_objects.found.dependents_of(case.object.uid()));
        let (leaving, staying): (Vec<Object>, Vec<Object>) = owned.cloned().partition(Object::is_deleting);
        if self.parts.standing.is_empty() {
            self.parts.standing = staying;
        }
        let all =
            self.parts.deleting.drain(..).chain(going).chain(along).chain(leaving).map(|it| (it.uid().to_owned(), it));
        self.parts.deleting = IndexMap::<String, Object>::from_iter(all).into_values().collect();
        Self {
            mentioned: join_all(standing.into_iter().map(|object| Standing::of(&case, object))).await,
            ailing,
            oddity,
            ..self
        }
    }

    /// The fault that decides, if any does.
    pub fn fault(&self) -> Option<&Fault> {
        self.faults.first().filter(|fault| !fault.is_doubtful)
    }

    /// Its controller runs, and has said what is in its way.
    pub fn gives_a_reason(&self) -> bool {
        let is_own = |fault: &Fault| fault.is_recent && !fault.is_general && fault.evidence.source != Source::Related;
        self.controller.is_running() && (self.wait().is_some() || self.fault().is_some_and(is_own))
    }

    /// The words in which its controller says that it waits, or refuses, rather than fails.
    pub fn wait(&self) -> Option<&Evidence> {
        match self.fault().filter(|fault| fault.is_recent || self.remarks.iter().all(|it| !it.is_waiting)) {
            Some(fault) => {
                let is_own =
                    fault.evidence.source != Source::Related && !fault.is_general && self.explanation.is_none();
                (is_own && *self.is_fault_a_wait.get_or_init(|| is_waiting(&fault.evidence.message)))
                    .then_some(&fault.evidence)
            }
            None => self.remarks.first().filter(|remark| remark.is_waiting).map(|remark| &remark.evidence),
        }
    }
}

fn torn_down(named: &[Object], faults: &[Fault]) -> Option<Object> {
    let complaint = &faults.first().filter(|fault| fault.is_recent && !fault.is_doubtful)?.evidence.message;
    named
        .iter()
        .find(|it| it.is_deleting() && it.has_finalizer(FOREGROUND) && complaint.contains(&format!("{} ", it.ty.kind)))
        .cloned()
}

/// A log keeps a denial long after the right has been given back.
async fn still_denied(case: Case<'_>, faults: Vec<Fault>) -> Vec<Fault> {
    let checks = faults.into_iter().map(async |fault| match denial::find(&fault.evidence.message) {
        Some(access) if case.reader.is_allowed(&access).await == Ok(true) => None,
        _ => Some(fault),
    });
    join_all(checks).await.into_iter().flatten().collect()
}

async fn beside(case: Case<'_>, own: &str) -> Beside {
    let others = case.object.meta.finalizers.iter().filter(|name| ![own, FOREGROUND, ORPHAN].contains(&name.as_str()));
    let checks = others.map(async |name| match Marker::of(case, name).await {
        Some(Marker::Stale(_)) => Beside::Stale,
        Some(Marker::StandsFor(_)) => Beside::Guard,
        None => {
            let entry = case.entry(name);
            let is_built_in =
                entry.as_ref().is_some_and(|entry| entry.controller.is_none() || entry.protects.is_some());
            let may_be_stale = !is_built_in && !holds::is_protective(name);
            let is_stale = may_be_stale && controller::find(case, name, entry.as_deref()).await.is_missing();
            if is_stale { Beside::Stale } else { Beside::Nothing }
        }
    });
    join_all(checks).await.into_iter().max().unwrap_or(Beside::Nothing)
}
