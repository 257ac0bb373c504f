//! The forecast of an Argo CD Application with a long inventory.

use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::{median, time, usage};
use crate::support::Lab;
use crate::{Table, crds, in_parallel, part, shell};

pub fn an_application(table: &mut Table) {
    let lab = Lab::options().without_controller_manager().start();
    let (crds, applications) = (crds(&lab, 20), lab.crd("argoproj.io", "Application"));
    let deploy = |count: usize| {
        let namespace = lab.namespace("app");
        let object = |number: usize| part(&crds, &namespace, number, &[]);
        in_parallel(0..count, |number| drop(lab.create(object(number))));
        let entry = |it: Value| {
            let group = it["apiVersion"].as_str().unwrap().rsplit_once('/').unwrap_or_default().0;
            json!({"group": group, "kind": it["kind"], "namespace": it["metadata"]["namespace"], "name": it["metadata"]["name"]})
        };
        let finalizers = ["resources-finalizer.argocd.argoproj.io"];
        let mut application =
            applications.object(json!({"name": "app", "namespace": namespace, "finalizers": finalizers}));
        application["status"] = json!({"resources": Vec::from_iter((0..count).map(object).map(entry))});
        lab.create(application);
        let manifest = lab.file(&format!("{namespace}.yaml"));
        std::fs::write(&manifest, String::from_iter((0..count).map(|it| format!("---\n{}\n", object(it))))).unwrap();
        (format!("application app -n {namespace} --forecast"), manifest)
    };
    let processor_time = |line: &str| {
        median((0..5).map(|_| Duration::from_secs_f64(usage(&lab, line, "deployments").processor_seconds)).collect())
    };

    let (line, manifest) = deploy(1000);
    let runs = [format!("kubectl-unstick {line}"), format!("kubectl get -f {}", manifest.display())];
    let (own, other) = (0..7).map(|_| (time(shell(&lab, &runs[0])), time(shell(&lab, &runs[1])))).unzip();
    table.beside(
        "forecast an Application with 1,000 resources, beside `kubectl get -f`",
        median(own),
        median(other),
        1.0,
    );
    let few = processor_time(&line);
    let (line, _) = deploy(10_000);
    table.beside("one with 10,000, beside 1,000: processor time", processor_time(&line), few, 12.0);
    table.hold(&lab, &line);
}
