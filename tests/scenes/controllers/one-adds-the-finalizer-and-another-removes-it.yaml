objects:
  - {is: Node worker}
  - {is: Deployment kube-system/snapshot-controller}
  - {is: Pod kube-system/snapshot-controller-1, node: worker, labels: {app: snapshot-controller}}
  - is: Deployment storage/tank
    replicas: 0
    spec:
      template:
        spec:
          containers:
            - {name: plugin, image: "registry.acme.test/tank:v1", args: [--drivername=disk.test]}
            - {name: sidecar, image: "registry.acme.test/csi-snapshotter:v8.2.0"}
  - is: VolumeSnapshotContent.snapshot.storage.k8s.io /of-nightly
    deleted: 2m
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    annotations: {snapshot.storage.kubernetes.io/volumesnapshot-being-deleted: "yes"}
    writes: [{by: snapshot-controller, at: 9h ago, finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]}]
    spec: {driver: disk.test, deletionPolicy: Delete, volumeSnapshotRef: {namespace: shop, name: nightly, uid: volumesnapshot-nightly}}
    status: {snapshotHandle: snap-1}
expect:
  volumesnapshotcontent of-nightly: stuck; remove-finalizer of-nightly [leak]
headline: [scaled to zero]
never: [Waiting is the best fix]
