//! A namespace with a disk and a Secret, of which something is deleted by mistake.

use serde_json::{Value, json};

use crate::stage::{pod, with};
use crate::support::{Disk, Invocation, Lab, Outcome, eventually, unique};

pub const HOLD: &str = "example.com/hold";

pub struct Mishap {
    pub lab: Lab,
    pub namespace: String,
    pub disk: Disk,
    pub secret: Value,
    pub pod: Value,
    /// As it is given on the command line.
    pub target: String,
}

impl Mishap {
    /// `finalizers` go on the claim and the Secret.
    pub fn unused(lab: &Lab, finalizers: &[&str]) -> Mishap {
        Mishap::with_claim(lab, "data", finalizers)
    }

    fn with_claim(lab: &Lab, name: &str, finalizers: &[&str]) -> Mishap {
        let namespace = lab.namespace("mishap");
        let marks = json!({"labels": {"team": "blue"}, "annotations": {"note": "it's \"kept\""}});
        lab.merge_patch(format!("/api/v1/namespaces/{namespace}"), json!({"metadata": marks}));
        let metadata = with(marks, json!({"name": name, "namespace": namespace, "finalizers": finalizers}));
        let secret = lab.create(
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"key": "aHVudGVyMg=="}}),
        );
        Mishap {
            disk: lab.disk(metadata, "Delete"),
            lab: lab.clone(),
            namespace,
            secret,
            pod: Value::Null,
            target: String::new(),
        }
    }

    pub fn in_use(lab: &Lab) -> Mishap {
        Mishap::in_use_as(lab, "data")
    }

    pub fn in_use_as(lab: &Lab, claim: &str) -> Mishap {
        let it = Mishap::with_claim(lab, claim, &[]);
        let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
        // No kubelet renews the node, so the pod must put up with its loss.
        let spec =
            json!({"volumes": volumes, "tolerations": [{"operator": "Exists"}], "terminationGracePeriodSeconds": 3600});
        Mishap { pod: lab.create(with(pod(&it.namespace, "db", &lab.node(true)), json!({"spec": spec}))), ..it }
    }

    pub fn home(&self) -> String {
        format!("/api/v1/namespaces/{}", self.namespace)
    }

    pub fn own(&self, owner: &Value) {
        self.lab.merge_patch(&self.disk.claim, owned_by(owner));
    }

    pub fn volume_name(&self) -> &str {
        self.disk.volume["metadata"]["name"].as_str().unwrap()
    }

    /// Makes it a CSI volume, which stays as it is without its claim, since no provisioner runs here.
    pub fn with_csi_volume(mut self, changes: Value) -> Mishap {
        let old = self.lab.merge_patch(&self.disk.volume, json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}));
        self.lab.delete(&old);
        self.lab.merge_patch(&old, json!({"metadata": {"finalizers": null}}));
        self.lab.wait_until_gone(&old);
        let metadata = json!({"uid": null, "resourceVersion": null, "annotations": {"pv.kubernetes.io/provisioned-by": "disk.test"}});
        let spec = json!({
            "hostPath": null, "csi": {"driver": "disk.test", "volumeHandle": unique("disk")},
            "persistentVolumeReclaimPolicy": "Delete",
        });
        self.disk.volume = self.lab.create(with(with(old, json!({"metadata": metadata, "spec": spec})), changes));
        self.wait_until_bound();
        self
    }

    pub fn wait_until_bound(&self) {
        let is_bound = |object: &Value| self.lab.try_get(object).is_ok_and(|it| it["status"]["phase"] == "Bound");
        eventually("both are bound", || is_bound(&self.disk.claim) && is_bound(&self.disk.volume));
    }

    /// Lets the deletion run to its end.
    pub fn stop_the_pod(&self) {
        self.lab.delete_with_grace(&self.pod, 0);
        // A change makes the namespace controller look again, where it would wait for half the pod's grace period.
        let _ = self.lab.try_merge_patch(self.home(), json!({"metadata": {"labels": {"poke": unique("poke")}}}));
    }

    /// Gives the controllers the time that they take to wipe another disk.
    #[track_caller]
    pub fn assert_data_lasts(&self) {
        let marker = Mishap::unused(&self.lab, &[]);
        self.lab.delete(&marker.disk.claim);
        eventually("another disk has been wiped", || !marker.disk.has_data());
        assert!(self.disk.has_data());
        assert_eq!(policy(&self.lab, &self.disk.volume), "Retain");
    }

    /// A policy with the default status, 422, that refuses this operation in the namespace.
    pub fn forbid(&self, operation: &str, resource: &str) -> Value {
        let name = unique("policy");
        let create = |kind: &str, spec: Value| {
            let object =
                json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}});
            self.lab.create(with(object, json!({"spec": spec})))
        };
        let constraints = json!({
            "resourceRules": crate::gates::rules(&[operation], resource),
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.namespace}},
        });
        let validations = json!([{"expression": "false", "message": "not on a Friday"}]);
        create("ValidatingAdmissionPolicy", json!({"matchConstraints": constraints, "validations": validations}));
        create("ValidatingAdmissionPolicyBinding", json!({"policyName": name, "validationActions": ["Deny"]}))
    }

    pub fn claim_deleted(self) -> Mishap {
        self.lab.delete(&self.disk.claim);
        Mishap {
            target: format!("pvc {} -n {}", self.disk.claim["metadata"]["name"].as_str().unwrap(), self.namespace),
            ..self
        }
    }

    /// The pod stays, without a claim.
    pub fn claim_gone(self) -> Mishap {
        let it = self.claim_deleted();
        let_go(&it.lab, [&it.disk.claim]);
        eventually("the volume is released", || it.lab.get(&it.disk.volume)["status"]["phase"] == "Released");
        it
    }

    pub fn volume_deleted(self) -> Mishap {
        self.lab.delete(&self.disk.volume);
        Mishap { target: format!("pv {}", self.disk.volume["metadata"]["name"].as_str().unwrap()), ..self }
    }

    /// Returns the target, once the namespace controller has begun.
    pub fn delete_namespace(&self) -> String {
        self.lab.delete(self.home());
        let first = if self.pod.is_null() { &self.secret } else { &self.pod };
        eventually("its controller has begun", || self.lab.get(first)["metadata"]["deletionTimestamp"].is_string());
        format!("ns {}", self.namespace)
    }

    pub fn namespace_deleted(self) -> Mishap {
        Mishap { target: self.delete_namespace(), ..self }
    }

    pub fn rescue(&self, flags: &str) -> Invocation {
        self.lab.unstick(&format!("{} --rescue {flags}", self.target))
    }

    #[track_caller]
    pub fn assert_whole(&self) {
        self.assert_in_order();
        for object in [self.lab.get(self.home()), self.lab.get(&self.disk.claim)] {
            let marked = &object["metadata"];
            assert!(marked["labels"]["team"] == "blue" && marked["annotations"]["note"] == "it's \"kept\"", "{marked}");
        }
    }

    /// As `assert_whole`, but for the labels and annotations.
    #[track_caller]
    pub fn assert_in_order(&self) {
        let [home, claim, volume] =
            [self.lab.get(self.home()), self.lab.get(&self.disk.claim), self.lab.get(&self.disk.volume)];
        assert!(self.disk.has_data() && is_back(&self.lab, &self.secret));
        for (object, phase) in [(&home, "Active"), (&claim, "Bound"), (&volume, "Bound")] {
            assert!(
                object["metadata"]["deletionTimestamp"].is_null() && object["status"]["phase"] == phase,
                "{object}"
            );
        }
        assert_eq!(volume["spec"]["claimRef"]["uid"], claim["metadata"]["uid"]);
        assert_eq!(policy(&self.lab, &volume), "Retain");
        assert_eq!(self.lab.get(&self.pod)["metadata"]["uid"], self.pod["metadata"]["uid"]);
    }
}

pub fn policy(lab: &Lab, volume: &Value) -> Value {
    lab.get(volume)["spec"]["persistentVolumeReclaimPolicy"].take()
}

/// That very object is there, and is not being deleted.
pub fn is_back(lab: &Lab, object: &Value) -> bool {
    let is_same = |now: Value| {
        now["metadata"]["uid"] == object["metadata"]["uid"] && now["metadata"]["deletionTimestamp"].is_null()
    };
    lab.try_get(object).is_ok_and(is_same)
}

/// The commands of these steps, one to a line.
pub fn commands_of(steps: &Value) -> String {
    let commands = steps.as_array().unwrap().iter().flat_map(|step| step["commands"].as_array().unwrap());
    commands.map(|command| format!("{}\n", command.as_str().unwrap())).collect()
}

/// A patch that gives an object this controlling owner.
pub fn owned_by(owner: &Value) -> Value {
    let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
    let reference = json!({
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid,
        "controller": true, "blockOwnerDeletion": true,
    });
    json!({"metadata": {"ownerReferences": [reference]}})
}

/// The commands of the report's advice whose summary has these words.
#[track_caller]
pub fn advised(run: &Outcome, words: &str) -> String {
    let mut all = run.json()["items"][0]["rescue"]["advice"].take();
    all.as_array_mut().unwrap().retain(|it| it["summary"].as_str().unwrap().contains(words));
    assert!(all != json!([]), "no advice says {words:?}\n{run}");
    commands_of(&all)
}

/// Removes the finalizers that stand for controllers.
pub fn let_go<'a>(lab: &Lab, objects: impl IntoIterator<Item = &'a Value>) {
    for object in objects {
        lab.merge_patch(object, json!({"metadata": {"finalizers": null}}));
    }
}
