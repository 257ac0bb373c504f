//! Runs the plugin on each scene, with no control plane, and holds it to the scene's `expect` and to its snapshot.

mod credentials;
mod scene;
#[path = "../support/schema.rs"]
mod schema;
mod shorthand;
mod types;

use std::collections::BTreeSet;
use std::process::Output;

use scene::Scene;
use serde_json::Value;

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `VERDICT; ACTION NAME [RISK,...]; ...` for each item, `N groups` for a listing of several, a forecast in numbers, or the exit code.
fn outline(report: &Value, output: &Output) -> String {
    if !output.status.success() {
        return format!("exit {}", output.status.code().unwrap());
    }
    schema::assert_valid(report);
    if let Some(forecast) = report.get("forecast") {
        let hangs = |is_later: bool| each(&forecast["hangs"]).filter(|it| it["later"] == is_later).count();
        let waves = each(&forecast["order"]).filter(|wave| each(&wave["commands"]).next().is_some()).count();
        let destroyed = each(&forecast["destroys"]).count();
        return format!("{} hang, {} later, {destroyed} destroyed, {waves} waves", hangs(false), hangs(true));
    }
    let items: Vec<&Value> = each(&report["items"]).collect();
    if items.len() != 1 && items.iter().all(|item| each(&item["steps"]).next().is_none()) {
        let causes: BTreeSet<&str> = items.iter().map(|item| text(&item["causeId"])).collect();
        return format!("{} in {} groups", items.len(), causes.len());
    }
    let step = |step: &Value| {
        let risks: Vec<&str> = each(&step["risks"]).map(text).collect();
        format!("; {} {} [{}]", text(&step["action"]), text(&step["object"]["name"]), risks.join(","))
    };
    let item = |item: &&Value| text(&item["verdict"]).to_owned() + &each(&item["steps"]).map(step).collect::<String>();
    items.iter().map(item).collect::<Vec<_>>().join(" / ")
}

fn causes_in(parent: &Value, found: &mut BTreeSet<String>) {
    for blocker in each(&parent["blockers"]) {
        found.insert(text(&blocker["cause"]).to_owned());
        causes_in(blocker, found);
    }
}

#[test]
fn every_scene_reads_as_it_should() {
    let (mut causes, mut surprises) = (BTreeSet::new(), Vec::new());
    insta::glob!("*/*.yaml", |path| {
        let (scene, name) = (Scene::load(path), path.file_stem().unwrap().to_str().unwrap());
        let mut transcript = String::new();
        for (line, expected) in scene.runs() {
            let (output, report) = (scene.run(line), scene.report(line));
            let found = outline(&report, &output);
            if found != text(expected) {
                surprises.push(format!("{name}: {line}\n  expected {}\n  found    {found}", text(expected)));
            }
            each(&report["items"]).for_each(|item| causes_in(item, &mut causes));
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            transcript += &format!("$ kubectl unstick {line}\n{printed}\n");
        }
        let unsaid = each(&scene.file["says"]).filter(|words| !transcript.contains(text(words)));
        surprises.extend(unsaid.map(|words| format!("{name} does not say {words}")));
        let said = each(&scene.file["never"]).filter(|words| transcript.contains(text(words)));
        surprises.extend(said.map(|words| format!("{name} says {words}")));
        insta::with_settings!({
            snapshot_path => path.parent().unwrap(), snapshot_suffix => "", prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name, transcript);
        });
    });
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));

    let schema: Value = serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    let documented = each(&schema["$defs"]["blocker"]["properties"]["cause"]["examples"]).map(text);
    let unseen: Vec<&str> = documented.filter(|cause| !causes.contains(*cause)).collect();
    assert!(unseen.is_empty(), "no scene has the causes {unseen:?}");
}
