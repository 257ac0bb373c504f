objects:
  - {is: Deployment acme/bucket-operator}
  - {is: Bucket.acme.test fresh, deleted: 2m, finalizers: [acme.test/empty-bucket]}
  - {is: Bucket.acme.test old, deleted: 3h, finalizers: [acme.test/empty-bucket]}
expect:
  bucket fresh: progressing; remove-finalizer fresh [leak,interrupt]
  bucket old: stuck; remove-finalizer old [leak]
