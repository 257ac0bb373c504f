//! Holds every scene to the promises about credentials and recordings.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::scene::{Scene, chosen};
use crate::text;

const RECORDING: &str = "recording.json";
const CANARY: &str = "canary";

/// `check` returns its complaints.
fn check_each(check: fn(&Scene) -> Vec<String>) {
    let named =
        |path: &PathBuf| Vec::from_iter(check(&Scene::load(path)).iter().map(|it| format!("{}: {it}", path.display())));
    let complaints: Vec<String> = chosen().iter().flat_map(named).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn every_scene_replays_from_its_recording() {
    check_each(|scene| {
        let differences = scene.runs().filter_map(|(line, _)| {
            let _ = std::fs::remove_file(scene.home.path().join(RECORDING));
            let line = if line.contains("-o ") { line.clone() } else { format!("{line} -o json") };
            let first = scene.run(&format!("{line} --record {RECORDING}"));
            // A command line that is refused records nothing.
            let replay = scene.home.path().join(RECORDING).exists().then(|| scene.run_from(RECORDING, &line))?;
            let [was, is] =
                [&first, &replay].map(|it| format!("{}\n{}", String::from_utf8_lossy(&it.stdout), it.status));
            let (was, is) = was.lines().zip(is.lines()).find(|(was, is)| was != is)?;
            Some(format!("{line}\n  was {was}\n  is  {is}"))
        });
        differences.collect()
    });
}

/// Plants canaries in a scene's objects, and keeps account of where.
#[derive(Default)]
struct Planter {
    places: Vec<String>,
}

impl Planter {
    fn next(&mut self, place: &str) -> String {
        self.places.push(place.into());
        format!("{CANARY}{}x", self.places.len() - 1)
    }

    /// Adds one to the end of every string that is not on show, and a field that nobody has heard of to every map.
    fn plant(&mut self, value: &mut Value, place: &str) {
        let is_read = |setting: &str| READ_SETTINGS.is_match(setting);
        match value {
            Value::Object(fields) if fields.get("name").is_some_and(|it| is_read(text(it))) => {}
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(key, inner)| self.plant(inner, &format!("{place}.{key}")));
                if !OPEN_MAPS.is_match(place) {
                    fields.insert("unheardOf".into(), self.next(&format!("{place}.unheardOf")).into());
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.plant(item, place)),
            Value::String(text) if SHOWN.is_match(place) || OPEN_MAPS.is_match(place) => {}
            Value::String(text) if place.ends_with("args") && is_read(text) => {}
            Value::String(text) if text.parse::<jiff::Timestamp>().is_err() => {
                *text = format!("{text}-{}", self.next(place))
            }
            _ => {}
        }
    }
}

/// The variables and flags that say which namespaces a controller watches, and which driver it is.
static READ_SETTINGS: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)watch|driver.?name").unwrap());

/// Names, references, states and messages. A canary there would only rename things.
static SHOWN: LazyLock<Regex> = LazyLock::new(|| {
    let places = [
        r"^\w+\.status\.|^(Event|Lease|\w*Role\w*|\w*Configuration|\w*AdmissionPolicy\w*|CustomResourceDefinition)\.",
        r"\.annotations\..*(error|fail|kopf|helm|argo|policy|juju|karpenter|external-name)",
        r"\.(name|namespace|uid|kind|apiVersion|apiGroup|group|version|\w+Name|\w+Ref|\w*Policy|type|key|operator|effect)$",
        r"\.(finalizers|image|driver|attacher|\w*Handle|\w+ID|\w+ARN|cidrs|clusterIPs?|storage|fieldPath|managedBy|values|accessModes|whenScaled)$",
        r"^Application\.spec\.(project|destination\.server)$|\.managementPolicies$",
    ];
    Regex::new(&places.join("|")).unwrap()
});

/// The maps of which every entry is on show: metadata, labels, and the parts of a status that are about a deletion.
static OPEN_MAPS: LazyLock<Regex> = LazyLock::new(|| {
    let places = [
        r"^\w+\.metadata($|\.[^a])|\.(labels|matchLabels|selector|nodeSelector)($|\.)",
        r"^\w+\.status\..*(?i:condition|error|delet|clean|finaliz|remov|destroy|detach|terminat|wait|block)",
    ];
    Regex::new(&places.join("|")).unwrap()
});

#[test]
fn no_other_string_of_an_object_reaches_an_output_or_a_recording() {
    check_each(|scene| {
        let mut snapshot = scene.snapshot();
        let (mut planter, mut echoes) = (Planter::default(), String::new());
        for object in snapshot["objects"].as_array_mut().unwrap() {
            let kind = text(&object["kind"]).to_owned();
            planter.plant(object, &kind);
            let annotation = planter.next("an annotation");
            json_patch::merge(object, &json!({"metadata": {"annotations": {"acme.test/note": annotation}}}));
            if object["metadata"]["deletionTimestamp"].is_string() && echoes.len() < 200 {
                echoes += &format!(" {annotation} {}", text(&object["unheardOf"]));
            }
        }
        echo(&mut snapshot, &echoes);
        scene.replace_snapshot(&snapshot);

        let mut seen = String::new();
        for (line, _) in scene.runs() {
            for flags in ["-o wide", "-o json --record recording.json"] {
                let output = scene.run(&format!("{} {flags}", line.split(" -o ").next().unwrap()));
                seen += &String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            }
            seen += &std::fs::read_to_string(scene.home.path().join(RECORDING)).unwrap_or_default();
        }
        let numbers = seen.split(CANARY).skip(1).filter_map(|rest| rest.split_once('x')?.0.parse::<usize>().ok());
        BTreeSet::from_iter(numbers.map(|number| planter.places[number].clone())).into_iter().collect()
    });
}

/// Has every message and every line of a log repeat these values.
fn echo(value: &mut Value, echoes: &str) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, inner)| match inner {
            Value::String(words) if key == "message" || key == "text" => {
                *words = words.lines().map(|line| format!("{line}{echoes}\n")).collect()
            }
            _ => echo(inner, echoes),
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| echo(item, echoes)),
        _ => {}
    }
}
