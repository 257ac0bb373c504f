objects:
  - {is: Deployment acme/bucket-operator, replicas: 0}
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket], status: {arn: "arn:aws:s3:::logs"}}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
