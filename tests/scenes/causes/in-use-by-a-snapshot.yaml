objects:
  - {is: PersistentVolumeClaim data, disk: Retain, deleted: 20m, finalizers: [snapshot.storage.kubernetes.io/pvc-as-source-protection]}
  - {is: VolumeSnapshot.snapshot.storage.k8s.io nightly, spec: {source: {persistentVolumeClaimName: data}}}
expect:
  pvc data: protected; remove-finalizer data [leak,interrupt]
