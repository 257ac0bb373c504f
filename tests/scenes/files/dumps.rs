//! What a file lacks is unknown, what it has comes first, and its commands go nowhere by accident.

use serde_json::{Value, json};

use super::{Desk, list, objects, of_kind, verdict, without, yaml};
use crate::{each, text};

const STATEFUL: &str = "[{is: Node worker}, {is: PersistentVolumeClaim data, disk: Delete},
    {is: Pod db-0, node: worker, claims: [data], deleted: 20m, owners: [StatefulSet db]}]";

fn lease(name: &str, renewed: &str) -> String {
    format!(
        "{{is: Lease {name}, spec: {{renewTime: {renewed} ago, holderIdentity: maker-1-a, leaseDurationSeconds: 15}}}}"
    )
}

fn namespace_that_says(kind: &str, message: &str) -> Value {
    let mut namespace = objects("[{is: Namespace shop, deleted: 2h}]").remove(0);
    namespace["status"] = json!({"conditions": [{"type": kind, "status": "True", "message": message}]});
    namespace
}

#[test]
fn a_part_that_was_trimmed_is_unknown() {
    let (desk, all) = (Desk::new(), objects(STATEFUL));
    let pod = &of_kind(&all, "Pod")[0];
    for part in ["/spec", "/spec/nodeName", "/metadata/deletionGracePeriodSeconds"] {
        let report = desk.put("pod.yaml", yaml(&without(pod, part))).report("pod db-0 --from pod.yaml");
        assert_eq!((verdict(&report), &report["items"][0]["steps"]), ("unknown", &json!([])), "{part}: {report:#}");
        desk.run("pod db-0 --from pod.yaml").never_says("never had a node").never_says("half").says("kubectl get");
    }
    desk.put("pod.yaml", yaml(pod)).put("node.yaml", yaml(&without(&of_kind(&all, "Node")[0], "/status")));
    desk.run("pod db-0 --from pod.yaml --from node.yaml").ends(0).never_says("NotReady");

    let cut = yaml(pod).replace("  volumes:", "  ...\n  volumes:");
    desk.put("pod.yaml", cut).run("--from pod.yaml").ends(0).says("cut short").never_says("no risk");
}

#[test]
fn one_object_is_no_list_and_a_list_covers_only_its_namespaces() {
    let all = objects(
        "[{is: PersistentVolumeClaim data, deleted: 20m}, {is: Pod web, node: a}, {is: Pod other/web, node: a},
          {is: Pod user, node: a, claims: [data]}]",
    );
    let (desk, pods) = (Desk::new(), of_kind(&all, "Pod"));
    let with = |pods: String| desk.put("in/pods.yaml", pods).run("pvc data -n shop --from in");
    desk.put("in/claim.yaml", yaml(&all[0]));
    with(yaml(&pods[0])).says("unknown state").never_says("no pod uses it");
    with(yaml(&list(&pods[1..2]))).says("unknown state");
    with(format!("$ kubectl get pods -l app=web -o yaml\n{}", yaml(&list(&pods[..1])))).says("unknown state");
    with(format!("$ kubectl get po -n shop -o yaml\n{}Error from server (Forbidden): no\n", yaml(&list(&[]))))
        .says("unknown state")
        .says("Forbidden");
    with(yaml(&list(&pods[..1]))).says("no pod uses it");
    with(format!("$ kubectl get po -n shop -o yaml\n{}", yaml(&list(&[])))).says("no pod uses it");
    with(yaml(&pods[2])).says("a running pod is still using the claim");
}

#[test]
fn a_dump_is_read_at_its_own_time() {
    let all = objects(&format!(
        "[{{is: Node worker}}, {{is: Pod web, node: worker, deleted: 10s}}, {}, {}, {{is: Deployment acme/maker}},
          {{is: Widget.acme.test blue, deleted: 1h, finalizers: [acme.test/x], spec: {{}}, status: {{}}}}]",
        lease("kube-node-lease/worker", "2s"),
        lease("acme/1a.acme.test", "3s"),
    ));
    let desk = Desk::new();
    assert_eq!(
        verdict(&desk.put("all.yaml", yaml(&list(&all))).report("pod web -n shop --from all.yaml")),
        "progressing"
    );
    desk.run("widget blue -n shop --from all.yaml").says("for 59m").never_says("stopped renewing");

    // What was fetched a day later must not make the first dump's Leases look as if they had run out.
    let mut later = objects(&format!("[{}]", lease("kube-system/scheduler", "0s"))).remove(0);
    later["spec"]["renewTime"] = "2026-01-02T03:00:00Z".into();
    desk.put("later.yaml", yaml(&later));
    desk.run("widget/blue pod/web -n shop --from all.yaml --from later.yaml")
        .never_says("stopped renewing")
        .never_says("NotReady");

    desk.put("timeless.yaml", yaml(&list(&all[..2])));
    desk.run("pod web --from timeless.yaml").says("unknown state").says("has no date").says("leases");
}

#[test]
fn a_lone_namespace_is_found_and_its_conditions_give_the_cause() {
    let desk = Desk::new();
    let dead = "Discovery failed for some groups, 1 failing: unable to retrieve the complete list of server APIs: \
        metrics.k8s.io/v1beta1: the server is currently unable to handle the request";
    let broken = "Failed to delete all resource types, 1 remaining: conversion webhook for acme.test/v1, Kind=Widget failed: x509";
    for (kind, message, cause, wanted) in [
        ("NamespaceDeletionDiscoveryFailure", dead, "v1beta1.metrics.k8s.io", "apiservices"),
        ("NamespaceDeletionContentFailure", broken, "x509", "crd"),
        (
            "NamespaceContentRemaining",
            "Some resources are remaining: widgets.acme.test has 1 resource instances",
            "remain",
            "get widgets.acme.test -n shop",
        ),
    ] {
        let report = desk.put("ns.yaml", yaml(&namespace_that_says(kind, message))).report("--from ns.yaml");
        assert!(text(&report["items"][0]["summary"]).contains(cause), "{report:#}");
        assert!(
            report["toSettle"].to_string().contains(wanted) && report["items"][0]["steps"] == json!([]),
            "{report:#}"
        );
    }
    desk.put("map.yaml", yaml(&objects("[{is: ConfigMap other/a}]")[0]));
    assert_eq!(desk.report("-A --from ns.yaml --from map.yaml")["items"][0]["object"]["name"], "shop");
}

#[test]
fn a_definition_s_condition_gives_the_cause() {
    let message = "could not list instances: conversion webhook for acme.test/v1, Kind=Widget failed: x509: certificate has expired";
    let mut crd = objects(
        "[{is: CustomResourceDefinition widgets.acme.test, defines: Widget, deleted: 1h,
           finalizers: [customresourcecleanup.apiextensions.k8s.io]}]",
    )
    .remove(0);
    crd["status"]["conditions"] =
        json!([{"type": "Terminating", "reason": "InstanceDeletionFailed", "message": message}]);
    let report = Desk::new().put("crd.yaml", yaml(&crd)).report("--from crd.yaml");
    assert!(
        verdict(&report) == "stuck" && text(&report["items"][0]["summary"]).contains("certificate has expired"),
        "{report:#}"
    );
    assert!(report["toSettle"].to_string().contains("widgets.acme.test") && report["items"][0]["steps"] == json!([]));
}

#[test]
fn no_command_has_an_invented_value_or_reaches_the_reader_s_cluster() {
    let all = objects(
        "[{is: Cactus.acme.test a, deleted: 1h, finalizers: [acme.test/x]}, {is: ConfigMap b, deleted: 1h, finalizers: [acme.test/x]},
          {is: PersistentVolumeClaim data, disk: Delete, deleted: 1h}, {is: Pod db, node: a, claims: [data]}]",
    );
    let desk = Desk::new();
    desk.put("a.yaml", yaml(&without(&all[0], "/metadata/uid"))).put("all.yaml", yaml(&list(&all)));
    let run = desk.run("--from a.yaml -o wide");
    run.says("kubectl patch cactus.acme.test a").never_says("/metadata/uid").never_says("get cactuses");
    assert!(desk.report("--from a.yaml")["items"][0]["object"]["uid"].is_null());

    desk.run("--from all.yaml -A --record case.json").ends(0);
    for line in ["", "cactus a", "pvc data", "pvc data --rescue", "ns shop --forecast"] {
        for file in ["all.yaml", "case.json"] {
            let report = desk.report(&format!("{line} -n shop --from all.yaml"));
            let reads = Vec::from_iter(each(&report["toSettle"]).map(text));
            let printed = desk.run(&format!("{line} -n shop --from {file} -o wide")).stdout;
            let commands =
                printed.lines().map(str::trim).filter(|it| it.starts_with("kubectl ") && !reads.contains(it));
            for command in commands {
                let guard = if command.starts_with("kubectl unstick") { file } else { "--context THEIR-CONTEXT" };
                assert!(command.contains(guard), "{command}");
            }
        }
    }
    desk.run("cactus a --from all.yaml --context prod").says("-n shop --context prod").never_says("THEIR-CONTEXT");
}

#[test]
fn a_recording_of_a_dump_keeps_its_doubts() {
    let (desk, pod) = (Desk::new(), without(&of_kind(&objects(STATEFUL), "Pod")[0], "/spec"));
    let first = desk.put("pod.yaml", yaml(&pod)).report("--from pod.yaml --record case.json");
    assert_eq!(desk.report("--from case.json")["items"][0]["summary"], first["items"][0]["summary"]);
}
