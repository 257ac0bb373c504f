//! Completion, through the real kubectl.

use serde_json::json;

use crate::stage::{FINALIZER, config_map, with};
use crate::support::Lab;

fn complete(lab: &Lab, words: &str) -> Vec<String> {
    let link = r#"ln -s "$(command -v kubectl-unstick)" bin/kubectl_complete-unstick"#;
    // kubectl asks plugins from 1.26 on, and the lab's kubectl is as old as its server.
    let ask = if lab.minor_version() < 26 { "kubectl_complete-unstick" } else { "kubectl __complete unstick" };
    let run = lab.bash(&format!("{link}; {ask} {words}")).run();
    run.assert_code(0).assert_no_writes().stdout.lines().map(str::to_owned).collect()
}

#[test]
fn it_completes_types_flags_namespaces_contexts_and_deleting_objects() {
    let lab = Lab::shared();
    let namespace = lab.namespace("completion");
    lab.stuck(config_map(&namespace, "held", &[FINALIZER]));
    lab.create(config_map(&namespace, "healthy", &[]));
    let labels = json!({"metadata": {"labels": {"owner": "helm", "name": "shop"}}});
    lab.create(with(config_map(&namespace, "sh.helm.release.v1.shop.v1", &[]), labels));
    for (words, expected) in [
        (format!("-n {namespace} --helm-release ''"), "shop"),
        ("configm".to_owned(), "configmaps"),
        ("--dry".to_owned(), "--dry-run"),
        ("--allow leak,da".to_owned(), "leak,data-loss"),
        ("--context ''".to_owned(), "lab"),
        ("cm -n completion".to_owned(), &namespace),
        ("cm --namespace=completion".to_owned(), &namespace),
        (format!("-n {namespace} cm ''"), "held"),
        (format!("-n {namespace} cm/h"), "cm/held"),
        (format!("cm held -n {namespace} --finalizer ''"), FINALIZER),
    ] {
        assert_eq!(complete(&lab, &words), [expected, ":4"], "{words}");
    }
    assert_eq!(complete(&lab, "-f ''"), [":0"]);
    assert_eq!(complete(&lab, "--context absent cm ''"), [":4"]);
}
