objects:
  - {is: Node worker}
  - {is: Deployment acme/bucket-operator}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    log: |
      2026-01-01T01:00:00Z INFO starting workers
  - &bucket
    is: Bucket.acme.test denied
    deleted: 40m
    finalizers: [acme.test/cleanup]
    events: [{reason: DeleteFailed, message: "AccessDenied: the key may not delete buckets", at: 1m ago, count: 30, from: bucket-operator}]
  - {<<: *bucket, is: Bucket.acme.test full, events: [{reason: DeleteFailed, message: "BucketNotEmpty: it has objects", at: 1m ago, count: 30, from: bucket-operator}]}
expect:
  bucket denied: stuck; remove-finalizer denied [leak]
  bucket full: stuck; remove-finalizer full [leak]
never: [AWS, IAM]
