objects:
  - {is: Cluster.cluster.x-k8s.io paused, deleted: 20m, finalizers: [cluster.cluster.x-k8s.io], spec: {paused: true}}
  - {is: Bucket.acme.test annotated, deleted: 20m, finalizers: [acme.test/empty-bucket], annotations: {acme.test/paused: "true"}}
  - {is: VolumeSnapshot.snapshot.storage.k8s.io nightly}
  - is: VolumeSnapshotContent.snapshot.storage.k8s.io /bound
    deleted: 20m
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    spec: {volumeSnapshotRef: {namespace: shop, name: nightly, uid: volumesnapshot-nightly}}
  - {is: Bucket.acme.test running, deleted: 20m, finalizers: [acme.test/empty-bucket], spec: {paused: false}}
expect:
  cluster paused: protected; remove-finalizer paused [leak,interrupt]
  bucket annotated: protected; remove-finalizer annotated [leak,interrupt]
  volumesnapshotcontent bound: protected; remove-finalizer bound [leak,interrupt]
  bucket running: stuck; remove-finalizer running [leak]
