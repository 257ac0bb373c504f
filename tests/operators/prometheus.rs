//! The gauges and the alert rules, by Prometheus' own checker.

use serde_json::json;

use crate::support::{Lab, repository};

#[test]
fn promtool_takes_the_gauges_and_the_rules() {
    let lab = Lab::options().without_controller_manager().start();
    let check = || {
        lab.bash("kubectl unstick -A -o prometheus | tee gauges | promtool check metrics; cat gauges").later("1h").run()
    };
    check().assert_code(0).assert_stdout("unstick_objects{verdict=\"stuck\"} 0");

    let metadata = json!({"name": "held", "namespace": "default", "finalizers": ["acme.test/hold"]});
    lab.delete(lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})));
    let disk = lab.disk(json!({"name": "data", "namespace": "default"}), "Delete");
    lab.delete(&disk.volume);
    let run = check();
    run.assert_code(0)
        .assert_stdout("unstick_objects{verdict=\"stuck\"} 1")
        .assert_stdout("unstick_objects{verdict=\"protected\"} 1");
    run.assert_stdout("unstick_oldest_age_seconds{verdict=\"protected\"} 3").assert_stdout("cause=\"bound-volume\"");

    let rules = repository().join("docs/alerts.yaml");
    lab.command("promtool").args(["check", "rules"]).arg(rules).run().assert_code(0).assert_stdout("3 rules found");
}
