objects:
  - {is: Deployment acme/bucket-operator, status: {readyReplicas: 0}}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    status: {containerStatuses: [{name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}
    log: |
      2026-01-01T02:59:10Z bucket-operator 4.2 is starting
      2026-01-01T02:59:10Z there is no option called -region any more
      2026-01-01T02:59:10Z Options of /operator
      2026-01-01T02:59:10Z   -workers int
      2026-01-01T02:59:10Z     	How many buckets to empty at once (default 10)
      2026-01-01T02:59:10Z Further options
      2026-01-01T02:59:10Z   -v int
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
headline: [crash-looping, there is no option called -region any more]
