//! All that can be learnt about one finalizer that a controller must remove: the controller, its signals, and the edges.

use std::rc::Rc;

use futures::future::join_all;

use super::case::Case;
use super::controller::{self, Controller, MissingAccess};
use super::holds::{self, Deliberate};
use super::leftovers;
use super::related::dependents::{FOREGROUND, ORPHAN};
use super::related::marker::Marker;
use super::related::{Edge, GroupObjects, State, Via, edges, troubled_pods, users};
use super::signals::{Explanation, FRESH, Signal, Signals, events, logs, status};
use crate::model::{Evidence, Object};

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
    /// It, or another that fits as well, runs or has just spoken.
    pub is_alive: bool,
    pub missing_access: Option<MissingAccess>,
    pub signals: Signals,
    /// Of the first signal that is recognised.
    pub explained: Option<(Signal, Explanation)>,
    pub edges: Vec<Edge>,
    pub group: Rc<GroupObjects>,
    pub deliberate: Option<Deliberate>,
    /// Those that the catalogue or the finalizer's name says it waits for. None if they could not be listed.
    pub users: Option<Vec<Object>>,
    /// The name of the object that this finalizer stands for, where that is gone.
    pub stale_for: Option<String>,
    pub beside: Beside,
    pub origin: Option<Evidence>,
    pub was_log_read: bool,
    pub is_fully_read: bool,
    pub is_in_dying_namespace: bool,
}

impl Cleanup {
    pub async fn of(case: Case<'_>, name: &str) -> Self {
        let entry = case.entry(name);
        let (seen, found, mut edges, group, users, marker, beside, is_closed) = tokio::join!(
            case.events(),
            Box::pin(Speaker::find(case, name)),
            Box::pin(edges(case, name)),
            Box::pin(GroupObjects::of(case, name)),
            Box::pin(users::before_cleanup(case, name, entry.as_deref())),
            Box::pin(Marker::of(case, name)),
            Box::pin(beside(case, name)),
            case.is_terminating(case.object.namespace()),
        );
        let (Speaker { controller, agent, missing_access, logged }, does_any_run) = found;
        let was_log_read = logged.is_some();
        let said = events::signals(case, seen.as_deref().unwrap_or_default(), name, &controller.words);
        let all = [said, status::signals(case, name, controller.is_foreign), logged.unwrap_or_default()].concat();
        let signals = Signals::weigh(case, all).await;
        let explain = |it: &Signal| Some((it.clone(), Explanation::of(case, it, name, is_closed)?));
        let explained = signals.counted.iter().filter(|it| it.may_be_an_error()).find_map(explain);

        let named = edges.iter().filter(|it| matches!(it.via, Via::References(_)) && it.state != State::Missing);
        let is_open = controller.is_running() && explained.is_none() && signals.progress.is_none();
        let (paused_above, troubled) = tokio::join!(holds::paused_above(case, named.map(|it| &it.other)), async {
            if is_open { troubled_beside(case, &controller).await } else { Vec::new() }
        });
        edges.extend(troubled);
        let (users, stale_for) = match marker {
            Some(Marker::Stale(other)) => (users.ok(), Some(other)),
            Some(Marker::StandsFor(objects)) => (Some(objects), None),
            None => (users.ok(), None),
        };
        Self {
            is_alive: does_any_run || speaks(case, &controller, &signals),
            deliberate: Deliberate::of(case.object, entry.as_deref()).or(paused_above),
            origin: leftovers::origin(case.object, name),
            is_fully_read: seen.is_ok() && !controller.is_unreadable(),
            is_in_dying_namespace: is_closed,
            controller,
            agent,
            missing_access,
            signals,
            explained,
            edges,
            group,
            users,
            stale_for,
            beside,
            was_log_read,
        }
    }
}

/// Whether signals show a controller at work that is not seen to run.
fn speaks(case: Case<'_>, controller: &Controller, signals: &Signals) -> bool {
    if controller.outage().is_some() {
        return controller.is_guess && signals.progress.is_some();
    }
    // Where it could not be seen anyway, nothing says that it has gone since it spoke.
    let is_fresh = |it: &Signal| it.time.is_some_and(|time| case.since(time) < FRESH);
    signals.latest.as_ref().is_some_and(|it| is_fresh(it) || !controller.is_missing())
}

/// A controller, with what its log says about the object.
struct Speaker {
    controller: Rc<Controller>,
    agent: Option<Object>,
    missing_access: Option<MissingAccess>,
    logged: Option<Vec<Signal>>,
}

impl Speaker {
    /// Of several that fit, the one that has spoken, or else one that is down. Also whether any of them runs.
    async fn find(case: Case<'_>, finalizer: &str) -> (Self, bool) {
        let first = controller::find(case, finalizer).await;
        let rivals = first.rivals.iter().map(|it| Self::of(case, it.clone()));
        let (own, rivals) = tokio::join!(Self::of(case, first.clone()), join_all(rivals));
        let rank = |it: &Self| {
            let current = it.logged.iter().flatten().filter(|signal| signal.is_current);
            (
                current.map(Signal::reads_as_failure).max(),
                it.controller.outage().is_some() || it.missing_access.is_some(),
            )
        };
        (rivals.into_iter().fold(own, |best, it| if rank(&it) > rank(&best) { it } else { best }), first.is_running())
    }

    async fn of(case: Case<'_>, controller: Rc<Controller>) -> Self {
        let logged = async {
            let agents = controller::agents(case, &controller).await;
            let others = controller.pods.iter().take(2).filter(|pod| agents.iter().all(|it| it.uid() != pod.uid()));
            let logged = logs::signals(case, &Vec::from_iter(agents.iter().chain(others).cloned())).await;
            (logged, agents.into_iter().next())
        };
        let (missing_access, (logged, agent)) = tokio::join!(controller::missing_access(case, &controller), logged);
        Self { controller, agent, missing_access, logged }
    }
}

/// Where a whole cluster's add-ons or the user's own pods share its namespace, those are no more likely than any.
async fn troubled_beside(case: Case<'_>, controller: &Controller) -> Vec<Edge> {
    let place = controller.pods.first().map(Object::namespace);
    match place.filter(|it| !["kube-system", "default", case.object.namespace()].contains(it)) {
        Some(place) => troubled_pods::within(&case, place, Via::BesideController, |_| true).await,
        None => Vec::new(),
    }
}

async fn beside(case: Case<'_>, own: &str) -> Beside {
    let others = case.object.meta.finalizers.iter().filter(|name| ![own, FOREGROUND, ORPHAN].contains(&name.as_str()));
    let checks = others.map(async |name| match Marker::of(case, name).await {
        Some(Marker::Stale(_)) => Beside::Stale,
        Some(Marker::StandsFor(_)) => Beside::Guard,
        None => {
            let is_built_in = case.entry(name).is_some_and(|it| it.controller.is_none() || it.protects.is_some());
            let may_be_stale = !is_built_in && !holds::is_protective(name);
            if may_be_stale && controller::find(case, name).await.is_missing() {
                Beside::Stale
            } else {
                Beside::Nothing
            }
        }
    });
    join_all(checks).await.into_iter().max().unwrap_or(Beside::Nothing)
}
