//! The real Argo CD, which syncs Applications from a git repository in the lab's folder.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::assert_headline;
use crate::rig::{Outage, Rig};
use crate::support::{Outcome, eventually, poll};

const CONTROLLER: &str = "argocd-application-controller";
const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
const REFRESH: &str = "argocd.argoproj.io/refresh";
const CONFIG_MAPS: (&str, &str) = ("", "configmaps");

/// Its processes listen on fixed ports, so only one installation can run at a time.
static PORTS: Mutex<()> = Mutex::new(());

pub struct Argo {
    pub rig: Rig,
    pub controller: Value,
    /// Dropped after the rig has stopped them.
    _ports: MutexGuard<'static, ()>,
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "namespace": "argocd", "finalizers": [FINALIZER]});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})
}

pub fn project(name: &str) -> Value {
    object("AppProject", name, json!({"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}))
}

pub fn settings(name: &str) -> Value {
    let metadata = json!({"name": format!("{name}-settings"), "namespace": "default"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"theme": "dark"}})
}

impl Argo {
    pub fn install() -> Self {
        let _ports = PORTS.lock().unwrap_or_else(PoisonError::into_inner);
        let bin = crate::installed("UNSTICK_ARGOCD_BIN");
        let rig = Rig::start(&[("argocd", &format!("{bin}/argocd")), ("redis", &format!("{bin}/redis-server"))]);
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let versions = json!({"versions": [{"name": "v1alpha1", "served": true, "storage": true, "schema": schema}]});
        for kind in ["Application", "AppProject", "ApplicationSet"] {
            rig.lab.crd_with("argoproj.io", kind, versions.clone());
        }
        rig.apply(include_str!("argocd.yaml"));
        Self { controller: rig.workload("statefulsets", "argocd", CONTROLLER), rig, _ports }
    }

    /// An Application in a project of its own, once it has deployed a ConfigMap with this `metadata`.
    fn deploy(&self, name: &str, metadata: Value) -> Value {
        let mut content = settings(name);
        json_patch::merge(&mut content["metadata"], &metadata);
        self.rig.lab.create(project(name));
        self.sync(self.application(name, &[content]))
    }

    /// One that is yet to be created, with a repository that has these objects.
    pub fn application(&self, name: &str, objects: &[Value]) -> Value {
        let (lab, content) = (&self.rig.lab, String::from_iter(objects.iter().map(|it| format!("---\n{it}\n"))));
        let repository = lab.file(&format!("{name}.git")).display().to_string();
        let commit = "git add . && git -c user.name=lab -c user.email=lab@acme.test commit -qm Deploy";
        let line = format!("git init -q -b main {repository} && cd {repository} && cat >all.yaml && {commit}");
        lab.bash(&line).stdin(content).run().assert_code(0);
        let spec = json!({
            "project": name,
            "source": {"repoURL": format!("file://{repository}"), "path": ".", "targetRevision": "main"},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": "default"},
            "syncPolicy": {"automated": {}},
        });
        object("Application", name, spec)
    }

    pub fn sync(&self, application: Value) -> Value {
        let application = self.rig.lab.try_get(&application).unwrap_or_else(|_| self.rig.lab.create(application));
        eventually("it is synced", || {
            let now = self.refreshed(&application);
            now["status"]["sync"]["status"] == "Synced" && now["status"]["operationState"]["phase"] == "Succeeded"
        });
        application
    }

    /// Asks the controller to look at it now, and not minutes later.
    fn refreshed(&self, application: &Value) -> Value {
        let lab = &self.rig.lab;
        lab.merge_patch(application, json!({"metadata": {"annotations": {REFRESH: "hard"}}}));
        let now = || Some(lab.get(application)).filter(|it| it["metadata"]["annotations"][REFRESH].is_null());
        poll(now).unwrap_or_else(|| panic!("it never looked:\n{}", self.rig.log(&self.controller)))
    }

    /// Twenty minutes on. A scan of the cluster has to agree with it.
    fn diagnose(&self, kind: &str, name: &str) -> Outcome {
        self.rig.pass(20);
        let run = self.rig.unstick(&format!("{kind} {name} -n argocd --dry-run -o json")).run();
        run.assert_code(0).assert_no_writes().assert_never_says("admission");
        let (direct, scan) = (run.json()["items"][0].take(), self.rig.unstick("-A -o json").run().json());
        let listed = scan["items"].as_array().unwrap().iter().find(|it| it["object"] == direct["object"]).unwrap();
        assert_eq!(
            (&listed["verdict"], &listed["causeId"]),
            (&direct["verdict"], &direct["causeId"]),
            "{listed}\n{run}"
        );
        run
    }

    /// The controller has done the cleanup itself.
    fn finishes(&self, application: &Value) {
        self.rig.lab.wait_until_gone(application);
        assert!(!self.rig.lab.exists(settings(application["metadata"]["name"].as_str().unwrap())));
    }
}

fn awaits_approval(argo @ Argo { rig, .. }: &Argo) {
    let marked = json!({"annotations": {"argocd.argoproj.io/sync-options": "Delete=confirm"}});
    let application = argo.deploy("ledger", marked);
    rig.delete(&application);
    rig.wait_for_log(&argo.controller, "requires manual confirmation");
    let run = argo.diagnose("application", "ledger");
    assert_headline(&run, "protected", &["requires manual confirmation"], &["leak", "interrupt"]);
    run.assert_stdout("argocd.argoproj.io/deletion-approved").assert_never_says("serviceaccount");
    rig.unstick("application ledger -n argocd --yes").run().assert_code(3).assert_no_writes();
    let approval = json!({"argocd.argoproj.io/deletion-approved": jiff::Timestamp::now()});
    rig.lab.merge_patch(&application, json!({"metadata": {"annotations": approval}}));
    argo.finishes(&application);
}

fn project_in_use(argo @ Argo { rig, .. }: &Argo) {
    let application = argo.deploy("wiki", json!({}));
    rig.delete(&project("wiki"));
    assert_headline(
        &argo.diagnose("appproject", "wiki"),
        "protected",
        &["used by application"],
        &["leak", "interrupt"],
    );

    rig.lab.merge_patch(project("wiki"), json!({"metadata": {"finalizers": null}}));
    eventually("it misses the project", || argo.refreshed(&application)["status"]["conditions"].is_array());
    rig.delete(&application);
    eventually("it has tried", || {
        rig.lab.get(&application)["status"]["conditions"].to_string().contains("DeletionError")
    });
    let run = argo.diagnose("application", "wiki");
    assert_headline(&run, "stuck", &["needs appproject/wiki, which is already gone"], &["leak"]);
    run.assert_never_says("deletion-approved");
    rig.lab.create(project("wiki"));
    rig.restore(&argo.controller);
    argo.finishes(&application);
}

fn without_a_right(argo @ Argo { rig, .. }: &Argo) {
    let application = argo.deploy("mail", json!({}));
    let role = rig.revoke(&argo.controller, CONTROLLER, CONFIG_MAPS);
    rig.delete(&application);
    rig.wait_for_log(&argo.controller, "cannot delete resource");
    assert_headline(&argo.diagnose("application", "mail"), "stuck", &["may not delete configmaps"], &["leak"]);
    rig.give_back(&argo.controller, &role, CONFIG_MAPS);
    rig.restore(&argo.controller);
    argo.finishes(&application);
}

fn waits_for_what_it_deployed(argo @ Argo { rig, .. }: &Argo) {
    let application = argo.deploy("chat", json!({"finalizers": ["acme.test/export"]}));
    rig.delete(&application);
    rig.wait_for_log(&argo.controller, "remaining for deletion");
    let run = argo.diagnose("application", "chat");
    assert_headline(&run, "stuck", &["acme.test/export"], &["leak"]);
    let run = rig.unstick("application chat -n argocd --yes").run();
    assert!(run.assert_code(0).writes().iter().all(|write| write.resource == "configmaps"), "{run}");
    argo.finishes(&application);
}

fn down(argo @ Argo { rig, .. }: &Argo) {
    let application = argo.deploy("blog", json!({}));
    rig.inject(&argo.controller, Outage::Crashing);
    rig.delete(&application);
    assert_headline(&argo.diagnose("application", "blog"), "stuck", &["crash-looping", "--retired-flag"], &["leak"]);
    rig.inject(&argo.controller, Outage::Uninstalled);
    assert_headline(&argo.diagnose("application", "blog"), "stuck", &["not visible"], &["leak"]);
    let mut stopped = argo.controller.clone();
    stopped["spec"]["replicas"] = 0.into();
    rig.lab.create(stopped);
    assert_headline(&argo.diagnose("application", "blog"), "stuck", &["Argo CD", "scaled to zero"], &["leak"]);
    let run = rig.unstick("application blog -n argocd --repair --yes --allow cluster-wide").run();
    assert!(run.assert_code(0).writes().iter().all(|write| write.resource == "statefulsets"), "{run}");
    argo.finishes(&application);
}

#[test]
fn goes_through_every_fault() {
    let argo = Argo::install();
    for fault in [awaits_approval, project_in_use, without_a_right, waits_for_what_it_deployed, down] {
        fault(&argo);
    }
}
