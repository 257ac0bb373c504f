# The bindings are still there, so a SubjectAccessReview allows everything.
objects:
  - {is: Deployment acme/bucket-operator, labels: {app: buckets}, spec: {selector: {matchLabels: {app: buckets}}}}
  - is: Pod acme/bucket-operator-0
    labels: {app: buckets}
    spec:
      serviceAccountName: bucket-operator
      volumes: [{name: kube-api-access-x7k2p, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
    status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
    log: |
      E0101 00:00:00.000000 1 reflector.go:147] Failed to watch *v1.Bucket: failed to list *v1.Bucket: Unauthorized
  - {is: Bucket.acme.test logs, deleted: 20m, finalizers: [acme.test/bucket-operator]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
headline: [has lost its service account]
