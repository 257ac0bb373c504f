# Nothing is being restored from the snapshot. Its content names it, but is only the other end of their binding.
objects:
  - {is: Deployment kube-system/snapshot-controller}
  - is: VolumeSnapshot.snapshot.storage.k8s.io nightly
    deleted: 20m
    finalizers:
      - snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
      - snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
    status: {boundVolumeSnapshotContentName: of-nightly, readyToUse: true}
  - is: VolumeSnapshotContent.snapshot.storage.k8s.io /of-nightly
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    spec: {driver: disk.test, deletionPolicy: Delete, volumeSnapshotRef: {kind: VolumeSnapshot, namespace: shop, name: nightly}}
expect:
  volumesnapshot nightly: stuck; remove-finalizer nightly [interrupt]
headline: [the snapshot controller is running]
never: [Pending claims]
