# Source: https://github.com/kubernetes-csi/external-provisioner/issues/1217
# Cause: The provisioner deleted the disk, but wrote a stale copy of the volume to drop its finalizer and ran out of retries.
# Fix: Confirm that the disk is gone, then remove the provisioner's finalizer or restart the provisioner.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment kube-system/csi-azuredisk-controller}
  - is: Pod kube-system/csi-azuredisk-controller-6b8d-q4n
    node: worker
    labels: {app: csi-azuredisk-controller}
    spec:
      serviceAccountName: csi-azuredisk-controller-sa
      containers: [{name: csi-provisioner, image: "registry.acme.test/csi-provisioner:v4.0.0", args: ["--feature-gates=HonorPVReclaimPolicy=true", "--leader-election"]}]
    log: |
      2026-01-01T02:10:09Z I0101 02:10:09.466810 1 controller.go:1517] delete "pvc-7c1e40aa": volume deleted
      2026-01-01T02:10:09Z I0101 02:10:09.480112 1 controller.go:1554] delete "pvc-7c1e40aa": failed to remove finalizer for persistentvolume: Operation cannot be fulfilled on persistentvolumes "pvc-7c1e40aa": the object has been modified; please apply your changes to the latest version and try again
      2026-01-01T02:10:09Z W0101 02:10:09.480150 1 controller.go:989] Retrying syncing volume "pvc-7c1e40aa", failure 0
      2026-01-01T02:11:13Z I0101 02:11:13.102331 1 controller.go:1517] delete "pvc-7c1e40aa": volume deleted
      2026-01-01T02:11:13Z W0101 02:11:13.120410 1 controller.go:989] Retrying syncing volume "pvc-7c1e40aa", failure 6
      2026-01-01T02:11:13Z E0101 02:11:13.120455 1 controller.go:1007] error syncing volume "pvc-7c1e40aa": Operation cannot be fulfilled on persistentvolumes "pvc-7c1e40aa": the object has been modified; please apply your changes to the latest version and try again
      2026-01-01T02:52:30Z I0101 02:52:30.004118 1 controller.go:1366] provision "shop/uploads" class "managed-csi": started
      2026-01-01T02:52:34Z I0101 02:52:34.771902 1 controller.go:1449] provision "shop/uploads" class "managed-csi": volume "pvc-e93b2d10" provisioned
  - {is: Lease kube-system/disk-csi-azure-com, spec: {holderIdentity: csi-azuredisk-controller-6b8d-q4n, leaseDurationSeconds: 15, renewTime: 3s ago}}
  - is: PersistentVolume pvc-7c1e40aa
    deleted: 50m
    policy: Delete
    finalizers: [external-provisioner.volume.kubernetes.io/finalizer]
    annotations: {pv.kubernetes.io/provisioned-by: disk.csi.azure.com}
    writes: [{by: csi-provisioner, at: 5h ago, finalizers: [external-provisioner.volume.kubernetes.io/finalizer]}]
    spec: {storageClassName: managed-csi, csi: {driver: disk.csi.azure.com, volumeHandle: /disks/pvc-7c1e40aa}, claimRef: {kind: PersistentVolumeClaim, namespace: shop, name: scratch}}
    status: {phase: Released}
  - {is: PersistentVolumeClaim uploads, disk: Delete}
expect:
  persistentvolume pvc-7c1e40aa: stuck; remove-finalizer pvc-7c1e40aa [leak]
says: [csi-azuredisk-controller, the object has been modified]
