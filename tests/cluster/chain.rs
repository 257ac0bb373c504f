//! What the tests of chains share: an explanation in both forms, and checks of what a run wrote.

use serde_json::{Value, json};

use crate::stage::OLD;
use crate::support::{Invocation, Lab, Outcome, eventually};

/// A dry run on an old deletion, as text and as a report.
pub struct Explanation {
    pub text: Outcome,
    pub item: Value,
}

#[track_caller]
pub fn explain(lab: &Lab, target: &str) -> Explanation {
    explain_with(lab, target, |run| run.later(OLD))
}

#[track_caller]
pub fn explain_with(lab: &Lab, target: &str, adjust: impl Fn(Invocation) -> Invocation) -> Explanation {
    let text = adjust(lab.unstick(&format!("{target} --dry-run"))).run();
    println!("$ kubectl unstick {target} --dry-run\n{}", text.stdout);
    text.assert_code(0).assert_no_writes();
    let report = adjust(lab.unstick(&format!("{target} --dry-run -o json --record case.json"))).run();
    let file = report.assert_code(0).home.path().join("case.json");
    let replay = adjust(lab.unstick(&format!("{target} -o json --from {}", file.display()))).run();
    // The clock moves on while a cluster is read.
    let timeless = |report: &Outcome| report.without_places().replace(|letter: char| letter.is_ascii_digit(), "");
    assert!(timeless(&report) == timeless(&replay), "the recording gives another diagnosis\n{report}\n{replay}");
    Explanation { item: report.assert_code(0).json()["items"][0].take(), text }
}

impl Explanation {
    /// Each step is `ACTION NAME [RISK,...]`.
    #[track_caller]
    pub fn is(&self, verdict: &str, steps: &[&str]) -> &Self {
        let describe = |step: &Value| {
            format!("{} {} [{}]", text(&step["action"]), text(&step["object"]["name"]), texts(&step["risks"]).join(","))
        };
        let found: Vec<String> = self.item["steps"].as_array().unwrap().iter().map(describe).collect();
        assert!(self.item["verdict"] == verdict && found == steps, "wanted {verdict} {steps:?}\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        self.text.assert_stdout(words);
        self
    }

    #[track_caller]
    pub fn never_says(&self, words: &str) -> &Self {
        self.text.assert_never_says(words);
        self
    }

    #[track_caller]
    pub fn has_cause(&self, cause: &str) -> &Self {
        assert!(self.blockers().iter().any(|it| it["cause"] == cause), "no cause {cause} in {:#}", self.item);
        self
    }

    /// The commands of all steps.
    pub fn script(&self) -> String {
        commands(self.item["steps"].as_array().unwrap())
    }

    /// The commands of all advice.
    pub fn advised(&self) -> String {
        commands(self.blockers().into_iter().flat_map(|blocker| blocker["advice"].as_array().into_iter().flatten()))
    }

    fn blockers(&self) -> Vec<&Value> {
        fn below(parent: &Value) -> Vec<&Value> {
            let children = parent["blockers"].as_array().into_iter().flatten();
            children.flat_map(|child| std::iter::once(child).chain(below(child))).collect()
        }
        below(&self.item)
    }
}

fn commands<'a>(entries: impl IntoIterator<Item = &'a Value>) -> String {
    entries.into_iter().flat_map(|entry| texts(&entry["commands"])).collect::<Vec<_>>().join("\n")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn texts(value: &Value) -> Vec<&str> {
    value.as_array().unwrap().iter().map(text).collect()
}

pub fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Each write is `VERB RESOURCE NAME`. One that lost a race and was sent again counts once.
#[track_caller]
pub fn assert_wrote(run: &Outcome, expected: &[&str]) {
    let writes = run.writes().into_iter().filter(|write| write.code != Some(409));
    let found: Vec<String> = writes.map(|it| format!("{} {} {}", it.verb, it.resource, it.name)).collect();
    assert!(found == expected, "wanted the writes {expected:?}, found {found:?}\n{run}");
}

/// `arguments` with `--yes`, on an old deletion, end in success after exactly these writes.
#[track_caller]
pub fn releases(lab: &Lab, arguments: &str, writes: &[&str]) -> Outcome {
    succeeds(lab.unstick(&format!("{arguments} --yes")).later(OLD), writes)
}

/// As `releases`, on the real clock.
#[track_caller]
pub fn releases_now(lab: &Lab, arguments: &str, writes: &[&str]) -> Outcome {
    succeeds(lab.unstick(&format!("{arguments} --yes")), writes)
}

#[track_caller]
fn succeeds(invocation: Invocation, writes: &[&str]) -> Outcome {
    let run = invocation.run();
    println!("{run}");
    assert_wrote(run.assert_code(0), writes);
    run
}

/// `arguments` with `--yes` write nothing, and the refusal names the way through.
#[track_caller]
pub fn needs_allow(lab: &Lab, arguments: &str, risks: &str) {
    let run = lab.unstick(&format!("{arguments} --yes")).later(OLD).run();
    run.assert_code(3).assert_no_writes().assert_says(&format!("--yes --allow {risks}"));
}

pub fn namespace_path(name: &str) -> String {
    format!("/api/v1/namespaces/{name}")
}

#[track_caller]
pub fn wait_until_deleting(lab: &Lab, object: &Value) {
    eventually("its deletion has begun", || lab.get(object)["metadata"]["deletionTimestamp"].is_string());
}

/// Waits until the namespace controller has been through it once.
#[track_caller]
pub fn wait_for_first_pass(lab: &Lab, namespace: &str) {
    eventually("it has conditions", || lab.get(namespace_path(namespace))["status"]["conditions"].is_array());
}

/// The `ownerReferences` of a dependent that blocks `owner`, which was read from the server.
pub fn owned_by(owner: &Value) -> Value {
    json!([{
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"], "controller": true, "blockOwnerDeletion": true,
    }])
}

pub fn pod_using(namespace: &str, name: &str, node: &str, claim: &str) -> Value {
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
    crate::stage::with(crate::stage::pod(namespace, name, node), json!({"spec": {"volumes": volumes}}))
}

/// A claim that no volume matches.
pub fn claim(namespace: &str, name: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}});
    let metadata = json!({"namespace": namespace, "name": name});
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec})
}

/// A CSI volume that no claim matches by itself, on the disk `disk-NAME`.
pub fn volume(name: &str, policy: &str) -> Value {
    let spec = json!({
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": name,
        "persistentVolumeReclaimPolicy": policy, "csi": {"driver": "disk.test", "volumeHandle": format!("disk-{name}")},
    });
    json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec})
}

/// The claim `data`, and the volume that it is bound to.
pub fn bound_claim(lab: &Lab, namespace: &str, policy: &str) -> (Value, Value) {
    let name = crate::support::unique("volume");
    let volume = lab.create(volume(&name, policy));
    eventually("the volume is available", || lab.get(&volume)["status"]["phase"] == "Available");
    let spec = json!({"spec": {"volumeName": name, "storageClassName": name}});
    let claim = lab.create(crate::stage::with(claim(namespace, "data"), spec));
    eventually("the claim is bound", || lab.get(&claim)["status"]["phase"] == "Bound");
    (claim, volume)
}

/// Installs a type in a group under `k8s.io`, and returns an object of it to create.
pub fn approved_type(lab: &Lab, group: &str, kind: &str, scope: &str, metadata: Value) -> Value {
    let plural = kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" };
    let names = json!({"kind": kind, "plural": plural});
    lab.crd_with(group, kind, json!({"scope": scope, "names": names})).object(metadata)
}
