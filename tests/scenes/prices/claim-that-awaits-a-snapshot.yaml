objects:
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 20m, finalizers: [snapshot.storage.kubernetes.io/pvc-as-source-protection]}
  - is: VolumeSnapshot.snapshot.storage.k8s.io nightly
    spec: {source: {persistentVolumeClaimName: data}}
    status: {readyToUse: false, error: {message: "context deadline exceeded", time: 1m ago}}
  - {is: PersistentVolumeClaim final, disk: Delete, deleted: 20m, finalizers: [backup.example.com/wait-for-final-snapshot]}
  - {is: PersistentVolumeClaim retained, disk: Retain, deleted: 20m, finalizers: [example.com/hold]}
expect:
  pvc data: stuck; remove-finalizer data [leak,data-loss]
  pvc final: stuck; remove-finalizer final [leak,data-loss]
  pvc retained: stuck; remove-finalizer retained [leak]
