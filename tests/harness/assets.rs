//! `assets.sh`, against a local server that is laid out like the official ones.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::support::{FileServer, repository};

const PUBLISH: &str = r#"
    for arch in amd64 arm64; do
        mkdir -p k8s/v1.34.3/bin/linux/$arch etcd/v3.5.21 etcd-v3.5.21-linux-$arch pwsh/v7.6.6
        for name in kube-apiserver kube-controller-manager kubectl; do
            file=k8s/v1.34.3/bin/linux/$arch/$name
            echo $name >$file
            sha256sum <$file | cut -c 1-64 | tr -d '\n' >$file.sha256
        done
        echo etcd >etcd-v3.5.21-linux-$arch/etcd
        tar -czf etcd/v3.5.21/etcd-v3.5.21-linux-$arch.tar.gz etcd-v3.5.21-linux-$arch
        (cd pwsh && echo pwsh >pwsh && tar -czf v7.6.6/powershell-7.6.6-linux-${arch/amd/x}.tar.gz pwsh)
    done
    (cd etcd/v3.5.21 && sha256sum *.gz >SHA256SUMS)
    (cd pwsh/v7.6.6 && sha256sum --binary *.gz | sed 's/$/\r/' | iconv -t UTF-16 >hashes.sha256)
"#;

struct Mirror {
    folder: TempDir,
    server: FileServer,
}

impl Mirror {
    fn start() -> Mirror {
        let folder = tempfile::tempdir().unwrap();
        let mirror = Mirror { server: FileServer::start(folder.path()), folder };
        mirror.edit(PUBLISH);
        mirror
    }

    fn edit(&self, script: &str) {
        assert!(Command::new("bash").args(["-ec", script]).current_dir(&self.folder).status().unwrap().success());
    }

    fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    fn assets(&self) -> Command {
        let mut command = Command::new(repository().join("tests/lab/assets.sh"));
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("UNSTICK_CACHE_DIR", self.cache()).env("UNSTICK_ASSETS_FROM", "download");
        for name in ["k8s", "etcd", "pwsh"] {
            command.env(format!("UNSTICK_{}_URL", name.to_uppercase()), format!("{}/{name}", self.server.url));
        }
        command
    }
}

#[track_caller]
fn assert_installed(output: &Output, names: &[&str]) {
    assert!(output.status.success(), "{output:?}");
    let folder = Path::new(str::from_utf8(&output.stdout).unwrap().trim_end());
    for name in names {
        assert_eq!(fs::read_to_string(folder.join(name)).unwrap().trim_end(), *name);
    }
}

#[track_caller]
fn assert_refused(command: &mut Command, reason: &str) {
    let output = command.output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(reason), "{output:?}");
}

const KUBERNETES: &[&str] = &["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"];

#[test]
fn downloads_once_and_then_uses_the_cache() {
    let mirror = Mirror::start();
    assert_installed(&mirror.assets().output().unwrap(), KUBERNETES);
    mirror.edit("rm -r k8s etcd");
    assert_installed(&mirror.assets().output().unwrap(), KUBERNETES);
}

#[test]
fn downloads_pwsh_whose_checksums_are_in_utf_16() {
    assert_installed(&Mirror::start().assets().arg("pwsh").output().unwrap(), &["pwsh"]);
}

#[test]
fn concurrent_runs_leave_one_copy() {
    let mirror = Mirror::start();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_installed(&mirror.assets().output().unwrap(), KUBERNETES));
        }
    });
    assert_eq!(fs::read_dir(mirror.cache()).unwrap().count(), 2, "a folder and the link to it");
}

#[test]
fn a_bad_download_is_refused_and_never_cached() {
    let mirror = Mirror::start();
    for (damage, reason) in [
        ("echo altered | tee -a k8s/*/bin/linux/*/kubectl >/dev/null", "checksum mismatch"),
        ("echo altered | tee -a etcd/*/*.gz >/dev/null", "checksum mismatch"),
        (": >etcd/v3.5.21/SHA256SUMS", "has no checksum"),
        ("rm k8s/*/bin/linux/*/kubectl.sha256", "cannot download"),
    ] {
        mirror.edit(damage);
        assert_refused(&mut mirror.assets(), reason);
        assert_eq!(fs::read_dir(mirror.cache()).unwrap().count(), 0);
        mirror.edit(PUBLISH);
    }
    assert_installed(&mirror.assets().output().unwrap(), KUBERNETES);
}

#[test]
fn kubebuilder_assets_wins_and_must_be_complete() {
    let mirror = Mirror::start();
    let given = mirror.folder.path().join("given");
    mirror
        .edit("mkdir given; cd given; for name in etcd kube-apiserver kubectl; do echo $name >$name; done; chmod +x *");
    assert_refused(mirror.assets().env("KUBEBUILDER_ASSETS", &given), "has no kube-controller-manager");
    mirror.edit("cd given; echo kube-controller-manager >kube-controller-manager; chmod +x *");
    assert_installed(&mirror.assets().env("KUBEBUILDER_ASSETS", &given).output().unwrap(), KUBERNETES);
    assert!(!mirror.cache().exists());
}

#[test]
fn an_unknown_version_is_refused() {
    assert_refused(Mirror::start().assets().env("UNSTICK_K8S_VERSION", "1.2"), "must be 1.25, 1.30 or 1.34");
}
