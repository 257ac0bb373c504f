//! A pod's second lock: the API server keeps it until the kubelet confirms that its containers have stopped.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Node, Secret};

use crate::diagnose::case::{Case, YOUNG};
use crate::diagnose::evidence::{events, quote, with_reason};
use crate::model::{
    Action, Blocker, Cause, Command, Hold, Json, Leftover, Object, ObjectRef, Remedy, ResourceType, Risk, Source,
};
use crate::words::{list, span};

const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";
/// After the deadline, the kubelet still has to kill the containers, unmount and report back.
const WIND_DOWN: Duration = Duration::from_secs(10);
/// By now the node controller would have marked the node, if it were running itself.
const SILENT_KUBELET: Duration = Duration::from_secs(120);
const WHY_IT_WAITS: &str = "\"Terminating\" only means that the pod has a deletion timestamp. Kubernetes keeps the pod until \
    the kubelet on its node confirms that the containers have stopped.";

enum Host {
    Unscheduled,
    Live(Object),
    /// With what shows it to be down.
    Down(Object, String),
    Gone,
    Unreadable,
}

impl Host {
    async fn of(case: &Case<'_>) -> Self {
        let name = case.object.text("spec.nodeName");
        if name.is_empty() {
            return Self::Unscheduled;
        }
        let node = ObjectRef::new(&ResourceType::of::<Node>(), "", name);
        let lease = ObjectRef::new(&ResourceType::of::<Lease>(), "kube-node-lease", name);
        let (node, lease) = tokio::join!(case.get(&node), case.reader.get(&lease));
        let node = match node {
            Ok(Some(node)) => node,
            Ok(None) => return Self::Gone,
            Err(_) => return Self::Unreadable,
        };
        let ready = node.condition("Ready");
        let silence = lease.ok().flatten().and_then(|lease| lease.time("spec.renewTime")).map(|time| case.since(time));
        let sign = if ready.text("status") != "True" {
            let since = ready.time("lastTransitionTime").map(|time| format!(" for {}", span(case.since(time))));
            let why = with_reason(ready.text("reason"), ready.text("message"));
            format!(
                "Node {name} has been NotReady{}{}{why}",
                since.unwrap_or_default(),
                if why.is_empty() { "." } else { ". " }
            )
        } else if let Some(silence) = silence.filter(|silence| *silence > SILENT_KUBELET) {
            format!("Node {name} still says Ready, but its kubelet last reported {} ago.", span(silence))
        } else {
            return Self::Live(node);
        };
        Self::Down(node, sign)
    }

    fn is_fenced(&self) -> bool {
        match self {
            Self::Unscheduled | Self::Gone => true,
            Self::Live(node) | Self::Down(node, _) => is_out_of_service(node),
            Self::Unreadable => false,
        }
    }
}

pub fn is_out_of_service(node: &Object) -> bool {
    node.items("spec.taints").iter().any(|taint| taint.text("key") == OUT_OF_SERVICE)
}

pub fn is_finished(pod: &Object) -> bool {
    matches!(pod.text("status.phase"), "Succeeded" | "Failed")
}

/// Why a second copy of this pod could destroy data, if it could.
pub fn state_at_stake(pod: &Object) -> Option<String> {
    if let Some(owner) = pod.meta.owner_references.iter().find(|owner| owner.kind == "StatefulSet") {
        return Some(format!("belongs to StatefulSet {}", owner.name));
    }
    let claims = pod.items("spec.volumes").iter().filter(|volume| !volume.is_true("persistentVolumeClaim.readOnly"));
    let claims: Vec<String> = claims.filter_map(|volume| claim_name(pod, volume)).collect();
    (!claims.is_empty()).then(|| format!("can write to claim {}", list(claims)))
}

/// The claim behind one of a pod's volumes.
pub fn claim_name(pod: &Object, volume: &serde_json::Value) -> Option<String> {
    let generated = volume["ephemeral"].is_object().then(|| format!("{}-{}", pod.name(), volume.text("name")));
    volume.at("persistentVolumeClaim.claimName").as_str().map(str::to_owned).or(generated)
}

pub async fn is_on_dead_node(case: &Case<'_>) -> bool {
    matches!(Host::of(case).await, Host::Down(..) | Host::Gone)
}

/// The kubelet's lock, unless it has been released already.
pub async fn examine(case: &Case<'_>) -> Vec<Blocker> {
    let pod = &case.object;
    if pod.grace_period().is_zero() {
        return Vec::new();
    }
    let (host, events) = tokio::join!(Host::of(case), case.events());
    let node = pod.text("spec.nodeName");
    let mut blocker = Blocker::new(Cause::Kubelet, pod.id(), format!("waits for the kubelet on node {node}"));
    let mut remedy = Remedy::new(Action::ForceDelete, pod);
    if !matches!(host, Host::Unscheduled) {
        remedy.costs(
            Risk::Leak,
            format!("This removes only the pod's record. Its containers may keep running on node {node}."),
        );
        remedy.leftovers.push(Leftover { what: "processes on node".into(), id: node.into() });
    }
    blocker.remedy = Some(remedy);
    blocker.note(Source::Metadata, WHY_IT_WAITS);
    let grace_left = case.until_age(pod.grace_period());
    match &host {
        Host::Unscheduled => {
            case.stuck_unless_young(&mut blocker, "it never had a node, so no kubelet will confirm its deletion")
        }
        Host::Gone => {
            blocker.cause = Cause::NodeGone;
            blocker.judge(
                Hold::Stuck,
                format!("node {node} no longer exists, so no kubelet can confirm that the pod has stopped"),
            );
            blocker.note(
                Source::Related,
                "Kubernetes normally clears such pods about a minute after their Node is deleted.",
            );
        }
        Host::Down(object, sign) => down(&mut blocker, object, sign),
        Host::Unreadable => {
            blocker.judge(Hold::Unknown, format!("the state of node {node} could not be read"));
            if grace_left.is_some() {
                blocker
                    .costs(Risk::Interrupt, "It is inside its grace period, and may be shutting down in good order.");
            }
            kubelet_warnings(case, events.as_deref().unwrap_or_default(), &mut blocker);
        }
        Host::Live(object) => live(case, object, events.as_deref().unwrap_or_default(), &mut blocker).await,
    }
    vec![blocker]
}

fn down(blocker: &mut Blocker, node: &Object, sign: &str) {
    let name = node.name();
    blocker.cause = Cause::NodeNotReady;
    blocker
        .judge(Hold::Stuck, format!("node {name} is NotReady, so its kubelet cannot confirm that the pod has stopped"));
    blocker.note(Source::Condition, quote(Source::Condition, "", sign).message);
    if is_out_of_service(node) {
        return blocker.note(
            Source::Related,
            "The node is marked out of service, so Kubernetes normally clears its pods within a minute.",
        );
    }
    let describe = Command::kubectl("describe", &node.id());
    blocker.advise(format!("Bring node {name} back, or restart its kubelet. The pod then goes by itself."), [describe]);
    blocker.advise(
        "If you are sure that the machine is switched off, mark it out of service. Kubernetes then clears all its pods and detaches their volumes:",
        [Command::kubectl("taint", &node.id()).args([format!("{OUT_OF_SERVICE}=nodeshutdown:NoExecute")])],
    );
}

async fn live(case: &Case<'_>, node: &Object, events: &[Object], blocker: &mut Blocker) {
    let (pod, name) = (&case.object, node.name());
    let grace = pod.grace_period();
    let hooked = pod.items("spec.containers").iter().filter(|container| !container.at("lifecycle.preStop").is_null());
    let hooked: Vec<&str> = hooked.map(|container| container.text("name")).collect();
    let decided_in = case.until_age(YOUNG.max(grace.saturating_add(WIND_DOWN)));

    if let (Some(grace_left), Some(left)) = (case.until_age(grace), decided_in) {
        blocker.cause = Cause::GracePeriod;
        blocker
            .judge(Hold::Progressing { left }, format!("it is shutting down on node {name}, inside its grace period"));
        blocker.note(
            Source::Metadata,
            format!("{} of its {} grace period are left. Then the kubelet kills it.", span(grace_left), span(grace)),
        );
        if !hooked.is_empty() {
            blocker.note(
                Source::Spec,
                format!("Container {} has a preStop hook, which runs first and can take all that time.", list(hooked)),
            );
        }
        kubelet_warnings(case, events, blocker);
        blocker.costs(Risk::Interrupt, "Its orderly shutdown is cut short.");
        return;
    }
    let is_failing = kubelet_warnings(case, events, blocker);
    if let (false, Some(left)) = (is_failing, decided_in) {
        return blocker.judge(
            Hold::Progressing { left },
            format!("its grace period has just ended, and node {name} is stopping it"),
        );
    }
    blocker.judge(
        Hold::Stuck,
        format!("node {name} is Ready, but its kubelet has not confirmed that the pod has stopped"),
    );
    let overdue = case.age().saturating_sub(grace);
    blocker.note(Source::Metadata, format!("Its grace period ended {} ago.", span(overdue)));
    if has_stopped(pod) {
        blocker.note(Source::Status, "Its containers have ended, so what is left is probably a volume or its network.");
    }
    for secret in missing_secrets(case).await {
        blocker.note(
            Source::Related,
            format!("It mounts Secret {secret}, which does not exist. Some kubelets never finish with such a pod."),
        );
    }
    let logs = format!(
        "Look at the kubelet's log on node {name} (journalctl -u kubelet), clear what it is stuck on, or restart the kubelet."
    );
    blocker.advise(logs, []);
}

/// Adds the kubelet's complaints. Returns whether it fails to stop the pod.
fn kubelet_warnings(case: &Case<'_>, events: &[Object], blocker: &mut Blocker) -> bool {
    let reasons = ["FailedPreStopHook", "FailedKillPod", "FailedMount", "FailedUnMount", "ExceededGracePeriod"];
    let warnings = events::newest(events, |event| reasons.contains(&event.text("reason")));
    blocker.evidence.extend(warnings.iter().map(|event| events::evidence(case, event, "The kubelet warned")));
    warnings.iter().any(|event| event.text("reason") == "FailedKillPod")
}

fn has_stopped(pod: &Object) -> bool {
    let statuses = pod.items("status.containerStatuses");
    !statuses.is_empty() && statuses.iter().all(|status| status.at("state.terminated").is_object())
}

async fn missing_secrets<'a>(case: &'a Case<'_>) -> Vec<&'a str> {
    let volumes = case.object.items("spec.volumes").iter().filter(|volume| !volume.is_true("secret.optional"));
    let checks = volumes.filter_map(|volume| volume.at("secret.secretName").as_str()).map(|name| async move {
        let id = ObjectRef::new(&ResourceType::of::<Secret>(), case.object.namespace(), name);
        let found = case
            .reader
            .get_metadata(&id)
            .await
            .inspect_err(|failure| case.failed("get", &id.ty, &id.namespace, failure));
        matches!(found, Ok(None)).then_some(name)
    });
    futures::future::join_all(checks).await.into_iter().flatten().collect()
}

/// Marks the steps that would let a replacement start while this pod may still be writing.
pub async fn guard(case: &Case<'_>, blockers: &mut [Blocker]) {
    let pod = &case.object;
    let host = Host::of(case).await;
    let node = pod.text("spec.nodeName");
    let kubelet_let_go = pod.grace_period().is_zero();
    if let (true, Host::Gone, Some(first)) = (kubelet_let_go, &host, blockers.first_mut()) {
        first.note(Source::Related, format!("Its node {node} no longer exists, and the pod is already past the kubelet's lock: forcing it again does nothing."));
    }
    let is_known_stopped = kubelet_let_go && (is_finished(pod) || (has_stopped(pod) && matches!(host, Host::Live(_))));
    let Some(stake) = state_at_stake(pod).filter(|_| !host.is_fenced() && !is_known_stopped) else { return };
    let price = format!(
        "It {stake} and may still be running on node {node}, so its replacement could be a second writer. The {OUT_OF_SERVICE} taint is the safe way, once the node is off."
    );
    // While the kubelet's lock holds, removing a finalizer does not release the pod.
    for blocker in blockers.iter_mut().filter(|blocker| kubelet_let_go || blocker.finalizer.is_none()) {
        blocker.costs(Risk::DataLoss, &price);
    }
}
