//! Runs any controller from its own manifest: as local processes, under its service account, with its output as the
//! pod's log. The Deployment and StatefulSet controllers are the real ones.

mod clock;
mod faults;
mod kubelet;

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{Fault, FaultProxy, Invocation, Lab, ProxiedRequest, eventually};
use clock::Jumps;
pub use faults::Outage;
use kubelet::Kubelet;

pub struct Rig {
    /// The plugin's way to the cluster. It serves the logs, and moves the times.
    pub proxy: FaultProxy,
    kubelet: Arc<Kubelet>,
    jumps: Arc<Mutex<Jumps>>,
    pub lab: Lab,
}

impl Rig {
    /// `images` has, for a part of an image's name, the command that stands for its entrypoint.
    pub fn start(images: &[(&str, &str)]) -> Self {
        let lab = Lab::options().controllers("*,-nodelifecycle,-podgc").start();
        let images = images.iter().map(|(name, line)| ((*name).into(), line.split(' ').map(str::to_owned).collect()));
        let (kubelet, jumps) = (Arc::new(Kubelet::start(&lab, images.collect())), Arc::<Mutex<Jumps>>::default());
        let (logs, times) = (kubelet.clone(), jumps.clone());
        let proxy = lab.fault_proxy(move |request| serve(request, &logs, times.lock().unwrap().clone()));
        Self { proxy, kubelet, jumps, lab }
    }

    pub fn apply(&self, manifest: &str) {
        self.lab.bash("kubectl apply --server-side -f -").stdin(manifest).run().assert_code(0);
    }

    /// Waits until it is ready, and returns it in a form that can be created again.
    pub fn workload(&self, plural: &str, namespace: &str, name: &str) -> Value {
        let mut workload = self.lab.get(format!("/apis/apps/v1/namespaces/{namespace}/{plural}/{name}"));
        workload["metadata"] = json!({"name": name, "namespace": namespace, "labels": workload["metadata"]["labels"]});
        self.wait_until_ready(&workload);
        workload
    }

    fn wait_until_ready(&self, workload: &Value) {
        eventually("the controller is ready", || self.lab.get(workload)["status"]["readyReplicas"] == 1);
    }

    fn pods(&self, workload: &Value) -> Vec<Value> {
        let labels = workload["spec"]["selector"]["matchLabels"].as_object().unwrap();
        let all = self.lab.get(format!("/api/v1/namespaces/{}/pods", text(&workload["metadata"]["namespace"])));
        let is_its = |pod: &&Value| labels.iter().all(|(key, value)| pod["metadata"]["labels"][key] == *value);
        each(&all["items"]).filter(is_its).cloned().collect()
    }

    /// Until it has said these words since the last jump.
    pub fn wait_for_log(&self, workload: &Value, words: &str) {
        let (since, metadata) = (self.jumps().last(), &workload["metadata"]);
        let log = || self.kubelet.log(text(&metadata["namespace"]), text(&metadata["name"]), "");
        let has_said = || log().iter().any(|(time, line)| *time >= since && line.contains(words));
        if crate::support::poll(|| has_said().then_some(())).is_none() {
            panic!("the log never said {words}:\n{}", self.log(workload));
        }
    }

    pub fn log(&self, workload: &Value) -> String {
        let lines = self.kubelet.log(text(&workload["metadata"]["namespace"]), text(&workload["metadata"]["name"]), "");
        lines.iter().map(|(_, line)| format!("{line}\n")).collect()
    }

    /// All that has happened so far is now so many minutes older.
    pub fn pass(&self, minutes: i64) {
        let jumps = self.jumps().and(minutes);
        *self.jumps.lock().unwrap() = jumps;
    }

    fn jumps(&self) -> Jumps {
        self.jumps.lock().unwrap().clone()
    }

    /// Some minutes after all that went before.
    pub fn delete(&self, object: &Value) {
        self.pass(10);
        self.lab.delete(object);
    }

    pub fn unstick(&self, arguments: &str) -> Invocation {
        let minutes = self.jumps().minutes_until(Timestamp::now());
        self.lab.unstick(arguments).via(self.proxy.endpoint()).later(&format!("{minutes}m"))
    }
}

fn serve(request: &ProxiedRequest, kubelet: &Kubelet, jumps: Jumps) -> Fault {
    let query = request.uri.split_once('?').unwrap_or_default().1;
    let option = |name: &str| form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|it| it.1);
    match Vec::from_iter(request.path().split('/').skip(1))[..] {
        ["api", "v1", "namespaces", namespace, "pods", pod, "log"] => {
            let log = kubelet.log(namespace, pod, &option("container").unwrap_or_default());
            let tail = option("tailLines").map_or(usize::MAX, |it| it.parse().unwrap());
            let lines = log[log.len().saturating_sub(tail)..].iter();
            Fault::text(200, &String::from_iter(lines.map(|(time, line)| format!("{} {line}\n", jumps.shifted(*time)))))
        }
        ["api", _, _, ..] | ["apis", _, _, _, ..] if option("watch").is_none() => {
            Fault::rewrite(move |reply| jumps.shift_all(reply))
        }
        _ => Fault::Pass,
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
