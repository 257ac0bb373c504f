//! Starts and stops control planes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Condvar, LazyLock, Mutex};

use super::net::{Endpoint, HttpsClient, https_client};

const MAX_OWN_LABS: usize = 3;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The folder that holds a set of tools: `kubernetes` or `pwsh`.
pub fn assets(set: &str) -> PathBuf {
    static FOLDERS: LazyLock<Mutex<HashMap<String, PathBuf>>> = LazyLock::new(Mutex::default);
    let mut folders = FOLDERS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let folder = folders.entry(set.into()).or_insert_with(|| {
        let output = Command::new(repository().join("tests/lab/assets.sh")).arg(set).output().unwrap();
        assert!(output.status.success(), "cannot get {set}:\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    });
    folder.clone()
}

/// A handle on a control plane. Clones share it, and it stops with the last of them.
#[derive(Clone)]
pub struct Lab {
    pub(super) state: Arc<State>,
}

pub(super) struct State {
    pub client: HttpsClient,
    pub users_taken: AtomicUsize,
    /// By `apiVersion` and kind: the plural, and whether it is namespaced.
    pub resources: Mutex<HashMap<(String, String), (String, bool)>>,
    pub tokens: HashMap<String, String>,
    endpoint: Endpoint,
    folder: PathBuf,
    _script: Script,
    _slot: Option<Slot>,
}

impl Lab {
    /// The control plane that all tests of this process share. It stops when the process ends.
    pub fn shared() -> Lab {
        static SHARED: LazyLock<Lab> = LazyLock::new(|| LabOptions::default().launch(None));
        SHARED.clone()
    }

    /// Like `shared`, but with no controller manager, so that objects stay as a test leaves them.
    pub fn shared_without_controllers() -> Lab {
        static SHARED: LazyLock<Lab> = LazyLock::new(|| Lab::options().without_controller_manager().launch(None));
        SHARED.clone()
    }

    /// A control plane for one test, for what disturbs a whole cluster.
    pub fn own() -> Lab {
        Lab::options().start()
    }

    /// `Lab::options().controllers("*,-podgc").start()`
    pub fn options() -> LabOptions {
        LabOptions::default()
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.state.endpoint
    }

    /// A file that `control-plane.sh` documents, such as `client-ca.key` or `plugin.kubeconfig`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.state.folder.join(name)
    }

    /// 34 for Kubernetes 1.34.
    pub fn minor_version(&self) -> u32 {
        self.get("/version")["minor"].as_str().unwrap().trim_end_matches('+').parse().unwrap()
    }
}

#[derive(Default)]
#[must_use]
pub struct LabOptions {
    script_flags: Vec<String>,
    apiserver_flags: Vec<String>,
}

impl LabOptions {
    /// kube-controller-manager's `--controllers`.
    pub fn controllers(mut self, list: &str) -> Self {
        self.script_flags.extend(["--controllers".into(), list.into()]);
        self
    }

    pub fn without_controller_manager(mut self) -> Self {
        self.script_flags.push("--no-controller-manager".into());
        self
    }

    pub fn apiserver_flag(mut self, flag: &str) -> Self {
        self.apiserver_flags.push(flag.into());
        self
    }

    pub fn start(self) -> Lab {
        self.launch(Some(Slot::take()))
    }

    /// For a lab that a static keeps. It takes no slot, since it would never give that back.
    pub fn start_for_process(self) -> Lab {
        self.launch(None)
    }

    fn launch(self, slot: Option<Slot>) -> Lab {
        let binaries = assets("kubernetes");
        let folder = tempfile::Builder::new().prefix("unstick-lab-").tempdir().unwrap().keep();
        let (reader, writer) = std::io::pipe().unwrap();
        let script = Command::new(repository().join("tests/lab/control-plane.sh"))
            .args(self.script_flags)
            .arg("--remove")
            .arg(&folder)
            .arg("--")
            .args(self.apiserver_flags)
            .env("KUBEBUILDER_ASSETS", binaries)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .map(Script)
            .unwrap();
        let url = read_url(BufReader::new(reader));
        let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
        let endpoint = Endpoint { url, ca_pem: read("ca.crt") };
        let tokens = read("tokens.csv")
            .lines()
            .map(|line| line.split(',').collect::<Vec<_>>())
            .map(|fields| (fields[1].to_owned(), fields[0].to_owned()))
            .collect();
        Lab {
            state: Arc::new(State {
                client: https_client(&endpoint.ca_pem),
                users_taken: AtomicUsize::new(0),
                resources: Mutex::default(),
                tokens,
                endpoint,
                folder,
                _script: script,
                _slot: slot,
            }),
        }
    }
}

fn read_url(output: impl BufRead) -> String {
    let mut said = Vec::new();
    for line in output.lines().map_while(Result::ok) {
        if let Some(url) = line.strip_prefix("ready ") {
            return url.into();
        }
        said.push(line);
    }
    panic!("the control plane did not start:\n{}", said.join("\n"));
}

struct Script(Child);

impl Drop for Script {
    fn drop(&mut self) {
        // Waiting closes the script's stdin, which is its signal to stop.
        let _ = self.0.wait();
    }
}

static OWN_LABS: Mutex<usize> = Mutex::new(0);
static SLOT_FREED: Condvar = Condvar::new();

struct Slot;

impl Slot {
    fn take() -> Slot {
        *SLOT_FREED.wait_while(OWN_LABS.lock().unwrap(), |running| *running >= MAX_OWN_LABS).unwrap() += 1;
        Slot
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        *OWN_LABS.lock().unwrap() -= 1;
        SLOT_FREED.notify_one();
    }
}
