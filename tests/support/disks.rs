//! Volumes with real data, which the controller manager really wipes.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::fixtures::unique;
use super::lab::Lab;
use super::wait::eventually;

pub struct Disk {
    pub claim: Value,
    pub volume: Value,
    folder: tempfile::TempDir,
}

impl Disk {
    fn file(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn has_data(&self) -> bool {
        self.file().exists()
    }
}

impl Lab {
    /// A bound claim. `metadata` is the claim's, and `policy` is `Delete` or `Retain`.
    pub fn disk(&self, metadata: Value, policy: &str) -> Disk {
        // The controller manager deletes a host path only below /tmp.
        let folder = tempfile::Builder::new().prefix("unstick-disk-").tempdir_in("/tmp").unwrap();
        let (name, size, modes) = (unique("volume"), json!({"storage": "1Gi"}), ["ReadWriteOnce"]);
        let spec = json!({"accessModes": modes, "storageClassName": name, "volumeName": name, "resources": {"requests": size}});
        let mut claim =
            json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec});
        // Made as already bound, since the binder can take a whole sync period and a lab may have none.
        claim["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] = "yes".into();
        let uid = self.create(claim.clone())["metadata"]["uid"].take();
        let spec = json!({
            "accessModes": modes, "capacity": size, "storageClassName": name, "persistentVolumeReclaimPolicy": policy,
            "hostPath": {"path": folder.path()},
            "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": uid},
        });
        let volume = self
            .create(json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}));
        let bound = json!({"status": {"phase": "Bound"}});
        for object in [&volume, &claim] {
            let status = format!("{}/status", super::admin::Target::path(object, self));
            eventually("it is bound", || self.try_merge_patch(&status, bound.clone()).is_ok());
        }
        let disk = Disk { claim: self.get(&claim), volume, folder };
        std::fs::write(disk.file(), "precious").unwrap();
        disk
    }
}
