//! `--from` on large inputs. These need no cluster.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::Table;
use crate::measure::usage_offline;

const OBJECTS: usize = 200_000;
const PER_NAMESPACE: usize = 100;
const LOG_LINES: usize = 7000;

fn id(random: &mut Rng) -> String {
    format!("{:032x}", random.u128(..))
}

/// The first of each namespace hangs. `settings` decides its size.
fn pod(number: usize, settings: usize, random: &mut Rng) -> Value {
    let (app, time) = (format!("app-{}", number / 10), "2026-01-01T03:00:00Z");
    let env = Vec::from_iter(
        (0..settings).map(|it| json!({"name": format!("SETTING_{it}"), "value": format!("{app}-{it}")})),
    );
    let fields = serde_json::Map::from_iter(
        (0..settings).map(|it| (format!("k:{{\"name\":\"SETTING_{it}\"}}"), json!({"f:value": {}}))),
    );
    let mut metadata = json!({
        "name": format!("pod-{number}"), "namespace": format!("team-{}", number / PER_NAMESPACE), "uid": id(random),
        "resourceVersion": number.to_string(), "creationTimestamp": time,
        "labels": {"app": app, "pod-template-hash": &id(random)[..10], "tier": "web"},
        "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": id(random)}],
        "managedFields": [{"manager": "kube-controller-manager", "time": time, "fieldsV1": {"f:env": fields}}],
    });
    if number.is_multiple_of(PER_NAMESPACE) {
        (metadata["deletionTimestamp"], metadata["deletionGracePeriodSeconds"]) = (time.into(), 30.into());
    }
    let spec = json!({"nodeName": format!("node-{}", number % 500), "containers": [{"name": "app", "image": "app", "env": env}]});
    let status =
        json!({"phase": "Running", "containerStatuses": [{"name": "app", "containerID": id(random) + &id(random)}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status})
}

fn json_folder(folder: &Path, objects: usize) {
    let random = &mut Rng::with_seed(1);
    std::fs::create_dir(folder).unwrap();
    for first in (0..objects).step_by(PER_NAMESPACE) {
        let items = Vec::from_iter((first..first + PER_NAMESPACE).map(|it| pod(it, 41, random)));
        let list = json!({"apiVersion": "v1", "items": items, "kind": "List"});
        std::fs::write(folder.join(format!("{first}.json")), format!("{list:#}")).unwrap();
    }
}

fn yaml_file(path: &Path, objects: usize) {
    let (random, mut file) = (&mut Rng::with_seed(1), BufWriter::new(File::create(path).unwrap()));
    writeln!(file, "apiVersion: v1\nitems:").unwrap();
    for number in 0..objects {
        file.write_all(serde_saphyr::to_string(&[pod(number, 2, random)]).unwrap().as_bytes()).unwrap();
    }
    writeln!(file, "kind: List").unwrap();
}

/// One log for each hundred objects of the other inputs.
fn bundle_of_logs(path: &Path, objects: usize) {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(path).unwrap(), Compression::fast()));
    let random = &mut Rng::with_seed(1);
    for first in (0..objects).step_by(PER_NAMESPACE) {
        let line = |_| {
            format!(
                "2026-01-01T03:00:00Z INFO has served a request, and found nothing wrong with it at all: method=GET status=200 trace={}\n",
                id(random)
            )
        };
        let (log, place) = (String::from_iter((0..LOG_LINES).map(line)), format!("team-{}", first / PER_NAMESPACE));
        let pods = json!([pod(first, 2, random)]).to_string();
        for (name, text) in [(format!("{place}.json"), pods), (format!("logs/{place}/pod-{first}/app.log"), log)] {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            tar.append_data(&mut header, format!("b/cluster-resources/pods/{name}"), text.as_bytes()).unwrap();
        }
    }
    tar.into_inner().unwrap().finish().unwrap();
}

pub fn large_inputs(table: &mut Table) {
    type Writer = fn(&Path, usize);
    let inputs: [(&str, Writer); 3] = [
        ("2 GB of JSON with 200,000 pods, in 2,000 files", json_folder),
        ("200,000 pods in one YAML list", yaml_file),
        ("2 GB of logs in a .tar.gz", bundle_of_logs),
    ];
    for (work, write) in inputs {
        let [tenth, whole] = [OBJECTS / 10, OBJECTS].map(|objects| {
            let folder = tempfile::tempdir().unwrap();
            write(&folder.path().join("input"), objects);
            // The pods that hang are on five nodes, and each node is a cause.
            usage_offline(&folder.path().join("input"), &format!("{} pods", objects / PER_NAMESPACE / 5))
        });
        table.row(&format!("list what hangs in {work}: MiB"), format!("{:.1?}", whole.time), whole.mebibytes, 512.0);
        let figures = format!("{} s beside {} s for a tenth", whole.processor_seconds, tenth.processor_seconds);
        table.row("the same: processor time", figures, whole.processor_seconds / tenth.processor_seconds, 12.0);
    }
}
