//! One set-up, and the comparison of what kubectl and the plugin make of it.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::PermissionsExt;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Invocation, Lab, Outcome, PLUGIN, User, unique};

/// The namespace that the kubeconfig's context names.
pub const SHOP: &str = "shop";
/// A namespace that only a flag or a second context names.
pub const OTHER: &str = "other";

static LAB: LazyLock<Lab> = LazyLock::new(|| {
    let lab = Lab::options().without_controller_manager().start();
    for name in [SHOP, OTHER] {
        lab.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    }
    lab
});

pub fn base64(text: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(text)
}

/// Starts as a working kubeconfig at `conf/main`, which `KUBECONFIG` names. Each program gets its own copy of all files.
pub struct Setup {
    pub lab: Lab,
    pub user: User,
    pub config: Value,
    /// The name of a ConfigMap that exists in every namespace.
    pub probe: String,
    /// What both programs are started through, such as `unshare`.
    pub wrapper: Vec<String>,
    files: Vec<(String, Vec<u8>)>,
    variables: Vec<(String, String)>,
    flags: Vec<String>,
}

pub struct Runs {
    pub kubectl: Outcome,
    pub plugin: Outcome,
}

impl Runs {
    /// A file that each program's run left in its home folder: kubectl's, then the plugin's.
    pub fn files(&self, name: &str) -> [String; 2] {
        [&self.kubectl, &self.plugin].map(|run| std::fs::read_to_string(run.home.path().join(name)).unwrap_or_default())
    }
}

impl Setup {
    pub fn new() -> Self {
        let lab = LAB.clone();
        let user = lab.privileged_user();
        let mut config = user.kubeconfig(lab.endpoint());
        config["contexts"][0]["context"]["namespace"] = SHOP.into();
        let probe = unique("probe");
        for namespace in [SHOP, OTHER, "default"] {
            let metadata = json!({"name": probe, "namespace": namespace});
            lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
        }
        let variables = vec![("KUBECONFIG".into(), "conf/main".into())];
        Self { lab, user, config, probe, wrapper: Vec::new(), files: Vec::new(), variables, flags: Vec::new() }
    }

    pub fn url(&self) -> String {
        self.lab.endpoint().url.clone()
    }

    pub fn ca(&self) -> String {
        self.lab.endpoint().ca_pem.clone()
    }

    pub fn token(&self) -> String {
        self.user.token.clone()
    }

    /// Sets fields of the cluster. `null` unsets one.
    pub fn cluster(&mut self, fields: Value) -> &mut Self {
        for (key, value) in fields.as_object().unwrap() {
            self.config["clusters"][0]["cluster"][key] = value.clone();
        }
        self
    }

    /// Replaces the user's whole entry.
    pub fn login(&mut self, user: Value) -> &mut Self {
        self.config["users"][0]["user"] = user;
        self
    }

    /// Adds a `cluster`, `user` or `context`.
    pub fn define(&mut self, kind: &str, name: &str, entry: Value) -> &mut Self {
        self.config[format!("{kind}s")].as_array_mut().unwrap().push(json!({"name": name, kind: entry}));
        self
    }

    pub fn yaml(&self) -> String {
        serde_saphyr::to_string(&self.config).unwrap()
    }

    pub fn file(&mut self, name: &str, content: impl Into<Vec<u8>>) -> &mut Self {
        self.files.push((name.into(), content.into()));
        self
    }

    pub fn env(&mut self, name: &str, value: impl Into<String>) -> &mut Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn flags(&mut self, flags: impl AsRef<str>) -> &mut Self {
        self.flags.extend(flags.as_ref().split_whitespace().map(String::from));
        self
    }

    /// A service account that may read ConfigMaps: its user name, and a token that is a JWT.
    pub fn service_account(&self) -> User {
        let name = unique("robot");
        self.lab.create(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}));
        let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}});
        let path = format!("/api/v1/namespaces/default/serviceaccounts/{name}/token");
        let reply = self.lab.request("POST", &path, &[("content-type", "application/json")], Some(&request)).unwrap();
        let token = reply["status"]["token"].as_str().unwrap().into();
        let account = User { name: format!("system:serviceaccount:default:{name}"), token };
        self.lab.grant(&account, None, json!([{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]));
        account
    }

    pub fn kubectl(&self) -> Invocation {
        self.invocation(&["kubectl", "get"])
    }

    pub fn plugin(&self) -> Invocation {
        self.invocation(&[PLUGIN])
    }

    fn invocation(&self, program: &[&str]) -> Invocation {
        let mut words = self.wrapper.iter().map(String::as_str).chain(program.iter().copied());
        let mut invocation = self.lab.command(words.next().unwrap()).args(words);
        invocation = invocation.args(["configmap", &self.probe]).args(&self.flags).file("conf/main", self.yaml());
        for (name, content) in &self.files {
            invocation = invocation.file(name, content);
            if content.starts_with(b"#!") {
                std::fs::set_permissions(invocation.home().path().join(name), PermissionsExt::from_mode(0o755))
                    .unwrap();
            }
        }
        self.variables.iter().fold(invocation, |invocation, (name, value)| invocation.env(name, value))
    }

    /// Both read the probe as the usual user, in the usual namespace.
    #[track_caller]
    pub fn both_work(&self) -> Runs {
        self.both_reach(&self.user.name, SHOP)
    }

    #[track_caller]
    pub fn both_work_in(&self, namespace: &str) -> Runs {
        self.both_reach(&self.user.name, namespace)
    }

    #[track_caller]
    pub fn both_reach(&self, user: &str, namespace: &str) -> Runs {
        let (kubectl, expected) = self.observe(self.kubectl());
        kubectl.assert_code(0);
        let (plugin, seen) = self.observe(self.plugin());
        plugin.assert_code(0).assert_stdout(&format!("namespace {namespace}")).assert_never_says(&self.user.token);
        assert_eq!(seen, expected, "the plugin (left) and kubectl (right) differ");
        let reads: Vec<_> = seen.iter().map(|read| (read.user.as_str(), read.namespace.as_str())).collect();
        assert_eq!(reads, [(user, namespace)]);
        Runs { kubectl, plugin }
    }

    /// Neither reads the probe, and the plugin says why in these words.
    #[track_caller]
    pub fn both_fail(&self, words: &str) -> Runs {
        let (kubectl, by_kubectl) = self.observe(self.kubectl());
        kubectl.assert_code(1);
        let (plugin, by_plugin) = self.observe(self.plugin());
        plugin.assert_code(1).assert_stderr(words).assert_never_says(&self.user.token);
        assert_eq!((by_kubectl, by_plugin), Default::default());
        Runs { kubectl, plugin }
    }

    fn observe(&self, invocation: Invocation) -> (Outcome, BTreeSet<ProbeRead>) {
        let mut log = std::fs::File::open(self.lab.file("audit.log")).unwrap();
        log.seek(SeekFrom::End(0)).unwrap();
        let outcome = invocation.run();
        let mut added = Vec::new();
        log.read_to_end(&mut added).unwrap();
        let added = String::from_utf8_lossy(&added);
        let events = added.lines().filter(|line| line.contains(&self.probe)).flat_map(serde_json::from_str::<Value>);
        // Only the event for the reply names an impersonated user, and the server logs it before the reply ends.
        let reads =
            events.filter(|event| event["objectRef"]["name"] == self.probe && event["responseStatus"]["code"] == 200);
        (outcome, reads.map(|event| ProbeRead::from(&event)).collect())
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ProbeRead {
    /// Who the request counted as.
    user: String,
    namespace: String,
    /// The real and the impersonated user, with UIDs, groups and extras.
    identities: String,
}

impl From<&Value> for ProbeRead {
    fn from(event: &Value) -> Self {
        let user = event.get("impersonatedUser").unwrap_or(&event["user"]);
        let mut identities = json!([event["user"], event["impersonatedUser"]]);
        identities.sort_all_objects();
        Self {
            user: user["username"].as_str().unwrap().into(),
            namespace: event["objectRef"]["namespace"].as_str().unwrap().into(),
            identities: identities.to_string(),
        }
    }
}
