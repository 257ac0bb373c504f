//! Runs the plugin on each scene, with no control plane, and holds it to the scene's `expect` and to its snapshot.

mod credentials;
mod files;
mod history;
mod outline;
mod properties;
mod rows;
mod scene;
#[path = "../support/schema.rs"]
mod schema;
mod shorthand;
mod types;

use std::collections::BTreeSet;
use std::path::Path;

use outline::{agrees, outline};
use scene::{Scene, chosen, name_of};
use serde_json::Value;

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn causes_in(parent: &Value, found: &mut BTreeSet<String>) {
    for blocker in each(&parent["blockers"]) {
        found.insert(text(&blocker["cause"]).to_owned());
        causes_in(blocker, found);
    }
}

/// All that a scene prints, and each way in which that is not what it expects.
fn play(scene: &Scene, causes: &mut BTreeSet<String>) -> (String, Vec<String>) {
    let (mut transcript, mut headlines, mut surprises) = (String::new(), String::new(), Vec::new());
    for (line, expected) in scene.runs() {
        let (output, report) = (scene.run(line), scene.report(line));
        let found = outline(&report, &output);
        if !agrees(&found, text(expected)) {
            surprises.push(format!("{line}\n  expected {}\n  found    {found}", text(expected)));
        }
        for item in each(&report["items"]) {
            causes_in(item, causes);
            headlines += text(&item["summary"]);
        }
        surprises.extend(rows::overflows(line, &String::from_utf8_lossy(&output.stdout), &report));
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        transcript += &format!("$ kubectl unstick {line}\n{printed}\n");
    }
    let words = |text: &str| Vec::from_iter(text.split_whitespace().filter(|it| *it != "│")).join(" ");
    let asks_for_more = scene.file.get("wide").is_some();
    let in_full = scene.runs().filter(|_| asks_for_more).map(|(line, _)| scene.run(&format!("{line} -o wide")).stdout);
    let in_full = String::from_utf8(Vec::from_iter(in_full).concat()).unwrap();
    for (key, place, is_wanted, complaint) in [
        ("headline", &headlines, true, "no headline says"),
        ("says", &transcript, true, "it does not say"),
        ("wide", &in_full, true, "-o wide does not say"),
        ("wide", &transcript, false, "even without -o wide, it says"),
        ("never", &transcript, false, "it says"),
    ] {
        let place = words(place);
        let missed = each(&scene.file[key]).filter(|it| place.contains(&words(text(it))) != is_wanted);
        surprises.extend(missed.map(|it| format!("{complaint} {it}")));
    }
    (transcript, surprises)
}

#[test]
fn every_scene_reads_as_it_should() {
    let (names, mut causes, mut complaints) =
        (Vec::from_iter(chosen().iter().map(|it| name_of(it))), BTreeSet::new(), Vec::new());
    let mut is_whole = true;
    insta::glob!("*/*.yaml", |path| {
        let name = name_of(path);
        if !names.contains(&name) {
            is_whole = false;
            return;
        }
        let scene = Scene::load(path);
        let (mut transcript, surprises) = play(&scene, &mut causes);
        match scene.file["fault"].as_str() {
            Some(_) if surprises.is_empty() => complaints.push(format!("{name} is right now, so remove its `fault`")),
            // The snapshot pins how it is wrong.
            Some(fault) => transcript += &format!("KNOWN FAULT: {fault}\n{}\n", surprises.join("\n")),
            None => complaints.extend(surprises.iter().map(|it| format!("{name}: {it}"))),
        }
        if names.len() == 1 {
            println!("{transcript}");
        }
        insta::with_settings!({
            snapshot_path => path.parent().unwrap(), snapshot_suffix => "", prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), transcript);
        });
    });
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));

    let schema: Value = serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    let documented = each(&schema["$defs"]["blocker"]["properties"]["cause"]["examples"]).map(text);
    let unseen: Vec<&str> = documented.filter(|cause| is_whole && !causes.contains(*cause)).collect();
    assert!(unseen.is_empty(), "no scene has the causes {unseen:?}");
}

/// Otherwise a report could be made to pass by expecting whatever the plugin says.
fn contradictions(path: &Path) -> Vec<String> {
    let (source, scene) = (std::fs::read_to_string(path).unwrap(), Scene::load(path));
    let header = |key: &str| source.lines().find_map(|line| line.strip_prefix(&format!("# {key}: "))).expect(key);
    let verdicts = scene.runs().flat_map(|(_, expected)| text(expected).split(';').next().unwrap().split('|'));
    let mut found = Vec::from_iter(
        verdicts
            .filter(|it| !header("Verdict").split(" | ").any(|right| right == *it))
            .map(|it| format!("expects {it}")),
    );
    let may_not_know = header("Cause").starts_with("Unknown") || scene.file["fault"].is_string();
    let gives_up = scene.runs().any(|(line, _)| scene.report(line).to_string().contains("the cause is unknown"));
    found.extend((gives_up && !may_not_know).then(|| "passes without a cause".into()));
    found.iter().map(|it| format!("{} {it}", name_of(path))).collect()
}

#[test]
fn a_public_report_expects_what_its_header_says() {
    let reports = chosen().into_iter().filter(|it| name_of(it).starts_with("reports/"));
    let found = Vec::from_iter(reports.flat_map(|it| contradictions(&it)));
    assert!(found.is_empty(), "{}", found.join("\n"));
}
