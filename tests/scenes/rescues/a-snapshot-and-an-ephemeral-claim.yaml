objects:
  - is: VolumeSnapshot.snapshot.storage.k8s.io db/nightly
    deleted: 1m
    finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection]
    status: {boundVolumeSnapshotContentName: content}
  - {is: VolumeSnapshotContent.snapshot.storage.k8s.io /content, spec: {deletionPolicy: Delete}, status: {snapshotHandle: snap-1}}
  - {is: Namespace shop, deleted: 10s}
  - {is: Pod web, node: worker, deleted: 5s}
  - {is: PersistentVolumeClaim web-scratch, disk: Delete, owners: [Pod web]}
expect:
  volumesnapshot nightly -n db --rescue: progressing; retain content []; save nightly []
  ns shop --rescue: progressing; retain pv-web-scratch []; save shop []; release shop []; recreate shop []; await-calm shop []
