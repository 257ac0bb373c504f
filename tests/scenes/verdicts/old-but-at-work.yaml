objects:
  - {is: Deployment acme/bucket-operator}
  - &bucket
    is: Bucket.acme.test by-event
    deleted: 11m
    finalizers: [acme.test/empty-bucket]
    events: [{type: Normal, reason: Emptying, message: 83% done, at: 2s ago}]
  - is: Bucket.acme.test by-condition
    deleted: 5h
    finalizers: [acme.test/empty-bucket]
    status: {conditions: [{type: Emptying, status: "True", message: 4000 objects to go, lastTransitionTime: 20s ago}]}
  - {<<: *bucket, is: Bucket.acme.test silent-since, deleted: 5h, events: [{type: Normal, reason: Emptying, message: 83% done, at: 4h ago}]}
expect:
  bucket by-event: progressing; remove-finalizer by-event [leak,interrupt]
  bucket by-condition: progressing; remove-finalizer by-condition [leak,interrupt]
  bucket silent-since: stuck; remove-finalizer silent-since [leak]
