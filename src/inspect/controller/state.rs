//! A controller, as far as it can be seen.

use crate::model::{Advice, Command, Evidence, Object};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Running,
    CrashLooping,
    NotReady,
    NotLeading,
    ScaledToZero,
    BeingDeleted,
    NotVisible,
    Unreadable,
}

#[derive(Debug)]
pub struct Controller {
    /// Fits in a sentence: "the cloud controller".
    pub name: String,
    pub(super) state: State,
    pub is_guess: bool,
    /// It may run where no pod is visible.
    pub is_hidden: bool,
    pub(super) workload: Option<Object>,
    /// Other workloads that fit as well, and run.
    pub peers: Vec<Object>,
    /// The leader first.
    pub pods: Vec<Object>,
    /// Some of its pods, and one of each workload that fits as well.
    pub log_sources: Vec<Object>,
    pub evidence: Vec<Evidence>,
    /// How to bring it back, if it is down.
    pub repair: Option<Advice>,
}

impl Controller {
    /// Tells it from another controller that serves the same finalizer.
    pub fn identity(&self) -> String {
        self.workload.as_ref().map(|workload| workload.id().path()).unwrap_or_default()
    }

    pub fn workload(&self) -> Option<&Object> {
        self.workload.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    /// It would be visible if it were there.
    pub fn is_missing(&self) -> bool {
        self.state == State::NotVisible && !self.is_hidden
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
            State::NotLeading => Some("runs, but has stopped renewing its leader Lease"),
            State::ScaledToZero => Some("is scaled to zero"),
            State::BeingDeleted => Some("is being deleted"),
            State::Running | State::NotVisible | State::Unreadable => None,
        }
    }

    pub fn logs_command(&self, agent: Option<&Object>) -> Option<Command> {
        let (target, namespace) = match (agent.or(self.pods.first()), &self.workload) {
            (Some(pod), _) => (pod.name().to_owned(), pod.namespace()),
            (None, Some(workload)) if self.is_running() => (workload.to_string(), workload.namespace()),
            _ => return None,
        };
        let command =
            Command::new(["kubectl", "logs", &target]).within(namespace).args(["--all-containers", "--tail=200"]);
        Some(command.args((self.is_crash_looping() && agent.is_none()).then_some("--previous")))
    }

    pub fn restart(&self, summary: &str) -> Advice {
        let workload = self.workload.as_ref().filter(|_| !self.is_guess);
        Advice::new(summary, workload.map(|workload| Command::kubectl("rollout restart", &workload.id())))
    }
}
