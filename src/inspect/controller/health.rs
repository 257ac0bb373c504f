//! Judges a controller by its workload, its pods and its Lease.

use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use serde::Deserialize;

use super::access::watches;
use super::clues::Clues;
use super::search::{Basis, Candidates, Found, holds};
use super::state::{Controller, State};
use crate::client::Query;
use crate::inspect::signals::quote;
use crate::inspect::{View, pods};
use crate::model::{Action, Advice, Command, Evidence, Json, Object, ResourceType, Source};
use crate::text::words::{capitalize, span};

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

pub async fn assess(
    view: &View<'_>,
    clues: &Clues,
    found: Found<'_>,
    candidates: &Candidates,
    home: &str,
) -> Controller {
    let checks = found.workloads.iter().take(MAX_WORKLOADS).map(|workload| check(view, workload));
    let mut checked: Vec<Health> = join_all(checks).await.into_iter().flatten().collect();
    // Among equal matches, assume the one that may still be at work.
    checked.sort_by_key(|health| (!watches(&health.workload, home), health.state != State::Running));
    let is_any_watching = checked.iter().any(|health| watches(&health.workload, home));
    checked.retain(|health| !is_any_watching || watches(&health.workload, home));
    let is_ambiguous = checked.iter().any(|health| health.state != checked[0].state);
    let is_only_one = checked.len() == 1;
    let rivals: Vec<Object> = checked.iter().skip(1).filter_map(|health| health.pods.first().cloned()).collect();
    let peers = checked.iter().skip(1).filter(|it| it.state == State::Running).map(|it| it.workload.clone()).collect();
    let health = checked.into_iter().next();

    let silence = found.lease.and_then(|lease| Some((lease, view.since(lease.time("spec.renewTime")?))));
    let is_leading = silence.is_some_and(|(lease, silence)| {
        let duration =
            lease.number("spec.leaseDurationSeconds").and_then(|seconds| u32::try_from(seconds).ok()).unwrap_or(40);
        !lease.text("spec.holderIdentity").is_empty() && silence <= Duration::from_secs(duration.into()) + LEASE_SLACK
    });
    let is_found = health.is_some() || found.lease.is_some();
    let is_guess = is_found && (found.basis <= Basis::EventSource || is_ambiguous);
    // A stopped workload is not the controller if something else renews the Lease, and may not be if it is a guess
    // among only some of the candidates, from another namespace.
    let is_led_elsewhere =
        |health: &Health| is_leading && found.lease.is_some_and(|lease| !holds(&health.workload, lease));
    let is_beside_the_point = |health: &Health| {
        is_led_elsewhere(health)
            || (is_guess
                && !candidates.is_complete
                && !candidates.are_handpicked
                && health.workload.namespace() != home)
    };
    let health = health.filter(|health| health.state == State::Running || !is_beside_the_point(health));
    let has_lost_its_lease = !is_leading
        && silence
            .zip(health.as_ref())
            .is_some_and(|((lease, silence), health)| silence > LEASE_LOST && holds(&health.workload, lease));
    let state = match health.as_ref().map(|health| health.state) {
        Some(State::NotReady | State::Unreadable) | None if is_leading => State::Running,
        Some(State::Running) if has_lost_its_lease => State::NotLeading,
        Some(state) => state,
        None if candidates.is_complete => State::NotVisible,
        None => State::Unreadable,
    };
    let is_found = health.is_some() || found.lease.is_some();
    let name = match (&clues.owner, &health) {
        (Some(owner), _) => owner.clone(),
        (None, Some(health)) if is_guess => format!("its likely controller ({})", health.workload.name()),
        (None, Some(health)) => format!("its controller ({})", health.workload.name()),
        (None, None) => "its controller".into(),
    };

    let mut controller = Controller {
        name,
        state,
        is_guess,
        is_hidden: clues.known.hidden,
        workload: None,
        peers,
        pods: Vec::new(),
        log_sources: Vec::new(),
        evidence: Vec::new(),
        repair: None,
    };
    let mut report = describe(&controller, health.as_ref());
    if is_found && found.basis != Basis::Catalog {
        report += basis_note(found.basis, is_guess);
    } else if let (false, None, Some(manager)) = (is_found, &clues.owner, &clues.manager) {
        report += &format!(" By managedFields, the finalizer was added by \"{manager}\".");
    }
    controller.evidence.push(Evidence::new(Source::Controller, report));
    if let Some((lease, silence)) = silence.filter(|_| health.is_none() || !is_leading) {
        let renewed =
            format!("Its Lease {}/{} was last renewed {} ago.", lease.namespace(), lease.name(), span(silence));
        controller.evidence.push(Evidence::new(Source::Lease, renewed));
    }
    if let Some(Health { workload, mut pods, .. }) = health {
        let leader = found.lease.map_or("", |lease| lease.text("spec.holderIdentity"));
        pods.sort_by_key(|pod| !leader.starts_with(pod.name()));
        let trouble = pods.iter().find_map(|pod| Some((pod, pods::trouble(pod)?))).filter(|_| state != State::Running);
        controller
            .evidence
            .extend(trouble.map(|(pod, text)| quote(Source::Controller, format!("Its {pod} reports:"), &text)));
        let refused = workload.condition("ReplicaFailure");
        let refusal = Some(refused.text("message")).filter(|_| refused.text("status") == "True");
        controller.evidence.extend(refusal.map(|text| quote(Source::Controller, "Its pods cannot be created:", text)));
        controller.repair = repair(view, state, &workload, &pods).await;
        // Of several that fit, a person has to choose.
        controller.repair.iter_mut().filter(|_| !is_only_one).for_each(|advice| advice.repair = None);
        controller.workload = Some(workload);
        controller.log_sources = pods.iter().take(2).cloned().chain(rivals).collect();
        controller.pods = pods;
    }
    controller
}

fn describe(controller: &Controller, health: Option<&Health>) -> String {
    let who = capitalize(&controller.name);
    match (controller.state, health) {
        (State::Unreadable, _) => format!("{who} could not be looked for, so it may well be running."),
        (_, Some(Health { workload, detail, .. })) => {
            let state = controller.outage().unwrap_or("is running");
            format!("{who} {state}: {}{detail}.", workload.id().seen_from(""))
        }
        (State::Running, None) => format!("{who} is running, though none of its pods is visible."),
        (_, None) if controller.is_hidden => {
            format!("{who} is not visible. That is normal where it runs outside this cluster's view.")
        }
        (_, None) => {
            format!("{who} is not visible: no workload or live Lease matches. It may be gone, or run elsewhere.")
        }
    }
}

fn basis_note(basis: Basis, is_guess: bool) -> &'static str {
    match basis {
        Basis::Rights => " This match is only a guess, from its service account's rights.",
        Basis::Name => " This match is only a guess, from its name.",
        Basis::EventSource => " This match is only a guess, from who reports on the object.",
        _ if is_guess => " This match is only a guess: several fit.",
        Basis::Lease => " Its Lease has the finalizer's domain.",
        Basis::FieldManager | Basis::Catalog => " By managedFields, it added the finalizer.",
    }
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
            view.list(&ResourceType::of::<Pod>(), &query).await
        }
        None => Ok(Default::default()),
    };
    let pods: Vec<Object> =
        pods.iter().flat_map(|pods| pods.iter()).filter(|pod| !pod.is_deleting()).cloned().collect();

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

async fn repair(view: &View<'_>, state: State, workload: &Object, pods: &[Object]) -> Option<Advice> {
    const THEN: &str = "It then cleans up and lets go by itself.";
    if matches!(state, State::Running | State::Unreadable | State::NotVisible) {
        return None;
    }
    if view.is_terminating(workload.namespace()).await {
        let summary = format!(
            "Run the controller in another namespace: no pod can start in {}, which is being deleted. {THEN}",
            workload.namespace()
        );
        return Some(Advice::new(summary, []));
    }
    Some(match state {
        State::ScaledToZero => Advice::new(
            format!("Start the controller again. {THEN}"),
            [Command::kubectl("scale", &workload.id()).args(["--replicas=1"])],
        )
        .done_by(Action::Start, workload),
        State::NotLeading => Advice::new(
            format!("Restart the controller, so that it takes its Lease again. {THEN}"),
            [Command::kubectl("rollout restart", &workload.id())],
        ),
        State::BeingDeleted => {
            Advice::new(format!("Reinstall the controller, and remove it only after this object has gone. {THEN}"), [])
        }
        _ => {
            let subject = pods.first().unwrap_or(workload);
            Advice::new(
                format!("Get the controller running again. {THEN}"),
                [Command::kubectl("describe", &subject.id())],
            )
        }
    })
}
