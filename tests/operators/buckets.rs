//! An operator process with its own service account, and the objects that stand for it in the cluster.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Crd, Fault, FaultProxy, Invocation, Lab, PLUGIN, User, eventually, repository};

pub const HOME: &str = "acme-system";
const NAME: &str = "bucket-operator";
const RBAC: &str = "rbac.authorization.k8s.io";

#[derive(Clone, Copy)]
pub enum Framework {
    Kopf,
    Kube,
}

pub struct Operator {
    pub lab: Lab,
    pub crd: Crd,
    framework: Framework,
    process: Option<Process>,
    log: Arc<Mutex<Vec<(Timestamp, String)>>>,
    /// How far the plugin's clock is ahead, and so the log's too.
    offset: Arc<Mutex<SignedDuration>>,
    /// There is no kubelet, so this serves the process's output as its pod's log.
    proxy: FaultProxy,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

pub fn deployment() -> Value {
    let labels = json!({"app": NAME});
    let template = json!({"metadata": {"labels": labels}, "spec": pod()["spec"]});
    let spec = json!({"selector": {"matchLabels": labels}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": NAME, "namespace": HOME}, "spec": spec})
}

fn pod() -> Value {
    let metadata = json!({"name": format!("{NAME}-5d9-x2k"), "namespace": HOME, "labels": {"app": NAME}});
    let spec =
        json!({"nodeName": "worker", "serviceAccountName": NAME, "containers": [{"name": "app", "image": "app"}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

pub fn binding() -> Value {
    json!({
        "apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRoleBinding", "metadata": {"name": NAME},
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": NAME},
        "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": HOME}],
    })
}

impl Operator {
    pub fn install(framework: Framework) -> Operator {
        // The Deployment's status must stay as it is written here.
        let lab = Lab::options().without_controller_manager().start();
        let crd = lab.crd("storage.acme.test", "Bucket");
        for name in [HOME, "shop"] {
            lab.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
        }
        lab.create(
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": NAME, "namespace": HOME}}),
        );
        let rules = json!([
            {"apiGroups": ["storage.acme.test"], "resources": ["buckets"], "verbs": ["get", "list", "watch", "patch"]},
            {"apiGroups": ["apiextensions.k8s.io"], "resources": ["customresourcedefinitions"], "verbs": ["list", "watch"]},
            {"apiGroups": [""], "resources": ["events"], "verbs": ["create"]},
        ]);
        lab.create(json!({"apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRole", "metadata": {"name": NAME}, "rules": rules}));
        lab.create(binding());
        lab.create(deployment());
        let (log, offset) =
            (Arc::<Mutex<Vec<(Timestamp, String)>>>::default(), Arc::<Mutex<SignedDuration>>::default());
        let (lines, shift) = (log.clone(), offset.clone());
        let proxy = lab.fault_proxy(move |request| {
            let stamped = |(time, line): &(Timestamp, String)| format!("{} {line}\n", *time + *shift.lock().unwrap());
            match request.path().ends_with("/log") {
                true => Fault::text(200, &lines.lock().unwrap().iter().map(stamped).collect::<String>()),
                false => Fault::Pass,
            }
        });
        let mut operator = Operator { lab, crd, framework, process: None, log, offset, proxy };
        operator.start();
        operator
    }

    pub fn start(&mut self) {
        let lab = &self.lab;
        let path = format!("/api/v1/namespaces/{HOME}/serviceaccounts/{NAME}/token");
        let token = lab.request("POST", &path, &[("content-type", "application/json")], Some(&json!({}))).unwrap();
        let user = User { name: NAME.into(), token: token["status"]["token"].as_str().unwrap().into() };
        let kubeconfig = lab.file("operator.kubeconfig");
        std::fs::write(&kubeconfig, user.kubeconfig(lab.endpoint()).to_string()).unwrap();
        let mut command = match self.framework {
            Framework::Kopf => {
                let mut kopf = Command::new(std::env::var("UNSTICK_KOPF").expect("run tests/operators/run"));
                kopf.args(["run", "--standalone", "--all-namespaces"]);
                kopf.arg(repository().join("tests/operators/kopf_operator.py"));
                kopf
            }
            Framework::Kube => Command::new(Path::new(PLUGIN).with_file_name("examples").join("kube-operator")),
        };
        let (output, writer) = std::io::pipe().unwrap();
        command.env_clear().env("KUBECONFIG", kubeconfig).env("HOME", lab.file("")).env("PYTHONDONTWRITEBYTECODE", "1");
        self.process = Some(Process(command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap()));
        let log = self.log.clone();
        std::thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                log.lock().unwrap().push((Timestamp::now(), line));
            }
        });
        lab.merge_patch(deployment(), json!({"spec": {"replicas": 1}}));
        lab.patch_status(deployment(), json!({"replicas": 1, "readyReplicas": 1}));
        lab.create(pod());
    }

    pub fn stop(&mut self) {
        self.process = None;
        self.lab.merge_patch(deployment(), json!({"spec": {"replicas": 0}}));
        self.lab.delete_with_grace(pod(), 0);
    }

    /// Returns once the operator has put its finalizer on it.
    pub fn bucket(&self, cleanup: &str) -> Value {
        let mut bucket = self.crd.object(json!({"name": "photos", "namespace": "shop"}));
        bucket["spec"] = json!({"cleanup": cleanup});
        let bucket = self.lab.create(bucket);
        eventually("the operator has seen the bucket", || !self.lab.finalizers(&bucket).is_empty());
        bucket
    }

    pub fn wait_for_log(&self, words: &str) {
        eventually(&format!("the log says {words}"), || self.log.lock().unwrap().iter().any(|it| it.1.contains(words)));
    }

    /// The plugin on the bucket, as if the deletion had begun so many minutes earlier.
    pub fn unstick(&self, flags: &str, minutes: i64) -> Invocation {
        *self.offset.lock().unwrap() = SignedDuration::from_mins(minutes);
        self.lab
            .unstick(&format!("bucket photos -n shop {flags}"))
            .via(self.proxy.endpoint())
            .later(&format!("{minutes}m"))
    }
}
