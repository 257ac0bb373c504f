objects:
  - {is: PersistentVolumeClaim data, disk: Delete}
  - {is: Bucket.acme.test logs, finalizers: [acme.test/empty-bucket]}
  - {is: VolumeSnapshot.snapshot.storage.k8s.io nightly, finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection], status: {boundVolumeSnapshotContentName: content}}
  - {is: VolumeSnapshotContent.snapshot.storage.k8s.io /content, spec: {deletionPolicy: Delete}, status: {snapshotHandle: snap-1}}
failures:
  - {resources: [persistentvolumes, deployments.apps], code: 403, message: forbidden}
expect:
  pvc data --forecast --exit-code: exit 3
  bucket logs --forecast --exit-code --allow data-loss: exit 3
  volumesnapshot nightly --forecast --exit-code: exit 3
says: [may destroy disks, not all could be checked, snapshot snap-1]
never: [would not hang, destroys no disk]
