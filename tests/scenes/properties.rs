//! Changes each scene in ways that must not matter.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::scene::{Scene, chosen, name_of};
use crate::shorthand::HOME;
use crate::{each, text};

const SEED: u64 = 1;
/// In all planted text, and in no scene.
const MARK: &str = "quagga";

/// `check` returns a complaint for each run that breaks the property.
fn holds(property: &str, check: fn(&Scene, &mut Rng) -> Vec<String>) {
    let mut violations = Vec::new();
    for path in chosen() {
        let scene = Scene::load(&path);
        let complaints = check(&scene, &mut Rng::with_seed(name_of(&path).bytes().map(u64::from).sum::<u64>() + SEED));
        violations.extend(complaints.iter().map(|it| format!("{property} {}: {it}", name_of(&path))));
    }
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

fn reports(scene: &Scene) -> Vec<Value> {
    scene.runs().map(|(line, _)| scene.report(line)).collect()
}

/// Runs the scene as it is and on `changed`. `judge` says what is wrong with the second report.
fn compare(scene: &Scene, changed: &Value, judge: impl Fn(&Value, &Value) -> Option<String>) -> Vec<String> {
    if *changed == scene.snapshot() {
        return Vec::new();
    }
    let before = reports(scene);
    scene.replace_snapshot(changed);
    let complaint = |((line, _), before): ((&String, &Value), Value)| {
        let after = scene.report(line);
        assert_eq!(before.is_null(), after.is_null(), "{line} cannot read the changed scene");
        judge(&before, &after).map(|why| format!("{line}: {why}"))
    };
    scene.runs().zip(before).filter_map(complaint).collect()
}

fn steps(report: &Value) -> impl Iterator<Item = &Value> {
    each(&report["items"]).flat_map(|item| each(&item["steps"]))
}

fn risks(report: &Value) -> BTreeSet<&str> {
    steps(report).flat_map(|step| each(&step["risks"])).map(text).collect()
}

/// A plan without steps needs no risk.
fn lost_risks(before: &Value, after: &Value) -> Option<String> {
    let lost = &risks(before) - &risks(after);
    (steps(after).next().is_some() && !lost.is_empty()).then(|| format!("no longer costs {lost:?}"))
}

fn is_deleting(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

fn objects(snapshot: &mut Value) -> &mut Vec<Value> {
    snapshot["objects"].as_array_mut().unwrap()
}

fn deleting(snapshot: &Value) -> Vec<Value> {
    each(&snapshot["objects"]).filter(|it| is_deleting(it)).cloned().collect()
}

fn warning(snapshot: &Value, about: &Value, from: &str, message: &str) -> Value {
    let metadata = &about["metadata"];
    let (name, namespace) = (format!("planted-{}", text(&metadata["uid"])), metadata["namespace"].as_str());
    json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": name, "uid": name, "namespace": namespace.unwrap_or("default")},
        "involvedObject": {"kind": about["kind"], "name": metadata["name"], "uid": metadata["uid"]},
        "type": "Warning", "reason": "Failed", "message": message, "lastTimestamp": snapshot["time"], "source": {"component": from},
    })
}

fn log(snapshot: &mut Value, line: &str) {
    let line = format!("{} {line}\n", text(&snapshot["time"]));
    // The last line of a container that crashed is why it did, whatever it is about.
    let crashed = each(&snapshot["objects"]).filter(|it| it["status"].to_string().contains("CrashLoopBackOff"));
    let crashed = Vec::from_iter(crashed.map(|it| it["metadata"]["name"].clone()));
    for log in snapshot["logs"].as_array_mut().into_iter().flatten().filter(|it| !crashed.contains(&it["pod"])) {
        log["text"] = format!("{}\n{line}", text(&log["text"]).trim_end()).into();
    }
}

/// In every string but those that name a type or a finalizer.
fn replace(value: &mut Value, change: &dyn Fn(&str) -> String) {
    match value {
        Value::String(words) => *words = change(words),
        Value::Array(items) => items.iter_mut().for_each(|it| replace(it, change)),
        Value::Object(fields) => {
            let is_fixed = |key: &str, value: &Value| {
                ["types", "apiVersion", "kind", "finalizers"].contains(&key)
                    || (key == "resources" && value[0].is_string())
            };
            fields.iter_mut().filter(|(key, it)| !is_fixed(key, it)).for_each(|(_, it)| replace(it, change));
        }
        _ => {}
    }
}

#[test]
fn renaming_an_object_or_a_namespace_changes_no_verdict_and_no_risk() {
    holds("renaming", |scene, random| {
        // A recording's answers are filed under the old names, and a manifest is not part of the snapshot.
        if scene.file["recording"].is_string() || scene.file["files"].is_object() {
            return Vec::new();
        }
        let mut snapshot = scene.snapshot();
        let going = deleting(&snapshot);
        // Such a name is part of a type or a finalizer, or has a meaning to Kubernetes.
        let finalizers = Value::from_iter(going.iter().map(|it| it["metadata"]["finalizers"].clone()));
        let fixed = format!("{} {finalizers} default", snapshot["types"]).to_lowercase();
        let names = going.iter().map(|it| text(&it["metadata"]["name"])).chain([HOME]);
        let free = BTreeSet::from_iter(names.filter(|it| !it.contains('.') && !fixed.contains(it)));
        let pattern = Regex::new(&format!(r"\b({})\b", Vec::from_iter(free).join("|"))).unwrap();
        let words = [["error", "failed", "forbidden"], ["waiting", "protected", "paused"]];
        let suffix = words.map(|some| random.choice(some).unwrap()).join("-");
        // The old name stays in front, so that names which are made from it still are.
        let rename = |words: &str| pattern.replace_all(words, format!("${{1}}-{suffix}")).into_owned();
        replace(&mut snapshot, &rename);

        let before = reports(scene);
        scene.replace_snapshot(&snapshot);
        let judgement = |report: &Value| {
            let verdicts = BTreeSet::from_iter(each(&report["items"]).map(|it| text(&it["verdict"])));
            format!("{verdicts:?} {:?}", risks(report))
        };
        let complaint = |((line, _), before): ((&String, &Value), Value)| {
            let renamed = rename(&format!("-n {HOME} {line}"));
            let (was, is) = (judgement(&before), judgement(&scene.report(&renamed)));
            (was != is).then(|| format!("{renamed}: was {was}, is {is}"))
        };
        scene.runs().zip(before).filter_map(complaint).collect()
    });
}

#[test]
fn a_note_or_a_stranger_s_signal_removes_no_risk_and_is_not_the_cause() {
    holds("strangers", |scene, random| {
        let mut snapshot = scene.snapshot();
        let words = ["cleanup failed once", "error: access denied", "could not reach the backend: timed out"];
        let message = format!("{MARK} {}", random.choice(words).unwrap());
        for object in objects(&mut snapshot).iter_mut().filter(|it| is_deleting(it)) {
            json_patch::merge(object, &json!({"metadata": {"annotations": {"note/last-error": message}}}));
        }
        let events =
            Vec::from_iter(deleting(&snapshot).iter().map(|it| warning(&snapshot, it, "cost-reporter", &message)));
        objects(&mut snapshot).extend(events);
        log(
            &mut snapshot,
            &format!("ERROR failed to list *v1.{MARK}: the server could not find the requested resource"),
        );
        compare(scene, &snapshot, |before, after| {
            let is_the_cause = each(&after["items"]).any(|it| text(&it["summary"]).contains(MARK));
            lost_risks(before, after).or(is_the_cause.then(|| "it became the cause".into()))
        })
    });
}

#[test]
fn nonsense_in_a_statement_that_is_no_failure_removes_no_risk() {
    holds("nonsense", |scene, random| {
        let mut snapshot = scene.snapshot();
        let failure = Regex::new("(?i)fail|error|terminal|recoverable").unwrap();
        let mut garble = |statement: &mut Value| {
            let is_a_failure = ["type", "reason"].iter().any(|key| failure.is_match(text(&statement[key])));
            if statement["message"].is_string() && !is_a_failure {
                statement["message"] =
                    format!("{MARK} {}", String::from_iter((0..8).map(|_| random.lowercase()))).into();
            }
        };
        for object in objects(&mut snapshot) {
            if object["kind"] == "Event" && object["type"] == "Normal" {
                garble(object);
            } else if is_deleting(object) && object["kind"] != "Namespace" {
                let conditions = object.pointer_mut("/status/conditions").and_then(Value::as_array_mut);
                conditions.into_iter().flatten().for_each(&mut garble);
            }
        }
        compare(scene, &snapshot, lost_risks)
    });
}

#[test]
fn an_object_that_is_only_named_in_text_is_not_written_to() {
    holds("text-links", |scene, random| {
        let mut snapshot = scene.snapshot();
        let going = deleting(&snapshot);
        let Some(model) =
            random.choice(Vec::from_iter(going.iter().filter(|it| it["metadata"]["finalizers"].is_array())))
        else {
            return Vec::new();
        };
        let (metadata, kind) = (&model["metadata"], text(&model["kind"]).to_lowercase());
        let mut bystander =
            json!({"apiVersion": model["apiVersion"], "kind": model["kind"], "metadata": {"name": MARK, "uid": MARK}});
        for key in ["namespace", "finalizers", "deletionTimestamp", "resourceVersion"] {
            json_patch::merge(&mut bystander, &json!({"metadata": {key: metadata[key]}}));
        }
        objects(&mut snapshot).push(bystander);
        // A run that selects it anyway does so in both reports.
        scene.replace_snapshot(&snapshot);
        let wordings =
            [format!("{kind} \"{MARK}\" is being accessed by other users"), format!("waiting for {kind}/{MARK}")];
        let words = random.choice(wordings).unwrap();
        log(&mut snapshot, &format!("ERROR cannot delete {}: {words}", text(&metadata["name"])));
        let event = warning(&snapshot, model, "", &words);
        objects(&mut snapshot).push(event);
        let is_written = |report: &Value| steps(report).any(|it| it["object"]["uid"] == MARK);
        compare(scene, &snapshot, |before, after| (is_written(after) && !is_written(before)).then(|| words.clone()))
    });
}
