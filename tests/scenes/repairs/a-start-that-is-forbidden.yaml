objects:
  - {is: Deployment acme/bucket-operator, replicas: 0}
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
failures:
  - {verbs: [patch], resources: [deployments.apps], code: 403, message: 'User "dev" cannot patch resource "deployments"'}
expect:
  bucket logs --repair: stuck; start-controller bucket-operator [cluster-wide]
says: [you may not patch deployments.apps in namespace acme]
