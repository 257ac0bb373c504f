objects:
  - is: VolumeSnapshotContent.snapshot.storage.k8s.io /plain
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    spec: {driver: disk.test, deletionPolicy: Delete}
    status: {snapshotHandle: snap-1}
  - is: VolumeSnapshotContent.snapshot.storage.k8s.io /annotated
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    annotations: {acme.test/deletion-policy: retain}
    spec: {driver: disk.test, deletionPolicy: Delete}
    status: {snapshotHandle: snap-2}
expect:
  volumesnapshotcontent plain --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  volumesnapshotcontent annotated --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
