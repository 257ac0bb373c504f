//! A namespace with a disk and a Secret, of which something is deleted by mistake.

use serde_json::{Value, json};

use crate::stage::{pod, with};
use crate::support::{Disk, Invocation, Lab, eventually};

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
        let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
        let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid});
        self.lab.merge_patch(&self.disk.claim, json!({"metadata": {"ownerReferences": [reference]}}));
    }

    pub fn claim_deleted(self) -> Mishap {
        self.lab.delete(&self.disk.claim);
        Mishap {
            target: format!("pvc {} -n {}", self.disk.claim["metadata"]["name"].as_str().unwrap(), self.namespace),
            ..self
        }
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
        let [home, claim, volume] =
            [self.lab.get(self.home()), self.lab.get(&self.disk.claim), self.lab.get(&self.disk.volume)];
        assert!(self.disk.has_data() && is_back(&self.lab, &self.secret));
        for (object, phase) in [(&home, "Active"), (&claim, "Bound"), (&volume, "Bound")] {
            assert!(
                object["metadata"]["deletionTimestamp"].is_null() && object["status"]["phase"] == phase,
                "{object}"
            );
        }
        for marked in [&home["metadata"], &claim["metadata"]] {
            assert!(marked["labels"]["team"] == "blue" && marked["annotations"]["note"] == "it's \"kept\"", "{marked}");
        }
        assert_eq!(volume["spec"]["claimRef"]["uid"], claim["metadata"]["uid"]);
        assert_eq!(policy(&self.lab, &volume), "Delete");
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
