//! Users who are not the cluster's admin: the built-in `admin` role in one namespace, and the roles that are shipped.

use serde_json::{Value, json};

use crate::gates::of_steps;
use crate::stage::{config_map, pod, with};
use crate::support::{Crd, Lab, User, repository};

const HOLD: &str = "tenant.test/hold";

struct Tenancy {
    lab: Lab,
    namespace: String,
    user: User,
    /// The tenant may do anything with this type, and nothing with the next.
    own: Crd,
    hidden: Crd,
}

impl Tenancy {
    fn new() -> Tenancy {
        let lab = Lab::shared();
        let (namespace, own, hidden) =
            (lab.namespace("team"), lab.crd("own.test", "Report"), lab.crd("platform.test", "Store"));
        lab.crd("snapshot.storage.k8s.io", "VolumeSnapshot");
        let user = lab.tenant(&[&namespace]);
        lab.grant(&user, Some(&namespace), json!([{"apiGroups": ["own.test"], "resources": ["*"], "verbs": ["*"]}]));
        Tenancy { lab, namespace, user, own, hidden }
    }

    fn metadata(&self, name: &str) -> Value {
        json!({"namespace": self.namespace, "name": name, "finalizers": [HOLD]})
    }

    fn service(&self, name: &str) -> Value {
        json!({"apiVersion": "v1", "kind": "Service", "metadata": self.metadata(name), "spec": {"clusterIP": "None"}})
    }

    fn finished_user_of(&self, claim: &str) -> Value {
        let mount = json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]}});
        let user = self.lab.create(with(pod(&self.namespace, &format!("job-{claim}"), &self.lab.node(true)), mount));
        self.lab.patch_status(&user, json!({"phase": "Succeeded"}))
    }

    #[track_caller]
    fn assert_costs_data_loss(&self, object: &Value) {
        let dry_run = self.lab.unstick_old(object, "--dry-run -o json").as_user(&self.user).run();
        assert!(of_steps(&dry_run, "risks").to_string().contains("data-loss"), "{dry_run}");
        self.lab.unstick_old(object, "--yes").as_user(&self.user).run().assert_code(3).assert_no_writes();
    }
}

fn owned_by(owner: &Value, namespace: &str, name: &str) -> Value {
    let it = &owner["metadata"];
    let reference =
        json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": it["name"], "uid": it["uid"]});
    json!({"namespace": namespace, "name": name, "ownerReferences": [reference]})
}

#[test]
fn a_tenant_releases_everyday_objects_with_plain_yes() {
    let team = Tenancy::new();
    let Tenancy { lab, namespace, user, .. } = &team;
    let backend = json!({"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}});
    let objects = [
        config_map(namespace, "settings", &[HOLD]),
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": team.metadata("key")}),
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": team.metadata("in"), "spec": backend}),
        team.own.object(team.metadata("weekly")),
        team.service("web"),
        pod(namespace, "worker", &lab.node(false)),
    ];
    let disk = lab.disk(json!({"namespace": namespace, "name": "scratch"}), "Delete");
    team.finished_user_of("scratch");
    lab.delete(&disk.claim);
    lab.unstick_old(&disk.claim, "--rescue --yes").as_user(user).run().assert_code(3).assert_stdout("Have an admin");
    for object in objects.map(|it| lab.stuck(it)).iter().chain([&disk.claim]) {
        let run = lab.unstick_old(object, "--yes").as_user(user).run();
        run.assert_code(0).assert_stdout("Could not check").assert_never_says("Warning");
        assert!(!lab.exists(object), "{run}");
        if object["kind"] == "PersistentVolumeClaim" {
            run.assert_stdout("This may destroy the data of pvc/scratch").assert_never_says("no risk");
        }
    }
}

#[test]
fn a_disk_behind_an_owner_that_cannot_be_read_is_data_loss() {
    let team = Tenancy::new();
    let Tenancy { lab, namespace, .. } = &team;
    let tops = [config_map(namespace, "top", &[HOLD]), team.own.object(team.metadata("top")), team.service("top")];
    for (top, name) in tops.map(|it| lab.create(it)).iter().zip(["a", "b", "c"]) {
        let store = lab.create(team.hidden.object(owned_by(top, namespace, name)));
        let disk = lab.disk(owned_by(&store, namespace, name), "Delete");
        lab.delete(top);
        team.assert_costs_data_loss(top);
        assert!(disk.has_data());
    }
}

#[test]
fn what_a_tenant_did_not_name_or_cannot_see_into_is_data_loss() {
    let team = Tenancy::new();
    let Tenancy { lab, namespace, .. } = &team;
    // Its volume cannot be read, so that may be wiped.
    let owner = lab.create(config_map(namespace, "owner", &[HOLD]));
    let _disk = lab.disk(owned_by(&owner, namespace, "data"), "Retain");
    lab.delete(&owner);
    team.assert_costs_data_loss(&owner);

    team.assert_costs_data_loss(&lab.stuck(config_map(namespace, "theirs", &["stores.platform.test/hold"])));

    let guard = ["snapshot.storage.kubernetes.io/pvc-as-source-protection"];
    let copied = lab.disk(json!({"namespace": namespace, "name": "copied", "finalizers": guard}), "Delete");
    team.finished_user_of("copied");
    lab.delete(&copied.claim);
    team.assert_costs_data_loss(&copied.claim);
}

#[test]
fn the_shipped_roles_read_everything_and_release() {
    let lab = Lab::shared();
    lab.kubectl(&format!("apply -f {}", repository().join("docs/rbac.yaml").display())).assert_code(0);
    let (user, namespace, reports) = (lab.limited_user(), lab.namespace("roles"), lab.crd("own.test", "Report"));
    lab.bind(&user, None, "kubectl-unstick-read");
    lab.wait_until_allowed(&user, json!({"resource": "pods", "verb": "list"}));
    for (resource, subresource) in [("pods", "exec"), ("pods", "attach"), ("nodes", "proxy"), ("services", "proxy")] {
        assert!(!lab.is_allowed(&user, &json!({"resource": resource, "subresource": subresource, "verb": "get"})));
    }
    let report = lab.stuck(reports.object(json!({"namespace": namespace, "name": "weekly", "finalizers": [HOLD]})));
    let worker = lab.stuck(pod(&namespace, "worker", &lab.node(false)));
    let disk = lab.disk(json!({"namespace": namespace, "name": "data", "finalizers": [HOLD]}), "Delete");
    lab.delete(&disk.claim);
    let line = format!("-n {namespace} report/weekly pod/worker");

    let seen = lab.unstick(&format!("{line} --dry-run -o json")).later("20m").as_user(&user).run();
    let by_admin = lab.unstick(&format!("{line} --dry-run -o json")).later("20m").run();
    seen.assert_json("/planId", by_admin.json()["planId"].clone()).assert_never_says("\"why\": \"forbidden");
    for look in [format!("-n {namespace}"), format!("ns {namespace} --forecast")] {
        lab.unstick(&look).as_user(&user).run().assert_code(0).assert_never_says("forbidden");
    }
    lab.unstick(&format!("{line} --yes")).later("20m").as_user(&user).run().assert_code(3).assert_no_writes();

    lab.bind(&user, None, "kubectl-unstick-release");
    lab.wait_until_allowed(&user, json!({"resource": "pods", "verb": "patch"}));
    lab.unstick_old(&disk.claim, "--rescue --yes").as_user(&user).run().assert_code(0).assert_stdout("is back");
    let run = lab.unstick(&format!("{line} --yes")).later("20m").as_user(&user).run();
    run.assert_code(0).assert_never_says("Warning");
    assert!(!lab.exists(&report) && !lab.exists(&worker) && disk.has_data());
}
