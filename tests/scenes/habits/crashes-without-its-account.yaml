# A leader that cannot renew its Lease exits, and its last words do not say why.
objects:
  - {is: Deployment acme/bucket-operator, status: {readyReplicas: 0}}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    spec:
      serviceAccountName: bucket-operator
      volumes: [{name: kube-api-access-x7k2p, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
    status: {containerStatuses: [{name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}
    log: '{"level":"error","msg":"the manager has stopped","error":"leader election lost"}'
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
headline: [crash-looping, has lost its service account]
