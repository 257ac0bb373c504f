//! A controller, as far as it can be seen.

use std::collections::BTreeSet;
use std::rc::Rc;

use jiff::Timestamp;

use crate::model::{Action, Advice, Command, Evidence, Object, restarted_at};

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

/// What ties a workload to a finalizer, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    Name,
    /// It may watch and change the type, as a dashboard may too.
    SomeRights,
    WritesStatus,
    Lease,
    AddedIt,
    /// It may write the type's status or finalizers.
    Rights,
    Driver,
    Catalog,
}

impl Sign {
    /// Any two signs of structure outweigh any one, and names count for nothing beside them.
    pub(super) fn weight(self) -> u32 {
        match self {
            Self::Name => 0,
            Self::SomeRights => 2,
            Self::WritesStatus | Self::Lease | Self::AddedIt => 4,
            Self::Rights => 5,
            Self::Driver | Self::Catalog => 100,
        }
    }

    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Name => "its name",
            Self::SomeRights | Self::Rights => "its service account's rights",
            Self::WritesStatus | Self::AddedIt => "managedFields",
            Self::Lease => "its Lease",
            Self::Driver => "its containers",
            Self::Catalog => "the catalogue",
        }
    }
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
    /// Other workloads that fit as well.
    pub rivals: Vec<Rc<Controller>>,
    /// The telling words of its names, by which its events are known.
    pub words: BTreeSet<String>,
    /// Another controller runs the object's type.
    pub is_foreign: bool,
    /// The leader first.
    pub pods: Vec<Object>,
    pub evidence: Vec<Evidence>,
    /// How to bring it back, if it is down.
    pub repair: Option<Advice>,
    /// A change to its template would give it new pods.
    pub(super) can_restart: bool,
}

impl Controller {
    /// Tells it from another controller that serves the same finalizer.
    pub fn identity(&self) -> String {
        self.workload.as_ref().map(|workload| workload.id().path()).unwrap_or_default()
    }

    pub fn workload(&self) -> Option<&Object> {
        self.workload.as_ref()
    }

    /// The workloads that fit as well, and run.
    pub fn peers(&self) -> impl Iterator<Item = &Object> {
        self.rivals.iter().filter(|it| it.is_running()).filter_map(|it| it.workload())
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

    /// `since` is when it should have acted.
    pub fn restart(&self, summary: &str, since: Option<Timestamp>) -> Advice {
        let Some(workload) = &self.workload else { return Advice::new(summary, []) };
        let advice = Advice::new(summary, [Command::kubectl("rollout restart", &workload.id())]);
        let was = restarted_at(&workload.body);
        // A start since then has made it look at every object already.
        let is_tried = was.parse().ok() >= since || self.pods.iter().all(|pod| pod.meta.creation_timestamp >= since);
        if self.can_restart && !is_tried {
            advice.done_by(Action::Restart { was: was.into() }, workload)
        } else {
            advice
        }
    }
}
