//! Ways in which a run could claim more than it knows.

use serde_json::json;

use crate::chain::*;
use crate::stage::{FINALIZER, OLD};
use crate::support::{Fault, Lab, eventually, unique};

/// A terminating namespace that holds one stuck Parcel, and that type's group.
fn namespace_with_a_parcel(lab: &Lab) -> (String, String) {
    let (ns, group) = (lab.namespace("full"), format!("{}.test", unique("post")));
    lab.stuck(lab.crd(&group, "Parcel").object(json!({"namespace": ns, "name": "a", "finalizers": [FINALIZER]})));
    lab.delete(namespace_path(&ns));
    (ns, group)
}

#[test]
fn a_server_that_is_still_starting_proves_no_namespace_empty() {
    let lab = Lab::shared_without_controllers();
    let (ns, group) = namespace_with_a_parcel(&lab);
    for is_ready in [false, true] {
        let group = group.clone();
        let proxy = lab.fault_proxy(move |request| match request.path() {
            "/readyz" if !is_ready => Fault::text(500, "readyz check failed"),
            "/apis" => {
                let group = group.clone();
                Fault::rewrite(move |root| {
                    let key = if root["groups"].is_array() { "groups" } else { "items" };
                    root[key].as_array_mut().unwrap().retain(|entry| !entry.to_string().contains(&group));
                })
            }
            _ => Fault::Pass,
        });
        let run = lab.unstick(&format!("ns {ns} --yes -o json")).later(OLD).via(proxy.endpoint()).run();
        run.assert_code(3).assert_no_writes().assert_json("/items/0/verdict", "unknown");
    }
}

#[test]
fn a_group_that_answers_404_could_not_be_looked_at() {
    let lab = Lab::shared_without_controllers();
    let (ns, group) = namespace_with_a_parcel(&lab);
    let lost = format!("/apis/{group}/v1/");
    let proxy = lab.fault_proxy(move |request| match request.path().starts_with(&lost) {
        true => Fault::text(404, "404 page not found\n"),
        false => Fault::Pass,
    });
    let run = |target: String| lab.unstick(&format!("{target} --yes")).later(OLD).via(proxy.endpoint()).run();
    run(format!("ns {ns}")).assert_code(3).assert_no_writes().assert_stdout("Could not check: list parcels");
    run(format!("parcels.{group} a -n {ns} --ignore-not-found")).assert_code(1).assert_never_says("was not found");
}

#[test]
fn an_object_whose_crd_serves_no_version_is_not_gone() {
    let lab = Lab::options().without_controller_manager().start();
    let crd = lab.crd("post.test", "Parcel");
    let parcel = lab.stuck(crd.object(json!({"name": "a", "finalizers": [FINALIZER]})));
    let mut versions = crd.definition["spec"]["versions"].clone();
    versions[0]["served"] = false.into();
    lab.merge_patch(&crd.definition, json!({"spec": {"versions": versions}}));
    eventually("it is not served", || lab.try_get("/apis/post.test/v1").is_err());
    let run = lab.unstick("-f - --yes -o json").stdin(parcel.to_string()).run();
    run.assert_code(1).assert_stderr("serves no version").assert_never_says(r#""gone": true"#);
}

#[test]
fn a_server_that_dies_during_the_wait_is_named_as_the_cause() {
    let lab = Lab::shared();
    let (ns, _) = lab.held();
    let mut is_dead = false;
    let proxy = lab.fault_proxy(move |request| {
        is_dead |= request.uri.contains("watch=");
        if is_dead { Fault::Reset } else { Fault::Pass }
    });
    let run = lab.unstick(&format!("cm held -n {ns} --yes --timeout 16s")).via(proxy.endpoint()).run();
    run.assert_code(1)
        .assert_stderr("error: the API server stopped answering")
        .assert_never_says("no step of this tool");
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error_but_a_closed_pipe_is_not() {
    let lab = Lab::shared();
    let (ns, _) = lab.held();
    for flags in ["-o json", "-o yaml", ""] {
        let run = lab.bash(&format!("kubectl-unstick cm held -n {ns} --dry-run {flags} > /dev/full")).run();
        run.assert_code(1).assert_stderr("cannot write the output");
    }
    lab.bash(&format!("set -o pipefail; kubectl-unstick cm held -n {ns} --dry-run | true")).run().assert_code(0);
}
