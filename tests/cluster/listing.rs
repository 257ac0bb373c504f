//! What is being deleted, grouped by root cause.

use serde_json::json;

use crate::stage::{FINALIZER, OLD, config_map, pod};
use crate::support::Lab;

#[test]
fn it_groups_by_cause_over_every_type_and_each_groups_command_takes_just_that_group() {
    let lab = Lab::options().without_controller_manager().start();
    lab.unstick("-A --exit-code").run().assert_code(0).assert_stdout("Nothing is being deleted.");

    let (one, two, node) = (lab.namespace("one"), lab.namespace("two"), lab.node(false));
    let pods: Vec<_> =
        (0..12).map(|number| lab.stuck(pod([&one, &two][number % 2], &format!("web-{number}"), &node))).collect();
    let elsewhere = lab.stuck(pod(&one, "other", "vanished"));
    lab.stuck(
        lab.crd("list.test", "Widget").object(json!({"name": "blue", "namespace": one, "finalizers": [FINALIZER]})),
    );
    lab.create(config_map(&two, "standing", &[FINALIZER]));
    let forced = lab.namespace("forced");
    lab.create(config_map(&forced, "stranded", &[]));
    let mut namespace = lab.delete(format!("/api/v1/namespaces/{forced}"));
    namespace["spec"]["finalizers"] = json!([]);
    lab.request("PUT", &format!("/api/v1/namespaces/{forced}/finalize"), &[], Some(&namespace)).unwrap();

    let all = lab.unstick("-A --yes").later(OLD).run();
    all.assert_code(0)
        .assert_stdout(&format!("12 pods have been stuck for 20m, each since node {node} is NotReady"))
        .assert_stdout("widget/blue");
    all.assert_stdout("configmap/stranded")
        .assert_stdout("20m")
        .assert_never_says("standing")
        .assert_never_says("deprecated");
    let mut uris: Vec<String> =
        all.requests().into_iter().inspect(|request| assert!(request.is_read())).map(|request| request.uri).collect();
    uris.sort();
    // The scan reads only their metadata, and the search for what names the widget reads them whole.
    uris.remove(uris.iter().position(|uri| uri.contains("/v1/widgets?")).unwrap());
    assert!(uris.windows(2).all(|pair| pair[0] != pair[1]), "a request was made twice: {uris:#?}");

    let count = |arguments: &str| {
        let report = lab.unstick(&format!("{arguments} -o json")).later(OLD).run().assert_code(0).json();
        crate::support::schema::assert_valid(&report);
        report["items"].as_array().unwrap().len()
    };
    assert_eq!(
        [count("-A"), count("pods -A"), count(&format!("-n {one}")), count(&format!("all -n {two}")), count("")],
        [15, 13, 8, 6, 0]
    );
    lab.unstick("pods -A --exit-code").later(OLD).run().assert_code(3);
    lab.unstick("pods -A --exit-code --older-than 1h")
        .later(OLD)
        .run()
        .assert_code(0)
        .assert_stdout("Nothing has been deleting for 60m");

    let command = all.stdout.lines().find(|line| line.contains("--cause")).unwrap();
    lab.bash(&format!("{command} --yes")).run().assert_code(0).assert_stdout("Summary: 12 gone");
    assert!(pods.iter().all(|pod| !lab.exists(pod)) && lab.exists(&elsewhere));
}

#[test]
fn what_could_not_be_listed_is_not_reported_as_empty() {
    let lab = Lab::shared();
    let namespace = lab.namespace("blind");
    let rights = json!([{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]);
    let run = lab.unstick(&format!("-n {namespace} --exit-code")).with_rights(rights).run();
    run.assert_code(3).assert_stdout("as far as could be checked").assert_stdout("forbidden");
    lab.unstick(&format!("secrets -n {namespace}")).as_limited().run().assert_code(1).assert_stderr("cannot list");
}
