//! What can go wrong with any controller. Each call returns once the fault, or its end, has taken effect.

use serde_json::{Value, json};

use super::{Rig, each, text};
use crate::support::eventually;

#[derive(Clone, Copy)]
pub enum Outage {
    ScaledToZero,
    Uninstalled,
    /// It is given a flag that it does not know.
    Crashing,
    /// Its processes are stopped, and its pod stays ready.
    Frozen,
}

impl Rig {
    pub fn inject(&self, workload: &Value, outage: Outage) {
        match outage {
            Outage::ScaledToZero => {
                self.lab.merge_patch(workload, json!({"spec": {"replicas": 0}}));
                eventually("its pods have gone", || self.pods(workload).is_empty());
            }
            Outage::Uninstalled => {
                self.lab.delete(workload);
                eventually("its pods have gone", || self.pods(workload).is_empty());
            }
            Outage::Crashing => {
                self.inject(workload, Outage::ScaledToZero);
                let mut spec = workload["spec"].clone();
                let container = &mut spec["template"]["spec"]["containers"][0];
                container["args"] = each(&container["args"]).cloned().chain([json!("--retired-flag")]).collect();
                self.lab.merge_patch(workload, json!({"spec": spec}));
                let has_crashed = |pod: &Value| pod["status"]["containerStatuses"][0]["ready"] == false;
                eventually("it has crashed", || self.pods(workload).iter().any(has_crashed));
            }
            Outage::Frozen => {
                let metadata = &workload["metadata"];
                for id in self.kubelet.processes(text(&metadata["namespace"]), text(&metadata["name"])) {
                    self.lab.bash(&format!("kill -STOP {id}")).run().assert_code(0);
                }
            }
        }
    }

    /// Installs it anew, as it was given.
    pub fn restore(&self, workload: &Value) {
        if self.lab.exists(workload) {
            self.inject(workload, Outage::Uninstalled);
        }
        self.lab.create(workload.clone());
        self.wait_until_ready(workload);
    }

    /// Leaves a role only the right to read `resource`, which is named as in its rules. Returns the role as it was.
    pub fn revoke(&self, workload: &Value, role: &str, (group, resource): (&str, &str)) -> Value {
        let was = self.lab.get(format!("/apis/rbac.authorization.k8s.io/v1/clusterroles/{role}"));
        let mut rules = Vec::from_iter(each(&was["rules"]).cloned());
        for rule in rules.iter_mut().filter(|it| it["resources"].is_array()) {
            let is_it = |name: &Value| text(name).split('/').next() == Some(resource);
            rule["resources"].as_array_mut().unwrap().retain(|it| !is_it(it));
        }
        rules.retain(|it| it["resources"] != json!([]));
        rules.push(json!({"apiGroups": [group], "resources": [resource], "verbs": ["get", "list", "watch"]}));
        self.lab.merge_patch(&was, json!({"rules": rules}));
        let may = |verb: &&str| self.may(workload, verb, (group, resource));
        eventually("the rights have gone", || !["patch", "update", "delete"].iter().any(may));
        was
    }

    pub fn give_back(&self, workload: &Value, role: &Value, resource: (&str, &str)) {
        self.lab.merge_patch(role, json!({"rules": role["rules"]}));
        eventually("the rights are back", || {
            ["patch", "update", "delete"].iter().any(|it| self.may(workload, it, resource))
        });
    }

    fn may(&self, workload: &Value, verb: &str, (group, resource): (&str, &str)) -> bool {
        let account = text(&workload["spec"]["template"]["spec"]["serviceAccountName"]);
        let user = format!("system:serviceaccount:{}:{account}", text(&workload["metadata"]["namespace"]));
        let spec = json!({"user": user, "resourceAttributes": {"group": group, "resource": resource, "verb": verb}});
        let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec});
        self.lab.create(review)["status"]["allowed"] == true
    }
}
