//! Stuck objects that several kinds of test start from.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Lab, unique};

/// Old enough that even a controller with signs of life has had its time. For `later`.
pub const OLD: &str = "20m";
pub const OLD_SECONDS: i64 = 20 * 60;
pub const FINALIZER: &str = "example.com/hold";

/// An API timestamp so many seconds from now.
pub fn time_in(seconds: i64) -> String {
    (Timestamp::now() + SignedDuration::from_secs(seconds)).strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub fn config_map(namespace: &str, name: &str, finalizers: &[&str]) -> Value {
    let metadata = json!({"namespace": namespace, "name": name, "finalizers": finalizers});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"key": "value"}})
}

/// A pod bound to `node`, with the default grace period of 30 s.
pub fn pod(namespace: &str, name: &str, node: &str) -> Value {
    let spec = json!({"nodeName": node, "containers": [{"name": "app", "image": "app"}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": name}, "spec": spec})
}

/// `base` with `changes` merged in, as a merge patch would.
pub fn with(mut base: Value, changes: Value) -> Value {
    json_patch::merge(&mut base, &changes);
    base
}

impl Lab {
    /// Creates the object and deletes it. Returns it as created.
    pub fn stuck(&self, object: Value) -> Value {
        let created = self.create(object);
        self.delete(&created);
        created
    }

    /// A Node with a unique name. Nothing renews it, so the node controller marks it lost after most of a minute.
    pub fn node(&self, is_ready: bool) -> String {
        let name = unique("node");
        let node = self.create(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}}));
        let (status, reason) = if is_ready { ("True", "KubeletReady") } else { ("Unknown", "NodeStatusUnknown") };
        let ready = json!({"type": "Ready", "status": status, "reason": reason, "lastHeartbeatTime": time_in(0), "lastTransitionTime": time_in(0)});
        self.patch_status(&node, json!({"conditions": [ready]}));
        name
    }

    /// A Warning event about the object, dated now unless `fields` say otherwise.
    pub fn event(&self, object: &Value, reason: &str, message: &str, fields: Value) {
        let metadata = &object["metadata"];
        let about = json!({
            "apiVersion": object["apiVersion"], "kind": object["kind"],
            "namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"],
        });
        let event = json!({
            "apiVersion": "v1", "kind": "Event",
            "metadata": {"name": unique("event"), "namespace": metadata["namespace"].as_str().unwrap_or("default")},
            "involvedObject": about, "type": "Warning", "reason": reason, "message": message, "lastTimestamp": time_in(0),
        });
        self.create(with(event, fields));
    }
}
