//! A measure in words, as commands for a person, and as JSON.

use std::path::Path;

use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Value, json};

use super::copies::{REBUILD_FILE, pod_of};
use super::writes::{RETAIN, operations, releases, set};
use crate::model::{
    Act, Advice, Command, Json, Measure, Object, ObjectRef, Rescue, ResourceType, Status, Word, group_by,
};
use crate::plan::request::{commands_for, test};

const WAIT: &str = "--timeout=120s";

/// `subject` names the objects.
pub fn describe(act: &Act, subject: &str) -> String {
    match act {
        Act::Retain { .. } => format!("Set {subject} to {RETAIN}, so that the data is safe"),
        Act::Detach { .. } => format!("Detach {subject} from the owner that is being deleted"),
        Act::Orphan => format!("Have Kubernetes detach whatever else {subject} owns"),
        Act::Save => format!("Save copies of {subject} and all that goes with it"),
        Act::Release => format!("Let the old {subject} go, by removing its finalizers"),
        Act::Reserve { .. } => format!("Reserve {subject} for the new claim"),
        Act::Recreate { .. } => format!("Create {subject} again"),
        Act::AwaitBinding => format!("Wait until {subject} and its claim are Bound"),
        Act::AwaitCalm { .. } => format!("Check that nothing more is deleted in {subject}"),
        Act::Refill => format!("Start the pods that {subject} could not make meanwhile"),
        Act::RestorePolicy { policy } => format!("Set {subject} back to {policy}"),
    }
}

pub fn measure_commands(rescue: &Rescue, Measure { act, object: id, .. }: &Measure) -> Vec<Command> {
    let wait = |id: &ObjectRef, phase: &str| {
        Command::kubectl("wait", id).args([&format!("--for=jsonpath={{.status.phase}}={phase}"), WAIT])
    };
    // A volume that was made again has another UID.
    let object = rescue.read(id).or_else(|| rescue.objects.iter().find(|it| it.id().path() == id.path()));
    match (act, object) {
        (Act::Recreate { body }, _) => vec![create(body)],
        (Act::AwaitCalm { .. }, _) => vec![wait(id, "Active")],
        (Act::Refill, Some(set)) => vec![match set.owner_of_kind("apps", "Deployment") {
            Some(owner) => {
                Command::new(["kubectl", "rollout", "restart", "deployment", &owner.name]).within(set.namespace())
            }
            None => create(&pod_of(set)),
        }],
        (Act::Save, _) => save(rescue),
        (Act::Orphan, _) => vec![Command::kubectl("delete", id).args(["--cascade=orphan", "--wait=false"])],
        (Act::Release, Some(old)) if old.uid() == id.uid => {
            releases(old).iter().flat_map(|action| commands_for(action, old)).collect()
        }
        (Act::Release, _) => Vec::new(),
        (Act::AwaitBinding, _) => claim_of(rescue, object).iter().chain([id]).map(|it| wait(it, "Bound")).collect(),
        (_, None) if !matches!(act, Act::RestorePolicy { .. }) => Vec::new(),
        (_, object) => {
            let stand_in = Object::from_meta(&id.ty, Default::default());
            let pin = act.is_protective().then(|| test("/metadata/uid", &id.uid));
            let operations = pin.into_iter().chain(operations(act, object.unwrap_or(&stand_in)));
            vec![Command::kubectl("patch", id).json_patch(operations.collect())]
        }
    }
}

fn claim_of(rescue: &Rescue, volume: Option<&Object>) -> Option<ObjectRef> {
    let planned = rescue.measures.iter().find_map(|it| match &it.act {
        Act::Recreate { body } => body.at("spec").get("claimRef"),
        _ => None,
    });
    let reference = volume.map(|it| it.at("spec.claimRef")).or(planned)?;
    Some(ObjectRef::new(
        &ResourceType::of::<PersistentVolumeClaim>(),
        reference.text("namespace"),
        reference.text("name"),
    ))
}

/// No way to feed text to a program is the same in every shell, so kubectl turns a blank object into this one.
fn create(body: &Value) -> Command {
    let fields = body.as_object().into_iter().flatten();
    Command::new(["kubectl", "create", "namespace", "blank", "--dry-run=client", "-o", "json"])
        .within("")
        .word(Word::Pipe)
        .args(["kubectl", "patch", "--local", "-f", "-", "-o", "json"])
        .json_patch(fields.map(|(key, value)| set(&format!("/{key}"), value.clone())).collect())
        .word(Word::Pipe)
        .args(["kubectl", "create", "-f", "-"])
        .within("")
}

/// Their output is the copy.
fn save(rescue: &Rescue) -> Vec<Command> {
    let by_place = group_by(&rescue.objects, |it| it.namespace());
    let command = |here: &Vec<&Object>| {
        let start = Command::new(["kubectl", "get"]);
        let listed = match rescue.target.ty.is::<Namespace>() && here[0].ty.namespaced {
            true => start.args([Vec::from_iter(
                group_by(here, |it| it.ty.qualified()).iter().map(|it| it[0].ty.kubectl_name()),
            )
            .join(",")]),
            false => start.args(here.iter().map(|it| format!("{}/{}", it.ty.kubectl_name(), it.name()))),
        };
        listed.within(here[0].namespace()).args(["--ignore-not-found", "-o", "yaml"])
    };
    by_place.iter().map(command).collect()
}

/// How to rebuild from the copies, for a rescue that cannot bring its object back.
pub fn way_back(rescue: &Rescue) -> Option<Advice> {
    let folder = rescue.saved_in.as_ref().filter(|_| !rescue.revives() || !rescue.is_finished())?;
    let target = &rescue.target;
    if rescue.obstacle.is_some() && target.ty.namespaced {
        return None;
    }
    let is_back = rescue.measures.iter().any(|it| matches!(it.act, Act::Recreate { .. }) && it.is_over());
    if is_back
        && !rescue.measures.iter().any(|it| matches!(it.act, Act::AwaitCalm { .. }) && it.status == Status::Failed)
    {
        return None;
    }
    let claims =
        rescue.objects.iter().filter(|it| it.ty.is::<PersistentVolume>() && it.at("spec.claimRef").is_object());
    let reserve = claims.filter(|_| target.ty.is::<Namespace>()).map(|volume| {
        let act = Act::Reserve { claim: volume.text("spec.claimRef.uid").into() };
        // In a namespace that is back, some claims may have survived, and must keep their volumes.
        let is_free = is_back.then(|| test("/status/phase", "Released"));
        Command::kubectl("patch", &volume.id())
            .json_patch(is_free.into_iter().chain(operations(&act, volume)).collect())
    });
    let wait = Command::kubectl("wait", target).args(["--for=delete", "--timeout=1h"]);
    let create =
        Command::new(["kubectl", "create", "-f", &Path::new(folder).join(REBUILD_FILE).to_string_lossy()]).within("");
    let twice = if target.ty.is::<CustomResourceDefinition>() {
        " Run the last one twice: the instances need their type."
    } else {
        ""
    };
    let when = if is_back { "what has been deleted" } else { "once the deletion is over" };
    let summary = format!("To rebuild {when}, read {REBUILD_FILE}, and then run these.{twice}");
    Some(Advice::new(summary, (!is_back).then_some(wait).into_iter().chain(reserve).chain([create])))
}

/// In the form of any other step.
pub fn measure_json(measure: &Measure) -> Value {
    json!({
        "action": <&str>::from(&measure.act),
        "object": measure.object,
        "summary": describe(&measure.act, &measure.object.to_string()),
        "finalizers": [], "risks": [], "price": [], "harms": [], "leftovers": [],
        "status": measure.status,
        "reason": measure.reason,
    })
}
