objects:
  - {is: Deployment acme/bucket-operator}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    log: |
      2026-01-01T02:58:00Z ERROR cannot delete shop/logs-2: it is locked
      2026-01-01T02:59:00Z ERROR cannot delete shop/logs: token=hunter2 was refused
  - {is: Bucket.acme.test logs, deleted: 5m, finalizers: [acme.test/empty-bucket]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
