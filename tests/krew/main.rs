//! Holds the manifest and the archives to krew's rules, and installs the plugin as krew would.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use support::{FileServer, Lab, PLUGIN, repository};

const TARGETS: [(&str, &str); 6] = [
    ("x86_64-unknown-linux-musl", "linux/amd64"),
    ("aarch64-unknown-linux-musl", "linux/arm64"),
    ("x86_64-apple-darwin", "darwin/amd64"),
    ("aarch64-apple-darwin", "darwin/arm64"),
    ("x86_64-pc-windows-msvc", "windows/amd64"),
    ("aarch64-pc-windows-msvc", "windows/arm64"),
];

fn read_yaml(path: &Path) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

fn platforms(manifest: &Value) -> &[Value] {
    manifest["spec"]["platforms"].as_array().unwrap()
}

fn os_and_arch(platform: &Value) -> String {
    let labels = &platform["selector"]["matchLabels"];
    format!("{}/{}", text(&labels["os"]), text(&labels["arch"]))
}

#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn package(binary: impl AsRef<Path>, out: &Path) -> Command {
    let mut command = Command::new(repository().join("krew/package.sh"));
    command.arg("--binary").arg(binary.as_ref()).arg("--out").arg(out);
    command
}

/// Downloads, verifies, unpacks and moves files into `store`, as krew does.
fn install(platform: &Value, store: &Path) {
    let work = tempfile::tempdir().unwrap();
    let run = |program: &str, arguments: &[&str]| stdout_of(Command::new(program).args(arguments).current_dir(&work));
    run("curl", &["-fsS", "--noproxy", "*", "-o", "archive", text(&platform["uri"])]);
    assert_eq!(run("openssl", &["dgst", "-sha256", "-r", "archive"]).split(' ').next(), platform["sha256"].as_str());
    let listing = run("tar", &["-tvzf", "archive"]);
    assert!(listing.lines().all(|entry| entry.starts_with('-')), "only regular files may be in it:\n{listing}");
    run("tar", &["-xzf", "archive"]);
    for file in platform["files"].as_array().unwrap() {
        let from = text(&file["from"]);
        fs::copy(work.path().join(from), store.join(text(&file["to"])).join(from)).unwrap();
    }
    assert_eq!(fs::read(store.join("LICENSE")).unwrap(), fs::read(repository().join("LICENSE")).unwrap());
}

#[test]
fn the_manifest_follows_krews_rules() {
    let manifest = read_yaml(&repository().join("plugin.yaml"));
    assert_eq!(manifest["apiVersion"], "krew.googlecontainertools.github.com/v1alpha2");
    assert_eq!(manifest["kind"], "Plugin");
    assert_eq!(manifest["metadata"]["name"], "unstick");
    let spec = &manifest["spec"];
    assert_eq!(spec["version"], concat!("v", env!("CARGO_PKG_VERSION")));
    let short = text(&spec["shortDescription"]);
    assert!(short.len() <= 50 && !short.to_lowercase().contains("kubectl plugin"), "{short}");
    assert!(text(&spec["description"]).lines().all(|line| line.len() <= 80 && !line.contains("kubectl unstick")));
    assert_eq!(platforms(&manifest).iter().map(os_and_arch).collect::<Vec<_>>(), TARGETS.map(|(_, name)| name));
    for platform in platforms(&manifest) {
        assert_eq!(text(&platform["bin"]).ends_with(".exe"), os_and_arch(platform).starts_with("windows"));
        assert!(text(&platform["uri"]).ends_with(".tar.gz"));
    }
}

#[test]
fn every_platform_gets_its_own_archive_and_checksum() {
    let out = tempfile::tempdir().unwrap();
    let server = FileServer::start(out.path());
    let binary = out.path().join("binary");
    for (count, (target, name)) in TARGETS.into_iter().enumerate() {
        fs::write(&binary, name).unwrap();
        stdout_of(package(&binary, out.path()).args(["--target", target, "--base-url", &format!("{}/", server.url)]));
        assert_eq!(platforms(&read_yaml(&out.path().join("plugins/unstick.yaml"))).len(), count + 1);
    }
    let manifest = read_yaml(&out.path().join("plugins/unstick.yaml"));
    assert!(!manifest.to_string().contains('<'), "a placeholder is left in {manifest}");
    let sums = fs::read_to_string(out.path().join("SHA256SUMS")).unwrap();
    for platform in platforms(&manifest) {
        let store = tempfile::tempdir().unwrap();
        install(platform, store.path());
        assert_eq!(fs::read_to_string(store.path().join(text(&platform["bin"]))).unwrap(), os_and_arch(platform));
        let archive = text(&platform["uri"]).rsplit('/').next().unwrap();
        assert!(sums.contains(&format!("{}  {archive}\n", text(&platform["sha256"]))), "{sums}");
    }
}

#[test]
fn the_release_workflow_builds_every_platform() {
    let workflow = read_yaml(&repository().join(".github/workflows/release.yml"));
    let builds = workflow["jobs"]["build"]["strategy"]["matrix"]["include"].as_array().unwrap();
    assert_eq!(
        builds.iter().map(|build| text(&build["target"])).collect::<Vec<_>>(),
        TARGETS.map(|(target, _)| target)
    );
}

#[test]
fn bad_arguments_write_no_manifest() {
    let out = tempfile::tempdir().unwrap();
    for (arguments, reason) in [
        (["--target", "riscv64gc-unknown-linux-gnu"], "no platform for"),
        (["--base-url", "example.test"], "must start with"),
        (["--base-url", "https://example.test/\"x"], "has a quote"),
        (["--binary", "missing"], "is not a file"),
    ] {
        let Output { status, stderr, .. } =
            package(repository().join("LICENSE"), out.path()).args(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&stderr);
        assert!(!status.success() && stderr.contains(reason), "{arguments:?}: {stderr}");
    }
    assert!(!out.path().join("plugins").exists());
}

#[test]
fn the_installed_plugin_releases_an_object() {
    let (out, store) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let server = FileServer::start(out.path());
    stdout_of(package(PLUGIN, out.path()).args(["--base-url", &server.url]));
    let manifest = read_yaml(&out.path().join("plugins/unstick.yaml"));
    let [platform] = platforms(&manifest) else { panic!("expected only this machine's platform in {manifest}") };
    install(platform, store.path());

    let lab = Lab::options().without_controller_manager().start();
    let metadata = json!({"name": "held", "finalizers": ["acme.test/cleanup"]});
    let object = lab.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    lab.delete(&object);
    let plugin = store.path().join(text(&platform["bin"]));
    lab.unstick("configmap held --yes").installed_at(&plugin).later("20m").run().assert_code(0);
    assert!(!lab.exists(&object));
}
