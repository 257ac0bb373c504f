//! A control plane for a batch of graphs, and what is in it once its controllers have come to rest.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::pruner;
use crate::support::{Crd, Lab, eventually, unique};

/// The namespace controller lets five seconds pass before it acts.
const QUIET: Duration = Duration::from_secs(8);
const BUILT_IN: [&str; 6] =
    ["namespaces", "configmaps", "services", "pods", "persistentvolumeclaims", "persistentvolumes"];

/// By UID, whether each object that exists is being deleted.
pub type State = BTreeMap<String, bool>;

pub struct World {
    pub lab: Lab,
    pub widgets: Crd,
    pub tenants: Crd,
    pub managers: Crd,
    /// Whether their controller runs.
    pub is_pruning: bool,
    /// By seed, a type that only that graph uses.
    pub own_types: HashMap<u64, Crd>,
}

pub fn reference(owner: &Value, blocks: bool) -> Value {
    let metadata = &owner["metadata"];
    json!({
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"],
        "blockOwnerDeletion": blocks,
    })
}

pub fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap()
}

pub fn is_deleting(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

pub fn is_instance(object: &Value, crd: &Value) -> bool {
    crd["spec"]["group"].as_str().is_some_and(|group| object["apiVersion"] == format!("{group}/v1"))
}

/// Does `chore` again and again until `work` is done.
pub fn meanwhile<T: Send>(work: impl FnOnce() -> T + Send, mut chore: impl FnMut()) -> T {
    std::thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            chore();
            std::thread::sleep(Duration::from_millis(300));
        }
        worker.join().unwrap()
    })
}

impl World {
    pub fn start(seeds: Range<u64>) -> World {
        // These two would remove pods in their own time, which no run could be held to account for.
        let lab = Lab::options().controllers("*,-podgc,-nodelifecycle").start();
        for (name, ready) in [("up", "True"), ("down", "Unknown")] {
            let node = lab.create(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}}));
            lab.patch_status(&node, json!({"conditions": [{"type": "Ready", "status": ready}]}));
        }
        let own_types = seeds.map(|seed| (seed, lab.crd(&format!("graph-{seed}.test"), "Part"))).collect();
        let tenants = lab.crd_with("graphs.test", "Tenant", json!({"scope": "Cluster"}));
        let managers = lab.crd(pruner::GROUP, "Kustomization");
        let world =
            World { widgets: lab.crd("graphs.test", "Widget"), managers, is_pruning: false, tenants, own_types, lab };
        world.wait_for_collector();
        world
    }

    /// Widgets are the newest type, so a collector that knows them knows all.
    fn wait_for_collector(&self) {
        let owner = self.lab.create(self.widgets.object(json!({"name": unique("canary")})));
        let owned = json!({"name": unique("canary"), "ownerReferences": [reference(&owner, false)]});
        let dependent = self.lab.create(self.widgets.object(owned));
        self.lab.delete(&owner);
        self.lab.wait_until_gone(&dependent);
    }

    pub fn objects(&self) -> Vec<Value> {
        let custom = self.own_types.values().chain([&self.widgets, &self.tenants, &self.managers]);
        let custom = custom.map(|crd| format!("/apis/{}/{}s", crd.api_version, crd.kind.to_lowercase()));
        let paths = BUILT_IN.iter().map(|plural| format!("/api/v1/{plural}")).chain(custom);
        let lists = paths.chain(["/apis/apiextensions.k8s.io/v1/customresourcedefinitions".into()]).map(|path| {
            self.lab.try_get(&path).unwrap_or_else(|error| {
                assert_eq!(error.code, 404, "{error:?}");
                json!({"kind": "List", "items": []})
            })
        });
        let with_kinds = |mut list: Value| {
            let mut items: Vec<Value> = serde_json::from_value(list["items"].take()).unwrap();
            let kind = list["kind"].as_str().unwrap().strip_suffix("List").unwrap();
            items.iter_mut().for_each(|it| (it["kind"], it["apiVersion"]) = (kind.into(), list["apiVersion"].clone()));
            items
        };
        lists.flat_map(with_kinds).collect()
    }

    pub fn settle(&self) -> State {
        let (mut last, mut since) = (State::new(), Instant::now());
        eventually("the controllers are at rest", || {
            self.wait_for_collector();
            let objects = self.objects();
            let now: State = objects.iter().map(|object| (uid(object).to_owned(), is_deleting(object))).collect();
            if (self.is_pruning && pruner::prune(&self.lab, &objects)) || now != last {
                // A change makes the namespace controller look again, where it would otherwise back off for a minute.
                for namespace in objects.iter().filter(|it| it["status"]["phase"] == "Terminating") {
                    let path = format!("/api/v1/namespaces/{}", namespace["metadata"]["name"].as_str().unwrap());
                    let _ = self.lab.try_merge_patch(path, json!({"metadata": {"labels": {"poke": unique("poke")}}}));
                }
                (last, since) = (now, Instant::now());
            }
            // Five workers serve all CRDs, and a held instance keeps one busy for a minute, so the others queue.
            let is_queued = |crd: &Value| {
                let instances: Vec<&Value> = objects.iter().filter(|it| is_instance(it, crd)).collect();
                instances.is_empty() || !instances.into_iter().all(is_deleting)
            };
            since.elapsed() > QUIET
                && !objects.iter().any(|it| it["spec"]["group"].is_string() && is_deleting(it) && is_queued(it))
        });
        last
    }
}
