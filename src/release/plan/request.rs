//! Derives both the request that is sent and the command that is printed from one step, so that they cannot drift.

use std::collections::HashMap;

use http::Method;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::ReplicationController;
use serde_json::{Value, json};

use super::step::Step;
use crate::model::{
    Action, Advice, Command, Json, OUT_OF_SERVICE, Object, ObjectRef, RECREATED_ANNOTATION, RESTARTED_AT, Word, Write,
    restarted_at,
};

const SHUTDOWN: &str = "nodeshutdown";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pin {
    /// To this very state of the object.
    Version,
    /// To its UID and the entries that are removed, so that a busy controller cannot starve the write.
    Identity,
}

pub fn request(action: &Action, object: &Object, pin: Pin) -> Write {
    let path = object.id().path();
    // Any change to a node may be its return.
    let version = Some(&object.meta.resource_version).filter(|_| pin == Pin::Version || *action == Action::Fence);
    match action {
        Action::Delete | Action::ForceDelete | Action::DropWebhooks => {
            // No propagation policy, which leaves the one that the first delete chose.
            let mut body = json!({"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": object.uid(), "resourceVersion": version}});
            // Without one, these two kinds would fall back on their old default, and orphan their pods.
            let orphans_by_default = object.ty.is::<Job>() || object.ty.is::<ReplicationController>();
            if orphans_by_default && !["orphan", "foregroundDeletion"].iter().any(|name| object.has_finalizer(name)) {
                body["propagationPolicy"] = "Background".into();
            }
            if *action == Action::ForceDelete {
                body["gracePeriodSeconds"] = 0.into();
            }
            Write { object: object.id(), method: Method::DELETE, path, body }
        }
        Action::CreateNamespace => {
            Write { object: object.id(), method: Method::POST, path: object.ty.path(""), body: (*object.body).clone() }
        }
        // This subresource replaces the metadata too, so the whole object goes back, always with its version.
        Action::Finalize(_) => Write {
            object: object.id(),
            method: Method::PUT,
            path: format!("{path}/finalize"),
            body: patched(action, object),
        },
        Action::RemoveFinalizers(_)
        | Action::Exempt { .. }
        | Action::Restore { .. }
        | Action::Start
        | Action::Restart { .. }
        | Action::Fence => {
            let mut operations = operations(action, object);
            // A stale version that is written gives a clean 409, where a failed test gives a nameless 422.
            operations.extend(
                version.map(|version| json!({"op": "replace", "path": "/metadata/resourceVersion", "value": version})),
            );
            Write { object: object.id(), method: Method::PATCH, path, body: operations.into() }
        }
    }
}

/// Whether the object already is as the action would leave it.
pub fn is_achieved(action: &Action, object: &Object) -> bool {
    match action {
        Action::RemoveFinalizers(_) | Action::Finalize(_) | Action::Restore { .. } => {
            operations(action, object).len() == 1
        }
        Action::Exempt { condition, .. } => !is_achieved(&Action::Restore { condition: condition.clone() }, object),
        Action::ForceDelete => {
            object.is_deleting() && object.grace_period().is_zero() && !object.meta.finalizers.is_empty()
        }
        Action::Delete => {
            let is_held = !(object.meta.finalizers.is_empty()
                && object.grace_period().is_zero()
                && object.items("spec.finalizers").is_empty());
            object.is_deleting() && is_held
        }
        Action::CreateNamespace => object.annotation(RECREATED_ANNOTATION).is_some(),
        Action::Start => object.number("spec.replicas") != Some(0),
        Action::Restart { was } => restarted_at(&object.body) != was,
        Action::Fence => object.items("spec.taints").iter().any(|taint| taint.text("key") == OUT_OF_SERVICE),
        Action::DropWebhooks => object.is_deleting(),
    }
}

/// How to take a repair back.
pub fn undo(action: &Action, object: &ObjectRef) -> Option<Advice> {
    Some(match action {
        Action::Start => Advice::new("To stop it again:", [Command::kubectl("scale", object).args(["--replicas=0"])]),
        Action::Fence => Advice::new(
            format!("Take the taint off {object} when its machine is back, or it will run no pods:"),
            [Command::kubectl("taint", object).args([format!("{OUT_OF_SERVICE}:NoExecute-")])],
        ),
        Action::DropWebhooks => Advice::new("To bring it back, give its saved copy to kubectl create -f.", []),
        _ => return None,
    })
}

/// The commands for each step, to be run in order: later ones allow for what earlier ones change.
pub fn commands<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Vec<Command>> {
    let mut changed: HashMap<(&str, &str, &str), (&Action, Object)> = HashMap::new();
    let for_step = |step: &'a Step| {
        // A namespace that is yet to be recreated has only its name.
        let state = (step.object().name(), step.object().uid(), step.object().meta.resource_version.as_str());
        let object = match changed.remove(&state) {
            Some((action, before)) if action != step.action() => {
                Object::parse(&before.ty, patched(action, &before)).unwrap_or(before)
            }
            _ => step.object().clone(),
        };
        let commands = commands_for(step.action(), &object);
        changed.insert(state, (step.action(), object));
        commands
    };
    steps.into_iter().map(for_step).collect()
}

pub fn commands_for(action: &Action, object: &Object) -> Vec<Command> {
    let id = object.id();
    let patch = || Command::kubectl("patch", &id).json_patch(operations(action, object));
    match action {
        Action::RemoveFinalizers(_) | Action::Exempt { .. } | Action::Restore { .. } => vec![patch()],
        Action::Finalize(_) => {
            let edit = patch().args(["--dry-run=client", "-o", "json"]).word(Word::Pipe);
            vec![edit.args(["kubectl", "replace", "--raw", &format!("{}/finalize", id.path()), "-f", "-"]).within("")]
        }
        Action::Start => vec![Command::kubectl("scale", &id).args(["--current-replicas=0", "--replicas=1"])],
        Action::Restart { .. } => vec![Command::kubectl("rollout restart", &id)],
        Action::Fence => vec![Command::kubectl("taint", &id).args([format!("{OUT_OF_SERVICE}={SHUTDOWN}:NoExecute")])],
        Action::DropWebhooks => vec![Command::kubectl("delete", &id)],
        Action::Delete | Action::ForceDelete => {
            // kubectl sends a policy of its own, which would drop these two finalizers.
            let policies = [("orphan", "--cascade=orphan"), ("foregroundDeletion", "--cascade=foreground")];
            let cascade =
                policies.into_iter().find(|(finalizer, _)| object.has_finalizer(finalizer)).map(|(_, flag)| flag);
            let force = if *action == Action::ForceDelete { &["--grace-period=0", "--force"][..] } else { &[] };
            vec![Command::kubectl("delete", &id).args(force).args(cascade).args(["--wait=false"])]
        }
        Action::CreateNamespace => vec![
            Command::kubectl("create", &id),
            Command::kubectl("annotate", &id).args([format!("{RECREATED_ANNOTATION}=true")]),
        ],
    }
}

pub fn test(path: impl Into<String>, value: &str) -> Value {
    json!({"op": "test", "path": path.into(), "value": value})
}

pub fn remove(path: String) -> Value {
    json!({"op": "remove", "path": path})
}

/// The first operation pins the UID. Entries are removed from the end, so that the other positions hold.
fn operations(action: &Action, object: &Object) -> Vec<Value> {
    let mut operations = vec![test("/metadata/uid", object.uid())];
    let webhooks = object.items("webhooks").iter().enumerate();
    match action {
        Action::RemoveFinalizers(names) | Action::Finalize(names) => {
            let parent = if matches!(action, Action::Finalize(_)) { "spec" } else { "metadata" };
            let present = object.texts(&format!("{parent}.finalizers")).into_iter().enumerate().rev();
            for (position, name) in present.filter(|(_, name)| names.iter().any(|wanted| wanted == name)) {
                let path = format!("/{parent}/finalizers/{position}");
                operations.extend([test(&path, name), remove(path)]);
            }
        }
        Action::Exempt { condition, webhooks: names, uids } => {
            let entry = json!({"name": condition, "expression": exemption(uids)});
            for (position, webhook) in
                webhooks.filter(|(_, webhook)| names.iter().any(|name| name == webhook.text("name")))
            {
                let list = format!("/webhooks/{position}/matchConditions");
                let (path, value) = if webhook.items("matchConditions").is_empty() {
                    (list, json!([entry]))
                } else {
                    (format!("{list}/-"), entry.clone())
                };
                operations.extend([
                    test(format!("/webhooks/{position}/name"), webhook.text("name")),
                    json!({"op": "add", "path": path, "value": value}),
                ]);
            }
        }
        Action::Restore { condition } => {
            for (position, webhook) in webhooks {
                if let Some(index) =
                    webhook.items("matchConditions").iter().position(|entry| entry.text("name") == condition)
                {
                    let path = format!("/webhooks/{position}/matchConditions/{index}");
                    operations.extend([test(format!("{path}/name"), condition), remove(path)]);
                }
            }
        }
        Action::Start => operations.extend([
            json!({"op": "test", "path": "/spec/replicas", "value": 0}),
            json!({"op": "replace", "path": "/spec/replicas", "value": 1}),
        ]),
        Action::Restart { .. } => {
            let (path, now) = ("/spec/template/metadata/annotations", format!("{:.0}", jiff::Timestamp::now()));
            operations.push(match object.at("spec.template.metadata.annotations").is_object() {
                true => {
                    json!({"op": "add", "path": format!("{path}/{}", RESTARTED_AT.replace('/', "~1")), "value": now})
                }
                false => json!({"op": "add", "path": path, "value": {RESTARTED_AT: now}}),
            });
        }
        Action::Fence => {
            let taint = json!({"key": OUT_OF_SERVICE, "value": SHUTDOWN, "effect": "NoExecute"});
            operations.push(match object.items("spec.taints") {
                [] => json!({"op": "add", "path": "/spec/taints", "value": [taint]}),
                _ => json!({"op": "add", "path": "/spec/taints/-", "value": taint}),
            });
        }
        Action::Delete | Action::ForceDelete | Action::CreateNamespace | Action::DropWebhooks => {}
    }
    operations
}

/// True for every request but those about these objects. An error in it would reject them all, hence the guards.
/// It avoids `!`, which interactive shells expand.
fn exemption(uids: &[String]) -> String {
    let quoted: Vec<String> =
        uids.iter().map(|uid| format!("'{}'", uid.replace('\\', "\\\\").replace('\'', "\\'"))).collect();
    format!(
        "oldObject == null || has(oldObject.metadata.uid) == false || (oldObject.metadata.uid in [{}]) == false",
        quoted.join(", ")
    )
}

/// The object's JSON after the action's patch.
fn patched(action: &Action, object: &Object) -> Value {
    let mut body = (*object.body).clone();
    if let Ok(patch) = serde_json::from_value::<json_patch::Patch>(operations(action, object).into()) {
        // The operations were derived from this very body, and a failure leaves it unchanged.
        let _ = json_patch::patch(&mut body, &patch);
    }
    body
}
