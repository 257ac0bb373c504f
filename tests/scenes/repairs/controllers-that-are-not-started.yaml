objects:
  - {is: Deployment east/bucket-operator, replicas: 0}
  - {is: Deployment west/bucket-operator, replicas: 0}
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
  - {is: Namespace going, deleted: 45m}
  - {is: Deployment going/sprocket-operator, replicas: 0}
  - {is: Sprocket.gears.test one, deleted: 45m, finalizers: [gears.test/sprocket]}
expect:
  bucket logs --repair: stuck
  sprocket one --repair: stuck
