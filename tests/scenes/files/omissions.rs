//! Writes each scene out as files, and takes away a list, an object or a part of one.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Desk, list, without};
use crate::scene::{Scene, chosen, name_of};
use crate::shorthand::HOME;
use crate::{each, text, types};

const PARTS: [&str; 7] = [
    "/spec",
    "/status",
    "/spec/nodeName",
    "/status/conditions",
    "/metadata/uid",
    "/metadata/finalizers",
    "/spec/containers",
];
/// What only an absence can show.
const ABSENCES: [&str; 13] = [
    "not visible",
    "no longer exists",
    "no pod uses",
    "never had",
    "is empty",
    "half finished",
    "no sign of",
    "is gone",
    "is NotReady",
    "no instances",
    "forced away",
    "has not removed",
    "came with a chart",
];
/// Those that every cluster has, and most scenes do not.
const OTHER_TYPES: &str = "endpoints limitranges podtemplates replicationcontrollers resourcequotas controllerrevisions \
    cronjobs ingressclasses networkpolicies clusterroles clusterrolebindings roles rolebindings priorityclasses csinodes \
    csistoragecapacities storageclasses resourceclaims resourceclaimtemplates validatingadmissionpolicies \
    validatingadmissionpolicybindings";

/// By file name.
type Files = BTreeMap<String, String>;

fn word(ty: &Value) -> String {
    let group = text(&ty["apiVersion"]).rsplit_once('/').map_or("", |(group, _)| group);
    format!("{}.{group}", text(&ty["plural"])).trim_end_matches('.').into()
}

fn definition(ty: &Value) -> Value {
    let (group, version) = text(&ty["apiVersion"]).split_once('/').unwrap_or_default();
    let spec = json!({
        "group": group, "names": {"kind": ty["kind"], "plural": ty["plural"]}, "versions": [{"name": version, "served": true}],
        "scope": if ty["namespaced"] == true { "Namespaced" } else { "Cluster" },
    });
    let metadata = json!({"name": word(ty), "uid": word(ty)});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec})
}

/// The answers to every command that the plugin could print. A Lease tells the time.
fn answers(snapshot: &Value) -> Files {
    let metadata = json!({"name": "clock", "namespace": "kube-node-lease", "uid": "clock"});
    let clock = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": {"renewTime": snapshot["time"]}});
    let home =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kube-node-lease", "uid": "leases"}});
    let is_defined = |ty: &Value| each(&snapshot["objects"]).any(|it| it["metadata"]["name"] == word(ty));
    let custom = each(&snapshot["types"]).filter(|ty| !types::built_in().contains(ty) && !is_defined(ty));
    let definitions = Vec::from_iter(custom.map(definition));
    let lists = each(&snapshot["types"]).map(|ty| {
        let all = each(&snapshot["objects"]).chain([&clock, &home]).chain(&definitions);
        let items = all.filter(|it| it["kind"] == ty["kind"] && it["apiVersion"] == ty["apiVersion"]);
        (format!("list_{}_ALL.json", word(ty)), list(&Vec::from_iter(items.cloned())).to_string())
    });
    let logs = each(&snapshot["logs"]).flat_map(|it| {
        let name = ["namespace", "pod", "container"].map(|key| text(&it[key])).join("_");
        ["", "_previous"].map(|end| (format!("log_{name}{end}.log"), text(&it["text"]).to_owned()))
    });
    let pods = each(&snapshot["objects"]).filter(|it| it["kind"] == "Pod");
    let quiet = pods.flat_map(|pod| {
        let name = ["namespace", "name"].map(|key| text(&pod["metadata"][key])).join("_");
        each(&pod["spec"]["containers"]).map(move |it| (format!("log_{name}_{}.log", text(&it["name"])), "\n".into()))
    });
    let is_unused = |plural: &&str| !each(&snapshot["types"]).any(|it| it["plural"] == *plural);
    let empty =
        OTHER_TYPES.split(' ').filter(is_unused).map(|it| (format!("list_{it}_ALL.json"), list(&[]).to_string()));
    lists.chain(empty).chain(quiet).chain(logs).collect()
}

/// The objects of a list that has lost something come one by one, as in a paste.
fn omit(files: &Files, random: &mut Rng) -> (Files, String) {
    let mut files = files.clone();
    let has_content =
        |(name, text): &(&String, &String)| name.starts_with("log") || text.contains("\"uid\"") || random.u8(..) < 8;
    let names = Vec::from_iter(files.iter().filter(has_content).map(|(name, _)| name.clone()));
    let name = random.choice(names).unwrap();
    let taken: Value = serde_json::from_str(&files.remove(&name).unwrap()).unwrap_or_default();
    let mut items = Vec::from_iter(each(&taken["items"]).cloned());
    if items.is_empty() || random.u8(..4) == 0 {
        return (files, name);
    }
    let object = items.swap_remove(random.usize(..items.len()));
    // A part that the server fills in leaves a gap that shows. So does any other, where the paste marks the cut.
    let part = random
        .choice(Vec::from_iter(PARTS.into_iter().filter(|it| object.pointer(it).is_some())))
        .filter(|_| random.u8(..3) > 0);
    let is_marked = |part: &str| !["/spec", "/status", "/metadata/uid"].contains(&part);
    let trimmed = part.map(|it| super::yaml(&without(&object, it)) + if is_marked(it) { "  ...\n" } else { "" });
    files.extend(trimmed.map(|text| ("trimmed.yaml".into(), text)));
    files.insert("others.json".into(), items.iter().map(|it| format!("{it}\n")).collect());
    (files, format!("{} {} of {name}", part.unwrap_or("all of"), object["metadata"]["name"]))
}

fn reports(scene: &Scene, files: &Files) -> Vec<Value> {
    let desk = Desk::new();
    files.iter().for_each(|(name, text)| _ = desk.put(&format!("in/{name}"), text));
    let report = |(line, _): (&String, _)| {
        let run = desk.run(&format!("--from in -n {HOME} {line} -o json"));
        assert!(!run.all.contains("panicked"), "{}", run.all);
        serde_json::from_str(&run.stdout).unwrap_or_default()
    };
    scene.runs().map(report).collect()
}

fn summaries(parent: &Value) -> String {
    each(&parent["blockers"]).map(|it| format!("{} {}", it["summary"], summaries(it))).collect()
}

fn faults(whole: &Value, reduced: &Value) -> Vec<String> {
    let place = |it: &Value| ["kind", "namespace", "name"].map(|key| it["object"][key].to_string());
    let steps = |report: &Value| {
        let all = each(&report["items"]).flat_map(|item| each(&item["steps"]).chain(each(&item["repairs"])));
        let mut risks: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for step in all {
            let key = (format!("{} {}", step["action"], step["finalizers"]), place(step));
            risks.entry(key).or_default().extend(each(&step["risks"]).map(Value::to_string));
        }
        risks
    };
    let (before, mut faults) = (steps(whole), Vec::new());
    for (step, risks) in steps(reduced) {
        match before.get(&step) {
            Some(was) if !was.is_subset(&risks) => faults.push(format!("{step:?} cost {was:?}, and now {risks:?}")),
            // The steps of a rescue have no price.
            None if reduced["items"][0]["rescue"].is_null() && !risks.contains("\"data-loss\"") => {
                faults.push(format!("{step:?} is new, at {risks:?}"))
            }
            _ => {}
        }
    }
    let known = String::from_iter(each(&whole["items"]).map(summaries));
    // Without a clock, what the whole dump says of a young deletion is said of an old one.
    let is_older = reduced["items"][0]["ageSeconds"] != whole["items"][0]["ageSeconds"];
    for said in each(&reduced["items"]).filter(|_| !is_older).map(summaries) {
        let invented = ABSENCES.iter().filter(|it| said.contains(*it) && !known.contains(*it));
        faults.extend(invented.map(|it| format!("{it:?} became a cause: {said}")));
    }
    let is_reassuring = |report: &Value| text(&report["forecast"]["summary"]).contains("would not hang");
    faults.extend((is_reassuring(reduced) && !is_reassuring(whole)).then(|| "it would no longer hang".into()));
    faults
}

/// `UNSTICK_OMISSIONS` is how many to try on each scene.
#[test]
fn what_is_not_in_the_files_is_no_cause_and_lowers_no_price() {
    let tries = std::env::var("UNSTICK_OMISSIONS").map_or(1, |it| it.parse().unwrap());
    let (mut violations, mut settled, mut all) = (Vec::new(), 0, 0);
    for path in chosen() {
        let scene = Scene::load(&path);
        let snapshot = scene.snapshot();
        if scene.file["recording"].is_string()
            || scene.file["files"].is_object()
            || each(&snapshot["objects"]).count() > 100
        {
            continue;
        }
        let (files, mut random) = (answers(&snapshot), Rng::with_seed(name_of(&path).bytes().map(u64::from).sum()));
        let whole = reports(&scene, &files);
        (settled, all) = (settled + whole.iter().filter(|it| it["toSettle"].is_null()).count(), all + whole.len());
        for _ in 0..tries {
            let (files, omitted) = omit(&files, &mut random);
            for (before, after) in whole.iter().zip(reports(&scene, &files)).filter(|(it, _)| !it.is_null()) {
                violations.extend(
                    faults(before, &after).iter().map(|it| format!("{}, without {omitted}: {it}", name_of(&path))),
                );
            }
        }
    }
    assert!(violations.is_empty(), "{}", violations.join("\n"));
    assert!(settled * 10 >= all * 9, "only {settled} of {all} runs start from files that lack nothing");
}
