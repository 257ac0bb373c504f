objects:
  - is: Bucket.acme.test denied-$n
    copies: 2
    deleted: 20m
    finalizers: [acme.test/empty-bucket]
    events: [{reason: CleanupFailed, message: "cannot delete denied-$n: HTTP 403, request 7f$n", at: 1m ago}]
  - is: Bucket.acme.test busy
    deleted: 20m
    finalizers: [acme.test/empty-bucket]
    events: [{reason: CleanupFailed, message: "cannot delete busy: HTTP 503, request 9c1", at: 1m ago}]
  - {is: Node lost-$n, copies: 2, ready: false}
  - {is: Pod web-$n, copies: 2, deleted: 20m, node: lost-$n}
expect:
  buckets: 3 in 2 groups
  pods: 2 in 2 groups
