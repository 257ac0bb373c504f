//! Webhooks and missing namespaces that stand in the way of a write, for the tests of the ways round them.

use std::sync::{LazyLock, Mutex};

use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, config_map, with};
use crate::support::{Invocation, Lab, Outcome, Target, eventually, unique};

pub const VALIDATING: &str = "ValidatingWebhookConfiguration";
pub const MUTATING: &str = "MutatingWebhookConfiguration";

/// Every run of the plugin sees every exemption, so a test that makes one has a cluster to itself.
pub fn in_turn(test: impl FnOnce(&Lab)) {
    static LAB: LazyLock<Mutex<Lab>> =
        LazyLock::new(|| Mutex::new(Lab::options().without_controller_manager().start_for_process()));
    let lab = LAB.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    for kind in ["mutating", "validating"] {
        let all = format!("/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations");
        lab.request("DELETE", &all, &[], None).unwrap();
    }
    test(&lab);
}

/// Without controllers, nothing empties a namespace before it is forced away.
pub fn bare_lab() -> Lab {
    static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::options().without_controller_manager().start_for_process());
    LAB.clone()
}

/// A webhook on updates of ConfigMaps in one namespace.
pub fn hook(name: &str, namespace: &str, client: Value) -> Value {
    json!({
        "name": name, "clientConfig": client, "sideEffects": "None", "admissionReviewVersions": ["v1"],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "rules": rules(&["UPDATE"], "configmaps"),
    })
}

pub fn dead_hook(name: &str, namespace: &str) -> Value {
    hook(name, namespace, json!({"service": {"namespace": "default", "name": "uninstalled"}}))
}

pub fn rules(operations: &[&str], resource: &str) -> Value {
    json!([{"operations": operations, "apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource]}])
}

/// `field` of every step of the first item.
pub fn of_steps(run: &Outcome, field: &str) -> Value {
    run.json()["items"][0]["steps"].as_array().unwrap().iter().map(|step| step[field].clone()).collect()
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

impl Lab {
    pub fn can_exempt(&self) -> bool {
        self.minor_version() >= 28
    }

    /// A new namespace, and in it the stuck ConfigMap `held`.
    pub fn held(&self) -> (String, Value) {
        let namespace = self.namespace("shop");
        let object = self.stuck(config_map(&namespace, "held", &[FINALIZER]));
        (namespace, object)
    }

    /// The plugin on one object, long after its deletion.
    pub fn unstick_old(&self, object: &Value, flags: &str) -> Invocation {
        let (kind, namespace) = (object["kind"].as_str().unwrap(), object["metadata"]["namespace"].as_str());
        self.unstick(&format!("{kind} {} -n {} {flags}", name_of(object), namespace.unwrap_or("default"))).later(OLD)
    }

    pub fn register(&self, kind: &str, webhooks: Value) -> Value {
        self.create(json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": kind,
            "metadata": {"name": unique("gate")}, "webhooks": webhooks,
        }))
    }

    /// The server's answer to a dry run of removing the object's finalizers.
    pub fn try_release(&self, object: &Value) -> Result<Value, String> {
        let path = format!("{}?dryRun=All", object.path(self));
        self.try_merge_patch(path, json!({"metadata": {"finalizers": null}})).map_err(|error| error.message)
    }

    pub fn wait_until_refused(&self, object: &Value, words: &str) {
        eventually(words, || self.try_release(object).is_err_and(|message| message.contains(words)));
    }

    /// A stuck ConfigMap behind a dead webhook, and that webhook's configuration.
    pub fn held_behind_dead_webhook(&self) -> (Value, Value) {
        let (namespace, object) = self.held();
        let configuration = self.register(VALIDATING, json!([dead_hook("dead.example.com", &namespace)]));
        self.wait_until_refused(&object, "dead.example.com");
        (object, configuration)
    }

    #[track_caller]
    pub fn assert_unchanged(&self, configuration: &Value) {
        let now = self.get(configuration);
        assert_eq!(now["webhooks"], configuration["webhooks"]);
        for field in ["uid", "labels", "annotations"] {
            assert_eq!(now["metadata"][field], configuration["metadata"][field]);
        }
    }

    /// Runs the plugin with consent to an exemption. A server without match conditions must get advice instead.
    /// Returns the run where it released the object.
    #[track_caller]
    pub fn release_by_exemption(&self, object: &Value, configurations: &[&Value]) -> Option<Outcome> {
        let run = self.unstick_old(object, "--yes --allow admission").run();
        configurations.iter().for_each(|configuration| self.assert_unchanged(configuration));
        assert_eq!(self.exists(object), !self.can_exempt(), "{run}");
        if self.can_exempt() {
            run.assert_code(0);
            return Some(run);
        }
        assert_too_old(&run);
        None
    }

    /// Runs the commands of a dry run's report in bash, in order.
    #[track_caller]
    pub fn paste_commands(&self, report: &Outcome) {
        let steps = of_steps(report, "commands");
        let commands = steps.as_array().unwrap().iter().flat_map(|commands| commands.as_array().unwrap());
        // The server takes a moment to notice the step before, as it does while a person pastes.
        let patiently = |command: &Value| {
            format!(
                "for try in $(seq 50); do {} && break; test $try != 50; sleep 0.1; done\n",
                command.as_str().unwrap()
            )
        };
        self.bash(&commands.map(patiently).collect::<String>()).run().assert_code(0);
    }

    /// Forces a namespace away from under what is in it.
    pub fn force_away(&self, name: &str) {
        let path = format!("/api/v1/namespaces/{name}");
        self.delete(&path);
        eventually("no controller writes in between", || {
            let emptied = with(self.get(&path), json!({"spec": {"finalizers": []}}));
            let json = [("content-type", "application/json")];
            self.request("PUT", &format!("{path}/finalize"), &json, Some(&emptied)).is_ok()
        });
        self.wait_until_gone(&path);
    }

    /// A stuck ConfigMap whose namespace is gone.
    pub fn stranded(&self, beside: &[Value]) -> (String, Value) {
        let (namespace, object) = self.held();
        for other in beside {
            self.create(with(other.clone(), json!({"metadata": {"namespace": namespace}})));
        }
        self.force_away(&namespace);
        self.wait_until_refused(&object, "not found");
        (namespace, object)
    }

    pub fn is_terminating(&self, namespace: &str) -> bool {
        self.get(format!("/api/v1/namespaces/{namespace}"))["status"]["phase"] == "Terminating"
    }
}

#[track_caller]
pub fn assert_too_old(run: &Outcome) {
    run.assert_code(3).assert_no_writes().assert_says("too old to exempt one object").assert_never_says("Warning");
    run.assert_says("namespaceSelector").assert_says("kubectl edit").assert_says("Do not delete its configuration");
}
