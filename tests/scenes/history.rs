//! The screens of `--history`, on a receipt of the first release and one with many writes.

use std::process::Command;

use serde_json::{Value, json};

use crate::rows::unwrapped;

const FIRST: &str = include_str!("../cluster/receipts/20261226T093153.408Z-lab-4245/receipt.json");

fn crowded() -> Value {
    let step = |number: usize| {
        json!({
            "action": "remove-finalizer", "finalizers": ["acme.test/bucket"], "risks": ["leak"], "status": "done",
            "object": {"apiVersion": "acme.test/v1", "kind": "Bucket", "namespace": "pr-201", "name": format!("b-{number}")},
            "summary": format!("Remove finalizer acme.test/bucket from bucket/b-{number}"),
            "why": "its controller (bucket-operator) is scaled to zero, so nothing removes its finalizer",
            "price": ["What it would have cleaned up may stay behind."],
            "leftovers": Vec::from_iter((number < 2).then(|| json!({"what": "bucket", "id": format!("arn:aws:s3:::b-{number}")}))),
        })
    };
    json!({
        "apiVersion": "unstick/v1", "kind": "Receipt", "started": "2026-12-27T03:00:00Z", "context": "prod",
        "server": "https://127.0.0.1:6443", "user": "admin", "login": "sam", "command": ["kubectl", "unstick", "ns", "pr-201"],
        "typeNames": {"Bucket.acme.test": ["buckets", "bkt"]},
        "targets": [{"object": {"apiVersion": "v1", "kind": "Namespace", "name": "pr-201"}, "outcome": "gone"}],
        "steps": Vec::from_iter((0..40).map(step)),
    })
}

#[test]
fn the_history_fits_the_screen() {
    let (home, mut transcript) = (tempfile::tempdir().unwrap(), String::new());
    for (run, receipt) in [("20261226-lab", FIRST.into()), ("20261227-prod", crowded().to_string())] {
        std::fs::create_dir_all(home.path().join("runs").join(run)).unwrap();
        std::fs::write(home.path().join("runs").join(run).join("receipt.json"), receipt).unwrap();
    }
    for line in ["", "last", "last svc/my-service", "bkt b-39", "-n shop -o markdown", "pvc/data", "lsat"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubectl-unstick"));
        command.args(["--backup-dir", "runs", "--history"]).args(line.split_whitespace());
        let output = command.current_dir(home.path()).env_clear().env("COLUMNS", "80").output().unwrap();
        let screen = String::from_utf8(output.stdout).unwrap();
        assert!(line.contains("-o ") || screen.lines().count() <= 24 && unwrapped(&screen).is_empty(), "{screen}");
        transcript +=
            &format!("$ kubectl unstick --history {line}\n{screen}{}\n", String::from_utf8_lossy(&output.stderr));
    }
    insta::with_settings!({snapshot_path => "outputs", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("history", transcript);
    });
}
