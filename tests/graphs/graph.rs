//! One random graph of owners, namespaces, CRDs, pods, claims, volumes and managers.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::pruner::{self, PRUNES};
use crate::support::{Disk, Target};
use crate::world::{State, World, reference, uid};

pub const HOLD: &str = "example.com/hold";

pub struct Graph {
    pub seed: u64,
    /// As they were created.
    pub objects: Vec<Value>,
    pub disks: Vec<Disk>,
    /// How it was built and what was deleted, for whoever reads a failure.
    pub story: Vec<String>,
    pub random: Rng,
}

pub fn label(object: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    format!(
        "{} {}/{}",
        text(&object["kind"]),
        text(&object["metadata"]["namespace"]),
        text(&object["metadata"]["name"])
    )
}

pub fn is_held(object: &Value) -> bool {
    object["metadata"]["finalizers"].as_array().is_some_and(|all| all.contains(&HOLD.into()))
}

impl Graph {
    pub fn build(world: &World, seed: u64) -> Graph {
        let mut graph =
            Graph { seed, objects: Vec::new(), disks: Vec::new(), story: Vec::new(), random: Rng::with_seed(seed) };
        let metadata = graph.metadata("", &format!("tenant-{seed}"), 70, 0);
        graph.add(world.lab.create(world.tenants.object(metadata)));
        let definition = &world.own_types[&seed].definition;
        let owners = graph.metadata("", "", 0, 20)["ownerReferences"].take();
        graph.add(world.lab.merge_patch(definition, json!({"metadata": {"ownerReferences": owners}})));
        let namespaces = ["a", "b"].map(|suffix| format!("graph-{seed}-{suffix}"));
        for name in &namespaces {
            let metadata = graph.metadata("", name, 10, 20);
            graph.add(world.lab.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})));
        }
        for number in 0..graph.random.usize(5..12) {
            let namespace = &namespaces[usize::from(graph.chance(20))];
            graph.add_one(world, namespace, &format!("object-{number}"));
        }
        graph
    }

    /// Adds a few disks, and as many pods that may hold them.
    pub fn with_more_disks(mut self, world: &World) -> Graph {
        for number in 0..self.random.usize(1..4) {
            let suffix = if self.chance(80) { "a" } else { "b" };
            let namespace = format!("graph-{}-{suffix}", self.seed);
            let metadata = self.metadata(&namespace, &format!("claim-{number}"), 30, 70);
            let claim = self.disk(world, metadata);
            self.add(claim);
            let metadata = self.metadata(&namespace, &format!("pod-{number}"), 0, 20);
            let pod = self.pod(world, metadata);
            self.add(pod);
        }
        self
    }

    /// In two graphs of three, adds one or two objects whose controller deletes some of the others.
    pub fn with_managers(mut self, world: &World) -> Graph {
        for number in 0..self.random.usize(..3) {
            let suffix = if self.chance(70) { "a" } else { "b" };
            let namespace = format!("graph-{}-{suffix}", self.seed);
            let mut metadata = self.metadata(&namespace, &format!("manager-{number}"), 0, 75);
            metadata["finalizers"] = json!([PRUNES]);
            let mut listed = Vec::from_iter(self.objects.iter().filter(|it| it["kind"] != "PersistentVolume"));
            self.random.shuffle(&mut listed);
            let entries = Vec::from_iter(listed.into_iter().take(self.random.usize(1..6)).map(pruner::entry));
            self.story.push(format!("manager-{number} lists {}", json!(entries)));
            let mut manager = world.managers.object(metadata);
            manager["status"] = json!({"inventory": {"entries": entries}});
            self.add(world.lab.create(manager));
        }
        self
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    /// `held` and `owned` are chances.
    fn metadata(&mut self, namespace: &str, name: &str, held: u8, owned: u8) -> Value {
        let may_own = |it: &&Value| it["kind"] == "Tenant" || it["metadata"]["namespace"] == namespace;
        let mut candidates: Vec<Value> = self.objects.iter().filter(may_own).cloned().collect();
        self.random.shuffle(&mut candidates);
        if self.chance(50) {
            candidates.sort_by_key(|candidate| !is_held(candidate));
        }
        candidates.truncate(if self.chance(owned) { 1 + usize::from(self.chance(20)) } else { 0 });
        let owners: Vec<Value> = candidates.iter().map(|owner| reference(owner, self.chance(70))).collect();
        let finalizers = Vec::from_iter(self.chance(held).then_some(HOLD));
        json!({"namespace": namespace, "name": name, "finalizers": finalizers, "ownerReferences": owners})
    }

    fn add_one(&mut self, world: &World, namespace: &str, name: &str) {
        let (lab, kind) = (&world.lab, self.random.u8(..10));
        let metadata = self.metadata(namespace, name, if kind < 5 { 55 } else { 15 }, 70);
        let object = match kind {
            0 => lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})),
            1 => {
                let spec = json!({"type": "ExternalName", "externalName": "example.com"});
                lab.create(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}))
            }
            2 => lab.create(world.widgets.object(metadata)),
            3 | 4 => lab.create(world.own_types[&self.seed].object(metadata)),
            5..=7 => self.disk(world, metadata),
            _ => self.pod(world, metadata),
        };
        self.add(object);
    }

    /// Returns its claim.
    fn disk(&mut self, world: &World, metadata: Value) -> Value {
        let disk = world.lab.disk(metadata, if self.chance(75) { "Delete" } else { "Retain" });
        self.add(disk.volume.clone());
        self.disks.push(disk);
        self.disks.last().unwrap().claim.clone()
    }

    fn pod(&mut self, world: &World, metadata: Value) -> Value {
        let near = self.disks.iter().filter(|it| it.claim["metadata"]["namespace"] == metadata["namespace"]);
        let claims: Vec<Value> = near.map(|disk| disk.claim["metadata"]["name"].clone()).collect();
        let mount = self.random.choice(claims).filter(|_| self.chance(60)).map(
            |claim| json!({"name": "data", "persistentVolumeClaim": {"claimName": claim, "readOnly": self.chance(30)}}),
        );
        let spec = json!({
            "nodeName": self.random.choice(["up", "down", "gone"]), "terminationGracePeriodSeconds": 1,
            "containers": [{"name": "app", "image": "app"}], "volumes": Vec::from_iter(mount),
        });
        let pod = world.lab.create(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}));
        world.lab.patch_status(&pod, json!({"phase": if self.chance(25) { "Succeeded" } else { "Running" }}))
    }

    fn add(&mut self, object: Value) {
        let owners = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        let owners: Vec<String> =
            owners.map(|it| format!("{} blocks={}", it["name"], it["blockOwnerDeletion"])).collect();
        let details = ["/spec/nodeName", "/status/phase", "/spec/volumes/0/persistentVolumeClaim", "/spec/volumeName"];
        let details =
            details.iter().chain(&["/spec/persistentVolumeReclaimPolicy"]).filter_map(|it| object.pointer(it));
        let details: Vec<String> = details.map(ToString::to_string).collect();
        self.story.push(format!(
            "{} held={} [{}] {}",
            label(&object),
            is_held(&object),
            owners.join(", "),
            details.join(" ")
        ));
        self.objects.push(object);
    }

    pub fn delete_some(&mut self, world: &World) {
        let mut chosen: Vec<Value> =
            self.objects.iter().filter(|it| it["kind"] != "PersistentVolume").cloned().collect();
        self.random.shuffle(&mut chosen);
        // One that is held comes first, so that something is sure to hang.
        if let Some(position) = chosen.iter().position(is_held) {
            chosen.swap(0, position);
        }
        // Left to chance, few graphs would lose the namespace or the CRD that most of their objects are in.
        chosen.splice(1..1, self.objects[1..3].iter().filter(|_| self.random.u8(..100) < 25).cloned());
        for object in chosen.iter().take(self.random.usize(1..=4)) {
            let policy =
                self.random.choice(["Background", "Background", "Background", "Foreground", "Foreground", "Orphan"]);
            let (json, options) = ([("content-type", "application/json")], json!({"propagationPolicy": policy}));
            // An earlier deletion may have taken it already.
            let _ = world.lab.request("DELETE", &object.path(&world.lab), &json, Some(&options));
            self.story.push(format!("deleted {} {}", label(object), policy.unwrap()));
        }
    }

    /// Left to chance, few graphs would have a claim, a volume or a manager that was deleted by itself.
    pub fn delete_more(&mut self, world: &World) {
        let halves = self.disks.iter().flat_map(|it| [(&it.claim, 15), (&it.volume, 15)]);
        let managers = self.objects.iter().filter(|it| it["kind"] == "Kustomization").map(|it| (it, 50));
        for (object, _) in halves.chain(managers).filter(|(_, percent)| self.random.u8(..100) < *percent) {
            let _ = world.lab.request("DELETE", &object.path(&world.lab), &[], None);
            self.story.push(format!("deleted {}", label(object)));
        }
    }

    /// One or two that hang, or else any object.
    pub fn pick_targets(&mut self, state: &State, may_pick: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut targets = Vec::from_iter(self.objects.iter().filter(|it| may_pick(it)).cloned());
        self.random.shuffle(&mut targets);
        let prefers_namespaces = self.chance(40);
        targets
            .sort_by_key(|it| std::cmp::Reverse((state.get(uid(it)), prefers_namespaces && it["kind"] == "Namespace")));
        targets.truncate(1 + usize::from(self.chance(20)));
        targets
    }

    pub fn wiped(&self) -> Vec<bool> {
        self.disks.iter().map(|disk| !disk.has_data()).collect()
    }
}
