//! A real node, joined to the shared lab for the length of one test.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering};

use serde_json::{Value, json};

use crate::support::{Lab, eventually, repository};

pub struct Node {
    pub name: String,
    script: Child,
    log: PathBuf,
}

impl Node {
    pub fn start() -> Node {
        assert!(std::env::var_os("UNSTICK_CONTAINER_RUNTIME").is_some(), "run these tests with tests/kubelet/run");
        static NEXT: AtomicU8 = AtomicU8::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed).to_string();
        let lab = Lab::shared();
        let name = format!("worker-{number}");
        let log = lab.file(&format!("{name}.log"));
        let script = Command::new("unshare")
            .args(["--pid", "--fork", "--kill-child", "--mount-proc"])
            .arg(repository().join("tests/kubelet/node.sh"))
            .args([&name, &number])
            .arg(lab.file("admin.kubeconfig"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let mut node = Node { name, script, log };
        let said = BufReader::new(node.script.stdout.take().unwrap()).lines().next().map(Result::unwrap);
        assert_eq!(said.as_deref(), Some("ready"));
        node.wait_for_readiness("True");
        node
    }

    pub fn wait_for_readiness(&self, status: &str) {
        eventually(&format!("the readiness of {} is {status}", self.name), || {
            let node = Lab::shared().try_get(format!("/api/v1/nodes/{}", self.name)).unwrap_or_default();
            let mut conditions = node["status"]["conditions"].as_array().into_iter().flatten();
            conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == status)
        });
    }

    /// Its containers keep running, as on a node that is cut off.
    pub fn kill_kubelet(&mut self) {
        writeln!(self.script.stdin.as_mut().unwrap()).unwrap();
    }

    /// The spec of a pod on this node whose one container prints `lines`, then sleeps and ignores SIGTERM.
    pub fn pod_spec(&self, container: &str, lines: &[&str]) -> Value {
        let script = ["sh", "-c", r#"printf '%s\n' "$@"; exec sleep 86400"#, "sh"];
        json!({
            "nodeName": self.name,
            "hostNetwork": true,
            "terminationGracePeriodSeconds": 1,
            "containers": [{
                "name": container,
                "image": "lab.test/busybox:1",
                "imagePullPolicy": "Never",
                "command": script,
                "args": lines,
            }],
        })
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // Waiting closes the script's stdin, which is its signal to stop.
        let _ = self.script.wait();
        if std::thread::panicking() {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            eprintln!("--- the end of {}'s log\n{}", self.name, lines[lines.len().saturating_sub(20)..].join("\n"));
        }
    }
}
