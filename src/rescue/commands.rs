//! A step in words, and as commands for a person. No command has an object's body, which can hold credentials: the
//! old object is saved to a file, and kubectl makes the new one from that.

use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim};
use serde_json::{Value, json};

use super::bodies::{SHARED_WITH_CLAIM, pod_of};
use super::plan::{Act, Rescue, RescueStep};
use super::writes::{operations, releases, set};
use crate::history::file_name;
use crate::inspect::storage;
use crate::inspect::storage::stores::RETAIN;
use crate::model::{Command, Json, Object, ObjectRef, Word, group_by};
use crate::release::plan::{commands_for, remove, test};

const WAIT: &str = "--timeout=120s";

/// `subject` names the objects.
pub fn describe(act: &Act, subject: &str) -> String {
    match act {
        Act::Retain { .. } => format!("Set {subject} to {RETAIN}"),
        Act::Detach { .. } => format!("Detach {subject} from the owner that is being deleted"),
        Act::Orphan => format!("Have Kubernetes detach whatever else {subject} owns"),
        Act::Save => format!("Save copies of {subject} and all that goes with it"),
        Act::Release => format!("Let {subject} go, by removing the finalizers"),
        Act::Reserve { .. } => format!("Reserve {subject} for the new claim"),
        Act::Recreate { .. } => format!("Create {subject} again"),
        Act::AwaitBinding => format!("Wait until {subject} and its claim are Bound"),
        Act::AwaitCalm { .. } => format!("Check that nothing more is deleted in {subject}"),
        Act::Refill => format!("Start the pods that {subject} could not make meanwhile"),
    }
}

pub fn commands(rescue: &Rescue, RescueStep { act, object: id, .. }: &RescueStep) -> Vec<Command> {
    let wait = |id: &ObjectRef, phase: &str| {
        Command::kubectl("wait", id).args([&format!("--for=jsonpath={{.status.phase}}={phase}"), WAIT])
    };
    let get = |id: &ObjectRef| Command::kubectl("get", id).args(["-o", "json"]);
    let old_file = format!("old_{}", file_name(id));
    match (act, rescue.read(id)) {
        (Act::Recreate { body }, Some(old)) => vec![create(Command::default(), &old_file, changes(old, body))],
        // The old object went in an earlier run, and only this tool has what it was.
        (Act::Recreate { .. }, None) if rescue.is_resumed => Vec::new(),
        (Act::Recreate { .. }, None) if id.ty.is::<Namespace>() => vec![Command::kubectl("create", id)],
        (Act::Recreate { body }, None) => {
            let volume = rescue
                .objects
                .iter()
                .filter(|it| it.id().has_name_of(&storage::volume_id(body.text("spec.volumeName"))));
            volume.map(|it| create(get(&it.id()).word(Word::Pipe), "-", volume_to_claim(it, body))).collect()
        }
        (Act::AwaitCalm { .. }, _) => vec![wait(id, "Active")],
        (Act::AwaitBinding, volume) => {
            volume.map(storage::claim_id).iter().chain([id]).map(|it| wait(it, "Bound")).collect()
        }
        (Act::Refill, Some(set)) => vec![match set.owner_of_kind("apps", "Deployment") {
            Some(owner) => {
                Command::new(["kubectl", "rollout", "restart", "deployment", &owner.name]).within(set.namespace())
            }
            None => create(get(id).word(Word::Pipe), "-", set_to_pod(set)),
        }],
        (Act::Save, _) => save(rescue),
        (Act::Orphan, _) => vec![Command::kubectl("delete", id).args(["--cascade=orphan", "--wait=false"])],
        (Act::Release, Some(old)) => {
            let releases = releases(old).into_iter().flat_map(|action| commands_for(&action, old));
            [get(id).word(Word::Redirect).args([old_file])].into_iter().chain(releases).collect()
        }
        (_, Some(object)) => {
            let pin = act.is_protective().then(|| test("/metadata/uid", &id.uid));
            vec![Command::kubectl("patch", id).json_patch(pin.into_iter().chain(operations(act, object)).collect())]
        }
        (_, None) => Vec::new(),
    }
}

fn create(start: Command, file: &str, operations: Vec<Value>) -> Command {
    let patch = start.args(["kubectl", "patch", "--local", "-f", file, "-o", "json"]).json_patch(operations);
    patch.word(Word::Pipe).args(["kubectl", "create", "-f", "-"]).within("")
}

fn shift(from: &str, path: &str) -> Value {
    json!({"op": "move", "from": from, "path": path})
}

/// What turns the old object into its successor. The server drops the status and the marks of the deletion.
fn changes(old: &Object, new: &Value) -> Vec<Value> {
    let dropped = old.annotations().filter(|(key, _)| new["metadata"]["annotations"][key].is_null());
    let dropped = dropped.map(|(key, _)| remove(format!("/metadata/annotations/{}", key.replace('/', "~1"))));
    let lists =
        ["finalizers", "ownerReferences"].map(|name| set(&format!("/metadata/{name}"), new["metadata"].items(name)));
    let fields = ["persistentVolumeReclaimPolicy", "claimRef"].into_iter().filter(|_| old.ty.is::<PersistentVolume>());
    let fields = fields.filter(|name| new["spec"][name] != old.at("spec")[name]);
    dropped.chain(lists).chain(fields.map(|name| set(&format!("/spec/{name}"), new["spec"][name].clone()))).collect()
}

fn volume_to_claim(volume: &Object, claim: &Value) -> Vec<Value> {
    let start = [
        set("/kind", <PersistentVolumeClaim as k8s_openapi::Resource>::KIND),
        set("/metadata", claim["metadata"].clone()),
        shift("/spec", "/status"),
        set("/spec", json!({"volumeName": volume.name(), "storageClassName": "", "resources": {}})),
        shift("/status/capacity", "/spec/resources/requests"),
    ];
    let shared = SHARED_WITH_CLAIM.iter().filter(|name| !volume.at("spec")[name].is_null());
    let shared = shared.map(|name| shift(&format!("/status/{name}"), &format!("/spec/{name}")));
    start.into_iter().chain(shared).chain([remove("/status".into())]).collect()
}

fn set_to_pod(owner: &Object) -> Vec<Value> {
    let start = [
        set("/apiVersion", "v1"),
        set("/kind", "Pod"),
        set("/status", json!({})),
        shift("/spec/template/metadata", "/metadata"),
        shift("/spec/template/spec", "/spec"),
    ];
    let pod = pod_of(owner);
    let own = ["generateName", "namespace", "ownerReferences"]
        .map(|name| set(&format!("/metadata/{name}"), pod["metadata"][name].clone()));
    start.into_iter().chain(own).collect()
}

fn save(rescue: &Rescue) -> Vec<Command> {
    let by_place = group_by(&rescue.objects, |it| it.namespace());
    let command = |here: &Vec<&Object>| {
        let start = Command::new(["kubectl", "get"]);
        let listed = match rescue.target.ty.is::<Namespace>() && here[0].namespace() == rescue.target.name {
            true => start.args([Vec::from_iter(
                group_by(here, |it| it.ty.qualified()).iter().map(|it| it[0].ty.kubectl_name()),
            )
            .join(",")]),
            false => start.args(here.iter().map(|it| format!("{}/{}", it.ty.kubectl_name(), it.name()))),
        };
        let file = format!("copies_{}", file_name(&here[0].id()));
        listed.within(here[0].namespace()).args(["--ignore-not-found", "-o", "json"]).word(Word::Redirect).args([file])
    };
    by_place.iter().map(command).collect()
}

/// In the form of any other step.
pub fn step_json(step: &RescueStep) -> Value {
    json!({
        "action": step.act.name(),
        "object": step.object,
        "summary": describe(&step.act, &step.object.to_string()),
        "finalizers": [], "risks": [], "price": [], "harms": [], "leftovers": [],
        "status": step.status,
        "reason": step.reason,
    })
}
