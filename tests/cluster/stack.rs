//! An operator that is scaled to zero, and the objects that it serves.

use serde_json::{Value, json};

use crate::support::{Crd, Lab, eventually, unique};

pub struct Stack {
    pub lab: Lab,
    pub namespace: String,
    pub operator: Value,
    pub crds: Vec<Crd>,
    pub objects: Vec<Value>,
}

impl Stack {
    /// So many objects of each kind. Its names are its own, so that no other test's operator fits them.
    pub fn new(lab: Lab, kinds: &[&str], each: usize) -> Stack {
        let maker = unique("maker").replace('-', "");
        let (namespace, home) = (lab.namespace("stack"), lab.namespace("system"));
        let labels = json!({"run": maker});
        let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app"}]}});
        let operator = lab.create(json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": format!("{maker}-operator"), "namespace": home},
            "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": pod},
        }));
        let crds: Vec<Crd> = kinds.iter().map(|kind| lab.crd(&format!("{maker}.test"), kind)).collect();
        let mut objects = Vec::new();
        for (crd, number) in crds.iter().flat_map(|crd| (0..each).map(move |number| (crd, number))) {
            let kind = crd.kind.to_lowercase();
            let (name, finalizer) = (format!("{kind}-{number}"), format!("{maker}.test/{kind}"));
            let mut object = crd.object(json!({"name": name, "namespace": namespace, "finalizers": [finalizer]}));
            object["status"] = json!({"arn": format!("arn:aws:s3:::{name}")});
            objects.push(lab.create(object));
        }
        Stack { lab, namespace, operator, crds, objects }
    }

    pub fn deleted(self) -> Stack {
        self.objects.iter().for_each(|object| drop(self.lab.delete(object)));
        self
    }

    pub fn operator_name(&self) -> &str {
        self.operator["metadata"]["name"].as_str().unwrap()
    }

    pub fn replicas(&self) -> i64 {
        self.lab.get(&self.operator)["spec"]["replicas"].as_i64().unwrap()
    }

    /// Plays the operator, once it has been scaled up.
    pub fn work_when_started(&self) {
        eventually("the operator is scaled up", || self.replicas() == 1);
        for object in &self.objects {
            self.lab.merge_patch(object, json!({"metadata": {"finalizers": null}}));
        }
    }
}
