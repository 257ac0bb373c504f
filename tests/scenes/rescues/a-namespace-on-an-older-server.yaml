minorVersion: 30
objects:
  - {is: Namespace shop, deleted: 10s}
  - {is: Node worker}
  - {is: Pod db, node: worker, claims: [data], deleted: 5s}
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 5s}
  - {is: PersistentVolume released, policy: Delete, spec: {claimRef: {namespace: shop, name: cache}}}
  - {is: VolumeSnapshotContent.snapshot.storage.k8s.io /nightly, spec: {deletionPolicy: Delete, volumeSnapshotRef: {namespace: shop, name: nightly}}}
  - {is: Deployment acme/bucket-operator}
  - {is: Bucket.acme.test logs, deleted: 5s, finalizers: [acme.test/empty-bucket]}
expect:
  ns shop --rescue: progressing; retain pv-data []; retain released []; retain nightly []; save shop []
says: [cannot be taken back, may be wiped already, --replicas=0]
