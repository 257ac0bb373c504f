//! Types whose conversion webhook is broken. One stalls the garbage collector, so each test has its own cluster.

use serde_json::{Value, json};

use crate::chain::*;
use crate::stage::{FINALIZER, OLD, with};
use crate::support::{AuditedRequest, Crd, Lab, eventually, unique};

fn versions(storage: &str) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    ["v1", "v2"].map(|name| json!({"name": name, "served": true, "storage": name == storage, "schema": schema})).into()
}

/// A type with the versions v1 and v2, of which clients prefer v2.
struct Scene<'a> {
    lab: &'a Lab,
    crd: Crd,
    namespace: String,
}

impl<'a> Scene<'a> {
    fn stored_as(lab: &'a Lab, version: &str) -> Self {
        let crd = lab.crd_with(&format!("{}.test", unique("acme")), "Order", json!({"versions": versions(version)}));
        Self { lab, crd, namespace: lab.namespace("orders") }
    }

    fn order(&self, name: &str, finalizers: &[&str]) -> Value {
        self.crd.object(json!({"namespace": self.namespace, "name": name, "finalizers": finalizers}))
    }

    fn break_webhook(&self, storage: &str) {
        let service = json!({"namespace": "operator", "name": "convert"});
        let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": service}});
        let spec = json!({"versions": versions(storage), "conversion": {"strategy": "Webhook", "webhook": webhook}});
        self.lab.merge_patch(&self.crd.definition, json!({"spec": spec}));
        eventually("a list fails", || ["v1", "v2"].iter().any(|version| self.lab.try_get(self.list(version)).is_err()));
    }

    fn list(&self, version: &str) -> String {
        format!("/apis/{}/{version}/orders?limit=9", self.crd.definition["spec"]["group"].as_str().unwrap())
    }

    fn target(&self, name: &str) -> String {
        format!("{} {name} -n {}", self.crd.name, self.namespace)
    }
}

#[test]
fn reads_and_writes_at_the_stored_version_without_changing_the_crd() {
    let lab = Lab::own();
    let scene = Scene::stored_as(&lab, "v1");
    for name in ["by-tool", "by-hand", "held"] {
        lab.stuck(scene.order(name, &[FINALIZER]));
    }
    lab.create(scene.order("idle", &[]));
    let elsewhere =
        lab.create(with(scene.order("elsewhere", &[FINALIZER]), json!({"metadata": {"namespace": "default"}})));
    scene.break_webhook("v1");

    let explanation = explain(&lab, &scene.target("by-hand"));
    explanation.is("stuck", &["remove-finalizer by-hand [leak]"]).says("back at Service operator/convert");
    lab.bash(&explanation.has_cause("conversion-webhook").script()).run().assert_code(0);
    assert!(!lab.exists(scene.order("by-hand", &[])));
    releases(&lab, &scene.target("by-tool"), &["patch orders by-tool"]);

    lab.delete(namespace_path(&scene.namespace));
    wait_for_first_pass(&lab, &scene.namespace);
    let target = format!("ns {}", scene.namespace);
    explain(&lab, &target).is("stuck", &["remove-finalizer held [leak]", "delete idle []"]).says("conversion webhook");
    let run = lab.unstick(&format!("{target} --yes")).later(OLD).run();
    // Where lists come from the watch cache, the order elsewhere keeps the namespace controller failing.
    let is_expected = |write: &AuditedRequest| write.resource == "orders" || write.uri.contains("/finalize");
    assert!(run.assert_code(0).writes().iter().all(is_expected), "{run}");

    lab.delete(&scene.crd.definition);
    wait_until_deleting(&lab, &elsewhere);
    let target = format!("crd {}", scene.crd.name);
    explain(&lab, &target).is("stuck", &["remove-finalizer elsewhere [leak]"]).has_cause("conversion-webhook");
    releases(&lab, &target, &["patch orders elsewhere"]);
}

#[test]
fn where_every_write_needs_the_webhook_it_says_so_and_its_advice_works() {
    let lab = Lab::options().without_controller_manager().start();
    for (stored, storage) in [("v1", "v2"), ("v2", "v1")] {
        let scene = Scene::stored_as(&lab, stored);
        let held = lab.stuck(scene.order("held", &[FINALIZER]));
        scene.break_webhook(storage);
        lab.delete(namespace_path(&scene.namespace));
        lab.delete(&scene.crd.definition);

        let targets = [scene.target("held"), format!("ns {}", scene.namespace), format!("crd {}", scene.crd.name)];
        for target in &targets {
            explain(&lab, target).says(&format!("stored as {stored}, but each write converts to {storage}"));
            let run = lab.unstick(&format!("{target} --yes")).later(OLD).run();
            run.assert_code(3).assert_no_writes().assert_says(&format!("{stored} is the storage version"));
        }
        lab.bash(&explain(&lab, &targets[2]).advised()).run().assert_code(0);
        let label = json!({"metadata": {"labels": {"writable": "yes"}}});
        eventually("the server has noticed", || lab.try_merge_patch(&held, label.clone()).is_ok());
        releases(&lab, &targets[0], &["patch orders held"]);
    }

    // Objects that are stored in two versions cannot be listed at either.
    let scene = Scene::stored_as(&lab, "v1");
    lab.stuck(scene.order("old", &[FINALIZER]));
    scene.break_webhook("v2");
    let v2 = json!({"apiVersion": scene.crd.api_version.replace("/v1", "/v2")});
    lab.stuck(with(scene.order("newer", &[FINALIZER]), v2));
    let ns = &scene.namespace;
    lab.delete(namespace_path(ns));

    let target = format!("ns {ns}");
    explain(&lab, &target).is("stuck", &[&format!("finalize-namespace {ns} [data-loss]")]).says("cannot be listed");
    needs_allow(&lab, &target, "data-loss");
    // It may own one of those.
    needs_allow(&lab, &scene.target("newer"), "data-loss");
    releases(&lab, &format!("{} --allow data-loss", scene.target("newer")), &["patch orders newer"]);
}

#[test]
fn a_forecast_sees_the_hang_that_a_dead_webhook_brings() {
    let lab = Lab::own();
    let scene = Scene::stored_as(&lab, "v1");
    let order = lab.create(scene.order("first", &[]));
    scene.break_webhook("v1");
    let run = lab.unstick(&format!("ns {} --forecast --exit-code --allow data-loss", scene.namespace)).run();
    run.assert_code(3)
        .assert_stdout("would hang")
        .assert_stdout(&format!("conversion webhook of {} is down", scene.crd.name));

    lab.delete(namespace_path(&scene.namespace));
    wait_for_first_pass(&lab, &scene.namespace);
    assert!(lab.exists(&order));
}
