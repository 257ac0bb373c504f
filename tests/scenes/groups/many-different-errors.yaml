objects:
  - is: Bucket.acme.test b-$n
    copies: 150
    deleted: 45m
    finalizers: [acme.test/empty-bucket]
    events: [{reason: DeleteFailed, message: "cannot delete it: error ACME-1000$n", at: 1m ago}]
expect:
  buckets --all --exit-code: exit 3
  buckets: 150 in 150 groups
says: [for 150 different reasons, more causes]
