//! The claims and volumes that must not be replaced, since a controller would harm the data in between.

use std::collections::HashSet;

use crate::model::{Json, Object};

/// By CSI driver. From kubernetes-sigs/vsphere-csi-driver, pkg/syncer/metadatasyncer.go.
const DRIVERS: [(&str, &str); 1] = [(
    "csi.vsphere.vmware.com",
    "vSphere's driver unregisters the disk when its volume object goes, and cannot attach it until a later full sync",
)];

/// By the group and kind of a claim's owner. From kubevirt/containerized-data-importer,
/// pkg/controller/datavolume/controller-base.go.
const OWNERS: [(&str, &str, &str); 1] =
    [("cdi.kubevirt.io", "DataVolume", "its DataVolume makes a new claim at once, and would import over the data")];

/// Why this claim or volume must not be let go, or bound anew.
/// `going_owners` are UIDs.
pub fn of(object: &Object, going_owners: &HashSet<String>) -> Option<&'static str> {
    let drivers =
        [object.text("spec.csi.driver"), object.annotation("pv.kubernetes.io/migrated-to").unwrap_or_default()];
    let is_volume = !object.ty.namespaced;
    let by_driver = DRIVERS.iter().find(|(driver, _)| is_volume && drivers.contains(driver)).map(|(_, why)| *why);
    by_driver.or(OWNERS
        .iter()
        .find(|(group, kind, _)| object.owner_of_kind(group, kind).is_some_and(|it| !going_owners.contains(&it.uid)))
        .map(|it| it.2))
}
