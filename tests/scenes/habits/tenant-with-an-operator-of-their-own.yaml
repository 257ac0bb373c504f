objects:
  - {is: Deployment bucket-operator, replicas: 0}
  - {is: Bucket.acme.test logs, deleted: 1h, finalizers: [acme.test/empty-bucket]}
  - {is: Bucket.acme.test young, deleted: 5s, finalizers: [acme.test/empty-bucket]}
failures:
  - {verbs: [list], resources: [deployments.apps, statefulsets.apps, daemonsets.apps, leases.coordination.k8s.io], namespace: "", code: 403, message: forbidden}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
  bucket young: progressing; remove-finalizer young [leak,interrupt]
says: [is scaled to zero, in all namespaces for controllers]
never: [could not be looked for, nothing looks wrong, Waiting is the best fix]
