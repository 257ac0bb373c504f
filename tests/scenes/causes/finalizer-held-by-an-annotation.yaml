objects:
  - is: Bucket.s3.aws.test logs
    deleted: 20m
    finalizers: [finalizer.managedresource.crossplane.io]
    annotations: {crossplane.io/paused: "true", crossplane.io/external-name: acme-logs}
expect:
  bucket logs: protected; remove-finalizer logs [leak,interrupt]
