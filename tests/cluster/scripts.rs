//! The flags and formats that are there for scripts.

use serde_json::{Value, json};

use crate::gates::in_turn;
use crate::stage::{FINALIZER, OLD, config_map, pod, with};
use crate::support::{Fault, Lab, ProxiedRequest, repository};

#[test]
fn deny_leaves_only_the_steps_without_that_risk() {
    let lab = Lab::shared_without_controllers();
    let (namespace, held) = lab.held();
    let free = lab.create(config_map(&namespace, "free", &[]));
    lab.delete_with_propagation(&free, "Foreground");
    let run = lab.unstick(&format!("cm --all -n {namespace} --yes --deny leak -o name")).later(OLD).run();
    run.assert_code(3).assert_stderr("--deny refuses the risk of leak");
    assert!(run.stdout == "configmap/free\n" && lab.exists(&held) && !lab.exists(&free), "{run}");

    lab.unstick_old(&held, "--deny leak").pty().wait().assert_code(3).assert_never_says("(y/N)").assert_no_writes();
    lab.unstick_old(&held, "--deny leak --allow leak").run().assert_code(2).assert_stderr("both");
    assert_eq!(lab.unstick(&format!("-n {namespace} -o name")).run().stdout, "configmap/held\n");
}

#[test]
fn a_deadline_ends_a_wait_and_a_server_that_hangs() {
    let lab = Lab::shared();
    let (namespace, _) = lab.held();
    let line = format!("cm held -n {namespace} --yes --timeout 1h --request-timeout 1h --deadline 3s -o json");
    let mute = lab.fault_proxy(|_| Fault::Hang);
    lab.unstick(&line)
        .via(mute.endpoint())
        .run()
        .assert_code(3)
        .assert_stderr("--deadline has passed. Nothing was changed.");

    let spec = json!({"spec": {"terminationGracePeriodSeconds": 1800, "tolerations": [{"operator": "Exists"}]}});
    lab.stuck(with(pod(&namespace, "web", &lab.node(true)), spec));
    let run = lab.unstick(&format!("pod web -n {namespace} --yes --timeout 1h --deadline 10s -o json")).run();
    run.assert_code(3).assert_json("/items/0/outcome", "timed-out").assert_no_writes();
    lab.unstick(&format!("cm held -n {namespace} --yes --deadline 1h")).later(OLD).run().assert_code(0);
}

#[test]
fn a_deadline_leaves_no_exemption_behind() {
    in_turn(|lab| {
        let (object, configuration) = lab.held_behind_dead_webhook();
        let is_the_release = |request: &ProxiedRequest| request.is_write() && request.path().contains("configmaps");
        let proxy = lab.fault_proxy(move |request| if is_the_release(request) { Fault::Hang } else { Fault::Pass });
        let run = lab.unstick_old(&object, "--yes --allow admission --deadline 10s").via(proxy.endpoint()).run();
        run.assert_code(3);
        lab.assert_unchanged(&configuration);
    });
}

#[test]
fn a_kustomization_gets_the_pipe_that_does_the_job() {
    let lab = Lab::shared();
    let pipe = "kubectl kustomize app | kubectl unstick -f -";
    lab.unstick("-k app").run().assert_code(2).assert_stderr(pipe);
    let typed = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [held.yaml]\n";
    let (namespace, _) = lab.held();
    let held = config_map(&namespace, "held", &[FINALIZER]).to_string();
    for (line, text) in [("-f app", typed), ("-f app/kustomization.yaml", "resources: [held.yaml]\n")] {
        let run = lab.unstick(line).file("app/kustomization.yaml", text).file("app/a-patch.yaml", "- op: add\n").run();
        run.assert_code(1).assert_stderr(pipe);
    }
    let run = lab
        .bash(&format!("{pipe} --yes"))
        .later(OLD)
        .file("app/kustomization.yaml", typed)
        .file("app/held.yaml", held)
        .run();
    run.assert_code(0).assert_stdout("is gone");
}

#[test]
fn a_deadline_ends_the_wait_for_input() {
    let lab = Lab::shared();
    for input in ["-f - <pipe", "--from - <pipe", "-f pipe"] {
        let run = lab.bash(&format!("mkfifo pipe; exec 3<>pipe; kubectl unstick --deadline 1s {input}")).run();
        run.assert_code(3).assert_stderr("--deadline has passed. Nothing was changed.");
    }
}

#[test]
fn the_k9s_entry_is_off_in_read_only_mode_and_takes_a_list_of_kubeconfigs() {
    let lab = Lab::shared();
    let (namespace, held) = lab.held();
    let file = std::fs::read_to_string(repository().join("docs/k9s.yaml")).unwrap();
    let entry = serde_saphyr::from_str::<Value>(&file).unwrap()["plugins"]["unstick"].take();
    assert_eq!(entry["dangerous"], true);
    let values = [
        ("$RESOURCE_NAME", "configmaps"),
        ("$RESOURCE_GROUP", ""),
        ("$NAME", "held"),
        ("$NAMESPACE", &namespace),
        ("$CONTEXT", "lab"),
        ("$KUBECONFIG", "other:kubeconfig"),
    ];
    let arguments = entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let arguments = arguments.map(|it| values.iter().find(|(name, _)| *name == it).map_or(it, |(_, value)| value));
    let command = lab.command(entry["command"].as_str().unwrap()).args(arguments).env_remove("KUBECONFIG");
    let mut terminal = command.file("other", "current-context: other").later(OLD).pty();
    terminal.expect("(y/N)").send_line("y").expect("Press a key").send(" ").wait().assert_code(0);
    assert!(!lab.exists(&held));
}
