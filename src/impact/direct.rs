//! What it does to take an object of a certain kind away now, whichever of its locks is the last to go.

use k8s_openapi::api::core::v1::{
    ConfigMap, Namespace, PersistentVolume, PersistentVolumeClaim, Pod, Secret, ServiceAccount,
};
use k8s_openapi::api::storage::v1::VolumeAttachment;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;

use crate::inspect::nodes::host::{self, Host};
use crate::inspect::nodes::machine::{self, Machine};
use crate::inspect::related::contents::{self, CRD_FINALIZER, Contents, NAMESPACE_FINALIZER};
use crate::inspect::storage::{self, CLAIM_PROTECTION, VOLUME_PROTECTION, stores};
use crate::inspect::{Case, pods};
use crate::mask::mask_id;
use crate::model::{Action, Harm, HarmKind, Json, Leftover, OUT_OF_SERVICE, Object};
use crate::text::words::list;

pub async fn of(case: Case<'_>, action: &Action) -> Vec<Harm> {
    let (object, ty) = (case.object, &case.object.ty);
    // Deleting a live object only starts its deletion, with every safeguard still in place.
    let is_past = |guard: &str| {
        let guards = object.has_finalizer(guard) || object.texts("spec.finalizers").contains(&guard);
        object.is_deleting() && (!guards || action.finalizers().iter().any(|name| name == guard))
    };
    if ty.is::<Pod>() {
        pod(case, action).await
    } else if ty.is::<PersistentVolumeClaim>() && is_past(CLAIM_PROTECTION) {
        Vec::from_iter(claim(case).await)
    } else if ty.is::<PersistentVolume>() {
        volume(case, is_past(VOLUME_PROTECTION)).await
    } else if ty.is::<VolumeAttachment>() && !action.finalizers().is_empty() {
        vec![attachment(case).await]
    } else if ty.is::<Namespace>() && !object.is_deleting() {
        recreated_namespace(case).await
    } else if ty.is::<Namespace>() && is_past(NAMESPACE_FINALIZER) {
        Vec::from_iter(namespace(case).await)
    } else if ty.is::<CustomResourceDefinition>() && is_past(CRD_FINALIZER) {
        Vec::from_iter(definition(case).await)
    } else if ty.is::<APIService>() && !object.is_deleting() {
        let api = format!("{}/{}", object.text("spec.group"), object.text("spec.version"));
        let loss = "Anything that it stored for this namespace is not cleaned up.";
        vec![Harm::new(HarmKind::RemovesApi, format!("The API {api} leaves the whole cluster. {loss}"))]
    } else if ty.is::<Secret>() {
        let loss = "The backup leaves out the Secret's values, so it cannot bring them back.";
        vec![Harm::new(HarmKind::OmitsSecretValues, loss)]
    } else if ty.is_kind("kubevirt.io", "VirtualMachineInstance") && object.is_deleting() {
        Vec::from_iter(virtual_machine(case).await)
    } else if machine::may_be_one(ty) {
        of_machine(case).await
    } else {
        Vec::new()
    }
}

async fn pod(case: Case<'_>, action: &Action) -> Vec<Harm> {
    let (pod, node) = (case.object, case.object.text("spec.nodeName"));
    if !pod.is_deleting() {
        return vec![if pods::is_finished(pod) {
            Harm::new(HarmKind::DropsLog, "Nothing is running. The pod's log goes with it.")
        } else if case.is_terminating(pod.namespace()).await {
            return Vec::new();
        } else {
            Harm::new(HarmKind::StopsPod, "This stops a running pod that nobody asked to delete.")
        }];
    }
    let mut harms = Vec::new();
    if *action == Action::ForceDelete && !node.is_empty() {
        let sentence = format!("Only its record goes: its containers may keep running on node {node}.");
        let processes = Leftover::implied("processes on node", node);
        harms.push(Harm::new(HarmKind::LeavesProcesses, sentence).leaving(vec![processes]));
    }
    // While the kubelet's lock holds, removing a finalizer does not release the pod.
    let frees_its_name = *action == Action::ForceDelete || pods::is_past_the_kubelet(pod);
    if let Some(stake) = pods::state_at_stake(pod).filter(|_| frees_its_name)
        && may_be_running(case, pod).await
    {
        let mut sentence =
            format!("It {stake} and may still be running on node {node}, so its replacement could be a second writer.");
        if Host::of(&case, pod).await.can_be_fenced() {
            sentence += &format!(" The {OUT_OF_SERVICE} taint is the safe way, once the node is off.");
        }
        harms.push(Harm::new(HarmKind::SecondWriter, sentence));
    }
    harms
}

async fn may_be_running(case: Case<'_>, pod: &Object) -> bool {
    let host = Host::of(&case, pod).await;
    let has_stopped = pods::is_finished(pod) || (pods::has_stopped(pod) && matches!(host, Host::Live));
    !(host.is_fenced() || (pods::is_past_the_kubelet(pod) && has_stopped))
}

async fn virtual_machine(case: Case<'_>) -> Option<Harm> {
    let node = case.object.text("status.nodeName");
    if pods::is_finished(case.object) || Host::named(&case, node).await.is_fenced() {
        return None;
    }
    let sentence = format!("The virtual machine may still run on node {node}, so a new one could be a second writer.");
    Some(Harm::new(HarmKind::SecondWriter, sentence))
}

async fn claim(case: Case<'_>) -> Option<Harm> {
    let Ok(users) = storage::pods_using(&case, case.object).await else {
        return Some(Harm::new(HarmKind::Unread, "Its volume could be taken from under a running pod."));
    };
    let running: Vec<&Object> = users.iter().filter(|pod| !pods::is_finished(pod)).collect();
    let opening = "Its volume is given up while still in use by ";
    (!running.is_empty()).then(|| Harm::to(HarmKind::SecondWriter, opening, running, "."))
}

async fn volume(case: Case<'_>, is_unprotected: bool) -> Vec<Harm> {
    let volume = case.object;
    let mut harms = Vec::new();
    let is_bound = is_unprotected && volume.text("status.phase") == "Bound";
    if is_bound && !matches!(stores::user_of(&case, volume).await, Ok(None)) {
        let claim = storage::claim_id(volume).seen_from("");
        let sentence = format!("The claim loses its volume, perhaps while a pod is writing to it: {claim}.");
        harms.push(Harm::new(HarmKind::LosesVolume, sentence));
    }
    match storage::attachments_of(&case, volume).await {
        Ok(attachments) if attachments.is_empty() => {}
        Ok(attachments) => {
            let nodes = list(attachments.iter().map(|attachment| attachment.text("spec.nodeName")));
            let sentence = format!(
                "The disk may still be attached to node {nodes}, and cannot be detached once the volume is gone."
            );
            harms.push(Harm::new(HarmKind::SecondWriter, sentence));
        }
        Err(_) => harms.push(Harm::new(HarmKind::Unread, "The disk may still be attached to a node.")),
    }
    harms
}

/// Only a detach that is known to have happened makes releasing an attachment safe.
async fn attachment(case: Case<'_>) -> Harm {
    let (name, node) = (case.object.text("spec.source.persistentVolumeName"), case.object.text("spec.nodeName"));
    let volume = case.get(&storage::volume_id(name)).await.ok().flatten();
    let disk = mask_id(volume.as_ref().map(stores::handle).filter(|id| !id.is_empty()).unwrap_or(name));
    Harm::new(HarmKind::SecondWriter, format!("Check in the storage system that {disk} is detached from node {node}."))
        .leaving(vec![Leftover::implied(format!("attachment to node {node} of disk"), disk)])
}

async fn namespace(case: Case<'_>) -> Option<Harm> {
    let contents = Contents::of(&case, case.object).await;
    if !contents.scan.objects.is_empty() {
        let opening = "What is still inside is stranded in storage: ";
        return Some(Harm::to(HarmKind::Strands, opening, &contents.scan.objects, "."));
    }
    let unread = "Nothing proves that it is empty. Whatever could not be listed is stranded in storage, and returns \
        if the name is used again.";
    (!contents.is_proven_empty()).then(|| Harm::new(HarmKind::Unread, unread))
}

async fn definition(case: Case<'_>) -> Option<Harm> {
    const STRANDED: &str = "stranded in storage, and come back if the CRD is installed again";
    match contents::instances(&case, case.object).await.as_deref() {
        None => Some(Harm::new(HarmKind::Unread, format!("Any instances are {STRANDED}."))),
        Some([]) => None,
        Some(instances) => Some(Harm::to(HarmKind::Strands, format!("These are {STRANDED}: "), instances, ".")),
    }
}

/// The only live namespace that is ever deleted is one that this tool has made, for the sake of stranded objects.
async fn recreated_namespace(case: Case<'_>) -> Vec<Harm> {
    let scan = case.reader.contents(case.object.name()).await;
    let is_default = |object: &Object| {
        (object.ty.is::<ServiceAccount>() && object.name() == "default")
            || (object.ty.is::<ConfigMap>() && object.name() == "kube-root-ca.crt")
    };
    let standing: Vec<&Object> = scan.objects.iter().filter(|it| !it.is_deleting() && !is_default(it)).collect();
    let mut harms = Vec::new();
    if standing.iter().any(|object| object.ty.is::<PersistentVolumeClaim>()) {
        let sentence = "The claims among them can take their volumes with them.";
        harms.push(Harm::new(HarmKind::DeletesUnasked { are_claims: true }, sentence));
    }
    if !standing.is_empty() {
        let opening = "This also deletes what nobody has asked to delete: ";
        harms.insert(0, Harm::to(HarmKind::DeletesUnasked { are_claims: false }, opening, standing, "."));
    }
    if !case.is_complete(&scan, case.object.name()) {
        let unlisted = "This also deletes whatever could not be listed there.";
        harms.push(Harm::new(HarmKind::DeletesUnasked { are_claims: false }, unlisted));
        harms.push(Harm::new(HarmKind::Unread, "That may include claims."));
    }
    if scan.objects.iter().filter(|object| !object.meta.finalizers.is_empty()).count() > 1 {
        let held = "The namespace stays Terminating while a finalizer holds anything in it.";
        harms.push(Harm::new(HarmKind::Finishes, held));
    }
    harms
}

/// A missing Node counts as fenced, so Kubernetes starts the replacements of its pods at once.
pub async fn of_machine(case: Case<'_>) -> Vec<Harm> {
    let machine = match Machine::of(&case, case.object).await {
        Ok(Some(machine)) => machine,
        Ok(None) => return Vec::new(),
        Err(_) => {
            let unread = "Pods that still run on it, stateful ones included, would be replaced while they run.";
            return vec![Harm::new(HarmKind::Unread, unread)];
        }
    };
    let mut harms = Vec::new();
    if machine.undrained().next().is_some() {
        let opening = "These pods are removed without a drain, whatever their disruption budgets say: ";
        harms.push(Harm::to(HarmKind::SkipsDrain, opening, machine.undrained(), "."));
    }
    if !host::is_fenced(&machine.node) {
        harms.extend(second_writers(case, &machine).await);
    }
    harms
}

/// Of taking a machine to be off, which it may not be.
pub async fn second_writers(case: Case<'_>, machine: &Machine) -> Vec<Harm> {
    let mut harms = Vec::new();
    let writers: Vec<&Object> = machine.pods.iter().filter(|pod| pods::state_at_stake(pod).is_some()).collect();
    if !writers.is_empty() {
        let opening = "Replacements start while the machine may still run ";
        harms.push(Harm::to(HarmKind::SecondWriter, opening, writers, "."));
    }
    match storage::attachments_on(&case, &machine.node).await {
        Ok(all) => {
            let attached: Vec<&Object> = all.iter().filter(|it| it.is_true("status.attached")).collect();
            let opening = "Disks are taken from the machine while it may still write to them: ";
            harms.extend((!attached.is_empty()).then(|| Harm::to(HarmKind::SecondWriter, opening, attached, ".")));
        }
        Err(_) => harms.push(Harm::new(HarmKind::Unread, "Disks may still be attached to it.")),
    }
    harms
}
