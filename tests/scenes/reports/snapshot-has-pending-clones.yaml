# Source: https://github.com/ceph/ceph-csi/issues/1676
# Cause: CephFS will not delete the snapshot while clones made from it are still pending, and the content's event hides that reason.
# Fix: Let the pending clones finish or cancel them in Ceph, and leave the finalizers alone so that the snapshot does not leak.
# Verdict: stuck | protected
objects:
  - {is: Node worker}
  - {is: Deployment kube-system/snapshot-controller}
  - is: Pod kube-system/snapshot-controller-7f5c-h8w
    node: worker
    labels: {app: snapshot-controller}
    log: |
      2026-01-01T02:55:00Z I0101 02:55:00.210114 1 reflector.go:255] Listing and watching *v1.VolumeSnapshotClass
  - {is: Deployment ceph-csi/csi-cephfsplugin-provisioner}
  - is: Pod ceph-csi/csi-cephfsplugin-provisioner-6c69-t7r
    node: worker
    labels: {app: csi-cephfsplugin-provisioner}
    spec: {serviceAccountName: cephfs-csi-provisioner, containers: [{name: csi-snapshotter, image: "registry.acme.test/csi-snapshotter:v3.0.2"}]}
    log: |
      2026-01-01T02:58:55Z I0101 02:58:55.100213 1 leaderelection.go:283] successfully renewed lease ceph-csi/external-snapshotter-leader-cephfs-csi-ceph-com
      2026-01-01T02:59:00Z E0101 02:59:00.440268 1 goroutinemap.go:150] Operation for "delete-snapcontent-3fa81c07" failed. No retries permitted until 2026-01-01 03:01:02 +0000 UTC (durationBeforeRetry 2m2s). Error: "failed to delete snapshot \"snapcontent-3fa81c07\", err: failed to delete snapshot content snapcontent-3fa81c07: \"rpc error: code = FailedPrecondition desc = snapshot 0001-0004-acme-0000000000000002-9be04d11 has pending clones\""
      2026-01-01T02:59:00Z I0101 02:59:00.440810 1 event.go:281] Event(v1.ObjectReference{Kind:"VolumeSnapshotContent", Namespace:"", Name:"snapcontent-3fa81c07"}): type: 'Warning' reason: 'SnapshotDeleteError' Failed to delete snapshot
      2026-01-01T02:59:55Z I0101 02:59:55.807565 1 leaderelection.go:283] successfully renewed lease ceph-csi/external-snapshotter-leader-cephfs-csi-ceph-com
  - {is: Lease ceph-csi/external-snapshotter-leader-cephfs-csi-ceph-com, spec: {holderIdentity: csi-cephfsplugin-provisioner-6c69-t7r, leaseDurationSeconds: 15, renewTime: 5s ago}}
  - {is: PersistentVolumeClaim media, disk: Delete}
  - is: VolumeSnapshot.snapshot.storage.k8s.io media-nightly
    deleted: 9h
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]
    spec: {volumeSnapshotClassName: cephfs, source: {persistentVolumeClaimName: media}}
    status: {readyToUse: true, boundVolumeSnapshotContentName: snapcontent-3fa81c07}
  - is: VolumeSnapshotContent.snapshot.storage.k8s.io /snapcontent-3fa81c07
    deleted: 9h
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    annotations: {snapshot.storage.kubernetes.io/volumesnapshot-being-deleted: "yes"}
    spec: {driver: cephfs.csi.ceph.com, deletionPolicy: Delete, volumeSnapshotClassName: cephfs, volumeSnapshotRef: {kind: VolumeSnapshot, namespace: shop, name: media-nightly, uid: volumesnapshot-media-nightly}}
    status: {readyToUse: true, snapshotHandle: 0001-0004-acme-0000000000000002-9be04d11}
    events: [{type: Warning, reason: SnapshotDeleteError, message: Failed to delete snapshot, at: 1m ago, count: 264, from: csi-snapshotter cephfs.csi.ceph.com}]
  - {is: VolumeSnapshotClass.snapshot.storage.k8s.io /cephfs, driver: cephfs.csi.ceph.com, deletionPolicy: Delete}
expect:
  volumesnapshot media-nightly: stuck; remove-finalizer snapcontent-3fa81c07 [leak]
says: [snapcontent-3fa81c07, has pending clones]
