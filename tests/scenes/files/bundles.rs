//! One cluster, in the layout of each tool that collects it.

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::{Desk, objects, of_kind, verdict, without, yaml};
use crate::text;

const LOG: &str = "starting\nERROR cannot delete shop/web: the pool is drained";

type Files = Vec<(String, String)>;

fn cluster() -> Vec<Value> {
    objects(
        "[{is: Node worker, status: {conditions: [{type: Ready, status: 'True', lastHeartbeatTime: 1m ago}]}},
          {is: Service web, deleted: 1h, finalizers: [pool.acme.test/release], spec: {clusterIP: '***HIDDEN***'}},
          {is: Deployment acme/pool-operator}, {is: Pod acme/pool-operator-1, node: worker, labels: {app: pool-operator}},
          {is: Widget.acme.test blue, deleted: 1h, finalizers: [acme.test/x]},
          {is: PersistentVolumeClaim data, deleted: 1h}]",
    )
}

fn bare(items: Vec<Value>) -> Vec<Value> {
    items.iter().map(|it| without(&without(it, "/kind"), "/apiVersion")).collect()
}

fn typed(kind: &str, items: Vec<Value>) -> Value {
    let api_version = if kind == "Deployment" { "apps/v1" } else { "v1" };
    json!({"apiVersion": api_version, "items": items, "kind": format!("{kind}List"), "metadata": {}})
}

fn support_bundle() -> Files {
    let all = cluster();
    let hidden = yaml(&json!(of_kind(&all, "Widget"))).replace("  kind:", "  address: ***HIDDEN***\n  kind:");
    let files = [
        ("nodes.json", json!({"metadata": {}, "items": bare(of_kind(&all, "Node"))}).to_string()),
        ("services/shop.json", json!(bare(of_kind(&all, "Service"))).to_string()),
        ("pvcs/shop.json", format!("{:#}", typed("PersistentVolumeClaim", of_kind(&all, "PersistentVolumeClaim")))),
        ("deployments/acme.json", typed("Deployment", of_kind(&all, "Deployment")).to_string()),
        ("pods/acme.json", typed("Pod", of_kind(&all, "Pod")).to_string()),
        ("pods/shop.json", json!({"kind": "PodList", "apiVersion": "v1", "items": null}).to_string()),
        ("pods/logs/acme/pool-operator-1/app.log", LOG.into()),
        ("custom-resources/widgets.acme.test/shop.yaml", hidden),
        ("configmaps/shop.json", "{\"kind\": \"ConfigMapList\", \"items\": [{\"data\": \"***HIDDEN***}]}".into()),
        ("groups.json", json!([{"name": "apps"}]).to_string()),
        ("pvs-errors.json", json!(["forbidden"]).to_string()),
        ("pvs.json", String::new()),
    ];
    let version =
        ("b/version.yaml".into(), "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec: {}\n".into());
    files.into_iter().map(|(name, text)| (format!("b/cluster-resources/{name}"), text)).chain([version]).collect()
}

fn must_gather() -> Files {
    let all = cluster();
    let list = |kind: &str| format!("---\n{}", yaml(&typed(kind, of_kind(&all, kind))));
    let files = [
        ("timestamp", "2026-01-01 04:00:00.5 +0100 CET m=+0.1\n".into()),
        ("event-filter.html", "<html>".into()),
        ("cluster-scoped-resources/core/nodes/worker.yaml", yaml(&all[0])),
        ("namespaces/shop/core/services.yaml", list("Service")),
        ("namespaces/shop/core/persistentvolumeclaims.yaml", list("PersistentVolumeClaim")),
        ("namespaces/shop/core/pods.yaml", yaml(&typed("Pod", Vec::new()))),
        ("namespaces/shop/acme.test/widgets/blue.yaml", yaml(&of_kind(&all, "Widget")[0])),
        ("namespaces/acme/apps/deployments.yaml", list("Deployment")),
        ("namespaces/acme/pods/pool-operator-1/pool-operator-1.yaml", yaml(&of_kind(&all, "Pod")[0])),
        (
            "namespaces/acme/pods/pool-operator-1/app/app/logs/current.log",
            LOG.replace("ERROR", "2026-01-01T02:59:00Z ERROR"),
        ),
        ("namespaces/acme/pods/pool-operator-1/app/app/logs/previous.log", String::new()),
    ];
    files.into_iter().map(|(name, text)| (format!("b/image/{name}"), text)).collect()
}

fn cluster_info(print: fn(&Value) -> String) -> Files {
    let (all, pod) = (cluster(), "container app of pod acme/pool-operator-1");
    let list = |kind: &str| print(&typed(kind, bare(of_kind(&all, kind))));
    let log = format!("==== START logs for {pod} ====\n{{\n{LOG}==== END logs for {pod} ====\n");
    let files = [
        ("nodes.json", list("Node")),
        ("acme/deployments.json", list("Deployment")),
        ("acme/pods.json", list("Pod")),
        ("acme/pool-operator-1/logs.txt", log),
        ("shop/services.json", list("Service")),
    ];
    files.into_iter().map(|(name, text)| (format!("b/{name}"), text)).collect()
}

fn archive(files: &Files) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, text) in files.iter().rev() {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[track_caller]
fn assert_quotes_the_log(report: &Value) {
    let item = &report["items"][0];
    assert!(verdict(report) == "stuck" && text(&item["summary"]).contains("the pool is drained"), "{report:#}");
    assert!((3540..=3601).contains(&item["ageSeconds"].as_u64().unwrap()), "{report:#}");
}

#[test]
fn each_layout_is_read_as_a_folder_and_as_an_archive_with_its_logs_and_its_time() {
    for files in [support_bundle(), must_gather(), cluster_info(|it| format!("{it:#}\n"))] {
        let desk = Desk::new();
        files.iter().for_each(|(name, text)| _ = desk.put(name, text));
        desk.put("b.tar.gz", archive(&files));
        for input in ["b", "b.tar.gz"] {
            assert_quotes_the_log(&desk.report(&format!("svc web -n shop --from {input}")));
        }
        let piped = desk.feed("--from - -o name", |stdin| stdin.write_all(&archive(&files)));
        assert_eq!(piped.ends(0).stdout, desk.run("--from b -o name").stdout);
    }
}

#[test]
fn a_cluster_info_dump_is_read_as_a_stream() {
    for files in [cluster_info(|it| format!("{it:#}\n")), cluster_info(|it| format!("---\n{}", yaml(it)))] {
        let stream = String::from_iter(files.into_iter().map(|(_, text)| text));
        assert_quotes_the_log(&Desk::new().put("dump", stream).report("svc web -n shop --from dump"));
    }
}

#[test]
fn an_empty_list_counts_a_damaged_one_does_not_and_other_files_are_counted() {
    for (files, passed) in
        [(support_bundle(), "passed over 4 other files"), (must_gather(), "passed over 1 other file")]
    {
        let desk = Desk::new();
        desk.put("b.tgz", archive(&files)).run("pvc data -n shop --from b.tgz").says("no pod uses it").says(passed);
        desk.run("--from b.tgz").ends(0).says("widget/blue");
    }
    let desk = Desk::new();
    let run = desk.put("b.tgz", archive(&support_bundle())).run("cm -n shop --from b.tgz");
    run.says("configmaps/shop.json").says("as far as could be checked");
    let whole = archive(&support_bundle());
    desk.put("cut.tgz", &whole[..whole.len() / 2]).run("--from cut.tgz").ends(1).says("cut short");
}

#[cfg(unix)]
#[test]
fn no_link_or_path_leads_out_of_the_input() {
    let (desk, all) = (Desk::new(), cluster());
    desk.put("outside/secret.yaml", yaml(&all[1])).put("in/node.yaml", yaml(&all[0]));
    std::os::unix::fs::symlink("../outside", desk.path().join("in/folder")).unwrap();
    std::os::unix::fs::symlink("../outside/secret.yaml", desk.path().join("in/file.yaml")).unwrap();
    desk.run("--from in").ends(0).never_says("service/web").says("passed over 2");

    let mut tar = tar::Builder::new(Vec::new());
    let mut link = tar::Header::new_gnu();
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_size(0);
    tar.append_link(&mut link, "a.yaml", desk.path().join("outside/secret.yaml")).unwrap();
    let (mut header, node) = (tar::Header::new_gnu(), yaml(&all[0]));
    header.as_old_mut().name[..15].copy_from_slice(b"../escaped.yaml");
    header.set_size(node.len() as u64);
    header.set_cksum();
    tar.append(&header, node.as_bytes()).unwrap();
    desk.put("in/b.tar", tar.into_inner().unwrap()).run("--from in/b.tar").ends(0).never_says("service/web");
    assert_eq!(std::fs::read_dir(desk.path()).unwrap().count(), 2);
}
