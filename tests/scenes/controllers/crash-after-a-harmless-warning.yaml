objects:
  - {is: Deployment acme/bucket-operator, status: {readyReplicas: 0}}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    status: {containerStatuses: [{name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}
    log: |
      2026-01-01T02:59:10Z W0101 02:59:10.000000       1 gates.go:12] The gate Tiering is always on now
      2026-01-01T02:59:10Z Error: no such option: --region
      2026-01-01T02:59:10Z The operator looks after buckets, and empties
      2026-01-01T02:59:10Z them before they go.
      2026-01-01T02:59:10Z Options:
      2026-01-01T02:59:10Z   --workers int
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
headline: [crash-looping, "no such option: --region"]
