//! Finds the controller behind a finalizer, and says what state it is in.

mod clues;
mod health;
mod search;

use std::rc::Rc;

use super::case::Case;
use super::probe::Probe;
use crate::catalog::Entry;
use crate::model::{Advice, Command, Evidence, Object};
use clues::Clues;
pub use clues::{finalizer_manager, is_tool};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    CrashLooping,
    NotReady,
    ScaledToZero,
    BeingDeleted,
    NotVisible,
    Unreadable,
}

#[derive(Debug)]
pub struct Controller {
    /// Fits in a sentence: "the cloud controller".
    pub name: String,
    state: State,
    pub is_guess: bool,
    /// It may run where no pod is visible.
    pub is_hidden: bool,
    workload: Option<Object>,
    /// The leader first.
    pub pods: Vec<Object>,
    pub evidence: Vec<Evidence>,
    /// How to bring it back, if it is down.
    pub repair: Option<Advice>,
}

impl Controller {
    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    pub fn is_unreadable(&self) -> bool {
        self.state == State::Unreadable
    }

    pub fn is_crash_looping(&self) -> bool {
        self.state == State::CrashLooping
    }

    /// Completes "the controller …", where it is seen to be down.
    pub fn outage(&self) -> Option<&'static str> {
        match self.state {
            State::CrashLooping => Some("is crash-looping"),
            State::NotReady => Some("has no ready pod"),
            State::ScaledToZero => Some("is scaled to zero"),
            State::BeingDeleted => Some("is being deleted"),
            State::Running | State::NotVisible | State::Unreadable => None,
        }
    }

    pub fn logs_command(&self) -> Option<Command> {
        let (target, namespace) = match (self.pods.first(), &self.workload) {
            (Some(pod), _) => (pod.name().to_owned(), pod.namespace()),
            (None, Some(workload)) if self.is_running() => (workload.to_string(), workload.namespace()),
            _ => return None,
        };
        let command =
            Command::new(["kubectl", "logs", &target]).within(namespace).args(["--all-containers", "--tail=200"]);
        Some(command.args(self.is_crash_looping().then_some("--previous")))
    }

    pub fn restart(&self) -> Advice {
        let workload = self.workload.as_ref().filter(|_| !self.is_guess);
        let summary = "If its log shows nothing, restart the controller, which makes it look at every object again.";
        Advice::new(summary, workload.map(|workload| Command::kubectl("rollout restart", &workload.id())))
    }
}

pub async fn find(case: &Case<'_>, finalizer: &str, entry: Option<&Entry>) -> Rc<Controller> {
    let whereabouts = entry.and_then(|entry| entry.controller.as_ref());
    let namespace = match whereabouts.map_or("", |whereabouts| whereabouts.namespace.as_str()) {
        "same" => case.object.namespace(),
        namespace => namespace,
    };
    let home = case.object.namespace();
    // The candidates are fetched while the events, which hold some of the clues, are still on their way.
    let ahead_of_need = Probe::new(case.survey);
    let (events, _) = tokio::join!(case.events(), search::candidates(&ahead_of_need, namespace, home));
    let clues = Clues::gather(&case.object, finalizer, entry, events.as_deref().unwrap_or_default());
    let (controller, unchecked) = case
        .controllers
        .get(format!("{home}|{clues:?}"), || async {
            let probe = Probe::new(case.survey);
            let candidates = search::candidates(&probe, namespace, home).await;
            let controller = health::assess(&probe, &clues, search::best(&clues, &candidates), &candidates).await;
            (Rc::new(controller), probe.into_unchecked())
        })
        .await;
    case.extend_unchecked(unchecked);
    controller
}
