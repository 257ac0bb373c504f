//! Expands a scene into a snapshot of plain objects. `docs/testing.md` lists the shorthand.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};

use crate::{each, text, types};

pub const HOME: &str = "shop";
const NOW: &str = "2026-01-01T03:00:00Z";

fn ago(duration: &str) -> Timestamp {
    NOW.parse::<Timestamp>().unwrap() - duration.parse::<SignedDuration>().unwrap()
}

/// Turns each `2m ago` into a time.
fn with_times(value: Value) -> Value {
    match value {
        Value::String(words) => {
            match words.strip_suffix(" ago").filter(|span| span.parse::<SignedDuration>().is_ok()) {
                Some(span) => json!(ago(span)),
                None => words.into(),
            }
        }
        Value::Array(items) => items.into_iter().map(with_times).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, inner)| (key, with_times(inner))).collect(),
        other => other,
    }
}

fn managed_fields(write: &Value) -> Value {
    let mut entry = json!({"manager": write["by"], "operation": "Update", "time": write["at"], "fieldsV1": {}});
    for name in each(&write["finalizers"]) {
        entry["fieldsV1"]["f:metadata"]["f:finalizers"][format!("v:{name}")] = json!({});
    }
    for field in each(&write["status"]) {
        entry["fieldsV1"]["f:status"][format!("f:{}", text(field))] = json!({});
    }
    entry
}

#[derive(Default)]
struct Cluster {
    types: Vec<Value>,
    objects: Vec<Value>,
    logs: Vec<Value>,
}

pub fn expand(scene: &Value) -> Value {
    let mut cluster = Cluster { types: types::built_in(), ..Cluster::default() };
    cluster.types.extend(each(&scene["types"]).cloned());
    for short in each(&scene["objects"]) {
        for number in 1..=short["copies"].as_u64().unwrap_or(1) {
            let copy = short.to_string().replace("$n", &number.to_string()).replace("$p", &(number - 1).to_string());
            cluster.add(serde_json::from_str(&copy).unwrap());
        }
    }
    let used = cluster.objects.iter().filter_map(|object| object["metadata"]["namespace"].as_str());
    for name in used.chain([HOME]).map(str::to_owned).collect::<Vec<_>>() {
        let is_there = cluster.objects.iter().any(|it| it["kind"] == "Namespace" && it["metadata"]["name"] == name);
        if !is_there && scene["missingNamespace"] != name {
            cluster.add(json!({"is": format!("Namespace {name}")}));
        }
    }
    let hidden = &scene["undiscovered"];
    cluster.types.retain(|ty| ty["kind"] != *hidden);
    cluster.objects.retain(|object| object["kind"] != *hidden);
    json!({
        "apiVersion": "unstick/v1", "kind": "Recording", "time": NOW, "minorVersion": scene["minorVersion"].as_u64().unwrap_or(34), "types": cluster.types, "objects": cluster.objects, "logs": cluster.logs,
        "failures": Vec::from_iter(each(&scene["failures"])), "denied": Vec::from_iter(each(&scene["denied"])),
        "failedGroups": Vec::from_iter(each(&scene["failedGroups"])),
    })
}

impl Cluster {
    /// From `Kind[.group] [NAMESPACE/]NAME`. A custom type is cluster-scoped if the name starts with `/`.
    fn identify(&mut self, words: &str) -> Value {
        let (kind, name) = words.split_once(' ').unwrap();
        let (namespace, name) = name.split_once('/').unwrap_or((HOME, name));
        let ty = match kind.split_once('.') {
            Some((kind, group)) => types::of(&format!("{group}/v1"), kind, !namespace.is_empty(), None),
            None => self.types.iter().find(|ty| ty["kind"] == kind).expect("a built-in kind").clone(),
        };
        if !self.types.contains(&ty) {
            self.types.insert(types::built_in().len(), ty.clone());
        }
        let place = if ty["namespaced"] == true && namespace != HOME { format!("{namespace}-") } else { String::new() };
        let uid = format!("{}-{place}{name}", text(&ty["kind"]).to_lowercase());
        let mut metadata = json!({"name": name, "uid": uid, "resourceVersion": "1", "creationTimestamp": ago("48h")});
        if ty["namespaced"] == true {
            metadata["namespace"] = namespace.into();
        }
        json!({"apiVersion": ty["apiVersion"], "kind": ty["kind"], "metadata": metadata})
    }

    fn add(&mut self, short: Value) {
        let Value::Object(mut short) = with_times(short) else { panic!("an object is a map") };
        let Some(identity) = short.remove("is") else { return self.objects.push(short.into()) };
        let mut object = self.identify(text(&identity));
        short.remove("copies");
        if !text(&identity).split(' ').next().unwrap().contains('.') {
            let usual = self.usual_fields(&object, &mut short);
            json_patch::merge(&mut object, &usual);
        }
        let grace = short.remove("grace").and_then(|it| it.as_i64());
        let grace = grace.unwrap_or(if object["kind"] == "Pod" { 30 } else { 0 });
        if let Some(age) = short.remove("deleted") {
            object["metadata"]["deletionTimestamp"] = json!(ago(text(&age)) + SignedDuration::from_secs(grace));
            object["metadata"]["deletionGracePeriodSeconds"] = grace.into();
        }
        for key in ["finalizers", "labels", "annotations"] {
            short.remove(key).into_iter().for_each(|value| object["metadata"][key] = value);
        }
        if let Some(owners) = short.remove("owners") {
            let references = each(&owners).enumerate().map(|(position, owner)| {
                let owner = self.identify(text(owner));
                json!({
                    "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"],
                    "uid": owner["metadata"]["uid"], "controller": position == 0, "blockOwnerDeletion": true,
                })
            });
            object["metadata"]["ownerReferences"] = references.collect();
        }
        if let Some(writes) = short.remove("writes") {
            object["metadata"]["managedFields"] = each(&writes).map(managed_fields).collect();
        }
        each(&short.remove("events").unwrap_or_default()).for_each(|event| self.add_event(&object, event));
        if let Some(log) = short.remove("log") {
            let (namespace, pod) = (&object["metadata"]["namespace"], &object["metadata"]["name"]);
            let container =
                short.get("spec").map_or("app", |spec| spec["containers"][0]["name"].as_str().unwrap_or("app"));
            self.logs.push(json!({"namespace": namespace, "pod": pod, "container": container, "text": log}));
        }
        json_patch::merge(&mut object, &short.into());
        self.objects.push(object);
    }

    /// What Kubernetes would have filled in, and the shorthand that is particular to a kind.
    fn usual_fields(&mut self, object: &Value, short: &mut Map<String, Value>) -> Value {
        let mut take = |key: &str| short.remove(key).unwrap_or_default();
        let name = text(&object["metadata"]["name"]);
        match text(&object["kind"]) {
            "Namespace" => json!({"spec": {"finalizers": ["kubernetes"]}}),
            "Pod" => {
                let mount = |claim: &Value| json!({"name": claim, "persistentVolumeClaim": {"claimName": claim}});
                let volumes: Vec<Value> = each(&take("claims")).map(mount).collect();
                let spec = json!({"nodeName": take("node"), "containers": [{"name": "app"}], "volumes": volumes});
                json!({"spec": spec, "status": {"phase": "Running"}})
            }
            "Node" => {
                let (status, reason) =
                    if take("ready") == false { ("Unknown", "NodeStatusUnknown") } else { ("True", "") };
                let ready =
                    json!({"type": "Ready", "status": status, "reason": reason, "lastTransitionTime": ago("50m")});
                let taint = json!([{"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}]);
                json!({"spec": {"taints": (take("outOfService") == true).then_some(taint)}, "status": {"conditions": [ready]}})
            }
            "Deployment" => {
                let replicas = take("replicas").as_u64().unwrap_or(1);
                let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": name}}});
                json!({"spec": spec, "status": {"readyReplicas": replicas}})
            }
            "PersistentVolumeClaim" => {
                let volume = Some(take("disk")).filter(Value::is_string).map(|policy| {
                    let claim = format!("{}/{name}", text(&object["metadata"]["namespace"]));
                    self.add(json!({"is": format!("PersistentVolume pv-{name}"), "policy": policy, "claim": claim}));
                    format!("pv-{name}")
                });
                json!({"metadata": {"finalizers": ["kubernetes.io/pvc-protection"]}, "spec": {"volumeName": volume}})
            }
            "PersistentVolume" => {
                let claim = take("claim")
                    .as_str()
                    .map(|claim| self.identify(&format!("PersistentVolumeClaim {claim}"))["metadata"].take());
                let phase = if claim.is_some() { "Bound" } else { "Released" };
                let disk = json!({"driver": "disk.test", "volumeHandle": format!("disk-of-{name}")});
                let spec = json!({"persistentVolumeReclaimPolicy": take("policy"), "csi": disk, "claimRef": claim});
                json!({"metadata": {"finalizers": ["kubernetes.io/pv-protection"]}, "spec": spec, "status": {"phase": phase}})
            }
            "CustomResourceDefinition" => {
                let (plural, group) = name.split_once('.').unwrap();
                let names = json!({"plural": plural, "kind": take("defines")});
                let versions = json!([{"name": "v1", "served": true, "storage": true}]);
                let established = json!({"conditions": [{"type": "Established", "status": "True"}]});
                json!({"spec": {"group": group, "names": names, "scope": "Namespaced", "versions": versions}, "status": established})
            }
            _ => json!({}),
        }
    }

    fn add_event(&mut self, about: &Value, short: &Value) {
        let metadata = &about["metadata"];
        let place = metadata["namespace"].as_str().unwrap_or("default");
        let mut event = self.identify(&format!("Event {place}/event-{}", self.objects.len()));
        let fields = json!({
            "involvedObject": {"kind": about["kind"], "name": metadata["name"], "uid": metadata["uid"]},
            "type": short["type"].as_str().unwrap_or("Warning"), "reason": short["reason"], "message": short["message"],
            "count": short["count"], "lastTimestamp": short["at"], "source": {"component": short["from"]},
        });
        json_patch::merge(&mut event, &fields);
        self.objects.push(event);
    }
}
