objects:
  - {is: Deployment acme/bucket-operator, status: {readyReplicas: 0}}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    status: {containerStatuses: [{name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}
    log: "panic: no configuration"
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
