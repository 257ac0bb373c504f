//! What the real Argo CD deletes, with disks that are really wiped.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::argocd::{Argo, project, settings};
use crate::rig::Outage;
use crate::support::{Disk, Outcome, eventually};

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn script<'a>(advice: impl IntoIterator<Item = &'a Value>) -> String {
    advice.into_iter().flat_map(|it| each(&it["commands"])).map(|it| format!("{}\n", it.as_str().unwrap())).collect()
}

/// A disk, and its claim as a repository has it.
fn disk(argo: &Argo, name: &str, annotations: Value) -> (Disk, Value) {
    let metadata = json!({"name": name, "namespace": "default", "annotations": annotations});
    let disk = argo.rig.lab.disk(metadata.clone(), "Delete");
    let claim =
        json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": disk.claim["spec"]});
    (disk, claim)
}

fn deploy(argo: &Argo, name: &str, objects: &[Value]) -> Value {
    argo.rig.lab.create(project(name));
    argo.sync(argo.application(name, objects))
}

fn forecast(argo: &Argo, targets: &str) -> Outcome {
    argo.rig.unstick(&format!("{targets} --forecast --exit-code -o json")).run()
}

fn the_forecast_names_what_goes(argo @ Argo { rig, .. }: &Argo) {
    let lab = &rig.lab;
    let (orders, claim) = disk(argo, "orders", json!({}));
    let (archive, spared) =
        disk(argo, "archive", json!({"argocd.argoproj.io/sync-options": "Prune=false,Delete=false"}));
    let (charts, kept) = disk(argo, "charts", json!({"helm.sh/resource-policy": "keep"}));
    lab.create(project("shop"));
    let child = argo.application("shop", &[claim, spared, kept, settings("shop")]);
    let root = deploy(argo, "root", std::slice::from_ref(&child));
    let child = argo.sync(child);
    let all = [&orders, &archive, &charts].map(|it| [it.claim.clone(), it.volume.clone()]).concat();
    let all = [all, vec![root.clone(), child, lab.get(settings("shop"))]].concat();

    let run = forecast(argo, "application root -n argocd");
    run.assert_code(3)
        .assert_no_writes()
        .assert_json("/forecast/summary", "The deletion would not hang, but would destroy 1 disk.");
    lab.delete(&root);
    [&root, &orders.volume].into_iter().for_each(|it| lab.wait_until_gone(it));
    let named = BTreeSet::from_iter(each(&run.json()["forecast"]["deletes"]).map(|it| it["object"]["uid"].to_string()));
    assert_eq!(named, all.iter().filter(|it| !lab.exists(*it)).map(|it| it["metadata"]["uid"].to_string()).collect());
    assert_eq!([&orders, &archive, &charts].map(Disk::has_data), [false, true, true]);
}

fn the_printed_way_keeps_what_it_deployed(argo @ Argo { rig, .. }: &Argo) {
    let (photos, claim) = disk(argo, "photos", json!({}));
    let application = deploy(argo, "gallery", &[claim]);
    let printed = forecast(argo, "application gallery -n argocd").json()["forecast"].take();
    let commands = script(each(&printed["keep"]).chain(each(&printed["order"])));
    rig.lab.bash(&commands).run().assert_code(0);
    assert!(!rig.lab.exists(&application) && rig.lab.get(&photos.claim)["metadata"]["deletionTimestamp"].is_null());
}

fn the_way_back_finds_the_old_data(argo @ Argo { rig, .. }: &Argo) {
    let lab = &rig.lab;
    let (ledger, claim) = disk(argo, "ledger", json!({}));
    let application = deploy(argo, "books", &[claim, settings("books")]);
    rig.inject(&argo.controller, Outage::ScaledToZero);
    rig.delete(&application);
    rig.pass(20);
    let repair = rig.unstick("application books -n argocd --repair --yes --allow cluster-wide").run();
    repair.assert_code(3).assert_no_writes().assert_says("This destroys the data of pvc/").assert_says("data-loss");

    let run = rig.unstick("application books -n argocd --rescue --yes -o json").run();
    run.assert_code(0);
    rig.restore(&argo.controller);
    [&application, &ledger.claim, &settings("books")].into_iter().for_each(|it| lab.wait_until_gone(it));
    eventually("the volume is released", || lab.get(&ledger.volume)["status"]["phase"] == "Released");
    let advice = run.json()["items"][0]["rescue"]["advice"].take();
    let rebuilding = each(&advice).filter(|it| it["summary"].as_str().unwrap().starts_with("To rebuild"));
    lab.bash(&script(rebuilding)).run().assert_code(0);
    eventually("the claim is bound", || lab.get(&ledger.claim)["status"]["phase"] == "Bound");
    assert_eq!(lab.get(&ledger.claim)["spec"]["volumeName"], ledger.volume["metadata"]["name"]);
    assert!(ledger.has_data() && lab.exists(settings("books")));
    argo.sync(application);
}

fn the_printed_order_removes_the_whole_installation(argo @ Argo { rig, .. }: &Argo) {
    let lab = &rig.lab;
    let application = deploy(argo, "wiki", &[settings("wiki")]);
    let definitions = lab.kubectl("get crd -o json").stdout;
    let run = rig.unstick("-f all.yaml -f crds.json --forecast --exit-code -o json");
    let run = run.file("all.yaml", include_str!("argocd.yaml")).file("crds.json", definitions).run();
    let printed = run.assert_code(3).json()["forecast"].take();
    assert!(each(&printed["hangs"]).any(|it| it["object"]["name"] == "wiki"), "{run}");
    assert!(script([&printed["order"][0]]).lines().all(|it| it.contains(".argoproj.io ")), "{run}");

    lab.bash(&script(each(&printed["order"]))).run().assert_code(0);
    assert!(!lab.exists(&application) && !lab.exists(settings("wiki")) && !lab.exists("/api/v1/namespaces/argocd"));
}

#[test]
fn what_argo_cd_deletes_is_seen() {
    let argo = Argo::install();
    the_forecast_names_what_goes(&argo);
    the_printed_way_keeps_what_it_deployed(&argo);
    the_way_back_finds_the_old_data(&argo);
    the_printed_order_removes_the_whole_installation(&argo);
}
