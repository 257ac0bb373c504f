objects:
  - {is: Deployment acme/bucket-operator, spec: {template: {spec: {serviceAccountName: bucket-operator}}}}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    log: |
      2026-01-01T02:59:00Z W0101 02:59:00.1 1 reflector.go:539] failed to list *v1.Bucket: buckets.acme.test is forbidden: User "system:serviceaccount:acme:bucket-operator" cannot list resource "buckets" in API group "acme.test" at the cluster scope
  - {is: Bucket.acme.test logs, deleted: 2m, finalizers: [acme.test/empty-bucket]}
failures:
  - {resources: [subjectaccessreviews.authorization.k8s.io], code: 403, message: forbidden}
expect:
  bucket logs: stuck; remove-finalizer logs [leak,interrupt]
says: [may not list buckets.acme.test]
