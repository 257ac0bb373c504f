# A statement that is not the cause still raises the price, but is not called a hold for certain.
objects:
  - {is: Deployment acme/mirror-operator}
  - is: Mirror.acme.test orders
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    status:
      conditions: [{type: Copying, status: "True", reason: Copying, message: the peer has a copy, lastTransitionTime: 19m ago}]
    events:
      - {reason: DeleteFailed, message: the pool is read-only, at: 10s ago, count: 30, from: mirror-operator}
expect:
  mirror orders: stuck; remove-finalizer orders [leak,interrupt]
headline: [the pool is read-only]
says: [This may overrule a hold]
