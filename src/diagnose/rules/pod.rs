//! A pod's second lock: the API server keeps it until the kubelet confirms that its containers have stopped.

use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;

use crate::diagnose::rule::{Rule, RuleContext, YOUNG};
use crate::inspect::nodes::host::Host;
use crate::inspect::nodes::kubelet::{self, Warnings};
use crate::inspect::signals::quote;
use crate::inspect::{Case, pods};
use crate::model::{
    Action, Advice, Blocker, Cause, Command, Evidence, Hold, Json, Lock, OUT_OF_SERVICE, Object, Remedy, Source,
};
use crate::text::words::{list, span};

/// After the deadline, the kubelet still has to kill the containers, unmount and report back.
const WIND_DOWN: Duration = Duration::from_secs(10);
const WHY_IT_WAITS: &str = "\"Terminating\" only means that the pod has a deletion timestamp. Kubernetes keeps the pod until \
    the kubelet on its node confirms that the containers have stopped.";

pub struct Kubelet {
    host: Host,
    warnings: Vec<Evidence>,
    fails_to_stop_it: bool,
    missing_mounts: Vec<Evidence>,
    missing_drivers: Vec<String>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Unscheduled,
    NodeGone,
    NodeDown,
    NodeUnreadable,
    InGracePeriod(Duration),
    WindingDown(Duration),
    Overdue,
    NoDriver,
    Static,
}

impl Rule for Kubelet {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let (host, Warnings { quotes, fails_to_stop_it }) =
            tokio::join!(Host::of(&case, case.object), kubelet::warnings(case));
        let is_overdue = matches!(host, Host::Live) && case.age() >= case.object.grace_period();
        let (missing_mounts, missing_drivers) = match is_overdue {
            true => tokio::join!(kubelet::missing_mounts(case), kubelet::missing_drivers(case)),
            false => Default::default(),
        };
        Self { host, fails_to_stop_it, warnings: quotes, missing_mounts, missing_drivers }
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        let grace = context.object.grace_period();
        Some(match (&self.host, context.until_age(YOUNG.max(grace.saturating_add(WIND_DOWN)))) {
            (Host::Unscheduled, _) => Finding::Unscheduled,
            (Host::Gone, _) => Finding::NodeGone,
            (Host::Down { .. }, _) => Finding::NodeDown,
            (Host::Unreadable, _) => Finding::NodeUnreadable,
            (Host::Live, Some(left)) if context.age < grace => Finding::InGracePeriod(left),
            (Host::Live, Some(left)) if !self.fails_to_stop_it => Finding::WindingDown(left),
            (Host::Live, _) if kubelet::is_mirror(context.object) => Finding::Static,
            (Host::Live, _) if !self.missing_drivers.is_empty() => Finding::NoDriver,
            (Host::Live, _) => Finding::Overdue,
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let (pod, node) = (context.object, context.object.text("spec.nodeName"));
        let cause = match finding {
            Finding::NodeGone => Cause::NodeGone,
            Finding::NodeDown => Cause::NodeNotReady,
            Finding::InGracePeriod(_) => Cause::GracePeriod,
            _ => Cause::Kubelet,
        };
        let lock = Lock::new(pod.id(), cause, finding, format!("waits for the kubelet on node {node}"))
            .culprit(node)
            .remedy(Remedy::new(Action::ForceDelete, pod));
        let lock = self.warnings.first().into_iter().fold(lock, |lock, warning| match finding {
            Finding::Overdue => lock.error(&warning.message),
            _ => lock,
        });
        let (hold, summary) = match finding {
            Finding::Unscheduled => {
                let summary = "it never had a node, so no kubelet will confirm its deletion";
                return context.stuck_unless_young(lock, summary).evidence([why_it_waits()]);
            }
            Finding::NodeGone => (
                Hold::Stuck,
                format!("node {node} no longer exists, so no kubelet can confirm that the pod has stopped"),
            ),
            Finding::NodeDown => (
                Hold::Stuck,
                format!("node {node} is NotReady, so its kubelet cannot confirm that the pod has stopped"),
            ),
            Finding::NodeUnreadable => (
                if context.age < pod.grace_period() { Hold::Undecided } else { Hold::Unknown },
                format!("the state of node {node} could not be read"),
            ),
            Finding::InGracePeriod(left) => {
                (Hold::Progressing { left }, format!("it is shutting down on node {node}, inside its grace period"))
            }
            Finding::WindingDown(left) => {
                (Hold::Progressing { left }, format!("its grace period has just ended, and node {node} is stopping it"))
            }
            Finding::Static => {
                (Hold::Stuck, format!("it mirrors a static pod, which only its manifest on node {node} stops"))
            }
            Finding::NoDriver => {
                let drivers = list(&self.missing_drivers);
                (
                    Hold::Stuck,
                    format!(
                        "the CSI driver {drivers} is not registered on node {node}, so nothing unmounts its volume"
                    ),
                )
            }
            Finding::Overdue => (
                Hold::Stuck,
                format!("node {node} is Ready, but its kubelet has not confirmed that the pod has stopped"),
            ),
        };
        let lock = if self.warnings.is_empty() { lock } else { lock.troubled() };
        let blocker = lock.is(hold, summary).evidence([why_it_waits()]).evidence(mirror_note(pod));
        match (finding, &self.host) {
            (Finding::NodeGone, _) => blocker.note(
                Source::Related,
                "Kubernetes normally clears such pods about a minute after their Node is deleted.",
            ),
            (_, Host::Down { .. }) => down(blocker, &self.host),
            (Finding::Static, _) => blocker.evidence(self.warnings.clone()).advise(
                format!("To stop the pod, move its manifest out of the static pod folder on node {node}, usually /etc/kubernetes/manifests. If only this record lingers, restart the kubelet."),
                [],
            ),
            (Finding::NoDriver, _) => blocker.evidence(self.warnings.clone()).advise(
                format!("Get that driver's DaemonSet running on node {node} again: check its selector, its tolerations and its pod. The kubelet then finishes."),
                [],
            ),
            (Finding::InGracePeriod(_), _) => in_grace_period(blocker, context).evidence(self.warnings.clone()),
            (Finding::Overdue, _) => self.overdue(blocker.evidence(self.warnings.clone()), context),
            _ => blocker.evidence(self.warnings.clone()),
        }
    }
}

impl Kubelet {
    fn overdue(&self, blocker: Blocker, context: &RuleContext<'_>) -> Blocker {
        let (pod, node) = (context.object, context.object.text("spec.nodeName"));
        let ended =
            "Its containers have ended, so only the kubelet's teardown and its last call to the server are left.";
        let logs = format!(
            "Look at the kubelet's log on node {node} (journalctl -u kubelet), clear what it is stuck on, or restart the kubelet."
        );
        let overdue = span(context.age.saturating_sub(pod.grace_period()));
        blocker
            .note(Source::Metadata, format!("Its grace period ended {overdue} ago."))
            .evidence(
                (pods::has_stopped(pod) && self.warnings.is_empty()).then(|| Evidence::new(Source::Status, ended)),
            )
            .evidence(self.missing_mounts.clone())
            .advice(
                self.warnings
                    .first()
                    .map(|_| Advice::new("Correct what the kubelet warns of. It then finishes with the pod.", [])),
            )
            .advise(logs, [])
    }
}

fn why_it_waits() -> Evidence {
    Evidence::primer(Source::Metadata, WHY_IT_WAITS)
}

/// Adds what shows that the node is down, and the ways out.
pub fn down(blocker: Blocker, host: &Host) -> Blocker {
    let Host::Down { node, sign, is_switched_on } = host else { return blocker };
    let blocker = blocker.note(Source::Condition, quote(Source::Condition, "", sign).message);
    if host.is_fenced() {
        let fenced = "The node is marked out of service, so Kubernetes normally clears its pods within a minute.";
        return blocker.note(Source::Related, fenced);
    }
    let revive = format!("Bring node {} back, or restart its kubelet. Its pods then go by themselves.", node.name());
    let blocker = blocker.advise(revive, [Command::kubectl("describe", &node.id())]);
    if *is_switched_on == Some(true) {
        return blocker.note(Source::Lease, "Its kubelet still reports, so the machine is on and must not be fenced.");
    }
    let fence = Advice::new(
        "If you are sure that the machine is switched off, mark it out of service. Kubernetes then clears all its pods and detaches their volumes:",
        [Command::kubectl("taint", &node.id()).args([format!("{OUT_OF_SERVICE}=nodeshutdown:NoExecute")])],
    );
    blocker.advice(host.can_be_fenced().then(|| fence.done_by(Action::Fence, node)))
}

fn in_grace_period(blocker: Blocker, context: &RuleContext<'_>) -> Blocker {
    let (pod, grace) = (context.object, context.object.grace_period());
    let hooked = pod.items("spec.containers").iter().filter(|container| !container.at("lifecycle.preStop").is_null());
    let hooked = Some(list(hooked.map(|container| container.text("name")))).filter(|names| !names.is_empty());
    let hook = hooked
        .map(|names| format!("Container {names} has a preStop hook, which runs first and can take all that time."));
    let left = span(grace.saturating_sub(context.age));
    blocker
        .note(
            Source::Metadata,
            format!("{left} of its {} grace period are left. Then the kubelet kills it.", span(grace)),
        )
        .evidence(hook.map(|message| Evidence::new(Source::Spec, message)))
}

pub fn mirror_note(pod: &Object) -> Option<Evidence> {
    let message = "This is the mirror of a static pod, which the kubelet runs from a manifest on the node. Deleting the \
        mirror stops nothing, and the kubelet makes a new one.";
    kubelet::is_mirror(pod).then(|| Evidence::new(Source::Metadata, message))
}

/// What its kubelet had to say, for whoever has tried `--force` already and sees only a finalizer.
pub async fn past_the_kubelet(case: Case<'_>, host: &Host) -> Vec<Evidence> {
    let (pod, node) = (case.object, case.object.text("spec.nodeName"));
    if !pod.ty.is::<Pod>() || !pods::is_past_the_kubelet(pod) || node.is_empty() {
        return Vec::new();
    }
    if matches!(host, Host::Gone) {
        let message = format!(
            "Its node {node} no longer exists, and the pod is already past the kubelet's lock: forcing it again does nothing."
        );
        return vec![Evidence::new(Source::Related, message)];
    }
    let (Warnings { quotes, .. }, missing) = tokio::join!(kubelet::warnings(case), kubelet::missing_mounts(case));
    let mut all = [quotes, missing].concat();
    let past =
        "The pod is already past the kubelet's lock, so only its finalizers hold it: forcing it again does nothing.";
    all.extend((!all.is_empty()).then(|| Evidence::new(Source::Metadata, past)));
    all
}
