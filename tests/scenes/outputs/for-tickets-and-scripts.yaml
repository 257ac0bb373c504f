objects:
  - is: Bucket.acme.test logs
    deleted: 45m
    finalizers: [acme.test/empty-bucket]
    status: {arn: "arn:aws:s3:::logs"}
    events: [{reason: DeleteFailed, at: 1m ago, message: "failed: see ![x](https://a.test/x.png) <b>now</b> @oncall #12 `*_`"}]
  - {is: Deployment acme/bucket-operator}
  - {is: Node worker}
  - {is: Pod db, node: worker, claims: [data]}
  - {is: PersistentVolumeClaim data, deleted: 2h, disk: Delete}
expect:
  bucket logs -o markdown: stuck; remove-finalizer logs [leak]
  -A -o markdown: 2 in 2 groups
  -A -o prometheus: 2 in 2 groups
  -A -o name: 2 in 2 groups
  ns shop --forecast -o markdown: 2 hang, 0 later, 2 destroyed, 0 waves
