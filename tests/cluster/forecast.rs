//! Each stack is forecast, deleted as a user would, and compared. Then it is built again, and deleted in the printed order.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::stage::{pod, with};
use crate::staged::{App, namespace};
use crate::support::{Lab, eventually, schema};

const CONTROLLERS: &str = "*,-deployment,-nodelifecycle";

fn lab() -> Lab {
    static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::options().controllers(CONTROLLERS).start_for_process());
    LAB.clone()
}

#[derive(PartialEq, Clone, Copy)]
enum Expect {
    /// Given that its operator destroys no data.
    Harmless,
    /// It hangs, or leaves or destroys something, and the order gets through.
    Ordered,
    NoOrder,
}

fn uids<'a>(objects: impl IntoIterator<Item = &'a Value>) -> BTreeSet<&'a str> {
    objects.into_iter().map(|it| it["object"]["uid"].as_str().unwrap()).collect()
}

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap()
}

fn manifest(app: &App, targets: &[Value]) -> String {
    let id = |it: &Value| {
        let it = app.lab.get(it);
        let metadata = json!({"name": it["metadata"]["name"], "namespace": it["metadata"]["namespace"]});
        format!("---\n{}\n", json!({"apiVersion": it["apiVersion"], "kind": it["kind"], "metadata": metadata}))
    };
    targets.iter().map(id).collect()
}

fn forecast(app: &App, manifest: &str, expect: Expect, words: &str) -> Value {
    let catalog = "finalizers: [{name: '*.test/empty', owner: the operator, purpose: tidies, loss: None., risk: leak, sparesData: true}]";
    let catalog = if expect == Expect::Harmless { catalog } else { "finalizers: []" };
    let run = |flags: &str| {
        let line = format!("-f - --forecast --exit-code --catalog known.yaml {flags}");
        app.lab.unstick(&line).file("known.yaml", catalog).stdin(manifest).run()
    };
    let (text, report) = (run(""), run("-o json"));
    text.assert_code(if expect == Expect::Harmless { 0 } else { 3 }).assert_stdout(words);
    assert!(expect != Expect::Harmless || text.stdout.lines().count() == 1, "{text}");
    assert!(text.requests().iter().all(|it| it.is_read() || it.resource == "subjectaccessreviews"));
    schema::assert_valid(&report.json());
    report.json()["forecast"].take()
}

/// What the forecast says goes has gone, what hangs is still there, and nothing else was touched.
fn compare(app: &App, forecast: &Value, hanging: &BTreeSet<&str>, also_gone: &BTreeSet<&str>) {
    let (deletes, destroys) = (uids(each(&forecast["deletes"])), uids(each(&forecast["destroys"])));
    let is_behind_a_hang =
        |it: &Value| it["spec"]["claimRef"]["uid"].as_str().is_some_and(|claim| hanging.contains(claim));
    let goes = |it: &Value| {
        also_gone.contains(uid(it))
            || (deletes.contains(uid(it)) && !hanging.contains(uid(it)) && !is_behind_a_hang(it))
    };
    let now = |it: &Value| app.lab.try_get(it).ok().filter(|now| uid(now) == uid(it));
    for object in &app.objects {
        let name = format!("{} {}", object["kind"], object["metadata"]["name"]);
        if goes(object) {
            eventually(&format!("{name} has gone"), || now(object).is_none());
        } else if hanging.contains(uid(object)) {
            eventually(&format!("{name} is being deleted"), || {
                now(object).unwrap()["metadata"]["deletionTimestamp"].is_string()
            });
        }
    }
    app.operator.iter().for_each(|operator| operator.give_time());
    for object in app.objects.iter().filter(|it| !goes(it)) {
        let now = now(object).unwrap_or_else(|| panic!("{object} went, against {forecast:#}"));
        assert_eq!(now["metadata"]["deletionTimestamp"].is_string(), hanging.contains(uid(object)), "{now}");
    }
    for disk in &app.disks {
        assert_eq!(!disk.has_data(), destroys.contains(uid(&disk.volume)) && goes(&disk.volume), "{forecast:#}");
    }
}

fn check(lab: &Lab, expect: Expect, words: &str, build: impl Fn(&mut App) -> Vec<Value>) {
    let mut app = App::new(lab);
    let targets = build(&mut app);
    let text = manifest(&app, &targets);
    let found = forecast(&app, &text, expect, words);
    lab.bash("kubectl delete -f - --wait=false").stdin(text).run().assert_code(0);
    compare(&app, &found, &uids(each(&found["hangs"]).filter(|it| it["later"] == false)), &BTreeSet::new());
    let commands = |found: &Value| -> Vec<String> {
        each(&found["order"]).flat_map(|wave| each(&wave["commands"])).map(|it| it.as_str().unwrap().into()).collect()
    };
    if expect == Expect::NoOrder {
        return assert!(
            commands(&found).is_empty() && found["order"][0]["summary"].to_string().contains("Repair first")
        );
    }
    app.objects.iter().filter(|it| it["kind"] == "APIService" && lab.exists(it)).for_each(|it| drop(lab.delete(it)));

    let mut app = App::new(lab);
    let targets = build(&mut app);
    let found = forecast(&app, &manifest(&app, &targets), expect, words);
    lab.bash(&commands(&found).join("\n")).run().assert_code(0);
    let outliving = each(&found["hangs"]).filter(|it| it["later"] == true && it["object"]["kind"] != "Bucket");
    compare(&app, &found, &BTreeSet::new(), &uids(outliving));
    for bucket in app.objects.iter().filter(|it| it["kind"] == "Bucket" && !lab.exists(it)) {
        assert!(app.operator().has_cleaned(bucket), "{bucket} went without its cleanup");
    }
}

/// An operator in a namespace of its own, and two Buckets in the app's.
fn served(app: &mut App) -> Vec<Value> {
    let (home, own) = (app.another_namespace(), app.namespace.clone());
    app.install_operator(&home);
    ["logs", "photos"].map(|name| app.bucket(name, &own, json!({}))).into()
}

fn served_and(app: &mut App, more: impl Fn(&crate::staged::Operator) -> Vec<&Value>) -> Vec<Value> {
    let buckets = served(app);
    more(app.operator()).into_iter().cloned().chain(buckets).collect()
}

fn user_of(app: &mut App, claim: &str, node: &str) -> Value {
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
    // With no grace period, it needs no kubelet to go.
    let spec = json!({"spec": {"volumes": volumes, "terminationGracePeriodSeconds": 0}});
    app.add(with(pod(&app.namespace, "db", node), spec))
}

#[test]
fn a_plain_application_is_harmless() {
    check(&lab(), Expect::Harmless, "would not hang", |app| {
        let web = app.workload("web", &app.namespace.clone(), json!({}));
        let owner = json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": uid(&web)}]);
        app.plain("ConfigMap", "owned", json!({"metadata": {"ownerReferences": owner}}));
        app.plain("ConfigMap", "bystander", json!({}));
        vec![
            web,
            app.plain("Secret", "key", json!({})),
            app.plain("Service", "web", json!({"spec": {"ports": [{"port": 80}]}})),
        ]
    });
}

#[test]
fn objects_with_a_healthy_controller_are_harmless() {
    check(&lab(), Expect::Harmless, "would not hang", served);
}

#[test]
fn a_namespace_whose_operator_lives_elsewhere_is_harmless() {
    check(&lab(), Expect::Harmless, "2 buckets", |app| {
        served(app);
        app.disk("kept", "Retain");
        vec![namespace(&app.namespace)]
    });
}

#[test]
fn a_crd_whose_operator_stays_is_harmless() {
    check(&lab(), Expect::Harmless, "2 buckets", |app| {
        served(app);
        vec![app.operator().crd.definition.clone()]
    });
}

#[test]
fn an_operator_that_serves_nothing_is_harmless() {
    check(&lab(), Expect::Harmless, "would not hang", |app| {
        app.install_operator(&app.namespace.clone());
        let (configuration, service) = app.webhook(&app.namespace.clone());
        let it = app.operator();
        [&it.workload, &it.account, &it.role, &it.binding, &it.crd.definition, &configuration, &service]
            .map(Value::clone)
            .into()
    });
}

#[test]
fn a_manifest_with_the_operator_and_its_objects() {
    check(&lab(), Expect::Ordered, "also takes its controller, deployment/", |app| {
        served_and(app, |it| vec![&it.crd.definition, &it.account, &it.role, &it.binding, &it.workload])
    });
}

#[test]
fn a_namespace_with_the_operator_and_its_objects() {
    check(&lab(), Expect::Ordered, "it waits for what hangs", |app| {
        let home = app.namespace.clone();
        app.install_operator(&home);
        app.bucket("logs", &home, json!({}));
        vec![namespace(&home)]
    });
}

#[test]
fn the_operator_s_account() {
    check(&lab(), Expect::Ordered, "its controller's account", |app| served_and(app, |it| vec![&it.account]));
}

#[test]
fn the_operator_s_binding() {
    check(&lab(), Expect::Ordered, "its controller's rights", |app| served_and(app, |it| vec![&it.binding]));
}

#[test]
fn a_binding_that_another_makes_up_for_is_harmless() {
    check(&lab(), Expect::Harmless, "would not hang", |app| {
        let targets = served_and(app, |it| vec![&it.binding]);
        let name = format!("{}-spare", app.name);
        app.add(with(targets[0].clone(), json!({"metadata": {"name": name, "uid": null, "resourceVersion": null}})));
        targets
    });
}

#[test]
fn the_operator_s_key() {
    check(&lab(), Expect::Ordered, "the credentials", |app| served_and(app, |it| vec![&it.key]));
}

#[test]
fn a_namespace_with_the_key_that_an_object_names() {
    check(&lab(), Expect::Ordered, "the credentials for its cleanup, secret/own", |app| {
        let (home, own) = (app.another_namespace(), app.namespace.clone());
        app.install_operator(&home);
        app.plain("Secret", "own", json!({}));
        app.bucket("logs", &own, json!({"spec": {"credentialsSecretRef": {"name": "own"}}}));
        vec![namespace(&own)]
    });
}

#[test]
fn an_operator_whose_objects_stay() {
    check(&lab(), Expect::Ordered, "would leave 2 buckets", |app| {
        served(app);
        vec![app.operator().workload.clone()]
    });
}

#[test]
fn a_controller_that_is_down_already() {
    check(&lab(), Expect::NoOrder, "--replicas=1", |app| {
        let buckets = served(app);
        app.lab.merge_patch(&app.operator().workload, json!({"spec": {"replicas": 0}}));
        buckets
    });
}

#[test]
fn a_webhook_that_would_outlive_its_service() {
    check(&lab(), Expect::Ordered, "must not outlive its backend", |app| {
        let buckets = served(app);
        [app.webhook(&app.namespace.clone()).1].into_iter().chain(buckets).collect()
    });
}

#[test]
fn an_api_that_would_outlive_its_namespace() {
    check(&Lab::options().controllers(CONTROLLERS).start(), Expect::Ordered, "would outlive its backend", |app| {
        let (_, service) = app.api(&app.namespace.clone());
        vec![service]
    });
}

#[test]
fn a_dead_api_holds_any_namespace() {
    check(&Lab::options().controllers(CONTROLLERS).start(), Expect::NoOrder, "does not answer", |app| {
        let (api, service) = app.api("default");
        app.lab.delete(&service);
        app.objects.retain(|it| *it != service);
        let is_missed = || app.lab.unstick("-A").run().stdout.contains("does not answer");
        eventually("it is dead", || app.lab.get(&api)["status"]["conditions"][0]["status"] == "False" && is_missed());
        vec![namespace(&app.namespace)]
    });
}

#[test]
fn a_pod_on_a_dead_node() {
    check(&lab(), Expect::NoOrder, "is down", |app| vec![app.add(pod(&app.namespace, "web", &app.lab.node(false)))]);
}

#[test]
fn a_claim_that_another_pod_uses() {
    check(&lab(), Expect::NoOrder, "still used by pod/db", |app| {
        let (claim, _) = app.disk("data", "Delete");
        user_of(app, "data", &app.lab.node(true));
        vec![claim]
    });
}

#[test]
fn a_volume_before_its_claim_before_its_pod() {
    check(&lab(), Expect::Harmless, "would not hang", |app| {
        let (claim, volume) = app.disk("data", "Retain");
        vec![volume, claim, user_of(app, "data", &app.lab.node(true))]
    });
}

#[test]
fn a_namespace_with_a_disk() {
    check(&lab(), Expect::Ordered, "would destroy 1 disk", |app| {
        app.disk("data", "Delete");
        app.disk("kept", "Retain");
        user_of(app, "data", &app.lab.node(true));
        vec![namespace(&app.namespace)]
    });
}
