//! Judges a controller by its workload, its pods and its Lease.

use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use indexmap::IndexSet;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use serde::Deserialize;

use super::access::watches;
use super::candidates::Candidates;
use super::clues::Clues;
use super::search::{Found, holds};
use super::state::{Controller, Sign, State};
use crate::client::Query;
use crate::inspect::names::words_of;
use crate::inspect::signals::quote;
use crate::inspect::{View, pods};
use crate::model::{Action, Advice, Command, Evidence, Json, Object, ResourceType, Source};
use crate::text::words::{capitalize, list, span};

const MAX_WORKLOADS: usize = 4;
const MAX_PODS: usize = 10;
/// A renewal may be a little late, and the holder's clock a little off.
const LEASE_SLACK: Duration = Duration::from_secs(10);

/// By now another replica would have taken over.
const LEASE_LOST: Duration = Duration::from_secs(120);

struct Health {
    workload: Object,
    pods: Vec<Object>,
    state: State,
    detail: String,
}

pub async fn assess(view: &View<'_>, clues: &Clues, found: &Found, pool: &Candidates, home: &str) -> Controller {
    let checks = found.workloads.iter().take(MAX_WORKLOADS).map(|workload| check(view, workload));
    let mut checked: Vec<Health> = join_all(checks).await.into_iter().flatten().collect();
    let is_any_watching = checked.iter().any(|health| watches(&health.workload, home));
    checked.retain(|health| !is_any_watching || watches(&health.workload, home));
    // Among equal matches, assume the one that may still be at work.
    checked.sort_by_key(|health| health.state != State::Running);
    let is_weak = found.signs.iter().all(|it| *it <= Sign::SomeRights);
    let is_tied = checked.len() > 1 && !found.signs.contains(&Sign::Catalog);
    let is_guess = is_weak || is_tied || checked.iter().any(|health| health.state != checked[0].state);
    let search =
        Search { view, clues, found, is_guess, is_only_one: checked.len() == 1, is_complete: pool.is_complete };
    // A stopped workload is not the controller if something else renews the Lease, and may not be if it is a guess
    // among only some of the candidates, from another namespace.
    let is_beside_the_point = |Health { workload, .. }: &Health| {
        search.leading().is_some_and(|lease| !holds(workload, lease))
            || (is_guess && !pool.is_complete && !pool.are_handpicked && workload.namespace() != home)
    };
    checked.retain(|health| health.state == State::Running || !is_beside_the_point(health));
    let mut checked = checked.into_iter();
    let first = search.controller(checked.next()).await;
    let rivals = join_all(checked.map(|health| search.controller(Some(health)))).await;
    Controller { rivals: rivals.into_iter().map(Rc::new).collect(), ..first }
}

struct Search<'a> {
    view: &'a View<'a>,
    clues: &'a Clues,
    found: &'a Found,
    is_guess: bool,
    is_only_one: bool,
    is_complete: bool,
}

impl Search<'_> {
    /// The Lease, and the time since it was renewed.
    fn silence(&self) -> Option<(&Object, Duration)> {
        self.found.lease.as_ref().and_then(|lease| Some((lease, self.view.since(lease.time("spec.renewTime")?))))
    }

    /// The Lease, if somebody holds it now.
    fn leading(&self) -> Option<&Object> {
        let (lease, silence) = self.silence()?;
        let seconds = lease.number("spec.leaseDurationSeconds").and_then(|it| u32::try_from(it).ok()).unwrap_or(40);
        let is_held = !lease.text("spec.holderIdentity").is_empty();
        (is_held && silence <= Duration::from_secs(seconds.into()) + LEASE_SLACK).then_some(lease)
    }

    fn state(&self, health: Option<&Health>) -> State {
        let is_leading = self.leading().is_some();
        let has_lost_its_lease = |health: &Health| {
            self.silence().is_some_and(|(lease, silence)| silence > LEASE_LOST && holds(&health.workload, lease))
        };
        match health.map(|health| health.state) {
            Some(State::NotReady | State::Unreadable) | None if is_leading => State::Running,
            Some(State::Running) if !is_leading && health.is_some_and(has_lost_its_lease) => State::NotLeading,
            Some(state) => state,
            None if self.is_complete => State::NotVisible,
            None => State::Unreadable,
        }
    }

    async fn controller(&self, health: Option<Health>) -> Controller {
        let (Self { view, clues, found, .. }, state) = (self, self.state(health.as_ref()));
        let is_found = health.is_some() || (found.lease.is_some() && state == State::Running);
        let is_guess = is_found && self.is_guess;
        let workload = health.as_ref().map(|health| health.workload.clone());
        let likely = if is_guess { "its likely controller" } else { "its controller" };
        let name = match (&clues.owner, &workload) {
            (Some(owner), Some(it)) if !clues.is_catalogued() => format!("{owner} ({})", it.name()),
            (Some(owner), _) => owner.clone(),
            (None, Some(it)) => format!("{likely} ({})", it.name()),
            (None, None) => "its controller".into(),
        };
        let names = workload.iter().flat_map(|it| [it.name(), it.namespace()]).chain([name.as_str(), &clues.driver]);
        let known = clues.known.workloads.iter().chain(&clues.manager).chain(&clues.status_writers).map(String::as_str);
        let mut controller = Controller {
            words: &words_of(&Vec::from_iter(names.chain(known)).join(" ")) | &clues.words,
            name,
            state,
            is_guess,
            is_hidden: clues.known.hidden,
            is_foreign: clues.is_foreign,
            workload,
            rivals: Vec::new(),
            pods: Vec::new(),
            evidence: Vec::new(),
            repair: None,
            can_restart: false,
        };
        let (mut report, mut brief) = describe(&controller, health.as_ref());
        let signs = list(IndexSet::<&str>::from_iter(found.signs.iter().rev().map(|it| it.words())));
        if is_guess {
            report += &format!(" This match is only a guess, from {signs}.");
            brief += &format!("; a guess, from {signs}");
        } else if is_found && !found.signs.contains(&Sign::Catalog) {
            report += &format!(" It was found by {signs}.");
        } else if let (false, None, Some(manager)) = (is_found, &clues.owner, &clues.manager) {
            report += &format!(" By managedFields, the finalizer was added by \"{manager}\".");
            brief += &format!(". The finalizer was added by \"{manager}\"");
        }
        controller.evidence.push(Evidence { brief: Some(brief), ..Evidence::new(Source::Controller, report) });
        if let Some((lease, silence)) = self.silence().filter(|_| health.is_none() || self.leading().is_none()) {
            let renewed =
                format!("Its Lease {}/{} was last renewed {} ago.", lease.namespace(), lease.name(), span(silence));
            controller.evidence.push(Evidence::new(Source::Lease, renewed));
        }
        let Some(Health { workload, mut pods, .. }) = health else { return controller };
        let leader = found.lease.as_ref().map_or("", |lease| lease.text("spec.holderIdentity"));
        pods.sort_by_key(|pod| !leader.starts_with(pod.name()));
        let trouble = pods.iter().find_map(|pod| Some((pod, pods::trouble(pod)?))).filter(|_| state != State::Running);
        controller
            .evidence
            .extend(trouble.map(|(pod, text)| quote(Source::Controller, format!("Its {pod} reports:"), &text)));
        let refused = workload.condition("ReplicaFailure");
        let refusal = Some(refused.text("message")).filter(|_| refused.text("status") == "True");
        controller.evidence.extend(refusal.map(|text| quote(Source::Controller, "Its pods cannot be created:", text)));
        let is_closed = view.is_terminating(workload.namespace()).await;
        let is_rolled = !workload.is_true("spec.paused") && workload.text("spec.updateStrategy.type") != "OnDelete";
        // Of several that fit, a person has to choose.
        controller.can_restart = self.is_only_one && is_rolled && !is_closed;
        controller.pods = pods;
        let renewed = found.lease.as_ref().and_then(|lease| lease.time("spec.renewTime"));
        controller.repair = repair(&controller, &workload, renewed, is_closed);
        controller.repair.iter_mut().filter(|_| !self.is_only_one).for_each(|advice| advice.repair = None);
        controller
    }
}

/// In a sentence, and in the few words that follow a headline.
fn describe(controller: &Controller, health: Option<&Health>) -> (String, String) {
    let (state, brief) = match (controller.state, health) {
        (State::Unreadable, _) => (
            "could not be looked for, so it may well be running".into(),
            "out of sight, and may well be running".into(),
        ),
        (_, Some(Health { workload, detail, .. })) => {
            let (name, outage) = (workload.id().seen_from(""), controller.outage());
            let state = if outage.is_some() { "down" } else { "running" };
            (format!("{}: {name}{detail}", outage.unwrap_or("is running")), format!("{name}, {state}{detail}"))
        }
        (State::Running, None) => {
            ("is running, though none of its pods is visible".into(), "running, by its Lease".into())
        }
        (_, None) if controller.is_hidden => (
            "is not visible. That is normal where it runs outside this cluster's view".into(),
            "out of sight, which is normal for it".into(),
        ),
        (_, None) => (
            "is not visible: no workload or live Lease matches. It may be gone, or run elsewhere".into(),
            "not visible; it may be gone, or run elsewhere".into(),
        ),
    };
    (format!("{} {state}.", capitalize(&controller.name)), brief)
}

async fn check(view: &View<'_>, candidate: &Object) -> Option<Health> {
    let read = if candidate.is_whole() { Ok(Some(candidate.clone())) } else { view.get(&candidate.id()).await };
    let Ok(workload) = read else {
        return Some(Health {
            workload: candidate.clone(),
            pods: Vec::new(),
            state: State::Unreadable,
            detail: String::new(),
        });
    };
    let workload = workload?;
    let selector = LabelSelector::deserialize(workload.at("spec.selector"))
        .ok()
        .and_then(|selector| Selector::try_from(selector).ok());
    let pods = match selector.filter(|selector| !selector.selects_all()) {
        Some(selector) => {
            let query = Query::within(workload.namespace()).labels(selector.to_string()).at_most(MAX_PODS);
            view.some(&ResourceType::of::<Pod>(), &query).await
        }
        None => Rc::default(),
    };
    let pods: Vec<Object> = pods.iter().filter(|pod| !pod.is_deleting()).cloned().collect();

    let containers = || {
        pods.iter()
            .flat_map(|pod| [pod.items("status.containerStatuses"), pod.items("status.initContainerStatuses")])
            .flatten()
    };
    let crashing = containers().find(|container| {
        container.text("state.waiting.reason") == "CrashLoopBackOff"
            || (container.number("restartCount") > Some(0) && container.number("state.terminated.exitCode") > Some(0))
    });
    let has_ready_pod = pods.iter().any(|pod| pod.condition("Ready").text("status") == "True");
    let counts_ready =
        ["status.readyReplicas", "status.numberReady"].iter().any(|path| workload.number(path) > Some(0));
    let (state, detail) = if workload.is_deleting() {
        (State::BeingDeleted, String::new())
    } else if workload.number("spec.replicas") == Some(0) {
        (State::ScaledToZero, String::new())
    } else if let (false, Some(container)) = (has_ready_pod, crashing) {
        (
            State::CrashLooping,
            format!(", {} restarts, CrashLoopBackOff", container.number("restartCount").unwrap_or_default()),
        )
    } else if has_ready_pod || counts_ready {
        (State::Running, String::new())
    } else {
        let waiting =
            containers().map(|container| container.text("state.waiting.reason")).find(|reason| !reason.is_empty());
        (State::NotReady, waiting.map(|reason| format!(", {reason}")).unwrap_or_default())
    };
    Some(Health { workload, pods, state, detail })
}

/// `renewed` is when its Lease last was.
fn repair(controller: &Controller, workload: &Object, renewed: Option<Timestamp>, is_closed: bool) -> Option<Advice> {
    const THEN: &str = "It then cleans up and lets go by itself.";
    if matches!(controller.state, State::Running | State::Unreadable | State::NotVisible) {
        return None;
    }
    if is_closed {
        let summary = format!(
            "Run the controller in another namespace: no pod can start in {}, which is being deleted. {THEN}",
            workload.namespace()
        );
        return Some(Advice::new(summary, []));
    }
    Some(match controller.state {
        State::ScaledToZero => Advice::new(
            format!("Start the controller again. {THEN}"),
            [Command::kubectl("scale", &workload.id()).args(["--replicas=1"])],
        )
        .done_by(Action::Start, workload),
        State::NotLeading => {
            controller.restart(&format!("Restart the controller, so that it takes its Lease again. {THEN}"), renewed)
        }
        State::BeingDeleted => {
            Advice::new(format!("Reinstall the controller, and remove it only after this object has gone. {THEN}"), [])
        }
        _ => {
            let subject = controller.pods.first().unwrap_or(workload);
            Advice::new(
                format!("Get the controller running again. {THEN}"),
                [Command::kubectl("describe", &subject.id())],
            )
        }
    })
}
