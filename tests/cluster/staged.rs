//! An application to forecast the deletion of, with an operator that needs its workload, its rights and its key.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};

use crate::stage::with;
use crate::support::{Crd, Disk, Fault, FaultProxy, Lab, Target, Webhook, eventually, unique};

const RBAC: &str = "rbac.authorization.k8s.io";
/// Passes for which a cleanup lasts: long enough for whatever is deleted beside it to be gone.
const CLEANUP_PASSES: usize = 8;

pub struct App {
    pub lab: Lab,
    pub name: String,
    pub namespace: String,
    /// Everything that was made, so that what went can be compared with what was forecast.
    pub objects: Vec<Value>,
    pub disks: Vec<Disk>,
    pub operator: Option<Operator>,
    stubs: (Vec<Webhook>, Vec<FaultProxy>),
}

pub struct Operator {
    pub crd: Crd,
    pub workload: Value,
    pub account: Value,
    pub role: Value,
    pub binding: Value,
    pub key: Value,
    work: Arc<Work>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Work {
    cleaned: Mutex<BTreeSet<String>>,
    passes: AtomicUsize,
    is_over: AtomicBool,
}

impl App {
    pub fn new(lab: &Lab) -> App {
        let name = unique("maker").replace('-', "");
        let mut app = App {
            lab: lab.clone(),
            namespace: String::new(),
            name,
            objects: Vec::new(),
            disks: Vec::new(),
            operator: None,
            stubs: Default::default(),
        };
        app.namespace = app.another_namespace();
        app
    }

    pub fn add(&mut self, object: Value) -> Value {
        self.objects.push(self.lab.create(object));
        self.objects.last().unwrap().clone()
    }

    pub fn another_namespace(&mut self) -> String {
        let name = unique("app");
        self.add(namespace(&name));
        name
    }

    pub fn plain(&mut self, kind: &str, name: &str, more: Value) -> Value {
        let metadata = json!({"name": name, "namespace": self.namespace});
        self.add(with(json!({"apiVersion": "v1", "kind": kind, "metadata": metadata}), more))
    }

    pub fn disk(&mut self, name: &str, policy: &str) -> (Value, Value) {
        let disk = self.lab.disk(json!({"name": name, "namespace": self.namespace}), policy);
        let pair = (disk.claim.clone(), disk.volume.clone());
        self.objects.extend([pair.0.clone(), pair.1.clone()]);
        self.disks.push(disk);
        pair
    }

    /// Running, by its status: the lab has no Deployment controller.
    pub fn workload(&mut self, name: &str, home: &str, pod: Value) -> Value {
        let labels = json!({"run": name});
        let pod = with(json!({"containers": [{"name": "app", "image": "app"}]}), pod);
        let spec =
            json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
        let metadata = json!({"name": name, "namespace": home});
        let made = self.add(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}));
        self.lab.patch_status(&made, json!({"replicas": 1, "readyReplicas": 1}));
        made
    }

    pub fn install_operator(&mut self, home: &str) {
        let (name, group) = (format!("{}-operator", self.name), format!("{}.test", self.name));
        let crd = self.lab.crd(&group, "Bucket");
        self.objects.push(crd.definition.clone());
        let [account, key] = ["ServiceAccount", "Secret"].map(|kind| {
            self.add(json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": home}}))
        });
        let rbac = |kind: &str| json!({"apiVersion": format!("{RBAC}/v1"), "kind": kind, "metadata": {"name": name}});
        let rules = json!([{"apiGroups": [group], "resources": ["buckets"], "verbs": ["list", "watch", "patch"]}]);
        let role = self.add(with(rbac("ClusterRole"), json!({"rules": rules})));
        let subjects = json!([{"kind": "ServiceAccount", "name": name, "namespace": home}]);
        let reference = json!({"apiGroup": RBAC, "kind": "ClusterRole", "name": name});
        let binding = self.add(with(rbac("ClusterRoleBinding"), json!({"roleRef": reference, "subjects": subjects})));
        let volumes = json!([{"name": "key", "secret": {"secretName": name}}]);
        let workload = self.workload(&name, home, json!({"serviceAccountName": name, "volumes": volumes}));
        let mut operator = Operator { crd, workload, account, role, binding, key, work: Arc::default(), thread: None };
        let needs = [&operator.workload, &operator.account, &operator.key].map(|it| it.path(&self.lab));
        let (lab, work, user) =
            (self.lab.clone(), operator.work.clone(), format!("system:serviceaccount:{home}:{name}"));
        let buckets = format!("/apis/{group}/v1/buckets");
        eventually("it has its rights", || lab.request("GET", &buckets, &[("impersonate-user", &user)], None).is_ok());
        operator.thread = Some(std::thread::spawn(move || operate(&lab, &work, &user, &buckets, &needs)));
        self.operator = Some(operator);
    }

    pub fn operator(&self) -> &Operator {
        self.operator.as_ref().unwrap()
    }

    pub fn bucket(&mut self, name: &str, home: &str, more: Value) -> Value {
        let metadata = json!({"name": name, "namespace": home, "finalizers": [format!("{}.test/empty", self.name)]});
        self.add(with(self.operator().crd.object(metadata), more))
    }

    fn service_for(&mut self, home: &str) -> Value {
        let spec = json!({"type": "ExternalName", "externalName": "localhost"});
        self.add(json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "backend", "namespace": home}, "spec": spec}))
    }

    /// A webhook that must agree to any change to a Bucket, and its Service.
    pub fn webhook(&mut self, home: &str) -> (Value, Value) {
        let stub = Webhook::start_as(&format!("backend.{home}.svc"), |_| Webhook::allow());
        let reference =
            json!({"namespace": home, "name": "backend", "port": port(stub.client_config()["url"].as_str().unwrap())});
        let group = format!("{}.test", self.name);
        let service = self.service_for(home);
        let configuration = self.add(json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": self.name},
            "webhooks": [{
                "name": format!("check.{group}"), "sideEffects": "None", "admissionReviewVersions": ["v1"],
                "clientConfig": {"service": reference, "caBundle": stub.client_config()["caBundle"]},
                "rules": [{"operations": ["UPDATE"], "apiGroups": [group], "apiVersions": ["*"], "resources": ["buckets"]}],
            }],
        }));
        self.stubs.0.push(stub);
        (configuration, service)
    }

    /// An aggregated API without types, and its Service.
    pub fn api(&mut self, home: &str) -> (Value, Value) {
        let group = format!("api.{}.test", self.name);
        let types = json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": format!("{group}/v1"), "resources": []});
        let stub = self.lab.fault_proxy(move |request| match request.path().ends_with("/v1") {
            true => Fault::Reply { code: 200, headers: Vec::new(), body: types.to_string() }
                .header("content-type", "application/json"),
            false => Fault::text(404, "no"),
        });
        let service = self.service_for(home);
        let spec = json!({
            "group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100, "insecureSkipTLSVerify": true,
            "service": {"namespace": home, "name": "backend", "port": port(&stub.endpoint().url)},
        });
        let metadata = json!({"name": format!("v1.{group}")});
        let api = self.add(json!({"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": metadata, "spec": spec}));
        eventually("it is discovered", || self.lab.kubectl("api-versions").stdout.contains(&group));
        self.stubs.1.push(stub);
        (api, service)
    }
}

fn port(url: &str) -> u16 {
    url.rsplit(':').next().unwrap().parse().unwrap()
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// As the operator's service account, and only while its workload, its account and its key exist.
fn operate(lab: &Lab, work: &Work, user: &str, buckets: &str, needs: &[String; 3]) {
    let mut seen: Vec<String> = Vec::new();
    while !work.is_over.load(Ordering::SeqCst) {
        std::thread::sleep(Duration::from_millis(250));
        let listed = lab.request("GET", buckets, &[("impersonate-user", user)], None).unwrap_or_default();
        let deleting = listed["items"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["metadata"]["deletionTimestamp"].is_string());
        for bucket in deleting {
            let uid = bucket["metadata"]["uid"].as_str().unwrap().to_owned();
            seen.push(uid.clone());
            // A namespace takes a moment to get round to all that is in it.
            let is_there = |path: &String| {
                let home = path.split('/').skip_while(|part| *part != "namespaces").nth(1).unwrap();
                let is_open = lab.try_get(namespace(home)).is_ok_and(|it| it["status"]["phase"] == "Active");
                is_open && lab.try_get(path).is_ok_and(|it| it["spec"]["replicas"] != 0)
            };
            let own_key = bucket["spec"]["credentialsSecretRef"]["name"].as_str();
            let own_key = own_key.map(|name| {
                format!("/api/v1/namespaces/{}/secrets/{name}", bucket["metadata"]["namespace"].as_str().unwrap())
            });
            if seen.iter().filter(|it| **it == uid).count() >= CLEANUP_PASSES
                && needs.iter().chain(&own_key).all(is_there)
            {
                let headers = [("impersonate-user", user), ("content-type", "application/merge-patch+json")];
                let mut cleaned = work.cleaned.lock().unwrap();
                let done =
                    lab.request("PATCH", &bucket.path(lab), &headers, Some(&json!({"metadata": {"finalizers": null}})));
                cleaned.extend(done.is_ok().then_some(uid));
            }
        }
        work.passes.fetch_add(1, Ordering::SeqCst);
    }
}

impl Operator {
    pub fn has_cleaned(&self, bucket: &Value) -> bool {
        self.work.cleaned.lock().unwrap().contains(bucket["metadata"]["uid"].as_str().unwrap())
    }

    /// Returns once any cleanup that could finish has.
    pub fn give_time(&self) {
        let passes = || self.work.passes.load(Ordering::SeqCst);
        let enough = passes() + CLEANUP_PASSES + 2;
        eventually("the operator has had its time", || passes() >= enough);
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.work.is_over.store(true, Ordering::SeqCst);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
