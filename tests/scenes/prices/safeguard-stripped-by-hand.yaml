objects:
  - {is: Node worker}
  - {is: Pod database, node: worker, claims: [data]}
  - {is: PersistentVolumeClaim data, disk: Retain, deleted: 20m, finalizers: [example.com/hold]}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket, deleted: 20m, finalizers: [example.com/hold]}
  - {is: Bucket.acme.test logs}
  - {is: PersistentVolumeClaim live, spec: {volumeName: bound}}
  - {is: PersistentVolume bound, policy: Retain, claim: live, deleted: 20m, finalizers: [example.com/hold]}
expect:
  pvc data: stuck; remove-finalizer data [leak,data-loss]
  crd buckets.acme.test: stuck; remove-finalizer buckets.acme.test [leak,data-loss]
  pv bound: stuck; remove-finalizer bound [leak,data-loss]
