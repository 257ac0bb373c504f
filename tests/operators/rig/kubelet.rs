//! Stands in for the scheduler and the kubelet: it runs a pod's containers as local processes, and reports on them.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{each, text};
use crate::support::{Lab, User};

pub const NODE: &str = "worker";
const JSON: &[(&str, &str)] = &[("content-type", "application/json")];

/// By a part of an image's name, the command that stands for it. A pod with any other image stays Pending.
pub type Images = Vec<(String, Vec<String>)>;
pub type Log = Vec<(Timestamp, String)>;
/// By namespace and name.
type Pods = BTreeMap<(String, String), Pod>;

pub struct Kubelet {
    pods: Arc<Mutex<Pods>>,
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

struct Pod {
    uid: String,
    containers: Vec<Container>,
    reported: Value,
}

struct Container {
    spec: Value,
    process: Child,
    started: Timestamp,
    log: Arc<Mutex<Log>>,
    reader: JoinHandle<()>,
}

impl Kubelet {
    pub fn start(lab: &Lab, images: Images) -> Self {
        let node = lab.create(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": NODE}}));
        lab.patch_status(&node, json!({"conditions": [{"type": "Ready", "status": "True"}]}));
        lab.merge_patch(&node, json!({"spec": {"taints": null}}));
        let (pods, (stop, stopped)) = (Arc::<Mutex<Pods>>::default(), mpsc::channel());
        let (lab, shared) = (lab.clone(), pods.clone());
        let thread = std::thread::spawn(move || {
            while stopped.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                sync(&lab, &images, &mut shared.lock().unwrap());
            }
        });
        Self { pods, thread: Some((stop, thread)) }
    }

    /// Of the pods whose names start so, and of the containers likewise.
    pub fn log(&self, namespace: &str, pod: &str, container: &str) -> Log {
        self.visit(namespace, pod, container, |it| it.log.lock().unwrap().clone()).concat()
    }

    pub fn processes(&self, namespace: &str, pod: &str) -> Vec<u32> {
        self.visit(namespace, pod, "", |it| it.process.id())
    }

    fn visit<T>(&self, namespace: &str, pod: &str, container: &str, read: impl Fn(&Container) -> T) -> Vec<T> {
        let pods = self.pods.lock().unwrap();
        let chosen = pods.iter().filter(|((place, name), _)| place == namespace && name.starts_with(pod));
        let containers = chosen.flat_map(|(_, pod)| &pod.containers);
        containers.filter(|it| text(&it.spec["name"]).starts_with(container)).map(read).collect()
    }
}

impl Drop for Kubelet {
    fn drop(&mut self) {
        let (stop, thread) = self.thread.take().unwrap();
        drop(stop);
        assert!(thread.join().is_ok() || std::thread::panicking(), "the kubelet failed");
    }
}

/// A write fails where the pod has just gone, and the next pass sees that.
fn sync(lab: &Lab, images: &Images, running: &mut Pods) {
    let listed = lab.get("/api/v1/pods");
    let is_wanted = |it: &Value| it["metadata"]["deletionTimestamp"].is_null();
    running.retain(|_, pod| each(&listed["items"]).any(|it| it["metadata"]["uid"] == pod.uid && is_wanted(it)));
    for pod in each(&listed["items"]) {
        let (namespace, name) = (text(&pod["metadata"]["namespace"]), text(&pod["metadata"]["name"]));
        let (path, key) = (format!("/api/v1/namespaces/{namespace}/pods/{name}"), (namespace.into(), name.into()));
        let entrypoint = |spec: &Value| images.iter().find(|(image, _)| text(&spec["image"]).contains(image));
        let Some(commands) = Option::<Vec<_>>::from_iter(each(&pod["spec"]["containers"]).map(entrypoint)) else {
            continue;
        };
        if !is_wanted(pod) {
            let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}});
            let _ = lab.request("DELETE", &path, JSON, Some(&options));
        } else if pod["spec"]["nodeName"].is_null() {
            let binding = json!({"metadata": {"name": name}, "target": {"name": NODE}});
            let _ = lab.request("POST", &format!("{path}/binding"), JSON, Some(&binding));
        } else if let Some(known) = running.get_mut(&key) {
            let status = known.status();
            if status != known.reported && lab.try_merge_patch(format!("{path}/status"), status.clone()).is_ok() {
                known.reported = status;
            }
        } else if let Some(kubeconfig) = kubeconfig(lab, pod) {
            let start = |(spec, (_, command)): (&Value, &(String, Vec<String>))| {
                Container::start(spec, command, environment(lab, pod, spec, &kubeconfig))
            };
            let containers = each(&pod["spec"]["containers"]).zip(commands).map(start).collect();
            running.insert(key, Pod { uid: text(&pod["metadata"]["uid"]).into(), containers, reported: Value::Null });
        }
    }
}

/// The file, with a token of the pod's service account. None while that does not exist.
fn kubeconfig(lab: &Lab, pod: &Value) -> Option<String> {
    let (namespace, name) = (text(&pod["metadata"]["namespace"]), pod["spec"]["serviceAccountName"].as_str());
    let name = name.unwrap_or("default");
    let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
    let issued = lab.request("POST", &path, JSON, Some(&json!({"spec": {"expirationSeconds": 86400}}))).ok()?;
    let mut config =
        User { name: name.into(), token: text(&issued["status"]["token"]).into() }.kubeconfig(lab.endpoint());
    config["contexts"][0]["context"]["namespace"] = namespace.into();
    let file = lab.file(&format!("{}.kubeconfig", text(&pod["metadata"]["uid"])));
    std::fs::write(&file, config.to_string()).unwrap();
    Some(file.display().to_string())
}

fn environment(lab: &Lab, pod: &Value, container: &Value, kubeconfig: &str) -> HashMap<String, String> {
    let value = |variable: &Value| -> Option<String> {
        let (field, secret) = (&variable["valueFrom"]["fieldRef"]["fieldPath"], &variable["valueFrom"]["secretKeyRef"]);
        if let Some(path) = field.as_str() {
            return Some(pod.pointer(&format!("/{}", path.replace('.', "/")))?.as_str()?.into());
        }
        let Some(name) = secret["name"].as_str() else { return variable["value"].as_str().map(str::to_owned) };
        let found = lab.try_get(format!("/api/v1/namespaces/{}/secrets/{name}", text(&pod["metadata"]["namespace"])));
        String::from_utf8(BASE64_STANDARD.decode(found.ok()?["data"][text(&secret["key"])].as_str()?).ok()?).ok()
    };
    let home = lab.file("").display().to_string();
    let given = [("KUBECONFIG", kubeconfig), ("HOME", &home), ("TMPDIR", &home), ("PATH", "/usr/bin:/bin")];
    let given =
        given.into_iter().chain([("HOSTNAME", text(&pod["metadata"]["name"])), ("PYTHONDONTWRITEBYTECODE", "1")]);
    let own = each(&container["env"]).filter_map(|it| Some((text(&it["name"]).into(), value(it)?)));
    given.map(|(name, value)| (name.into(), value.into())).chain(own).collect()
}

impl Pod {
    fn status(&mut self) -> Value {
        let statuses = Vec::from_iter(self.containers.iter_mut().map(Container::status));
        let ready = if statuses.iter().all(|it| it["ready"] == true) { "True" } else { "False" };
        let conditions = json!([{"type": "Ready", "status": ready, "lastTransitionTime": self.containers[0].started}]);
        json!({"status": {"phase": "Running", "conditions": conditions, "containerStatuses": statuses}})
    }
}

impl Container {
    fn start(spec: &Value, entrypoint: &[String], environment: HashMap<String, String>) -> Self {
        let expand = |word: &str| {
            environment.iter().fold(word.to_owned(), |word, (name, value)| word.replace(&format!("$({name})"), value))
        };
        let words = entrypoint.iter().map(String::as_str).chain(each(&spec["args"]).map(text)).map(expand);
        let (output, writer) = std::io::pipe().unwrap();
        // A leader puts its host's name in its Lease.
        let mut command = Command::new("unshare");
        command.args(["--uts", "sh", "-ec", r#"hostname "$HOSTNAME"; exec "$@""#, "sh"]);
        command.args(words).env_clear().envs(&environment).current_dir(&environment["TMPDIR"]);
        let process = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let log = Arc::<Mutex<Log>>::default();
        let sink = log.clone();
        let reader = std::thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                sink.lock().unwrap().push((Timestamp::now(), line));
            }
        });
        Self { spec: spec.clone(), process, started: Timestamp::now(), log, reader }
    }

    /// One that has ended stays in its back-off, which is where a real one spends nearly all its time.
    fn status(&mut self) -> Value {
        let mut status = json!({"name": self.spec["name"], "image": self.spec["image"], "imageID": ""});
        let state = match self.process.try_wait().unwrap().filter(|_| self.reader.is_finished()) {
            None => json!({"ready": true, "restartCount": 0, "state": {"running": {"startedAt": self.started}}}),
            Some(exit) => json!({
                "ready": false, "restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
                "lastState": {"terminated": {"exitCode": exit.code().unwrap_or(137), "reason": "Error"}},
            }),
        };
        json_patch::merge(&mut status, &state);
        status
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
