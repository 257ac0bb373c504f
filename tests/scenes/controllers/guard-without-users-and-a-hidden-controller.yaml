# Nothing is being restored from the snapshot, and no controller can be seen. The cleanup gets its turn.
objects:
  - is: VolumeSnapshot.snapshot.storage.k8s.io nightly
    deleted: 20m
    finalizers:
      - provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection
      - snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
expect:
  volumesnapshot nightly: stuck; remove-finalizer nightly []
