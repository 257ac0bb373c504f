//! Whatever a server sends, diagnosis ends in a report or an error, and the terminal gets only text.

use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::stage::{FINALIZER, OLD, pod, with};
use crate::support::{Fault, Lab};

const HOSTILE: &str = "error \u{1b}[2J\u{9b}\u{202e}'\"$(x)\r\n名";

/// Replaces about one value in `rarity`, but for those that make it the object that was asked for.
fn corrupt(value: &mut Value, seed: &mut u64, rarity: u64) {
    let children: Vec<&mut Value> = match value {
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(key, _)| !["metadata", "items", "kind"].contains(&key.as_str()))
            .map(|(_, inner)| inner)
            .collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    for child in children {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let junk = [
            json!(null),
            json!(HOSTILE),
            json!(i64::MIN),
            json!(u64::MAX),
            json!([[]]),
            json!({"": HOSTILE}),
            json!("9999-12-30T00:00:00Z"),
            json!(""),
        ];
        match (*seed >> 33) % rarity {
            0 => *child = junk[(*seed >> 50) as usize % junk.len()].clone(),
            _ => corrupt(child, seed, rarity),
        }
    }
}

#[test]
fn malformed_objects_never_crash_the_diagnosis() {
    let lab = Lab::shared();
    let namespace = lab.namespace("malformed");
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    let pod = lab.stuck(with(
        pod(&namespace, "web", &lab.node(false)),
        json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {"volumes": volumes}}),
    ));
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    lab.stuck(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data", "namespace": namespace}, "spec": spec}));
    let status = json!({"id": HOSTILE, "conditions": [{"type": HOSTILE, "status": "False", "message": HOSTILE}]});
    let widget = lab
        .crd("malformed.test", "Oddity")
        .object(json!({"name": "odd", "namespace": namespace, "finalizers": [FINALIZER]}));
    let widget = lab.stuck(with(widget, json!({"spec": {"secretRef": {"name": HOSTILE}}, "status": status})));
    for object in [&pod, &crate::service::load_balancer(&lab, &namespace), &widget] {
        lab.event(object, "CleanupFailed", HOSTILE, json!({"count": 3}));
    }

    let current = Arc::new(Mutex::new((0, 1)));
    let shared = current.clone();
    let proxy = lab.fault_proxy(move |request| {
        let (mut seed, rarity) = *shared.lock().unwrap();
        if !["/namespaces/", "/nodes/"].iter().any(|part| request.path().contains(part)) {
            return Fault::Pass;
        }
        Fault::rewrite(move |reply| {
            reply.get_mut("items").into_iter().for_each(|items| {
                items.as_array_mut().into_iter().flatten().for_each(|item| corrupt(item, &mut seed, rarity))
            });
            corrupt(reply, &mut seed, rarity);
            if seed % 5 == 0 && reply["metadata"]["deletionTimestamp"].is_string() {
                reply["metadata"]["deletionGracePeriodSeconds"] = [i64::MAX, i64::MIN][seed as usize % 2].into();
                reply["metadata"]["finalizers"] = json!([HOSTILE, "", HOSTILE]);
            }
        })
    });
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    let check = |(seed, rarity, format): (u64, u64, &str)| {
        *current.lock().unwrap() = (seed, rarity);
        let run = lab
            .unstick(&format!("pvc/data svc/web oddity/odd -n {namespace} --dry-run -o {format}"))
            .later(OLD)
            .via(proxy.endpoint())
            .run();
        prop_assert!(run.code == 0 && !run.stderr.contains("panicked"), "{run}");
        prop_assert!(!(run.stdout.clone() + &run.stderr).contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{run}");
        Ok(())
    };
    TestRunner::new(config)
        .run(&(any::<u64>(), 2..12_u64, prop::sample::select(vec!["wide", "json", "yaml"])), check)
        .unwrap();
}
