//! Webhooks, policies and schemas that refuse, mangle or undo the fix: what the plugin says, and its way round.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::gates::{MUTATING, VALIDATING, assert_too_old, dead_hook, hook, in_turn, name_of, of_steps, rules};
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Fault, Lab, Target, Webhook, eventually, unique};

#[test]
fn a_dead_webhook_is_named_and_passed_only_with_consent() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let explained = lab.unstick_old(&object, "--dry-run").run();
        explained
            .assert_code(0)
            .assert_no_writes()
            .assert_stdout("stuck for 20m: the webhook dead.example.com does not answer");
        explained.assert_stdout(name_of(&configuration)).assert_stdout("service \"uninstalled\" not found");
        let reads_only = lab.unstick_old(&object, "--dry-run=client").run();
        assert!(reads_only.assert_code(0).requests().iter().all(|request| request.is_read()));

        let refused = lab.unstick_old(&object, "--yes").run();
        refused.assert_code(3).assert_no_writes();
        refused.assert_stdout(if lab.can_exempt() { "--yes --allow admission" } else { "too old" });
        if let Some(run) = lab.release_by_exemption(&object, &[&configuration]) {
            let writes: Vec<String> = run.writes().iter().map(|it| format!("{} {}", it.verb, it.resource)).collect();
            let exemption = "patch validatingwebhookconfigurations";
            assert_eq!(writes, [exemption, "patch configmaps", exemption]);
            assert_eq!(run.backup_files().len(), 3, "two copies and a receipt");
        }
    });
}

#[test]
fn the_printed_commands_take_the_same_way_round() {
    in_turn(|lab| {
        let (namespace, object) = lab.held();
        let own_condition = json!({"matchConditions": [{"name": "theirs", "expression": "true"}]});
        let hooks =
            [with(dead_hook("a.example.com", &namespace), own_condition), dead_hook("b.example.com", &namespace)];
        let configuration = lab.register(VALIDATING, json!(hooks));
        lab.wait_until_refused(&object, "failed calling webhook");
        let report = lab.unstick_old(&object, "--dry-run -o json").run();
        if lab.can_exempt() {
            assert_eq!(
                of_steps(&report, "action"),
                json!(["exempt-from-webhook", "remove-finalizer", "restore-webhook"])
            );
            lab.paste_commands(&report);
            assert!(!lab.exists(&object));
        } else {
            assert_eq!(of_steps(&report, "action"), json!(["remove-finalizer"]));
            report.assert_stdout("too old");
        }
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn everything_else_is_treated_as_before_during_the_exemption() {
    in_turn(|lab| {
        let (namespace, object) = lab.held();
        let neighbour = lab.stuck(config_map(&namespace, "neighbour", &[FINALIZER]));
        let plain = lab.create(config_map(&namespace, "plain", &[]));
        let every_write = json!({"rules": rules(&["*"], "configmaps")});
        let configuration =
            lab.register(VALIDATING, json!([with(dead_hook("dead.example.com", &namespace), every_write)]));
        lab.wait_until_refused(&object, "dead.example.com");
        let answers = Arc::new(Mutex::new(Vec::new()));
        let (admin, heard) = (lab.clone(), answers.clone());
        let proxy = lab.fault_proxy(move |request| {
            if request.is_write() && request.path().ends_with("/held") {
                let tries = [
                    admin.try_create(config_map(&namespace, "new", &[])),
                    admin.try_merge_patch(&plain, json!({"data": {"key": "other"}})),
                    admin.try_merge_patch(&neighbour, json!({"metadata": {"finalizers": null}})),
                    admin.request("DELETE", &plain.path(&admin), &[], None),
                    admin.try_create(config_map("default", &unique("elsewhere"), &[])),
                ];
                heard
                    .lock()
                    .unwrap()
                    .extend(tries.map(|it| it.map(drop).map_err(|it| it.message.contains("failed calling"))));
            }
            Fault::Pass
        });
        let run = lab.unstick_old(&object, "--yes --allow admission").via(proxy.endpoint()).run();
        lab.assert_unchanged(&configuration);
        if !lab.can_exempt() {
            return assert_too_old(&run);
        }
        run.assert_code(0);
        assert_eq!(*answers.lock().unwrap(), [Err(true), Err(true), Err(true), Err(true), Ok(())]);
    });
}

#[test]
fn a_mute_webhook_and_one_with_the_wrong_certificate_count_as_dead() {
    in_turn(|lab| {
        let (namespace, object) = lab.held();
        // It accepts connections, and never says a word.
        let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let client = json!({"url": format!("https://{}", mute.local_addr().unwrap())});
        let configuration = lab.register(
            VALIDATING,
            json!([with(hook("mute.example.com", &namespace, client), json!({"timeoutSeconds": 1}))]),
        );
        lab.wait_until_refused(&object, "mute.example.com");
        lab.release_by_exemption(&object, &[&configuration]);

        let (namespace, object) = lab.held();
        let live = Webhook::start(|_| Webhook::allow());
        let client = with(live.client_config(), json!({"caBundle": lab.endpoint().ca_base64()}));
        let configuration = lab.register(VALIDATING, json!([hook("stale.example.com", &namespace, client)]));
        lab.wait_until_refused(&object, "x509");
        lab.unstick_old(&object, "--dry-run").run().assert_stdout("stale.example.com").assert_stdout("x509");
        lab.release_by_exemption(&object, &[&configuration]);
    });
}

#[test]
fn several_dead_webhooks_are_passed_in_one_run_and_a_healthy_one_keeps_its_say() {
    in_turn(|lab| {
        let (namespace, object) = lab.held();
        let healthy = Webhook::start(|_| Webhook::allow());
        // Nothing in the cluster shows that this one is dead, so it comes to light only behind the others.
        let live = Webhook::start(|_| Webhook::allow());
        let hidden = with(live.client_config(), json!({"caBundle": lab.endpoint().ca_base64()}));
        let validating = lab.register(
            VALIDATING,
            json!([
                dead_hook("second.example.com", &namespace),
                hook("healthy.example.com", &namespace, healthy.client_config()),
                hook("hidden.example.com", &namespace, hidden),
            ]),
        );
        eventually("the webhooks are called", || lab.try_release(&object).is_err());
        let mutating = lab.register(MUTATING, json!([dead_hook("first.example.com", &namespace)]));
        lab.wait_until_refused(&object, "first.example.com");
        let explained = lab.unstick_old(&object, "--dry-run").run();
        explained.assert_stdout("webhooks first.example.com and second.example.com do not answer");
        if let Some(run) = lab.release_by_exemption(&object, &[&validating, &mutating]) {
            run.assert_stdout("hidden.example.com").assert_never_says("healthy.example.com");
            assert!(healthy.requests().iter().any(|request| request["dryRun"] == false));
        }
    });
}

#[test]
fn an_injector_that_makes_every_pod_update_invalid_is_named_though_the_server_does_not() {
    in_turn(|lab| {
        let namespace = lab.namespace("batch");
        let finalizers = json!({"metadata": {"finalizers": [FINALIZER]}});
        let object = lab.create(with(pod(&namespace, "report", "gone-node"), finalizers));
        lab.patch_status(&object, json!({"phase": "Succeeded"}));
        lab.delete_with_grace(&object, 0);
        let sidecar =
            json!([{"op": "add", "path": "/spec/initContainers", "value": [{"name": "mesh", "image": "mesh"}]}]);
        let injector = Webhook::start(move |_| Webhook::mutate(sidecar.clone()));
        let on_pods = json!({"rules": rules(&["CREATE", "UPDATE"], "pods")});
        let configuration = lab.register(
            MUTATING,
            json!([with(hook("inject.example.com", &namespace, injector.client_config()), on_pods)]),
        );
        lab.wait_until_refused(&object, "is invalid");
        lab.unstick_old(&object, "--dry-run").run().assert_stdout("stuck for 20m: the webhook inject.example.com");
        lab.release_by_exemption(&object, &[&configuration]);
    });
}

#[test]
fn a_webhook_that_puts_the_finalizer_back_or_alters_the_data_is_caught_by_the_dry_run() {
    in_turn(|lab| {
        let (namespace, object) = lab.held();
        let keeper = Webhook::start(|_| {
            Webhook::mutate(json!([{"op": "add", "path": "/metadata/finalizers", "value": [FINALIZER]}]))
        });
        let configuration =
            lab.register(MUTATING, json!([hook("keep.example.com", &namespace, keeper.client_config())]));
        eventually("it is put back", || lab.try_release(&object).is_ok() && !keeper.requests().is_empty());
        lab.unstick_old(&object, "--dry-run").run().assert_stdout("keep.example.com puts the finalizer back");
        lab.release_by_exemption(&object, &[&configuration]);

        let namespace = lab.namespace("shop");
        let object = lab.stuck(config_map(&namespace, "held", &[FINALIZER, "example.com/other"]));
        let mangler =
            Webhook::start(|_| Webhook::mutate(json!([{"op": "add", "path": "/data/key", "value": "mangled"}])));
        lab.register(MUTATING, json!([hook("mangle.example.com", &namespace, mangler.client_config())]));
        eventually("it is mangled", || lab.try_release(&object).is_ok() && !mangler.requests().is_empty());
        let run = lab.unstick_old(&object, &format!("--finalizer {FINALIZER} --yes --allow admission -o wide")).run();
        run.assert_stdout("mangle.example.com also changes its data").assert_code(if lab.can_exempt() { 0 } else { 3 });
        assert_eq!(lab.get(&object)["data"]["key"], "value");
        // An object that the write removes comes to no harm.
        lab.unstick_old(&object, "--yes").run().assert_code(0).assert_stdout("does not stop the fix");
    });
}

#[test]
fn many_objects_share_one_exemption_that_covers_no_other() {
    in_turn(|lab| {
        let namespace = lab.namespace("fleet");
        let labelled = |number: usize| {
            let labels =
                json!({"metadata": {"labels": {"id": number.to_string(), "guarded": (number < 38).to_string()}}});
            lab.stuck(with(config_map(&namespace, &format!("held-{number:02}"), &[FINALIZER]), labels))
        };
        let objects: Vec<Value> = (0..40).map(labelled).collect();
        let guarded = json!({"objectSelector": {"matchLabels": {"guarded": "true"}}});
        let configuration = lab.register(VALIDATING, json!([with(dead_hook("dead.example.com", &namespace), guarded)]));
        lab.wait_until_refused(&objects[0], "dead.example.com");
        let all = |flags: &str| lab.unstick(&format!("cm --all -n {namespace} {flags}")).later(OLD).run();
        let explained = all("--dry-run");
        assert_eq!(
            explained
                .assert_stdout("38 configmaps (held-00, held-01, held-02 and 35 more) have been stuck")
                .requests()
                .iter()
                .filter(|it| it.is_dry_run() && it.resource == "configmaps")
                .count(),
            3
        );

        let run = all("--yes --allow admission -o json");
        lab.assert_unchanged(&configuration);
        if !lab.can_exempt() {
            run.assert_code(3).assert_says("too old");
            return assert_eq!(objects.iter().filter(|object| lab.exists(object)).count(), 38);
        }
        let writes = run.assert_code(0).writes();
        assert_eq!(writes.len(), 42, "{run}");
        let mentions =
            |text: &str| objects.iter().filter(|it| text.contains(it["metadata"]["uid"].as_str().unwrap())).count();
        assert_eq!(mentions(&writes[0].body.to_string()), 38);
        assert_eq!(mentions(&run.json()["items"][0].to_string()), 1);
    });
}

#[test]
fn a_namespace_whose_objects_a_dead_webhook_keeps_from_being_deleted_is_emptied() {
    let lab = Lab::own();
    let namespace = lab.namespace("longhorn");
    let template = json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "engine", "namespace": namespace}, "template": {"spec": {"containers": [{"name": "app", "image": "app"}]}}});
    let object = lab.create(template.clone());
    // This one needs the way round twice: for the delete, and then for its finalizer.
    lab.create(with(template, json!({"metadata": {"name": "volume", "finalizers": [FINALIZER]}})));
    let on_delete = json!({"rules": rules(&["UPDATE", "DELETE"], "podtemplates")});
    let configuration = lab.register(VALIDATING, json!([with(dead_hook("dead.example.com", &namespace), on_delete)]));
    lab.wait_until_refused(&object, "dead.example.com");
    let path = format!("/api/v1/namespaces/{namespace}");
    let target = lab.delete(&path);
    eventually("the controller gives up", || lab.get(&path)["status"].to_string().contains("failed calling webhook"));
    let explained = lab.unstick_old(&target, "--dry-run").run();
    explained
        .assert_stdout("2 podtemplates (engine and volume); for each, the webhook dead.example.com does not answer");
    let released = std::thread::scope(|scope| {
        let release = scope.spawn(|| lab.release_by_exemption(&target, &[&configuration]));
        // A change to the namespace spares the test the controller's back-off of a minute.
        eventually("the run ends", || {
            let _ = lab.try_merge_patch(&path, json!({"metadata": {"labels": {"nudge": unique("n")}}}));
            release.is_finished()
        });
        release.join().unwrap()
    });
    if let Some(run) = released {
        assert!(run.writes().iter().all(|write| write.resource != "namespaces/finalize"), "{run}");
        let copy = run.backup_files().into_iter().find(|file| file.to_string_lossy().contains("engine")).unwrap();
        let copy: Value = serde_json::from_slice(&std::fs::read(copy).unwrap()).unwrap();
        assert_eq!(copy["template"], object["template"]);
    }
}

#[test]
fn a_deliberate_denial_is_quoted_and_never_bypassed() {
    const EVERY_RISK: &str = "--yes --allow admission,interrupt,cluster-wide,data-loss";
    in_turn(|lab| {
        let (namespace, object) = lab.held();
        let denier = Webhook::start(|_| Webhook::deny("serviceaccount \"worker\" not found"));
        let configuration =
            lab.register(VALIDATING, json!([hook("identity.example.com", &namespace, denier.client_config())]));
        lab.wait_until_refused(&object, "denied");
        let run = lab.unstick_old(&object, EVERY_RISK).run();
        run.assert_code(3)
            .assert_no_writes()
            .assert_stdout("is protected (Terminating for 20m): the webhook identity.example.com denies");
        run.assert_stdout("serviceaccount \"worker\" not found");

        // Behind a dead webhook, the denial shows only once that is out of the way.
        let dead = lab.register(MUTATING, json!([dead_hook("dead.example.com", &namespace)]));
        lab.wait_until_refused(&object, "dead.example.com");
        let run = lab.unstick_old(&object, EVERY_RISK).run();
        run.assert_code(3).assert_stdout(if lab.can_exempt() { "identity.example.com denies" } else { "too old" });
        assert!(run.writes().iter().all(|write| write.name == name_of(&dead)), "{run}");
        lab.assert_unchanged(&configuration);
        lab.assert_unchanged(&dead);
    });
}

#[test]
fn a_policy_denial_is_quoted_where_the_server_has_policies() {
    let lab = Lab::shared();
    let (namespace, object) = lab.held();
    if lab.minor_version() < 30 {
        // No policy can be in the way, and their absence is no gap in the report.
        lab.unstick_old(&object, "--yes -o json").run().assert_code(0).assert_json("/items/0/unchecked", json!([]));
        return;
    }
    let name = unique("retention");
    let scope = hook("", &namespace, Value::Null);
    let policy = |kind: &str, spec: Value| {
        lab.create(json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}))
    };
    let constraints = json!({"resourceRules": scope["rules"], "namespaceSelector": scope["namespaceSelector"]});
    let validations = json!([{"expression": "false", "message": "kept for the audit"}]);
    policy("ValidatingAdmissionPolicy", json!({"matchConstraints": constraints, "validations": validations}));
    policy("ValidatingAdmissionPolicyBinding", json!({"policyName": name, "validationActions": ["Deny"]}));
    lab.wait_until_refused(&object, "kept for the audit");
    let run = lab.unstick_old(&object, "--yes --allow admission,interrupt").run();
    run.assert_code(3)
        .assert_no_writes()
        .assert_stdout(&format!("is protected (Terminating for 20m): the policy {name} denies"));
    run.assert_stdout("kept for the audit");
}

#[test]
fn an_object_that_a_stricter_schema_rejects_is_explained_or_let_through_by_ratcheting() {
    let lab = Lab::shared();
    let namespace = lab.namespace("schema");
    let crd = lab.crd(&format!("{}.test", unique("strict")), "Relic");
    let metadata = json!({"namespace": namespace, "name": "old", "finalizers": [FINALIZER]});
    let object = lab.stuck(with(crd.object(metadata), json!({"size": 9})));
    let schema =
        json!({"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "integer", "maximum": 3}}}});
    let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
    lab.merge_patch(&crd.definition, json!({"spec": {"versions": versions}}));
    let too_big = || with(crd.object(json!({"namespace": namespace, "name": unique("new")})), json!({"size": 9}));
    eventually("the schema holds", || lab.try_create(too_big()).is_err());
    let run = lab.unstick(&format!("{} old -n {namespace} --yes", crd.name)).later(OLD).run();
    if lab.minor_version() >= 30 {
        run.assert_code(0);
    } else {
        run.assert_code(3).assert_no_writes().assert_stdout("less than or equal to 3").assert_stdout("kubectl edit");
    }
    assert_eq!(lab.exists(&object), run.code != 0);
}
