objects:
  - {is: Deployment acme/bucket-operator, spec: {template: {spec: {serviceAccountName: bucket-operator}}}}
  - {is: Bucket.acme.test logs, deleted: 2m, finalizers: [acme.test/empty-bucket]}
  - {is: Bucket.acme.test young, deleted: 2s, finalizers: [acme.test/empty-bucket]}
denied:
  - {user: "system:serviceaccount:acme:bucket-operator", verbs: [list, watch, update, patch], resources: [buckets.acme.test]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak,interrupt]
  bucket young: progressing; remove-finalizer young [leak,interrupt]
says: ["may not list, watch, update or patch buckets.acme.test"]
never: [Waiting is the best fix, nothing looks wrong, restart]
